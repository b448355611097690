import { counted, fixed, quoted } from '../../../base/words.ts';
import type { PairedComparison } from '../../../stats/pool.ts';
import { itemsNeeded, minDetectableDelta } from '../../../stats/power.ts';
import type { Comparison, MetricComparison } from '../../comparisons/compare.ts';
import { adjustPValues } from '../../comparisons/pairs.ts';
import { skippedEverything } from '../../scoring/runs.ts';
import { atMost, type Check, type ChecksAndNotes, isUsageMetric, unavailable, whyUncovered } from '../checks.ts';
import type { Evidence } from '../evidence.ts';
import type { Policy } from '../policy.ts';
import {
  couldShowDrop,
  meanCheck,
  newFailuresCheck,
  nonInferiorityCheck,
  powerCheck,
  type Rule,
  whyHolmCannotFail,
} from './paired-checks.ts';

/** A gate that could not see a drop of this size says so, unless the policy names another. */
const USUAL_DROP = 0.05;

export function whyUnknown(metric: MetricComparison, minCoverage: number): string | undefined {
  const { sides, baselineRun, candidateRun, scoredPairs, newlySkipped } = metric;
  if (!scoredPairs || !candidateRun) return metric.explanation;
  if (!baselineRun) return metric.headToHead && whyUncovered(sides.candidate, candidateRun, minCoverage);
  return (
    whyUncovered(sides.candidate, candidateRun, minCoverage, newlySkipped) ??
    whyUncovered(sides.baseline, baselineRun, minCoverage)
  );
}

export const isBaselineScored = ({ metrics }: Comparison): boolean =>
  metrics.some(({ baselineRun, pairwise }) => pairwise || (baselineRun && !baselineRun.skipReason));

/** Why a metric is reported and not gated, if it is. */
export function whyExempt(
  { name, baselineRun, candidateRun, pairwise }: MetricComparison,
  { regression }: Policy,
): string | undefined {
  if (regression?.exclude?.includes(name)) return 'it is in regression.exclude.';
  if (regression?.metrics?.includes(name) === false) return 'it is not in regression.metrics.';
  if (pairwise) return undefined;
  if (!baselineRun) return 'the baseline was not scored on it.';
  if (baselineRun.skipReason) return `it could not run on the baseline. ${baselineRun.skipReason}`;
  // The zeros for failed outputs are given without asking the evaluator.
  if (baselineRun.scored > baselineRun.missing) return undefined;
  if (baselineRun.errors > 0)
    return `it scored no item of the baseline, and had ${counted(baselineRun.errors, 'error')} there.`;
  if (candidateRun && !candidateRun.stale && skippedEverything(candidateRun))
    return 'it skipped every item on both sides.';
  // When every output of the baseline failed, those zeros are its true scores.
  return baselineRun.missing === baselineRun.total ? undefined : 'it scored no item of the baseline.';
}

export const gatedMetrics = ({ policy, comparison }: Evidence): MetricComparison[] =>
  (policy.regression && comparison?.metrics.filter((metric) => !whyExempt(metric, policy))) || [];

/** Under Holm's adjustment, too few items make a check that cannot fail, whatever they scored. */
function overallMeanCheck(name: string, metric: MetricComparison, statistics: PairedComparison, rule: Rule): Check {
  const check = meanCheck(name, metric.name, metric, statistics, rule);
  if (check.status !== 'PASSED' || rule.adjust !== 'holm' || rule.allow_insufficient_n || metric.allZero) return check;
  const powerless = whyHolmCannotFail(metric, statistics.units);
  return powerless ? unavailable(name, rule.max_delta, `${metric.name} cannot be compared: ${powerless}.`) : check;
}

export interface PlannedCheck {
  name: string;
  threshold: number | undefined;
  /** It counts items, and so needs no interval. */
  counts?: boolean;
  check(statistics: PairedComparison): Check;
}

export function plannedChecks(metric: MetricComparison, rule: Rule): PlannedCheck[] {
  const nameOf = (check: string): string => `regression.${metric.name}.${check}`;
  const unlessUsage = <Bound>(bound: Bound): Bound | undefined =>
    metric.baselineRun && isUsageMetric(metric.baselineRun) ? undefined : bound;
  const perMetric = rule.max_new_failures;
  const newFailures =
    typeof perMetric === 'object' ? new Map(Object.entries(perMetric)).get(metric.name) : unlessUsage(perMetric);
  const bounded = (
    check: string,
    threshold: number | undefined,
    make: (name: string, statistics: PairedComparison, bound: number) => Check,
  ): PlannedCheck[] =>
    threshold === undefined
      ? []
      : [
          {
            name: nameOf(check),
            threshold,
            counts: check === 'new_failures',
            check: (statistics) => make(nameOf(check), statistics, threshold),
          },
        ];
  const mean = nameOf('mean_score');
  return [
    {
      name: mean,
      threshold: rule.max_delta,
      check: (statistics) => overallMeanCheck(mean, metric, statistics, rule),
    },
    ...bounded('min_detectable_delta', unlessUsage(rule.max_detectable_delta), (name, statistics, limit) =>
      powerCheck(name, metric.name, statistics, limit),
    ),
    ...bounded('non_inferiority', unlessUsage(rule.non_inferiority_margin), (name, statistics, margin) =>
      nonInferiorityCheck(name, metric.name, statistics, margin),
    ),
    ...bounded('new_failures', newFailures, (name, _, limit) =>
      newFailuresCheck(name, metric.name, metric.scoredPairs ?? [], limit),
    ),
  ];
}

