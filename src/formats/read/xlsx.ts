import { unzipSync, zipSync } from 'fflate';
import readWorkbook from 'read-excel-file/universal';
import { badInput, ExpectedError, limitExceeded } from '../../base/errors.ts';
import { piecesOf } from '../../base/lists.ts';
import { didYouMean } from '../../base/suggest.ts';
import { quoted } from '../../base/words.ts';
import { grouped, MAX_UNZIPPED_BYTES, MAX_WORKBOOK_CELLS, MIB } from '../limits.ts';
import { BATCH_ROWS, type FileContent, quotedNames, type ReadContext, type SourceRecord } from '../record.ts';
import { wholeBytes } from './gzip.ts';
import { findHeader, tableReader } from './table.ts';

interface Sheet {
  name: string;
  rows: string[][];
}

const FILLED_CELL = /<(?:\w+:)?c\s[^<>]*?\br=["']([A-Z]+)(\d+)["'][^<>]*(?<!\/)>/g;
const ROW = /<(?:\w+:)?row\s[^<>]*?\br=["'](\d+)/g;
const ERROR_CELL = /(<(?:\w+:)?c\s[^<>]*?\bt=)"e"/g;

/** The reader fills the whole rectangle up to the furthest value, so one stray cell can cost gigabytes. */
function cellsSpanned(xml: string): number {
  let rows = 0;
  let columns = 0;
  let lastRow = 0;
  for (const [, letters = '', row] of xml.matchAll(FILLED_CELL)) {
    const column = [...letters].reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0);
    rows = Math.max(rows, Number(row));
    columns = Math.max(columns, column);
  }
  for (const [, row] of xml.matchAll(ROW)) lastRow = Math.max(lastRow, Number(row));
  return Math.max(rows * columns, lastRow);
}

/** Checks the workbook's limits, and turns error cells such as #N/A into text because the reader would drop them. */
function checkedWorkbook(bytes: Uint8Array, name: string): ArrayBuffer {
  let size = 0;
  const parts = unzipSync(bytes, {
    filter: (part) => {
      if (!/\.(xml|rels)$/.test(part.name)) return false;
      size += Math.max(part.originalSize, part.size);
      if (size <= MAX_UNZIPPED_BYTES) return true;
      throw limitExceeded(`${name}: the workbook unpacks to over ${MAX_UNZIPPED_BYTES / MIB} MiB. Save it as CSV.`);
    },
  });
  let cells = 0;
  for (const [path, part] of Object.entries(parts)) {
    const content = Buffer.from(part.buffer, part.byteOffset, part.length);
    if (!content.includes('sheetData')) continue;
    const xml = content.toString();
    cells += cellsSpanned(xml);
    if (xml.includes('t="e"')) parts[path] = Buffer.from(xml.replace(ERROR_CELL, '$1"str"'));
  }
  if (cells > MAX_WORKBOOK_CELLS) {
    const cause = `the workbook spans over ${grouped(MAX_WORKBOOK_CELLS)} cells`;
    throw limitExceeded(`${name}: ${cause}. Delete stray cells far from the table, or save it as CSV.`);
  }
  return zipSync(parts, { level: 0 }).buffer as ArrayBuffer;
}

/** A spreadsheet shows 15 digits, which hides the binary noise in 0.1 + 0.2. */
const numberText = (stored: string): string =>
  /^-?\d+$/.test(stored) ? stored : String(Number(Number(stored).toPrecision(15)));

function cellText(cell: unknown): string {
  if (typeof cell === 'boolean') return cell ? 'TRUE' : 'FALSE';
  if (!(cell instanceof Date)) return String(cell ?? '');
  const moment = new Date(Math.round(cell.getTime() / 1000) * 1000).toISOString().slice(0, 19);
  // A time of day is stored as a moment on day zero.
  return moment.startsWith('1899-12-30') ? moment.slice(11) : moment.replace('T00:00:00', '');
}

async function readSheets(file: FileContent): Promise<Sheet[]> {
  const bytes = await wholeBytes(file);
  try {
    const sheets = await readWorkbook(checkedWorkbook(bytes, file.name), { trim: false, parseNumber: numberText });
    return sheets.map(({ sheet, data }) => ({ name: sheet, rows: data.map((row) => row.map(cellText)) }));
  } catch (error) {
    if (error instanceof ExpectedError) throw error;
    throw badInput(
      `${file.name}: this cannot be read as an .xlsx workbook. It may be damaged, protected by a password ` +
        'or in another format. Save it again as .xlsx or CSV.',
    );
  }
}

function chooseSheet(sheets: Sheet[], wanted: string | undefined, context: ReadContext): Sheet | undefined {
  if (wanted) {
    const names = sheets.map(({ name }) => name);
    const sheet = sheets.find(({ name }) => name.trim().toLowerCase() === wanted.trim().toLowerCase());
    if (sheet) return sheet;
    const cause = `there is no sheet ${quoted(wanted)}.${didYouMean(wanted, names)} The sheets are ${quotedNames(names)}.`;
    throw badInput(`${context.fileName}: ${cause}`);
  }
  const tables = sheets.filter(({ rows }) => findHeader(rows, context)?.known);
  if (tables.length > 1) {
    const names = quotedNames(tables.map(({ name }) => name));
    throw badInput(
      `${context.fileName}: several sheets could hold the rows: ${names}. Name one with the sheet option.`,
    );
  }
  return tables[0] ?? sheets.find(({ rows }) => rows.length > 0);
}

export async function* readXlsx(
  file: FileContent,
  wanted: string | undefined,
  context: ReadContext,
): AsyncGenerator<SourceRecord[]> {
  const sheets = await readSheets(file);
  const sheet = chooseSheet(sheets, wanted, context);
  const header = sheet && findHeader(sheet.rows, context);
  if (!sheet || !header) return;
  const fileName = sheets.length > 1 ? `${file.name}, sheet ${quoted(sheet.name)}` : file.name;
  const toRecords = tableReader(header, { ...context, fileName });
  for (const rows of piecesOf(sheet.rows, BATCH_ROWS)) yield toRecords(rows);
}
