import { expect } from 'vitest';
import { test } from '../support/project.ts';

const metadata = JSON.parse('{"list": [{"__proto__": {"a": 1}}]}');

test('a "__proto__" key is refused where it could not be stored', async ({ api, project }) => {
  const dataset = await project.dataset([{ key: 'a' }]);
  for (const write of [
    () => project.dataset([], { metadata }),
    () => api.mutate('updateDataset', { id: dataset, metadata }),
    () => project.experiment(dataset, [], { metadata }),
    () => project.experiment(dataset, [], { modelConfig: metadata }),
    () => project.evaluator('exact', 'exact_match', metadata),
  ]) {
    await expect(write()).rejects.toThrow('has a key named "__proto__"');
  }
});

test('a "__proto__" key is kept in items and outputs', async ({ api, project }) => {
  const dataset = await project.dataset([{ key: 'a', metadata }]);
  const experiment = await project.experiment(dataset, [{ itemKey: 'a', output: metadata }]);
  const { outputs } = await api.node(experiment, 'outputs { nodes { output item { metadata } } }');
  expect(JSON.stringify(outputs.nodes)).toBe(JSON.stringify([{ output: metadata, item: { metadata } }]));
});
