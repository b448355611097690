// Bounds on measures and on pass rates over trials.
import { didYouMean } from '../../../base/suggest.ts';
import { counted, figure, listed, quoted, signedFigure } from '../../../base/words.ts';
import type { EvaluationRun, Experiment } from '../../../db/client.ts';
import { nearestRank } from '../../../stats/nearest-rank.ts';
import { compareMeasure, isComparable, type MeasureComparison } from '../../comparisons/measures.ts';
import { loadMeasure, type Measure, meanOf, measureNamesOf } from '../../scoring/measures.ts';
import { atLeast, type Check, floorCheck, maximumCheck, movementCheck, percent, unavailable } from '../checks.ts';
import type { Compared, Evidence } from '../evidence.ts';
import { type Bound, boundsOf, type MeasureRule, needsBaseline } from '../metric-rules.ts';
import { trustedRun } from './minimum.ts';
import { couldShowDrop } from './paired-checks.ts';
import { whyUnknown } from './regression.ts';

export const checkNameOf = ({ path }: MeasureRule, bound: Bound): string => [...path, bound].join('.');

const labelOf = ({ metric, name }: MeasureRule): string => `${metric}'s ${name}`;

function whyAbsent(side: Experiment, run: EvaluationRun, rule: MeasureRule): string {
  const { metric, name, passRate } = rule;
  if (passRate) {
    const few = side.trials < passRate.k ? `: it has ${counted(side.trials, 'trial')} of each` : '';
    return `${name} needs ${counted(passRate.k, 'scored trial')} of an item, and no item of ${quoted(side.name)} has that many${few}.`;
  }
  const reported = measureNamesOf(run);
  const help =
    didYouMean(name, reported) || (reported.length > 0 ? ` It reports ${listed(reported.slice(0, 20))}.` : '');
  return `${metric} reports no measure ${quoted(name)} for ${quoted(side.name)}.${help}`;
}

/**
 * Why too few of a side's results have the measure, if so. Those that lack it may be the worst, as when an agent
 * crashes on the long tasks. `excused` of them are not held against it.
 */
function whyIncomplete(
  { policy }: Evidence,
  rule: MeasureRule,
  [side, run]: [Experiment, EvaluationRun],
  { values, expected }: Measure,
  excused = 0,
): string | undefined {
  if (values.length === 0) return whyAbsent(side, run, rule);
  const minCoverage = rule.bounds.min_coverage ?? policy.min_coverage;
  const owed = expected - excused;
  if (atLeast(values.length / owed, minCoverage)) return undefined;
  const asked = `min_coverage asks for ${percent(minCoverage)}`;
  if (rule.passRate)
    return `Only ${values.length} of the ${counted(owed, 'scored item')} of ${quoted(side.name)} have ${counted(rule.passRate.k, 'scored trial')}; ${asked}.`;
  const failed = run.missing > excused ? ` (${run.missing} failed or missing)` : '';
  return `Only ${values.length} of the ${counted(owed, 'scored output')} of ${quoted(side.name)} have ${labelOf(rule)}${failed}; ${asked}. To allow that, set min_coverage beside this bound.`;
}

function absoluteCheck(rule: MeasureRule, bound: Bound, limit: number, measure: Measure): Check {
  const name = checkNameOf(rule, bound);
  const { values, expected } = measure;
  const partly = values.length < expected ? `, over the ${values.length} of ${expected} that have it,` : '';
  const actual = bound === 'p95_max' ? nearestRank(values, 0.95) : meanOf(measure);
  if (actual === null) return unavailable(name, limit, `Every item that has ${labelOf(rule)} weighs 0.`);
  const statistic = rule.passRate ? '' : `The ${bound === 'p95_max' ? '95th percentile' : 'mean'} of `;
  const says = (shown: string): string => `${statistic}${labelOf(rule)}${partly} is ${shown}`;
  return (bound === 'min' ? floorCheck : maximumCheck)(name, actual, limit, says);
}

