// What must not make a stopped experiment count as a whole one.
import { expect } from 'vitest';
import { connect } from '../../src/sdk/index.ts';
import { range, test } from '../support/project.ts';

const ITEMS = 200;
const QUALITY = { name: 'quality', kind: 'exact_match' };
const ALL_RIGHT = range(ITEMS).map((at) => ({ itemKey: `c${at}`, output: 'yes' }));

const isStopped = async ({ api }, id) => (await api.node(id, 'stoppedEarly')).stoppedEarly;

async function scoreEarly(project, experimentId, policy, { evaluator = QUALITY, baselineId } = {}) {
  const input = { experimentId, evaluators: [evaluator], stopEarly: { policy, baselineId, seed: 1 } };
  await project.finish((await project.api.mutate('scoreExperiment', input)).id);
  return (await project.api.node(experimentId, 'earlyStop { status passed notes }')).earlyStop;
}

async function runTasks({ api, slug }, options) {
  const client = await connect({ url: api.url, project: slug, quiet: true });
  const data = range(ITEMS).map((at) => ({ key: `c${at}`, input: at, expectedOutput: 'yes' }));
  const basics = { name: 'tasks', data, evaluators: ['exact_match'], git: false, tracing: false };
  return client.runExperiment({ ...basics, stopEarly: { seed: 1 }, ...options }).finally(() => client.close());
}

test("a finished baseline's old run, which was cut short, is not compared with", async ({ project }) => {
  const { dataset, run } = await project.yesNo(ITEMS);
  const baseline = await project.experiment(dataset, ALL_RIGHT);
  expect(await scoreEarly(project, baseline, 'quality: {min: 0.5}')).toMatchObject({ status: 'STOPPED' });
  const evaluators = [{ ...QUALITY, threshold: 0.9 }];
  await project.finish((await project.api.mutate('scoreExperiment', { experimentId: baseline, evaluators })).id);
  const candidate = await run(20);

  expect(await isStopped(project, baseline)).toBe(false);
  expect((await project.compare(candidate, baseline)).quality.status).toBe('CONFIG_MISMATCH');
  expect((await project.gate(candidate, 'regression:', baseline)).passed).toBe(false);
});

test('resuming does not pass on the items whose failed tasks were tried again', async ({ project }) => {
  const tried = new Set();
  function worksTheSecondTime({ input }) {
    if (tried.has(input)) return 'yes';
    tried.add(input);
    throw new Error('Down.');
  }
  const options = { task: worksTheSecondTime, policy: { exact_match: { min: 0.5 } } };

  const first = await runTasks(project, options);
  const retried = tried.size;
  const second = await runTasks(project, { ...options, resume: true });

  // A full run would now get only the retried items right.
  expect(retried).toBeLessThan(ITEMS / 2);
  expect([first.passed, second.passed]).toEqual([false, false]);
  expect([first.earlyStop.seed, second.earlyStop.seed]).toEqual([1, 2]);
});

test('a pass warns when an earlier candidate stopped on the same first items', async ({ project }) => {
  const { dataset } = await project.yesNo(ITEMS);
  const policy = 'quality: {min: 0.5}';
  async function notesOfPass() {
    const id = await project.experiment(dataset, ALL_RIGHT);
    expect(await scoreEarly(project, id, policy)).toMatchObject({ status: 'STOPPED', passed: true });
    return (await project.gate(id, policy)).notes;
  }

  expect(await notesOfPass()).toEqual([]);
  expect(await notesOfPass()).toEqual([expect.stringContaining('stopped early with the same seed')]);
});

test('the tasks that a baseline never ran are not wins for a pairwise metric', async ({ project }) => {
  const task = () => 'yes';
  await runTasks(project, { task, policy: { exact_match: { min: 0.5 } } });
  const evaluators = [{ name: 'wins', needs: ['baselineOutput'], evaluate: () => 0.5 }];

  const after = await runTasks(project, { name: 'after', task, evaluators, baseline: 'tasks', stopEarly: false });

  expect(after.passed).toBe(false);
  expect((await project.api.node(after.id, 'runs { skipReason }')).runs).toMatchObject([
    { skipReason: expect.stringContaining('"tasks" stopped early') },
  ]);
});

test('deleting its runs does not turn the tasks that were not run into zeros', async ({ project, api }) => {
  const { id, earlyStop } = await runTasks(project, { task: () => 'yes', policy: { exact_match: { min: 0.5 } } });

  await api.mutate('deleteMetricRuns', { experimentId: id, name: 'exact_match' });
  const { again } = await project.score(id, [await project.evaluator('again', 'exact_match')]);

  expect(again.summary).toMatchObject({ mean: 1, scored: earlyStop.itemsCounted, missing: 0 });
  expect(await isStopped(project, id)).toBe(true);
});

test("it stays stopped until a program's own run is full, whatever people have yet to score", async ({
  project,
  api,
}) => {
  const right = ({ output }) => output === 'yes';
  const options = { task: () => 'yes', evaluators: [right], policy: { right: { min: 0.5 } } };
  const { id } = await runTasks(project, options);
  await project.score(id, [await project.evaluator('tone', 'manual')]);

  await api.mutate('recordResults', { experimentId: id, name: 'right', results: [] });
  await expect(api.mutate('setExperimentAlias', { name: 'main', experimentId: id })).rejects.toThrow('stopped early');
  await runTasks(project, { ...options, stopEarly: false, resume: true });

  expect(await isStopped(project, id)).toBe(false);
});

test('people cannot add to a run that was cut short', async ({ project, api }) => {
  const { dataset } = await project.yesNo(ITEMS, (at) => ({ evalType: at === 0 ? 'manual' : 'exact_match' }));
  const experimentId = await project.experiment(dataset, ALL_RIGHT);
  await scoreEarly(project, experimentId, 'mixed: {min: 0.5}', { evaluator: { name: 'mixed', kind: 'by_eval_type' } });

  const recording = api.mutate('recordResults', {
    experimentId,
    name: 'mixed',
    results: [{ itemKey: 'c0', score: 1 }],
  });

  await expect(recording).rejects.toThrow('so people cannot add to "mixed" yet');
  expect(await isStopped(project, experimentId)).toBe(true);
});

test.for([
  ['a pass', 1],
  ['a failure', 0],
])('%s lapses when a person corrects a label that it rests on', async ([, score], { project, api }) => {
  const { dataset } = await project.yesNo(ITEMS, (at) => ({ tags: at === 0 ? ['critical'] : [] }));
  const experimentId = await project.experiment(dataset, ALL_RIGHT);
  const byPerson = { experimentId, name: 'safe', source: 'HUMAN', reviewer: 'reviewer-a' };
  const label = (given) => api.mutate('recordResults', { ...byPerson, results: [{ itemKey: 'c0', score: given }] });
  const policy = 'critical: {}\nquality: {min: 0.5}';
  await label(score);
  await scoreEarly(project, experimentId, policy);
  expect((await project.gate(experimentId, policy)).checks).toMatchObject({
    'critical.safe.failures': { status: score ? 'PASSED' : 'FAILED' },
  });

  await label(1 - score);

  expect((await project.gate(experimentId, policy)).checks).toEqual({
    'candidate.finished': expect.objectContaining({ status: 'UNAVAILABLE' }),
  });
});
