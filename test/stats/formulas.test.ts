import { expect, test } from 'vitest';
import { holm } from '../../src/stats/holm.ts';
import { mcNemar } from '../../src/stats/mcnemar.ts';
import { meanInterval } from '../../src/stats/mean-interval.ts';
import { nearestRank } from '../../src/stats/nearest-rank.ts';
import { passAllK, passAtK } from '../../src/stats/pass-at-k.ts';
import { itemsNeeded, minDetectableDelta } from '../../src/stats/power.ts';
import { seededRandom } from '../../src/stats/random.ts';

const near = (value, digits = 3) => expect.closeTo(value, digits);

test("Holm's adjustment keeps the order given, never reverses two p-values, and stops at 1", () => {
  expect(holm([0.01, 0.04, 0.03])).toEqual([near(0.03), near(0.06), near(0.06)]);
  expect(holm([0.9, 0.6])).toEqual([1, 1]);
});

test('a nearest-rank percentile is one of the values', () => {
  const hundred = Array.from({ length: 100 }, (_, at) => at + 1);
  expect([0, 0.07, 0.5, 0.951, 1].map((q) => nearestRank(hundred, q))).toEqual([1, 7, 50, 96, 100]);
  expect(nearestRank([], 0.5)).toBeNull();
});

test('pass@k and pass^k are estimated from all the trials, and unknown with fewer than k', () => {
  expect([passAtK(5, 3, 2), passAllK(5, 3, 2)]).toEqual([near(0.9), near(0.3)]);
  expect([passAtK(5, 0, 2), passAtK(5, 4, 2), passAllK(5, 1, 3)]).toEqual([0, 1, 0]);
  expect([passAtK(1, 1, 2), passAllK(1, 1, 2)]).toEqual([null, null]);
});

test("McNemar's p-value is exact, up to a million changed pairs", () => {
  expect([mcNemar(8, 1), mcNemar(0, 5), mcNemar(0, 0), mcNemar(3, 4)]).toEqual([
    near(20 / 512, 12),
    near(1 / 16, 12),
    1,
    1,
  ]);
  expect(mcNemar(501_000, 499_000)).toBeCloseTo(0.045608, 6);
});

test("a pass rate has Wilson's interval", () => {
  expect(meanInterval({ n: 20, mean: 1, variance: 0, binary: true })).toEqual({ low: near(0.839), high: 1 });
  expect(meanInterval({ n: 10, mean: 0.5, variance: 0.25, binary: true })).toEqual({
    low: near(0.2366),
    high: near(0.7634),
  });
  expect(meanInterval({ n: 0, mean: 0, variance: 0, binary: true })).toEqual({ low: 0, high: 1 });
});

test.each([5, 20, 100])('the interval of %i graded scores holds the true mean though failures are rare', (n) => {
  const random = seededRandom(`coverage ${n}`);
  const held = Array.from({ length: 2000 }).filter(() => {
    const scores = Array.from({ length: n }, () => (random() < 0.05 ? 0 : 0.9));
    const mean = scores.reduce((sum: number, score) => sum + score, 0) / n;
    const { low, high } = meanInterval({ n, mean, variance: mean * (0.9 - mean), binary: false });
    return low <= 0.855 && 0.855 <= high;
  });
  expect(held.length / 2000).toBeGreaterThan(0.94);
});

test('identical scores on a few items do not claim that a small change would have shown', () => {
  const detectable = (units) => minDetectableDelta({ units, delta: 0, variance: 0 });
  expect([4, 20, 100].map(detectable)).toEqual([null, near(0.28, 2), near(0.07, 2)]);
});

test('the items needed for a change are the fewest that can detect it', () => {
  const observed = { delta: -0.02, variance: 1 / 9 };
  const units = itemsNeeded(observed, 0.03);
  expect(minDetectableDelta({ ...observed, units })).toBeLessThanOrEqual(0.03);
  expect(minDetectableDelta({ ...observed, units: units - 1 })).toBeGreaterThan(0.03);
});

test('a seed decides the random numbers, which spread evenly from 0 to 1', () => {
  const draw = (seed) => Array.from({ length: 10_000 }, seededRandom(seed));
  expect(draw('a')).toEqual(draw('a'));
  expect(draw('a')).not.toEqual(draw('b'));
  const sorted = draw('a').sort((a, b) => a - b);
  expect([0, 0.25, 0.5, 1].map((q) => nearestRank(sorted, q))).toEqual([0, 0.25, 0.5, 1].map((q) => near(q, 1.5)));
});
