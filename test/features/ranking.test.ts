import { expect, test } from 'vitest';
import { checkCriteria } from '../../src/features/arenas/criteria.ts';
import { rank } from '../../src/features/arenas/ranking.ts';
import { normalPValue } from '../../src/stats/ranks.ts';

/** Models by key, each with its figures, on `n` cases over which any two differ at random. */
function ranked(models, { weights = { accuracy: 1 }, n = 100, ...criteria } = {}) {
  const entries = Object.entries(models).map(([key, { card = null, unscored = 0, lowestAccuracy, ...values }]) => ({
    ...{ key, card, unscored, values, attempted: n, completed: n, droppedOut: false, stopReason: null },
    lowestAccuracy: lowestAccuracy ?? values.accuracy,
  }));
  const pairs = entries.flatMap((a, at) =>
    entries
      .slice(at + 1)
      .map((b) => ({ keys: [a.key, b.key], n, delta: a.values.accuracy - b.values.accuracy, variance: 0.25 })),
  );
  const named = Object.entries(weights).map(([name, value]) => ({ name, value }));
  const ranking = rank({ cases: n, rankedCases: n, entries, pairs }, checkCriteria({ ...criteria, weights: named }));
  return {
    ...ranking,
    order: ranking.standings.map(({ key }) => key).join(' '),
    of: Object.fromEntries(ranking.standings.map((one) => [one.key, one])),
  };
}

test('min-max is over the eligible models, and a target of latency leaves what is left of it', () => {
  const { of } = ranked(
    {
      a: { accuracy: 0.9, cost: 10, latency: 500 },
      b: { accuracy: 0.8, cost: 4, latency: 2000 },
      toy: { accuracy: 0.1, cost: 1, latency: 1 },
    },
    {
      weights: { accuracy: 2, cost: 1, latency: 1 },
      scales: [{ name: 'latency', target: 1000 }],
      constraints: { minAccuracy: 0.8 },
    },
  );
  expect([of.a.composite, of.b.composite, of.toy]).toMatchObject([
    expect.closeTo(0.575),
    expect.closeTo(0.65),
    { status: 'DISQUALIFIED', rank: null, composite: null },
  ]);
});

test('the tie-breaker follows its direction', () => {
  expect(
    ranked({ dear: { accuracy: 0.9, cost: 9 }, thrifty: { accuracy: 0.9, cost: 1 } }, { tieBreaker: 'cost' }).order,
  ).toBe('thrifty dear');
});

test('an unpriced model neither wins by it nor passes a limit on cost', () => {
  const models = { mystery: { accuracy: 0.9 }, priced: { accuracy: 0.85, cost: 5 } };
  expect(ranked(models, { weights: { accuracy: 1, cost: 1 } }).order).toBe('priced mystery');
  expect(ranked(models, { constraints: { maxCostPer1kCallsUsd: 10 } }).of.mystery.violations).toEqual([
    expect.stringContaining('not known'),
  ]);
});

test('unscored results are named, and cannot carry a model over a minimum', () => {
  const { of, notes } = ranked(
    { a: { accuracy: 1, lowestAccuracy: 0.5, unscored: 50 } },
    { constraints: { minAccuracy: 0.9 } },
  );
  expect([of.a.status, notes]).toEqual([
    'DISQUALIFIED',
    [expect.stringContaining('could not score some results of a (50)')],
  ]);
});

test('cards are checked under any of their spellings, and an unknown one only warns', () => {
  const constraints = { requiredFeatures: ['tools'], requiredPrivacy: ['zdr'], minContextTokens: 1000 };
  const { of } = ranked(
    {
      fits: {
        accuracy: 1,
        card: { features: ['function_calling'], privacy: { zero_data_retention: true }, context_tokens: 1000 },
      },
      lacks: { accuracy: 1, card: { privacy: { zdr: false }, context_tokens: 999 } },
      unknown: { accuracy: 1 },
    },
    { constraints },
  );
  expect([of.fits.status, of.lacks.violations.length, of.unknown.status, of.unknown.warnings.length]).toEqual([
    'RANKED',
    3,
    'RANKED',
    1,
  ]);
});

test('rank ranges, and the cases that would settle a close call', () => {
  const models = {
    a: { accuracy: 0.9, cost: 9, latency: 1 },
    b: { accuracy: 0.85, cost: 1, latency: 1 },
    c: { accuracy: 0.4, cost: 2, latency: 1 },
  };
  const close = ranked(models);
  expect(
    close.standings.map(({ rankRange, paretoOptimal }) => [rankRange.best, rankRange.worst, paretoOptimal]),
  ).toEqual([
    [1, 2, true],
    [1, 2, true],
    [3, 3, false],
  ]);
  expect([close.tooClose, close.casesNeeded]).toEqual([true, 785]);
  expect(ranked(models, { n: close.casesNeeded }).tooClose).toBe(false);
  expect(normalPValue(1.959964)).toBeCloseTo(0.05, 6);
});
