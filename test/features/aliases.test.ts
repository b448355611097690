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
