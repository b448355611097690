import { allOf, type Sql, sql } from '../../db/sql.ts';
import { TIE } from '../../evaluation/pairwise.ts';
import type { ItemFilter } from '../datasets/item-filter.ts';
import { positionOfKey } from '../datasets/revisions.ts';
import { coveredItemMatches, OUTPUT_TEXTS } from '../experiments/output-filter.ts';
import type { MetricComparison } from './compare.ts';
import { itemsInBoth } from './shared-items.ts';

export const SCORE_CHANGES = ['WORSE', 'BETTER', 'SAME'] as const;

export interface ItemDelta {
  position: number;
  baselineId: number;
  candidateId: number;
  /** Null for a pairwise metric. */
  baselineRunId: number | null;
  candidateRunId: number;
  baselineScore: number;
  candidateScore: number;
  delta: number;
  change: (typeof SCORE_CHANGES)[number];
}

/** All that the pairs of a metric are read from. It is plain JSON, so a link can carry it. */
export type ComparedRuns = {
  datasetId: number;
  baselineId: number;
  candidateId: number;
  baselineRunId: number | null;
  candidateRunId: number | null;
  pairwise: boolean;
};

export function comparedRuns({
  sides,
  baselineRun,
  candidateRun,
  scoredPairs,
  pairwise,
}: MetricComparison): ComparedRuns {
  // The pairwise run of an experiment that is its own baseline is against another one.
  const isAgainstOther = pairwise && candidateRun?.baselineId !== sides.baseline.id;
  return {
    datasetId: sides.candidate.datasetId,
    baselineId: sides.baseline.id,
    candidateId: sides.candidate.id,
    // Runs that cannot be compared have no pairs, and a null id matches no result.
    baselineRunId: (scoredPairs && baselineRun?.id) ?? null,
    candidateRunId: (scoredPairs && !isAgainstOther && candidateRun?.id) || null,
    pairwise: Boolean(pairwise),
  };
}

/** A table, known as `deltas`, with an ItemDelta for each pair of a metric. */
export function itemDeltas(runs: ComparedRuns): Sql {
  const { baselineRunId: before, candidateRunId: after, pairwise } = runs;
  const sides = { baseline: { id: runs.baselineId }, candidate: { id: runs.candidateId, datasetId: runs.datasetId } };
  return sql`(
    select *, case sign(delta) when -1 then 'WORSE' when 1 then 'BETTER' else 'SAME' end as change,
           ${sides.baseline.id}::int as baseline_id, ${sides.candidate.id}::int as candidate_id,
           ${before}::int as baseline_run_id, ${after}::int as candidate_run_id
    from (
      select position, avg(before) as baseline_score, avg(after) as candidate_score,
             round((avg(after) - avg(before))::numeric, 12)::float8 as delta
      from (
        select position, same, ${pairwise ? TIE : null}::float8 as before, null::float8 as after from ${itemsInBoth(sides)} items
        union all
        select position, null, case run_id when ${before} then score end, case run_id when ${after} then score end
        from evaluation_result where run_id in (${before}, ${after})
      ) scores group by position having bool_or(same)
    ) items where delta is not null) deltas`;
}

export type DeltaFilter = ItemFilter & { change?: ItemDelta['change'] | null; itemKey?: string | null };

/** Conditions on `deltas`. A search looks at every trial of both sides. */
export function deltasMatching(runs: ComparedRuns, filter: DeltaFilter): Sql {
  return allOf(
    filter.change && sql`change = ${filter.change}`,
    filter.itemKey != null && sql`deltas.position = ${positionOfKey(runs.datasetId, filter.itemKey)}`,
    coveredItemMatches(
      runs.candidateId,
      sql`deltas.position`,
      filter,
      (search) => sql`exists (
        select from output o where o.experiment_id in (${runs.baselineId}, ${runs.candidateId})
          and o.position = deltas.position and ${search(OUTPUT_TEXTS)} offset 0
      ) or exists (
        select from evaluation_result result where result.run_id in (${runs.baselineRunId}, ${runs.candidateRunId})
          and result.position = deltas.position and ${search([sql`result.explanation`])} offset 0)`,
    ),
  );
}
