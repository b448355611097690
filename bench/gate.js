// How often the gate blocks a change, on simulated pass/fail scores. It runs the gate's own code, and is seeded.
import { comparePairs } from '../build/features/comparisons/pairs.js';
import { meanCheck, nonInferiorityCheck } from '../build/features/releases/rules/paired-checks.js';
import { createStatsPool } from '../build/stats/pool.js';
import { seededRandom } from '../build/stats/random.js';

const DRAWS = 1_000;
const SIZES = [20, 50, 100, 300, 1_000];
/** The share of items that flip each way by chance alone. */
const NOISE = 0.05;
const MARGIN = 0.05;

function drawPairs(size, drop, random) {
  return Array.from({ length: size }, (_, position) => {
    const luck = random();
    const [before, after] = luck < NOISE ? [0, 1] : luck < 2 * NOISE + drop ? [1, 0] : [1, 1];
    return { baseline: { position, weight: 1, score: before }, candidate: { position, weight: 1, score: after } };
  });
}

async function blocked(stats, size, drop) {
  const random = seededRandom(`${size} ${drop}`);
  const counts = { regression: 0, margin: 0 };
  for (let draw = 0; draw < DRAWS; draw++) {
    const finding = await comparePairs({ stats }, drawPairs(size, drop, random));
    counts.regression += meanCheck('', '', finding, finding.statistics, {}).status === 'FAILED';
    counts.margin += nonInferiorityCheck('', '', finding.statistics, MARGIN).status === 'FAILED';
  }
  return counts;
}

export default async function gate() {
  const stats = createStatsPool();
  const percent = (count) => `${((100 * count) / DRAWS).toFixed(1)}%`;
  const rows = [];
  for (const items of SIZES) {
    const [none, small, large] = await Promise.all([0, 0.05, 0.1].map((drop) => blocked(stats, items, drop)));
    rows.push({
      items,
      'no change': percent(none.regression),
      'drop 0.05': percent(small.regression),
      'drop 0.10': percent(large.regression),
      'margin: no change': percent(none.margin),
      'margin: drop 0.05': percent(small.margin),
    });
  }
  await stats.close();
  return rows;
}
