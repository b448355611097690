import { expect } from 'vitest';
import { commandFor } from '../support/cli.ts';
import { folderWith } from '../support/files.ts';
import { testWith } from '../support/project.ts';

const plugins = {
  'plugins/lowest.mjs': `export default { kind: 'lowest', version: '1', description: 'For a test.',
    evaluateRun: (items) => Math.min(...items.map(({ results }) => results.quality.score)) };`,
  'plugins/slow.mjs': `export default { kind: 'slow', version: '1', description: 'For a test.',
    evaluate: () => new Promise((resolve) => setTimeout(resolve, 3000, 1)) };`,
};
const test = testWith(() => ({
  configFile: `${folderWith({ ...plugins, 'c.yaml': 'plugins: [plugins]' })}/c.yaml`,
}));
const CONFLICT = { code: 'CONFLICT' };

test('deleting a run brings back the one before, and leaves the scorings counted right', async ({ api, project }) => {
  const { quality, run } = await project.yesNo(5);
  const experiment = await run(0);
  const state = () => api.node(experiment, 'status runs { id } scorings { nodes { status total done finishedAt } }');
  const first = await state();
  const second = await project.score(experiment, [quality, await project.evaluator('tried', 'contains')]);
  const [latest] = (await state()).scorings.nodes;

  await api.act('deleteEvaluationRun', second.quality.id);
  expect(await state()).toMatchObject({
    runs: [...first.runs, { id: second.tried.id }],
    scorings: { nodes: [{ ...latest, total: 5, done: 5 }, ...first.scorings.nodes] },
  });
  await api.act('deleteEvaluationRun', second.tried.id);
  expect(await state()).toEqual(first);
  await expect(api.act('deleteEvaluationRun', second.tried.id)).rejects.toMatchObject({ code: 'NOT_FOUND' });
  await api.act('deleteEvaluationRun', first.runs[0].id);
  expect(await state()).toEqual({ status: 'CREATED', runs: [], scorings: { nodes: [] } });
});

test('a metric that was tried on the baseline can be taken out of its gate', async ({ project }) => {
  const { run } = await project.yesNo(5);
  const baseline = await run(0, undefined, { name: 'old' });
  const candidate = await run(0);
  const tried = await project.evaluator('tried', 'contains');
  for (let times = 0; times < 3; times++) await project.score(baseline, [tried]);
  const evalgraph = commandFor(project, folderWith());
  const passes = async () => (await project.gate(candidate, 'regression: {}', baseline)).passed;

  expect((await evalgraph('delete run tried --experiment old')).stdout).toContain('Deleted the newest run of tried');
  expect(await passes()).toBe(false);
  expect((await evalgraph('delete metric tride --experiment old')).stderr).toContain('Did you mean "tried"?');
  expect((await evalgraph('delete metric tried --experiment old')).stdout).toContain('Deleted every run of tried');
  expect(await passes()).toBe(true);
});

test('the runs of both sides stay while a decision rests on them', async ({ api, project }) => {
  const { quality, run } = await project.yesNo(5);
  const input = { baselineId: await run(0), experimentId: await run(0), policy: 'regression: {}' };
  const { decision } = await api.mutate('recordReleaseDecision', input, '{ decision { id runs { id } } }');
  expect(decision.runs).toHaveLength(2);
  for (const { id } of decision.runs) await expect(api.act('deleteEvaluationRun', id)).rejects.toMatchObject(CONFLICT);

  const later = await project.score(input.baselineId, [quality]);
  const removeMetric = () =>
    api.mutate('deleteMetricRuns', { experimentId: input.baselineId, name: 'quality' }, '{ runs { id } }');
  await expect(removeMetric()).rejects.toMatchObject(CONFLICT);
  await api.act('deleteEvaluationRun', later.quality.id);
  await api.act('deleteReleaseDecision', decision.id);
  expect(await removeMetric()).toEqual({ runs: [] });
});

test('a figure goes with the run that it was computed from, and with no other', async ({ api, project }) => {
  const { quality, run } = await project.yesNo(5);
  const experiment = await run(0);
  const [older] = (await api.node(experiment, 'runs { id }')).runs;
  const others = [await project.evaluator('tried', 'contains'), await project.evaluator('lowest', 'lowest')];
  const runs = await project.score(experiment, [quality, ...others]);
  const figuresAfterDeleting = async ({ id }) => {
    await api.act('deleteEvaluationRun', id);
    return (await api.node(experiment, 'experimentMetrics { name }')).experimentMetrics;
  };

  expect(await figuresAfterDeleting(older)).toEqual([{ name: 'lowest' }]);
  expect(await figuresAfterDeleting(runs.tried)).toEqual([{ name: 'lowest' }]);
  await project.score(experiment, [quality]);
  expect(await figuresAfterDeleting(runs.quality)).toEqual([]);
});

test('a run that is being scored stays until it is cancelled', async ({ api, project }) => {
  const experimentId = await (await project.yesNo(50)).run(0);
  const evaluatorIds = [await project.evaluator('slow', 'slow')];
  const { id, runs } = await api.mutate('startScoring', { experimentId, evaluatorIds }, '{ id runs { id } }');
  await expect(api.act('deleteEvaluationRun', runs[0].id)).rejects.toMatchObject(CONFLICT);
  await api.act('cancelScoring', id, '{ id }');
  await api.act('deleteEvaluationRun', runs[0].id);
  expect(await api.node(experimentId, 'status runs { name }')).toEqual({
    status: 'COMPLETED',
    runs: [{ name: 'quality' }],
  });
});

test('a renamed metric keeps its runs, loses its figures, and is refused a name that is taken', async ({
  api,
  project,
}) => {
  const { quality, run } = await project.yesNo(5);
  const experimentId = await run(1);
  await project.score(experimentId, [quality, await project.evaluator('lowest', 'lowest')]);
  await project.score(experimentId, [await project.evaluator('tried', 'contains')]);
  const rename = (name, newName) => api.mutate('renameMetricRuns', { experimentId, name, newName });
  const state = () => api.node(experimentId, 'runHistory { nodes { name } } experimentMetrics { name }');
  expect((await state()).experimentMetrics).toEqual([{ name: 'lowest' }]);

  await expect(rename('quality', 'tried')).rejects.toMatchObject(CONFLICT);
  await expect(rename('quality', 'regression')).rejects.toThrow('own meaning in a release policy');
  await rename('quality', 'right');

  expect(await state()).toEqual({
    runHistory: { nodes: [{ name: 'tried' }, { name: 'right' }, { name: 'right' }] },
    experimentMetrics: [],
  });
  await api.mutate('recordReleaseDecision', { experimentId, policy: 'right: {min: 0.8}' }, '{ __typename }');
  await expect(rename('right', 'other')).rejects.toThrow('is used by 1 release decision');
  expect((await api.node(experimentId, 'usedBy')).usedBy).toEqual(['1 release decision']);
});
