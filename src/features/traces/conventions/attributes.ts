// Reading flat attributes. No key is ever used to build a nested object or to index a list.
import { cleanText } from '../../../base/clean.ts';
import type { Json, JsonObject } from '../../../base/json.ts';

export function first(attributes: JsonObject, ...keys: string[]): Json | undefined {
  for (const key of keys) if (attributes[key] != null && attributes[key] !== '') return attributes[key];
  return undefined;
}

export function asAmount(value: Json | undefined): number | undefined {
  const amount = typeof value === 'string' && value.trim() ? Number(value) : value;
  return typeof amount === 'number' && amount >= 0 && amount <= 1e9 ? amount : undefined;
}

/** For a tracer that writes every value as JSON, so that text comes in quotes. */
export function decoded(value: Json | undefined): Json | undefined {
  if (typeof value !== 'string') return value;
  try {
    return cleanText(JSON.parse(value));
  } catch {
    return value;
  }
}

export const hasOnlyKeys = (value: JsonObject, ...keys: string[]): boolean =>
  Object.keys(value).every((key) => keys.includes(key));

/** The attributes under `prefix.`, without it. */
export function under(attributes: JsonObject, prefix: string): JsonObject {
  const start = `${prefix}.`;
  const keys = Object.keys(attributes).filter((key) => key.startsWith(start));
  return Object.fromEntries(keys.map((key) => [key.slice(start.length), attributes[key] as Json]));
}

/** A list that was flattened to `prefix.N.field`, in the order of N. Gaps take no room. */
export function flattened(attributes: JsonObject, prefix: string): JsonObject[] {
  const entries = new Map<number, [string, Json][]>();
  for (const [key, value] of Object.entries(under(attributes, prefix))) {
    const [, index, field] = /^(\d{1,15})\.(.+)$/s.exec(key) ?? [];
    if (!field) continue;
    const fields = entries.get(Number(index)) ?? [];
    entries.set(Number(index), fields);
    fields.push([field, value]);
  }
  return [...entries].sort(([a], [b]) => a - b).map(([, fields]) => Object.fromEntries(fields));
}
