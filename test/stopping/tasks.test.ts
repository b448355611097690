import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { connect } from '../../src/sdk/index.ts';
import { range, test as withProject } from '../support/project.ts';

const ITEMS = 300;

const test = withProject.extend({
  /** `run(name, isRight)` answers each item by its number, and gives the result and the numbers that its task saw. */
  async run({ api, project }, use) {
    const client = await connect({ url: api.url, project: project.slug, quiet: true });
    await use(async (name, isRight, { itemFields = () => ({}), ...options } = {}) => {
      const seen = [];
      const data = range(ITEMS).map((at) => ({ key: `k${at}`, input: at, expectedOutput: 'yes', ...itemFields(at) }));
      const task = async ({ input }, { signal }) => {
        seen.push(input);
        return { output: (await isRight(input, signal)) ? 'yes' : 'no', usage: { costUsd: 0.01 } };
      };
      const basics = { evaluators: ['exact_match'], git: false, tracing: false };
      return Object.assign(await client.runExperiment({ ...basics, name, data, task, ...options }), { seen });
    });
    await client.close();
  },
});

const stopping = { baseline: 'before', stopEarly: { seed: 1 } };
const always = () => true;
const even = (at) => at % 2 === 0;

test('a drop stops the tasks, counts nothing else as a failure, and can be finished', async ({ run, api, project }) => {
  const before = await run('before', always);
  const figure = (items) => items.length;
  const lastHalfWrong = (at) => at < ITEMS / 2;

  const after = await run('after', lastHalfWrong, { ...stopping, runEvaluators: [figure] });

  const { itemsCounted, savedTasks, savedCostUsd } = after.earlyStop;
  expect(after.passed).toBe(false);
  expect(after.seen.length).toBeLessThan(ITEMS / 2);
  expect(after.outputs).toEqual({ recorded: ITEMS - savedTasks, failed: 0, missing: 0 });
  expect(savedCostUsd).toBeCloseTo(0.01 * savedTasks);
  expect(after.experimentMetrics).toEqual({});
  const counted = after.seen.slice(0, itemsCounted);
  const { mean, interval, scored, missing } = after.metrics.exact_match;
  expect({ scored, missing }).toEqual({ scored: itemsCounted, missing: 0 });
  expect(mean).toBeCloseTo(counted.filter(lastHalfWrong).length / itemsCounted);
  expect([interval.low < 0.5, interval.high > 0.5]).toEqual([true, true]);
  expect(after.comparison.metrics).toMatchObject([{ status: 'REGRESSION', pairs: itemsCounted, pValue: null }]);
  expect(String(after)).toContain(`stopped early, after ${itemsCounted} of 300 items`);
  const groups = `resultGroups(by: [{ field: EXPERIMENT }], filter: { experiments: { name: "after" } }) { nodes { errors warnings } }`;
  expect((await api.node(project.id, groups)).resultGroups.nodes).toEqual([
    { errors: 0, warnings: [expect.stringContaining('stopped early')] },
  ]);

  // Its verdict is for one policy and one baseline, and it is no baseline itself.
  expect((await project.gate(after.id, 'regression:', before.id)).checks).toMatchObject({
    'regression.exact_match.mean_score': { status: 'FAILED' },
  });
  expect((await project.gate(after.id, 'exact_match: {min: 0.1}', before.id)).checks).toEqual({
    'candidate.finished': expect.objectContaining({ status: 'UNAVAILABLE', reason: expect.stringContaining('resume') }),
  });
  expect(await project.gate(before.id, 'regression:', after.id)).toMatchObject({
    passed: false,
    checks: { 'baseline.finished': { status: 'UNAVAILABLE' } },
  });
  await expect(api.mutate('setExperimentAlias', { name: 'main', experimentId: after.id })).rejects.toThrow(
    'stopped early',
  );
  const { contains } = await project.score(after.id, [await project.evaluator('contains', 'exact_match')]);
  expect(contains.summary).toMatchObject({ scored: itemsCounted, missing: 0 });
  expect((await project.gate(after.id, 'regression:', before.id)).passed).toBe(false);

  const evaluators = ['exact_match', 'contains'];
  const finished = await run('after', lastHalfWrong, { baseline: 'before', resume: true, evaluators });

  expect(finished.seen).toHaveLength(savedTasks);
  expect(finished).toMatchObject({ id: after.id, earlyStop: undefined, metrics: { exact_match: { mean: 0.5 } } });
  expect(await api.node(after.id, 'stoppedEarly earlyStop { status }')).toEqual({
    stoppedEarly: false,
    earlyStop: { status: 'FINISHED' },
  });
});

test('the items that finish first do not decide', async ({ run }) => {
  let open;
  const fastOnesDone = new Promise((resolve) => {
    open = resolve;
  });
  let fast = 0;
  async function slowOnesFail(at) {
    if (even(at) && ++fast === 60) open();
    if (!even(at)) await fastOnesDone;
    return even(at);
  }

  const result = await run('slow', slowOnesFail, {
    policy: { exact_match: { min: 0.8 } },
    stopEarly: { seed: 1 },
    concurrency: 100,
  });

  expect(result).toMatchObject({ passed: false, check: { checks: [{ name: 'exact_match.min', status: 'FAILED' }] } });
});

