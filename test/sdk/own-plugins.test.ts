// A caller's own plugins, against a server that lacks them or has other code for them.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { versionOfOrigin } from '../../src/evaluation/figure-origin.ts';
import { connect } from '../../src/sdk/index.ts';
import { commandFor, jsonLines } from '../support/cli.ts';
import { folderWith } from '../support/files.ts';
import { startModel } from '../support/model.ts';
import { byName, range, testWith } from '../support/project.ts';
import { newTraceId, send, span, spanIdOf } from '../support/traces.ts';

const plugin = (kind, evaluate, more = '') =>
  `import { z } from 'evalgraph/plugin';\nexport default { kind: '${kind}', version: '1', description: 'For a test.', ${more} ${evaluate} };`;
const atLeast = (bar) => plugin('high', `evaluate: ({ output }) => output >= ${bar}`);
const counting = (verdict) =>
  plugin(
    'count',
    `evaluateRun(items) { const n = items.filter(({ results }) => results.high.passed).length; return ${verdict}; }`,
  );
const byFile = plugin(
  'listed',
  "evaluate: ({ output }) => output === Number(process.getBuiltinModule('fs').readFileSync(import.meta.dirname + '/right.txt'))",
  "files: ['right.txt'],",
);
const LISTED = { 'listed.mjs': byFile, 'right.txt': '6' };
const installed = folderWith({
  'high.mjs': atLeast(5),
  'total.mjs': counting('n').replace("'count'", "'total'"),
  ...LISTED,
});
const test = testWith({ pluginFolders: [installed] });

async function clientOf({ api, slug }, files, options = {}) {
  const plugins = typeof files === 'string' ? [files] : files && [folderWith(files)];
  const client = await connect({ url: api.url, project: slug, plugins, threads: 1, quiet: true, ...options });
  onTestFinished(() => client.close());
  return client;
}

/** Twenty items, and `main` at an experiment that answers 7 to each and that the server scored. */
async function shipped(project) {
  const dataset = await project.dataset(range(20).map((at) => ({ key: `c${at}`, input: at })));
  const answering = (name, output) =>
    project.experiment(
      dataset,
      range(20).map((at) => ({ itemKey: `c${at}`, output })),
      { name },
    );
  const baseline = await answering('shipped', 7);
  await project.score(baseline, [await project.evaluator('high', 'high')]);
  await project.api.mutate('setExperimentAlias', { name: 'main', experimentId: baseline }, '{ name }');
  return { dataset, baseline, answering };
}

const RUN = 'name source sourceHash status summary { mean }';
const runsOf = async ({ api }, id) => (await api.node(id, `runs { ${RUN} }`)).runs;
const meansOf = ({ comparison }) =>
  Object.fromEntries(
    comparison.metrics.map(({ name, baselineMean, candidateMean }) => [name, [baselineMean, candidateMean]]),
  );

