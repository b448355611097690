// Adds parts up into groups.
import { empty, join, raw, type Sql, sql } from '../../db/sql.ts';
import { middleOf } from './latency-bins.ts';
import type { Parts } from './parts.ts';
import type { ScoreTotals } from './score-figures.ts';

export const PERCENTILES = [50, 90, 95, 99] as const;

export interface Totals {
  start: Date;
  keys: (string | null)[];
  count: number;
  errors: number;
  meanDurationMs: number;
  modelCalls: number;
  unpricedCalls: number;
  inputTokens: number | null;
  outputTokens: number | null;
  costUsd: number | null;
  /** The same in every group: how many parts of them all had not had their model calls read. */
  unread: number;
  /** One for each of `PERCENTILES`, if they were asked for. */
  percentiles: number[] | null;
  scoresByName: Record<string, ScoreTotals> | null;
}

export interface Wanted {
  percentiles?: 'exact' | 'binned';
  scores: string[] | 'all';
}

export const sumFigures = (parts: Parts, more: Sql = empty): Sql =>
  sql`select start, keys, sum(count) as count, sum(errors) as errors, sum(duration_sum) as duration_sum,
        sum(model_calls) as model_calls, sum(unpriced_calls) as unpriced_calls, sum(input_tokens) as input_tokens,
        sum(output_tokens) as output_tokens, sum(cost_usd) as cost_usd, sum(unread) as unread ${more}
      from (${parts.figures}) part group by start, keys`;

export const sumBins = (parts: Parts): Sql =>
  sql`select start, keys, bin, sum(count) as count from (${parts.bins}) part group by start, keys, bin`;

export const sumScores = (parts: Parts, names: Wanted['scores']): Sql =>
  sql`select start, keys, score, sum(scores) as scores, sum(valued) as valued, sum(value_sum) as value_sum,
        sum(square_sum) as square_sum, min(lowest) as lowest, max(highest) as highest, sum(judged) as judged,
        sum(pass_sum) as pass_sum
      from (${parts.scores(names)}) part group by start, keys, score`;

const SHARES = PERCENTILES.map((percent) => raw(`${percent / 100}::float8`));

const binnedPercentiles = (parts: Parts): Sql =>
  sql`select start, keys,
        array[${join(SHARES.map((share) => middleOf(sql`min(bin) filter (where up_to >= ${share} * total)`)))}] as percentiles
      from (select *, sum(count) over (partition by start, keys order by bin) as up_to,
              sum(count) over (partition by start, keys) as total
            from (${sumBins(parts)}) bin) ranked
      group by start, keys`;

const scoresByName = (parts: Parts, names: Wanted['scores']): Sql =>
  sql`select start, keys, jsonb_object_agg(score, jsonb_build_object(
          'name', score, 'scores', scores, 'valued', valued, 'judged', judged,
          'mean', coalesce(value_sum / nullif(valued, 0), pass_sum / nullif(judged, 0)), 'passRate', pass_sum / nullif(judged, 0),
          'deviation', sqrt(greatest(square_sum * valued - value_sum * value_sum, 0)) / nullif(valued, 0),
          'binary', square_sum = value_sum, 'fromZeroToOne', from_zero_to_one)) as scores_by_name
      from (select *, bool_and(lowest >= 0 and highest <= 1) over (partition by score) as from_zero_to_one
            from (${sumScores(parts, names)}) score) scaled
      group by start, keys`;

/** A query with a row for each group. It has the columns of `Totals`. */
export function totalsOf(parts: Parts, { percentiles, scores }: Wanted): Sql {
  const hasScores = scores === 'all' || scores.length > 0;
  const exact = sql`, percentile_disc(array[${join(SHARES)}]) within group (order by duration_ms) as percentiles`;
  // A full join is never a nested loop, which would be quadratic where Postgres expects few groups and there are many.
  return sql`
    select start, keys, count::int, errors::int, (duration_sum / count)::float8 as mean_duration_ms,
      model_calls::float8, unpriced_calls::float8, input_tokens::float8, output_tokens::float8, cost_usd::float8,
      sum(unread) over ()::float8 as unread, ${percentiles ? sql`percentiles` : sql`null::float8[] as percentiles`},
      ${hasScores ? sql`scores_by_name` : sql`null::jsonb as scores_by_name`}
    from (${sumFigures(parts, percentiles === 'exact' ? exact : empty)}) figures
    ${percentiles === 'binned' ? sql`full join (${binnedPercentiles(parts)}) latency using (start, keys)` : empty}
    ${hasScores ? sql`full join (${scoresByName(parts, scores)}) scored using (start, keys)` : empty}`;
}
