// Minimums and regressions, settled from the items that count so far.
import { counted, fixed, quoted, signed } from '../../base/words.ts';
import type { EvaluationRun } from '../../db/client.ts';
import { TIE } from '../../evaluation/pairwise.ts';
import { isShownBelow } from '../../stats/confidence-sequence.ts';
import { CHANGES, largestUnitSize, prefixOf, SCORES } from '../../stats/item-order.ts';
import { type Risks, type Settled, settleMinimum, settleRegression } from '../../stats/settle.ts';
import { whyUnusable } from '../comparisons/comparability.ts';
import type { MetricComparison } from '../comparisons/compare.ts';
import { countNewlySkipped, pairUp } from '../comparisons/pairs.ts';
import { atLeast, whyUncovered } from '../releases/checks.ts';
import { baselineScores, whyRunUnusable } from '../releases/evidence.ts';
import { minOverlapOf } from '../releases/policy.ts';
import { newFailuresCheck, type Rule } from '../releases/rules/paired-checks.ts';
import { type PlannedCheck, plannedChecks } from '../releases/rules/regression.ts';
import type { ItemScore } from '../scoring/item-scores.ts';
import { doneOf } from '../scoring/runs.ts';
import { intervalOverAll } from '../scoring/stopped-runs.ts';
import { weightedMean } from '../scoring/summary.ts';
import type { EarlyFinding, Sample } from './sample.ts';

type Scores = Map<number, ItemScore>;

const isKnown = ({ candidate }: Sample, { scored, skipped }: ItemScore): boolean =>
  scored + skipped === candidate.trials;

/** An error is no score. It is retried or left out, so a failure is settled only if it stands with a 1 there. */
const scoreAtBest = (sample: Sample, item: ItemScore | undefined): number | null | undefined =>
  item && (isKnown(sample, item) ? item.score : 1);

/** Why the run's scores so far cannot settle a pass, if so. */
function whyNoPass(sample: Sample, run: EvaluationRun, scores: Scores, before: ItemScore[]): string | undefined {
  const { stop, comparison } = sample;
  const items = [...scores.values()];
  if (run.pairwise) return 'whether a pairwise judge can tell the answers apart shows only at the end';
  if (!stop.runIds.includes(run.id) && (doneOf(run) < run.total || run.errors > 0 || run.notRun > 0))
    return `${run.name} lacks scores, and is not being scored now`;
  if (sample.counted.hasAbandoned) return 'a simulated user failed, which leaves its conversation without a score';
  if (run.errors > 0 || !items.every((item) => isKnown(sample, item))) return `${run.name} has had an evaluator error`;
  if (comparison && countNewlySkipped(before, items, comparison.overlap.shared) > 0)
    return `${run.name} has skipped an output where the baseline has a score`;
  return undefined;
}

/** Until the evaluator has scored something, the only scores are the zeros of failed outputs. */
const hasEvaluated = (scores: Scores): boolean => [...scores.values()].some(({ scored, missing }) => scored > missing);

/** The mean of the items that count, and what it says of all, as in "0.310 over 40 items, and [0.18, 0.45] over all". */
function describe(sample: Sample, range: typeof SCORES, values: Map<number, number | null>, scores: Scores) {
  const valued = [...scores.values()].filter(({ position }) => values.get(position) != null);
  const actual = weightedMean(valued, ({ position }) => values.get(position) ?? 0);
  const { low, high } = intervalOverAll({ ...sample.stop, counted: sample.counted.items }, range, values);
  const shown = range === SCORES ? fixed : signed;
  const figures = `${shown(actual ?? 0)} over ${counted(valued.length, 'item')}, which puts it in [${shown(low)}, ${shown(high)}] over all`;
  return { actual, figures };
}

export async function settleMinimumOf(sample: Sample, metric: string, min: number, risks: Risks) {
  const { stop, policy, runs, comparison } = sample;
  const name = `${metric}.min`;
  const run = runs.find((known) => known.name === metric);
  const unusable = whyRunUnusable(sample, metric);
  if (unusable || !run) return { name, obstacle: unusable };

  const scores = sample.counted.scoresOf(run);
  const before = await baselineScores(sample, metric);
  const evaluated = before.filter(({ scored, missing }) => scored > missing);
  const kept = evaluated.filter(({ position }) => comparison?.overlap.shared.has(position));
  const obstacle = atLeast(kept.length, evaluated.length * minOverlapOf(policy))
    ? whyNoPass(sample, run, scores, before)
    : `many of the items that ${metric} scored in the baseline have changed`;
  const prefix = prefixOf(stop, sample.counted.items, SCORES, (item) => scoreAtBest(sample, scores.get(item.position)));
  const status = settleMinimum(prefix, min, risks);
  if (!status || (status === 'PASSED' && (obstacle || !hasEvaluated(scores)))) return { name, obstacle };

  const values = new Map([...scores].map(([position, { score }]) => [position, score]));
  const { actual, figures } = describe(sample, SCORES, values, scores);
  const reason = `The mean of ${metric} is ${figures}. That ${status === 'PASSED' ? 'meets' : 'is below'} the minimum of ${min}.`;
  return { name, status, actual, threshold: min, reason };
}

