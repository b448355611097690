import { type Interval, normalInterval, Z_95 } from './interval.ts';

export interface ScoreMoments {
  /** May be an effective size, and so fractional. */
  n: number;
  mean: number;
  /** The population variance of the scores. Not read when `binary`. */
  variance: number;
  /** Every score is 0 or 1. */
  binary: boolean;
}

/**
 * The 95% interval of a mean of 0–1 scores: Wilson's for pass/fail, else Agresti–Coull's idea of adding about two 0s
 * and two 1s to the sample. Both allow for failures that a small sample has not yet met, so neither has zero width.
 */
export function meanInterval({ n, mean, variance, binary }: ScoreMoments): Interval {
  if (n <= 0) return { low: 0, high: 1 };
  const added = Z_95 ** 2;
  const size = n + added;
  const centre = (n * mean + added / 2) / size;
  const spread = binary
    ? (n * mean * (1 - mean) + added / 4) / size
    : (n * (variance + mean ** 2) + added / 2) / size - centre ** 2;
  const { low, high } = normalInterval(centre, Math.sqrt(spread / size), { low: 0, high: 1 });
  // At a mean of 0 or 1 Wilson's bound is the mean itself, which rounding can miss.
  return { low: mean <= 0 ? 0 : low, high: mean >= 1 ? 1 : high };
}
