import { badInput, limitExceeded } from '../../base/errors.ts';
import type { Json } from '../../base/json.ts';
import { quoted } from '../../base/words.ts';
import { parseJson } from '../json.ts';
import { grouped, MAX_COLUMNS } from '../limits.ts';
import { BadValue, type Column, JSON_SUFFIX, type ReadContext, type SourceRecord } from '../record.ts';

/** The header must be within this many rows of the top. */
export const HEADER_SEARCH_ROWS = 50;

export interface Header {
  /** The header's row, counted from 0. */
  at: number;
  cells: string[];
  /** How many of its cells are names that the caller expects. */
  known: number;
  width: number;
}

const FENCE = '```';

const isFilled = (cell: string): boolean => cell.trim() !== '';

function columnOf(cell: string): Column {
  const name = cell.trim();
  const text = !name.toLowerCase().endsWith(JSON_SUFFIX);
  return { name: text ? name : name.slice(0, -JSON_SUFFIX.length).trim(), text };
}

/** Finds the first row that names known columns. Failing that it gives the widest row, for an error to list. */
export function findHeader(rows: string[][], { isKnown }: ReadContext): Header | undefined {
  let header: Header | undefined;
  let widest: Header | undefined;
  for (const [at, cells] of rows.slice(0, HEADER_SEARCH_ROWS).entries()) {
    const filled = cells.filter(isFilled);
    if (filled.length === 0) continue;
    const row = {
      at,
      cells,
      width: filled.length,
      known: filled.filter((cell) => isKnown(columnOf(cell).name)).length,
    };
    // One known word can also be a title ("Prompt, v2") or a value ("answer"), so the row's width must agree.
    const standsOut = !widest || row.width > widest.width || widest.width === 1;
    if (header ? row.known > 1 && row.width > header.width : row.known > (standsOut ? 0 : 1)) header = row;
    if (header && header.known > 1) break;
    if (!widest || row.width > widest.width) widest = row;
  }
  return header ?? (widest && { ...widest, known: 0 });
}

function columnsOf({ at, cells }: Header, name: string, decimalComma: boolean): Column[] {
  const named = cells.slice(0, cells.findLastIndex(isFilled) + 1);
  if (named.length > MAX_COLUMNS) {
    throw limitExceeded(`${name}, row ${at + 1}: there are over ${grouped(MAX_COLUMNS)} columns. Remove some.`);
  }
  const positions = new Map<string, number>();
  return named.map((cell, index) => {
    const column = { ...columnOf(cell), decimalComma };
    column.name ||= `column ${index + 1}`;
    const first = positions.get(column.name);
    if (first) {
      const cause = `columns ${first} and ${index + 1} are both named ${quoted(column.name)}. Rename or remove one.`;
      throw badInput(`${name}, row ${at + 1}: ${cause}`);
    }
    positions.set(column.name, index + 1);
    return column;
  });
}

function cellValue(cell: string, column: Column): Json | undefined {
  if (!isFilled(cell)) return undefined;
  if (column.text) return cell;
  try {
    // A spreadsheet saves true as TRUE.
    return parseJson(cell === 'TRUE' || cell === 'FALSE' ? cell.toLowerCase() : cell);
  } catch (error) {
    if (!(error instanceof BadValue)) throw error;
    throw new BadValue(`${column.name}${JSON_SUFFIX} ${error.message}. Text in this column needs double quotes.`);
  }
}

/** After a space, the CSV parser does not see that a cell is in quotes. */
function withoutSpace(cell: string): string {
  if (!cell.startsWith(' "')) return cell.startsWith(' ') ? cell.slice(1) : cell;
  if (cell.length > 2 && cell.endsWith('"')) return cell.slice(2, -1).replaceAll('""', '"');
  throw new BadValue(`there is a space before the quote that opens ${quoted(cell.slice(2))}. Remove it.`);
}

/** Turns a table's rows, given in order from the very first, into records. */
export function tableReader(
  header: Header,
  { fileName, problems }: ReadContext,
  { decimalComma = false, spaced = false, advice = '' } = {},
): (rows: string[][]) => SourceRecord[] {
  const columns = columnsOf(header, fileName, decimalComma);
  // Files joined end to end repeat their header.
  const repeatsHeader = (cells: string[]): boolean =>
    header.width > 1 && columns.every((_, index) => cells[index]?.trim() === header.cells[index]?.trim());
  let rowNumber = 0;
  // A table that was copied from a chat comes with the Markdown fence around it.
  let isFenced = false;

  return (rows) => {
    const records: SourceRecord[] = [];
    for (const row of rows) {
      if (rowNumber < header.at && row[0]?.startsWith(FENCE)) isFenced = true;
      const closesFence = isFenced && row.join('').trim() === FENCE;
      if (rowNumber++ <= header.at || closesFence || !row.some(isFilled) || repeatsHeader(row)) continue;
      const place = `${fileName}, row ${rowNumber}`;
      try {
        const cells = spaced ? row.map(withoutSpace) : row;
        const extra = cells.length > columns.length && cells.slice(columns.length).find(isFilled);
        if (extra) throw new BadValue(`${quoted(extra)} is beyond the last named column. Name its column${advice}.`);
        records.push({ place, columns, values: columns.map((column, index) => cellValue(cells[index] ?? '', column)) });
      } catch (error) {
        if (!(error instanceof BadValue)) throw error;
        problems.add(place, error.message);
      }
    }
    return records;
  };
}
