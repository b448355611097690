import { counted, fixed } from '../../base/words.ts';
import { holm } from '../../stats/holm.ts';
import type { PairedComparison, StatsPool } from '../../stats/pool.ts';
import { MIN_UNITS } from '../../stats/power.ts';
import type { ItemScore } from '../scoring/item-scores.ts';
import type { ScoredItem } from '../scoring/summary.ts';

export const COMPARISON_STATUSES = {
  IMPROVED: { description: 'The whole interval is on the better side of 0.' },
  REGRESSION: { description: 'The whole interval is on the worse side of 0.' },
  UNCHANGED: { description: 'The interval includes 0. That is no proof of sameness: see `guardedInterval`.' },
  INSUFFICIENT_N: { description: 'There are fewer than 5 pairs, or clusters.' },
  CONFIG_MISMATCH: { description: 'The sides were scored with another kind, version, config, threshold or judge.' },
  UNAVAILABLE: { description: 'A side lacks the metric, or its run is stale.' },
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
}

/** Gives an item's cluster by its position. */
export type ClusterOf = (position: number) => number;

export interface Method {
  stats: StatsPool;
  clusterOf?: ClusterOf;
}

export interface ValuePair {
  position: number;
  weight: number;
  baseline: number;
  candidate: number;
}

export interface Pairing {
  pairs: Pair[];
  /** The candidate's skipped results on items that the evaluator did score in the baseline. */
  newlySkipped: number;
}

export function pairUp(baselines: ItemScore[], candidates: ItemScore[], shared: Set<number>): Pairing {
  const scored = new Map(
    baselines.flatMap((item) => (item.score === null ? [] : [[item.position, item as ScoredItem]])),
  );
  const pairing: Pairing = { pairs: [], newlySkipped: 0 };
  for (const candidate of candidates) {
    const baseline = scored.get(candidate.position);
    if (!baseline || !shared.has(candidate.position)) continue;
    if (candidate.score !== null) pairing.pairs.push({ baseline, candidate: candidate as ScoredItem });
    // A crash scores 0 unseen, so it does not show that the evaluator applies to the item.
    else if (baseline.scored > baseline.missing) pairing.newlySkipped += candidate.skipped;
  }
  return pairing;
}

function judge(statistics: PairedComparison, clustered: boolean, lowerIsBetter: boolean): [ComparisonStatus, string] {
  const { units, interval, guardedInterval, improved, worsened } = statistics;
  if (units < MIN_UNITS) {
    return [
      'INSUFFICIENT_N',
      `only ${counted(units, clustered ? 'cluster' : 'pair')} to go on; a verdict needs ${MIN_UNITS}`,
    ];
  }
  const [fell, rose] = [interval.high < 0, interval.low > 0];
  if (lowerIsBetter ? rose : fell) return ['REGRESSION', `regression: ${worsened} worse, ${improved} better`];
  if (fell || rose) return ['IMPROVED', `improved: ${improved} better, ${worsened} worse`];
  const drop = -Math.min(guardedInterval?.low ?? 0, 0);
  return ['UNCHANGED', `no clear change${drop >= 0.0005 ? `; a drop of ${fixed(drop)} is not ruled out` : ''}`];
}

/** Scores are from 0 to 1, and higher is better; amounts, such as time and money, are unbounded and lower is better. */
export async function compareValues(
  { stats, clusterOf }: Method,
  pairs: ValuePair[],
  scale: 'score' | 'amount',
): Promise<Finding> {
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
    scale === 'score' ? measured : { ...measured, improved: measured.worsened, worsened: measured.improved };
  const [status, explanation] = judge(statistics, Boolean(clusterOf), scale === 'amount');
  return { status, explanation, pairs: pairs.length, statistics };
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
  const tested = findings.filter(({ status, statistics }) => statistics && status !== 'INSUFFICIENT_N');
  const adjusted = holm(tested.map(({ statistics }) => statistics?.pValue ?? 1));
  for (const [at, finding] of tested.entries()) finding.adjustedPValue = adjusted[at];
}
