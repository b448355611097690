import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pino } from 'pino';
import { describe, expect, onTestFinished } from 'vitest';
import { loadConfig } from '../../src/server/config.ts';
import { createTestDatabase } from '../support/database.ts';
import { folderWith } from '../support/files.ts';
import { completion, startModel } from '../support/model.ts';
import { spawnServer } from '../support/process.ts';
import { Project, range, testWith } from '../support/project.ts';
import { startTestServer } from '../support/server.ts';

const KEY = 'sk-never-stored-456';
process.env.JUDGING_TEST_KEY = KEY;
const model = await startModel();
const plugin = (kind, body, fields = "uses: ['judge'],") => `
  import { z, modelConfig } from 'evalgraph/plugin';
  const schema = z.object({ score: z.number().min(0).max(1) });
  export default { kind: '${kind}', version: '1', description: 'For a test.', config: z.object(modelConfig), ${fields}
    async evaluate({ output }, { judge, embed }) { const ask = (step = 1) => judge({ instructions: 'Step ' + step, data: { output }, schema }); ${body} } };`;
const heard = join(folderWith({ heard: '' }), 'heard');
const folder = folderWith({
  'evalgraph.yaml': `
providers:
  - { id: lab, kind: openai_compatible, base_url: "${model.url}", api_key: "\${env:JUDGING_TEST_KEY}", retry: { attempts: 2, backoff_s: 0.01 }, rate_limit: { concurrency: 4 } }
judge: { provider: lab, model: judge-1 }
embedding: mock:words
pricing: { models: { judge-1: { input: 10, output: 0 } } }
plugins: [plugins]`,
  'plugins/asks.js': plugin('asks', 'return (await ask()).score;', "uses: ['judge'], timeoutMs: 1000,"),
  'plugins/forgiving.js': plugin('forgiving', 'return ask().then(({ score }) => score, () => 1);'),
  'plugins/votes.js': plugin(
    'votes',
    'const all = [...(await Promise.all([ask(), ask()])), await ask(2)]; return all.reduce((sum, { score }) => sum + score, 0) / 3;',
  ),
  'plugins/undeclared.js': plugin('undeclared', 'return (await ask()).score;', ''),
  'plugins/crashes.js': plugin(
    'crashes',
    // The others have more to ask, so each crash finds them waiting.
    "await ask(); if (output === 'CASE-c3') process.kill(process.pid, 'SIGKILL'); await ask(2); return (await ask(3)).score;",
  ),
  'plugins/stalls.js': plugin(
    'stalls',
    // It notes each verdict that it hears, and never gets past the fiftieth.
    `const [{ score }, fs, heard] = [await ask(), await import('node:fs'), ${JSON.stringify(heard)}];
     fs.appendFileSync(heard, '.');
     return fs.statSync(heard).size === 50 ? new Promise(() => {}) : score;`,
  ),
  'plugins/parses.js': plugin(
    'parses',
    "return (await judge({ instructions: 'List', data: { output }, schema: z.object({ list: z.string().refine((text) => (text === 'exit' ? process.exit(1) : text === 'later' ? Promise.reject(new Error('Later')) : JSON.parse(text))) }) })).list === '[]';",
  ),
  'plugins/embeds.js': plugin(
    'embeds',
    "const [a, b] = await embed([output, 'CASE-c0']); return a.join() === b.join();",
    "uses: ['embed'],",
  ),
  'plugins/executes.js': plugin('executes', 'return true;', "uses: ['exec'],"),
  'plugins/lowest.js': `export default { kind: 'lowest', version: '1', description: 'For a test.', needs: ['output'], evaluateRun(items) {
    if (items.some(({ output }) => output === 'boom')) throw new Error('Boom');
    return { value: Math.min(...items.map(({ results }) => results.quality.score)), metrics: { items: items.length } }; } };`,
});
const configFile = join(folder, 'evalgraph.yaml');
const logged = [];
const test = testWith({
  configFile,
  threads: 2,
  log: pino({ level: 'debug' }, { write: (line) => logged.push(line) }),
});
const USAGE = 'modelUsage { calls cachedCalls costUsd }';

