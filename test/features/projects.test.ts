import { expect } from 'vitest';
import { Project, range, test } from '../support/project.ts';

test('a slug is made from the name, and cannot be taken twice', async ({ api }) => {
  expect(await api.mutate('createProject', { name: ' Café Bot! ' }, '{ slug name }')).toEqual({
    slug: 'cafe-bot',
    name: 'Café Bot!',
  });
  await expect(api.mutate('createProject', { name: 'cafe bot' })).rejects.toMatchObject({ code: 'CONFLICT' });
});

test('a name that gives no slug asks for one', async ({ api }) => {
  await expect(api.mutate('createProject', { name: '客服' })).rejects.toThrow(/slug "" will not do/);
});

test('deleting a project deletes all that is in it', async ({ api, project }) => {
  const { dataset, run } = await project.yesNo(5);
  const candidate = await run(1, undefined, { baselineId: await run(0) });

  expect(await api.act('deleteProject', project.id, '{ deletedId }')).toEqual({ deletedId: project.id });

  expect([await api.node(dataset, 'id'), await api.node(candidate, 'id')]).toEqual([null, null]);
});

test('an import reads a file from a multipart request', async ({ api, project }) => {
  const file = new File(['id,question\n007,Why?\n'], 'cases.csv');
  const change = await api.mutate(
    'importDatasetItems',
    { datasetId: await project.dataset(), file },
    '{ preview { key input } }',
  );
  expect(change.preview).toEqual([{ key: '007', input: 'Why?' }]);
});

test('a thing is found by the name that made it, spaces and all', async ({ api, project }) => {
  const name = ' spaced ';
  const dataset = await project.dataset([{ key: 'a' }], { name });
  const ids = [dataset, await project.experiment(dataset, [], { name }), await project.evaluator(name, 'exact_match')];
  const fields = ['dataset', 'experiment', 'evaluator'].map((field) => `${field}(name: "${name}") { id }`);
  expect(Object.values(await api.node(project.id, fields.join(' ')))).toEqual(ids.map((id) => ({ id })));
});

test('writers that race with the deletion of their project finish or find it gone', async ({ api }) => {
  const outcomes = [];
  for (const _ of range(4)) {
    const project = await Project.create(api);
    const dataset = await project.dataset([{ key: 'a' }]);
    const work = [...range(5).map(() => project.experiment(dataset)), api.act('deleteProject', project.id)];
    outcomes.push(...(await Promise.allSettled(work)));
  }
  expect(outcomes.filter(({ reason }) => reason && reason.code !== 'NOT_FOUND')).toEqual([]);
});
