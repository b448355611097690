// How well a judge's passes and failures agree with human labels.
import { type Interval, normalInterval } from './interval.ts';
import { cohensKappa } from './kappa.ts';
import { meanInterval } from './mean-interval.ts';

/** "Positive" is a pass by the judge, and "true" that the person agreed. */
export interface Confusion {
  truePositives: number;
  falsePositives: number;
  falseNegatives: number;
  trueNegatives: number;
}

export const sizeOf = (c: Confusion): number => c.truePositives + c.falsePositives + c.falseNegatives + c.trueNegatives;

export const kappaOf = (c: Confusion): number | null =>
  cohensKappa([
    [c.truePositives, c.falsePositives],
    [c.falseNegatives, c.trueNegatives],
  ]);

/**
 * PPI++ (Angelopoulos, Duchi and Zrnic 2023): the pass rate that people would give, from their labels on a random
 * sample and the judge's on `others` too. λ weighs the judge by how much it tells, so a useless one does no harm.
 */
export function correctedRate(
  sample: Confusion,
  others: { count: number; passed: number },
): { rate: number; interval: Interval } | null {
  const n = sizeOf(sample);
  const N = others.count;
  if (n === 0) return null;
  const human = (sample.truePositives + sample.falseNegatives) / n;
  const judge = (sample.truePositives + sample.falsePositives) / n;
  const rest = N > 0 ? others.passed / N : 0;
  const pooled = (judge * n + others.passed) / (n + N);
  const spread = (share: number): number => share * (1 - share);
  const covariance = sample.truePositives / n - human * judge;
  const lambda =
    N > 0 && spread(pooled) > 0 ? Math.min(Math.max(covariance / ((1 + n / N) * spread(pooled)), 0), 1) : 0;
  // When the judge has no weight, Wilson's interval covers better than the normal one and never has zero width.
  if (lambda === 0) return { rate: human, interval: meanInterval({ n, mean: human, variance: 0, binary: true }) };

  const rate = Math.min(Math.max(human + lambda * (rest - judge), 0), 1);
  const residual = spread(human) - 2 * lambda * covariance + lambda ** 2 * spread(judge);
  // A sample may have met none of the judge's mistakes, so one more of each kind is allowed for.
  const variance = (lambda ** 2 * spread(rest)) / N + (residual + (2 * lambda ** 2) / n) / n;
  return { rate, interval: normalInterval(rate, Math.sqrt(variance), { low: 0, high: 1 }) };
}

/**
 * `correctedRate` for the very scores that the sample came from. Only `others` are unknown, so their rate lies between
 * all of those failing and all passing. When every score has a label, it is exact.
 */
export function populationRate(
  sample: Confusion,
  others: { count: number; passed: number },
): { rate: number; interval: Interval } | null {
  const estimate = correctedRate(sample, others);
  if (!estimate) return null;
  const passes = sample.truePositives + sample.falseNegatives;
  const population = sizeOf(sample) + others.count;
  const possible = (rate: number): number =>
    Math.min(Math.max(rate, passes / population), (passes + others.count) / population);
  const { rate, interval } = estimate;
  return { rate: possible(rate), interval: { low: possible(interval.low), high: possible(interval.high) } };
}