/** An experiment whose outputs are "CASE-c0", "CASE-c1"… Each call costs a cent. */
async function judged(project, count, reply, { kind = 'asks', config, trials = 1 } = {}) {
  Object.assign(model, { reply, requests: [] });
  const keys = range(count).map((at) => `c${at}`);
  const outputs = keys.flatMap((itemKey) =>
    range(trials).map((at) => ({ itemKey, trial: at + 1, output: `CASE-${itemKey}` })),
  );
  const experiment = await project.experiment(
    await project.dataset(keys.map((key) => ({ key, input: key }))),
    outputs,
    { trials },
  );
  const evaluator = await project.evaluator('judged', kind, config);
  const score = async (fields) => (await project.score(experiment, [evaluator], fields)).judged;
  const retry = async ({ id }) =>
    (await project.finish((await project.api.mutate('retryErrors', { runId: id })).id)).judged;
  return { experiment, evaluator, score, retry };
}

test('a halted scoring resumes whole, asks only about the rest, and only once', async ({ api, project }) => {
  const { experiment } = await judged(project, 30, () => ({ score: 1 }));
  const evaluatorIds = [await project.evaluator('quality', 'asks'), await project.evaluator('lowest', 'lowest')];
  const { id: scoringId } = await api.mutate('startScoring', {
    experimentId: experiment,
    evaluatorIds,
    maxCostUsd: 0.05,
  });
  await project.finish(scoringId);
  const halted = await api.node(scoringId, 'status done unfinished');
  expect(halted).toMatchObject({ status: 'FAILED', unfinished: ['quality', 'lowest'] });
  // Without the cache, only the kept results can spare a call.
  await api.request(`mutation { clearModelCache(projectId: "${project.id}") }`);
  model.requests = [];

  const resumed = await project.finish((await api.mutate('resumeScoring', { scoringId })).id);

  expect(resumed.quality).toMatchObject({ status: 'COMPLETED', summary: { scored: 30, mean: 1 } });
  expect(halted.done).toBeGreaterThan(0);
  expect(model.requests).toHaveLength(30 - halted.done);
  expect((await api.node(experiment, 'experimentMetrics { name value }')).experimentMetrics).toContainEqual({
    name: 'lowest.items',
    value: 30,
  });
  expect((await api.node(scoringId, 'unfinished')).unfinished).toEqual([]);
  await expect(api.mutate('resumeScoring', { scoringId })).rejects.toThrow('nothing to resume');
});

test('a run records its judge and its cost, and scoring again buys nothing', async ({ api, project }) => {
  const { score } = await judged(project, 3, () => ({ score: 0.5 }), { trials: 2 });
  const first = await score();
  expect(await api.node(first.id, `judgeModel promptVersion ${USAGE}`)).toEqual({
    judgeModel: 'lab/judge-1',
    promptVersion: expect.stringMatching(/^1\+\w{8}$/),
    modelUsage: { calls: 6, cachedCalls: 0, costUsd: expect.closeTo(0.06) },
  });
  expect((await project.results(first.id, 'metadata')).c0.metadata).toMatchObject({ model: 'lab/judge-1' });
  expect((await api.node((await score()).id, USAGE)).modelUsage).toEqual({ calls: 0, cachedCalls: 6, costUsd: 0 });

  model.reply = () => ({ score: 1 });
  expect([
    (await score({ bypassCache: true })).summary.mean,
    (await score()).summary.mean,
    model.requests.length,
  ]).toEqual([1, 1, 12]);
});

test("one project is never given another's cached answers", async ({ api, project }) => {
  await (await judged(project, 1, () => ({ score: 0.5 }))).score();
  const { score } = await judged(await Project.create(api), 1, () => ({ score: 1 }));
  expect((await score()).summary.mean).toBe(1);
});

