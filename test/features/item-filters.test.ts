import { describe, expect } from 'vitest';
import { range, test } from '../support/project.ts';

const ITEMS = [
  { key: 'ru', input: { turns: ['Где мой ЗАКАЗ?'] }, tags: ['hard'], metadata: { topic: 'billing', level: 3 } },
  { key: 'el', input: 'ΟΔΟΣ Straße İzmir', tags: ['hard', 'geo'], metadata: { topic: ['billing', 'maps'] } },
  { key: 'quote', input: { text: 'say "hi"\nthen C:\\tmp' }, metadata: { source: { lang: 'en' }, level: '3' } },
  { key: 'ja', input: 'ﾗｰﾒﾝを100%注文 cafe\u0301', metadata: { topic: 'food' } },
].map((item) => ({ ...item, expectedOutput: 'yes' }));

async function scored(project, answers = ['no', 'yes', { reply: 'Désolé' }, 'yes'], known = {}) {
  const dataset = known.dataset ?? (await project.dataset(ITEMS));
  const evaluator = known.evaluator ?? (await project.evaluator('quality', 'exact_match'));
  const outputs = answers.map((output, at) => ({ itemKey: ITEMS[at].key, output }));
  const experiment = await project.experiment(dataset, outputs);
  return { dataset, evaluator, experiment, run: (await project.score(experiment, [evaluator])).quality.id };
}

const keysOf = ({ nodes }) => nodes.map((node) => (node.item ?? node).key);
const resultKeys = async (api, run, filter) =>
  keysOf((await api.node(run, `results(filter: ${filter}) { nodes { item { key } } }`)).results);
const rowsOf = async (api, link) => (await api.download(link)).json();

test('a search finds text as it reads, in any script and letter case', async ({ api, project }) => {
  const { dataset, experiment, run } = await scored(project);
  const found = {
    'мой заказ': ['ru'],
    ' οδος ': ['el'],
    οδοσ: ['el'],
    'STRASSE izmir': ['el'],
    '"hi" then c:\\t': ['quote'],
    ラーメン: ['ja'],
    '0%注': ['ja'],
    CAFÉ: ['ja'],
    '\\n': [],
    '\\"hi': [],
    '.*': [],
    '[(': [],
    _: [],
    ['ж'.repeat(1000)]: [],
    ' ': ['ru', 'el', 'quote', 'ja'],
  };
  for (const [text, keys] of Object.entries(found)) {
    const filter = `(filter: { search: ${JSON.stringify(text)} })`;
    const { outputs } = await api.node(experiment, `outputs${filter} { totalCount nodes { item { key } } }`);
    const { version } = await api.node(dataset, `version { items${filter} { nodes { key } } }`);
    const results = await resultKeys(api, run, `{ search: ${JSON.stringify(text)} }`);
    expect([results, keysOf(outputs), keysOf(version.items), outputs.totalCount], text).toEqual([
      keys,
      keys,
      keys,
      keys.length,
    ]);
  }
  expect(await resultKeys(api, run, '{ search: "DÉSOLÉ" }')).toEqual(['quote']);
  expect(await resultKeys(api, run, '{ search: "turns" }')).toEqual([]);
  await expect(resultKeys(api, run, `{ search: "${'a'.repeat(1001)}" }`)).rejects.toMatchObject({
    code: 'LIMIT_EXCEEDED',
  });
});

test("a search of results reads explanations and errors, and a dataset's reads tags and names of fields", async ({
  api,
  project,
}) => {
  const dataset = await project.dataset(ITEMS);
  const experimentId = await project.experiment(dataset, [
    { itemKey: 'ru', output: 'x' },
    { itemKey: 'el', error: 'Timed out' },
  ]);
  const results = [
    { itemKey: 'ru', score: 0, explanation: 'Too CURT' },
    { itemKey: 'el', score: 0 },
  ];
  const { id } = await api.mutate('recordResults', { experimentId, name: 'tone', results });
  const items = async (search) =>
    keysOf(
      (await api.node(dataset, `version { items(filter: { search: "${search}" }) { nodes { key } } }`)).version.items,
    );

  expect(await resultKeys(api, id, '{ search: "too curt" }')).toEqual(['ru']);
  expect(await resultKeys(api, id, '{ search: "timed" }')).toEqual(['el']);
  expect([await items('GEO'), await items('lang')]).toEqual([['el'], ['quote']]);
  expect(await items('\\"topic\\":\\"food')).toEqual(['ja']);
});

test('tags and metadata are those that the experiment saw', async ({ api, project }) => {
  const { dataset, run } = await scored(project);
  await project.upsert(dataset, [{ key: 'ja', tags: ['hard'], metadata: { topic: 'billing' } }]);
  const found = {
    '{ tag: "hard" }': ['ru', 'el'],
    '{ tag: "hard", passed: false }': ['ru'],
    '{ metadata: { Topic: "billing" } }': ['ru', 'el'],
    '{ metadata: { topic: ["billing", "maps"] } }': ['el'],
    '{ metadata: { topic: "bill" } }': [],
    '{ metadata: { topic: null } }': ['quote'],
    '{ metadata: { level: 3 } }': ['ru', 'quote'],
    '{ metadata: { level: "3", source: { lang: "en" } } }': ['quote'],
  };
  for (const [filter, keys] of Object.entries(found)) expect(await resultKeys(api, run, filter), filter).toEqual(keys);
  await expect(resultKeys(api, run, '{ metadata: "billing" }')).rejects.toThrow(
    'filter.metadata must be a JSON object',
  );
});

