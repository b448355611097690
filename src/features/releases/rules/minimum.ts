import type { EvaluationRun, Experiment } from '../../../db/client.ts';
import { whyUnusable } from '../../comparisons/comparability.ts';
import { atLeast, beside, type Check, unavailable, whyUncovered } from '../checks.ts';
import type { Policy } from '../policy.ts';

export function minimumChecks(policy: Policy, experiment: Experiment, runs: EvaluationRun[]): Check[] {
  return policy.minimums.map(({ metric, min }) => {
    const name = `${metric}.min`;
    const run = runs.find((candidate) => candidate.name === metric);
    const unknown = whyUnusable(experiment, metric, run) ?? (run && whyUncovered(experiment, run, policy.min_coverage));
    if (unknown || run?.mean == null) return unavailable(name, min, unknown ?? `${metric} has no score for any item.`);
    const passed = atLeast(run.mean, min);
    const reason = `The mean of ${metric} is ${beside(run.mean, min)}, ${passed ? 'which meets' : 'below'} the minimum of ${min}.`;
    return { name, status: passed ? 'PASSED' : 'FAILED', actual: run.mean, threshold: min, reason };
  });
}
