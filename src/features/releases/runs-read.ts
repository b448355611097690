import type { Evidence } from './evidence.ts';
import { whyExempt } from './rules/regression.ts';

/**
 * The evidence with only the runs that an early verdict rests on. So the verdict stands when the baseline is then
 * scored again on a metric that was not compared.
 */
export function withRunsRead(evidence: Evidence): Evidence {
  const { policy, runs, comparison } = evidence;
  const metrics = comparison?.metrics.filter(
    (metric) => policy.regression && !metric.mismatch && !whyExempt(metric, policy),
  );
  return {
    ...evidence,
    runs: runs.filter(({ stale }) => !stale),
    comparison: comparison && { ...comparison, metrics: metrics ?? [] },
  };
}
