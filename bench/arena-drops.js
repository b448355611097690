// How many calls an arena saves by dropping models, and how often it ends with another winner than a full run. It uses
// the product's own drop rule and ranking, and is seeded. With --data it also replays recorded outputs.
import { checkCriteria } from '../build/features/arenas/criteria.js';
import { decideDrops } from '../build/features/arenas/drop-rule.js';
import { measure } from '../build/features/arenas/figures.js';
import { rank } from '../build/features/arenas/ranking.js';
import { DroppedModels } from '../build/runner/arena/dropped-models.js';
import { orderItems } from '../build/stats/item-order.js';
import { seededRandom } from '../build/stats/random.js';
import { recordedScores } from './recorded-scores.js';
import { median } from './support.js';

const SHUFFLES = 100;
const CASES = 500;

const callOf = (position, score, cost) => ({ position, score, cost, passed: score >= 0.5, failed: false, latency: 1 });

/** Each model is right on exactly its share of the cases, mostly the easy ones. Costs have a long tail. */
function simulated(accuracies, prices = []) {
  const random = seededRandom(`${accuracies}`);
  const difficulties = Array.from({ length: CASES }, random);
  return accuracies.map((accuracy, at) => {
    const felt = difficulties.map((difficulty) => difficulty + random());
    const limit = felt.toSorted((a, b) => a - b)[Math.round(accuracy * CASES)];
    const cost = () => (prices[at] ?? 1) / 2000 / Math.sqrt(1 - random());
    return felt.map((own, position) => callOf(position, Number(own < limit), cost()));
  });
}

function winnerOf({ models, cases, criteria }) {
  const entries = models.map(({ key, counted, dropReason }) => ({
    ...{ key, card: null, stopReason: null, drop: dropReason ? { reason: dropReason } : undefined },
    ...measure(counted.flat(), cases, false).figures,
  }));
  const { standings } = rank({ cases: cases.size, rankedCases: cases.size, entries, pairs: [] }, criteria);
  return standings.find(({ rank: place }) => place === 1)?.key;
}

/** Passes over the cases as the runners do, until no dropped model is put back. */
async function runOnce(field, contest, order) {
  const { models } = contest;
  const droppedKeys = () => models.filter(({ dropReason }) => dropReason).map(({ key }) => key);
  function check(callsEnded) {
    const reasons = decideDrops(contest);
    for (const model of models) {
      const now = reasons.get(model.key) ?? null;
      model.dropReason = callsEnded ? model.dropReason && now : (model.dropReason ?? now);
    }
    return droppedKeys();
  }
  const isDue = ({ dropReason, counted }, turn) => !dropReason && counted.length === turn;
  while (models.some(({ dropReason, counted }) => !dropReason && counted.length < order.length)) {
    // A model that is alone in an arena with no constraint cannot be dropped, which saves most of this benchmark's time.
    const isAlone = () => droppedKeys().length === models.length - 1 && !contest.constrained;
    const dropped = new DroppedModels(droppedKeys(), async () => (isAlone() ? droppedKeys() : check(false)));
    for (const [turn, position] of order.entries()) {
      const due = models.filter((model) => isDue(model, turn));
      for (const model of due) model.counted.push([field[models.indexOf(model)][position]]);
      if (due.length > 0) await dropped.afterCase(turn + 1);
    }
    check(true);
  }
}

async function row(name, field, { weights = { accuracy: 1 }, ...given } = {}) {
  const criteria = checkCriteria({
    ...given,
    weights: Object.entries(weights).map(([name, value]) => ({ name, value })),
  });
  const positions = field[0].map(({ position }) => position);
  const cases = new Map(positions.map((position) => [position, { weight: 1, tags: [] }]));
  const contestWith = (countedOf) => ({
    ...{ cases, criteria, pairwise: false, constrained: Boolean(given.constraints) },
    models: field.map((calls, at) => ({
      key: `${at}`,
      card: null,
      stopReason: null,
      dropReason: null,
      counted: countedOf(calls),
    })),
  });
  const winner = winnerOf(contestWith((calls) => calls.map((call) => [call])));
  const shares = [];
  const counts = { dropped: 0, other: 0 };
  for (let seed = 0; seed < SHUFFLES; seed++) {
    const contest = contestWith(() => []);
    await runOnce(
      field,
      contest,
      orderItems(
        positions.map((position) => [{ position, weight: 1 }]),
        seed,
      ).positions,
    );
    shares.push(contest.models.reduce((sum, { counted }) => sum + counted.length, 0) / (field.length * cases.size));
    counts.dropped += contest.models.some(({ key, dropReason }) => key === winner && dropReason);
    counts.other += winnerOf(contest) !== winner;
  }
  const percent = (count) => `${((100 * count) / SHUFFLES).toFixed(1)}%`;
  return {
    arena: name,
    cases: cases.size,
    'median calls made': `${Math.round(100 * median(shares))}%`,
    'winner dropped': percent(counts.dropped),
    'other winner': percent(counts.other),
  };
}

export default async function arenaDrops({ data, evaluator = 'numeric' }) {
  const rows = [];
  for (const accuracies of [
    [0.9, 0.7, 0.5, 0.3],
    [0.8, 0.7, 0.7, 0.6],
    [0.8, 0.798, 0.78, 0.75],
  ])
    rows.push(await row(`accuracies ${accuracies.join(', ')}`, simulated(accuracies)));
  const priced = simulated([0.9, 0.85, 0.6, 0.3], [8, 2, 1, 0.5]);
  const weights = { accuracy: 0.8, cost: 0.2 };
  rows.push(await row('cost weighs 0.2, with a target', priced, { weights, scales: [{ name: 'cost', target: 20 }] }));
  rows.push(await row('cost weighs 0.2, with none', priced, { weights }));
  rows.push(await row('the leader is over a cost limit', priced, { constraints: { maxCostPer1kCallsUsd: 7 } }));
  rows.push(
    await row('the winner is exactly at min_accuracy', simulated([0.8, 0.6]), { constraints: { minAccuracy: 0.8 } }),
  );
  if (data) {
    const systems = Object.values(await recordedScores(data, evaluator));
    const field = systems.map((scores) => scores.map((score, position) => callOf(position, score, null)));
    rows.push(await row(`${field.length} recorded systems`, field));
  }
  return rows;
}
