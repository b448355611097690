// A call that fails at once is quick and cheap, so failures flatter a policy that bounds nothing but time and money.
import { counted } from '../../../base/words.ts';
import { onlyRow, sql } from '../../../db/sql.ts';
import { amongItems } from '../../comparisons/shared-items.ts';
import { type Check, type ChecksAndNotes, isUsageMetric, unavailable } from '../checks.ts';
import type { Evidence } from '../evidence.ts';

const REMEDY = 'Bound the failures too, with a metric of quality or opengrade.error_rate.';

/** Whether some rule counts a failed output against the candidate. */
function boundsFailures({ policy, runs, comparison }: Evidence): boolean {
  const comparesScores = comparison && (policy.regression || policy.groups?.max_delta !== undefined);
  const hasMinimum = runs.some(
    (run) => !isUsageMetric(run) && policy.minimums.some(({ metric, min }) => metric === run.name && min > 0),
  );
  return Boolean(comparesScores || hasMinimum || policy.experiment_metrics?.['opengrade.error_rate']);
}

/** A passing check of the 95th percentile is unavailable if it would fail had the failures that the baseline lacks been slow. */
export async function unlessFailuresHideSlowness(
  evidence: Evidence,
  check: Check,
  limitMs: number,
  positions?: number[],
): Promise<Check> {
  const { db, candidate, comparison } = evidence;
  if (!comparison || check.status !== 'PASSED' || candidate.failedOutputCount === 0 || boundsFailures(evidence))
    return check;
  const newlyFailed = sql`(failed and (position, trial) not in (
    select position, trial from output where experiment_id = ${comparison.baseline.id} and failed))`;
  const { failures, holds } = await onlyRow<{ failures: number; holds: boolean }>(
    db,
    sql`select count(*) filter (where ${newlyFailed})::int as failures,
               count(*) filter (where latency_ms <= ${limitMs}::float8 and not ${newlyFailed})
                 >= 0.95 * count(latency_ms) as holds
        from output where experiment_id = ${candidate.id} and ${amongItems(positions)}`,
  );
  if (holds || failures === 0) return check;
  const reason = `The bound holds only if the ${counted(failures, 'failed output')} would have been quick to answer. ${REMEDY}`;
  return unavailable(check.name, check.threshold, reason);
}

export function failedOutputFindings(evidence: Evidence): ChecksAndNotes {
  const { failedOutputCount } = evidence.candidate;
  if (failedOutputCount === 0 || boundsFailures(evidence)) return [];
  const { latency, cost, experiment_metrics: logged = {} } = evidence.policy;
  if (!latency && !cost && !Object.keys(logged).some((name) => name.startsWith('opengrade.latency'))) return [];
  return [{ note: `${counted(failedOutputCount, 'output')} failed, and failing is often quick and free. ${REMEDY}` }];
}
