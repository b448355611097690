import { expect } from 'vitest';
import { folderWith } from '../support/files.ts';
import { testWith } from '../support/project.ts';

const waits = `export default {
  kind: 'waits', version: '1', description: 'Runs until it is cancelled.', timeoutMs: 600_000, evaluate: () => new Promise(() => {}) };`;
const test = testWith({ pluginFolders: [folderWith({ 'waits.js': waits })] });

test('an alias needs a completed run and no scoring under way, however the last one ended', async ({
  api,
  project,
}) => {
  const dataset = await project.dataset([{ key: 'a', expectedOutput: 'yes' }]);
  const experimentId = await project.experiment(dataset, [{ itemKey: 'a', output: 'yes' }]);
  const point = () => api.mutate('setExperimentAlias', { name: 'main', experimentId }, '{ name }');
  await expect(point()).rejects.toThrow(/no completed run/);

  await api.mutate('recordResults', { experimentId, name: 'tone', results: [{ itemKey: 'a', score: 1 }] });
  const evaluatorIds = [await project.evaluator('quality', 'waits')];
  const scoring = await api.mutate('startScoring', { experimentId, evaluatorIds });
  await expect(point()).rejects.toThrow(/is being scored/);

  await api.act('cancelScoring', scoring.id);
  expect(await point()).toEqual({ name: 'main' });
});

test('the default baseline is its own, then the alias, and never the try before', async ({ api, project }) => {
  const { run } = await project.yesNo(2);
  const named = (name, fields = {}) => run(0, undefined, { name, ...fields });
  const point = (name, experimentId) => api.mutate('setExperimentAlias', { name, experimentId });
  async function baselineOf(id) {
    const { defaultBaseline: found } = await api.node(id, 'defaultBaseline { source alias experiment { name } }');
    return found && [found.experiment.name, found.source, found.alias];
  }
  const among = async (...ids) =>
    (await api.node(project.id, `baselineAmong(experimentIds: ${JSON.stringify(ids)}) { name }`)).baselineAmong.name;
  const [first, second, third] = [await named('first'), await named('second'), await named('third')];
  const elsewhere = await project.experiment(await project.dataset([{ key: 'a' }]), [{ itemKey: 'a', output: 1 }]);
  expect([await baselineOf(first), await baselineOf(third)]).toEqual([null, ['first', 'FIRST', null]]);

  const { dataset } = await api.node(first, 'dataset { id }');
  expect(await baselineOf(dataset.id)).toEqual(['first', 'FIRST', null]);

  await point('staging', second);
  expect([await baselineOf(third), await baselineOf(second)]).toEqual([['second', 'ALIAS', 'staging'], null]);
  await point('main', first);
  await point('canary', second);
  expect([await baselineOf(third), await baselineOf(elsewhere)]).toEqual([['first', 'ALIAS', 'main'], null]);
  expect(await among(third, second)).toBe('second');
  await point('main', third);
  expect([await baselineOf(third), await among(first, second, third)]).toEqual([
    ['first', 'EARLIER_ALIAS', 'main'],
    'third',
  ]);
  expect(await baselineOf(await named('fourth', { baselineId: second }))).toEqual(['second', 'OWN', null]);
  expect(await baselineOf(dataset.id)).toEqual(['third', 'ALIAS', 'main']);
});

test('a renamed alias keeps its history, and cannot take the name of another', async ({ api, project }) => {
  const experimentId = await (await project.yesNo(2)).run(0, undefined, { name: 'v1' });
  const { id } = await api.mutate('setExperimentAlias', { name: 'main', experimentId });
  await api.mutate('setExperimentAlias', { name: 'staging', experimentId });

  await expect(api.mutate('renameExperimentAlias', { id, name: 'staging' })).rejects.toThrow(/already points at "v1"/);
  await api.mutate('renameExperimentAlias', { id, name: ' live ' });

  const fields =
    'experimentAlias(name: "main") { id } experimentAliasHistory(name: "live") { nodes { experimentName } }';
  expect(await api.node(project.id, fields)).toMatchObject({
    experimentAlias: null,
    experimentAliasHistory: { nodes: [{ experimentName: 'v1' }] },
  });
});
