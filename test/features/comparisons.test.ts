import { expect } from 'vitest';
import { range, test } from '../support/project.ts';

test('a clear drop is a regression, and the same pairs the other way round an improvement', async ({
  api,
  project,
}) => {
  const { run } = await project.yesNo(50);
  const [good, bad] = [await run(0, undefined, { name: 'good' }), await run(10, undefined, { name: 'bad' })];

  const { quality: drop } = await project.compare(bad, good);
  expect(drop).toMatchObject({
    status: 'REGRESSION',
    pairs: 50,
    delta: -0.2,
    explanation: 'regression: 10 worse, 0 better',
  });
  expect(drop.pValue).toBeCloseTo(2 / 2 ** 10, 12);
  expect((await project.compare(good, bad)).quality).toMatchObject({
    status: 'IMPROVED',
    interval: { low: -drop.interval.high, high: -drop.interval.low },
  });
  expect((await api.node(bad, `comparison(baselineId: "${good}") { headline }`)).comparison.headline).toBe(
    'bad is worse than good on quality.',
  );
});

test('a headline names the measures that moved, and so does a gate that passes', async ({ api, project }) => {
  const dataset = await project.dataset(range(8).map((at) => ({ key: `c${at}`, input: at })));
  const evaluators = [
    await project.evaluator('reward', 'recorded', { field: 'reward', measures: 'tokens' }),
    await project.evaluator('limit', 'step_limit', { max_steps: 10 }),
  ];
  async function run(name, { reward = 0.5, steps = 2, tokens = 100 }) {
    const made = {
      output: 'done',
      toolCalls: range(steps).map(() => ({ name: 'look' })),
      metadata: { reward, tokens },
    };
    const outputs = range(8).map((at) => ({ itemKey: `c${at}`, ...made }));
    const experiment = await project.experiment(dataset, outputs, { name });
    await project.score(experiment, evaluators);
    return experiment;
  }
  const old = await run('old', {});
  async function verdictOn(changes) {
    const id = await run('new', changes);
    const { comparison, releaseCheck } = await api.node(
      id,
      `comparison(baselineId: "${old}") { status headline }
       releaseCheck(policy: "regression: {}", baselineId: "${old}") { headline notes }`,
    );
    return { id, ...comparison, gate: releaseCheck.headline, notes: releaseCheck.notes.join() };
  }

  expect(await verdictOn({ steps: 9 })).toMatchObject({
    status: 'REGRESSION',
    headline: "new is worse than old on limit's steps (2 to 9), with no clear change in its scores.",
  });
  expect(await verdictOn({ steps: 9, reward: 1 })).toMatchObject({
    status: 'CHANGED',
    headline: "new is better than old on reward, but worse on limit's steps (2 to 9).",
  });
  const undirected = await verdictOn({ tokens: 900 });
  expect(undirected).toMatchObject({
    status: 'CHANGED',
    headline: "new differs from old on reward's tokens (100 to 900), with no clear change in its scores.",
    gate: "Gate passed: new against old, 2 checks; changed but not gated: reward's tokens",
  });
  const [, advice] = /add "(.+)" to the policy/.exec(undirected.notes);
  const { checks } = await project.gate(undirected.id, advice, old);
  expect(checks['reward.measures.tokens.no_regression'].status).toBe('FAILED');
});

test('twenty equal answers leave a drop of 0.126 open', async ({ project }) => {
  const { run } = await project.yesNo(20);
  const { quality } = await project.compare(
    await run(0),
    await run(0),
    'status explanation interval { low high } guardedInterval { low }',
  );
  expect(quality).toMatchObject({ status: 'UNCHANGED', interval: { low: 0, high: 0 } });
  expect(quality.guardedInterval.low).toBeCloseTo(-0.126, 3);
  expect(quality.explanation).toBe('no clear change; a drop of 0.126 is not ruled out');
});

test('under five pairs there is a delta but no verdict', async ({ project }) => {
  const { run } = await project.yesNo(4);
  expect((await project.compare(await run(4), await run(0))).quality).toMatchObject({
    status: 'INSUFFICIENT_N',
    delta: -1,
    interval: null,
  });
});

