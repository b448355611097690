import { counted, fixed } from '../../base/words.ts';
import { holm } from '../../stats/holm.ts';
import { CHANGES } from '../../stats/item-order.ts';
import type { PairedComparison, StatsPool } from '../../stats/pool.ts';
import { MIN_UNITS } from '../../stats/power.ts';
import type { ItemScore } from '../scoring/item-scores.ts';
import { type CountedOrder, countedPositions, intervalOverAll } from '../scoring/stopped-runs.ts';
import { type ScoredItem, scoredOnly } from '../scoring/summary.ts';

export const COMPARISON_STATUSES = {
  IMPROVED: { description: 'The whole interval is on the better side of 0.' },
  REGRESSION: { description: 'The whole interval is on the worse side of 0.' },
  CHANGED: {
    description:
      'For a measure: the interval excludes 0, but nothing says which way is better. See also `Comparison.status`.',
  },
  UNCHANGED: { description: 'The interval includes 0. That is no proof of sameness: see `guardedInterval`.' },
  INSUFFICIENT_N: {
    description: 'There are fewer than 5 pairs, or clusters; or a side stopped early, and no interval allows for that.',
  },
  CONFIG_MISMATCH: {
    description:
      'The sides were scored with another kind, version, config, threshold or judge; or a pairwise metric was not scored against this baseline.',
  },
  UNAVAILABLE: {
    description:
      'A side lacks the metric, its run is stale, every item scores 0 on both sides, or a pairwise metric has no real verdicts.',
  },
} as const;

export type ComparisonStatus = keyof typeof COMPARISON_STATUSES;

export interface Pair {
  baseline: ScoredItem;
  candidate: ScoredItem;
}

/** What the pairs say. `statistics` is absent when there are none. */
export interface Finding {
  status: ComparisonStatus;
  explanation: string;
  pairs: number;
  statistics?: PairedComparison;
  /** Holm's adjustment for the other findings that it is shown with. */
  adjustedPValue?: number;
  /** How many findings that adjustment is for. */
  familySize?: number;
  /** The pairs, or clusters, that are above 0 in the baseline. Only these can fall. */
  unitsAboveZero?: number;
  /** A side stopped early. The intervals allow for that, and the p-value does not hold. */
  stopped?: boolean;
}

/** Gives an item's cluster by its position. */
export type ClusterOf = (position: number) => number;

/** How pairs are resampled: on which threads, and in which clusters. */
export interface Method {
  stats: StatsPool;
  clusterOf?: ClusterOf;
  /** Set when a side stopped early. It has no order if the runs stopped in different ones. */
  stopped?: { order?: CountedOrder };
}

export interface ValuePair {
  position: number;
  weight: number;
  baseline: number;
  candidate: number;
}

/** The baseline's scored items that are shared, each with the candidate's item. */
function matchItems(baselines: ItemScore[], candidates: ItemScore[], shared: Set<number>) {
  const scored = new Map(scoredOnly(baselines).map((item) => [item.position, item]));
  return candidates.flatMap((candidate) => {
    const baseline = scored.get(candidate.position);
    return baseline && shared.has(candidate.position) ? [{ baseline, candidate }] : [];
  });
}

export function pairUp(baselines: ItemScore[], candidates: ItemScore[], shared: Set<number>): Pair[] {
  return matchItems(baselines, candidates, shared).filter((pair): pair is Pair => pair.candidate.score !== null);
}

/** The candidate's skipped results on items that the evaluator did score in the baseline. */
export function countNewlySkipped(baselines: ItemScore[], candidates: ItemScore[], shared: Set<number>): number {
  let count = 0;
  for (const { baseline, candidate } of matchItems(baselines, candidates, shared)) {
    // A failed output scores 0 without being evaluated, so it does not show that the evaluator applies to the item.
    const evaluated = baseline.scored - baseline.missing;
    if (evaluated === 0) continue;
    const skippedShare = baseline.skipped / (evaluated + baseline.skipped);
    const usualSkips = candidate.score === null ? 0 : Math.ceil(skippedShare * (candidate.scored + candidate.skipped));
    count += Math.max(0, candidate.skipped - usualSkips);
  }
  return count;
}

export const tooFew = (units: string): string => `only ${units} to go on; a verdict needs ${MIN_UNITS}`;

export const noClearChange = (possible?: string): string =>
  `no clear change${possible ? `; ${possible} is not ruled out` : ''}`;

