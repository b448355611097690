import { expect, test } from 'vitest';
import { t95, twoSidedTail } from '../../src/stats/student-t.ts';
import { clusterOf, compareUnpaired, weighClustersEqually } from '../../src/stats/unpaired.ts';

const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));
const apart = (baseline, candidate) => [
  ...baseline.map((values) => clusterOf(values, [])),
  ...candidate.map((values) => clusterOf([], values)),
];

test.each([
  [2.5, 4, 0.06676654481198814, 2.7764451051977934],
  [0.3, 7.5, 0.7723226585687781, 2.333039626864974],
  [6, 120, 2.1483038193060425e-8, 1.9799304050824402],
])("a t of %d with %d degrees has SciPy's tail and quantile", (t, degrees, tail, quantile) => {
  expect(twoSidedTail(t, degrees) / tail).toBeCloseTo(1, 8);
  expect(t95(degrees)).toBeCloseTo(quantile, 7);
});

test('the change and its error are those of refitting statsmodels without each cluster in turn', () => {
  const clusters = times(16, (i) =>
    clusterOf(
      times(i % 4, (j) => ((i * 7 + j * 3) % 11) + i),
      times((i + 1) % 3, (j) => ((i * 5 + j) % 7) + i),
    ),
  );
  const { delta, test: result } = compareUnpaired(clusters, false);
  expect(delta).toBeCloseTo(-3.4583333333333353, 9);
  expect(result.jackknifeError).toBeCloseTo(1.5264820704224258, 9);
  expect(result.standardError).toBeGreaterThanOrEqual(result.jackknifeError);
});

test('a small side that met no failure is not found better', () => {
  const baseline = times(1_000, (at) => [Number(at >= 100)]);
  expect(
    compareUnpaired(
      apart(
        baseline,
        times(10, () => [1]),
      ),
      true,
    ).test.pValue,
  ).toBeGreaterThan(0.25);
});

test('when everything passes, a drop is still not ruled out, and less so with more users', () => {
  const dropWith = (users) => {
    const side = times(users, () => [1, 1, 1]);
    return -compareUnpaired(apart(side, side), true).test.guardedInterval.low;
  };
  expect(dropWith(20)).toBeGreaterThan(0.1);
  expect(dropWith(2_000)).toBeLessThan(0.002);
});

test('repeating the traces of the same users adds no certainty', () => {
  const errorWith = (repeats) => {
    const side = (shift) => times(12, (user) => times(repeats, () => user + shift));
    return compareUnpaired(apart(side(0), side(1)), false).test.standardError;
  };
  expect(errorWith(100)).toBeCloseTo(errorWith(1), 9);
});

test('users on both sides are their own control', () => {
  const before = times(30, (user) => [user * 10, user * 10 + 1]);
  const after = before.map((values, user) => values.map((value) => value + 3 + (user % 2)));
  const together = before.map((values, user) => clusterOf(values, after[user]));
  expect(compareUnpaired(together, false).test.pValue).toBeLessThan(0.001);
  expect(compareUnpaired(apart(before, after), false).test.pValue).toBeGreaterThan(0.5);
});

test('one user with most of the traffic leaves no test, unless each user counts once', () => {
  const side = [times(500, () => 0), ...times(99, () => [1])];
  expect(compareUnpaired(apart(side, side), true).test).toBeUndefined();
  expect(compareUnpaired(weighClustersEqually(apart(side, side)), true)).toMatchObject({
    baseline: { mean: 0.99 },
    test: { degreesOfFreedom: 99 },
  });
});