test('runs that were scored differently are not compared, and the reason names the setting', async ({ project }) => {
  const { run } = await project.yesNo(10);
  const [baseline, candidate] = [await run(0), await run(0)];
  await project.score(candidate, [await project.evaluator('quality', 'exact_match', { case_sensitive: false })]);
  expect((await project.compare(candidate, baseline)).quality).toMatchObject({
    status: 'CONFIG_MISMATCH',
    delta: null,
    explanation: expect.stringContaining('config.case_sensitive (true against false)'),
  });

  await project.score(candidate, [await project.evaluator('quality', 'exact_match', { case_sensitive: true })]);
  expect((await project.compare(candidate, baseline)).quality.status).toBe('UNCHANGED');
});

test('a metric is unavailable while one side lacks it or its run is stale', async ({ project }) => {
  const { run, quality } = await project.yesNo(10);
  const [baseline, candidate] = [await run(0), await run(0)];
  await project.score(baseline, [await project.evaluator('extra', 'contains')]);
  await project.record(candidate, [{ itemKey: 'c0', latencyMs: 5 }]);

  expect(await project.compare(candidate, baseline)).toMatchObject({
    extra: { status: 'UNAVAILABLE', explanation: expect.stringContaining('has not been scored on extra') },
    quality: { status: 'UNAVAILABLE', explanation: expect.stringContaining('Score it again') },
  });
  await project.score(candidate, [quality]);
  expect((await project.compare(candidate, baseline)).quality.status).toBe('UNCHANGED');
});

test('across versions only unchanged items pair, and the rest are counted', async ({ api, project }) => {
  const { dataset, quality, run } = await project.yesNo(10);
  const baseline = await run(0);
  await project.upsert(dataset, [
    { key: 'c0', input: 'edited', expectedOutput: 'yes' },
    { key: 'new', input: 'new', expectedOutput: 'yes' },
  ]);
  await api.mutate('archiveDatasetItems', { datasetId: dataset, keys: ['c1', 'c2'] }, '{ updated }');
  await api.mutate('restoreDatasetItems', { datasetId: dataset, keys: ['c2'] }, '{ updated }');
  const candidate = await project.experiment(
    dataset,
    range(8).map((at) => ({ itemKey: `c${at + 2}`, output: 'yes' })),
    { baselineId: baseline },
  );
  await project.score(candidate, [quality]);

  const fields =
    'sharedItems changedItems candidateOnlyItems baselineOnlyItems metrics { pairs delta items { totalCount } }';
  expect((await api.node(candidate, `comparison { ${fields} }`)).comparison).toEqual({
    sharedItems: 8,
    changedItems: 1,
    candidateOnlyItems: 1,
    baselineOnlyItems: 1,
    metrics: [{ pairs: 8, delta: 0, items: { totalCount: 8 } }],
  });
});

test('delta is weighted as the means are', async ({ project }) => {
  const { run } = await project.yesNo(6, (at) => ({ weight: at === 0 ? 5 : 1 }));
  expect((await project.compare(await run(1), await run(0), 'delta candidateMean')).quality).toMatchObject({
    delta: -0.5,
    candidateMean: 0.5,
  });
});

test('items come worst first, with both outputs, and page without a gap', async ({ api, project }) => {
  const dataset = await project.dataset([...'abcd'].map((key) => ({ key, input: key, expectedOutput: 'wxyz' })));
  const closeness = await project.evaluator('closeness', 'levenshtein');
  async function scored(answers) {
    const experiment = await project.experiment(
      dataset,
      answers.map((output, at) => ({ itemKey: 'abcd'[at], output })),
    );
    await project.score(experiment, [closeness]);
    return experiment;
  }
  const [baseline, candidate] = [
    await scored(['wxyz', 'w___', 'wxyz', 'wxyz']),
    await scored(['wxy_', 'wxyz', 'wxyz', '____']),
  ];
  async function items(args) {
    const nodes =
      'nodes { item { key } delta change baselineResults { output { output } } candidateResults { output { output } } }';
    const fields = `comparison(baselineId: "${baseline}") { metric(name: "closeness") { items(${args}) { ${nodes} pageInfo { endCursor } } } }`;
    return (await api.node(candidate, fields)).comparison.metric.items;
  }

  const first = await items('first: 2');
  const rest = await items(`after: "${first.pageInfo.endCursor}"`);
  expect([...first.nodes, ...rest.nodes].map(({ item, delta, change }) => [item.key, delta, change])).toEqual([
    ['d', -1, 'WORSE'],
    ['a', -0.25, 'WORSE'],
    ['c', 0, 'SAME'],
    ['b', 0.75, 'BETTER'],
  ]);
  expect((await items('change: BETTER')).nodes).toMatchObject([
    { baselineResults: [{ output: { output: 'w___' } }], candidateResults: [{ output: { output: 'wxyz' } }] },
  ]);
});

