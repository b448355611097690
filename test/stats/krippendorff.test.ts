import { expect, test } from 'vitest';
import { krippendorffAlpha } from '../../src/stats/krippendorff.ts';
import { seededRandom } from '../../src/stats/random.ts';

/** The example of Krippendorff's "Computing Krippendorff's Alpha-Reliability" (2011), a unit at a time. */
const EXAMPLE = '111 2232 3333 3333 2222 1234 4444 1121 2222 555 11 3'.split(' ').map((unit) => [...unit].map(Number));

// The figures are those of the Python package krippendorff.
test.each([
  ['nominal', 0.743421052631579],
  ['ordinal', 0.8153875037548814],
  ['interval', 0.8491071428571428],
])('the %s alpha of the published example', (level, alpha) => {
  expect(krippendorffAlpha(EXAMPLE, level)).toMatchObject({ units: 11, ratings: 40, alpha: expect.closeTo(alpha, 12) });
});

test('the order of units and of their ratings changes nothing', () => {
  expect(krippendorffAlpha(EXAMPLE.toReversed().map((unit) => unit.toReversed()))).toEqual(krippendorffAlpha(EXAMPLE));
});

test('there is no alpha without pairs or without variation', () => {
  expect(krippendorffAlpha([['a'], []])).toEqual({
    units: 0,
    ratings: 0,
    agreement: null,
    alpha: null,
    interval: null,
  });
  expect(krippendorffAlpha([['a', 'a'], ['b']])).toMatchObject({ agreement: 1, alpha: null, interval: null });
});

test('full agreement on a few units leaves room for doubt', () => {
  const { alpha, interval } = krippendorffAlpha([
    [1, 1],
    [0, 0],
    [1, 1],
    [0, 0],
    [1, 1],
  ]);
  expect([alpha, interval.high]).toEqual([1, 1]);
  expect(interval.low).toBeLessThan(0.4);
});

test('the interval holds the true alpha about 95% of the time', () => {
  const random = seededRandom('coverage');
  // Two or three raters, who each get a fair coin right nine times in ten.
  const truth = 1 - (2 * 0.9 * 0.1) / 0.5;
  const unit = (coin) => Array.from({ length: random() < 0.5 ? 2 : 3 }, () => Number(random() < 0.9 === coin));
  const intervals = Array.from({ length: 100 }, () => {
    return krippendorffAlpha(Array.from({ length: 40 }, () => unit(random() < 0.5))).interval;
  });
  expect(intervals.filter(({ low, high }) => low <= truth && truth <= high).length).toBeGreaterThanOrEqual(90);
  expect(Math.max(...intervals.map(({ low, high }) => high - low))).toBeLessThan(0.55);
});
