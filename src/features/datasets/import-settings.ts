// A dataset remembers how its last file was read, so that the next one needs no column mapping.
import { ExpectedError, orRefusal, Problems } from '../../base/errors.ts';
import { listed, quoted } from '../../base/words.ts';
import type { Dataset, Db } from '../../db/client.ts';
import { type FileFormat, formatOf } from '../../formats/format.ts';
import { MAX_FILE_BYTES } from '../../formats/limits.ts';
import { plainName } from '../../formats/read/column-matcher.ts';
import { unpacked } from '../../formats/read/gzip.ts';
import { defined } from '../../formats/read/rows.ts';
import { openText } from '../../formats/read/text.ts';
import { JSON_SUFFIX } from '../../formats/record.ts';
import { type ItemColumnMapping, type ReadItemsOptions, readItems } from './files/read-items.ts';

export type ImportSettings = {
  columns: ItemColumnMapping;
  /** The other options are reused only for a file of this format. */
  format?: FileFormat;
  sheet?: string;
  encoding?: string;
  raw?: boolean;
};

export interface ChosenSettings {
  used: ImportSettings;
  /** What the dataset remembers afterwards. That leaves out `raw`, which `wasImportedRaw` tells from the items. */
  kept: ImportSettings;
  /** Says what was taken from the last import, if anything was. */
  reused?: string;
  warnings: string[];
}

type MappedColumn = [field: string, column: string];

export const settingsOf = ({ importSettings }: Pick<Dataset, 'importSettings'>): ImportSettings | null =>
  importSettings as ImportSettings | null;

const mappedColumns = (columns: ItemColumnMapping | null | undefined): MappedColumn[] =>
  Object.entries(columns ?? {}).filter((entry): entry is MappedColumn => Boolean(entry[1]));

const comparable = (column: string): string =>
  plainName(column.endsWith(JSON_SUFFIX) ? column.slice(0, -JSON_SUFFIX.length) : column);

/** Whether the file has each of these fields under the name that an export gives it. */
const isNamedAsExported = (mapped: MappedColumn[], found: Set<string>): boolean =>
  mapped.every(([field]) => found.has(field === 'key' ? 'id' : comparable(field)));

/** A file that is valid UTF-8 would be garbled by the encoding of an earlier one. */
async function isUnicode(file: File, format: FileFormat): Promise<boolean> {
  const outcome = await orRefusal(async () => {
    for await (const _ of (await openText(await unpacked(file, MAX_FILE_BYTES[format]))).pieces);
  });
  return !(outcome instanceof ExpectedError);
}

/** Reads until it has seen every mapped column. Its errors are left for the import itself to report. */
async function columnsIn(file: File, options: ReadItemsOptions): Promise<Set<string>> {
  const { batches, columns } = readItems(file, options, new Problems());
  const seen = () => new Set(columns().map(({ column }) => comparable(column)));
  await orRefusal(async () => {
    for await (const _ of batches) {
      const names = seen();
      if (mappedColumns(options.columns).every(([, column]) => names.has(comparable(column)))) return;
    }
  });
  return seen();
}

function describe({ columns, sheet, encoding }: ImportSettings): string | undefined {
  const parts = [
    ...mappedColumns(columns).map(([field, column]) => `${field} from ${quoted(column)}`),
    sheet && `the sheet ${quoted(sheet)}`,
    encoding && `the encoding ${encoding}`,
  ].filter((part) => typeof part === 'string');
  return parts.length > 0 ? `Read like the last import: ${listed(parts)}.` : undefined;
}

/** The remembered settings that the request leaves open and that fit the file, and the columns that it lacks. */
async function fitting(file: File, options: ReadItemsOptions, given: ImportSettings, last: ImportSettings) {
  const taken = new Set(options.takenColumns?.map(comparable));
  const wanted = mappedColumns(given.columns).length > 0 ? [] : mappedColumns(last.columns);
  const free = wanted.filter(([, column]) => !taken.has(comparable(column)));
  const reused: ImportSettings = { columns: Object.fromEntries(free) };
  if (given.format && given.format === last.format) {
    if (!given.sheet) reused.sheet = last.sheet;
    if (!given.encoding && last.encoding && !(await isUnicode(file, given.format))) reused.encoding = last.encoding;
  }
  if (free.length === 0 && !reused.sheet) return { reused, missing: [] };

  const look = () =>
    columnsIn(file, { ...options, ...defined(reused), columns: { ...reused.columns, ...given.columns } });
  let found = await look();
  const lostSheet = found.size === 0 ? reused.sheet : undefined;
  if (lostSheet) {
    reused.sheet = undefined;
    found = await look();
  }
  const missing = free.filter(([, column]) => !found.has(comparable(column)));
  // An export needs no mapping, and its column "input" must not go where the original file's did.
  if (missing.length > 0 && isNamedAsExported(free, found))
    return { reused: { ...reused, columns: {} }, missing: [], lostSheet };
  reused.columns = Object.fromEntries(free.filter((entry) => !missing.includes(entry)));
  return { reused, missing, lostSheet };
}

/** What the request gives wins. A remembered column that is gone is no error, since another file may need no mapping. */
export async function chooseSettings(
  file: File,
  options: ReadItemsOptions,
  last: ImportSettings | null,
): Promise<ChosenSettings> {
  const given = defined<ImportSettings>({
    columns: Object.fromEntries(mappedColumns(options.columns)),
    format: options.format ?? formatOf(file.name),
    sheet: options.sheet || undefined,
    encoding: options.encoding || undefined,
    raw: options.raw ?? undefined,
  });
  if (!last) return { used: given, kept: { ...given, raw: undefined }, warnings: [] };

  const { reused, missing, lostSheet } = await fitting(file, options, given, last);
  const used = { ...defined(reused), ...given, columns: { ...reused.columns, ...given.columns } };
  const warnings = [
    ...(lostSheet ? [`${file.name}: the last import read the sheet ${quoted(lostSheet)}, which is gone.`] : []),
    ...missing.map(
      ([field, column]) =>
        `${file.name}: the last import read ${field} from ${quoted(column)}, and this file has no such column. If it was renamed, name it in the column mapping.`,
    ),
  ];
  const columns = mappedColumns(given.columns).length > 0 ? given.columns : last.columns;
  return { used, kept: { ...used, columns, raw: undefined }, reused: describe(reused), warnings };
}

/** It is no change to the dataset, so `updatedAt` stays. */
export async function rememberSettings(tx: Db, datasetId: number, settings: ImportSettings): Promise<void> {
  const stored = describe(settings) ? JSON.stringify(settings) : null;
  await tx.$executeRaw`update dataset set import_settings = ${stored}::text::json where id = ${datasetId}`;
}
