import type { Json, JsonObject } from '../../base/json.ts';
import { meansNothing } from '../read/values.ts';

/** A row's values by column. An empty cell is `undefined`. */
export type Fields = Record<string, Json | undefined>;

/**
 * Gives the row under the usual column names, such as `id`, `input`, `expected_output` and `output`, or
 * undefined to leave it out. Throws `BadValue` for a row that cannot be read.
 */
export type Convert = (row: Fields) => Fields | undefined;

export interface ToolContext {
  /** Whether the file is read as a dataset or as outputs. */
  side: 'items' | 'outputs';
  /** Which part to read, where a file holds several. */
  sheet?: string | null;
  /** Whether the user has said what this column holds. */
  isMapped(column: string): boolean;
  /** A warning is shown once, however often it is given. */
  warn(message: string): void;
}

/** One layout in which another tool writes its test cases or results. */
export interface ToolExport {
  /** It completes "Read as", as in "an Inspect log". */
  name: string;
  /** The rows of a JSON document, where the tool wraps them in more than a plain list. */
  rowsIn?(document: JsonObject, warn: ToolContext['warn']): Json[] | undefined;
  recognises(row: Fields, context: ToolContext): boolean;
  /** Called once for each file, so the converter may remember earlier rows. */
  converter(context: ToolContext): Convert;
}

export const hasAll = (row: Fields, ...names: string[]): boolean => names.every((name) => Object.hasOwn(row, name));

export const without = (row: Fields, ...names: string[]): Fields =>
  Object.fromEntries(Object.entries(row).filter(([name]) => !names.includes(name)));

/** The fields that have a value, for `metadata`. */
export const filled = (fields: Fields): JsonObject =>
  Object.fromEntries(Object.entries(fields).filter((entry): entry is [string, Json] => entry[1] != null));

/** Gives 1 the first time that it sees a key, then 2, and so on. */
export function repeatCounter(): (key: Json | undefined) => number {
  const counts = new Map<string, number>();
  return (key) => {
    const count = (counts.get(String(key)) ?? 0) + 1;
    counts.set(String(key), count);
    return count;
  };
}

/** Seconds as text with their unit, which the latency column reads however the number is written. */
export const seconds = (value: Json | undefined): string | undefined =>
  typeof value === 'number' || (typeof value === 'string' && !meansNothing(value)) ? `${value} s` : undefined;

export function millisecondsBetween(start: Json | undefined, end: Json | undefined): number | undefined {
  // A time without a zone is UTC, which has no jumps for daylight saving.
  const parse = (time: Json | undefined): number =>
    typeof time === 'string' ? Date.parse(/(Z|[-+]\d\d:?\d\d)$/.test(time) ? time : `${time}Z`) : Number.NaN;
  const elapsed = parse(end) - parse(start);
  return elapsed >= 0 ? elapsed : undefined;
}

/** For a file that holds several runs over the same items. It keeps the one that `sheet` names, or else the first. */
export function partChooser(what: string, { sheet, warn }: ToolContext): (part: Json | undefined) => boolean {
  let chosen = sheet ?? undefined;
  return (part) => {
    if (typeof part !== 'string') return true;
    chosen ??= part;
    if (part === chosen) return true;
    warn(`only the ${what} "${chosen}" is read, not "${part}". Choose one with the sheet option.`);
    return false;
  };
}
