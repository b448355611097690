// The difference between two means whose values come in clusters, such as users. A cluster may be on both sides.
import { snap, stepsPerUnit } from './arithmetic.ts';
import type { Interval } from './interval.ts';
import { MIN_UNITS } from './power.ts';
import { t95, twoSidedTail } from './student-t.ts';

/** What some clusters have on one side. Variances are those of a population. */
export interface Part {
  /** How many values each cluster has. With 0, the other figures are 0 too. */
  size: number;
  /** The mean of the clusters' means. */
  mean: number;
  /** The variance of the clusters' means. */
  between: number;
  /** The mean variance of the values inside a cluster. */
  within: number;
}

/** Clusters that are alike in size. Even millions of clusters come in few sizes, so a database can sum them up. */
export interface SizeClass {
  clusters: number;
  baseline: Part;
  candidate: Part;
  /** The covariance of the clusters' means on the two sides. */
  covariance: number;
}

export interface SideFigures {
  count: number;
  clusters: number;
  /** Kish's size: how many equal clusters these are worth. */
  effectiveClusters: number;
  /** The share of the values that the largest cluster has. */
  largestShare: number;
  /** 0 when there are no values. */
  mean: number;
  /** Of single values. */
  variance: number;
}

export interface UnpairedTest {
  /** The 95% interval of `delta`. */
  interval: Interval;
  /** For values from 0 to 1, an interval that also allows for clusters unlike any that were seen. */
  guardedInterval: Interval | null;
  pValue: number;
  /** From leaving out one cluster at a time. */
  jackknifeError: number;
  /** `jackknifeError`, raised where a side happens to show less spread than the two do together. */
  standardError: number;
  degreesOfFreedom: number;
}

export interface UnpairedComparison {
  baseline: SideFigures;
  candidate: SideFigures;
  /** Candidate minus baseline. */
  delta: number;
  /** Absent when a side has fewer than `MIN_UNITS` effective clusters. */
  test?: UnpairedTest;
}

const SIDES = ['baseline', 'candidate'] as const;
type Side = (typeof SIDES)[number];

const sumOver = (classes: SizeClass[], term: (sizeClass: SizeClass) => number): number =>
  classes.reduce((sum, sizeClass) => sum + sizeClass.clusters * term(sizeClass), 0);

function figuresOf(classes: SizeClass[], side: Side): SideFigures {
  const total = (term: (part: Part) => number) => sumOver(classes, (sizeClass) => term(sizeClass[side]));
  const count = total(({ size }) => size);
  const divisor = count || 1;
  const mean = total((part) => part.size * part.mean) / divisor;
  return {
    count,
    clusters: total(({ size }) => Math.sign(size)),
    effectiveClusters: count ** 2 / (total(({ size }) => size ** 2) || 1),
    largestShare: classes.reduce((most, sizeClass) => Math.max(most, sizeClass[side].size), 0) / divisor,
    mean,
    variance: total((part) => part.size * (part.within + part.between + (part.mean - mean) ** 2)) / divisor,
  };
}

type Sides = Record<Side, SideFigures>;

/** The sum, over clusters, of how far leaving one out moves the mean of `first` times how far it moves `second`'s. */
function jackknife(classes: SizeClass[], sides: Sides, first: Side, second: Side): number {
  const pull = ({ size }: Part, side: Side) => size / (sides[side].count - size);
  return sumOver(classes, (sizeClass) => {
    const [a, b] = [sizeClass[first], sizeClass[second]];
    const spread = first === second ? a.between : sizeClass.covariance;
    return pull(a, first) * pull(b, second) * (spread + (a.mean - sides[first].mean) * (b.mean - sides[second].mean));
  });
}

/**
 * The variance that a side lacks. A small side often meets no failure and no slow call, and then seems both better and
 * surer than it is. So each is given at least the spread that both show together, of values and of clusters.
 */
