import { expect, test } from 'vitest';
import { anytimeInterval, isShownAbove, isShownBelow, spreadBounds } from '../../src/stats/confidence-sequence.ts';
import { shuffled } from '../../src/stats/shuffle.ts';

const range = { low: -1, high: 1 };
const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));
const sum = (units, term) => units.reduce((all, unit) => all + term(unit), 0);
const sizeOf = ({ size = 1 }) => size;
const weightOf = (unit) => unit.weight ?? sizeOf(unit);
const meanOf = (units) => sum(units, (unit) => weightOf(unit) * unit.value) / sum(units, weightOf);
const flips = (count, worse, better) => times(count, (at) => ({ value: at < worse ? -1 : +(at < worse + better) }));

function prefixOf(units, seed, count) {
  const random = units.filter(({ chosen }) => !chosen);
  const draws = [...units.filter(({ chosen }) => chosen), ...shuffled(random, `${seed}`, sizeOf)];
  return { draws: draws.slice(0, count), totalSize: sum(units, sizeOf), range };
}

const POPULATIONS = {
  'pass/fail changes': flips(200, 40, 20),
  'rare large drops among small gains': times(200, (at) => ({ value: at < 6 ? -1 : 0.03 })),
  'large clusters that fall, and small ones that rise': times(200, (at) =>
    at < 10 ? { value: -0.8, size: 30 } : { value: 0.5, size: 1 + (at % 3) },
  ),
  'skipped items': times(200, (at) => ({ value: at % 4 ? 1 : -1, size: 2, weight: at % 4 ? at % 2 : 2 })),
  'the worst items put first': flips(200, 40, 40).map((unit, at) => ({ ...unit, chosen: at < 30 })),
};

test.each(Object.entries(POPULATIONS))('with %s, each bound is wrong less often than allowed', (_, units) => {
  const mean = meanOf(units);
  const error = Math.sqrt(sum(units, (unit) => (weightOf(unit) * (unit.value - mean)) ** 2)) / sum(units, weightOf);
  const largest = Math.max(...units.map(sizeOf));
  const wrong = { above: 0, below: 0, interval: 0, error: 0 };
  for (let seed = 0; seed < 200; seed++) {
    // What was once shown stays shown, so a late look stands for all the earlier ones.
    const late = prefixOf(units, seed, 150);
    const { low, high } = anytimeInterval(late, 0.1);
    wrong.above += +isShownAbove(late, mean, 0.1);
    wrong.below += +isShownBelow(late, mean, 0.1);
    wrong.interval += +(mean < low || mean > high);
    wrong.error += +(spreadBounds(late, 0.1, largest).standardError < error);
  }
  expect(Math.max(...Object.values(wrong))).toBeLessThanOrEqual(20);
});

test('a drop of 17 points in 1,319 items is mostly shown to be significant within 180', () => {
  const units = flips(1319, 306, 79);
  const shown = times(100, (seed) => {
    const prefix = prefixOf(units, seed, 180);
    return isShownBelow(prefix, -1.96 * spreadBounds(prefix, 0.002).standardError, 0.008);
  });
  expect(shown.filter(Boolean).length).toBeGreaterThan(50);
});

test('what the rest cannot change is certain, and a tie is not shown', () => {
  const prefix = { draws: times(6, () => ({ value: 1 })), totalSize: 10, range: { low: 0, high: 1 } };
  expect(isShownAbove(prefix, 0.59, 0)).toBe(true);
  expect(isShownAbove(prefix, 0.6, 0)).toBe(false);
  expect(isShownBelow(prefix, 1, 0.5)).toBe(false);
  expect(anytimeInterval(prefix, 0)).toEqual({ low: 0.6, high: 1 });
});

test('an interval starts as the whole range and ends as the mean', () => {
  const units = flips(50, 20, 5);
  expect(anytimeInterval(prefixOf(units, 1, 0), 0.05)).toEqual(range);
  expect(anytimeInterval(prefixOf(units, 1, 50), 0.05)).toEqual({
    low: expect.closeTo(-0.3),
    high: expect.closeTo(-0.3),
  });
});

test('values outside the range, and more draws than units, are refused', () => {
  expect(() => isShownAbove({ draws: [{ value: 2 }], totalSize: 5, range }, 0, 0.01)).toThrow('not between');
  expect(() => isShownAbove({ draws: flips(3, 1, 1), totalSize: 2, range }, 0, 0.01)).toThrow('More was drawn');
});

test('a shuffle follows its seed, and draws in proportion to size', () => {
  const numbers = times(20, (at) => at);
  expect(shuffled(numbers, 'a')).toEqual(shuffled(numbers, 'a'));
  expect(shuffled(numbers, 'a')).not.toEqual(shuffled(numbers, 'b'));
  const orders = times(2000, (seed) => shuffled([0, 1, 3], `${seed}`, (size) => size).join());
  expect(new Set(orders)).toEqual(new Set(['3,1,0', '1,3,0']));
  expect(orders.filter((order) => order === '3,1,0').length / 2000).toBeCloseTo(0.75, 1);
});