test("a program's own evaluator stops a gain, with trials and clusters whole", async ({ run }) => {
  const right = ({ output }) => output === 'yes';
  const options = { evaluators: [right], trials: 2, itemFields: (at) => ({ metadata: { doc: Math.floor(at / 3) } }) };
  await run('before', () => false, options);

  const after = await run('after', always, { ...options, ...stopping, policy: { regression: {}, cluster_by: 'doc' } });

  expect(after.passed).toBe(true);
  expect(after.earlyStop.itemsCounted % 3).toBe(0);
  expect(after.metrics.right.scored).toBe(2 * after.earlyStop.itemsCounted);
  expect(after.seen.length).toBeLessThan(ITEMS);
});

test('an unchanged candidate runs to the end, and so does a pass that is to be promoted', async ({ run, api }) => {
  await run('before', even);

  const same = await run('same', even, stopping);
  const better = await run('better', always, { ...stopping, promote: 'main' });
  const worse = await run('worse', even, { ...stopping, baseline: 'main', promote: 'main' });

  expect(same).toMatchObject({ passed: true, earlyStop: undefined, outputs: { recorded: ITEMS } });
  expect(better).toMatchObject({ passed: true, outputs: { recorded: ITEMS } });
  expect(better.check.notes.join()).toContain('Only a failure stops this run early');
  expect(worse).toMatchObject({ passed: false, earlyStop: { status: 'STOPPED' } });
  expect((await api.node(better.id, 'aliases { name }')).aliases).toEqual([{ name: 'main' }]);
});

test('a settled minimum stands when the baseline is then scored again with a newer evaluator', async ({ run }) => {
  const right = (version) => ({ name: 'right', version, evaluate: ({ output }) => output === 'yes' });
  await run('before', even, { evaluators: [right('1')] });

  const after = await run('after', always, { ...stopping, evaluators: [right('2')], policy: { right: { min: 0.5 } } });

  expect(after).toMatchObject({
    passed: true,
    earlyStop: { status: 'STOPPED' },
    check: { rescored: [{ metric: 'right' }] },
  });
});

test("a pairwise evaluator's losses stop the tasks", async ({ run }) => {
  const evaluate = ({ output, baselineOutput }) => (output === baselineOutput ? 0.5 : Number(output === 'yes'));
  await run('before', always);

  const after = await run('after', even, {
    ...stopping,
    evaluators: [{ name: 'wins', needs: ['baselineOutput'], evaluate }],
    policy: { regression: { metrics: ['wins'] } },
  });

  expect(after.earlyStop.status).toBe('STOPPED');
  expect(after.check.checks).toMatchObject([{ name: 'regression.wins.mean_score', status: 'FAILED' }]);
});

test('a critical item runs first, and its failure ends the tasks under way', async ({ run }) => {
  const hangs = (at, signal) => at !== 250 && sleep(600_000, true, { signal });

  const result = await run('critical', hangs, {
    itemFields: (at) => ({ tags: at === 250 ? ['critical'] : [] }),
    policy: { critical: {}, exact_match: { min: 0.5 } },
    stopEarly: true,
  });

  expect(result).toMatchObject({ passed: false, earlyStop: { itemsCounted: 1 }, outputs: { recorded: 1, failed: 0 } });
  expect(result.check.checks).toMatchObject([{ name: 'critical.exact_match.failures', items: [{ key: 'k250' }] }]);
  expect(result.check.notes.join()).toContain('Not decided, since a failure was settled first: exact_match.min');
});

test('failed tasks count as zeros, but not those that a resumed run tries again', async ({ run }) => {
  const gate = { policy: { exact_match: { min: 0.7 } }, stopEarly: { seed: 1 } };
  const outage = () => Promise.reject(new Error('Down.'));

  const down = await run('flaky', outage, gate);
  const mended = await run('flaky', always, { ...gate, resume: true });

  expect(down).toMatchObject({ passed: false, metrics: { exact_match: { missing: down.earlyStop.itemsCounted } } });
  expect(mended).toMatchObject({ id: down.id, passed: true, metrics: { exact_match: { mean: 1, missing: 0 } } });
});

test("an evaluator's errors are no scores, and settle nothing", async ({ run }) => {
  function shaky({ input }) {
    if (even(input)) throw new Error('No verdict.');
    return true;
  }

  const result = await run('shaky', always, { evaluators: [shaky], policy: { shaky: { min: 0.8 } }, stopEarly: true });

  expect(result).toMatchObject({ earlyStop: undefined, outputs: { recorded: ITEMS } });
  expect(result.check.checks).toMatchObject([{ status: 'UNAVAILABLE' }]);
  expect(result.check.notes.join()).toContain('shaky has had an evaluator error');
});

test('it is refused without a gate, before any task', async ({ run }) => {
  await expect(run('ungated', always, { stopEarly: true })).rejects.toThrow('Give a policy or a baseline');
  await expect(run('seed', always, { ...stopping, stopEarly: { seed: 0.5 } })).rejects.toThrow('whole number');
});