function missingVariance(sides: Sides, own: Record<Side, number>, delta: number, bounded: boolean): number {
  const pooled = (weight: 'count' | 'effectiveClusters', value: (side: Side) => number) =>
    (sides.baseline[weight] * value('baseline') + sides.candidate[weight] * value('candidate')) /
    (sides.baseline[weight] + sides.candidate[weight]);
  const ofClusters = pooled('effectiveClusters', (side) => own[side] * (sides[side].effectiveClusters - 1));
  const inside = pooled('count', (side) => sides[side].variance);
  const share = pooled('count', (side) => Number(side === 'candidate'));
  const across = share * (1 - share) * delta ** 2;
  // As in the usual test of two rates, the gap counts as spread. So it does where there is no other spread to go by.
  const ofValues = bounded || inside <= across * 1e-12 ? inside + across : inside;
  return SIDES.reduce((sum, side) => {
    const least = Math.max(ofValues / sides[side].count, ofClusters / sides[side].effectiveClusters);
    return sum + Math.max(0, least - own[side]);
  }, 0);
}

/** What adding one cluster of 0s and one of 1s does to a side's mean and its variance, after Agresti and Caffo. */
function guardOf({ mean, effectiveClusters }: SideFigures): { shift: number; variance: number } {
  const size = effectiveClusters + 2;
  const shift = (1 - 2 * mean) / size;
  return { shift, variance: ((mean + shift) ** 2 + (1 - mean - shift) ** 2) / size ** 2 };
}

/** `bounded` says that the values can only be from 0 to 1. */
export function compareUnpaired(classes: SizeClass[], bounded: boolean): UnpairedComparison {
  const sides = { baseline: figuresOf(classes, 'baseline'), candidate: figuresOf(classes, 'candidate') };
  const { baseline, candidate } = sides;
  const steps = stepsPerUnit(bounded ? 1 : Math.max(Math.abs(baseline.mean), Math.abs(candidate.mean)));
  const delta = snap(candidate.mean - baseline.mean, steps);
  const fewest = Math.min(baseline.effectiveClusters, candidate.effectiveClusters);
  if (fewest < MIN_UNITS) return { ...sides, delta };

  const own = {
    baseline: jackknife(classes, sides, 'baseline', 'baseline'),
    candidate: jackknife(classes, sides, 'candidate', 'candidate'),
  };
  const seen = Math.max(0, own.baseline + own.candidate - 2 * jackknife(classes, sides, 'baseline', 'candidate'));
  const variance = seen + missingVariance(sides, own, delta, bounded);
  const degreesOfFreedom = fewest - 1;
  const quantile = t95(degreesOfFreedom);
  const limit = bounded ? 1 : Number.POSITIVE_INFINITY;
  const around = (centre: number, spread: number): Interval => ({
    low: Math.max(-limit, snap(centre - quantile * Math.sqrt(spread), steps)),
    high: Math.min(limit, snap(centre + quantile * Math.sqrt(spread), steps)),
  });
  const interval = around(delta, variance);
  const [before, after] = [guardOf(baseline), guardOf(candidate)];
  const guarded = around(delta + after.shift - before.shift, variance + before.variance + after.variance);
  const standardError = Math.sqrt(variance);
  const test = {
    interval,
    guardedInterval: bounded
      ? { low: Math.min(guarded.low, interval.low), high: Math.max(guarded.high, interval.high) }
      : null,
    pValue: delta === 0 ? 1 : twoSidedTail(delta / standardError, degreesOfFreedom),
    jackknifeError: Math.sqrt(seen),
    standardError,
    degreesOfFreedom,
  };
  return { ...sides, delta, test };
}

/** Makes each cluster count as one value, its mean, however many it has. */
export function weighClustersEqually(classes: SizeClass[]): SizeClass[] {
  const once = (part: Part): Part => ({ ...part, size: Math.sign(part.size), within: 0 });
  return classes.map((each) => ({ ...each, baseline: once(each.baseline), candidate: once(each.candidate) }));
}

function partOf(values: number[]): Part {
  const average = (term: (value: number) => number) =>
    values.reduce((sum, value) => sum + term(value), 0) / (values.length || 1);
  const mean = average((value) => value);
  return { size: values.length, mean, between: 0, within: average((value) => (value - mean) ** 2) };
}

/** One cluster, from its values on each side. */
export const clusterOf = (baseline: number[], candidate: number[]): SizeClass => ({
  clusters: 1,
  baseline: partOf(baseline),
  candidate: partOf(candidate),
  covariance: 0,
});