test('a comparison needs a baseline on the same dataset', async ({ api, project }) => {
  const [one, other] = [await (await project.yesNo(5)).run(0), await (await project.yesNo(5)).run(0)];
  await expect(project.compare(one, other)).rejects.toThrow(/on another dataset/);
  await expect(api.node(one, 'comparison { headline }')).rejects.toThrow(/needs a baseline/);
});

test('a headline counts the items that a side has no output or no score for', async ({ api, project }) => {
  const { dataset, quality, run } = await project.yesNo(20);
  const answers = (count) => range(count).map((at) => ({ itemKey: `c${at}`, output: 'yes' }));
  const headline = async (candidate, baseline) =>
    (await api.node(candidate, `comparison(baselineId: "${baseline}") { headline }`)).comparison.headline;
  const partial = await project.experiment(dataset, answers(12), { name: 'partial' });
  await project.score(partial, [quality]);
  expect(await headline(await run(0, undefined, { name: 'new' }), partial)).toBe(
    'new is better than partial on quality; partial lacks an output for 8 of the 20 items, and scores 0 there.',
  );

  async function judged(name, count) {
    const experimentId = await project.experiment(dataset, answers(20), { name });
    const results = range(count).map((at) => ({ itemKey: `c${at}`, score: 1 }));
    await api.mutate('recordResults', { experimentId, name: 'tone', results });
    return experimentId;
  }
  const [whole, half] = [await judged('whole', 20), await judged('half', 10)];
  for (const [candidate, baseline] of [
    [whole, half],
    [half, whole],
  ])
    expect(await headline(candidate, baseline)).toMatch(
      /no clear change from \w+; half lacks a score for 10 of the 20 items\.$/,
    );
});

test('candidates side by side are one family of tests, and share a list of items', async ({ api, project }) => {
  const { run } = await project.yesNo(20);
  const [baseline, six, eight] = [
    await run(0),
    await run(6),
    await run(8, (at) => (at === 7 ? { output: 'never' } : {})),
  ];
  const read = async (selection, ids = [six, eight]) =>
    (await api.node(baseline, `sideBySide(candidateIds: ${JSON.stringify(ids)}) { ${selection} }`)).sideBySide;
  const items = async (args) =>
    (
      await read(
        `items(metric: "quality", ${args}) { pageInfo { endCursor } nodes { item { key } pairs { candidate { id } delta } } }`,
      )
    ).items;
  const keysOf = ({ nodes }) => nodes.map(({ item }) => item.key);

  const { comparisons } = await read('comparisons { metrics { delta adjustedPValue } }');
  expect(comparisons.map(({ metrics }) => metrics[0])).toEqual([
    { delta: -0.3, adjustedPValue: expect.closeTo(2 / 2 ** 6, 12) },
    { delta: -0.4, adjustedPValue: expect.closeTo(2 * (2 / 2 ** 8), 12) },
  ]);
  const { pageInfo } = await items('first: 7');
  expect(keysOf(await items(`first: 2, after: "${pageInfo.endCursor}"`))).toEqual(['c7', 'c8']);
  expect(keysOf(await items('filter: { itemKey: "c13" }'))).toEqual(['c13']);
  const found = await items('filter: { search: "never" }');
  expect(keysOf(found)).toEqual(['c7']);
  expect(Object.fromEntries(found.nodes[0].pairs.map(({ candidate, delta }) => [candidate.id, delta]))).toEqual({
    [six]: 0,
    [eight]: -1,
  });
  await expect(read('__typename', [six, baseline])).rejects.toThrow(/given twice/);
});
