// Whether any metric could have told a wrong answer from a right one.
import { listed } from '../../../base/words.ts';
import type { Comparison, MetricComparison } from '../../comparisons/compare.ts';
import { type Check, isUsageMetric, unavailable } from '../checks.ts';
import type { Evidence } from '../evidence.ts';
import type { Policy } from '../policy.ts';
import { couldShowDrop } from './paired-checks.ts';
import { isBaselineScored, whyExempt } from './regression.ts';

const isQualityMetric = ({ candidateRun, baselineRun }: MetricComparison): boolean =>
  [candidateRun, baselineRun].some((run) => run && !isUsageMetric(run));

/** It fell, from a baseline so low that no fall could be significant, and the policy has no other bound on it. */
function fellUnseen(metric: MetricComparison, { regression }: Policy): boolean {
  const bounds = [regression?.max_delta, regression?.non_inferiority_margin, regression?.max_new_failures];
  const fell = metric.status === 'UNCHANGED' && (metric.statistics?.delta ?? 0) < 0;
  return fell && !couldShowDrop(metric) && bounds.every((bound) => bound === undefined);
}

function isEvidence(metric: MetricComparison, policy: Policy): boolean {
  if (policy.minimums.some(({ metric: name, min }) => name === metric.name && min > 0)) return true;
  return !whyExempt(metric, policy) && !metric.allZero && !fellUnseen(metric, policy);
}

/** Wrong answers can be fast and cheap. Only someone who scored or named nothing but usage is gated on usage alone. */
export function decidingMetrics({ regression }: Policy, comparison: Comparison): MetricComparison[] {
  const metrics = comparison.metrics.filter(({ name }) => regression?.metrics?.includes(name) ?? true);
  const quality = metrics.filter(isQualityMetric);
  return quality.length > 0 ? quality : metrics;
}

export function answerFindings({ policy, comparison }: Evidence): Check[] {
  if (!comparison || (!policy.regression && policy.groups?.max_delta === undefined)) return [];
  // The regression rule itself reports a baseline that has not been scored.
  if (policy.regression && !isBaselineScored(comparison)) return [];
  const deciding = decidingMetrics(policy, comparison);
  if (deciding.some((metric) => isEvidence(metric, policy))) return [];

  const names = (test: (metric: MetricComparison) => unknown): string =>
    listed(deciding.filter(test).map(({ name }) => name));
  const zeros = names(({ allZero }) => allZero);
  const tooLow = names((metric) => fellUnseen(metric, policy));
  const excluded = names(({ name }) => policy.regression?.exclude?.includes(name));
  const reason = [
    'No metric scored the answers on both sides.',
    zeros && `Every item scores 0 on ${zeros}, which is no evidence.`,
    tooLow && `The baseline scores above 0 on too few items for the drop in ${tooLow} to be significant.`,
    excluded && `regression.exclude leaves out ${excluded}.`,
    'Choose evaluators that fit the items, as in -e exact_match, or map the expected column with --column expected_output=HEADER.',
  ];
  return [unavailable('regression.answers', null, reason.filter(Boolean).join(' '))];
}
