import { expect, test } from 'vitest';
import { correctedRate, kappaOf } from '../../src/stats/agreement.ts';
import { seededRandom } from '../../src/stats/random.ts';

const table = (truePositives, falsePositives, falseNegatives, trueNegatives) => ({
  truePositives,
  falsePositives,
  falseNegatives,
  trueNegatives,
});

test('kappa is agreement beyond chance, and undefined when there is no room for it', () => {
  expect([table(20, 5, 10, 15), table(5, 0, 0, 5), table(0, 5, 5, 0), table(9, 0, 0, 0)].map(kappaOf)).toEqual([
    expect.closeTo(0.4),
    1,
    -1,
    null,
  ]);
});

test('the corrected rate moves the labels by λ times what the judge saw beyond them', () => {
  // λ = 0.15 ÷ (1.25 × 0.58 × 0.42), and the judge passes 0.1 more of the rest than of the sample.
  expect(correctedRate(table(40, 10, 10, 40), { count: 400, passed: 240 }).rate).toBeCloseTo(0.5 + 0.1 * 0.49261, 5);
});

test('a judge that tells nothing leaves the labels alone, with an interval of some width', () => {
  expect(correctedRate(table(20, 0, 0, 0), { count: 500, passed: 500 })).toEqual({
    rate: 1,
    interval: { low: expect.closeTo(0.839), high: 1 },
  });
});

test.each([
  [0.7, 0.95, 0.3],
  [0.5, 0.9, 0.5],
  [0.9, 0.99, 0.1],
])('with a true rate of %d, the interval of 100 labels holds it', (truth, passesGood, passesBad) => {
  const random = seededRandom(`${truth}`);
  let held = 0;
  for (let draw = 0; draw < 500; draw++) {
    const [counts, others] = [[0, 0, 0, 0], { count: 1900, passed: 0 }];
    for (let at = 0; at < 2000; at++) {
      const good = random() < truth;
      const passed = random() < (good ? passesGood : passesBad);
      if (at < 100) counts[(passed ? 0 : 2) + (good ? 0 : 1)]++;
      else others.passed += Number(passed);
    }
    const { interval } = correctedRate(table(...counts), others);
    held += Number(interval.low <= truth && truth <= interval.high);
  }
  expect(held / 500).toBeGreaterThan(0.92);
});
