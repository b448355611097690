// From an export request, in either encoding, to plain spans.
import type { JsonObject } from '../../../base/json.ts';
import type { SpanStatus } from '../../../db/client.ts';
import { decodeRequest, type Export, type Sender } from './request.ts';
import { attributesOf, type Fields, fieldsOf, hexId, listOf, nanoseconds, textOf } from './values.ts';

export type SpanEvent = {
  name: string;
  timeMs: number;
  attributes: JsonObject;
  /** Only in one that came as a log record. It is the same each time that the record is sent. */
  logId?: string;
};
export type SpanLink = { traceId: string; spanId: string; attributes: JsonObject };

export interface RawSpan {
  traceId: string;
  spanId: string;
  parentSpanId: string | null;
  name: string;
  startMs: number;
  durationMs: number;
  status: SpanStatus;
  statusMessage: string | null;
  attributes: JsonObject;
  resource: JsonObject;
  events: SpanEvent[];
  links?: SpanLink[];
  /** The name of the library that made it. */
  scope?: string;
}

/** A link that is malformed or points nowhere is left out, and does not cost its span. */
function linksOf(list: unknown): SpanLink[] | undefined {
  if (!Array.isArray(list) || list.length === 0) return undefined;
  return list.map(fieldsOf).flatMap((link) => {
    try {
      const traceId = hexId(link.traceId, 'traceId', 32);
      const spanId = hexId(link.spanId, 'spanId', 16);
      return traceId && spanId ? { traceId, spanId, attributes: attributesOf(link.attributes) } : [];
    } catch {
      return [];
    }
  });
}

const STATUSES: Record<string, SpanStatus> = { 1: 'OK', 2: 'ERROR', STATUS_CODE_OK: 'OK', STATUS_CODE_ERROR: 'ERROR' };

function spanOf(span: Fields, { resource, scope }: Sender): RawSpan {
  const traceId = hexId(span.traceId, 'traceId', 32);
  const spanId = hexId(span.spanId, 'spanId', 16);
  if (!traceId || !spanId) throw new Error(`${traceId ? 'spanId' : 'traceId'} is missing or all zeros`);
  const start = nanoseconds(span.startTimeUnixNano, 'startTimeUnixNano');
  const end = nanoseconds(span.endTimeUnixNano, 'endTimeUnixNano');
  if (start === 0n) throw new Error('startTimeUnixNano is missing');
  const { code, message } = fieldsOf(span.status);
  return {
    traceId,
    spanId,
    parentSpanId: hexId(span.parentSpanId, 'parentSpanId', 16),
    name: textOf(span.name),
    startMs: Number(start / 1000n) / 1000,
    durationMs: Math.max(0, Number(end - start) / 1e6),
    status: (Object.hasOwn(STATUSES, String(code)) && STATUSES[String(code)]) || 'UNSET',
    statusMessage: textOf(message) || null,
    attributes: attributesOf(span.attributes),
    resource,
    scope,
    links: linksOf(span.links),
    events: listOf(span.events, 'events')
      .map(fieldsOf)
      .map((event) => ({
        name: textOf(event.name),
        timeMs: Number(nanoseconds(event.timeUnixNano, 'timeUnixNano')) / 1e6,
        attributes: attributesOf(event.attributes),
      })),
  };
}

export const decodeSpans = (body: Uint8Array, json: boolean): Export<RawSpan> =>
  decodeRequest('trace', body, json, spanOf);
