// Several candidates against one baseline.
import { badInput, found } from '../../base/errors.ts';
import type { Experiment } from '../../db/client.ts';
import { type Sql, sql } from '../../db/sql.ts';
import type { Services } from '../../graphql/context.ts';
import { type Comparison, compareExperiments, loadClusters } from './compare.ts';
import { comparedRuns, type DeltaFilter, deltasMatching, type ItemDelta, itemDeltas } from './item-deltas.ts';
import { adjustPValues } from './pairs.ts';

export const MAX_CANDIDATES = 10;

/** Trying more candidates gives chance more tries too, so all their metrics are one family of tests. */
export async function compareSideBySide(
  services: Services,
  baseline: Experiment,
  candidateIds: number[],
  clusterBy?: string | null,
): Promise<Comparison[]> {
  const { db } = services;
  if (candidateIds.length === 0 || candidateIds.length > MAX_CANDIDATES)
    throw badInput(`There are ${candidateIds.length} candidates. Give from 1 to ${MAX_CANDIDATES}.`);
  if (new Set([baseline.id, ...candidateIds]).size <= candidateIds.length)
    throw badInput('An experiment is given twice. Give each candidate once, and not the baseline.');
  const comparisons: Comparison[] = [];
  for (const id of candidateIds) {
    const candidate = found(await db.experiment.findUnique({ where: { id } }), 'candidate experiment');
    const clusters = await loadClusters(db, candidate, clusterBy);
    comparisons.push(await compareExperiments(services, { candidate, baseline }, clusters));
  }
  adjustPValues(comparisons.flatMap(({ metrics }) => metrics));
  return comparisons;
}

export interface SideBySideRow {
  position: number;
  /** One for each candidate that has a pair on the item. */
  pairs: [ItemDelta, ...ItemDelta[]];
}

/**
 * A table, known as `items`, of SideBySideRows and the largest change of each, as `reach`. An item that meets the filter
 * for one candidate keeps the pairs of all. It is undefined if no candidate has the metric.
 */
export function sideBySideItems(comparisons: Comparison[], name: string, filter: DeltaFilter): Sql | undefined {
  const [first, ...others] = comparisons
    .flatMap(({ metrics }) => metrics.filter((metric) => metric.name === name))
    .map(comparedRuns)
    .map((runs) => sql`select deltas.*, ${deltasMatching(runs, filter)} as matches from ${itemDeltas(runs)}`);
  if (!first) return undefined;
  return sql`(
    select position, max(abs(delta)) as reach,
           json_agg(json_build_object(
             'position', position, 'baselineId', baseline_id, 'candidateId', candidate_id,
             'baselineRunId', baseline_run_id, 'candidateRunId', candidate_run_id,
             'baselineScore', baseline_score, 'candidateScore', candidate_score, 'delta', delta, 'change', change)) as pairs
    from (${others.reduce((all, next) => sql`${all} union all ${next}`, first)}) pairs
    group by position having bool_or(matches)) items`;
}
