// Values that may be written as JSON text, as tracers must write any list or object.
import { cleanText } from '../../base/clean.ts';
import { isObject, type Json, type JsonObject } from '../../base/json.ts';

export const asName = (value: Json | undefined): string | undefined =>
  typeof value === 'string' || typeof value === 'number' ? String(value) : undefined;

/** Text that holds a JSON object or list becomes that. Anything else stays as it is. */
export function parsed(value: Json | undefined): Json | undefined {
  if (typeof value !== 'string' || !/^\s*[[{]/.test(value)) return value;
  try {
    return cleanText(JSON.parse(value));
  } catch {
    return value;
  }
}

export function asObject(value: Json | undefined): JsonObject {
  const object = parsed(value);
  return isObject(object) ? object : {};
}

export function asList(value: Json | undefined): Json[] {
  const list = parsed(value);
  return Array.isArray(list) ? list : [];
}
