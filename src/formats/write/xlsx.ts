import writeWorkbook from 'write-excel-file/node';
import { limitExceeded } from '../../base/errors.ts';
import { grouped, MIB } from '../limits.ts';

type Cell = string | number | null;

// Excel reports a workbook with a longer cell as damaged.
const MAX_CELL_CHARACTERS = 32_767;
// The workbook is built in memory.
const MAX_CELLS = 1_000_000;
const MAX_CHARACTERS = 64 * MIB;

// XML cannot hold control characters and folds CR into LF; a workbook spells them _x000D_.
const NEEDS_ESCAPE = /_(?=x[\da-f]{4})|(?![\t\n])[\p{Cc}\p{Noncharacter_Code_Point}\uFFFD]/giu;

const escapeAll = (text: string): string =>
  text.replace(/./gs, (unit) => `_x${unit.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}_`);

function cellOf(value: string | number): Cell {
  // The library keeps its strings in a plain object, where "constructor" or "__proto__" would be taken already.
  if (typeof value === 'string' && value in {}) return escapeAll(value);
  if (typeof value === 'string') return value === '' ? null : value.replace(NEEDS_ESCAPE, escapeAll);
  // A number cell keeps 15 digits.
  return Number(value.toPrecision(15)) === value ? value : String(value);
}

/** Text goes into text cells, which a spreadsheet never runs, so it needs no guard. */
export async function writeXlsx(batches: AsyncIterable<(string | number)[][]>): Promise<Uint8Array> {
  const tooLarge = (cause: string): Error => limitExceeded(`${cause}. Export as CSV or JSON Lines instead.`);
  const rows: Cell[][] = [];
  let characters = 0;
  for await (const batch of batches) {
    for (const row of batch) {
      for (const value of row) {
        const { length } = String(value);
        characters += length;
        if (length > MAX_CELL_CHARACTERS) {
          throw tooLarge(
            `Row ${rows.length + 1} has a value over the ${grouped(MAX_CELL_CHARACTERS)} characters of an xlsx cell`,
          );
        }
      }
      if (rows.push(row.map(cellOf)) * row.length > MAX_CELLS || characters > MAX_CHARACTERS) {
        throw tooLarge(
          `An xlsx export holds up to ${grouped(MAX_CELLS)} cells and ${MAX_CHARACTERS / MIB} MiB of text`,
        );
      }
    }
  }
  return writeWorkbook(rows, { stickyRowsCount: 1 }).toBuffer();
}
