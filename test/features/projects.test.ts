import { expect } from 'vitest';
import { commandFor } from '../support/cli.ts';
import { folderWith } from '../support/files.ts';
import { Project, range, test } from '../support/project.ts';

test('a slug is made from the name, and cannot be taken twice', async ({ api }) => {
  expect(await api.mutate('createProject', { name: ' Café Bot! ' }, '{ slug name }')).toEqual({
    slug: 'cafe-bot',
    name: 'Café Bot!',
  });
  await expect(api.mutate('createProject', { name: 'cafe bot' })).rejects.toMatchObject({ code: 'CONFLICT' });
});

test('a name in any script gives a slug of its own, and is refused the second time', async ({ api }) => {
  const slugs = [];
  for (const name of ['客服', 'Ελληνικά', '🦆🦆', '日本語 v2', '中文 v2']) {
    slugs.push((await api.mutate('createProject', { name }, '{ slug }')).slug);
    await expect(api.mutate('createProject', { name })).rejects.toMatchObject({ code: 'CONFLICT' });
    expect((await api.mutate('createProject', { name, reuse: true }, '{ slug }')).slug).toBe(slugs.at(-1));
  }
  expect(slugs.join(' ')).toMatch(/^(project-[0-9a-f]{8} ){3}v2 v2-[0-9a-f]{8}$/);
  await expect(api.mutate('createProject', { name: 'other', slug: 'v2', reuse: true })).rejects.toThrow('exists');
  await expect(api.mutate('createProject', { name: '客服', slug: '客服' })).rejects.toThrow('will not do');
  await expect(api.request('mutation { openProject(slug: "客服") { createdIds } }')).rejects.toThrow(
    `"客服" is the name of a project. Give its slug, "${slugs[0]}".`,
  );
});

test('the command makes a project of any name, and warns of a mistyped metric in its policy', async ({ project }) => {
  await project.evaluator('quality', 'exact_match');
  const run = commandFor(project, folderWith({ 'policy.yaml': 'qualty: {min: 0.5}' }));

  expect((await run('save project 日本語')).stdout).toMatch(/日本語 is ready. Use it with --project project-\w{8}\./);
  expect(await run('save policy release policy.yaml')).toMatchObject({
    stdout: 'Saved as release@1.\n',
    stderr: expect.stringMatching(/warning: policy.yaml, line 1.*Did you mean "quality"\?/),
  });
});

const VERSIONED = {
  createReleasePolicy: { source: 'regression: {}' },
  createEvaluator: { kind: 'exact_match' },
  createMetricsSet: { entries: [{ kind: 'exact_match' }] },
};
const outcomesOf = async (writes) =>
  (await Promise.allSettled(writes)).map(({ value, reason }) => reason?.code ?? value.version ?? 'saved').sort();

test.for(Object.keys(VERSIONED))(
  '%s lets one writer take a name, and one replace a version',
  async (field, { api, project }) => {
    const save = (guard) =>
      api.mutate(field, { projectId: project.id, name: ' same ', ...VERSIONED[field], ...guard }, '{ version }');

    expect(await outcomesOf(range(3).map(() => save({ ifNew: true })))).toEqual([1, 'CONFLICT', 'CONFLICT']);
    expect(await outcomesOf(range(3).map(() => save({ ifLatestVersion: 1 })))).toEqual([2, 'CONFLICT', 'CONFLICT']);
    await expect(save({ ifLatestVersion: 1 })).rejects.toThrow('"same" is at version 2 now');
    await expect(save({ ifLatestVersion: 5 })).rejects.toThrow('has no version 5');
    expect(await save({})).toEqual({ version: 3 });
  },
);

const REPLACED = {
  setLiveRule: ['liveRules', 'deleteLiveRule', (share) => ({ samplingRate: share })],
  setMonitor: ['monitors', 'deleteMonitor', (share) => ({ figure: 'ERROR_RATE', bound: share })],
};

