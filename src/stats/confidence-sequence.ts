// What the first units of a shuffled, finite population show about the weighted mean of all of it. Every answer may be
// asked for after each unit, and `alpha` is the chance that it is ever wrong. The method is betting without replacement
// (Waudby-Smith and Ramdas, https://arxiv.org/abs/2010.09686).
import type { Interval } from './interval.ts';

/** A unit of the population: an item with its trials averaged, or a cluster of items. */
export interface Draw {
  /** The weighted mean of what counted in the unit. */
  value: number;
  /** The size that it was shuffled with: the sum of its items' weights. 1 by default. */
  size?: number;
  /** How much of `size` counts towards the mean: less if some items were skipped, and 0 if all were. */
  weight?: number;
  /** It was put first on purpose. It counts towards the mean, but says nothing about the rest. */
  chosen?: boolean;
}

export interface Prefix {
  /** In the order of `shuffled`, with none left out. */
  draws: readonly Draw[];
  /** The sum of the sizes of all units, drawn or not. */
  totalSize: number;
  /** What a value can be, known in advance. */
  range: Interval;
}

/**
 * The shares of their wealth that twelve gamblers stake, and the wealth that each starts with. Bold ones win soon when the
 * bound is far off, and careful ones win in the end when it is near. No stake depends on the bound, so their total wealth
 * falls as the bound rises. That makes it sound to search for a bound, or to choose one from the data.
 */
const LARGEST_STAKE = 0.95;
const STAKES = Float64Array.from({ length: 12 }, (_, at) => LARGEST_STAKE * 0.65 ** at);
const STARTING_WEALTH = STAKES.map((_, at) => (0.25 * 0.75 ** at) / (1 - 0.75 ** STAKES.length));

/** On the 0–1 scale, a smaller difference is floating-point error and shows nothing. */
const ROUNDING = 1e-10;
const SEARCH_STEPS = 20;

/** A prefix on the 0–1 scale, facing so that the question is whether its mean is above a bound. */
interface Scaled {
  draws: Required<Draw>[];
  totalSize: number;
  /** The lowest and the highest mean that the units left could bring about. */
  possible: Interval;
  mean: number | null;
}

function scaled({ draws, totalSize, range }: Prefix, mirrored: boolean): Scaled {
  const width = range.high - range.low;
  if (!(width > 0 && Number.isFinite(width))) throw new RangeError('Values need a finite range.');
  let left = totalSize;
  let counted = 0;
  let total = 0;
  const scaledDraws = draws.map(({ value: given, size = 1, weight = size, chosen = false }) => {
    const share = weight === 0 ? 0 : (given - range.low) / width;
    if (!(share >= -ROUNDING && share <= 1 + ROUNDING))
      throw new RangeError(`${given} is not between ${range.low} and ${range.high}.`);
    if (!(weight >= 0 && weight <= size * (1 + ROUNDING)))
      throw new RangeError('A weight must be between 0 and the size of its unit.');
    const value = Math.min(1, Math.max(0, mirrored ? 1 - share : share));
    left -= size;
    counted += weight;
    total += weight * value;
    return { value, size, weight, chosen };
  });
  if (!(left >= -ROUNDING * totalSize)) throw new RangeError('More was drawn than the population holds.');
  if (left <= ROUNDING * totalSize) left = 0;
  const most = counted + left;
  return {
    draws: scaledDraws,
    totalSize,
    possible: most > 0 ? { low: total / most, high: (total + left) / most } : { low: 0, high: 1 },
    mean: counted > 0 ? total / counted : null,
  };
}

/** Whether bets against "the mean is at most `bound`" have at any time multiplied the gamblers' wealth by 1 ÷ `alpha`. */
function betsWin({ draws, totalSize }: Scaled, bound: number, alpha: number): boolean {
  const wealth = STARTING_WEALTH.slice();
  let left = totalSize;
  let surplus = 0;
  for (const { value, size, weight, chosen } of draws) {
    // What the units left can average at most, if the whole is not above the bound.
    const fair = bound - surplus / left;
    if (!chosen && size > 0 && fair > ROUNDING) {
      // The part of a unit that does not count stands at the bound, where it moves the mean to neither side.
      const gain = (bound + (weight / size) * (value - bound)) / fair - 1;
      // The fewer units are left, the further they must be from what has been seen, so the best stake grows.
      const boldness = totalSize / left;
      let sum = 0;
      for (let at = 0; at < wealth.length; at++) {
        const next = (wealth[at] as number) * (1 + Math.min(LARGEST_STAKE, (STAKES[at] as number) * boldness) * gain);
        // Arithmetic on numbers that are nearly 0 is many times slower.
        wealth[at] = next < 1e-200 ? 0 : next;
        sum += next;
      }
      if (sum * alpha >= 1) return true;
    }
    left -= size;
    surplus += weight * (value - bound);
  }
  return false;
}