/** Why nothing can be said of the change in a metric, if so. */
function whyIncomparable({ policy }: Sample, metric: MetricComparison): string | undefined {
  const { name, sides, baselineRun, candidateRun, pairwise, mismatch } = metric;
  const unusable = whyUnusable(sides.candidate, name, candidateRun);
  if (unusable || pairwise) return unusable ?? mismatch;
  if (mismatch) return `${quoted(sides.baseline.name)} was scored differently, and is scored again only afterwards`;
  if (baselineRun && baselineRun.scored === baselineRun.missing) return 'every output of the baseline failed';
  return (
    whyUnusable(sides.baseline, name, baselineRun) ??
    (baselineRun && whyUncovered(sides.baseline, baselineRun, policy.min_coverage))
  );
}

/** The count fails for certain once it is over its limit. It passes once the items left are shown to add too few. */
function settleNewFailures(
  sample: Sample,
  { name, threshold: limit = 0 }: PlannedCheck,
  metric: string,
  [before, scores]: [ItemScore[], Scores],
  { pass }: Risks,
) {
  const { stop, comparison } = sample;
  const known = [...scores.values()].filter((item) => isKnown(sample, item));
  const pairs = pairUp(before, known, comparison?.overlap.shared ?? new Set());
  const check = newFailuresCheck(name, metric, pairs, limit);
  const reason = `Of the ${counted(scores.size, 'item')} so far, ${check.reason}`;
  if (check.status === 'FAILED') return { ...check, reason };
  // Items are drawn by weight, so each failure is scaled to add the same to the weighted total.
  const lightest = stop.weights.reduce((least, weight) => Math.min(least, weight));
  if (lightest === 0) return { name, obstacle: 'items that weigh 0 come last' };
  const broken = new Set(pairs.filter((pair) => newFailuresCheck(name, metric, [pair], 0).actual).map(positionOf));
  const prefix = prefixOf(stop, scores.size, SCORES, (item) =>
    broken.has(item.position) ? lightest / item.weight : 0,
  );
  return isShownBelow(prefix, ((limit + 1) * lightest) / prefix.totalSize, pass) ? { ...check, reason } : { name };
}

const positionOf = ({ candidate }: { candidate: ItemScore }): number => candidate.position;

/** `family` is how many metrics the rule gates. */
export async function settleRegressionOf(
  sample: Sample,
  metric: MetricComparison,
  rule: Rule,
  { family, risks }: { family: number; risks: Risks },
): Promise<EarlyFinding[]> {
  const { stop, comparison } = sample;
  const planned = plannedChecks(metric, rule);
  const incomparable = whyIncomparable(sample, metric);
  const run = metric.candidateRun;
  if (incomparable || !run) return planned.map(({ name }) => ({ name, obstacle: incomparable }));

  const scores = sample.counted.scoresOf(run);
  const before = await baselineScores(sample, metric.name);
  const scoresBefore = new Map(before.map(({ position, score }) => [position, score]));
  const changeTo = (position: number, score: number | null | undefined): number | null => {
    const from = metric.pairwise ? TIE : scoresBefore.get(position);
    return from == null || score == null || !comparison?.overlap.shared.has(position) ? null : score - from;
  };
  const changes = prefixOf(stop, sample.counted.items, CHANGES, ({ position }) =>
    changeTo(position, scoreAtBest(sample, scores.get(position))),
  );
  const bounds = {
    maxDelta: rule.max_delta,
    margin: planned.find(({ name }) => name.endsWith('.non_inferiority'))?.threshold,
    holmFamily: rule.adjust === 'holm' ? family : undefined,
    largestSize: largestUnitSize(stop),
  };
  const { meanScore, nonInferiority } = settleRegression(changes, bounds, risks);
  const obstacle = whyNoPass(sample, run, scores, before);

  function checkOf(name: string, status: Settled, threshold: number | null, [passed, failed]: [string, string]) {
    if (!status) return { name };
    const values = new Map([...scores].map(([position, { score }]) => [position, changeTo(position, score)]));
    const { actual, figures } = describe(sample, CHANGES, values, scores);
    const reason = `${metric.name} changed by ${figures}. ${status === 'PASSED' ? passed : failed}.`;
    return { name, status, actual, threshold, reason };
  }
  function settle(check: PlannedCheck): EarlyFinding & { name: string } {
    const { name, threshold } = check;
    if (name.endsWith('.mean_score')) {
      const floor = threshold === undefined ? '' : `, or below the floor of ${threshold}`;
      return checkOf(name, meanScore, threshold ?? null, ['That is no regression', `That is a regression${floor}`]);
    }
    if (name.endsWith('.non_inferiority'))
      return checkOf(name, nonInferiority, -(threshold ?? 0), [
        `A drop of more than ${threshold} is ruled out`,
        `The drop is beyond the margin of ${threshold}`,
      ]);
    if (!check.counts) return { name, obstacle: 'it depends on the spread of all the scores' };
    return metric.pairwise ? { name } : settleNewFailures(sample, check, metric.name, [before, scores], risks);
  }
  return planned
    .map(settle)
    .map((found) =>
      obstacle && !('status' in found && found.status === 'FAILED') ? { name: found.name, obstacle } : found,
    );
}
