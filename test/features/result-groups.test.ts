import { expect } from 'vitest';
import { meanInterval } from '../../src/stats/mean-interval.ts';
import { range, test } from '../support/project.ts';

const SCORE = 'score(name: "quality") { mean count scoreCount interval { low high } passRate }';
const WORST = 'orderBy: { figure: SCORE_MEAN, score: "quality", direction: ASC }';

const pageOf = async ({ api, id }, args, fields = `keys count ${SCORE}`) =>
  (await api.node(id, `resultGroups(${args}) { totalCount staleRuns pageInfo { endCursor } nodes { ${fields} } }`))
    .resultGroups;
const groupsOf = async (...args) => (await pageOf(...args)).nodes;
const meansOf = async (project, args) =>
  (await groupsOf(project, args)).map(({ keys, score }) => [...keys, score?.mean]);
const near = ({ low, high }) => ({ low: expect.closeTo(low, 12), high: expect.closeTo(high, 12) });

test("one experiment's group is its run's summary, with weights, trials and failed outputs", async ({
  api,
  project,
}) => {
  const dataset = await project.dataset(
    range(9).map((at) => ({ key: `c${at}`, expectedOutput: 'yes', weight: at % 4 })),
  );
  const outputs = range(26).map((at) => ({
    itemKey: `c${at % 9}`,
    trial: Math.floor(at / 9) + 1,
    ...(at === 1 ? { error: 'Down' } : { output: at % 5 ? 'yes' : 'no', latencyMs: at, totalTokens: 2, costUsd: 0.5 }),
  }));
  const experiment = await project.experiment(dataset, outputs, { trials: 3 });
  const { quality } = await project.score(experiment, [await project.evaluator('quality', 'exact_match')]);
  const { summary } = await api.node(quality.id, 'summary { mean passRate interval { low high } }');
  const fields = `experiment { id } count errors itemCount p50DurationMs totalTokens costUsd costIsPartial metrics { scored missing } ${SCORE}`;

  expect(await groupsOf(project, 'by: [{ field: EXPERIMENT }], orderBy: { figure: TOTAL_TOKENS }', fields)).toEqual([
    {
      experiment: { id: experiment },
      count: 27,
      errors: 2,
      itemCount: 9,
      p50DurationMs: 13,
      totalTokens: 50,
      costUsd: 12.5,
      costIsPartial: true,
      metrics: [{ scored: 27, missing: 2 }],
      score: {
        count: 9,
        scoreCount: 27,
        mean: expect.closeTo(summary.mean, 12),
        passRate: expect.closeTo(summary.passRate, 12),
        interval: near(summary.interval),
      },
    },
  ]);
});

test('running the same items again does not narrow an interval', async ({ project }) => {
  const { run } = await project.yesNo(10);
  for (const _ of range(3)) await run(4);

  expect(await groupsOf(project, 'by: []', `count experimentCount warnings ${SCORE}`)).toMatchObject([
    {
      count: 30,
      experimentCount: 3,
      warnings: [],
      score: {
        mean: 0.6,
        count: 10,
        scoreCount: 30,
        interval: near(meanInterval({ n: 10, mean: 0.6, variance: 0, binary: true })),
      },
    },
  ]);
});

test('the worst items come first, page by page, and those of two datasets stay apart', async ({ project }) => {
  const { dataset, quality, run } = await project.yesNo(3);
  for (const wrong of [1, 2]) await run(wrong);
  await project.upsert(dataset, [{ key: 'c2', input: 'edited', expectedOutput: 'yes' }]);
  await run(1);
  const other = await project.dataset([{ key: 'c0', expectedOutput: 'yes' }]);
  await project.score(await project.experiment(other, [{ itemKey: 'c0', output: 'yes' }]), [quality]);
  const seen = [];
  let after = null;
  for (const _ of range(5)) {
    const args = `by: [{ field: ITEM }], ${WORST}, first: 1, after: ${JSON.stringify(after)}`;
    const { nodes, pageInfo, totalCount } = await pageOf(
      project,
      args,
      `keys dataset { id } item { input } warnings ${SCORE}`,
    );
    expect(totalCount).toBe(4);
    seen.push(...nodes);
    after = pageInfo.endCursor;
  }

  expect(seen).toMatchObject([
    { keys: ['c0'], dataset: { id: dataset }, score: { mean: 0, count: 3 }, warnings: [] },
    { keys: ['c1'], score: { mean: expect.closeTo(2 / 3), count: 3 } },
    { keys: ['c2'], item: { input: 'edited' }, warnings: ['The item was edited between these experiments.'] },
    { keys: ['c0'], dataset: { id: other }, score: { mean: 1, count: 1 } },
  ]);
});

