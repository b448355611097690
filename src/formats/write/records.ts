import type { Json, JsonObject } from '../../base/json.ts';
import type { FileFormat } from '../format.ts';
import { guardCell } from '../formula-guard.ts';
import { isHuge, writeJson } from '../json.ts';

type Batches = AsyncIterable<JsonObject[]>;

const valueAt = (record: JsonObject, column: string): Json | undefined =>
  Object.hasOwn(record, column) ? record[column] : undefined;

function pick(record: JsonObject, columns: string[]): JsonObject {
  const entries = columns.map((column) => [column, valueAt(record, column)]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

function cellOf(value: Json | undefined): string | number {
  if (value === undefined || value === null) return '';
  return typeof value === 'string' || typeof value === 'number' ? value : writeJson(value);
}

async function* tableRows(columns: string[], batches: Batches): AsyncGenerator<(string | number)[][]> {
  yield [columns];
  for await (const batch of batches) {
    if (batch.length > 0) yield batch.map((record) => columns.map((column) => cellOf(valueAt(record, column))));
  }
}

async function* writeCsv(delimiter: string, columns: string[], batches: Batches): AsyncGenerator<string> {
  const { default: Papa } = await import('papaparse');
  // A spreadsheet set to another separator must not split a cell and find a formula in its second half.
  const quotes = (cell: string): boolean => /[,;\t]/.test(cell);
  // Without a byte-order mark, Excel reads UTF-8 as a local code page.
  let mark = '\uFEFF';
  for await (const rows of tableRows(columns, batches)) {
    const guarded = rows.map((row) => row.map((cell) => guardCell(String(cell))));
    yield `${mark}${Papa.unparse(guarded, { delimiter, quotes })}\r\n`;
    mark = '';
  }
}

async function* writeJsonLines(columns: string[], batches: Batches): AsyncGenerator<string> {
  for await (const batch of batches) yield batch.map((record) => `${writeJson(pick(record, columns))}\n`).join('');
}

async function* writeJsonList(columns: string[], batches: Batches): AsyncGenerator<string> {
  let written = 0;
  for await (const batch of batches) {
    yield batch.map((record) => `${written++ === 0 ? '[' : ','}\n  ${writeJson(pick(record, columns))}`).join('');
  }
  yield written === 0 ? '[]\n' : '\n]\n';
}

async function* writeYaml(columns: string[], batches: Batches): AsyncGenerator<string> {
  const { Document, visit } = await import('yaml');
  let empty = true;
  for await (const batch of batches) {
    if (batch.length === 0) continue;
    empty = false;
    const records = batch.map((record) => pick(record, columns));
    // Quoting for YAML 1.1 too keeps "no" and "2024-01-01" text in other tools.
    const document = new Document(records, { aliasDuplicateObjects: false, compat: 'yaml-1.1' });
    visit(document, {
      Scalar(_, node) {
        if (isHuge(node.value)) node.format = 'EXP';
        // Block text cannot hold every arrangement of blank space, and a bare << would merge.
        if (typeof node.value === 'string' && /^\s|\s$|^<<$/.test(node.value)) node.type = 'QUOTE_DOUBLE';
      },
    });
    yield document.toString({ lineWidth: 0, doubleQuotedAsJSON: true });
  }
  if (empty) yield '[]\n';
}

/**
 * Writes the given columns of each record. In a table, lists and objects become JSON text and null an empty cell.
 * For Parquet, `read` is called twice.
 */
export async function* writeRecords(
  format: FileFormat,
  columns: string[],
  read: () => Batches,
): AsyncIterable<Uint8Array | string> {
  if (format === 'PARQUET') {
    const { writeParquet } = await import('./parquet.ts');
    return yield* writeParquet(columns, read);
  }
  const batches = read();
  if (format === 'XLSX') {
    const { writeXlsx } = await import('./xlsx.ts');
    yield await writeXlsx(tableRows(columns, batches));
  } else if (format === 'JSON') yield* writeJsonList(columns, batches);
  else if (format === 'JSONL') yield* writeJsonLines(columns, batches);
  else if (format === 'YAML') yield* writeYaml(columns, batches);
  else yield* writeCsv(format === 'CSV' ? ',' : '\t', columns, batches);
}
