// Krippendorff's alpha: agreement beyond chance among any number of raters, who need not rate the same units.
import { groupBy } from '../base/lists.ts';
import type { Interval } from './interval.ts';
import { seededRandom } from './random.ts';

export type Level = 'nominal' | 'ordinal' | 'interval';
type Rating = string | number;

export interface Reliability {
  /** The units with two or more ratings, and how many ratings those have. No other unit tells anything. */
  units: number;
  ratings: number;
  /** The chance that another rating of the same unit is equal to a given one. */
  agreement: number | null;
  /** Null when there is no variation to agree on. */
  alpha: number | null;
  interval: Interval | null;
}

/** Units that have the same ratings. `disagreement` is what one of them adds to the coincidence matrix, by distance. */
interface Pattern {
  values: number[];
  count: number;
  disagreement: number;
}

const DRAWS = 2_000;
/** Ratings on a fine scale make each unit a pattern of its own, and then fewer draws keep the work bounded. */
const MOST_WEIGHTS = 2_000_000;
const FEWEST_DRAWS = 200;
/** Jeffreys' prior: half a unit of each way in which two ratings can fall. */
const PRIOR_COUNT = 0.5;

const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

/** Numbers whose differences are the level's distances. Nominal codes count from 0, the commonest value first. */
function codesOf(ratings: Rating[], level: Level): Map<Rating, number> {
  const counts = [...groupBy(ratings, (rating) => rating)].map(([value, { length }]) => ({ value, length }));
  if (level === 'nominal') {
    counts.sort((a, b) => b.length - a.length || (a.value < b.value ? -1 : 1));
    return new Map(counts.map(({ value }, code) => [value, code]));
  }
  counts.sort((a, b) => Number(a.value) - Number(b.value));
  if (level === 'interval')
    return new Map(counts.map(({ value }) => [value, Number(value) - Number(counts[0]?.value)]));
  // The ordinal distance between two values is the distance between their middle ranks.
  let below = 0;
  return new Map(
    counts.map(({ value, length }) => {
      below += length;
      return [value, below - length / 2];
    }),
  );
}

/** The sum of the squared distances between all ordered pairs of ratings, with each pattern as often as its weight. */
function distances(patterns: Pick<Pattern, 'values'>[], weights: number[], nominal: boolean): number {
  const totals = new Map<number, number>();
  let count = 0;
  let first = 0;
  let second = 0;
  for (const [at, { values }] of patterns.entries()) {
    const weight = weights[at] as number;
    for (const value of values) {
      count += weight;
      first += weight * value;
      second += weight * value * value;
      if (nominal) totals.set(value, (totals.get(value) ?? 0) + weight);
    }
  }
  return nominal
    ? count ** 2 - sum([...totals.values()].map((total) => total ** 2))
    : 2 * (count * second - first ** 2);
}

const disagreementOf = (values: number[], nominal: boolean): number =>
  distances([{ values }], [1], nominal) / (values.length - 1);

function alphaOf(patterns: Pattern[], weights: number[], nominal: boolean): number {
  const ratings = sum(patterns.map(({ values }, at) => values.length * (weights[at] as number)));
  const observed = sum(patterns.map(({ disagreement }, at) => disagreement * (weights[at] as number)));
  return 1 - ((ratings - 1) * observed) / distances(patterns, weights, nominal);
}

/** Marsaglia and Tsang (2000). */
function gamma(shape: number, random: () => number): number {
  if (shape === 1) return -Math.log(1 - random());
  if (shape < 1) return gamma(shape + 1, random) * (1 - random()) ** (1 / shape);
  const d = shape - 1 / 3;
  for (;;) {
    const normal = Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
    const cube = (1 + normal / Math.sqrt(9 * d)) ** 3;
    if (cube > 0 && Math.log(1 - random()) < normal ** 2 / 2 + d * (1 - cube + Math.log(cube))) return d * cube;
  }
}

/**
 * A Bayesian bootstrap of the units. An ordinary one gives [1, 1] for a few units on which everybody agreed, so half
 * a unit of disagreement is allowed for, and half a unit of agreement on each of its two values.
 */
function intervalOf(seen: Pattern[], [a, b]: [number, number], nominal: boolean): Interval {
  const prior = [
    [a, a],
    [a, b],
    [b, b],
  ].map((values) => ({ values, count: PRIOR_COUNT, disagreement: disagreementOf(values, nominal) }));
  const patterns = [...seen, ...prior];
  const random = seededRandom('krippendorff');
  const draws = Math.max(FEWEST_DRAWS, Math.min(DRAWS, Math.floor(MOST_WEIGHTS / patterns.length)));
  const alphas = Float64Array.from({ length: draws }, () =>
    alphaOf(
      patterns,
      patterns.map(({ count }) => gamma(count, random)),
      nominal,
    ),
  ).sort();
  const tail = Math.floor(0.025 * draws);
  return { low: Math.max(-1, alphas[tail] as number), high: Math.min(1, alphas[draws - 1 - tail] as number) };
}

/** `units` holds the ratings of each unit. At the ordinal and interval levels they are numbers. */
export function krippendorffAlpha(units: readonly (readonly Rating[])[], level: Level = 'nominal'): Reliability {
  const nominal = level === 'nominal';
  const pairable = units.filter(({ length }) => length > 1);
  const ratings = pairable.flat();
  const sizes = { units: pairable.length, ratings: ratings.length };
  if (ratings.length === 0) return { ...sizes, agreement: null, alpha: null, interval: null };

  const codes = codesOf(ratings, level);
  const coded = pairable.map((unit) => unit.map((rating) => codes.get(rating) as number).sort((a, b) => a - b));
  // They are sorted, so that the same ratings in any order give the same interval.
  const patterns = [...groupBy(coded, (values) => values.join())]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([, [values = [], ...others]]) => ({
      values,
      count: others.length + 1,
      disagreement: disagreementOf(values, nominal),
    }));
  const agreement = 1 - sum(patterns.map(({ values, count }) => count * disagreementOf(values, true))) / ratings.length;
  if (codes.size === 1) return { ...sizes, agreement, alpha: null, interval: null };

  const counts = patterns.map(({ count }) => count);
  const alpha = alphaOf(patterns, counts, nominal);
  const ordered = [...codes.values()];
  const { low, high } = intervalOf(patterns, [ordered[0] as number, ordered.at(nominal ? 1 : -1) as number], nominal);
  return { ...sizes, agreement, alpha, interval: { low: Math.min(low, alpha), high: Math.max(high, alpha) } };
}