test('groups by day in a time zone, model, app config, tag and metadata, under a filter', async ({
  server,
  api,
  project,
}) => {
  const { run } = await project.yesNo(4, (at) => ({
    tags: [['a', 'b'], ['b']][at] ?? [],
    metadata: { source: { lang: at % 2 ? 'fr' : 'en' } },
  }));
  const appConfigId = (
    await api.mutate('createAppConfig', { projectId: project.id, name: 'bot', model: { name: 'big' } })
  ).id;
  const first = await run(1, undefined, { name: 'night', appConfigId });
  await run(2, undefined, { name: 'night', parameters: { model: 'small' } });
  const where = { project: { slug: project.slug } };
  await server.db.experiment.updateMany({ where, data: { createdAt: '2026-03-01T22:30:00Z' } });
  await server.db.experiment.updateMany({
    where: { ...where, appConfigId: null },
    data: { createdAt: '2026-03-01T23:30:00Z' },
  });
  const expected = {
    'by: [{ field: DAY }]': [['2026-03-01', 0.625]],
    'by: [{ field: MODEL }, { field: DAY }], timeZone: "Europe/Paris"': [
      ['big', '2026-03-01', 0.75],
      ['small', '2026-03-02', 0.5],
    ],
    'by: [{ field: APP_CONFIG }]': [
      ['bot@1', 0.75],
      [null, 0.5],
    ],
    'by: [{ field: EXPERIMENT }]': [
      ['night', 0.75],
      ['night', 0.5],
    ],
    [`by: [{ field: TAG }], ${WORST}`]: [
      ['a', 0],
      ['b', 0.25],
      [null, 1],
    ],
    'by: [{ field: METADATA, key: "source.lang" }, { field: TAG }], filter: { tag: "b" }': [
      ['en', 'a', 0],
      ['en', 'b', 0],
      ['fr', 'b', 0.5],
    ],
    [`by: [], filter: { experimentIds: ["${first}"], metadata: { source: { lang: "en" } } }`]: [[0.5]],
    'by: [], filter: { metrics: ["other"] }': [],
  };
  for (const [args, means] of Object.entries(expected)) expect(await meansOf(project, args), args).toEqual(means);
  await expect(groupsOf(project, 'by: [{ field: METADATA }]')).rejects.toThrow('needs a key');
  await expect(groupsOf(project, 'by: [], orderBy: { figure: SCORE_MEAN, score: "qualty" }')).rejects.toThrow(
    'Did you mean "quality"?',
  );
});

test('only current runs count, and a mix of settings is said', async ({ server, api, project }) => {
  const { dataset, quality, run } = await project.yesNo(2);
  const rescored = await run(0, () => ({ output: 'YES' }));
  const lenient = await project.evaluator('quality', 'regex', { pattern: 'never' });
  await project.score(rescored, [lenient]);
  await run(0);
  const stale = await project.experiment(dataset, [{ itemKey: 'c0', output: 'no' }]);
  await project.score(stale, [quality]);
  await project.record(stale, [{ itemKey: 'c1', output: 'no' }]);
  for (const data of [{ pairwise: true }, { forComparison: true }]) {
    const experiment = await api.node(await run(2), 'name');
    await server.db.evaluationRun.updateMany({ where: { experiment }, data });
  }

  expect(await pageOf(project, 'by: []', `experimentCount warnings ${SCORE}`)).toMatchObject({
    staleRuns: 1,
    nodes: [
      {
        experimentCount: 2,
        score: { mean: 0.5, scoreCount: 4 },
        warnings: ['quality mixes runs that were scored differently: kind ("regex" against "exact_match").'],
      },
    ],
  });
  expect(await groupsOf(project, 'by: [{ field: EXPERIMENT }]', 'warnings')).toEqual([
    { warnings: [] },
    { warnings: [] },
  ]);
});

test('errors and skips are counted, and are never scores', async ({ api, project }) => {
  const keys = ['good', 'broken', 'skipped'];
  const dataset = await project.dataset(keys.map((key) => ({ key })));
  const experimentId = await project.experiment(
    dataset,
    keys.map((itemKey) => ({ itemKey, output: 'x' })),
  );
  const results = [
    { itemKey: 'good', score: 0.8 },
    { itemKey: 'broken', error: 'Down' },
    { itemKey: 'skipped', skip: 'No reference' },
  ];
  await api.mutate('recordResults', { experimentId, name: 'quality', results });

  expect(await groupsOf(project, 'by: []', `warnings metrics { scored errors skipped } ${SCORE}`)).toMatchObject([
    {
      score: { mean: 0.8, count: 1 },
      metrics: [{ scored: 1, errors: 1, skipped: 1 }],
      warnings: ['quality leaves out 1 result on which the evaluator failed.'],
    },
  ]);
  expect(await meansOf(project, `by: [{ field: ITEM }], ${WORST}`)).toEqual([
    ['good', 0.8],
    ['broken', undefined],
    ['skipped', undefined],
  ]);
});
