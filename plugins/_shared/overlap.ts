// What two sequences of words or characters have in common.
import { f1 } from './f1.ts';

export interface Overlap {
  precision: number;
  recall: number;
  f1: number;
}

export function overlapOf(shared: number, got: number, expected: number): Overlap {
  const precision = shared / Math.max(got, 1);
  const recall = shared / Math.max(expected, 1);
  return { precision, recall, f1: f1(precision, recall) };
}

export function* ngramsOf(units: string[], length: number): Generator<string> {
  for (let at = 0; at + length <= units.length; at++) yield units.slice(at, at + length).join(' ');
}

export const ngramCount = (units: string[], length: number): number => Math.max(0, units.length - length + 1);

/** An entry that is repeated counts as often as it stands on both sides. */
export function countShared(got: Iterable<string>, expected: Iterable<string>): number {
  const unmatched = new Map<string, number>();
  for (const entry of expected) unmatched.set(entry, (unmatched.get(entry) ?? 0) + 1);
  let shared = 0;
  for (const entry of got) {
    const left = unmatched.get(entry);
    if (!left) continue;
    unmatched.set(entry, left - 1);
    shared++;
  }
  return shared;
}

export function ngramOverlap(got: string[], expected: string[], length: number): Overlap {
  const shared = countShared(ngramsOf(got, length), ngramsOf(expected, length));
  return overlapOf(shared, ngramCount(got, length), ngramCount(expected, length));
}

/** The rows of the table of longest common subsequences: one for no expected word, then one after each. */
function* subsequenceRows(got: string[], expected: string[]): Generator<Uint32Array> {
  let above = new Uint32Array(got.length + 1);
  yield above;
  for (const word of expected) {
    const row = new Uint32Array(got.length + 1);
    for (let at = 0; at < got.length; at++)
      row[at + 1] = got[at] === word ? (above[at] ?? 0) + 1 : Math.max(above[at + 1] ?? 0, row[at] ?? 0);
    above = row;
    yield row;
  }
}

export function subsequenceOverlap(got: string[], expected: string[]): Overlap {
  let longest = 0;
  for (const row of subsequenceRows(got, expected)) longest = row.at(-1) ?? 0;
  return overlapOf(longest, got.length, expected.length);
}

/** Where in `expected` one longest common subsequence stands. Ties are broken as rouge-score breaks them. */
function subsequencePositions(got: string[], expected: string[]): number[] {
  // The way back needs only one bit of each cell, which is a 32nd of the table's memory.
  const leftIsLonger: Uint8Array[] = [];
  let above: Uint32Array | undefined;
  for (const lengths of subsequenceRows(got, expected)) {
    const bits = new Uint8Array((got.length >> 3) + 1);
    for (let at = 1; above && at <= got.length; at++)
      if ((lengths[at - 1] ?? 0) > (above[at] ?? 0)) bits[at >> 3] = (bits[at >> 3] ?? 0) | (1 << (at & 7));
    leftIsLonger.push(bits);
    above = lengths;
  }
  const positions: number[] = [];
  let row = expected.length;
  let column = got.length;
  while (row > 0 && column > 0) {
    if (expected[row - 1] === got[column - 1]) {
      positions.push(--row);
      column--;
    } else if ((leftIsLonger[row]?.[column >> 3] ?? 0) & (1 << (column & 7))) column--;
    else row--;
  }
  return positions;
}

/** ROUGE-Lsum: for each expected line, the words that it shares in order with any line of the output. */
export function linewiseOverlap(got: string[][], expected: string[][]): Overlap {
  const matched = expected.flatMap((line) => {
    const positions = new Set(got.flatMap((other) => subsequencePositions(other, line)));
    return line.filter((_, at) => positions.has(at));
  });
  const words = got.flat();
  return overlapOf(countShared(words, matched), words.length, expected.flat().length);
}
