import type { Evidence } from './evidence.ts';
import { gatedMetrics } from './rules/regression.ts';

/**
 * The evidence with only the runs that an early verdict rests on. So the verdict stands when the baseline is then
 * scored again on a metric that was not compared.
 */
export function withRunsRead(evidence: Evidence): Evidence {
  const { runs, comparison } = evidence;
  const metrics = gatedMetrics(evidence).filter(({ mismatch }) => !mismatch);
  return {
    ...evidence,
    runs: runs.filter(({ stale }) => !stale),
    comparison: comparison && { ...comparison, metrics },
  };
}
