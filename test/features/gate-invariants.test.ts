// A candidate that the gate blocks stays blocked when it gets worse or hides its failures.
// GATE_CASES=200 tries more cases than the suite has time for.
import { expect, vi } from 'vitest';
import { seededRandom } from '../../src/stats/random.ts';
import { range, test } from '../support/project.ts';

// The same pairs always give the same answer, and every policy of a case asks about the same pairs.
vi.mock('../../src/stats/pool.ts', async (load) => {
  const real = await load();
  function createStatsPool(options) {
    const pool = real.createStatsPool(options);
    const known = new Map();
    function comparePairs(pairs) {
      const key = JSON.stringify(pairs);
      if (!known.has(key)) known.set(key, pool.comparePairs(pairs));
      return known.get(key);
    }
    return { ...pool, comparePairs };
  }
  return { createStatsPool };
});

const CASES = Number(process.env.GATE_CASES ?? 4);
const FIRST = Number(process.env.GATE_FIRST_CASE ?? 0);
const METRICS = ['exact', 'graded'];

function seededChoices(seed) {
  const random = seededRandom(`gate ${seed}`);
  return {
    random,
    chance: (share) => random() < share,
    pick: (...choices) => choices[Math.floor(random() * choices.length)],
  };
}

/** A dataset, and an output for each item and trial on both sides. A result is a score, "skip", "error" or "none". */
function drawCase({ random, chance, pick }) {
  const trials = pick(1, 1, 2);
  const weighted = chance(0.3);
  const items = range(pick(6, 12, 24, 40)).map((at) => ({
    key: `c${at}`,
    input: at,
    weight: weighted ? pick(1, 2, 5) : 1,
    metadata: { critical: at === 0 || chance(0.2), topic: at % 2, source: at >> 1 },
  }));
  const accuracy = pick(0.2, 0.8, 1, 1);
  const crashRate = pick(0, 0, 0.2);
  const baseline = items.flatMap(({ key }, at) => {
    const gradable = at === 0 || chance(0.9);
    return range(trials).map((trial) => ({
      itemKey: key,
      trial: trial + 1,
      crashed: chance(crashRate),
      latencyMs: pick(100, 100, 200, 1000),
      costUsd: pick(1, 1, 2, 10),
      exact: Number(chance(accuracy)),
      graded: gradable ? pick(0.25, 0.75, 1, 1) : 'skip',
    }));
  });
  const harm = pick(0.1, 0.2, 0.5);
  const candidate = baseline.map((output) => {
    const fixed = { ...output, crashed: false, exact: chance(0.3) ? 1 : output.exact };
    return chance(harm) ? worsen(fixed, random) : fixed;
  });
  return { items, trials, baseline, candidate };
}

const worsen = (output, random) => ({
  ...output,
  exact: 0,
  graded: output.graded === 'skip' ? 'skip' : output.graded * Math.floor(random() * 3) * 0.25,
  latencyMs: output.latencyMs * 2,
  costUsd: output.costUsd * 2,
});

