import { MAX_NESTING } from '../base/clean.ts';
import { limitExceeded } from '../base/errors.ts';
import type { FileFormat } from './format.ts';

export const MIB = 1024 * 1024;

/** CSV, TSV and JSON Lines are read a piece at a time; the others must fit in memory. */
export const MAX_FILE_BYTES: Record<FileFormat, number> = {
  CSV: 512 * MIB,
  TSV: 512 * MIB,
  JSONL: 512 * MIB,
  PARQUET: 512 * MIB,
  JSON: 128 * MIB,
  XLSX: 32 * MIB,
  YAML: 16 * MIB,
};
export const MAX_ROW_CHARACTERS = 32 * MIB;
export const MAX_COLUMNS = 2_000;
export const MAX_DEPTH = MAX_NESTING;
export const MAX_UNZIPPED_BYTES = 256 * MIB;
export const MAX_WORKBOOK_CELLS = 10_000_000;
export const MAX_PARQUET_VALUES = 100_000_000;
/** A row group is held in memory whole. */
export const MAX_ROW_GROUP_VALUES = 20_000_000;
export const MAX_LOG_UNPACKED_BYTES = 2_048 * MIB;

export const grouped = (count: number): string => count.toLocaleString('en-US');

export function checkFileSize(name: string, bytes: number, format: FileFormat): void {
  const limit = MAX_FILE_BYTES[format];
  if (bytes <= limit) return;
  const other = limit < MAX_FILE_BYTES.CSV ? `, or use CSV or JSON Lines (up to ${MAX_FILE_BYTES.CSV / MIB} MiB)` : '';
  throw limitExceeded(`${name}: the file is over the limit of ${limit / MIB} MiB for ${format}. Split it${other}.`);
}