test('an unusable verdict gets one repair, is never a score even if the plugin catches it, and is not cached', async ({
  project,
}) => {
  const replies = {
    c0: (nth) => (nth === 1 ? { score: 7 } : { score: 1 }),
    c1: () => ({ score: 7 }),
    c2: () => 'Looks good!',
    c3: () => ({ body: completion('{"sco', { finish: 'length' }) }),
    c4: () => ({ status: 400 }),
  };
  const { score } = await judged(project, 5, ({ name }, nth) => replies[name](nth), { kind: 'forgiving' });
  const error = (words) => ({ status: 'ERROR', score: null, explanation: expect.stringContaining(words) });
  expect(await project.results((await score()).id)).toMatchObject({
    c0: { score: 1 },
    c1: error('score: Too big'),
    c2: error('no JSON'),
    c3: error('cut off'),
    c4: error('HTTP 400'),
  });
  expect(model.named('c0')[1].body.messages.at(-1).content).toContain('Too big');
  await score();
  expect(Object.keys(replies).map((name) => model.named(name).length)).toEqual([2, 4, 4, 4, 2]);
});

test.for([
  ['throw', '[', 'JSON'],
  ['reject', 'later', 'Later'],
  ['end its thread', 'exit', 'process.exit'],
])('a verdict that makes its schema %s is not cached', async ([, list, cause], { project }) => {
  const { score } = await judged(project, 1, () => ({ list }), { kind: 'parses' });
  expect((await project.results((await score()).id)).c0).toMatchObject({
    status: 'ERROR',
    explanation: expect.stringContaining(cause),
  });
  model.reply = () => ({ list: '[]' });
  expect((await score()).summary.mean).toBe(1);
});

test('retrying errors keeps the good results and asks only about the rest', async ({ api, project }) => {
  const { score, retry, experiment } = await judged(project, 20, ({ name }, nth) =>
    name === 'c7' && nth === 1 ? { status: 400 } : { score: 1 },
  );
  const first = await score();
  const second = await retry(first);
  expect([first.summary.errors, second.summary]).toMatchObject([1, { scored: 20, errors: 0 }]);
  expect(await api.node(experiment, `runs { id ${USAGE} }`)).toMatchObject({
    runs: [{ id: second.id, modelUsage: { calls: 1, cachedCalls: 0 } }],
  });
  await expect(retry(second)).rejects.toThrow('has no errors');
});

test('retrying a run that bypassed the cache takes none of the older answers', async ({ project }) => {
  const { score, retry } = await judged(project, 2, ({ name }, nth) =>
    name === 'c1' && nth === 2 ? { status: 400 } : { score: Number(nth > 1) },
  );
  expect((await score()).summary.mean).toBe(0);
  expect((await retry(await score({ bypassCache: true }))).summary).toMatchObject({ mean: 1, scored: 2 });
});

test.for([
  [401, 'refused the API key'],
  [503, 'is unavailable'],
])(
  'HTTP %i fails the run early with one message, and the other runs complete',
  async ([status, words], { api, project }) => {
    const { experiment, evaluator } = await judged(project, 300, () => ({
      status,
      body: { error: { message: `You sent ${KEY}` } },
    }));
    const runs = await project.score(experiment, [
      evaluator,
      await project.evaluator('plain', 'contains', { substring: 'CASE' }),
    ]);
    expect(runs).toMatchObject({
      judged: { status: 'FAILED', error: expect.stringContaining(words), summary: { scored: 0 } },
      plain: { status: 'COMPLETED' },
    });
    expect(model.requests.length).toBeLessThan(25);
    expect(JSON.stringify([runs, logged, await project.results(runs.judged.id)])).not.toContain(KEY);
    expect((await project.gate(experiment, 'judged: {min: 0}')).passed).toBe(false);
    expect(await api.node(experiment, 'runs { name }')).toEqual({ runs: [{ name: 'plain' }] });
  },
);

