import { expect, test } from 'vitest';
import { cohensKappa } from '../../src/stats/kappa.ts';

test('kappa is the agreement beyond chance, for any number of categories', () => {
  // Observed 0.7 and chance 0.5; then observed 0.7 and chance 0.41.
  expect(
    cohensKappa([
      [20, 5],
      [10, 15],
    ]),
  ).toBeCloseTo(0.4, 12);
  expect(
    cohensKappa([
      [88, 14, 18],
      [10, 40, 10],
      [2, 6, 12],
    ]),
  ).toBeCloseTo(0.29 / 0.59, 12);
});

test('kappa is undefined when both raters always give one answer, or there are no pairs', () => {
  expect([cohensKappa([[7]]), cohensKappa([])]).toEqual([null, null]);
});