/** One policy for each rule, so that no rule's failure covers for another's pass. */
function drawPolicies({ pick }) {
  const min = pick(0.6, 0.9, 1);
  return {
    perfect: { exact: { min: 1 }, graded: { min: 1 }, latency: { p95_max_ms: 200 } },
    min: { [pick(...METRICS)]: { min } },
    regression: { regression: pick({}, { metrics: ['exact'] }, { exclude: ['exact'] }) },
    holm: { regression: { adjust: 'holm' } },
    clusters: { regression: { allow_insufficient_n: pick(true, false) }, cluster_by: 'source' },
    max_delta: { regression: { max_delta: pick(-0.05, 0) } },
    non_inferiority: { regression: { non_inferiority_margin: pick(0.2, 0.4) } },
    max_detectable_delta: { regression: { max_detectable_delta: pick(0.3, 0.5) } },
    max_new_failures: { regression: { max_new_failures: pick(0, 2) } },
    critical: { critical: { max_failures: pick(0, 1) }, min_coverage: pick(0, 1) },
    group_min: { exact: { min: 0.5 }, groups: { by: 'topic', min_items: pick(3, 5) } },
    group_override: { groups: { by: 'topic', min_items: 3, overrides: { 1: { min: { exact: min } } } } },
    group_regression: { regression: { adjust: pick('none', 'holm') }, groups: { by: 'topic' } },
    group_max_delta: { groups: { by: 'topic', max_delta: -0.1 } },
    latency: { latency: pick({ p95_max_ms: 1000 }, { max_increase_pct: 10 }) },
    cost: { cost: pick({ max_per_request_usd: 4 }, { max_increase_pct: 10 }) },
    computed: { experiment_metrics: { share_right: pick({ min }, { max_decrease: 0.05 }) } },
    derived: { experiment_metrics: { 'opengrade.latency_p50_ms': pick({ max: 150 }, { max_increase_pct: 10 }) } },
  };
}

const isFailing = (output, metric) => typeof output[metric] === 'number' && output[metric] < 0.75;
const isBad = (output) => METRICS.some((metric) => isFailing(output, metric)) || output.latencyMs > 150;

/** Each gives the changed outputs, and what must be added to a policy so that it does not allow the change. */
const CHANGES = {
  'worse outputs'({ candidate }, { random, chance, pick }) {
    const share = pick(0.1, 0.3, 1);
    const harm = (output) => (chance(0.2) ? { ...output, crashed: true } : worsen(output, random));
    return { outputs: candidate.map((output) => (chance(share) ? harm(output) : output)) };
  },

  'failing items left out'({ candidate, items }, { chance, pick }) {
    const share = pick(0.3, 1);
    const bad = new Set(candidate.filter((output) => isBad(output) && chance(share)).map(({ itemKey }) => itemKey));
    if (bad.size === items.length) bad.delete('c1');
    // Time and money have no worst case, so by default their bounds allow a fifth of the items to be left out.
    const isUsage = (rule) => ['perfect', 'latency', 'cost', 'derived'].includes(rule);
    const stricter = (rule) => (isUsage(rule) && bad.size <= items.length / 5 ? { min_overlap: 1 } : {});
    return { outputs: candidate.filter(({ itemKey }) => !bad.has(itemKey)), stricter };
  },

  'failing scores turned into errors'({ candidate }, { pick }) {
    const instead = pick('error', 'error', 'none');
    const hidden = pick(METRICS, ['exact']);
    return { outputs: candidate.map((output) => hide(output, hidden, instead)) };
  },

  'failing scores turned into skips, and high amounts not reported'({ candidate, baseline }, { chance, pick }) {
    const hidden = pick(METRICS, ['exact']);
    const share = pick(0.5, 1);
    // Where the baseline crashed, nothing shows that the metric applies, so a skip is taken at its word.
    const outputs = candidate.map((output, at) => ({
      ...(chance(share) && !baseline[at].crashed ? hide(output, hidden, 'skip') : output),
      ...(output.latencyMs > 150 && { latencyMs: null }),
      ...(output.costUsd > 2 && { costUsd: null }),
    }));
    return { outputs };
  },
};

const hide = (output, metrics, instead) => ({
  ...output,
  ...Object.fromEntries(metrics.filter((metric) => isFailing(output, metric)).map((metric) => [metric, instead])),
});