test('a spend cap stops a run, which can go on without paying twice', async ({ api, project }) => {
  const { score, retry } = await judged(project, 60, () => ({ score: 1 }));
  const stopped = await score({ maxCostUsd: 0.1 });
  expect(stopped).toMatchObject({ status: 'FAILED', error: expect.stringContaining('spend cap of $0.1') });
  await expect.poll(async () => (await api.node(stopped.id, USAGE)).modelUsage.calls - model.requests.length).toBe(0);
  // Only calls that were already in flight go beyond it.
  expect(model.requests.length).toBeLessThanOrEqual(11 + 4);
  expect([(await retry(stopped)).summary.scored, model.requests.length]).toEqual([60, 60]);
});

test('a model without a price has a null cost, and cannot be given a cap', async ({ api, project }) => {
  const { score } = await judged(project, 1, () => ({ score: 1 }), { config: { model: 'judge-2' } });
  expect(await api.node((await score()).id, `judgeModel ${USAGE}`)).toMatchObject({
    judgeModel: 'lab/judge-2',
    modelUsage: { calls: 1, costUsd: null },
  });
  await expect(score({ maxCostUsd: 1 })).rejects.toThrow('no known price');
});

test("waiting holds no thread and does not count against the evaluator's time", async ({ project }) => {
  let resolve;
  const gate = new Promise((done) => {
    resolve = done;
  });
  const { score, experiment } = await judged(project, 40, () => gate);
  const scoring = score();
  await expect.poll(() => model.requests.length).toBe(4);
  expect(
    (await project.score(experiment, [await project.evaluator('plain', 'contains', { substring: 'CASE' })])).plain
      .summary.mean,
  ).toBe(1);
  setTimeout(() => resolve({ score: 1 }), 1200);
  expect((await scoring).summary).toMatchObject({ scored: 40, errors: 0 });
});

test('a plugin can ask several times, and the same question again is a new opinion', async ({ project }) => {
  const { score } = await judged(project, 1, (_, nth) => ({ score: Number(nth === 1) }), { kind: 'votes' });
  expect([(await score()).summary.mean, (await score()).summary.mean, model.requests.length]).toEqual([
    expect.closeTo(1 / 3),
    expect.closeTo(1 / 3),
    3,
  ]);
});

test('when one of several questions fails, the answers to the others are kept', async ({ project }) => {
  const { score } = await judged(project, 1, (_, nth) => (nth === 1 ? { status: 400 } : { score: 1 }), {
    kind: 'votes',
  });
  expect([(await score()).summary.errors, (await score()).summary.mean, model.requests.length]).toEqual([1, 1, 4]);
});

test('a cap stops a run whose provider reports no usage', async ({ project }) => {
  const { score } = await judged(project, 40, () => ({ body: completion('{"score": 1}', { usage: null }) }));
  expect(await score({ maxCostUsd: 5 })).toMatchObject({
    status: 'FAILED',
    error: expect.stringContaining('does not report its usage'),
  });
});

test('a crash after the judge answered costs that sample alone, and no other is asked about twice', async ({
  project,
}) => {
  const { score } = await judged(project, 12, () => ({ score: 1 }), { kind: 'crashes' });
  const run = await score();
  expect([run.summary, (await project.results(run.id)).c3.explanation]).toMatchObject([
    { scored: 11, errors: 1 },
    expect.stringMatching(/crash/),
  ]);
  expect(model.requests).toHaveLength(11 * 3 + 1);
});

test('embeddings, and what has not been declared or allowed', async ({ project }) => {
  expect((await (await judged(project, 2, undefined, { kind: 'embeds' })).score()).summary.mean).toBe(0.5);
  const undeclared = await (await judged(project, 1, undefined, { kind: 'undeclared' })).score();
  expect((await project.results(undeclared.id)).c0.explanation).toContain("uses: ['judge']");
  await expect((await judged(project, 1, undefined, { kind: 'executes' })).score()).rejects.toThrow(
    'code_exec: {enabled: true}',
  );
});