test('two pull requests gate on their own code at once, and leave the baseline as it was for a third', async ({
  project,
}) => {
  const { baseline, answering } = await shipped(project);
  const before = await runsOf(project, baseline);
  const ids = [await answering('strict', 6), await answering('lax', 2), await answering('plain', 6)];
  const odd = plugin('odd', 'evaluate: ({ output }) => output % 2 === 1');
  const strict = await clientOf(project, { 'high.mjs': atLeast(7), 'odd.mjs': odd });
  const lax = await clientOf(project, { 'high.mjs': atLeast(1) });
  const gate = async (client, name, evaluators) => {
    await client.score(name, { evaluators });
    return client.check(name, { baseline: 'main' });
  };

  const [failed, passed] = await Promise.all([gate(strict, 'strict', ['high', 'odd']), gate(lax, 'lax', ['high'])]);

  expect([failed.passed, meansOf(failed)]).toEqual([false, { high: [1, 0], odd: [1, 0] }]);
  expect(failed.check.checks.filter(({ status }) => status === 'FAILED')).toHaveLength(2);
  expect([passed.passed, meansOf(passed)]).toEqual([true, { high: [1, 1] }]);
  const [ofStrict] = await runsOf(project, ids[0]);
  const [ofLax] = await runsOf(project, ids[1]);
  expect([ofStrict.source, ofLax.source]).toEqual(['CLIENT', 'CLIENT']);
  expect(new Set([ofStrict, ofLax, before[0]].map(({ sourceHash }) => sourceHash)).size).toBe(3);
  expect(await runsOf(project, baseline)).toEqual(before);
  expect((await strict.check('strict', { baseline: 'main' })).check.rescored).toEqual([]);

  const plain = await gate(await clientOf(project), 'plain', ['high']);
  expect([plain.passed, meansOf(plain), plain.check.rescored]).toEqual([true, { high: [1, 1] }, []]);

  // Checked with the edited plugin, what the server scored is scored again.
  expect(meansOf(await strict.check('plain', { baseline: 'main' }))).toEqual({ high: [1, 0] });
});

test("the server's other code never stands in, and a run that was not finished counts for nothing", async ({
  project,
  api,
}) => {
  const { baseline, answering } = await shipped(project);
  const candidate = await answering('edit', 6);
  const edited = await clientOf(project, { 'high.mjs': atLeast(7) });
  await edited.score('edit', { evaluators: ['high'] });
  const [{ sourceHash }] = await runsOf(project, candidate);
  const models = { judgeModel: null, embeddingModel: null, promptVersion: null };
  const pin = { kind: 'high', pluginVersion: '1', sourceHash, builtIn: false, config: {}, uses: [], ...models };
  const { id } = await api.mutate('openPluginRun', { experimentId: baseline, name: 'high', pin, forComparison: true });
  const results = range(19).map((at) => ({ itemKey: `c${at}`, score: 0 }));
  await edited.request(
    'mutation ($id: ID!, $results: [ResultInput!]!) { addPluginResults(runId: $id, results: $results) { id } }',
    { id, results },
  );
  await expect(edited.request(`mutation { finishPluginRun(runId: "${id}") { id } }`)).rejects.toThrow(
    'has 19 of its 20 results',
  );

  const without = await (await clientOf(project)).check('edit', { baseline: 'main' });
  expect(without.check.checks.map(({ status }) => status)).toContain('UNAVAILABLE');
  expect(String(without)).toContain('Check it where that plugin is, with --plugins.');
  expect(meansOf(await edited.compare('edit', 'main').then((comparison) => ({ comparison })))).toEqual({
    high: [1, 0],
  });

  const broken = await clientOf(project, { 'high.mjs': 'export default {' });
  await expect(broken.score('edit', { evaluators: ['high'] })).rejects.toThrow(/high\.mjs did not load/);
});

test('a check computes a figure again once its plugin, or one that it reads, has been edited', async ({ project }) => {
  const { dataset, answering } = await shipped(project);
  await answering('edit', 6);
  const using = (bar, verdict) => clientOf(project, { 'high.mjs': atLeast(bar), 'count.mjs': counting(verdict) });
  const first = await using(1, '{ value: n, metrics: { half: n / 2 } }');
  for (const name of ['shipped', 'edit']) await first.score(name, { evaluators: ['high', 'count'] });
  const policy = { experiment_metrics: { count: { max_decrease: 0 } } };
  const checked = async (client) => {
    const { experimentMetrics, check } = await client.check('edit', { baseline: 'main', policy });
    return [experimentMetrics, check.checks.find(({ name }) => name.includes('max_decrease')).status];
  };

  expect(await checked(await using(7, '{ value: n, metrics: { half: n / 2 } }'))).toEqual([
    { count: 0, 'count.half': 0 },
    'FAILED',
  ]);
  expect(await checked(await using(7, '20 - n'))).toEqual([{ count: 20 }, 'PASSED']);

  const partial = await project.experiment(dataset, [{ itemKey: 'c0', output: 6 }], { name: 'partial' });
  expect((await first.score('partial', { evaluators: ['high', 'count'] })).experimentMetrics.count).toBe(1);
  await project.record(partial, [{ itemKey: 'c1', output: 6 }]);
  expect((await first.experiment('partial')).experimentMetrics).toEqual({});
});

