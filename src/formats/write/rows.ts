import { conflict } from '../../base/errors.ts';
import type { Json, JsonObject } from '../../base/json.ts';
import { type FileFormat, isTabular } from '../format.ts';
import { writeJson } from '../json.ts';
import { plainName } from '../read/column-matcher.ts';
import { JSON_SUFFIX } from '../record.ts';
import { writeRecords } from './records.ts';

/** Gives the cell that reads back as exactly this value, or undefined if the value must be written as JSON. */
export type ToCell = (value: Json, record: JsonObject) => string | number | undefined;

export const textCell: ToCell = (value) =>
  typeof value === 'string' && value.trim() !== '' && !value.endsWith('\r') ? value : undefined;
export const nameCell: ToCell = (value) =>
  typeof value === 'string' && value && value === value.trim() ? value : undefined;
export const numberCell: ToCell = (value) => (typeof value === 'number' ? value : undefined);
export const jsonOnly: ToCell = () => undefined;

export interface RowLayout<Stored> {
  /** The columns in order, without metadata. */
  fields: Record<string, ToCell>;
  /** Columns that are written even when no row has a value. */
  always: string[];
  /** Metadata keys whose columns an import parses specially, such as lists of ids. */
  metadataFields?: ReadonlyMap<string, ToCell>;
  /** Column names that an import takes for fields, so no metadata key may have a column under them. */
  reserved: ReadonlySet<string>;
  /** Values by column, with `metadata`. */
  toRecord(stored: Stored): JsonObject;
}

/** Metadata beyond this many keys shares one column. */
const MAX_METADATA_COLUMNS = 200;

/** Learns from every record which columns a table needs, and which of them must hold JSON. */
class TablePlan<Stored> {
  readonly #layout: RowLayout<Stored>;
  readonly #metadataColumns = new Set<string>();
  readonly #used: Set<string>;
  readonly #json = new Set<string>();

  constructor(layout: RowLayout<Stored>) {
    this.#layout = layout;
    this.#used = new Set(layout.always);
  }

  learn(record: JsonObject): void {
    for (const key of Object.keys(record.metadata ?? {})) {
      if (this.#metadataColumns.size < MAX_METADATA_COLUMNS && this.#canBeHeader(key)) this.#metadataColumns.add(key);
    }
    for (const [name, value, toCell] of this.#spread(record)) {
      this.#used.add(name);
      if (toCell(value, record) === undefined) this.#json.add(name);
    }
  }

  get headers(): string[] {
    const names = [...Object.keys(this.#layout.fields), ...this.#metadataColumns, 'metadata'];
    return names.filter((name) => this.#used.has(name)).map((name) => this.#header(name));
  }

  cells(record: JsonObject): JsonObject {
    const cells = this.#spread(record).map(([name, value, toCell]) => {
      const cell = this.#json.has(name) ? writeJson(value) : toCell(value, record);
      if (cell === undefined || !this.#used.has(name))
        throw conflict('The rows changed during the export. Export again.');
      return [this.#header(name), cell];
    });
    return Object.fromEntries(cells);
  }

  #header(name: string): string {
    return this.#json.has(name) ? name + JSON_SUFFIX : name;
  }

  #canBeHeader(key: string): boolean {
    if (this.#metadataColumns.has(key) || this.#layout.metadataFields?.has(key)) return true;
    const survives = key !== '' && key.length <= 200 && key === key.trim() && !key.toLowerCase().endsWith(JSON_SUFFIX);
    return survives && !this.#layout.reserved.has(plainName(key));
  }

  #spread({ metadata, ...fields }: JsonObject): [string, Json, ToCell][] {
    const values = Object.entries(fields).map(([name, value]): [string, Json, ToCell] => [
      name,
      value,
      this.#layout.fields[name] ?? jsonOnly,
    ]);
    const rest: [string, Json][] = [];
    for (const [key, value] of Object.entries(metadata ?? {})) {
      const special = this.#layout.metadataFields?.get(key);
      const fits = this.#metadataColumns.has(key) && (!special || special(value, fields) !== undefined);
      if (fits) values.push([key, value, special ?? textCell]);
      else rest.push([key, value]);
    }
    if (rest.length > 0) values.push(['metadata', Object.fromEntries(rest), jsonOnly]);
    return values;
  }
}

/** Writes rows so that import gives them back unchanged. For a table or Parquet, `read` is called twice. */
export async function* writeRows<Stored>(
  format: FileFormat,
  layout: RowLayout<Stored>,
  read: () => AsyncIterable<Stored[]>,
): AsyncIterable<Uint8Array | string> {
  async function* records(plan?: TablePlan<Stored>): AsyncGenerator<JsonObject[]> {
    for await (const batch of read())
      yield batch.map((stored) => (plan ? plan.cells(layout.toRecord(stored)) : layout.toRecord(stored)));
  }
  if (!isTabular(format)) return yield* writeRecords(format, [...Object.keys(layout.fields), 'metadata'], records);
  const plan = new TablePlan(layout);
  for await (const batch of read()) for (const stored of batch) plan.learn(layout.toRecord(stored));
  yield* writeRecords(format, plan.headers, () => records(plan));
}

/** Drops the fields that are null or undefined, and metadata that is empty. */
export function present({ metadata, ...fields }: Record<string, unknown>): JsonObject {
  const entries = Object.entries(fields).filter(([, value]) => value !== undefined && value !== null);
  if (metadata && Object.keys(metadata).length > 0) entries.push(['metadata', metadata]);
  return Object.fromEntries(entries) as JsonObject;
}