test('a killed server resumes without buying its answers again, even one that a plugin was still reading', async () => {
  const database = await createTestDatabase();
  onTestFinished(database.drop);
  const first = await spawnServer(database, ['--config', configFile]);
  const project = await Project.create(first.api);
  const { experiment, evaluator } = await judged(
    project,
    100,
    () => (model.requests.length > 50 ? new Promise(() => {}) : { score: 1 }),
    { kind: 'stalls' },
  );
  const { id } = await first.api.mutate('startScoring', { experimentId: experiment, evaluatorIds: [evaluator] });
  await expect.poll(() => model.requests.length).toBe(54);
  await expect.poll(async () => (await first.api.node(id, `runs { ${USAGE} }`)).runs[0].modelUsage.calls).toBe(50);
  await expect.poll(() => readFileSync(heard).length).toBe(50);
  await first.stop('SIGKILL');

  Object.assign(model, { reply: () => ({ score: 1 }), requests: [] });
  project.api = (await spawnServer(database, ['--config', configFile])).api;
  expect([(await project.finish(id)).judged.summary.scored, model.requests.length]).toEqual([100, 50]);
});

describe('a run evaluator', () => {
  const metricsOf = async (api, id) => (await api.node(id, 'experimentMetrics { name value }')).experimentMetrics;

  test("computes experiment metrics after the scoring's runs, which go when outputs change", async ({
    api,
    project,
  }) => {
    const { dataset, quality } = await project.yesNo(3);
    const experiment = await project.experiment(dataset, [{ itemKey: 'c0', output: 'yes' }]);
    await project.score(experiment, [await project.evaluator('worst', 'lowest'), quality]);
    expect(await metricsOf(api, experiment)).toEqual([
      { name: 'worst', value: 0 },
      { name: 'worst.items', value: 3 },
    ]);
    await project.record(experiment, [{ itemKey: 'c1', output: 'yes' }]);
    expect(await metricsOf(api, experiment)).toEqual([]);
  });

  test('that throws fails the scoring and gives no figure', async ({ api, project }) => {
    const experiment = await (await project.yesNo(1)).run(0, () => ({ output: 'boom' }));
    await project.score(experiment, [await project.evaluator('worst', 'lowest')]);
    expect((await api.node(experiment, 'scorings(first: 1) { nodes { status error } }')).scorings.nodes).toEqual([
      { status: 'FAILED', error: 'worst: The evaluator threw Error: Boom' },
    ]);
    expect(await metricsOf(api, experiment)).toEqual([]);
  });
});

test('a manual run waits for people, and what they have not scored blocks the gate', async ({ api, project }) => {
  const experimentId = await (await project.yesNo(2)).run(0);
  const manual = await project.evaluator('tone', 'manual');
  const fill = (itemKey) =>
    api.mutate('recordResults', { experimentId, name: 'tone', source: 'HUMAN', results: [{ itemKey, score: 1 }] });
  await project.score(experimentId, [manual]);
  await fill('c0');
  await project.score(experimentId, [manual]);
  expect((await project.gate(experimentId, 'tone: {min: 1}')).checks['tone.min'].status).toBe('UNAVAILABLE');
  await fill('c1');
  expect((await project.gate(experimentId, 'tone: {min: 1}')).passed).toBe(true);
});

test('with no judge, naming one is an error; and an edited plugin is reloaded', async () => {
  const plugins = folderWith({
    'asks.js': plugin('asks', 'return 1;'),
    'edited.js': plugin('edited', 'return 0;', ''),
  });
  const server = await startTestServer({ pluginFolders: [plugins], watch: true });
  onTestFinished(server.close);
  const project = await Project.create(server.api);
  await expect((await judged(project, 1)).score()).rejects.toThrow('No judge is configured');

  const { score } = await judged(project, 1, undefined, { kind: 'edited' });
  expect((await score()).summary.mean).toBe(0);
  writeFileSync(join(plugins, 'edited.js'), plugin('edited', 'return 1;', ''));
  await expect.poll(async () => (await score()).summary.mean, { interval: 300 }).toBe(1);
});