test("a check does not leave the server's figure standing on scores that it replaces", async ({ project }) => {
  const { answering } = await shipped(project);
  await answering('edit', 6);
  await (await clientOf(project)).score('edit', { evaluators: ['high', 'total'] });
  const strict = await clientOf(project, { 'high.mjs': atLeast(7) });
  const policy = { experiment_metrics: { total: { min: 20 } } };

  await expect(strict.check('edit', { policy })).rejects.toThrow(/total was computed from high.*evalgraph score/);

  await strict.score('edit', { evaluators: ['high', 'total'] });
  expect(await strict.check('edit', { policy })).toMatchObject({ passed: false, experimentMetrics: { total: 0 } });
});

test("a baseline's figure from a caller is compared with the server's, once the server has that code", async ({
  project,
  api,
}) => {
  const { baseline, answering } = await shipped(project);
  await answering('next', 2);
  const client = await clientOf(project);
  await client.score('next', { evaluators: ['high', 'total'] });
  const { evaluatorKinds } = await client.request('{ evaluatorKinds { kind sourceHash } }');
  const statusWith = async (sourceHash) => {
    const version = versionOfOrigin({ name: 'total', kind: 'total', config: {}, sourceHash });
    await api.mutate('logExperimentMetrics', {
      experimentId: baseline,
      metrics: [{ name: 'total', value: 20 }],
      version,
    });
    const policy = { experiment_metrics: { total: { max_decrease: 0 } } };
    const { check } = await client.check('next', { baseline: 'main', policy });
    return check.checks.find(({ name }) => name.includes('max_decrease')).status;
  };

  expect(await statusWith('other')).toBe('UNAVAILABLE');
  expect(await statusWith(evaluatorKinds.find(({ kind }) => kind === 'total').sourceHash)).toBe('FAILED');
});

test('a client that stays open takes a kind over once its declared file is edited', async ({ project }) => {
  await (await shipped(project)).answering('edit', 6);
  const folder = folderWith(LISTED);
  const client = await clientOf(project, folder);
  const mean = async () => (await client.score('edit', { evaluators: ['listed'] })).metrics.listed.mean;
  expect(await mean()).toBe(1);

  writeFileSync(join(folder, 'right.txt'), '70');

  expect(await mean()).toBe(0);
});

test("a plugin's runs are never taken for those of a program's function", async ({ project }) => {
  const client = await clientOf(project, { 'odd.mjs': plugin('odd', 'evaluate: () => 1') });
  const run = (name, odd, baseline) =>
    client.runExperiment({
      ...{ name, data: range(20).map((input) => ({ input })), task: () => 7 },
      ...{ evaluators: [odd], git: false, tracing: false, baseline },
    });
  await run('first', { name: 'odd', version: '0', evaluate: () => 0.25 });
  const { id } = await client.experiment('first');
  const models = { judgeModel: null, embeddingModel: null, promptVersion: null };
  const pin = { kind: 'odd', pluginVersion: '1', sourceHash: 'a', builtIn: false, config: {}, uses: [], ...models };
  await project.api.mutate('openPluginRun', { experimentId: id, name: 'odd', pin, forComparison: true });

  expect(meansOf(await run('second', { name: 'odd', evaluate: () => 0.5 }, 'first'))).toEqual({ odd: [0.5, 0.5] });

  await run('third', 'odd');
  await expect(client.score('third', { evaluators: [{ name: 'odd', evaluate: () => 0 }] })).rejects.toThrow(
    'Give these results another',
  );
});

