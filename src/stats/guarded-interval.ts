import { type Interval, normalInterval } from './interval.ts';

/**
 * The 95% interval of a mean difference of 0–1 scores, after adding one difference of +1 and one of −1. A bootstrap
 * can only redraw changes that it has seen; this also allows for those a small sample missed. For pass/fail scores it
 * is the Bonett–Price interval. `n` may be an effective size, and `variance` is the population variance.
 */
export function guardedInterval(n: number, delta: number, variance: number): Interval {
  const size = n + 2;
  const centre = (n * delta) / size;
  const spread = (n * (variance + delta ** 2) + 2) / size - centre ** 2;
  return normalInterval(centre, Math.sqrt(spread / size), { low: -1, high: 1 });
}