test('each value that a picker offers finds as many items as it says', async ({ api, project }) => {
  const { dataset, experiment } = await scored(project);
  async function values(args) {
    const field = `itemValues(${args}) { nodes { value count } }`;
    const { itemValues } = await api.node(experiment, field);
    expect((await api.node(dataset, `version { ${field} }`)).version).toEqual({ itemValues });
    return itemValues.nodes.map(({ value, count }) => [value, count]);
  }
  const keys = await values('field: METADATA_KEY');

  expect(await values('field: TAG')).toEqual([
    ['hard', 2],
    ['geo', 1],
  ]);
  expect(await values('field: METADATA, key: "topic", search: "MA"')).toEqual([['maps', 1]]);
  expect(keys).toEqual([
    ['topic', 3],
    ['level', 2],
    ['source.lang', 1],
  ]);
  const query = `query ($id: ID!, $filter: OutputFilter) { node(id: $id) { ... on Experiment { outputs(filter: $filter) { totalCount } } } }`;
  for (const [key] of keys)
    for (const [value, count] of await values(`field: METADATA, key: "${key}"`))
      expect(
        (await api.request(query, { id: experiment, filter: { metadata: { [key]: value } } })).outputs.totalCount,
      ).toBe(count);
  await expect(values('field: METADATA')).rejects.toThrow('key is missing');
});

describe('an export has the rows of its list', () => {
  test('in the same order, across batches and trials', async ({ api, project }) => {
    const items = range(700).map((at) => ({ key: `k${at}`, tags: at % 7 ? ['in'] : [] }));
    const slots = items.flatMap(({ key }) => [1, 2].map((trial) => ({ itemKey: key, trial })));
    const outputs = slots.map((slot) => ({ ...slot, output: 'x' }));
    const experimentId = await project.experiment(await project.dataset(items), outputs, { trials: 2 });
    const record = (name, scoreAt) =>
      api.mutate('recordResults', {
        experimentId,
        name,
        results: slots.map((slot, at) => ({ ...slot, score: scoreAt(at) })),
      });
    const { id } = await record('tone', (at) => ((at * 37) % 101) / 100);
    await record('other', (at) => (at === 0 ? 0 : 1));
    const view = 'filter: { tag: "in" }, orderBy: SCORE_DESC';
    const exported = async (args) =>
      rowsOf(api, (await api.node(experimentId, `exportResults(format: JSON, ${args}) { url }`)).exportResults);
    const listed = async (after) =>
      (
        await api.node(
          id,
          `results(${view}, first: 1000, after: ${JSON.stringify(after)}) { pageInfo { endCursor } nodes { item { key } trial score } }`,
        )
      ).results;
    const first = await listed(null);
    const nodes = [...first.nodes, ...(await listed(first.pageInfo.endCursor)).nodes];

    expect(nodes).toHaveLength(1200);
    expect((await exported(`metric: "tone", ${view}`)).map((row) => [row.id, row.trial, row['tone.score']])).toEqual(
      nodes.map(({ item, trial, score }) => [item.key, trial, score]),
    );
    expect(await exported('filter: { itemKey: "k0" }')).toHaveLength(2);
    await expect(exported(view)).rejects.toThrow('To sort by score, name the metric: "tone", "other".');
    await expect(exported('metric: "tonr"')).rejects.toThrow('Did you mean "tone"?');
    await expect(exported('filter: { metadata: 3 }')).rejects.toMatchObject({ code: 'BAD_USER_INPUT' });
    await expect(exported(`filter: { tag: "${'a'.repeat(7000)}" }`)).rejects.toThrow('too long for a link');
  });

  test('for items and outputs', async ({ api, project }) => {
    const { dataset, experiment } = await scored(project, ['no', 'yes']);
    const outputs = async (filter) => {
      const { exportOutputs } = await api.node(experiment, `exportOutputs(format: JSON, filter: ${filter}) { url }`);
      return (await rowsOf(api, exportOutputs)).map(({ id }) => id);
    };
    const { version } = await api.node(
      dataset,
      'version { exportItems(format: JSON, filter: { tag: "geo" }) { url } }',
    );

    expect(await rowsOf(api, version.exportItems)).toMatchObject([{ id: 'el' }]);
    expect(await outputs('{}')).toEqual(['ru', 'el']);
    expect(await outputs('{ search: "ЗАКАЗ" }')).toEqual(['ru']);
    expect(await outputs('{ status: [MISSING] }')).toEqual(['quote', 'ja']);
  });

  test('for compared items, whose search reads both sides', async ({ api, project }) => {
    const baseline = await scored(project, ['Nyet', 'yes', 'yes', 'yes']);
    const candidate = await scored(project, ['yes', 'Ochi', 'no', 'yes'], baseline);
    const metricWith = async (fields) =>
      (
        await api.node(
          candidate.experiment,
          `comparison(baselineId: "${baseline.experiment}") { metric(name: "quality") { ${fields} } }`,
        )
      ).comparison.metric;
    const found = {
      'filter: { search: "nyet" }': ['ru'],
      'filter: { search: "ochi" }': ['el'],
      'filter: { metadata: { topic: "billing" } }': ['el', 'ru'],
      'change: WORSE, filter: { tag: "hard" }': ['el'],
    };
    for (const [view, keys] of Object.entries(found)) {
      const { items, exportItems } = await metricWith(
        `items(${view}) { nodes { item { key } } } exportItems(format: JSON, ${view}) { url }`,
      );
      expect([keysOf(items), (await rowsOf(api, exportItems)).map(({ id }) => id)], view).toEqual([keys, keys]);
    }
    const { exportItems } = await metricWith('exportItems(format: JSON, change: BETTER) { url }');
    expect(await rowsOf(api, exportItems)).toMatchObject([
      {
        id: 'ru',
        trial: 1,
        change: 'BETTER',
        delta: 1,
        baseline_score: 0,
        baseline_output: 'Nyet',
        candidate_output: 'yes',
      },
    ]);
    await api.act('deleteExperiment', baseline.experiment);
    expect((await api.download(exportItems)).status).toBe(404);
  });
});

