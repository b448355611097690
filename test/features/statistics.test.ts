import { expect } from 'vitest';
import { range, test } from '../support/project.ts';

const comparisonOf = async (api, candidate, baseline, fields, args = '') =>
  (await api.node(candidate, `comparison(baselineId: "${baseline}" ${args}) { ${fields} }`)).comparison;

test('every mean has an interval, which is not empty even when all pass', async ({ api, project }) => {
  const [{ summary }] = (
    await api.node(await (await project.yesNo(20)).run(0), 'runs { summary { interval { low high } } }')
  ).runs;
  expect(summary.interval).toEqual({ low: expect.closeTo(0.839, 3), high: 1 });
});

test('trials give pass@k, pass^k and the flaky items', async ({ api, project }) => {
  const { dataset, quality } = await project.yesNo(2);
  const trials = (itemKey, passes) =>
    range(5).map((at) => ({ itemKey, trial: at + 1, output: at < passes ? 'yes' : 'no' }));
  const run = (
    await project.score(await project.experiment(dataset, [...trials('c0', 3), ...trials('c1', 5)], { trials: 5 }), [
      quality,
    ])
  ).quality;

  const { summary, results } = await api.node(
    run.id,
    'summary { flakyItems trialRates { k passAtK passAllK } } results(filter: {flaky: true}) { nodes { item { key } } }',
  );
  expect(summary.flakyItems).toBe(1);
  expect(summary.trialRates[1]).toEqual({
    k: 2,
    passAtK: expect.closeTo((0.9 + 1) / 2, 9),
    passAllK: expect.closeTo((0.3 + 1) / 2, 9),
  });
  expect(results.nodes.map(({ item }) => item.key)).toEqual(Array(5).fill('c0'));
});

test('a comparison says what it could have seen, and what it would take to see less', async ({ api, project }) => {
  const { run } = await project.yesNo(20);
  const { metrics } = await comparisonOf(
    api,
    await run(0),
    await run(0),
    'metrics { minDetectableDelta itemsNeeded(delta: 0.05) }',
  );
  expect(metrics).toEqual([{ minDetectableDelta: expect.closeTo(0.282, 3), itemsNeeded: 150 }]);
});

test('results and changes break down by tag or metadata field, with Holm-adjusted p-values', async ({
  api,
  project,
}) => {
  const { run } = await project.yesNo(22, (at) => ({
    metadata: at < 20 ? { Source: { topic: at < 10 ? 'billing' : 'shipping' }, Level: at % 2 } : null,
    tags: at < 8 ? ['hard', 'old'] : [],
  }));
  const [baseline, candidate] = [await run(0), await run(8)];
  const means = async (by) =>
    (await api.node(candidate, `runs { groups(by: "${by}") { group items mean } }`)).runs[0].groups.map(Object.values);

  expect(await means('Source.topic')).toEqual([
    ['billing', 10, 0.2],
    ['shipping', 10, 1],
    ['(none)', 2, 1],
  ]);
  expect(await means('tags')).toEqual([
    ['hard', 8, 0],
    ['old', 8, 0],
    ['(none)', 14, 1],
  ]);
  expect(await means('metadata.level')).toEqual([
    ['0', 10, 0.6],
    ['1', 10, 0.6],
    ['(none)', 2, 1],
  ]);
  const { groups } = await comparisonOf(
    api,
    candidate,
    baseline,
    'groups(by: "Source.topic") { group status pValue adjustedPValue }',
  );
  expect(groups).toEqual([
    {
      group: 'billing',
      status: 'REGRESSION',
      pValue: expect.closeTo(2 / 256, 9),
      adjustedPValue: expect.closeTo(4 / 256, 9),
    },
    { group: 'shipping', status: 'UNCHANGED', pValue: 1, adjustedPValue: 1 },
    { group: '(none)', status: 'INSUFFICIENT_N', pValue: 1, adjustedPValue: null },
  ]);
});

test('p-values are adjusted across metrics', async ({ project }) => {
  const { run } = await project.yesNo(20);
  const [baseline, candidate] = [await run(0), await run(6)];
  const twin = await project.evaluator('twin', 'contains');
  for (const experiment of [baseline, candidate]) await project.score(experiment, [twin]);
  expect((await project.compare(candidate, baseline, 'pValue adjustedPValue')).twin).toMatchObject({
    pValue: expect.closeTo(1 / 32, 9),
    adjustedPValue: expect.closeTo(1 / 16, 9),
  });

  expect((await project.gate(candidate, 'regression: {}', baseline)).passed).toBe(false);
  expect((await project.gate(candidate, 'regression: {adjust: holm}', baseline)).passed).toBe(true);
});

test('ten failures from one source are one piece of evidence, not ten', async ({ api, project }) => {
  const { run } = await project.yesNo(60, (at) => ({ metadata: { doc: `d${Math.floor(at / 10)}` } }));
  const [baseline, candidate] = [await run(0), await run(10)];
  const status = async (args) =>
    (await comparisonOf(api, candidate, baseline, 'metrics { status }', args)).metrics[0].status;

  expect([await status(''), await status('clusterBy: "doc"')]).toEqual(['REGRESSION', 'UNCHANGED']);
  await expect(status('clusterBy: "docs"')).rejects.toThrow(/no item has the metadata field "docs"/);
  expect((await project.gate(candidate, 'regression: {}\ncluster_by: doc', baseline)).passed).toBe(true);
  expect((await project.gate(baseline, 'regression: {}\ncluster_by: docs', baseline)).checks.cluster_by.status).toBe(
    'UNAVAILABLE',
  );
});

test('latency and cost are compared in pairs, lower being better, and failing fast does not count', async ({
  api,
  project,
}) => {
  const { run } = await project.yesNo(11);
  const baseline = await run(0, (at) => ({ latencyMs: 1000 * at + 100, costUsd: 0.002 }));
  const candidate = await run(0, (at) =>
    at === 10 ? { error: 'down', latencyMs: 1 } : { latencyMs: 1000 * at + 110, costUsd: 0.001 },
  );
  const fields = '{ status pairs delta better worse changePct guardedInterval { low } }';

  expect(await comparisonOf(api, candidate, baseline, `latency ${fields} cost ${fields}`)).toMatchObject({
    latency: { status: 'REGRESSION', pairs: 10, delta: 10, better: 0, worse: 10, guardedInterval: null },
    cost: { status: 'IMPROVED', better: 10, changePct: expect.closeTo(-50, 6) },
  });
  expect(await comparisonOf(api, await run(0), baseline, 'cost { status }')).toEqual({ cost: null });
});
