import { badInput, type Problems } from '../../base/errors.ts';
import type { Json, JsonObject } from '../../base/json.ts';
import { formatOf, isTabular } from '../format.ts';
import {
  BadValue,
  type Column,
  type DocumentReader,
  quotedNames,
  type ReadContext,
  type SourceRecord,
} from '../record.ts';
import { isToolColumn } from '../tools/index.ts';
import type { ToolContext } from '../tools/tool.ts';
import {
  type ColumnMapping,
  ColumnMatcher,
  type ColumnUse,
  type FieldNames,
  type Layout,
  plainName,
} from './column-matcher.ts';
import { splitsOf } from './paths.ts';
import { type FileOptions, readRecords } from './records.ts';
import { Reshaper } from './reshape.ts';

/** One record, read by field instead of by column. */
export class Row<Field extends string> {
  readonly #record: SourceRecord;
  readonly #layout: Layout<Field>;

  constructor(record: SourceRecord, layout: Layout<Field>) {
    this.#record = record;
    this.#layout = layout;
  }

  get place(): string {
    return this.#record.place;
  }

  /** Whether it was converted from another tool's export. */
  get isFromTool(): boolean {
    return this.#record.tool !== undefined;
  }

  column(field: Field): Column | undefined {
    const at = this.#layout.fields.get(field);
    return at === undefined ? undefined : this.#record.columns[at];
  }

  value(field: Field): Json | undefined {
    const at = this.#layout.fields.get(field);
    return at === undefined ? undefined : this.#record.values[at];
  }

  /** Converts the field's value, unless it is empty or null. An error is prefixed with the column's name. */
  read<T>(field: Field, convert: (value: Json, column: Column) => T): T | undefined {
    const value = this.value(field);
    const column = this.column(field);
    if (value === undefined || value === null || !column) return undefined;
    try {
      return convert(value, column);
    } catch (error) {
      throw error instanceof BadValue ? new BadValue(`${column.name} ${error.message}`) : error;
    }
  }

  /** Merges `base`, the columns that match no field, and `last`, in that order. Undefined if the result is empty. */
  metadata(base: JsonObject = {}, last: Record<string, Json | undefined> = {}): JsonObject | undefined {
    const { columns, values } = this.#record;
    const others = this.#layout.others.map((at) => [columns[at]?.name, values[at]]);
    const entries = [...Object.entries(base), ...others, ...Object.entries(last)].filter(
      ([, value]) => value !== undefined,
    );
    return entries.length > 0 ? Object.fromEntries(entries) : undefined;
  }
}

/** Another tool's way of writing rows, whose records must be rearranged before their columns are matched. */
export interface Dialect {
  isKnown(name: string): boolean;
  readDocument: DocumentReader;
  /** Throws `BadValue` for a bad record. */
  reshape(record: SourceRecord): SourceRecord[];
}

function reshaped(records: SourceRecord[], dialect: Dialect | undefined, problems: Problems): SourceRecord[] {
  if (!dialect) return records;
  return records.flatMap((record) => {
    try {
      return dialect.reshape(record);
    } catch (error) {
      if (!(error instanceof BadValue)) throw error;
      problems.add(record.place, error.message);
      return [];
    }
  });
}

/** Describes the rows of one kind of file, such as items or outputs. */
export interface RowKind<Field extends string, Draft> {
  side: ToolContext['side'];
  names: FieldNames<Field>;
  /** Plain names of columns to drop instead of keeping as metadata. */
  ignored?: ReadonlySet<string>;
  /** The file needs a column for at least one field of each group. */
  required: { anyOf: Field[]; advice: string }[];
  /** What previews call a field, where that is not its name. */
  labels?: { [field in Field]?: string };
  dialect?: Dialect;
  /** Throws `BadValue` for a bad row. A warning names its own place. */
  toDraft(row: Row<Field>, warn: (message: string) => void): Draft;
}

/** What there is to tell the user about how a file was read. */
export interface ReadReport {
  columns: ColumnUse[];
  /** The tool's export that the file was taken for, such as "an Inspect log". */
  recognizedAs?: string;
  warnings: string[];
}

