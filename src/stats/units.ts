import { createHash } from 'node:crypto';
import { orderFreeSum } from './arithmetic.ts';

/** `count` equal units. A unit is what gets resampled whole: a pair, or a cluster of pairs. */
export interface Tally {
  /** The sum of weight × difference over the unit's pairs. */
  total: number;
  weight: number;
  count: number;
}

/** Units in a form that does not depend on the order of the pairs, nor on which side is the baseline. */
export interface CanonicalUnits {
  tallies: Tally[];
  /** −1 when the tallies hold baseline − candidate, and 0 when swapping the sides leaves them the same. */
  direction: -1 | 0 | 1;
  seed: string;
}

/** Counts equal units. Those that weigh nothing are left out. */
export function tallyUnits(totals: Float64Array, weights: Float64Array, clusters?: Int32Array): Tally[] {
  if (clusters) return tallyUnits(sumByCluster(totals, clusters), sumByCluster(weights, clusters));
  const tallies: Tally[] = [];
  const byWeight = new Map<number, Map<number, Tally>>();
  weights.forEach((weight, at) => {
    if (weight === 0) return;
    const total = totals[at] ?? 0;
    const byTotal = byWeight.get(weight) ?? new Map<number, Tally>();
    const known = byTotal.get(total);
    if (known) {
      known.count++;
      return;
    }
    const tally = { total, weight, count: 1 };
    tallies.push(tally);
    byWeight.set(weight, byTotal.set(total, tally));
  });
  return tallies;
}

function sumByCluster(values: Float64Array, clusters: Int32Array): Float64Array {
  const members = new Map<number, number[]>();
  clusters.forEach((cluster, at) => {
    const terms = members.get(cluster) ?? [];
    terms.push(values[at] ?? 0);
    members.set(cluster, terms);
  });
  return Float64Array.from(members.values(), (terms) => orderFreeSum(new Float64Array(terms)));
}

/** Both directions of a comparison resample the one with the lower hash, so each is the exact mirror of the other. */
export function canonicalUnits(tallies: Tally[]): CanonicalUnits {
  const forward = oriented(1, tallies);
  const backward = oriented(-1, forward.tallies);
  if (forward.seed === backward.seed) return { ...forward, direction: 0 };
  return forward.seed < backward.seed ? forward : backward;
}

function oriented(direction: -1 | 1, unordered: Tally[]): CanonicalUnits {
  const tallies = unordered
    .map(({ total, weight, count }) => ({ total: direction * total + 0, weight, count }))
    .sort((a, b) => a.total - b.total || a.weight - b.weight);
  const hash = createHash('sha256');
  for (const field of ['total', 'weight', 'count'] as const) {
    hash.update(new Float64Array(tallies.map((tally) => tally[field])));
  }
  return { tallies, direction, seed: hash.digest('hex') };
}