test("a Langfuse score of the same name leaves a plugin's run alone", async ({ project, api }) => {
  const traceId = newTraceId();
  const attributes = {
    'langfuse.experiment.id': 'run-1',
    'langfuse.experiment.name': 'traced',
    'langfuse.experiment.item.id': 'a',
    'langfuse.experiment.item.root_observation_id': spanIdOf(1),
    'langfuse.observation.input': '1',
    'langfuse.observation.output': '7',
  };
  await send(project, span(traceId, 1, undefined, attributes));
  const client = await clientOf(project, { 'odd.mjs': plugin('odd', 'evaluate: () => 1') });
  const traced = () => client.experiment('traced');
  await expect.poll(async () => (await traced()).outputs.recorded, { timeout: 20_000 }).toBe(1);
  await client.score('traced', { evaluators: ['odd'] });

  await fetch(`${api.url}/api/public/scores`, {
    method: 'POST',
    headers: { authorization: `Basic ${btoa(`${project.slug}:any`)}`, 'content-type': 'application/json' },
    body: JSON.stringify({ traceId, name: 'odd', value: 0 }),
  });

  await expect
    .poll(async () => (await traced()).metrics, { timeout: 20_000 })
    .toMatchObject({ odd: { mean: 1 }, 'odd (langfuse)': { mean: 0 } });
});

test("a plugin sees what it would on the server, and asks the caller's judge", async ({ project, api }) => {
  const model = await startModel(() => ({ good: true }));
  onTestFinished(model.close);
  const folder = folderWith({
    'evalgraph.yaml': `providers: [{ id: lab, kind: openai_compatible, base_url: "${model.url}" }]\njudge: { provider: lab, model: j }\npricing: { models: { j: { input: 10, output: 0 } } }`,
    'plugins/spans.mjs': plugin('steps', 'evaluate: ({ spans }) => spans.length / 10', "needs: ['spans'],"),
    'plugins/turns.mjs': plugin(
      'turns',
      'evaluate: ({ transcript }) => transcript.length / 10',
      "needs: ['transcript'],",
    ),
    'plugins/beats.mjs': plugin('beats', 'evaluate: (s) => s.output > s.baselineOutput', "needs: ['baselineOutput'],"),
    'plugins/count.mjs': plugin(
      'count',
      'evaluateRun: (items) => items.filter(({ results }) => results.turns.passed).length',
    ),
    'plugins/asks.mjs': plugin(
      'asks',
      `evaluate: async ({ key }, { judge }) => (await judge({ instructions: 'Good?', data: { key }, schema: z.object({ good: z.boolean() }) })).good`,
      "uses: ['judge'],",
    ),
  });
  const dataset = await project.dataset(['a', 'b', 'c', 'd'].map((key) => ({ key, input: 'Hi', evalType: 'turns' })));
  const traceId = newTraceId();
  await send(project, span(traceId, 1), span(traceId, 2, 1));
  const transcript = ['user', 'assistant', 'user', 'assistant'].map((role) => ({ role, content: 'z' }));
  await project.experiment(
    dataset,
    ['a', 'b', 'c', 'd'].map((itemKey) => ({ itemKey, output: 'm' })),
    { name: 'old' },
  );
  const outputs = [
    { itemKey: 'a', output: 'z', traceId, transcript },
    { itemKey: 'b', output: 'a' },
    { itemKey: 'c', error: 'Down' },
  ];
  const id = await project.experiment(dataset, outputs, { name: 'new' });
  const client = await clientOf(project, join(folder, 'plugins'), { config: join(folder, 'evalgraph.yaml') });

  const evaluators = ['steps', 'turns', 'beats', 'asks', 'count', 'by_eval_type', 'exact_match'];
  const result = await client.score('new', { evaluators, baseline: 'old' });

  const runs = byName((await api.node(id, 'runs { id name source judgeModel modelUsage { calls } }')).runs);
  const scores = async (name) => Object.values(await project.results(runs[name].id)).map(({ score }) => score);
  expect(await scores('steps')).toEqual([0.2, null, 0, 0]);
  expect(await scores('turns')).toEqual([0.4, 0.2, 0, 0]);
  expect(await scores('by_eval_type')).toEqual([0.4, 0.2, 0, 0]);
  expect(await scores('beats')).toEqual([1, 0, 0, 0]);
  expect(await scores('asks')).toEqual([1, 1, 0, 0]);
  expect(runs.asks).toMatchObject({ judgeModel: expect.stringContaining('j'), modelUsage: { calls: 2 } });
  expect(runs.exact_match.source).toBe('SERVER');
  expect(result.experimentMetrics).toEqual({ count: 2 });

  await client.score('new', { evaluators: ['asks'] });
  expect(model.requests).toHaveLength(2);
  await project.record(id, [{ itemKey: 'd', output: 'late' }]);
  expect(await api.node(runs.turns.id, 'stale')).toEqual({ stale: true });

  // The judge here costs a cent, which the server may then not spend.
  const capped = await client.runExperiment({
    ...{ name: 'capped', data: [{ key: 'e', input: 'Hi', expectedOutput: 'Hi' }], task: () => 'Hi' },
    ...{ evaluators: ['asks', 'exact_match'], maxCostUsd: 1, git: false, tracing: false },
  });
  const { scorings } = await api.node(capped.id, 'scorings { nodes { maxCostUsd } }');
  expect(scorings.nodes).toEqual([{ maxCostUsd: expect.closeTo(0.99, 6) }]);
});