test('outputs and results sort by latency, cost and length, page by page and in their exports', async ({
  api,
  project,
}) => {
  const experiment = await project.experiment(await project.dataset(ITEMS), [
    { itemKey: 'ru', output: 'middling', latencyMs: 20 },
    { itemKey: 'el', output: 'the longest of all', latencyMs: 10, costUsd: 0.5 },
    { itemKey: 'ja', output: 'yes', latencyMs: 30, costUsd: 0.25 },
  ]);
  const run = (await project.score(experiment, [await project.evaluator('quality', 'exact_match')])).quality.id;
  const orders = {
    LATENCY_ASC: 'el ru ja quote',
    LATENCY_DESC: 'ja ru el quote',
    COST_ASC: 'ja el ru quote',
    COST_DESC: 'el ja ru quote',
    LENGTH_ASC: 'ja ru el quote',
    LENGTH_DESC: 'el ru ja quote',
  };
  async function paged(id, list, order) {
    const read = async (args) =>
      (await api.node(id, `${list}(orderBy: ${order}, ${args}) { nodes { item { key } } pageInfo { endCursor } }`))[
        list
      ];
    const first = await read('first: 3');
    return [...keysOf(first), ...keysOf(await read(`after: "${first.pageInfo.endCursor}"`))].join(' ');
  }
  for (const [order, keys] of Object.entries(orders)) {
    const { outputs, results } = await api.node(
      experiment,
      `outputs: exportOutputs(format: JSON, orderBy: ${order}, filter: { status: [OK, MISSING] }) { url }
       results: exportResults(format: JSON, orderBy: ${order}) { url warnings }`,
    );
    const exported = async (link) => (await rowsOf(api, link)).map(({ id }) => id).join(' ');
    const lists = [
      paged(experiment, 'outputs', order),
      paged(run, 'results', order),
      exported(outputs),
      exported(results),
    ];
    expect(await Promise.all(lists), order).toEqual([keys, keys, keys, keys]);
    expect(results.warnings).toEqual([]);
  }
});

test('a scoring that would score nothing is foreseen, and says so afterwards until something is scored', async ({
  api,
  project,
}) => {
  const { experiment, evaluator } = await scored(project);
  const evaluators = '[{ name: "same", kind: "exact_match" }, { name: "found", kind: "recall_at_k" }]';
  const preview = async (given) =>
    (await api.node(experiment, `scoringPreview(evaluators: ${given}) { name outputs whyNot }`)).scoringPreview;
  const reason = 'The item has no metadata.expected_doc_ids.';
  expect(await preview(evaluators)).toEqual([
    { name: 'same', outputs: 4, whyNot: null },
    { name: 'found', outputs: 0, whyNot: reason },
  ]);
  expect(new Set((await preview('[]')).map(({ outputs }) => outputs))).toEqual(new Set([0]));
  const state = () => api.node(experiment, 'status scoredNothing scorings { nodes { scoredNothing } }');
  expect((await state()).scoredNothing).toBeNull();

  const found = await project.evaluator('found', 'recall_at_k');
  await project.score(experiment, [found]);
  const scoredNothing = `found skipped every output: ${reason}`;
  expect(await state()).toEqual({
    status: 'COMPLETED',
    scoredNothing,
    scorings: { nodes: [{ scoredNothing }, { scoredNothing: null }] },
  });
  await api.mutate('recordResults', { experimentId: experiment, name: 'own', results: [{ itemKey: 'ru', score: 1 }] });
  expect((await state()).scoredNothing).toBeNull();
  await project.score(experiment, [found, evaluator]);
  expect((await state()).scorings.nodes[0]).toEqual({ scoredNothing: null });
});