/** Says what a passing check could not have seen. */
function sensitivityNotes(metric: MetricComparison, rule: Rule): ChecksAndNotes {
  const { name, status, statistics, baselineRun } = metric;
  if (metric.allZero) return [{ note: `${name} is no evidence: every item scores 0 on both sides.` }];
  if (status !== 'UNCHANGED' || !statistics || (baselineRun && isUsageMetric(baselineRun))) return [];
  if (rule.max_detectable_delta !== undefined || rule.non_inferiority_margin !== undefined) return [];
  if (!couldShowDrop(metric))
    return [{ note: `${name}: the baseline scores above 0 on too few items for any drop to be significant.` }];
  const wanted = Math.abs(rule.max_delta ?? 0) || USUAL_DROP;
  const detectable = minDetectableDelta(statistics);
  if (!detectable || atMost(detectable, wanted)) return [];
  return [
    {
      note: `${name}: a drop under ${fixed(detectable)} could easily go unseen. Seeing one of ${wanted} takes about ${counted(itemsNeeded(statistics, wanted), 'item')}.`,
    },
  ];
}

function metricFindings(metric: MetricComparison, rule: Rule, policy: Policy): ChecksAndNotes {
  const planned = plannedChecks(metric, rule);
  const exempt = whyExempt(metric, policy);
  if (exempt) {
    // A metric that the policy names must be checked.
    const named = planned.filter(
      ({ counts }) => rule.metrics?.includes(metric.name) || (counts && typeof rule.max_new_failures === 'object'),
    );
    const unchecked = named.map(({ name, threshold }) =>
      unavailable(name, threshold, `${metric.name} cannot be checked: ${exempt}`),
    );
    return [{ note: `${metric.name} is not checked for regression: ${exempt}` }, ...unchecked];
  }
  const unknown = whyUnknown(metric, policy.min_coverage);
  if (unknown) {
    const wayOut = metric.candidateRun || rule.metrics ? '' : ' To stop gating it, add it to regression.exclude.';
    return planned.map(({ name, threshold }) => unavailable(name, threshold, `${unknown}${wayOut}`));
  }

  const { statistics } = metric;
  const tooFew = metric.status === 'INSUFFICIENT_N';
  // No pairs at all is not a small sample: nothing was compared.
  const waived = tooFew && rule.allow_insufficient_n && metric.pairs > 0;
  const checks = planned.flatMap(({ name, threshold, counts, check }) => {
    if (statistics && (counts || !tooFew)) return [check(statistics)];
    return waived ? [] : [unavailable(name, threshold, `${metric.name} cannot be compared: ${metric.explanation}.`)];
  });
  return [
    ...checks,
    ...(waived
      ? [{ note: `${metric.name} is not checked for regression: ${metric.explanation}.`, waived }]
      : sensitivityNotes(metric, rule)),
  ];
}

/** Unless the policy chooses, it covers every metric that scored the baseline, so that a candidate cannot pass by leaving one out. */
export function regressionFindings({ policy, comparison }: Evidence): ChecksAndNotes {
  const rule = policy.regression;
  if (!rule || !comparison) return [];
  if (!isBaselineScored(comparison))
    return [unavailable('regression', null, `The baseline ${quoted(comparison.baseline.name)} has not been scored.`)];
  // Metrics that are not gated must not make a drop in the others easier to excuse.
  const metrics = comparison.metrics.map((metric) => ({ ...metric }));
  adjustPValues(metrics.filter((metric) => !whyExempt(metric, policy)));
  const findings = metrics.flatMap((metric) => metricFindings(metric, rule, policy));

  const requireScored = (name: string, check: string, threshold: number | undefined): void => {
    if (metrics.some((metric) => metric.name === name)) return;
    findings.push(unavailable(`regression.${name}.${check}`, threshold, `Neither side has been scored on ${name}.`));
  };
  for (const name of new Set(rule.metrics)) requireScored(name, 'mean_score', rule.max_delta);
  for (const [name, limit] of Object.entries(typeof rule.max_new_failures === 'object' ? rule.max_new_failures : {}))
    requireScored(name, 'new_failures', limit);
  return findings;
}
