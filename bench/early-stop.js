// How soon a gate stops, and how often the full run would have said otherwise. Both verdicts come from the product's own
// code, and it is seeded. With --data it also replays recorded outputs. No task is in flight here.
import { comparePairs } from '../build/features/comparisons/pairs.js';
import { meanCheck, nonInferiorityCheck } from '../build/features/releases/rules/paired-checks.js';
import { CHANGES, orderItems, prefixOf } from '../build/stats/item-order.js';
import { createStatsPool } from '../build/stats/pool.js';
import { risksAmong, settleRegression } from '../build/stats/settle.js';
import { recordedScores } from './recorded-scores.js';
import { median } from './support.js';

const SHUFFLES = 300;
const ITEMS = 1_000;
/** The share of items that flip each way by chance alone. */
const NOISE = 0.05;
const MARGIN = 0.05;
/** As between the server's looks. */
const GROWTH = 1.05;

/** Pass/fail scores whose mean changes by exactly `change` items. */
function simulated(change) {
  const worse = NOISE * ITEMS + Math.max(-change, 0);
  const better = NOISE * ITEMS + Math.max(change, 0);
  const scores = (isZero) => Array.from({ length: ITEMS }, (_, at) => Number(!isZero(at)));
  return [scores((at) => at >= worse && at < worse + better), scores((at) => at < worse)];
}

async function fullRunPasses(stats, [before, after], margin) {
  const side = (scores, position) => ({ position, weight: 1, score: scores[position] });
  const pairs = before.map((_, position) => ({ baseline: side(before, position), candidate: side(after, position) }));
  const finding = await comparePairs({ stats }, pairs);
  const checks = [meanCheck('', '', finding, finding.statistics, {})];
  if (margin) checks.push(nonInferiorityCheck('', '', finding.statistics, margin));
  return checks.every(({ status }) => status === 'PASSED');
}

/** The smallest drop, in items, that fails the full run. */
async function boundary(stats, margin) {
  let change = 0;
  while (await fullRunPasses(stats, simulated(change), margin)) change--;
  return change;
}

/** What is settled stays settled, so the first look that settles it can be found by bisection. */
function stopOnce([before, after], margin, seed) {
  const order = orderItems(
    before.map((_, position) => [{ position, weight: 1 }]),
    seed,
  );
  const whole = prefixOf(order, before.length, CHANGES, ({ position }) => after[position] - before[position]);
  function verdictAfter(count) {
    const changes = { ...whole, draws: whole.draws.slice(0, count) };
    const { meanScore, nonInferiority } = settleRegression(changes, { margin }, risksAmong(1));
    const checks = margin ? [meanScore, nonInferiority] : [meanScore];
    return checks.includes('FAILED') ? false : checks.every(Boolean) || undefined;
  }
  const looks = [];
  for (let count = 1; count < before.length; count = Math.ceil(count * GROWTH)) looks.push(count);
  let stop = { items: before.length };
  for (let open = -1, settled = looks.length; settled - open > 1; ) {
    const middle = (open + settled) >> 1;
    const passed = verdictAfter(looks[middle]);
    if (passed === undefined) open = middle;
    else [settled, stop] = [middle, { items: looks[middle], passed }];
  }
  return stop;
}

async function row(stats, data, sides, margin) {
  const passes = await fullRunPasses(stats, sides, margin);
  const stops = Array.from({ length: SHUFFLES }, (_, seed) => stopOnce(sides, margin, seed));
  const used = stops.map(({ items }) => items).sort((a, b) => a - b);
  const [before, after] = sides.map((scores) => scores.reduce((sum, score) => sum + score) / scores.length);
  return {
    data,
    rule: margin ? `margin ${margin}` : 'regression',
    change: (after - before).toFixed(3),
    'full run': passes ? 'passes' : 'fails',
    items: sides[0].length,
    median: median(used),
    p90: used[Math.floor(0.9 * SHUFFLES)],
    disagreed: `${((100 * stops.filter(({ passed }) => passed === !passes).length) / SHUFFLES).toFixed(1)}%`,
  };
}

export default async function earlyStop({ data, evaluator = 'numeric' }) {
  const systems = Object.entries(data ? await recordedScores(data, evaluator) : {});
  const stats = createStatsPool();
  const rows = [];
  for (const [margin, changes] of [
    [undefined, [-300, -200, -100, -50, 0, 50, 100, 200]],
    [MARGIN, [-100, 0, 50]],
  ]) {
    const edge = await boundary(stats, margin);
    for (const change of [...changes, edge, edge + 1].sort((a, b) => a - b)) {
      const name = change === edge || change === edge + 1 ? 'simulated, at the boundary' : 'simulated';
      rows.push(await row(stats, name, simulated(change), margin));
    }
  }
  for (const [from, before] of systems)
    for (const [to, after] of systems) if (from !== to) rows.push(await row(stats, `${from} → ${to}`, [before, after]));
  await stats.close();
  return rows;
}
