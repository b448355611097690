// From an export of logs to the GenAI events in it. Other logs are no part of a trace here.
import { contentHash } from '../../../base/content-hash.ts';
import { isGenAiEvent } from '../conventions/genai-events.ts';
import type { SpanEvent } from './decode.ts';
import { decodeRequest, type Export } from './request.ts';
import { attributesOf, type Fields, hexId, jsonOf, nanoseconds, textOf } from './values.ts';

export type LogEvent = { traceId: string; spanId: string; event: SpanEvent };

function logEventOf(record: Fields): LogEvent | undefined {
  const attributes = attributesOf(record.attributes);
  // Before OTLP had a field for it, the name was an attribute.
  const name = textOf(record.eventName) || textOf(attributes['event.name']);
  if (!isGenAiEvent(name)) return undefined;
  const traceId = hexId(record.traceId, 'traceId', 32);
  const spanId = hexId(record.spanId, 'spanId', 16);
  if (!traceId || !spanId) throw new Error('this GenAI event belongs to no span. Set up tracing as well as logging');
  const time =
    nanoseconds(record.timeUnixNano, 'timeUnixNano') ||
    nanoseconds(record.observedTimeUnixNano, 'observedTimeUnixNano');
  const body = jsonOf(record.body, 0);
  if (body !== null) attributes.body = body;
  return { traceId, spanId, event: { name, timeMs: Number(time) / 1e6, attributes } };
}

export function decodeLogs(body: Uint8Array, json: boolean): Export<LogEvent> {
  const decoded = decodeRequest('log', body, json, logEventOf);
  // A record has no id. A conversation can say the same thing twice in a millisecond, so equal records are numbered.
  const seen = new Map<string, number>();
  for (const record of decoded.records) {
    const hash = contentHash(record).slice(0, 24);
    const nth = (seen.get(hash) ?? 0) + 1;
    seen.set(hash, nth);
    record.event.logId = `${hash}-${nth}`;
  }
  return decoded;
}
