import Papa from 'papaparse';
import { badInput, limitExceeded } from '../../base/errors.ts';
import { piecesOf } from '../../base/lists.ts';
import { unguardCell } from '../formula-guard.ts';
import { MAX_ROW_CHARACTERS, MIB } from '../limits.ts';
import { BATCH_ROWS, type ReadContext, type SourceRecord } from '../record.ts';
import { findHeader, HEADER_SEARCH_ROWS, type Header, tableReader } from './table.ts';
import type { Text } from './text.ts';

interface Dialect {
  delimiter: string;
  newline: '\n' | '\r';
}

const SEPARATOR_LINE = /^"?sep=(.)"?[,;\t]*(\r\n?|\n)/i;
const DECIMAL_COMMA = /^[$\s]*(0,\d+|\d[\d.]*,(\d{1,2}|\d{4,}))\s*$/;

/** Rows end at LF and lose their CR here, which also reads files that mix the two endings. */
function cleanRow(cells: string[]): string[] {
  const last = cells.at(-1);
  if (last?.endsWith('\r')) cells[cells.length - 1] = last.slice(0, last.endsWith('\r\r') ? -2 : -1);
  return cells.map(unguardCell);
}

interface Candidate {
  dialect: Dialect;
  header: Header;
  rows: string[][];
}

function tryDialect(head: string, dialect: Dialect, context: ReadContext): Candidate | undefined {
  const rows = Papa.parse<string[]>(head, { ...dialect, preview: HEADER_SEARCH_ROWS }).data.map(cleanRow);
  const header = findHeader(rows, context);
  return header && { dialect, header, rows };
}

/** Picks the separator that yields the best header. Counting separators instead is misled by titles and by prose. */
function detectDialect(head: string, delimiters: string[], context: ReadContext): Candidate | undefined {
  const newline = /\r{0,2}\n|\r/.exec(head.replace(/"[^"]*"/g, '""'))?.[0] === '\r' ? '\r' : '\n';
  const headerScore = ({ header }: Candidate): number => (header.known > 0 ? header.known : -1 / header.width);
  const candidates = delimiters.flatMap((delimiter) => tryDialect(head, { delimiter, newline }, context) ?? []);
  return candidates.sort((a, b) => headerScore(b) - headerScore(a))[0];
}

async function* readRows(pieces: AsyncIterable<string>, skip: number, dialect: Dialect, name: string) {
  const parser = new Papa.Parser(dialect);
  let pending = '';
  let rowsRead = 0;
  let unfinished = 0;

  function takeRows(atEnd: boolean): string[][] {
    const { data, errors, meta }: Papa.ParseResult<string[]> = parser.parse(pending.slice(skip), 0, !atEnd);
    const error = errors.find(({ row = 0 }) => row < data.length);
    if (error) {
      const cause = error.code === 'MissingQuotes' ? 'is never closed' : 'is not closed at the end of the cell';
      throw badInput(
        `${name}, row ${rowsRead + (error.row ?? 0) + 1}: the quote that opens a cell ${cause}. ` +
          'Put the whole cell in quotes and double those inside it, as in "a ""b"" c".',
      );
    }
    pending = pending.slice(skip + meta.cursor);
    skip = 0;
    unfinished = pending.length;
    rowsRead += data.length;
    if (unfinished > MAX_ROW_CHARACTERS) {
      const cause = `the row is over the limit of ${MAX_ROW_CHARACTERS / MIB} MiB. Look for a quote that is never closed.`;
      throw limitExceeded(`${name}, row ${rowsRead + 1}: ${cause}`);
    }
    return data.map(cleanRow);
  }

  for await (const piece of pieces) {
    pending += piece;
    // An unfinished row is parsed again from its start; waiting until it has doubled keeps that linear.
    if (pending.length > Math.min(2 * unfinished, MAX_ROW_CHARACTERS)) yield* piecesOf(takeRows(false), BATCH_ROWS);
  }
  pending += dialect.newline;
  yield* piecesOf(takeRows(true), BATCH_ROWS);
}

export async function* readCsv(
  text: Text,
  usualDelimiter: string,
  context: ReadContext,
): AsyncGenerator<SourceRecord[]> {
  // Excel hides this line, so it has no row number.
  const [separatorLine = '', declared] = SEPARATOR_LINE.exec(text.head) ?? [];
  const delimiters = declared ? [declared] : [...new Set([usualDelimiter, ',', ';', '\t', '|'])];
  const found = detectDialect(text.head.slice(separatorLine.length), delimiters, context);
  if (!found) return;
  const { dialect, header, rows } = found;
  const toRecords = tableReader(header, context, {
    decimalComma: dialect.delimiter !== ',' && rows.flat().some((cell) => cell.length < 40 && DECIMAL_COMMA.test(cell)),
    // People who type a file put a space after each separator, in the header too.
    spaced: header.width > 1 && header.cells.slice(1).every((cell) => cell.startsWith(' ')),
    advice: `, or put quotes around text that holds ${JSON.stringify(dialect.delimiter)}`,
  });
  for await (const batch of readRows(text.pieces, separatorLine.length, dialect, context.fileName)) {
    yield toRecords(batch);
  }
}
