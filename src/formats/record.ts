import type { Problems } from '../base/errors.ts';
import type { Json } from '../base/json.ts';
import { quoted } from '../base/words.ts';

export interface Column {
  name: string;
  /** True if its values are a table's cells, which are text even when they stand for numbers or lists. */
  text: boolean;
  /** True if the file writes one and a half as 1,5. */
  decimalComma?: boolean;
}

/** A row of a table, or an object in a list. */
export interface SourceRecord {
  place: string;
  /** Records with the same columns share this array. */
  columns: readonly Column[];
  /** One for each column; `undefined` for an empty cell. */
  values: (Json | undefined)[];
  /** Set if the record was converted from another tool's export. */
  tool?: string;
}

/** A file, or what a gzipped file unpacks to. */
export interface FileContent {
  name: string;
  size: number;
  stream(): AsyncIterable<Uint8Array>;
}

/** What every format's reader is given. */
export interface ReadContext {
  fileName: string;
  /** Whether the caller expects a column of this name. It tells the header from a title, and the data from notes. */
  isKnown(name: string): boolean;
  problems: Problems;
  readDocument?: DocumentReader;
  /** For what is read but may not be what the user meant. The file's name is put before it. */
  warn(message: string): void;
}

/** Gives the records of a JSON or YAML document that it recognises, and undefined for any other. */
export type DocumentReader = (
  document: Json,
  placeOf: (path: (string | number)[], index: number) => string,
  context: ReadContext,
) => Iterable<SourceRecord[]> | undefined;

/** A table's column holds JSON if its header ends in this. */
export const JSON_SUFFIX = ':json';

/** An error in one value. The code that catches it adds the file and row. */
export class BadValue extends Error {}

/** Readers hand rows over in batches of this size. */
export const BATCH_ROWS = 1_000;

/** A file's column or sheet names for a message. There can be thousands, so it shows the first 20. */
export function quotedNames(names: readonly string[]): string {
  const shown = names.slice(0, 20).map((name) => quoted(name));
  return shown.join(', ') + (names.length > 20 ? ', …' : '');
}
