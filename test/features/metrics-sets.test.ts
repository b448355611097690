import { expect } from 'vitest';
import { range, test } from '../support/project.ts';

const ENTRIES = 'entries { name kind config threshold enabled isDefault }';
const names = ({ entries }) => entries.map(({ name }) => name);
const createSet = (project, entries, name = 'retrieval') =>
  project.api.mutate('createMetricsSet', { projectId: project.id, name, entries }, `{ id version ${ENTRIES} }`);

/** The right document comes second. */
async function ragExperiment(project, fields = {}) {
  const dataset = await project.dataset([
    { key: 'a', input: 'Why?', expectedOutput: 'So.', metadata: { expected_doc_ids: ['d2'] } },
  ]);
  const output = { itemKey: 'a', output: 'So.', documents: [{ id: 'd1' }, { id: 'd2' }], latencyMs: 10 };
  return project.experiment(dataset, [output], fields);
}

test('a project starts with Default v1 and its eight entries, which the metrics pack reads and writes', async ({
  api,
  project,
}) => {
  const { metricsPack, defaultMetricsSet } = await api.node(
    project.id,
    `defaultMetricsSet { id } metricsPack { id label isProjectDefault ${ENTRIES} }`,
  );
  expect(metricsPack).toMatchObject({ id: defaultMetricsSet.id, label: 'Default v1', isProjectDefault: true });
  expect(metricsPack.entries.map(({ name, threshold, isDefault }) => [name, threshold, isDefault])).toEqual([
    ['hit_at_k', 0.8, true],
    ['recall_at_k', 0.8, true],
    ['mrr', 0.5, true],
    ['context_precision', 0.7, true],
    ['must_contain', 1, true],
    ['groundedness', 0.7, true],
    ['correctness', 0.7, true],
    ['latency', null, true],
  ]);

  await api.mutate('updateMetricsPack', {
    projectId: project.id,
    entries: [
      { name: 'mrr', config: { k: 3 } },
      { name: 'groundedness', enabled: false },
    ],
  });
  const { entries } = await api.node(metricsPack.id, ENTRIES);
  expect([entries[2], entries[5]]).toMatchObject([
    { config: { k: 3 }, threshold: 0.5 },
    { name: 'groundedness', enabled: false },
  ]);
});

test('an entry that cannot run is skipped with the reason, stops no other, and meets no minimum', async ({
  api,
  project,
}) => {
  const experiment = await ragExperiment(project);
  const runs = await project.score(experiment);

  expect([runs.hit_at_k.summary.mean, runs.mrr.summary.mean, runs.latency.summary.mean]).toEqual([1, 0.5, 1]);
  expect(await api.node(runs.groundedness.id, 'status total skipReason')).toEqual({
    status: 'COMPLETED',
    total: 0,
    skipReason: expect.any(String),
  });
  expect((await project.gate(experiment, 'groundedness: {min: 0}')).checks['groundedness.min']).toMatchObject({
    status: 'UNAVAILABLE',
    reason: expect.stringContaining('could not run'),
  });
});

test('one kind can appear twice, and entries keep their order and thresholds', async ({ project }) => {
  const set = await createSet(project, [
    { name: 'hit@5', kind: 'hit_at_k', config: { k: 5 } },
    { name: 'hit@1', kind: 'hit_at_k', config: { k: 1 } },
    { kind: 'mrr', threshold: 0.6 },
  ]);
  const runs = await project.score(await ragExperiment(project), undefined, { metricsSetId: set.id });
  expect(Object.values(runs).map(({ name, summary }) => [name, summary.mean, summary.passRate])).toEqual([
    ['hit@5', 1, 1],
    ['hit@1', 0, 0],
    ['mrr', 0.5, 0],
  ]);
});

test("an entry's config lies over its evaluator's, which it keeps from being deleted", async ({ api, project }) => {
  const evaluatorId = await project.evaluator('near', 'numeric', { abs_tol: 1, rel_tol: 0.1 }, { threshold: 0.9 });
  const { entries } = await createSet(project, [{ evaluatorId, config: { abs_tol: 2 } }]);
  expect(entries).toMatchObject([
    { name: 'near', kind: 'numeric', threshold: 0.9, config: { abs_tol: 2, rel_tol: 0.1 } },
  ]);
  await expect(api.act('deleteEvaluator', evaluatorId)).rejects.toMatchObject({
    code: 'CONFLICT',
    message: expect.stringMatching(/1 metrics set entry/),
  });
});

test("a scoring uses its own set, else the experiment's, else the default", async ({ api, project }) => {
  const [pinned, other] = [
    await createSet(project, [{ kind: 'mrr' }]),
    await createSet(project, [{ kind: 'ndcg' }], 'other'),
  ];
  const experiment = await ragExperiment(project, { metricsSetId: pinned.id });

  expect(Object.keys(await project.score(experiment))).toEqual(['mrr']);
  expect(Object.keys(await project.score(experiment, undefined, { metricsSetId: other.id }))).toEqual(['ndcg']);
  expect(await api.node(experiment, 'metricsSet { id }')).toEqual({ metricsSet: { id: pinned.id } });
  await api.act('setDefaultMetricsSet', other.id);
  expect(Object.keys(await project.score(await ragExperiment(project)))).toEqual(['ndcg']);
  const { metricsSets } = await api.node(project.id, 'metricsSets { nodes { name isProjectDefault } }');
  expect(metricsSets.nodes.filter((set) => set.isProjectDefault)).toEqual([{ name: 'other', isProjectDefault: true }]);
});

