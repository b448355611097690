import { limitExceeded } from './errors.ts';

export const MAX_NESTING = 100;

const isPlain = (value: object): boolean => [Object.prototype, null].includes(Object.getPrototypeOf(value));

const isStorable = (text: string): boolean => !text.includes('\0') && text.isWellFormed();

export const cleanString = (text: string): string =>
  isStorable(text) ? text : text.toWellFormed().replaceAll('\0', '\uFFFD');

/** Nearly every value is already clean, and checking it is much cheaper than copying it. */
function isClean(value: unknown, depth: number): boolean {
  if (typeof value === 'string') return isStorable(value);
  if (typeof value !== 'object' || value === null) return true;
  if (depth > MAX_NESTING) return false;
  if (Array.isArray(value)) return value.every((entry) => isClean(entry, depth + 1));
  if (!isPlain(value)) return true;
  for (const key in value)
    if (!isStorable(key) || !isClean((value as Record<string, unknown>)[key], depth + 1)) return false;
  return true;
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
 * The value, or if need be a copy in which NUL and lone surrogates, which Postgres refuses, are U+FFFD.
 * The nesting limit leaves ten levels for whatever wraps the user's value.
 */
export const cleanText = <T>(value: T): T => (isClean(value, 0) ? value : (cleanAt(value, 0) as T));