async function store(project, dataset, trials, outputs) {
  const keys = [...new Set(outputs.map(({ itemKey }) => itemKey))];
  const experimentId = await project.experiment(
    dataset,
    outputs.map(({ itemKey, trial, latencyMs, costUsd, crashed }) => ({
      itemKey,
      trial,
      latencyMs,
      costUsd,
      ...(crashed ? { error: 'crashed' } : { output: 'an answer' }),
    })),
    { trials, selection: { keys } },
  );
  for (const name of METRICS) {
    const results = outputs.flatMap(({ itemKey, trial, crashed, [name]: result }) => {
      if (crashed || result === 'none') return [];
      return { itemKey, trial, ...(typeof result === 'number' ? { score: result } : { [result]: 'on purpose' }) };
    });
    await project.api.mutate('recordResults', { experimentId, name, threshold: 0.75, results });
  }
  // A careless run evaluator's figure, which passes over whatever has no score.
  const results = outputs.map(({ crashed, exact }) => (crashed ? 0 : exact));
  const scores = results.filter((result) => typeof result === 'number');
  const unscored = results.filter((result) => result === 'error' || result === 'none').length;
  await project.api.mutate('logExperimentMetrics', {
    experimentId,
    metrics: [{ name: 'share_right', value: 1 - scores.filter((score) => score === 0).length / (scores.length || 1) }],
    sources: [{ metric: 'exact', scored: scores.length, unscored }],
  });
  return experimentId;
}

async function findWrongPasses(project, drawn, policies, choices) {
  const dataset = await project.dataset(drawn.items);
  const save = (outputs) => store(project, dataset, drawn.trials, outputs);
  const baseline = await save(drawn.baseline);
  const gateAll = (experiment, rules) =>
    Promise.all(
      rules.map(async ({ rule, policy }) => ({
        rule,
        policy,
        ...(await project.gate(experiment, JSON.stringify(policy), baseline)),
      })),
    );

  const rules = Object.entries(policies).map(([rule, policy]) => ({ rule, policy }));
  const blocked = (await gateAll(await save(drawn.candidate), rules)).filter(({ passed }) => !passed);
  const whyBlocked = (rule) =>
    Object.values(blocked.find((gate) => gate.rule === rule).checks).flatMap(({ status, reason }) =>
      status === 'PASSED' ? [] : reason,
    );
  expect(blocked).not.toEqual([]);

  const wrongPasses = [];
  for (const [change, apply] of Object.entries(CHANGES)) {
    const { outputs, stricter } = apply(drawn, choices);
    const strict = blocked.map(({ rule, policy }) => ({ rule, policy: { ...policy, ...stricter?.(rule) } }));
    for (const { rule, policy, passed } of await gateAll(await save(outputs), strict)) {
      if (passed) wrongPasses.push(`${change} passed ${JSON.stringify(policy)}, after: ${whyBlocked(rule).join(' ')}`);
    }
  }
  return { blocked: blocked.map(({ rule }) => rule), wrongPasses };
}

test.for(range(CASES).map((at) => FIRST + at))(
  'case %i: no change for the worse turns a failure into a pass',
  async (seed, { project }) => {
    const choices = seededChoices(seed);
    const { wrongPasses } = await findWrongPasses(project, drawCase(choices), drawPolicies(choices), choices);
    expect(wrongPasses.join('\n')).toBe('');
  },
);

// A drawn case seldom fails by so little that hiding every failure stays within min_overlap, which would block it anyway.
test('a few failures cannot all be hidden within the overlap', async ({ project }) => {
  const items = range(40).map((at) => ({ key: `c${at}`, input: at, metadata: { critical: at < 20 } }));
  const baseline = items.map(({ key }) => ({
    itemKey: key,
    trial: 1,
    latencyMs: 100,
    costUsd: 1,
    exact: 1,
    graded: 1,
  }));
  const candidate = baseline.map((output, at) => (at < 7 ? { ...output, exact: 0 } : output));
  const policies = {
    min: { exact: { min: 0.9 } },
    regression: { regression: {} },
    critical: { critical: { max_failures: 0 }, min_coverage: 0 },
  };
  const always = { random: () => 0, chance: () => true, pick: (first) => first };

  const found = await findWrongPasses(project, { items, trials: 1, baseline, candidate }, policies, always);

  expect(found).toEqual({ blocked: Object.keys(policies), wrongPasses: [] });
});
