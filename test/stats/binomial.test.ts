import { expect, test } from 'vitest';
import { seededBinomial } from '../../src/stats/binomial.ts';

const DRAWS = 200_000;

/** P(X ≤ k) for every k, from the ratio of neighbouring terms. */
function exactDistribution(trials, chance) {
  let [logMass, below] = [trials * Math.log1p(-chance), 0];
  return Array.from({ length: trials + 1 }, (_, k) => {
    below += Math.exp(logMass);
    logMass += Math.log(((trials - k) * chance) / ((k + 1) * (1 - chance)));
    return below;
  });
}

test.each([
  [1, 0.3],
  [19, 0.5],
  [20, 0.5],
  [40, 0.75],
  [1_000, 0.0099],
  [1_000, 0.01],
  [1_000, 0.999],
  [100_000, 0.01024],
  [100_000, 0.5],
])('%d trials at %d follow the exact distribution', (trials, chance) => {
  const binomial = seededBinomial('exact');
  const counts = new Array(trials + 1).fill(0);
  for (let draw = 0; draw < DRAWS; draw++) counts[binomial(trials, chance)]++;
  let [below, widestGap] = [0, 0];
  for (const [k, exact] of exactDistribution(trials, chance).entries()) {
    below += counts[k];
    widestGap = Math.max(widestGap, Math.abs(below / DRAWS - exact));
  }
  expect(below).toBe(DRAWS);
  // Kolmogorov and Smirnov's bound at the 0.1% level.
  expect(widestGap).toBeLessThan(1.95 / Math.sqrt(DRAWS));
});

test('what is certain is not left to chance', () => {
  const binomial = seededBinomial('certain');
  expect([binomial(500, 0), binomial(500, 1), binomial(0, 0.4)]).toEqual([0, 500, 0]);
});
