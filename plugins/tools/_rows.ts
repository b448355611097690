// Expected calls beside actual ones. The result records these rows, so pages and reports need no matcher of their own.
import { asText, type Json, type JsonObject } from 'evalgraph/plugin';
import { cut } from '../_shared/text.ts';
import { type Difference, describeDifference, pathText } from './_arguments.ts';
import { type Call, describeCall, listNames, unparsableCall } from './_calls.ts';
import type { ExpectedCall } from './_expected.ts';
import type { Matching } from './_matching.ts';

export type Row =
  | { status: 'matched' | 'out_of_order'; expected: ExpectedCall; actual: Call }
  | { status: 'different'; expected: ExpectedCall; actual: Call; difference: Difference }
  | { status: 'missing'; expected: ExpectedCall; actual?: undefined }
  | { status: 'unparsable'; expected?: ExpectedCall; actual: Call }
  | { status: 'extra' | 'unexpected'; expected?: undefined; actual: Call };

export interface Comparison {
  expected: ExpectedCall[];
  calls: Call[];
  matching: Matching;
  forbidsExtra: boolean;
  differences(expected: ExpectedCall, call: Call): Iterable<Difference>;
}

/** An allowed extra call is no fault. */
export const isFault = ({ status }: Row): boolean => status !== 'matched' && status !== 'extra';

const DIFFERENCES_COUNTED = 100;

function firstDifferences(all: Iterable<Difference>): Difference[] {
  const found: Difference[] = [];
  for (const difference of all) if (found.push(difference) === DIFFERENCES_COUNTED) break;
  return found;
}

/** Gives each unmatched expected call the spare call of the same tool that is most like it. The likest pairs go first. */
function nearMisses({ expected, matching, differences }: Comparison, spare: Set<Call>): Map<number, Row> {
  const pairs = expected.flatMap((wanted, at) =>
    matching[at] !== undefined
      ? []
      : [...spare]
          .filter(({ name }) => name === wanted.name)
          .map((actual) => {
            const found = actual.unparsable ? [] : firstDifferences(differences(wanted, actual));
            return {
              at,
              wanted,
              actual,
              first: found[0],
              count: actual.unparsable ? DIFFERENCES_COUNTED : found.length,
            };
          }),
  );
  const rows = new Map<number, Row>();
  for (const { at, wanted, actual, first } of pairs.sort((a, b) => a.count - b.count)) {
    if (rows.has(at) || !spare.delete(actual)) continue;
    const sides = { expected: wanted, actual };
    if (first) rows.set(at, { status: 'different', ...sides, difference: first });
    else rows.set(at, { status: actual.unparsable ? 'unparsable' : 'out_of_order', ...sides });
  }
  return rows;
}

/** In the expected order, with each extra call before the first row whose call came after it. */
export function rowsOf(comparison: Comparison): Row[] {
  const { expected, calls, matching, forbidsExtra } = comparison;
  const taken = new Set(matching);
  const spare = new Set(calls.filter((_, at) => !taken.has(at)));
  const misses = nearMisses(comparison, spare);
  const rows: Row[] = [];

  function addExtrasBefore(number: number): void {
    for (const actual of spare) {
      if (actual.number > number) return;
      spare.delete(actual);
      rows.push(
        actual.unparsable
          ? { status: 'unparsable', actual }
          : { status: forbidsExtra ? 'unexpected' : 'extra', actual },
      );
    }
  }

  for (const [at, wanted] of expected.entries()) {
    const actual = calls[matching[at] ?? -1];
    const row: Row = actual
      ? { status: 'matched', expected: wanted, actual }
      : (misses.get(at) ?? { status: 'missing', expected: wanted });
    if (row.actual) addExtrasBefore(row.actual.number);
    rows.push(row);
  }
  addExtrasBefore(Infinity);
  return rows;
}

function explainMissing({ name }: ExpectedCall, rows: Row[]): string {
  const made = rows.filter(({ actual }) => actual?.name === name).length;
  const wanted = rows.filter(({ expected }) => expected?.name === name).length;
  if (made > 0) return `Expected ${wanted} calls to ${cut(name)}, but the application made ${made}.`;
  const others = rows.flatMap(({ expected, actual }) => (actual && !expected ? actual : []));
  if (others.length > 0) return `Expected a call to ${cut(name)}, but the application called ${listNames(others)}.`;
  return `Expected a call to ${cut(name)}, but the application made none.`;
}

function explainOrder(row: Row & { actual: Call }, rows: Row[]): string {
  const at = rows.indexOf(row);
  const { number } = row.actual;
  const matched = (some: Row[]): Call[] => some.flatMap(({ status, actual }) => (status === 'matched' ? actual : []));
  const earlier = matched(rows.slice(0, at)).findLast((call) => call.number > number);
  const other = earlier ?? matched(rows.slice(at)).find((call) => call.number < number);
  const place = other
    ? `: it should come ${earlier ? 'after' : 'before'} call ${other.number}, to ${cut(other.name)}`
    : '';
  return `${describeCall(row.actual)} is out of order${place}.`;
}

export function explain(row: Row, rows: Row[]): string {
  if (row.status === 'missing') return explainMissing(row.expected, rows);
  if (row.status === 'unparsable') return unparsableCall(row.actual);
  if (row.status === 'out_of_order') return explainOrder(row, rows);
  if (row.status === 'different') return `${describeCall(row.actual)} differs: ${describeDifference(row.difference)}.`;
  return `${describeCall(row.actual)} was not expected.`;
}

const ROWS_KEPT = 60;
const ROWS_BEFORE_FAULT = 20;
const ARGUMENTS_KEPT = 1_000;

function shortened(value: Json): Json {
  const text = asText(value);
  return text.length > ARGUMENTS_KEPT ? `${text.slice(0, ARGUMENTS_KEPT).toWellFormed()}…` : value;
}

function recordOfRow(row: Row): JsonObject {
  const { status, expected, actual } = row;
  const side = ({ name, arguments: given }: ExpectedCall | Call): JsonObject => ({
    name: cut(name),
    ...(given !== undefined && { arguments: shortened(given) }),
  });
  return {
    status,
    ...(expected && { expected: side(expected) }),
    ...(actual && { actual: { number: actual.number, ...side(actual) } }),
    ...(row.status === 'different' && {
      path: cut(pathText(row.difference.path)),
      detail: describeDifference(row.difference),
    }),
  };
}

/** A long list keeps the rows around its first fault, and says how many it leaves out. */
export function recordOf(rows: Row[]): JsonObject {
  const first = rows.findIndex(isFault);
  const start = Math.max(0, Math.min(first - ROWS_BEFORE_FAULT, rows.length - ROWS_KEPT));
  const kept = rows.slice(start, start + ROWS_KEPT);
  return {
    rows: kept.map(recordOfRow),
    ...(first >= 0 && { first_difference: first - start }),
    ...(kept.length < rows.length && { rows_before: start, rows_after: rows.length - start - kept.length }),
  };
}
