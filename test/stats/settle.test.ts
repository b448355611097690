import { expect, test } from 'vitest';
import { adjustPValues, compareValues } from '../../src/features/comparisons/pairs.ts';
import { minimumCheck } from '../../src/features/releases/rules/minimum.ts';
import { meanCheck, nonInferiorityCheck } from '../../src/features/releases/rules/paired-checks.ts';
import { CHANGES, largestUnitSize, orderItems, prefixOf, SCORES } from '../../src/stats/item-order.ts';
import { concludeComparison, planComparison, resampleSlice, SLICES } from '../../src/stats/paired.ts';
import { seededRandom } from '../../src/stats/random.ts';
import { RISK, risksAmong, settleMinimum, settleRegression } from '../../src/stats/settle.ts';

const range = (count) => Array.from({ length: count }, (_, at) => at);
const ITEMS = 240;
const SHUFFLES = 25;
const LOOKS = [30, 80, 160, 230];

const stats = {
  async comparePairs(pairs) {
    const plan = planComparison(pairs);
    return concludeComparison(
      plan,
      range(SLICES).map((slice) => resampleSlice({ plan, slice })),
    );
  },
};

/** A dataset and a policy. Most changes are small, so that the full run's verdict is close. */
function caseOf(nth) {
  const random = seededRandom(`case ${nth}`);
  const pick = (...choices) => choices[Math.floor(random() * choices.length)];
  const drift = pick(-0.3, -0.1, -0.06, -0.04, -0.02, 0, 0.02, 0.3);
  const clusterSize = pick(1, 1, 4);
  const weighted = pick(false, false, true);
  const graded = pick(false, true);
  const pairs = range(ITEMS).map((position) => {
    const baseline = graded ? random() : Number(random() < 0.55);
    const flips = random() < 0.05 + (drift < 0 === (baseline === 1) ? 2 * Math.abs(drift) : 0);
    const moved = Math.min(1, Math.max(0, baseline + drift + 0.6 * (random() - 0.5)));
    const candidate = graded ? moved : flips ? 1 - baseline : baseline;
    return { position, weight: weighted ? pick(0.5, 1, 3) : 1, baseline, candidate };
  });
  // The worst items come first, and share their clusters.
  pairs.sort((a, b) => a.candidate - a.baseline - (b.candidate - b.baseline));
  for (const [at, pair] of pairs.entries()) pair.position = at;
  const rule = {
    max_delta: pick(undefined, undefined, -0.03),
    non_inferiority_margin: pick(undefined, 0.03, 0.1),
    adjust: pick('none', 'holm'),
  };
  return { pairs, clusterSize, rule, minOffset: pick(-0.2, -0.01, 0.01, 0.2) };
}

async function fullRun({ pairs, clusterSize, rule, minOffset }) {
  const finding = await compareValues({ stats, clusterOf: (at) => Math.floor(at / clusterSize) }, pairs, 'score');
  adjustPValues([finding]);
  const { statistics } = finding;
  const min = Math.min(1, Math.max(0, statistics.candidateMean + minOffset));
  const margin = rule.non_inferiority_margin;
  const verdicts = {
    meanScore: meanCheck('', '', finding, statistics, rule).status,
    nonInferiority: margin && nonInferiorityCheck('', '', statistics, margin).status,
    minimum: minimumCheck('', '', statistics.candidateMean, min).status,
  };
  return { min, verdicts };
}

test("a rule that is settled early agrees with the full run's own check, whatever the weights and clusters", async () => {
  const tally = { tried: 0, PASSED: 0, FAILED: 0, wrong: 0 };
  for (const nth of range(40)) {
    const given = caseOf(nth);
    const { pairs, clusterSize, rule } = given;
    const { min, verdicts } = await fullRun(given);
    const units = range(ITEMS / clusterSize).map((at) => pairs.slice(at * clusterSize, (at + 1) * clusterSize));
    for (const seed of range(SHUFFLES)) {
      const order = orderItems(units, nth * SHUFFLES + seed);
      const bounds = {
        maxDelta: rule.max_delta,
        margin: rule.non_inferiority_margin,
        holmFamily: rule.adjust === 'holm' ? 1 : undefined,
        largestSize: largestUnitSize(order),
      };
      const settled = {};
      for (const count of LOOKS) {
        const changes = prefixOf(order, count, CHANGES, ({ position: at }) => pairs[at].candidate - pairs[at].baseline);
        const scores = prefixOf(order, count, SCORES, ({ position: at }) => pairs[at].candidate);
        const now = {
          ...settleRegression(changes, bounds, risksAmong(1)),
          minimum: settleMinimum(scores, min, risksAmong(1)),
        };
        for (const [name, status] of Object.entries(now)) settled[name] ??= status;
      }
      for (const [name, verdict] of Object.entries(verdicts).filter(([, known]) => known)) {
        tally.tried++;
        if (settled[name]) tally[settled[name]]++;
        if (settled[name] && settled[name] !== verdict) tally.wrong++;
      }
    }
  }
  expect(tally.wrong).toBeLessThanOrEqual(RISK * tally.tried);
  expect(Math.min(tally.PASSED, tally.FAILED)).toBeGreaterThan(0.1 * tally.tried);
});

const itemsOf = (count) => range(count).map((position) => [{ position, weight: 1 }]);

test('a drop that is real, but too small for the full run to call a regression, is never settled as one', async () => {
  const change = ({ position }) => (position < 30 ? -1 : position < 48 ? 1 : 0);
  const pairs = itemsOf(400).map(([item]) => ({
    ...item,
    baseline: +(change(item) < 0),
    candidate: +(change(item) > 0),
  }));
  expect((await compareValues({ stats }, pairs, 'score')).status).toBe('UNCHANGED');

  const settled = range(100).map(
    (seed) =>
      settleRegression(prefixOf(orderItems(itemsOf(400), seed), 395, CHANGES, change), {}, risksAmong(1)).meanScore,
  );

  expect(settled).not.toContain('FAILED');
});

test('one miss settles a minimum of 1, and any score a minimum of 0', () => {
  const zero = prefixOf(orderItems(itemsOf(1000), 1), 1, SCORES, () => 0);
  expect(settleMinimum(zero, 1, risksAmong(1))).toBe('FAILED');
  expect(settleMinimum(zero, 0, risksAmong(1))).toBe('PASSED');
});

test('critical items come first with their whole clusters, and are no sample of the rest', () => {
  const clusters = range(100).map((at) => range(3).map((nth) => ({ position: 3 * at + nth, weight: 1 })));
  const order = orderItems(clusters, 7, new Set(range(30).map((at) => 3 * at + 1)));

  expect(order.positions.slice(0, 90)).toEqual(range(90));
  const allFailed = prefixOf(order, 90, SCORES, () => 0);
  expect(settleMinimum(allFailed, 0.6, risksAmong(1))).toBeUndefined();
  expect(settleMinimum(allFailed, 0.75, risksAmong(1))).toBe('FAILED');
});
