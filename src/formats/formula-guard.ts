// A spreadsheet runs a cell that starts with = + - or @, but not after an apostrophe. Text that already
// starts with apostrophes gets one more, so that taking one off always gives back what was written.
const FORMULA = /^'*(\s*[=+\-@]|[\t\r])/;
const NEGATIVE_NUMBER = /^-\d+(\.\d+)?(e[-+]?\d+)?$/;

export const guardCell = (cell: string): string =>
  FORMULA.test(cell) && !NEGATIVE_NUMBER.test(cell) ? `'${cell}` : cell;

export const unguardCell = (cell: string): string => (cell[0] === "'" && FORMULA.test(cell) ? cell.slice(1) : cell);
