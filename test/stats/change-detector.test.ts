import { expect, test } from 'vitest';
import { seededBinomial } from '../../src/stats/binomial.ts';
import { newDetector, observe, upperBoundOfMean } from '../../src/stats/change-detector.ts';

const HOUR_MS = 3_600_000;
const failuresOf = (failures, count) => [
  { value: 1, count: failures },
  { value: 0, count: count - failures },
];

/** The hours at which a detector with a limit of 5% fires or recovers. */
function changesIn(hours, perHour, rateAt, alarmsPerYear = 1, staysArmed = false) {
  const binomial = seededBinomial(`${hours} ${perHour}`);
  const changes = [];
  let detector = newDetector(0);
  for (let hour = 1; hour <= hours; hour++) {
    const values = failuresOf(binomial(perHour, rateAt(hour)), perHour);
    const step = observe(detector, values, hour * HOUR_MS, { limit: 0.05, alarmsPerYear });
    detector = step.evidence && staysArmed ? newDetector(hour * HOUR_MS) : step.detector;
    if (step.evidence) changes.push({ hour, ...step.evidence });
  }
  return changes;
}

test.each([10, 1_000, 100_000])('at %d an hour, a rate right at the limit fires less often than allowed', (perHour) => {
  expect(changesIn(5 * 8_760, perHour, () => 0.05, 12, true).length).toBeLessThan(5 * 12);
});

test('a fault fires once and recovers once, with the figure since the change', () => {
  const [fired, recovered, ...others] = changesIn(2_000, 200, (hour) => (hour > 1_000 && hour <= 1_100 ? 0.2 : 0.02));
  expect(others).toEqual([]);
  expect(fired.hour - 1_000).toBeOneOf([1, 2]);
  expect(fired.sum / fired.count).toBeCloseTo(0.2, 1);
  expect(recovered.hour).toBeGreaterThan(1_100);
  expect(recovered.hour).toBeLessThan(1_115);
});

test('a year of silence is no evidence', () => {
  const settings = { limit: 0.05, alarmsPerYear: 52 };
  expect(observe(newDetector(0), failuresOf(1, 1), 8_760 * HOUR_MS, settings).evidence).toBeUndefined();
});

test("an upper bound holds the true mean, narrows with the values' spread, and is 1 without values", () => {
  const binomial = seededBinomial('bounds');
  const bounds = Array.from({ length: 500 }, () => upperBoundOfMean(failuresOf(binomial(200, 0.1), 200), 0.01));
  expect(bounds.filter((bound) => bound < 0.1).length).toBeLessThanOrEqual(5);
  expect(upperBoundOfMean(failuresOf(1_000, 10_000), 0.01)).toBeCloseTo(0.112, 2);
  expect(upperBoundOfMean([{ value: 0.1, count: 10_000 }], 0.01)).toBeCloseTo(0.101, 3);
  expect(upperBoundOfMean([], 0.01)).toBe(1);
});