test.for(Object.keys(REPLACED))(
  '%s lets one writer take a name, and one edit a revision',
  async (field, { api, project }) => {
    const [list, deletion, settings] = REPLACED[field];
    const save = (share, guard) =>
      api.mutate(field, { projectId: project.id, name: 'same', ...settings(share), ...guard }, '{ __typename }');
    const read = async () => (await api.node(project.id, `${list} { id revision }`))[list][0];

    expect(await outcomesOf([0.1, 0.2].map((share) => save(share, { ifNew: true })))).toEqual(['CONFLICT', 'saved']);
    const { revision: ifRevision } = await read();
    expect(await outcomesOf([0.3, 0.4].map((share) => save(share, { ifRevision })))).toEqual(['CONFLICT', 'saved']);
    await save(0.5, {});
    const last = await read();
    await api.act(deletion, last.id, '{ deletedId }');
    await expect(save(0.5, { ifRevision: last.revision })).rejects.toThrow('was deleted after you opened it');
  },
);

test('a policy is warned of each name that its project has never seen, with the near one', async ({ api, project }) => {
  const dataset = await project.dataset([
    {
      key: 'a',
      input: 'Why?',
      expectedOutput: 'So.',
      tags: ['Safety'],
      metadata: { topic: 'billing', user: { id: 7 } },
    },
  ]);
  const experimentId = await project.experiment(dataset, [{ itemKey: 'a', output: 'So.' }]);
  await project.score(experimentId, [await project.evaluator('overlap', 'token_f1')]);
  await api.mutate('logExperimentMetrics', { experimentId, metrics: [{ name: 'memory_mb', value: 3 }] });
  const warnings = async (source) =>
    (await api.node(project.id, `policyWarnings(source: ${JSON.stringify(source)})`)).policyWarnings;
  const policy = ([metric, measure, logged, cluster, tag, field, group]) => `${metric}: {min: 0.5}
overlap: {measures: {${measure}: {min: 0.1}}, pass@1: {min: 0.5}}
experiment_metrics: {${logged}: {max: 9}, opengrade.error_rate: {max: 0}}
cluster_by: ${cluster}
critical: {by: ${tag}}
groups: {by: ${field}, overrides: {${group}: {min: {overlap: 0.5}}}}`;
  await project.evaluator('quality', 'exact_match');
  const right = ['quality', 'recall', 'memory_mb', 'metadata.user.id', 'safety', 'Topic', 'billing'];

  expect(await warnings(policy(right))).toEqual([]);
  const mistyped = await warnings(policy(['qualty', 'recal', 'memory_md', 'user.it', 'safty', 'topic', 'biling']));
  expect(mistyped.map((warning) => /line (\d).*Did you mean "(.*)"/.exec(warning)?.slice(1).join(' '))).toEqual([
    '1 quality',
    '2 recall',
    '3 memory_mb',
    '4 user.id',
    '5 Safety',
    '6 billing',
  ]);
  expect(await warnings(policy(right.with(5, 'topc')))).toEqual([expect.stringContaining('Did you mean "topic"?')]);
  await expect(warnings('regression: {max_delt: 1}')).rejects.toMatchObject({ code: 'BAD_USER_INPUT' });
});

test("a monitor's score is known if production has had it, or a live rule will give it", async ({ api, project }) => {
  const warnings = async (name) =>
    (await api.node(project.id, `monitorWarnings(scoreName: "${name}")`)).monitorWarnings;
  await api.mutate('recordScores', { projectId: project.id, scores: [{ sessionId: 's', name: 'thumbs', value: 1 }] });
  await api.node(project.id, 'defaultMetricsSet { id }');

  expect(await warnings('thumbs')).toEqual([]);
  expect(await warnings('thumsb')).toEqual([expect.stringContaining('Did you mean "thumbs"?')]);
  expect(await warnings('groundedness')).toHaveLength(1);
  await api.mutate('setLiveRule', { projectId: project.id, name: 'all' });
  expect(await warnings('groundedness')).toEqual([]);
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
