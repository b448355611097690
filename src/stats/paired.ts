// A paired comparison in three steps, so that threads can share the second: plan, resample in slices, conclude.
import { orderFreeSum, snap, stepsPerUnit } from './arithmetic.ts';
import { guardedInterval } from './guarded-interval.ts';
import type { Interval } from './interval.ts';
import { mcNemar } from './mcnemar.ts';
import { nearestRank } from './nearest-rank.ts';
import { bootstrapMeans, fillUrn, signFlipTotals, type Urn } from './resample.ts';
import { type CanonicalUnits, canonicalUnits, type Tally, tallyUnits } from './units.ts';

/** Each array has one entry for each pair. */
export interface Pairs {
  baseline: Float64Array;
  candidate: Float64Array;
  weights?: Float64Array;
  /** Pairs with the same number are not independent, and are resampled together. */
  clusters?: Int32Array;
  /** True for 0–1 scores; false for the likes of latency and cost. */
  bounded: boolean;
}

export interface PairedComparison {
  baselineMean: number;
  candidateMean: number;
  /** The weighted mean of candidate − baseline. */
  delta: number;
  /** The 95% paired percentile bootstrap interval of `delta`. */
  interval: Interval;
  /** A 95% interval of `delta` that can be trusted at small sizes too. Null when the values are not bounded. */
  guardedInterval: Interval | null;
  /** The two-sided p-value for the hypothesis of no difference. */
  pValue: number;
  /** False when `pValue` is estimated from random sign flips. */
  pValueExact: boolean;
  /** Pairs whose candidate value is higher, whatever their weight. */
  improved: number;
  worsened: number;
  unchanged: number;
  /** Pairs, or clusters when given, that weigh more than 0. With none, the means and `delta` are 0. */
  units: number;
  /** The variance of one unit, so that `variance / units` is the squared standard error of `delta`. */
  variance: number;
}

export interface Plan {
  observed: Omit<PairedComparison, 'interval' | 'pValue' | 'pValueExact'>;
  exactPValue: number | null;
  urn: Urn;
  direction: CanonicalUnits['direction'];
  seed: string;
  totalWeight: number;
  steps: number;
}

export interface Slice {
  means: Float64Array;
  /** Sign flips that moved the mean at least as far from 0 as it really is. */
  asExtreme: number;
}

export const RESAMPLES = 10_000;

/** Each slice has its own seed, so the result does not depend on how many threads share them. */
export const SLICES = 8;

export function planComparison(pairs: Pairs): Plan {
  assertUsable(pairs);
  const { baseline, candidate, clusters, bounded } = pairs;
  const steps = stepsPerUnit(bounded ? 1 : Math.max(largestOf(baseline), largestOf(candidate)));
  const heaviest = (pairs.weights && largestOf(pairs.weights)) || 1;
  const weights = pairs.weights?.map((weight) => weight / heaviest) ?? new Float64Array(baseline.length).fill(1);
  const weighted = (values: Float64Array) => values.map((value, at) => value * (weights[at] ?? 0));
  const differences = candidate.map((value, at) => snap(value - (baseline[at] ?? 0), steps));

  const { tallies, direction, seed } = canonicalUnits(tallyUnits(weighted(differences), weights, clusters));
  const sumOverUnits = (term: (unit: Tally) => number) =>
    tallies.reduce((sum, unit) => sum + unit.count * term(unit), 0);
  const units = sumOverUnits(() => 1);
  const totalWeight = sumOverUnits(({ weight }) => weight);
  const meanOf = (total: number) => (units === 0 ? 0 : snap(total / totalWeight, steps));
  const canonicalDelta = meanOf(sumOverUnits(({ total }) => total));
  const delta = direction * canonicalDelta + 0;

  // Kish's effective size and the cluster-robust variance. With equal weights they are n and the plain variance.
  const squaredWeights = sumOverUnits(({ weight }) => weight ** 2) || 1;
  const effectiveSize = totalWeight ** 2 / squaredWeights;
  const spread = sumOverUnits(({ total, weight }) => (total - canonicalDelta * weight) ** 2) / squaredWeights;

  const improved = differences.reduce((count, difference) => count + Number(difference > 0), 0);
  const worsened = differences.reduce((count, difference) => count + Number(difference < 0), 0);
  const observed = {
    baselineMean: meanOf(orderFreeSum(weighted(baseline))),
    candidateMean: meanOf(orderFreeSum(weighted(candidate))),
    delta,
    guardedInterval: bounded ? guardedInterval(effectiveSize, delta, spread) : null,
    improved,
    worsened,
    unchanged: differences.length - improved - worsened,
    units,
    variance: units < 2 ? 0 : (spread / effectiveSize) * (units ** 2 / (units - 1)),
  };
  return { observed, exactPValue: exactPValue(tallies), urn: fillUrn(tallies), direction, seed, totalWeight, steps };
}

export function resampleSlice({ plan, slice }: { plan: Plan; slice: number }): Slice {
  const seed = `${plan.seed}/${slice}`;
  const means = bootstrapMeans(plan.urn, RESAMPLES / SLICES, seed);
  if (plan.exactPValue !== null) return { means, asExtreme: 0 };
  // A flip that ties with the observed mean counts, so allow for the rounding of both.
  const cutoff = (Math.abs(plan.observed.delta) - 2 / plan.steps) * plan.totalWeight;
  const totals = signFlipTotals(plan.urn, RESAMPLES / SLICES, seed);
  return { means, asExtreme: totals.filter((total) => Math.abs(total) >= cutoff).length };
}

export function concludeComparison(
  { observed, exactPValue, direction, steps }: Plan,
  slices: Slice[],
): PairedComparison {
  const means = new Float64Array(slices.flatMap((slice) => [...slice.means])).sort();
  const low = nearestRank(means, 0.025) ?? 0;
  const high = nearestRank(means, 0.975) ?? 0;
  const asExtreme = slices.reduce((sum, slice) => sum + slice.asExtreme, 0);
  const interval = orientInterval({ low, high }, direction);
  return {
    ...observed,
    interval: { low: snap(interval.low, steps), high: snap(interval.high, steps) },
    pValue: exactPValue ?? (1 + asExtreme) / (1 + RESAMPLES),
    pValueExact: exactPValue !== null,
  };
}

function orientInterval({ low, high }: Interval, direction: Plan['direction']): Interval {
  if (direction === 0) return { low: Math.min(low, -high), high: Math.max(high, -low) };
  return direction === 1 ? { low, high } : { low: -high, high: -low };
}

/** When every change has one size, as with pass/fail scores of equal weight, flipping signs is McNemar's test. */
function exactPValue(tallies: Tally[]): number | null {
  let size = 0;
  let wins = 0;
  let losses = 0;
  for (const { total, count } of tallies) {
    if (total === 0) continue;
    size ||= Math.abs(total);
    if (total === size) wins += count;
    else if (total === -size) losses += count;
    else return null;
  }
  return mcNemar(wins, losses);
}

const largestOf = (values: Float64Array): number => values.reduce((most, value) => Math.max(most, Math.abs(value)), 0);

function assertUsable({ baseline, candidate, weights, clusters }: Pairs): void {
  if ([candidate, weights, clusters].some((values) => values && values.length !== baseline.length)) {
    throw new RangeError('Paired values, weights and clusters must have the same length.');
  }
  if (![baseline, candidate, weights ?? []].every((values) => values.every(Number.isFinite))) {
    throw new RangeError('Paired values and weights must be finite numbers.');
  }
  if (weights?.some((weight) => weight < 0)) throw new RangeError('Weights cannot be negative.');
}
