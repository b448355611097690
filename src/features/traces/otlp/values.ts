// OTLP's values, ids and times, in either encoding.
import { cleanString } from '../../../base/clean.ts';
import type { Json, JsonObject } from '../../../base/json.ts';
import { quoted } from '../../../base/words.ts';
import { longOf } from './protobuf.ts';

const MAX_DEPTH = 32;
/** The year 9999. */
const MAX_TIME_MS = 253_402_300_799_000;

export type Fields = Record<string, unknown>;
export const fieldsOf = (value: unknown): Fields =>
  typeof value === 'object' && value !== null ? (value as Fields) : {};
export const textOf = (value: unknown): string => (typeof value === 'string' ? cleanString(value) : '');

export function listOf(value: unknown, field: string): unknown[] {
  if (value == null || Array.isArray(value)) return value ?? [];
  throw new Error(`${field} must be a list`);
}

export function jsonOf(any: unknown, depth: number): Json {
  if (depth > MAX_DEPTH) throw new Error(`an attribute is nested more than ${MAX_DEPTH} levels deep`);
  const fields = fieldsOf(any);
  // A decoded protobuf message inherits a default for every field that is not set.
  const has = (field: string): boolean => Object.hasOwn(fields, field) && fields[field] != null;
  if (has('stringValue')) return cleanString(String(fields.stringValue));
  if (has('boolValue')) return fields.boolValue === true;
  if (has('intValue')) {
    const digits = String(longOf(fields.intValue) ?? fields.intValue);
    return Number.isSafeInteger(Number(digits)) ? Number(digits) : cleanString(digits);
  }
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
export function attributesOf(list: unknown, depth = 0): JsonObject {
  return Object.fromEntries(
    listOf(list, 'attributes')
      .map(fieldsOf)
      .map(({ key, value }) => [textOf(key), jsonOf(value, depth)]),
  );
}

const bufferOf = (bytes: Uint8Array): Buffer => (Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes));

export function hexId(value: unknown, field: string, digits: number): string | null {
  const hex = value instanceof Uint8Array ? bufferOf(value).toString('hex') : String(value ?? '');
  if (/^0*$/.test(hex)) return null;
  if (hex.length === digits && /^[\da-f]+$/i.test(hex)) return hex.toLowerCase();
  throw new Error(
    `${field} ${quoted(cleanString(hex))} is not ${digits} hex digits${hex.endsWith('=') ? ' (OTLP/JSON writes ids in hex, not base64)' : ''}`,
  );
}

export function nanoseconds(value: unknown, field: string): bigint {
  const digits = String(Number.isInteger(value) ? BigInt(value as number) : (longOf(value) ?? value ?? 0));
  if (/^\d{1,21}$/.test(digits) && Number(digits) / 1e6 <= MAX_TIME_MS) return BigInt(digits);
  throw new Error(`${field} is not a time in nanoseconds`);
}
