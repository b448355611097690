import { existsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { expect } from 'vitest';
import { packagePath } from '../../src/base/package.ts';
import { commandFor } from '../support/cli.ts';
import { byName, range, test } from '../support/project.ts';

const statuses = ({ checks }) => Object.fromEntries(Object.values(checks).map(({ name, status }) => [name, status]));
const onSteps = (bounds) => `reward: {measures: {steps: {${bounds}}}}`;

/** `run(fieldsOf)` records what `fieldsOf(item, trial)` gives as each output's metadata, and scores it as `reward`. */
async function agent(project, count, itemFields = () => ({})) {
  const dataset = await project.dataset(range(count).map((at) => ({ key: `c${at}`, input: at, ...itemFields(at) })));
  const reward = await project.evaluator('reward', 'recorded', { field: 'reward', measures: 'steps' });
  return async (fieldsOf, { trials = 1, items = range(count) } = {}) => {
    const outputs = items.flatMap((at) =>
      range(trials).map((trial) => {
        const { error, ...metadata } = fieldsOf(at, trial);
        const made = error ? { error } : { output: 'done', metadata: { reward: 1, ...metadata } };
        return { itemKey: `c${at}`, trial: trial + 1, ...made };
      }),
    );
    const experiment = await project.experiment(dataset, outputs, {
      trials,
      selection: { keys: items.map((at) => `c${at}`) },
    });
    await project.score(experiment, [reward]);
    return experiment;
  };
}

const measuresOf = async (api, candidate, baseline) => {
  const fields = 'name betterWhen status baselineMean candidateMean delta better worse pairs';
  const { comparison } = await api.node(candidate, `comparison(baselineId: "${baseline}") { measures { ${fields} } }`);
  return byName(comparison.measures);
};

test("a measure's mean averages trials and then weighs items, and its spread is over outputs", async ({
  project,
  api,
}) => {
  const run = await agent(project, 6, (at) => ({ weight: at === 0 ? 5 : 1 }));
  const steps = (at, trial) => (at === 5 && trial === 1 ? { error: 'crashed' } : { steps: 10 * at + 2 * trial });
  const fields = 'name mean interval { low high } min median p95 max reported unreported';
  const { runs } = await api.node(await run(steps, { trials: 2 }), `runs { summary { measures { ${fields} } } }`);
  const [{ interval, ...summary }] = runs[0].summary.measures;
  const mean = (5 * 1 + 11 + 21 + 31 + 41 + 50) / 10;
  expect(summary).toEqual({ name: 'steps', mean, min: 0, median: 22, p95: 50, max: 50, reported: 11, unreported: 1 });
  expect(interval.low).toBeLessThan(mean);
  expect(interval.high).toBeGreaterThan(mean);
});

test('a change from 2 steps to 9 fails every kind of bound, and is called worse only with a direction', async ({
  project,
  api,
}) => {
  const run = await agent(project, 8);
  const before = await run(() => ({ steps: 2 }));
  const after = await run(() => ({ steps: '9' }));
  const change = { baselineMean: 2, candidateMean: 9, delta: 7, pairs: 8 };
  expect((await measuresOf(api, after, before)).steps).toMatchObject({
    ...change,
    status: 'CHANGED',
    better: 0,
    worse: 0,
  });

  const bounds = 'min: 1, max: 6, p95_max: 8, max_increase: 6, max_increase_pct: 349, no_regression: true';
  const outcome = async (candidate, baseline, policy) =>
    Object.values((await project.gate(candidate, policy, baseline)).checks).map(({ status, actual }) => [
      status,
      actual,
    ]);
  expect(await outcome(after, before, onSteps(`${bounds}, better_when: lower`))).toEqual([
    ['PASSED', 9],
    ['FAILED', 9],
    ['FAILED', 7],
    ['FAILED', 350],
    ['FAILED', 9],
    ['FAILED', 7],
  ]);
  expect((await project.gate(before, onSteps(`${bounds}, better_when: lower`), after)).passed).toBe(true);
  expect(await outcome(before, after, onSteps('max_decrease: 6, no_regression: true, better_when: higher'))).toEqual([
    ['FAILED', 7],
    ['FAILED', -7],
  ]);
  expect(await outcome(after, before, onSteps('no_regression: true'))).toEqual([['UNAVAILABLE', null]]);
  await expect(project.gate(after, onSteps('max_increase: 1'))).rejects.toThrow('needs a baseline');
});

test("an evaluator's own direction is used, and a pass says what got worse without being gated", async ({
  project,
  api,
}) => {
  const { dataset } = await project.yesNo(8);
  const run = async (steps) => {
    const experimentId = await project.experiment(
      dataset,
      range(8).map((at) => ({ itemKey: `c${at}`, output: 'yes' })),
    );
    await api.mutate('recordResults', {
      experimentId,
      name: 'done',
      betterWhen: [{ name: 'steps', direction: 'LOWER' }],
      results: range(8).map((at) => ({ itemKey: `c${at}`, passed: true, metrics: [{ name: 'steps', value: steps }] })),
    });
    return experimentId;
  };
  const before = await run(2);
  const after = await run(9);
  expect((await measuresOf(api, after, before)).steps).toMatchObject({
    betterWhen: 'LOWER',
    status: 'REGRESSION',
    worse: 8,
  });
  const { releaseCheck } = await api.node(
    after,
    `releaseCheck(policy: "regression: {}", baselineId: "${before}") { passed headline notes }`,
  );
  expect(releaseCheck).toMatchObject({
    passed: true,
    headline: expect.stringMatching(/worse but not gated: done's steps$/),
  });
  const [, advice] = /add "(.+)" to the policy/.exec(releaseCheck.notes.join());
  expect(statuses(await project.gate(after, advice, before))).toEqual({
    'done.measures.steps.no_regression': 'FAILED',
  });

  const edits = await project.evaluator('edits', 'levenshtein');
  await project.score(after, [edits]);
  const { run: scored } = await api.node(after, 'run(name: "edits") { summary { measures { name betterWhen } } }');
  expect(scored.summary.measures).toEqual([{ name: 'distance', betterWhen: 'LOWER' }]);
});

test('a candidate cannot meet a bound by losing its longest tasks', async ({ project }) => {
  const run = await agent(project, 10);
  const honest = (at) => ({ steps: at === 9 ? 100 : 2 });
  const before = await run(honest);
  const policy = onSteps('max: 3, max_increase_pct: 0');
  const losing = (instead) => run((at) => (at === 9 ? instead : honest(at)));

  const crashed = await losing({ error: 'out of memory' });
  for (const candidate of [crashed, await losing({}), await losing({ steps: 1e200 })])
    expect(Object.values(statuses(await project.gate(candidate, policy, before)))).toEqual([
      'UNAVAILABLE',
      'UNAVAILABLE',
    ]);
  expect((await project.gate(crashed, onSteps('max: 3, min_coverage: 0.9'), before)).passed).toBe(true);
  // Mending the crash must be able to pass.
  expect((await project.gate(before, onSteps('max_increase_pct: 0'), crashed)).passed).toBe(true);

  const partial = await run(honest, { items: range(9) });
  expect(statuses(await project.gate(partial, policy, before))['regression.overlap']).toBe('UNAVAILABLE');
  expect((await project.gate(partial, `${policy}\nmin_overlap: 0.9`, before)).passed).toBe(true);

  const { checks } = await project.gate(before, 'reward: {measures: {step: {max: 200}}}');
  expect(checks['reward.measures.step.max']).toMatchObject({
    status: 'UNAVAILABLE',
    reason: expect.stringContaining('Did you mean "steps"?'),
  });
});

test('pass^k catches an agent that became unreliable at the same mean', async ({ project, api }) => {
  const run = await agent(project, 20);
  const steady = await run((at) => ({ reward: at < 10 }), { trials: 4 });
  const erratic = await run((_, trial) => ({ reward: trial < 2 ? 'Pass' : 'FAIL' }), { trials: 4 });
  expect((await project.gate(erratic, 'regression: {}\nreward: {min: 0.5}', steady)).passed).toBe(true);
  expect((await measuresOf(api, erratic, steady))['pass^4']).toMatchObject({
    status: 'REGRESSION',
    baselineMean: 0.5,
    candidateMean: 0,
  });

  const policy =
    'reward: {pass^2: {min: 0.2, max_decrease: 0.3}, pass^4: {no_regression: true}, pass@2: {min: 0.8}, pass^5: {min: 0}}';
  const { checks } = await project.gate(erratic, policy, steady);
  expect(Object.values(checks).map(({ name, status, actual }) => [name, status, actual?.toFixed(4)])).toEqual([
    ['reward.pass^2.min', 'FAILED', '0.1667'],
    ['reward.pass^2.max_decrease', 'FAILED', '0.3333'],
    ['reward.pass^4.no_regression', 'FAILED', '-0.5000'],
    ['reward.pass@2.min', 'PASSED', '0.8333'],
    ['reward.pass^5.min', 'UNAVAILABLE', undefined],
  ]);
});

const TAU_BENCH = packagePath('../shared/data/agent-tau-airline');

test.runIf(existsSync(TAU_BENCH))(
  "the report on τ-bench's recorded rewards has the paper's pass^k",
  async ({ project }) => {
    const files = ['dataset.jsonl', 'outputs-gpt-4o.jsonl'].map((file) => `${TAU_BENCH}/${file}`);
    const { stdout } = await commandFor(project, tmpdir())('run', files, '-e reward=recorded:field=reward');
    expect(stdout).toMatch(/pass\^1 +pass\^2 +pass\^3 +pass\^4.*\n *reward +0\.420 +0\.273 +0\.220 +0\.200/);
  },
);

test('a recorded score that is absent, unreadable or off its scale is an error', async ({ project, api }) => {
  const rewards = [null, 'n/a', 5, -1, 0.5];
  const experiment = await (await agent(project, 5))((at) => ({ reward: rewards[at] }));
  const results = Object.values(await project.results((await api.node(experiment, 'runs { id }')).runs[0].id));
  expect(results.map(({ status }) => status)).toEqual(['ERROR', 'ERROR', 'ERROR', 'ERROR', 'SCORED']);
  expect(results[4]).toMatchObject({ score: 0.5, passed: false });
});

const validate = (api, policy, metrics) =>
  api.request('query ($policy: String!, $metrics: [String!]) { validatePolicy(policy: $policy, metrics: $metrics) }', {
    policy,
    metrics,
  });

test.for([
  ['steps: {max: 6}', 'step_limit: {measures: {steps: {max: 6}}}'],
  ['measures: {steps: {max: 6}}', 'step_limit: {measures: {steps: {max: 6}}}'],
  ['pass^4: {min: 0.2}', 'correctness: {pass^4: {min: 0.2}}'],
  ['reward: {pass^k: {k: 4, min: 0.2}}', 'pass^4: {min: 0.2}'],
  ['reward.pass^4.min: 0.2', 'reward: {pass^4: {min: 0.2}}'],
  ['reward: {measure: {steps: {max: 6}}}', 'Did you mean "measures"?'],
  ['reward: {measures: {steps: {better_when: lower}}}', 'has no bound'],
  ['reward: {measures: {steps: {no_regression: false}}}', 'true'],
])('the policy %s is refused with the way to write it', async ([policy, help], { api }) => {
  await expect(validate(api, policy, ['reward'])).rejects.toThrow(help);
});

test('a metric that is named like a pass rate keeps its minimum', async ({ api }) => {
  const policy = 'pass@1: {min: 0.8}\ncode.pass@5: {min: 0.9}';
  await expect(validate(api, policy, ['pass@1', 'code.pass@5'])).resolves.toBeDefined();
});