function regressionCheck(rule: MeasureRule, compared: MeasureComparison): Check {
  const name = checkNameOf(rule, 'no_regression');
  const { status, statistics, explanation, betterWhen } = compared;
  const unknown = (why: string): Check => unavailable(name, null, `${labelOf(rule)} cannot be compared: ${why}.`);
  if (!betterWhen)
    return unknown('nothing says which way is better. Add "better_when: lower" or "better_when: higher"');
  if (!statistics || status === 'INSUFFICIENT_N') return unknown(explanation);
  const { delta, interval, baselineMean, candidateMean } = statistics;
  if (rule.passRate && status === 'UNCHANGED' && delta < 0 && !couldShowDrop(compared))
    return unknown('the baseline is above 0 on too few items for any drop to be significant');
  const change = `${signedFigure(delta)} [${signedFigure(interval.low)}, ${signedFigure(interval.high)}]`;
  const reason = `${labelOf(rule)} went from ${figure(baselineMean)} to ${figure(candidateMean)}, ${change}, ${explanation}.`;
  return { name, status: status === 'REGRESSION' ? 'FAILED' : 'PASSED', actual: delta, threshold: null, reason };
}

/** The measure's pairs, or why they cannot be trusted. */
async function trustedPairs(evidence: Compared, rule: MeasureRule): Promise<MeasureComparison | string> {
  const { db, policy, comparison } = evidence;
  const metric = comparison.metrics.find(({ name }) => name === rule.metric);
  const unknown = metric && whyUnknown(metric, policy.min_coverage);
  if (!metric || unknown || !isComparable(metric))
    return unknown || `${rule.metric} has no run on the baseline to compare with.`;
  const compared = await compareMeasure(db, comparison, metric, rule);
  // A baseline's failed outputs have no measure, and its successor must still be able to pass.
  const excused = rule.passRate ? 0 : metric.baselineRun.missing;
  return (
    whyIncomplete(evidence, rule, [comparison.baseline, metric.baselineRun], compared.baseline, excused) ?? compared
  );
}

function relativeCheck(rule: MeasureRule, bound: Bound, compared: MeasureComparison, measure: Measure): Check {
  if (bound === 'no_regression') return regressionCheck(rule, compared);
  const name = checkNameOf(rule, bound);
  const limit = Number(rule.bounds[bound]);
  const { statistics, pairs } = compared;
  if (!statistics?.units) return unavailable(name, limit, `No item has ${labelOf(rule)} on both sides.`);
  const { baselineMean: before, candidateMean: after } = statistics;
  const partly = pairs < measure.items.length ? ` over ${counted(pairs, 'shared item')}` : '';
  const subject = `${rule.passRate ? '' : 'The mean of '}${labelOf(rule)}${partly}, from ${figure(before)} to ${figure(after)},`;
  return movementCheck(name, subject, bound, limit, { before, after });
}

async function ruleChecks(evidence: Evidence, rule: MeasureRule): Promise<Check[]> {
  const { db, candidate, comparison } = evidence;
  const bounds = boundsOf(rule).filter((bound) => comparison || !needsBaseline(bound));
  const blocked = (bound: Bound, reason: string): Check =>
    unavailable(checkNameOf(rule, bound), bound === 'no_regression' ? null : rule.bounds[bound], reason);

  const run = trustedRun(evidence, rule.metric);
  if (typeof run === 'string') return bounds.map((bound) => blocked(bound, run));
  const measure = await loadMeasure(db, run, rule);
  const incomplete = whyIncomplete(evidence, rule, [candidate, run], measure);
  if (incomplete) return bounds.map((bound) => blocked(bound, incomplete));

  const checks: Check[] = [];
  for (const bound of bounds) {
    if (!comparison || !needsBaseline(bound)) {
      checks.push(absoluteCheck(rule, bound, Number(rule.bounds[bound]), measure));
      continue;
    }
    const compared = await trustedPairs({ ...evidence, comparison }, rule);
    checks.push(
      typeof compared === 'string' ? blocked(bound, compared) : relativeCheck(rule, bound, compared, measure),
    );
  }
  return checks;
}

export async function measureFindings(evidence: Evidence): Promise<Check[]> {
  const checks: Check[] = [];
  for (const rule of evidence.policy.measures) checks.push(...(await ruleChecks(evidence, rule)));
  return checks;
}
