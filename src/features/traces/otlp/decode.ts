// From an export request, in either encoding, to plain spans.
import { cleanString } from '../../../base/clean.ts';
import { badInput, ExpectedError, limitExceeded, messageOf } from '../../../base/errors.ts';
import type { Json, JsonObject } from '../../../base/json.ts';
import { holdsTooManyValues } from '../../../base/json-size.ts';
import { quoted } from '../../../base/words.ts';
import type { SpanStatus } from '../../../db/client.ts';
import { longOf, messageDecoder, tooManyValues } from './protobuf.ts';

export const MAX_SPANS_PER_REQUEST = 50_000;
const MAX_JSON_OBJECTS = 2_000_000;
const MAX_DEPTH = 32;
/** The year 9999. */
const MAX_TIME_MS = 253_402_300_799_000;

export type SpanEvent = { name: string; timeMs: number; attributes: JsonObject };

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
}

export interface Export {
  spans: RawSpan[];
  /** Why each of the others was left out. */
  rejections: string[];
}

type Fields = Record<string, unknown>;
const fieldsOf = (value: unknown): Fields => (typeof value === 'object' && value !== null ? (value as Fields) : {});
const textOf = (value: unknown): string => (typeof value === 'string' ? cleanString(value) : '');

function listOf(value: unknown, field: string): unknown[] {
  if (value == null || Array.isArray(value)) return value ?? [];
  throw new Error(`${field} must be a list`);
}

function jsonOf(any: unknown, depth: number): Json {
  if (depth > MAX_DEPTH) throw new Error(`an attribute is nested more than ${MAX_DEPTH} levels deep`);
  const fields = fieldsOf(any);
  // A decoded protobuf message inherits a default for every field that is not set.
  const has = (field: string): boolean => Object.hasOwn(fields, field) && fields[field] != null;
  if (has('stringValue')) return cleanString(String(fields.stringValue));
  if (has('boolValue')) return fields.boolValue === true;
  if (has('intValue'))
    return Number.isSafeInteger(Number(String(fields.intValue)))
      ? Number(String(fields.intValue))
      : cleanString(String(fields.intValue));
  if (has('doubleValue'))
    return Number.isFinite(Number(fields.doubleValue))
      ? Number(fields.doubleValue)
      : cleanString(String(fields.doubleValue));
  if (has('arrayValue'))
    return listOf(fieldsOf(fields.arrayValue).values, 'values').map((entry) => jsonOf(entry, depth + 1));
  if (has('kvlistValue')) return attributesOf(fieldsOf(fields.kvlistValue).values, depth + 1);
  if (!has('bytesValue')) return null;
  return fields.bytesValue instanceof Uint8Array
    ? Buffer.from(fields.bytesValue).toString('base64')
    : textOf(fields.bytesValue);
}

/** Keys stay flat, and `fromEntries` makes even "__proto__" an ordinary one. */
function attributesOf(list: unknown, depth = 0): JsonObject {
  return Object.fromEntries(
    listOf(list, 'attributes')
      .map(fieldsOf)
      .map(({ key, value }) => [textOf(key), jsonOf(value, depth)]),
  );
}

function hexId(value: unknown, field: string, digits: number): string | null {
  const hex = value instanceof Uint8Array ? Buffer.from(value).toString('hex') : String(value ?? '');
  if (/^0*$/.test(hex)) return null;
  if (hex.length === digits && /^[\da-f]+$/i.test(hex)) return hex.toLowerCase();
  throw new Error(
    `${field} ${quoted(cleanString(hex))} is not ${digits} hex digits${hex.endsWith('=') ? ' (OTLP/JSON writes ids in hex, not base64)' : ''}`,
  );
}

function nanoseconds(value: unknown, field: string): bigint {
  const digits = String(Number.isInteger(value) ? BigInt(value as number) : (longOf(value) ?? value ?? 0));
  if (/^\d{1,21}$/.test(digits) && Number(digits) / 1e6 <= MAX_TIME_MS) return BigInt(digits);
  throw new Error(`${field} is not a time in nanoseconds`);
}

