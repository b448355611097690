import { expect } from 'vitest';
import { testWith } from '../support/project.ts';

// With no worker, a scoring waits until it is cancelled.
const test = testWith({ worker: false });

test('an alias needs a completed run and no scoring under way, however the last one ended', async ({
  api,
  project,
}) => {
  const dataset = await project.dataset([{ key: 'a', expectedOutput: 'yes' }]);
  const experimentId = await project.experiment(dataset, [{ itemKey: 'a', output: 'yes' }]);
  const point = () => api.mutate('setExperimentAlias', { name: 'main', experimentId }, '{ name }');
  await expect(point()).rejects.toThrow(/no completed run/);

  await api.mutate('recordResults', { experimentId, name: 'tone', results: [{ itemKey: 'a', score: 1 }] });
  const evaluatorIds = [await project.evaluator('quality', 'exact_match')];
  const scoring = await api.mutate('startScoring', { experimentId, evaluatorIds });
  await expect(point()).rejects.toThrow(/is being scored/);

  await api.act('cancelScoring', scoring.id);
  expect(await point()).toEqual({ name: 'main' });
});
