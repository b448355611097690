import { type Sql, sql } from '../../db/sql.ts';
import type { MetricComparison } from './compare.ts';
import { itemsInBoth } from './shared-items.ts';

export const SCORE_CHANGES = ['WORSE', 'BETTER', 'SAME'] as const;

export interface ItemDelta {
  position: number;
  baselineId: number;
  candidateId: number;
  baselineRunId: number;
  candidateRunId: number;
  baselineScore: number;
  candidateScore: number;
  delta: number;
  change: (typeof SCORE_CHANGES)[number];
}

/** A table with an ItemDelta for each pair of a metric. */
export function itemDeltas({ sides, baselineRun, candidateRun, scoredPairs }: MetricComparison): Sql {
  // Runs that cannot be compared have no pairs, and a null id matches no result.
  const before = (scoredPairs && baselineRun?.id) ?? null;
  const after = (scoredPairs && candidateRun?.id) ?? null;
  return sql`(
    select *, case sign(delta) when -1 then 'WORSE' when 1 then 'BETTER' else 'SAME' end as change,
           ${sides.baseline.id}::int as baseline_id, ${sides.candidate.id}::int as candidate_id,
           ${before}::int as baseline_run_id, ${after}::int as candidate_run_id
    from (
      select position, avg(before) as baseline_score, avg(after) as candidate_score,
             round((avg(after) - avg(before))::numeric, 12)::float8 as delta
      from (
        select position, same, null::float8 as before, null::float8 as after from ${itemsInBoth(sides)} items
        union all
        select position, null, case run_id when ${before} then score end, case run_id when ${after} then score end
        from evaluation_result where run_id in (${before}, ${after})
      ) scores group by position having bool_or(same)
    ) items where delta is not null) deltas`;
}