test.for([
  [
    'providers: [{id: a, kind: openai, api_key: sk-pasted-here}]',
    /line 1: providers\[0\].api_key must name a variable(?!.*pasted)/,
  ],
  ['judge:\n  modle: gpt-4o', /line 2: judge.modle is not a known key. Did you mean "model"/],
  ['\njudge: {provider: lab, model: x}', /line 2: There is no provider "lab"/],
])('the config %j is refused', async ([text, message]) => {
  await expect(loadConfig(join(folderWith({ 'c.yaml': text }), 'c.yaml'))).rejects.toThrow(message);
});

test('a baseline whose plain chats `resolution` skipped still gates, on the items that it scored', async ({
  project,
}) => {
  Object.assign(model, { reply: ({ name }) => ({ reason: 'So.', level: name === 'good' ? 5 : 1 }), requests: [] });
  const dataset = await project.dataset(range(20).map((at) => ({ key: `c${at}`, input: 'When?' })));
  const evaluators = [
    await project.evaluator('resolved', 'resolution'),
    await project.evaluator('answers', 'regex', { pattern: 'CASE' }),
  ];
  async function run(grounded, others) {
    const answer = (at) =>
      at < grounded
        ? { output: 'CASE-good', documents: [{ text: 'At noon.' }] }
        : { output: 'CASE-bad', documents: others };
    const experiment = await project.experiment(
      dataset,
      range(20).map((at) => ({ itemKey: `c${at}`, ...answer(at) })),
    );
    const { resolved } = await project.score(experiment, evaluators);
    return { experiment, ...resolved.summary };
  }

  for (const grounded of [0, 12]) {
    // Documents without text are skipped today, as plain chats were by release 0.1.0.
    const baseline = await run(grounded, [{ id: 'hours' }]);
    const candidate = await run(grounded, undefined);

    expect([baseline.scored, candidate.scored]).toEqual([grounded, 20]);
    const { passed, checks } = await project.gate(candidate.experiment, 'regression: {}', baseline.experiment);
    expect(passed, JSON.stringify(checks)).toBe(true);
    expect(Object.keys(checks).some((name) => name.startsWith('regression.resolved'))).toBe(grounded > 0);
  }
});

test('a transcript that cannot be read takes no score from the judges of chats that 0.1.0 had', async ({ project }) => {
  Object.assign(model, { reply: () => ({ reason: 'So.', level: 5 }), requests: [] });
  const history = [
    { role: 'user', content: 'Hi.' },
    { role: 'assistant', content: 'Hello.' },
  ];
  const dataset = await project.dataset([
    { key: 'rag', input: { history, question: 'When?' } },
    { key: 'plain', input: 'When?' },
  ]);
  const said = { output: 'CASE-noon', metadata: { transcript: [{ role: 'customer', content: 'When?' }] } };
  const experiment = await project.experiment(dataset, [
    { itemKey: 'rag', ...said, documents: [{ text: 'At noon.' }] },
    { itemKey: 'plain', ...said },
  ]);
  const runs = await project.score(experiment, [
    await project.evaluator('resolved', 'resolution'),
    await project.evaluator('consistent', 'conversation_consistency'),
    await project.evaluator('whole', 'resolution', { whole_transcript: true }),
  ]);

  const skipped = { status: 'SKIPPED', explanation: expect.stringContaining('cannot be read') };
  for (const { id } of [runs.resolved, runs.consistent])
    expect(await project.results(id)).toMatchObject({ rag: { score: 1 }, plain: skipped });
  const error = { status: 'ERROR', explanation: expect.stringContaining('role "customer"') };
  expect(await project.results(runs.whole.id)).toMatchObject({ rag: error, plain: error });
});
