import { counted, fixed } from '../../base/words.ts';
import type { PairedComparison, StatsPool } from '../../stats/pool.ts';
import { MIN_UNITS } from '../../stats/power.ts';
import type { ItemScore } from '../scoring/item-scores.ts';
import type { ScoredItem } from '../scoring/summary.ts';

export const COMPARISON_STATUSES = {
  IMPROVED: { description: 'The whole interval is on the better side of 0.' },
  REGRESSION: { description: 'The whole interval is on the worse side of 0.' },
  UNCHANGED: { description: 'The interval includes 0. That is no proof of sameness: see `guardedInterval`.' },
  INSUFFICIENT_N: { description: 'There are fewer than 5 pairs.' },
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
}

export interface Pairing {
  pairs: Pair[];
  /** The candidate's skipped results on items that the baseline has a score for. */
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
    if (candidate.score === null) pairing.newlySkipped += candidate.skipped;
    else pairing.pairs.push({ baseline, candidate: candidate as ScoredItem });
  }
  return pairing;
}

function judge({ units, interval, guardedInterval, improved, worsened }: PairedComparison): [ComparisonStatus, string] {
  if (units < MIN_UNITS) {
    return ['INSUFFICIENT_N', `only ${counted(units, 'pair')} to go on; a verdict needs ${MIN_UNITS}`];
  }
  if (interval.high < 0) return ['REGRESSION', `regression: ${worsened} worse, ${improved} better`];
  if (interval.low > 0) return ['IMPROVED', `improved: ${improved} better, ${worsened} worse`];
  const drop = -Math.min(guardedInterval?.low ?? 0, 0);
  return ['UNCHANGED', `no clear change${drop >= 0.0005 ? `; a drop of ${fixed(drop)} is not ruled out` : ''}`];
}

export async function comparePairs(stats: StatsPool, pairs: Pair[]): Promise<Finding> {
  if (pairs.length === 0)
    return { status: 'INSUFFICIENT_N', explanation: 'no item has a score on both sides', pairs: 0 };
  const statistics = await stats.comparePairs({
    baseline: Float64Array.from(pairs, ({ baseline }) => baseline.score),
    candidate: Float64Array.from(pairs, ({ candidate }) => candidate.score),
    weights: Float64Array.from(pairs, ({ candidate }) => candidate.weight),
    bounded: true,
  });
  const [status, explanation] = judge(statistics);
  return { status, explanation, pairs: pairs.length, statistics };
}
