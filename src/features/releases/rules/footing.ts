// Whether a comparison holds enough for the rules on scores to mean anything.
import { counted, listed, quoted } from '../../../base/words.ts';
import type { Comparison, MetricComparison } from '../../comparisons/compare.ts';
import { atLeast, type Check, isUsageMetric, percent, unavailable } from '../checks.ts';
import type { Evidence } from '../evidence.ts';
import type { Policy } from '../policy.ts';
import { MIN_OVERLAP } from '../policy-schema.ts';
import { whyExempt } from './regression.ts';

export const OVERLAP = 'regression.overlap';

/** Edited items are not paired, so editing the ones that broke would hide a regression. */
function overlapChecks({ baseline, overlap }: Comparison, min: number): Check[] {
  const { shared, changed, baselineOnly } = overlap;
  if (changed + baselineOnly === 0) return [];
  const actual = shared.size / baseline.itemCount;
  const causes = [
    changed > 0 ? `${changed} changed` : '',
    baselineOnly > 0 ? `the candidate does not cover ${baselineOnly}` : '',
  ].filter(Boolean);
  const found = `${percent(actual)} of the ${counted(baseline.itemCount, 'item')} of ${quoted(baseline.name)} are compared: ${listed(causes)}.`;
  const check = { name: OVERLAP, actual, threshold: min };
  if (atLeast(actual, min)) return [{ ...check, status: 'PASSED', reason: found }];
  const reason = `Only ${found} regression.min_overlap asks for ${percent(min)}. Run the baseline's application on the current items and compare with that, or lower min_overlap.`;
  return [{ ...check, status: 'UNAVAILABLE', reason }];
}

const isOfQuality = ({ candidateRun, baselineRun }: MetricComparison): boolean =>
  [candidateRun, baselineRun].some((run) => run && !isUsageMetric(run));

/** Wrong answers can be fast and cheap. Only someone who scored nothing but usage is gated on usage alone. */
function answerChecks({ metrics }: Comparison, { minimums }: Policy): Check[] {
  const ofQuality = metrics.filter(isOfQuality);
  const isGated = (metric: MetricComparison): boolean =>
    !whyExempt(metric) || minimums.some((minimum) => minimum.metric === metric.name);
  if ((ofQuality.length > 0 ? ofQuality : metrics).some(isGated)) return [];
  const reason =
    'No metric judged the answers on both sides. Choose evaluators that fit the items, as in -e exact_match, or map the expected column with --column expected_output=HEADER.';
  return [unavailable('regression.answers', null, reason)];
}

export function footingFindings({ policy, comparison }: Evidence): Check[] {
  if (!comparison || (!policy.regression && policy.groups?.max_delta === undefined)) return [];
  // The rules themselves report a baseline that has not been scored.
  const scored = comparison.metrics.some(({ baselineRun }) => baselineRun && !baselineRun.skipReason);
  return [
    ...overlapChecks(comparison, policy.regression?.min_overlap ?? MIN_OVERLAP),
    ...(scored ? answerChecks(comparison, policy) : []),
  ];
}