export interface RowOptions<Field extends string> extends FileOptions {
  columns?: ColumnMapping<Field> | null;
  /** Columns or paths that another reading of the same file takes for itself. */
  takenColumns?: string[];
}

const MAX_WARNINGS = 10;

export interface Rows<Draft> {
  batches: AsyncIterable<Draft[]>;
  /** Where each of the file's columns went. Complete once the batches have been read. */
  columns(): ColumnUse[];
  /** Complete once the batches have been read. */
  report(): ReadReport;
}

/** Errors in a row go to `problems`. Errors in the whole file are thrown from `batches`. */
export function readRows<Field extends string, Draft>(
  file: File,
  options: RowOptions<Field>,
  kind: RowKind<Field, Draft>,
  problems: Problems,
): Rows<Draft> {
  const matcher = new ColumnMatcher(file.name, kind.names, options.columns ?? {}, kind.ignored ?? new Set());
  const format = options.format ?? formatOf(file.name);
  const tabular = format !== undefined && isTabular(format);
  const startsOf = (paths: string[]): Set<string> =>
    new Set(paths.flatMap((path) => [path, ...splitsOf(path).map(({ column }) => column)]).map(plainName));
  const mapped = startsOf([...matcher.mappedNames, ...(options.takenColumns ?? [])]);
  // In a document, a known name marks a row's own field, and so could not be the list that holds the rows.
  const isHeader = (name: string): boolean => tabular && (mapped.has(plainName(name)) || isToolColumn(name));
  const dialect = options.raw ? undefined : kind.dialect;
  const warnings = new Set<string>();
  const warn = (message: string): void => {
    if (warnings.size < MAX_WARNINGS) warnings.add(message);
  };
  const context: ReadContext & ToolContext = {
    fileName: file.name,
    problems,
    side: kind.side,
    sheet: format === 'XLSX' ? undefined : options.sheet,
    isKnown: (name) => matcher.isKnown(name) || isHeader(name) || Boolean(dialect?.isKnown(name)),
    readDocument: dialect?.readDocument,
    isMapped: (name) => mapped.has(plainName(name)),
    warn: (message) => warn(`${file.name}: ${message}`),
  };
  const reshaper = new Reshaper(matcher, context, { raw: Boolean(options.raw) });

  function checkColumns(): void {
    reshaper.checkPaths();
    matcher.checkMapping();
    for (const { anyOf, advice } of kind.required) {
      if (anyOf.some((field) => matcher.found(field))) continue;
      throw badInput(`${file.name}: ${advice} The columns are ${quotedNames([...matcher.uses.keys()])}.`);
    }
  }

  async function* batches(): AsyncGenerator<Draft[]> {
    let empty = true;
    for await (const read of readRecords(file, options, context)) {
      const records = read.length > 0 ? reshaper.reshape(reshaped(read, dialect, problems)) : [];
      if (records.length === 0) continue;
      const layouts = matcher.layouts(records);
      if (empty && tabular) checkColumns();
      empty = false;
      const drafts: Draft[] = [];
      for (const record of records) {
        try {
          drafts.push(kind.toDraft(new Row(record, layouts.get(record.columns) as Layout<Field>), warn));
        } catch (error) {
          if (!(error instanceof BadValue)) throw error;
          problems.add(record.place, error.message);
        }
      }
      if (drafts.length > 0) yield drafts;
    }
    if (!empty) checkColumns();
    else if (warnings.size > 0 && !problems.any)
      throw badInput([`${file.name}: no row can be read.`, ...warnings].join('\n'));
    else if (!problems.any)
      throw badInput(`${file.name}: the file holds no rows. A table needs a header with rows below it.`);
  }

  const label = (column: string, use: string): string =>
    use === 'other' ? `metadata.${column}` : (kind.labels?.[use as Field] ?? use);
  const columns = (): ColumnUse[] => [...matcher.uses].map(([column, use]) => ({ column, field: label(column, use) }));
  return {
    batches: batches(),
    columns,
    report: () => ({ columns: columns(), recognizedAs: reshaper.tool, warnings: [...warnings] }),
  };
}

/** The object without its undefined fields. */
export function defined<T extends object>(fields: T): T {
  const result: Partial<T> = {};
  for (const key in fields) if (fields[key] !== undefined) result[key] = fields[key];
  return result as T;
}
