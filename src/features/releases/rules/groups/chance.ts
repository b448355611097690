// Among many groups, some fall by chance. docs/statistics.md gives the method and its error rates.

import { groupBy } from '../../../../base/lists.ts';
import { dropChance, type Unit } from '../../../../stats/drop-chance.ts';
import type { PairedComparison } from '../../../../stats/pool.ts';
import type { ClusterOf, Pair } from '../../../comparisons/pairs.ts';
import { SIGNIFICANCE_LEVEL } from '../../checks.ts';

/** Up to this many groups are each tested alone, as metrics are. */
const FEW_GROUPS = 10;

/** How much room one metric's groups leave for chance. */
export interface Noise {
  groups: number;
  /**
   * The groups in which some item got better. Chance moves items both ways, so these are the groups that it acts in.
   * Counting those that got worse would let a candidate excuse one broken group by breaking more.
   */
  noisyGroups: number;
}

export const noiseOf = (groups: PairedComparison[]): Noise => ({
  groups: groups.length,
  noisyGroups: groups.filter(({ improved }) => improved > 0).length,
});

/** A small group among thousands cannot reach significance even by failing entirely, and must not pass for that. */
const collapsed = ({ baselineMean, candidateMean, worsened }: PairedComparison): boolean =>
  worsened >= 4 && baselineMean >= 0.5 && candidateMean <= 0.1;

function unitsOf(pairs: Pair[], clusterOf: ClusterOf = (position) => position): Unit[] {
  return [...groupBy(pairs, ({ candidate }) => clusterOf(candidate.position)).values()].map((members) => ({
    total: members.reduce(
      (sum, { baseline, candidate }) => sum + candidate.weight * (candidate.score - baseline.score),
      0,
    ),
    weight: members.reduce((sum, { candidate }) => sum + candidate.weight, 0),
  }));
}

/** Whether a group's drop is one that chance could well have brought about in some group: Bonferroni's rule. */
export function mayBeChance(statistics: PairedComparison, pairs: Pair[], noise: Noise, clusterOf?: ClusterOf): boolean {
  if (noise.groups <= FEW_GROUPS || collapsed(statistics)) return false;
  const others = noise.noisyGroups - Number(statistics.improved > 0);
  return others * dropChance(statistics, unitsOf(pairs, clusterOf)) > SIGNIFICANCE_LEVEL;
}