function statusOf(
  statistics: PairedComparison,
  clustered: boolean,
  lowerIsBetter: boolean,
): [ComparisonStatus, string] {
  const { units, interval, guardedInterval, improved, worsened } = statistics;
  if (units < MIN_UNITS) return ['INSUFFICIENT_N', tooFew(counted(units, clustered ? 'cluster' : 'pair'))];
  const fell = interval.high < 0;
  const rose = interval.low > 0;
  if (lowerIsBetter ? rose : fell) return ['REGRESSION', `regression: ${worsened} worse, ${improved} better`];
  if (fell || rose) return ['IMPROVED', `improved: ${improved} better, ${worsened} worse`];
  const drop = -Math.min(guardedInterval?.low ?? 0, 0);
  return ['UNCHANGED', noClearChange(drop >= 0.0005 ? `a drop of ${fixed(drop)}` : undefined)];
}

/** Only the items that were counted are a fair sample, and only bounded values have an interval that allows for stopping. */
async function compareStopped(
  { stopped, ...method }: Method,
  all: ValuePair[],
  scale: 'score' | 'amount' | 'gain',
): Promise<Finding> {
  const order = stopped?.order;
  const isCounted = order && new Set(countedPositions(order));
  const pairs = all.filter(({ position }) => isCounted?.has(position) ?? true);
  const finding = { ...(await compareValues(method, pairs, scale)), stopped: true };
  if (!finding.statistics) return finding;
  if (finding.status === 'INSUFFICIENT_N' || !order || scale !== 'score') {
    const explanation = finding.status === 'INSUFFICIENT_N' ? finding.explanation : 'no interval after stopping early';
    const statistics = { ...finding.statistics, guardedInterval: null };
    return { ...finding, statistics, status: 'INSUFFICIENT_N', explanation };
  }
  const changes = new Map(pairs.map(({ position, baseline, candidate }) => [position, candidate - baseline]));
  const interval = intervalOverAll(order, CHANGES, changes);
  const statistics = { ...finding.statistics, interval, guardedInterval: interval };
  const [status, explanation] = statusOf(statistics, Boolean(method.clusterOf), false);
  return { ...finding, statistics, status, explanation };
}

/**
 * Scores are from 0 to 1, and higher is better. The others are unbounded: an amount, such as time or money, is better
 * when lower, and a gain when higher.
 */
export async function compareValues(
  method: Method,
  pairs: ValuePair[],
  scale: 'score' | 'amount' | 'gain',
): Promise<Finding> {
  const { stats, clusterOf, stopped } = method;
  if (stopped) return compareStopped(method, pairs, scale);
  if (pairs.length === 0) {
    return {
      status: 'INSUFFICIENT_N',
      explanation: `no item has ${scale === 'score' ? 'a score' : 'it'} on both sides`,
      pairs: 0,
    };
  }
  const measured = await stats.comparePairs({
    baseline: Float64Array.from(pairs, ({ baseline }) => baseline),
    candidate: Float64Array.from(pairs, ({ candidate }) => candidate),
    weights: Float64Array.from(pairs, ({ weight }) => weight),
    clusters: clusterOf && Int32Array.from(pairs, ({ position }) => clusterOf(position)),
    bounded: scale === 'score',
  });
  const statistics =
    scale === 'amount' ? { ...measured, improved: measured.worsened, worsened: measured.improved } : measured;
  const [status, explanation] = statusOf(statistics, Boolean(clusterOf), scale === 'amount');
  const aboveZero = pairs.filter(({ weight, baseline }) => weight > 0 && baseline > 0);
  const unitsAboveZero = clusterOf
    ? new Set(aboveZero.map(({ position }) => clusterOf(position))).size
    : aboveZero.length;
  return { status, explanation, pairs: pairs.length, statistics, unitsAboveZero };
}

export function comparePairs(method: Method, pairs: Pair[]): Promise<Finding> {
  const values = pairs.map(({ baseline, candidate: { position, weight, score } }) => ({
    position,
    weight,
    baseline: baseline.score,
    candidate: score,
  }));
  return compareValues(method, values, 'score');
}

/** The more tests are looked at together, the likelier one is small by chance. Those without a verdict are not tests. */
export function adjustPValues(findings: Finding[]): void {
  const tested = findings.filter(
    ({ status, statistics, stopped }) =>
      statistics && !stopped && status !== 'INSUFFICIENT_N' && status !== 'UNAVAILABLE',
  );
  const adjusted = holm(tested.map(({ statistics }) => statistics?.pValue ?? 1));
  for (const [at, finding] of tested.entries()) {
    finding.adjustedPValue = adjusted[at];
    finding.familySize = tested.length;
  }
}
