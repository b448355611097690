// Stretches of time, and the blocks that rollups cut time into.
import { type Sql, sql } from '../../../db/sql.ts';

/** In milliseconds, without its end. Either end may be infinite. */
export interface Range {
  from: number;
  to: number;
}

/** Every time zone is a whole number of these from UTC. The database's `quarter_hour_of` must agree. */
export const QUARTER = 15;

/** The lengths of blocks, in minutes. Each divides the next, and all are counted from midnight in UTC. */
export const BLOCK_MINUTES = [QUARTER, 60, 240, 1_440];

export const blockAround = (time: number, minutes: number): Range => {
  const length = minutes * 60_000;
  const from = Math.floor(time / length) * length;
  return { from, to: from + length };
};

const inOrder = (ranges: Range[]): Range[] => ranges.toSorted((a, b) => a.from - b.from);

/** What is left of `ranges`, in order. Neither list may overlap itself. Both can have an entry for every 15 minutes of a year. */
export function without(ranges: Range[], holes: Range[]): Range[] {
  const ahead = inOrder(holes).reverse();
  const left: Range[] = [];
  for (const range of inOrder(ranges)) {
    let { from } = range;
    for (let hole = ahead.at(-1); hole && hole.from < range.to; hole = ahead.at(-1)) {
      if (from < hole.from) left.push({ from, to: hole.from });
      from = Math.max(from, hole.to);
      // It may reach into the next range too.
      if (hole.to > range.to) break;
      ahead.pop();
    }
    if (from < range.to) left.push({ from, to: range.to });
  }
  return left;
}

const asTimestamp = (time: number): string =>
  Number.isFinite(time) ? new Date(time).toISOString().replace(/^\+/, '') : String(time);

export const timestamps = (times: number[]): Sql => sql`${times.map(asTimestamp)}::text[]::timestamptz[]`;

/** A FROM item with the columns `range.since` and `range.until`. */
export const rangeRows = (ranges: Range[]): Sql =>
  sql`unnest(${timestamps(ranges.map(({ from }) => from))}, ${timestamps(ranges.map(({ to }) => to))}) range (since, until)`;

/** A FROM item named `trace`. Each range is a scan of its own on the index of start times. */
export const tracesIn = (ranges: Range[], condition: Sql): Sql =>
  sql`(select inside.* from ${rangeRows(ranges)} cross join lateral (
        select * from trace where ${condition} and start_time >= range.since and start_time < range.until offset 0) inside) trace`;
