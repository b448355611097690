import { counted, quoted, signed } from '../../../base/words.ts';
import type { Comparison, MetricComparison } from '../../comparisons/compare.ts';
import { skippedEverything } from '../../scoring/runs.ts';
import { atLeast, type Findings, unavailable, whyUncovered } from '../checks.ts';
import type { Policy } from '../policy.ts';

type Rule = NonNullable<Policy['regression']>;

function whyUnknown(metric: MetricComparison, minCoverage: number): string | undefined {
  const { sides, baselineRun, candidateRun, pairing } = metric;
  if (!pairing || !baselineRun || !candidateRun) return metric.explanation;
  return (
    whyUncovered(sides.candidate, candidateRun, minCoverage, pairing.newlySkipped) ??
    whyUncovered(sides.baseline, baselineRun, minCoverage)
  );
}

function metricFindings(metric: MetricComparison, rule: Rule, minCoverage: number): Findings {
  const { baselineRun, candidateRun, statistics } = metric;
  const name = `regression.${metric.name}.mean_score`;
  if (!baselineRun)
    return [{ note: `${metric.name} is not checked for regression: the baseline was not scored on it.` }];
  if (metric.pairing && candidateRun && skippedEverything(baselineRun) && skippedEverything(candidateRun)) {
    return [{ note: `${metric.name} is not checked for regression: it skipped every item on both sides.` }];
  }
  const unknown = whyUnknown(metric, minCoverage);
  if (unknown) return [unavailable(name, rule.max_delta, unknown)];
  if (metric.status === 'INSUFFICIENT_N' || !statistics) {
    if (rule.allow_insufficient_n)
      return [{ note: `${metric.name} is not checked for regression: ${metric.explanation}.` }];
    return [unavailable(name, rule.max_delta, `${metric.name} cannot be judged: ${metric.explanation}.`)];
  }
  const { delta, interval } = statistics;
  const belowFloor = rule.max_delta !== undefined && !atLeast(delta, rule.max_delta);
  const change = `${metric.name} changed by ${signed(delta)} [${signed(interval.low)}, ${signed(interval.high)}]`;
  const reason = `${change}, ${belowFloor ? `below the floor of ${rule.max_delta}` : metric.explanation}.`;
  const status = belowFloor || metric.status === 'REGRESSION' ? 'FAILED' : 'PASSED';
  return [{ name, status, actual: delta, threshold: rule.max_delta ?? null, reason }];
}

/** Covers every metric that the baseline was scored on, so that a candidate cannot pass by leaving one out. */
export function regressionFindings(
  rule: Rule,
  minCoverage: number,
  { baseline, metrics, overlap }: Comparison,
): Findings {
  if (!metrics.some(({ baselineRun }) => baselineRun)) {
    return [unavailable('regression', null, `The baseline ${quoted(baseline.name)} has not been scored.`)];
  }
  const findings = metrics.flatMap((metric) => metricFindings(metric, rule, minCoverage));
  const leftOut = overlap.changed + overlap.baselineOnly;
  if (leftOut > 0) {
    findings.push({
      note: `Left out of the comparison: ${counted(leftOut, 'item')} of the baseline that changed or that the candidate does not cover.`,
    });
  }
  return findings;
}