test('a pinned set cannot be edited or deleted, but its next version can', async ({ api, project }) => {
  const { id } = (await api.node(project.id, 'defaultMetricsSet { id }')).defaultMetricsSet;
  await ragExperiment(project, { metricsSetId: id });
  await expect(api.mutate('updateMetricsSet', { id, entries: [{ name: 'mrr', threshold: 1 }] })).rejects.toMatchObject({
    code: 'CONFLICT',
  });
  await expect(api.act('deleteMetricsSet', id)).rejects.toMatchObject({ code: 'CONFLICT' });

  const edits = { id, remove: ['mrr'], order: ['latency'] };
  const next = await api.mutate('createMetricsSetVersion', edits, `{ id label pinned isProjectDefault ${ENTRIES} }`);
  expect(next).toMatchObject({ label: 'Default v2', pinned: false, isProjectDefault: false });
  expect([names(next).slice(0, 4), next.entries.some((entry) => entry.isDefault)]).toEqual([
    ['latency', 'hit_at_k', 'recall_at_k', 'context_precision'],
    false,
  ]);
  await api.act('deleteMetricsSet', next.id);
});

test("the default set's own entries cannot be removed once it is referenced", async ({ api, project }) => {
  const edit = (edits) => api.mutate('updateMetricsPack', { projectId: project.id, ...edits }, `{ ${ENTRIES} }`);
  expect(names(await edit({ remove: ['mrr'], entries: [{ kind: 'ndcg' }] }))).not.toContain('mrr');
  await project.score(await ragExperiment(project));

  await expect(edit({ remove: ['latency'] })).rejects.toMatchObject({
    code: 'CONFLICT',
    message: expect.stringMatching(/Disable the entry/),
  });
  expect(names(await edit({ remove: ['ndcg'] }))).toHaveLength(7);
});

test('a bad entry is named, and nothing is written', async ({ api, project }) => {
  await expect(createSet(project, [{ kind: 'mrr' }, { kind: 'mrr' }])).rejects.toThrow(
    /entries\[1\]: "mrr" is named twice/,
  );
  await expect(createSet(project, [{ kind: 'hit_at_kk' }])).rejects.toThrow(/entries\[0\].*"hit_at_k"/);
  await expect(createSet(project, [{ kind: 'mrr', config: { k: 0 } }])).rejects.toThrow(/entries\[0\].*k/);
  await expect(api.mutate('updateMetricsPack', { projectId: project.id, remove: ['mr'] })).rejects.toThrow(
    /Did you mean "mrr"/,
  );
  expect((await api.node(project.id, 'metricsSet(name: "retrieval") { id }')).metricsSet).toBeNull();

  const idle = await createSet(project, [{ kind: 'mrr', enabled: false }]);
  await expect(project.score(await ragExperiment(project), undefined, { metricsSetId: idle.id })).rejects.toThrow(
    /no enabled entry/,
  );
});

test('writers who race for a version number each get their own', async ({ api, project }) => {
  const projectId = project.id;
  for (const [mutation, input] of [
    ['createMetricsSet', { entries: [{ kind: 'mrr' }] }],
    ['createAppConfig', { prompt: {} }],
    ['createReleasePolicy', { source: 'regression: {}' }],
    ['createEvaluator', { kind: 'mrr' }],
  ]) {
    const made = await Promise.all(
      range(8).map(() => api.mutate(mutation, { projectId, name: 'same', ...input }, '{ version }')),
    );
    expect(made.map(({ version }) => version).sort()).toEqual([1, 2, 3, 4, 5, 6, 7, 8]);
  }
});

test('guarded edits neither overwrite an entry nor undo a change that the editor has not seen', async ({
  api,
  project,
}) => {
  const { id } = await createSet(project, [{ kind: 'hit_at_k' }]);
  const edit = (entry) => api.mutate('updateMetricsSet', { id, entries: [{ name: 'hit_at_k', ...entry }] });
  const [{ revision: ifRevision }] = (await api.node(id, 'entries { revision }')).entries;

  await expect(edit({ kind: 'hit_at_k', ifNew: true })).rejects.toThrow('The metric "hit_at_k" already exists');
  await edit({ enabled: false });
  await edit({ threshold: 0.9, ifRevision });
  await expect(edit({ threshold: 0.1, ifRevision })).rejects.toMatchObject({ code: 'CONFLICT' });
  await api.mutate('createMetricsSetVersion', { id, ifLatestVersion: 1 });
  await expect(api.mutate('createMetricsSetVersion', { id, ifLatestVersion: 1 })).rejects.toThrow('at version 2 now');
  await expect(
    api.mutate('createMetricsSet', { projectId: project.id, name: 'Default', entries: [], ifNew: true }),
  ).rejects.toThrow('"Default" already exists');
});

test('an entry is marked when a kind that it hands items to is not loaded', async ({ api, project }) => {
  const configs = [{ default: 'exact_match' }, { default: 'tone' }, { options: { regex: {}, style: {} } }];
  const entries = configs.map((config, at) => ({ name: `m${at}`, kind: 'by_eval_type', config }));
  const { id } = await createSet(project, entries);

  expect((await api.node(id, 'entries { problem }')).entries.map(({ problem }) => problem)).toEqual([
    null,
    'Its plugin is gone: this server has not loaded the kind "tone".',
    'Its plugin is gone: this server has not loaded the kind "style".',
  ]);
});