function isAbove(prefix: Scaled, bound: number, alpha: number): boolean {
  if (prefix.possible.low > bound + ROUNDING) return true;
  return prefix.possible.high > bound + ROUNDING && betsWin(prefix, bound, alpha);
}

function lowerBound(prefix: Scaled, alpha: number): number {
  let { low } = prefix.possible;
  // Stopping at the mean so far only widens an interval, and keeps that mean inside it.
  let high = prefix.mean ?? low;
  for (let step = 0; step < SEARCH_STEPS && high > low; step++) {
    const middle = (low + high) / 2;
    if (betsWin(prefix, middle, alpha)) low = middle;
    else high = middle;
  }
  return low;
}

const widthOf = ({ range }: Prefix): number => range.high - range.low;

/** Whether the population's mean is shown to be strictly above `bound`. With an `alpha` of 0, whether it is certain. */
export const isShownAbove = (prefix: Prefix, bound: number, alpha: number): boolean =>
  isAbove(scaled(prefix, false), (bound - prefix.range.low) / widthOf(prefix), alpha);

export const isShownBelow = (prefix: Prefix, bound: number, alpha: number): boolean =>
  isAbove(scaled(prefix, true), (prefix.range.high - bound) / widthOf(prefix), alpha);

export const meanAtLeast = (prefix: Prefix, alpha: number): number =>
  prefix.range.low + widthOf(prefix) * lowerBound(scaled(prefix, false), alpha);

export const meanAtMost = (prefix: Prefix, alpha: number): number =>
  prefix.range.high - widthOf(prefix) * lowerBound(scaled(prefix, true), alpha);

/**
 * For values of 0 or more that have no upper limit, such as costs. Bets that a mean is high risk only low values, so any
 * scale serves. Nothing can bound such a mean from above, since one unit that is left may outweigh all the others.
 */
export function unboundedMeanAtLeast({ draws, totalSize }: Omit<Prefix, 'range'>, alpha: number): number {
  const high = draws.reduce((most, { value }) => Math.max(most, value), 0);
  return high > 0 ? meanAtLeast({ draws, totalSize, range: { low: 0, high } }, alpha) : 0;
}

/** Holds the population's mean wherever the run stopped. It shrinks to a point as the last unit is drawn. */
export function anytimeInterval(prefix: Prefix, alpha: number): Interval {
  const low = meanAtLeast(prefix, alpha / 2);
  return { low, high: Math.max(low, meanAtMost(prefix, alpha / 2)) };
}

export interface SpreadBounds {
  /** The weighted standard deviation of the units' values is at most this. */
  deviation: number;
  /** The full run's effective number of units is at least this. */
  units: number;
  /** The cluster-robust standard error of the full run's mean is at most this. Infinite until something has counted. */
  standardError: number;
}

/**
 * Bounds on how noisy the full run will be, which hold together. A variance is at most the mean square about any fixed
 * point. This takes 0, so it is tight for differences. `largestSize` is that of the largest unit, drawn or not.
 */
export function spreadBounds(prefix: Prefix, alpha: number, largestSize = 1): SpreadBounds {
  const { draws, totalSize, range } = prefix;
  const squares = {
    draws: draws.map((draw) => ({ ...draw, value: draw.value ** 2 })),
    totalSize,
    range: { low: 0, high: Math.max(range.low ** 2, range.high ** 2) },
  };
  const sharesCounted = {
    draws: draws.map(({ size = 1, weight = size, chosen = false }) => ({ value: weight / size, size, chosen })),
    totalSize,
    range: { low: 0, high: 1 },
  };
  const deviation = Math.min(widthOf(prefix) / 2, Math.sqrt(meanAtMost(squares, 0.75 * alpha)));
  const units = (totalSize * meanAtLeast(sharesCounted, 0.25 * alpha)) / largestSize;
  return { deviation, units, standardError: units > 0 ? deviation / Math.sqrt(units) : Number.POSITIVE_INFINITY };
}