const STATUSES: Record<string, SpanStatus> = { 1: 'OK', 2: 'ERROR', STATUS_CODE_OK: 'OK', STATUS_CODE_ERROR: 'ERROR' };

function spanOf(span: Fields, resource: JsonObject): RawSpan {
  const [traceId, spanId] = [hexId(span.traceId, 'traceId', 32), hexId(span.spanId, 'spanId', 16)];
  if (!traceId || !spanId) throw new Error(`${traceId ? 'spanId' : 'traceId'} is missing or all zeros`);
  const [start, end] = [
    nanoseconds(span.startTimeUnixNano, 'startTimeUnixNano'),
    nanoseconds(span.endTimeUnixNano, 'endTimeUnixNano'),
  ];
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
    events: listOf(span.events, 'events')
      .map(fieldsOf)
      .map((event) => ({
        name: textOf(event.name),
        timeMs: Number(nanoseconds(event.timeUnixNano, 'timeUnixNano')) / 1e6,
        attributes: attributesOf(event.attributes),
      })),
  };
}

function parseJson(body: Uint8Array): unknown {
  let objects = 0;
  for (let at = body.indexOf(0x7b); at >= 0; at = body.indexOf(0x7b, at + 1))
    if (++objects > MAX_JSON_OBJECTS) throw tooManyValues();
  const text = new TextDecoder().decode(body);
  if (holdsTooManyValues(text)) throw tooManyValues();
  return JSON.parse(text || '{}');
}

function groupsOf(
  body: Uint8Array,
  json: boolean,
  decodeMessage: ReturnType<typeof messageDecoder>,
): { place: string; resource: JsonObject; spans: unknown[] }[] {
  try {
    const request: unknown = json ? parseJson(body) : decodeMessage('Request', body);
    if (Array.isArray(request) || request !== fieldsOf(request)) throw new Error('it must be an object');
    if ('resource_spans' in fieldsOf(request))
      throw new Error('its keys must be in lowerCamelCase, as in resourceSpans');
    return listOf(fieldsOf(request).resourceSpans, 'resourceSpans').flatMap((entry, r) => {
      const resource = attributesOf(fieldsOf(fieldsOf(entry).resource).attributes);
      return listOf(fieldsOf(entry).scopeSpans, 'scopeSpans').map((scope, s) => ({
        place: `resourceSpans[${r}].scopeSpans[${s}]`,
        resource,
        spans: listOf(fieldsOf(scope).spans, 'spans'),
      }));
    });
  } catch (error) {
    if (error instanceof ExpectedError) throw error;
    throw badInput(`The body is not an OTLP trace export in ${json ? 'JSON' : 'protobuf'}: ${messageOf(error)}.`);
  }
}

/** Each span is stored with its resource, so a large one that many share would multiply a request. */
const MAX_RESOURCE_CHARACTERS = 256 * 2 ** 20;

export function decodeExport(body: Uint8Array, json: boolean): Export {
  const decodeMessage = messageDecoder();
  const groups = groupsOf(body, json, decodeMessage);
  const count = groups.reduce((sum, { spans }) => sum + spans.length, 0);
  if (count > MAX_SPANS_PER_REQUEST)
    throw limitExceeded(`The request has ${count} spans. Send at most ${MAX_SPANS_PER_REQUEST} at once.`);
  const decoded: Export = { spans: [], rejections: [] };
  let resourceCharacters = 0;
  for (const { place, resource, spans } of groups) {
    resourceCharacters += spans.length && JSON.stringify(resource).length * spans.length;
    if (resourceCharacters > MAX_RESOURCE_CHARACTERS)
      throw limitExceeded('The resource attributes are too large for this many spans. Send fewer at once.');
    for (const [at, span] of spans.entries()) {
      try {
        decoded.spans.push(spanOf(fieldsOf(span instanceof Uint8Array ? decodeMessage('Span', span) : span), resource));
      } catch (error) {
        if (error instanceof ExpectedError) throw error;
        decoded.rejections.push(`${place}.spans[${at}]: ${messageOf(error)}.`);
      }
    }
  }
  return decoded;
}
