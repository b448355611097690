import type { EvaluationRun } from '../../../db/client.ts';
import { whyUnusable } from '../../comparisons/comparability.ts';
import { skippedEverything } from '../../scoring/runs.ts';
import { atLeast, beside, type Check, unavailable, whyUncovered } from '../checks.ts';
import type { Evidence } from '../evidence.ts';

/** The candidate's run of a metric, or why there is none to trust. */
export function trustedRun({ policy, candidate, runs }: Evidence, metric: string): EvaluationRun | string {
  const run = runs.find(({ name }) => name === metric);
  const unknown = whyUnusable(candidate, metric, run) ?? (run && whyUncovered(candidate, run, policy.min_coverage));
  if (unknown) return unknown;
  return !run || run.mean === null || skippedEverything(run) ? `${metric} has no score for any item.` : run;
}

export function minimumCheck(name: string, subject: string, mean: number, min: number): Check {
  const passed = atLeast(mean, min);
  const reason = `The mean of ${subject} is ${beside(mean, min)}, ${passed ? 'which meets' : 'below'} the minimum of ${min}.`;
  return { name, status: passed ? 'PASSED' : 'FAILED', actual: mean, threshold: min, reason };
}

export function minimumFindings(evidence: Evidence): Check[] {
  return evidence.policy.minimums.map(({ metric, min }) => {
    const run = trustedRun(evidence, metric);
    return typeof run === 'string'
      ? unavailable(`${metric}.min`, min, run)
      : minimumCheck(`${metric}.min`, metric, run.mean ?? 0, min);
  });
}
