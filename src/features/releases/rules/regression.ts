import { counted, fixed, quoted } from '../../../base/words.ts';
import type { PairedComparison } from '../../../stats/pool.ts';
import { itemsNeeded, minDetectableDelta } from '../../../stats/power.ts';
import type { MetricComparison } from '../../comparisons/compare.ts';
import { skippedEverything } from '../../scoring/runs.ts';
import { atMost, type Check, type Findings, isUsageMetric, unavailable, whyUncovered } from '../checks.ts';
import type { Evidence } from '../evidence.ts';

import { meanCheck, newFailuresCheck, nonInferiorityCheck, powerCheck, type Rule } from './paired-checks.ts';

/** A gate that could not see a drop of this size says so, unless the policy names another. */
const USUAL_DROP = 0.05;

export function whyUnknown(metric: MetricComparison, minCoverage: number): string | undefined {
  const { sides, baselineRun, candidateRun, pairing } = metric;
  if (!pairing || !baselineRun || !candidateRun) return metric.explanation;
  return (
    whyUncovered(sides.candidate, candidateRun, minCoverage, pairing.newlySkipped) ??
    whyUncovered(sides.baseline, baselineRun, minCoverage)
  );
}

/** Why a metric is reported and not gated, if it is. */
export function whyExempt({ baselineRun, candidateRun }: MetricComparison): string | undefined {
  if (!baselineRun) return 'the baseline was not scored on it.';
  const idle = candidateRun && !candidateRun.stale && skippedEverything(candidateRun);
  if (baselineRun.skipReason && (idle || !candidateRun))
    return `it could not run on the baseline, and the candidate has no score either. ${baselineRun.skipReason}`;
  const neverJudged = !baselineRun.stale && baselineRun.skipped + baselineRun.missing === baselineRun.total;
  return idle && neverJudged ? 'it skipped every item on both sides.' : undefined;
}

interface Planned {
  name: string;
  threshold: number | undefined;
  /** It counts items, and so needs no interval. */
  counts?: boolean;
  check(statistics: PairedComparison): Check;
}

function plannedChecks(metric: MetricComparison, rule: Rule): Planned[] {
  const nameOf = (check: string): string => `regression.${metric.name}.${check}`;
  const ofQuality = <Bound>(bound: Bound): Bound | undefined =>
    metric.baselineRun && isUsageMetric(metric.baselineRun) ? undefined : bound;
  const perMetric = rule.max_new_failures;
  const newFailures =
    typeof perMetric === 'object' ? new Map(Object.entries(perMetric)).get(metric.name) : ofQuality(perMetric);
  const bounded = (
    check: string,
    threshold: number | undefined,
    make: (name: string, statistics: PairedComparison, bound: number) => Check,
  ): Planned[] =>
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
      check: (statistics) => meanCheck(mean, metric.name, metric, statistics, rule),
    },
    ...bounded('min_detectable_delta', ofQuality(rule.max_detectable_delta), (name, statistics, limit) =>
      powerCheck(name, metric.name, statistics, limit),
    ),
    ...bounded('non_inferiority', ofQuality(rule.non_inferiority_margin), (name, statistics, margin) =>
      nonInferiorityCheck(name, metric.name, statistics, margin),
    ),
    ...bounded('new_failures', newFailures, (name, _, limit) =>
      newFailuresCheck(name, metric.name, metric.pairing?.pairs ?? [], limit),
    ),
  ];
}

function weaknessNote({ name, status, statistics, baselineRun }: MetricComparison, rule: Rule): Findings {
  const [wanted, detectable] = [
    Math.abs(rule.max_delta ?? 0) || USUAL_DROP,
    statistics && minDetectableDelta(statistics),
  ];
  const gated = rule.max_detectable_delta !== undefined || rule.non_inferiority_margin !== undefined;
  if (
    gated ||
    status !== 'UNCHANGED' ||
    !statistics ||
    !detectable ||
    atMost(detectable, wanted) ||
    (baselineRun && isUsageMetric(baselineRun))
  )
    return [];
  return [
    {
      note: `${name}: a drop under ${fixed(detectable)} could easily go unseen. Seeing one of ${wanted} takes about ${counted(itemsNeeded(statistics, wanted), 'item')}.`,
    },
  ];
}

function metricFindings(metric: MetricComparison, rule: Rule, minCoverage: number): Findings {
  const planned = plannedChecks(metric, rule);
  const exempt = whyExempt(metric);
  if (exempt) {
    // A metric that the policy names must be checked.
    const named = typeof rule.max_new_failures === 'object' ? planned.filter(({ counts }) => counts) : [];
    const unchecked = named.map(({ name, threshold }) =>
      unavailable(name, threshold, `${metric.name} cannot be checked: ${exempt}`),
    );
    return [{ note: `${metric.name} is not checked for regression: ${exempt}` }, ...unchecked];
  }
  const unknown = whyUnknown(metric, minCoverage);
  if (unknown) return planned.map(({ name, threshold }) => unavailable(name, threshold, unknown));

  const { statistics } = metric;
  const tooFew = metric.status === 'INSUFFICIENT_N';
  // No pairs at all is not a small sample: nothing was compared.
  const waived = tooFew && rule.allow_insufficient_n && metric.pairs > 0;
  const checks = planned.flatMap(({ name, threshold, counts, check }) => {
    if (statistics && (counts || !tooFew)) return [check(statistics)];
    return waived ? [] : [unavailable(name, threshold, `${metric.name} cannot be judged: ${metric.explanation}.`)];
  });
  return [
    ...checks,
    ...(waived
      ? [{ note: `${metric.name} is not checked for regression: ${metric.explanation}.`, waived }]
      : weaknessNote(metric, rule)),
  ];
}

/** Covers every metric that the baseline was scored on, so that a candidate cannot pass by leaving one out. */
export function regressionFindings({ policy, comparison }: Evidence): Findings {
  const rule = policy.regression;
  if (!rule || !comparison) return [];
  const { baseline, metrics } = comparison;
  if (!metrics.some(({ baselineRun }) => baselineRun && !baselineRun.skipReason)) {
    return [unavailable('regression', null, `The baseline ${quoted(baseline.name)} has not been scored.`)];
  }
  const findings = metrics.flatMap((metric) => metricFindings(metric, rule, policy.min_coverage));
  for (const [name, limit] of Object.entries(typeof rule.max_new_failures === 'object' ? rule.max_new_failures : {})) {
    if (metrics.some((metric) => metric.name === name)) continue;
    findings.push(unavailable(`regression.${name}.new_failures`, limit, `Neither side has been scored on ${name}.`));
  }
  return findings;
}
