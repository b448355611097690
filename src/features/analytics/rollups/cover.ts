// Covers stretches of time with the fewest blocks, and reads those blocks as parts.
import type { Db } from '../../../db/client.ts';
import { allOf, rows, type Sql, sql } from '../../../db/sql.ts';
import { type TraceTraits, tracesMatching, tracesWith } from '../../traces/filter.ts';
import { type Keys, type Period, periodStart } from '../keys.ts';
import { type Parts, scoreNamed, traceParts } from '../parts.ts';
import { BLOCK_MINUTES, blockAround, type Range, rangeRows, timestamps, tracesIn, without } from './ranges.ts';

export interface Block extends Range {
  minutes: number;
  /** It has rows by name and status. In a cover, those are the ones to read. */
  named: boolean;
}

export interface Cover {
  blocks: Block[];
  /** What no block holds, and so is read from the traces. */
  rest: Range[];
}

export interface BlockNeeds {
  named?: boolean;
  shorterThan?: number;
  /** No block may reach into two periods. */
  period?: Period;
}

/** The blocks that lie wholly within `ranges`, the longest first. Leave stale quarters out of the ranges. */
export async function blocksWithin(db: Db, projectId: number, ranges: Range[], needs: BlockNeeds): Promise<Block[]> {
  const { named, period, shorterThan = Infinity } = needs;
  let blocks: Block[] = [];
  let open = ranges;
  for (const minutes of BLOCK_MINUTES.filter((length) => length < shorterThan).reverse()) {
    const roomy = open.filter(({ from, to }) => to - from >= minutes * 60_000);
    if (roomy.length === 0) continue;
    const length = sql`${minutes}::int * interval '1 minute'`;
    const fits = allOf(
      named && sql`named`,
      period &&
        sql`${periodStart(period, sql`start_time`)} = ${periodStart(period, sql`start_time + ${length} - interval '1 ms'`)}`,
    );
    const found = await rows<{ startTime: Date; named: boolean }>(
      db,
      sql`select block.* from ${rangeRows(roomy)} cross join lateral (
            select start_time, named from rollup_block where (project_id, minutes) = (${projectId}, ${minutes})
              and start_time >= range.since and start_time <= range.until - ${length} and ${fits} offset 0) block`,
    );
    const more = found.map((row) => ({ ...blockAround(row.startTime.getTime(), minutes), minutes, named: row.named }));
    blocks = blocks.concat(more);
    open = without(open, more);
  }
  return blocks;
}

export const coverOf = (ranges: Range[], blocks: Block[], named: boolean): Cover => ({
  blocks: blocks.map((block) => ({ ...block, named })),
  rest: without(ranges, blocks),
});

export type RollupTraits = Pick<TraceTraits, 'environment' | 'release' | 'name' | 'status'>;

export function coverParts(projectId: number, { blocks, rest }: Cover, keys: Keys, traits: RollupTraits = {}): Parts {
  // Its rows go by the names that keys and filters use for a trace.
  const stored = (table: Sql): Sql =>
    sql`unnest(${timestamps(blocks.map(({ from }) => from))}, ${blocks.map(({ minutes }) => minutes)}::int[],
          ${blocks.map(({ named }) => named)}::bool[]) block (start_time, minutes, named)
        cross join lateral (
          select * from ${table} trace where (project_id, minutes, start_time, named, by_model) =
            (${projectId}, block.minutes, block.start_time, block.named, ${keys.byModel}::bool) and ${tracesWith(traits)} offset 0) trace
        cross join lateral (select trace.model) usage`;
  const fresh = traceParts(tracesIn(rest, tracesMatching(projectId, traits)), keys);
  return {
    figures: sql`${fresh.figures} union all
      select ${keys.columns}, count, errors, duration_sum, model_calls, unpriced_calls, input_tokens, output_tokens, cost_usd,
        unread, null from ${stored(sql`trace_rollup`)}`,
    bins: sql`${fresh.bins} union all
      select start, keys, unnest(bins), unnest(bin_counts)
      from (select ${keys.columns}, bins, bin_counts from ${stored(sql`trace_rollup`)} offset 0) histogram`,
    scores: (names) => sql`${fresh.scores(names)} union all
      select ${keys.columns}, score, scores, valued, value_sum, square_sum, lowest, highest, judged, pass_sum
      from ${stored(sql`score_rollup`)} where ${scoreNamed(names, sql`score`)}`,
  };
}
