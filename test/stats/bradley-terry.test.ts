import { expect, test } from 'vitest';
import { rateContenders } from '../../src/stats/bradley-terry.ts';

/** Each match is [first, second, wins, ties, losses]. The items that are left over were not compared. */
function rate(contenders, matches, items = 20, weights = new Float64Array(items).fill(1)) {
  const scoresOf = (wins, ties, losses) =>
    Float64Array.from(weights, (_, at) =>
      at < wins ? 1 : at < wins + ties ? 0.5 : at < wins + ties + losses ? 0 : Number.NaN,
    );
  return rateContenders({
    contenders,
    weights,
    matches: matches.map(([first, second, ...record]) => ({ first, second, scores: scoresOf(...record) })),
  });
}

const widthOf = ({ winRateInterval: { low, high } }) => high - low;

test('the strengths are those of choix 0.4.1, given the same tie between every two', () => {
  const { ratings } = rate(4, [
    [0, 1, 12, 4, 4],
    [0, 2, 9, 2, 3],
    [1, 2, 7, 6, 7],
    [1, 3, 15, 0, 5],
    [2, 3, 4, 1, 3],
  ]);

  expect(ratings.map(({ strength }) => strength)).toEqual(
    [0.76807529, 0.04919004, -0.09995122, -0.71731411].map((value) => expect.closeTo(value, 6)),
  );
});

test('two contenders get the Clopper–Pearson interval', () => {
  const [{ winRateInterval }] = rate(2, [[0, 1, 60, 0, 40]], 100).ratings;

  expect(winRateInterval).toEqual({ low: expect.closeTo(0.497, 1.7), high: expect.closeTo(0.697, 1.7) });
});

test('one that wins everything has a finite rating, no upper bound, and room for doubt', () => {
  const { ratings } = rate(
    3,
    [
      [0, 1, 10, 0, 0],
      [0, 2, 10, 0, 0],
      [1, 2, 10, 0, 0],
    ],
    10,
  );

  expect(ratings[0].strength).toSatisfy(Number.isFinite);
  expect(ratings[0].strengthInterval.high).toBe(Infinity);
  expect(ratings[0].winRateInterval).toEqual({ low: expect.closeTo(0.69, 1), high: 1 });
  expect(ratings[2]).toMatchObject({ strengthInterval: { low: -Infinity }, winRateInterval: { low: 0 } });
});

test('four straight wins do not settle a match, and eight do', () => {
  const zOf = (wins) => {
    const { ratings, gapErrors } = rate(2, [[0, 1, wins, 0, 0]], wins);
    return (ratings[0].winRate - ratings[1].winRate) / gapErrors[0][1];
  };

  expect(zOf(4)).toBeLessThan(1.96);
  expect(zOf(8)).toBeGreaterThan(1.96);
});

test('items are the unit, so more opponents on the same items are no more evidence', () => {
  const [againstOne] = rate(2, [[0, 1, 12, 0, 8]]).ratings;
  const [againstFour] = rate(
    5,
    [1, 2, 3, 4].map((other) => [0, other, 12, 0, 8]),
  ).ratings;

  expect(widthOf(againstFour)).toBeCloseTo(widthOf(againstOne), 2);
});

test('an item counts by its weight, on whatever scale', () => {
  const winRateWith = (scale) => rate(2, [[0, 1, 1, 0, 1]], 2, Float64Array.of(3 * scale, scale)).ratings[0].winRate;

  expect([winRateWith(1), winRateWith(1000)]).toEqual([expect.closeTo(2 / 3, 6), expect.closeTo(2 / 3, 6)]);
});
