import { limitExceeded } from './errors.ts';

export const MAX_NESTING = 100;

const isPlain = (value: object): boolean => [Object.prototype, null].includes(Object.getPrototypeOf(value));

export function cleanString(text: string): string {
  return text.includes('\0') || !text.isWellFormed() ? text.toWellFormed().replaceAll('\0', '\uFFFD') : text;
}

function cleanAt(value: unknown, depth: number): unknown {
  if (typeof value === 'string') return cleanString(value);
  if (typeof value !== 'object' || value === null) return value;
  if (depth > MAX_NESTING + 10) throw limitExceeded(`A value is nested more than ${MAX_NESTING} levels deep.`);
  if (Array.isArray(value)) return value.map((entry) => cleanAt(entry, depth + 1));
  if (!isPlain(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, entry]) => [cleanString(key), cleanAt(entry, depth + 1)]));
}

/**
 * A copy in which NUL and lone surrogates, which Postgres refuses, are U+FFFD.
 * The nesting limit leaves ten levels for whatever wraps the user's value.
 */
export const cleanText = <T>(value: T): T => cleanAt(value, 0) as T;
