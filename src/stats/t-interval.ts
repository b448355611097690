import type { Interval } from './interval.ts';
import { t95 } from './student-t.ts';

/**
 * The 95% interval of a mean on a scale with no known ends. `deviation` is the population standard deviation.
 * Values that are all equal say nothing of their spread, so they have no interval.
 */
export function tInterval(n: number, mean: number, deviation: number): Interval | null {
  if (n < 2 || deviation <= 0) return null;
  const margin = (t95(n - 1) * deviation) / Math.sqrt(n - 1);
  return { low: mean - margin, high: mean + margin };
}
