import type { Problems } from '../base/errors.ts';
import type { Json } from '../base/json.ts';

export interface Column {
  name: string;
  /** Its values are a table's cells: text, whatever they stand for. */
  text: boolean;
  /** The file writes one and a half as 1,5. */
  decimalComma?: boolean;
}

/** A row of a table, or an object in a list. */
export interface SourceRecord {
  place: string;
  /** Records with the same columns share this array. */
  columns: readonly Column[];
  /** One for each column; `undefined` for an empty cell. */
  values: (Json | undefined)[];
}

export interface Reading {
  fileName: string;
  /** Whether the caller expects a column of this name. It tells the header from a title, and the data from notes. */
  isKnown(name: string): boolean;
  problems: Problems;
}

/** Ends the header of a table's column whose cells are JSON. */
export const JSON_SUFFIX = ':json';

/** A fault in one value. Whoever catches it knows the place. */
export class BadValue extends Error {}

/** A value as a message shows it. */
export function quoted(value: Json): string {
  const text = JSON.stringify(value);
  return text.length > 60 ? `${text.slice(0, 59)}…` : text;
}

export function listed(names: readonly string[]): string {
  return names.slice(0, 20).map(quoted).join(', ') + (names.length > 20 ? ', …' : '');
}

const BATCH_SIZE = 1_000;

export function* inBatches<T>(all: T[]): Generator<T[]> {
  for (let start = 0; start < all.length; start += BATCH_SIZE) yield all.slice(start, start + BATCH_SIZE);
}
