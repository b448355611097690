import { expect, test } from 'vitest';
import { bestCaseOf } from '../../src/features/arenas/best-case.ts';
import { checkCriteria } from '../../src/features/arenas/criteria.ts';
import { decideDrops } from '../../src/features/arenas/drop-rule.ts';
import { measure } from '../../src/features/arenas/figures.ts';
import { seededRandom } from '../../src/stats/random.ts';
import { shuffled } from '../../src/stats/shuffle.ts';

const positions = Array.from({ length: 400 }, (_, at) => at);
const cases = new Map(positions.map((position) => [position, { weight: 1, tags: [] }]));
const call = (position, fields) => ({ position, failed: false, hasResult: true, latency: 100, cost: 0.001, ...fields });

/** Each model is right on a share of the cases, evenly spread, and has run `ran` of them. */
function dropped(models, { weights = { accuracy: 1 }, pairwise = false, ...criteria } = {}) {
  const progress = Object.entries(models).map(([key, { accuracy, ran = 400, was, stopReason = null, ...fields }]) => {
    const scoreAt = (at) => Math.floor((at + 1) * accuracy + 1e-9) - Math.floor(at * accuracy + 1e-9);
    const counted = positions.slice(0, ran).map((at) => [call(at, { score: scoreAt(at), ...fields })]);
    return { key, card: null, stopReason, dropReason: was ?? null, counted };
  });
  const named = Object.entries(weights).map(([name, value]) => ({ name, value }));
  const contest = { models: progress, cases, pairwise, criteria: checkCriteria({ ...criteria, weights: named }) };
  return Object.fromEntries(decideDrops(contest));
}

test('a model far behind is dropped, and one that is close stays', () => {
  const at = (accuracy) => ({ accuracy, ran: 60 });
  expect(dropped({ best: at(0.9), close: at(0.85), poor: at(0.4) })).toEqual({
    poor: expect.stringContaining('ranks below best'),
  });
});

test('a model that would be too close to call stays to the end', () => {
  expect(dropped({ best: { accuracy: 0.5 }, close: { accuracy: 0.48, ran: 399 } })).toEqual({});
});

test.each([
  ['goes over a limit', { cost: 1 }],
  ['stops', { ran: 200, stopReason: 'Its provider is down.' }],
])('a dropped model is put back when the leader %s', (_, leader) => {
  const poor = { accuracy: 0.4, ran: 60, was: 'It was behind.' };
  const criteria = { constraints: { maxCostPer1kCallsUsd: 5 } };
  expect(dropped({ leader: { accuracy: 0.9 }, poor }, criteria)).toHaveProperty('poor');
  expect(dropped({ leader: { accuracy: 0.9, ...leader }, poor }, criteria)).toEqual({});
});

test('a cheap model stays if its price can make up for its accuracy', () => {
  const models = { dear: { accuracy: 0.9, cost: 0.01 }, cheap: { accuracy: 0.4, ran: 100 } };
  expect(dropped(models, { weights: { accuracy: 0.6, cost: 0.4 } })).toEqual({});
  expect(dropped(models, { weights: { accuracy: 0.9, cost: 0.1 } })).toHaveProperty('cheap');
});

test('a lead in cost counts only if no third model can stretch its scale', () => {
  const models = { cheap: { accuracy: 0.8 }, dear: { accuracy: 0.8, cost: 0.01, ran: 100 } };
  const weights = { accuracy: 1, cost: 1 };
  const third = { accuracy: 0.1, ran: 20, was: 'It was behind.' };
  expect(dropped(models, { weights })).toHaveProperty('dear');
  expect(dropped({ ...models, third }, { weights })).not.toHaveProperty('dear');
  expect(dropped({ ...models, third }, { weights, scales: [{ name: 'cost', target: 10 }] })).toHaveProperty('dear');
});

test.each([
  [{ minAccuracy: 0.8 }, {}, 'accuracy'],
  [{ maxErrorRate: 0.1 }, { failed: true }, 'error rate'],
  [{ maxCostPer1kCallsUsd: 0.5 }, {}, 'cost'],
  [{ maxCostPer1kCallsUsd: 0.5 }, {}, 'over 0.5 USD.'],
  [{ maxCostPer1kCallsUsd: 5 }, { cost: null }, 'not known'],
  [{ maxLatencyP95Ms: 50 }, {}, 'p95 latency'],
  [{ maxLatencyP95Ms: 50 }, {}, 'over 50 ms.'],
  [{ allowUnknownCard: false }, {}, 'no model card'],
])('a model that is sure to break %j is dropped', (constraints, fields, words) => {
  expect(dropped({ only: { accuracy: 0.5, ran: 80, ...fields } }, { constraints }).only).toContain(words);
});

test("a scorer's own metric may be as good as can be, and a win rate lets nothing be dropped", () => {
  const models = { best: { accuracy: 0.9, metrics: { style: 1 } }, poor: { accuracy: 0.1, ran: 100 } };
  expect(dropped(models, { weights: { accuracy: 1, style: 1 } })).toEqual({});
  expect(dropped(models, { weights: { accuracy: 9, style: 1 } })).toHaveProperty('poor');
  expect(dropped(models, { weights: { accuracy: 9, win_rate: 1 }, pairwise: true })).toEqual({});
});

test('with weights, trials, failures and long tails, a best case is too pessimistic less often than allowed', () => {
  const random = seededRandom('calls');
  const few = positions.slice(0, 120);
  const weighted = new Map(few.map((position) => [position, { weight: position % 4 ? 1 : 5, tags: [] }]));
  const trial = (at) =>
    call(at, { failed: random() < 0.2, score: +(at % 4 === 0), latency: 1 / random(), cost: 1 / random() });
  const all = few.map((at) => [trial(at), trial(at)]);
  const { values } = measure(all.flat(), weighted, false).figures;
  const directions = { accuracy: false, reliability: false, cost: true, latency_p50: true, latency_p95: true };
  for (const [name, lowerIsBetter] of Object.entries(directions)) {
    const wrong = positions.slice(0, 60).filter((seed) => {
      const best = bestCaseOf(
        shuffled(all, `${seed}`, ([{ position }]) => weighted.get(position).weight).slice(0, 80),
        weighted,
        { measure: name, lowerIsBetter },
        0.1,
      );
      return lowerIsBetter ? best > values[name] : best < values[name];
    });
    expect(wrong.length, name).toBeLessThanOrEqual(6);
  }
});
