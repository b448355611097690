import { configure } from 'safe-stable-stringify';
import { badInput } from './errors.ts';

export type Json = string | number | boolean | null | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

const holdsProtoKey = (value: unknown): boolean =>
  typeof value === 'object' &&
  value !== null &&
  (Object.hasOwn(value, '__proto__') || Object.values(value).some(holdsProtoKey));

/** For JSON that is stored through Prisma, which would drop a "__proto__" key unseen. */
export function checkKeys<Value>(value: Value, field: string): Value {
  if (holdsProtoKey(value)) throw badInput(`${field} has a key named "__proto__", which cannot be stored. Rename it.`);
  return value;
}

/** For an argument that may be left out or null, but is otherwise an object. */
export function checkObject(value: Json | undefined, field: string): JsonObject | null | undefined {
  if (value == null || isObject(value)) return checkKeys(value, field);
  throw badInput(`${field} must be a JSON object, as in {"name": "value"}.`);
}

const sortedStringify = configure({ deterministic: true });

/** JSON with sorted keys, so that equal values give equal text. */
export const canonicalJson = (value: unknown): string => sortedStringify(value) ?? 'null';

/** A string as it is, nothing as `''`, and any other value as JSON with sorted keys. */
export function asText(value: Json | undefined): string {
  if (value === undefined) return '';
  return typeof value === 'string' ? value : canonicalJson(value);
}

/** GraphQL spells "not recorded" as null, and evaluators and tasks know it as undefined. */
export const presentFields = <Shape>(fields: object): Shape =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value != null)) as Shape;