test('the command gates with them, and leaves a kind with the same code to the server', async ({ project }) => {
  const rows = (output) => jsonLines(range(20).map((at) => ({ id: `c${at}`, output })));
  const cwd = folderWith({
    'cases.jsonl': jsonLines(range(20).map((at) => ({ id: `c${at}`, input: at }))),
    'old.jsonl': rows(7),
    'new.jsonl': rows(6),
    'plugins/high.mjs': atLeast(5),
    'plugins/odd.mjs': plugin('odd', 'evaluate: ({ output }) => output % 2 === 1'),
  });

  const ended = await commandFor(
    project,
    cwd,
  )('run cases.jsonl old.jsonl new.jsonl --plugins plugins -e high -e odd --json');

  expect([ended.code, meansOf(ended.json().check)]).toEqual([1, { high: [1, 1], odd: [1, 0] }]);
  const { high, odd } = byName(await runsOf(project, ended.json().experiments[1].id));
  expect([high.source, odd.source]).toEqual(['SERVER', 'CLIENT']);
});

test('a program runs with them, scores with its own functions, and sends plain text', async ({ project }) => {
  const client = await clientOf(project, { 'high.mjs': atLeast(7) });
  const run = (name, output, more) =>
    client.runExperiment({
      ...{ name, data: range(20).map((input) => ({ input })), task: () => output },
      ...{ evaluators: ['high'], git: false, tracing: false, ...more },
    });
  await run('first', 7);
  expect(meansOf(await run('<b>$x$</b>', 6, { baseline: 'first' }))).toEqual({ high: [1, 0] });

  const even = ({ output }) => output % 2 === 0;
  const result = await client.score('<b>$x$</b>', { evaluators: [even, { name: 'half', evaluate: () => 0.5 }] });

  expect(result.metrics).toMatchObject({ high: { mean: 0 }, even: { mean: 1 }, half: { mean: 0.5 } });
  expect(result.toHtml()).toContain('<h4>&lt;b&gt;$x$&lt;/b&gt;</h4>');
  const query = 'query ($slug: String!) { project(slug: $slug) { slug } }';
  expect(await client.request(query, { slug: project.slug })).toEqual({ project: { slug: project.slug } });
  await expect(client.request('{ project(')).rejects.toThrow(/Syntax Error/);
});
