import { join } from 'node:path';
import { expect, onTestFinished, vi } from 'vitest';
import { createLogger } from '../../src/base/log.ts';
import { connect } from '../../src/sdk/index.ts';
import { openApp } from '../../src/server/app.ts';
import { commandFor } from '../support/cli.ts';
import { createTestDatabase } from '../support/database.ts';
import { folderWith } from '../support/files.ts';
import { startModel } from '../support/model.ts';
import { Project, testWith } from '../support/project.ts';
import { startTestServer } from '../support/server.ts';
import { newTraceId, send, span, spanIdOf } from '../support/traces.ts';

const KEY = 'a-key-for-trying';
const SECRET = 'made-up-secret-0123';
process.env.TRIES_TEST_SECRET = SECRET;
const model = await startModel(() => ({ score: 0.5 }));
const plugin = (kind, fields) =>
  `import { z } from 'evalgraph/plugin'; export default { kind: '${kind}', version: '1', description: 'For a test.', ${fields} };`;
const folder = folderWith({
  'c.yaml': `
providers: [{ id: lab, kind: openai_compatible, base_url: "${model.url}" }]
judge: { provider: lab, model: judge-1 }
pricing: { models: { judge-1: { input: 10, output: 0 } } }
budgets: { max_run_usd: 0.015 }
plugins: [{ source: plugins, secrets: [TRIES_TEST_SECRET] }]`,
  'plugins/echo.js': plugin(
    'echo',
    `trustedKeys: ['params'], reads: ['spans'], evaluate: (sample) => ({ score: 1, metadata: sample })`,
  ),
  'plugins/longer.js': plugin(
    'longer',
    `needs: ['baselineOutput'], evaluate: (s) => s.output.length > s.baselineOutput.length`,
  ),
  'plugins/keyed.js': plugin(
    'keyed',
    `secrets: ['TRIES_TEST_SECRET'], evaluate: (_, { secrets }) => ({ score: 1, label: secrets.TRIES_TEST_SECRET })`,
  ),
  'plugins/asks.js': plugin(
    'asks',
    `uses: ['judge'], secrets: ['TRIES_TEST_SECRET'], async evaluate({ output }, { judge, secrets }) {
      for (const word of output.split(' '))
        await judge({ instructions: 'Rate it.', data: { word, secrets }, schema: z.object({ score: z.number() }) });
      return 0.5;
    }`,
  ),
});
const configFile = join(folder, 'c.yaml');
const test = testWith({ configFile, apiKey: KEY, threads: 1 });

const VERDICT = 'status score passed missing explanation';
const tryIt = (api, input, selection = VERDICT) => api.mutate('tryEvaluator', input, `{ ${selection} }`);

test('a stored output gets the verdict that a scoring gives it, and nothing is stored', async ({ api, project }) => {
  const items = ['a', 'b', 'c', 'd'].map((key) => ({ key, input: key, expectedOutput: 'Paris' }));
  const outputs = [
    { itemKey: 'a', output: '<think>Hm.</think>Paris' },
    { itemKey: 'b', output: 'Lyon' },
    { itemKey: 'c', error: 'Timed out' },
  ];
  const experimentId = await project.experiment(await project.dataset(items), outputs);
  const evaluatorId = await project.evaluator('exact', 'exact_match');

  const tried = await Promise.all(
    items.map(({ key }) => tryIt(api, { evaluatorId, output: { experimentId, itemKey: key } })),
  );

  expect(await api.node(experimentId, 'runs { id } scorings { totalCount }')).toEqual({
    runs: [],
    scorings: { totalCount: 0 },
  });
  expect(tried.map(({ score }) => score)).toEqual([1, 0, 0, 0]);
  const { exact } = await project.score(experimentId, [evaluatorId]);
  expect(tried).toEqual(Object.values(await project.results(exact.id)));
});

test('a typed sample follows the threshold, is skipped for what it lacks, and needs no project', async ({ api }) => {
  const sample = { output: 'Paris, France', expectedOutput: 'Paris' };
  const verdicts = [
    await tryIt(api, { kind: 'token_f1', sample, threshold: 0.5 }),
    await tryIt(api, { kind: 'token_f1', sample, threshold: 0.9 }),
    await tryIt(api, { kind: 'token_f1', sample: { output: 'Paris', expectedOutput: null } }),
    await tryIt(api, { kind: 'longer', sample: { output: 'long', baselineOutput: 'no' } }),
  ];
  expect(verdicts).toMatchObject([
    { passed: true },
    { passed: false },
    { status: 'SKIPPED', passed: null },
    { score: 1 },
  ]);
});

test('a trace is read as live scoring reads it, and gets no interaction', async ({ api, project }) => {
  const traceId = newTraceId();
  const root = {
    'input.value': 'Why?',
    'output.value': 'Because.',
    metadata: '{"params": {}, "team": "x"}',
    'session.id': 's',
  };
  await send(project, span(traceId, 1, 0, root), span(traceId, 2, 1, { 'output.value': 'Inner.' }));
  const seen = async (trace) => (await tryIt(api, { projectId: project.id, kind: 'echo', trace }, 'metadata')).metadata;

  const whole = await seen({ traceId: traceId.toUpperCase() });

  expect(whole).toMatchObject({ input: 'Why?', output: 'Because.', spans: [{}, {}] });
  expect(whole.metadata).toEqual({ team: 'x' });
  expect(await seen({ traceId, spanId: spanIdOf(2) })).toMatchObject({ output: 'Inner.' });
  expect(await seen({ sessionId: 's' })).toMatchObject({ output: 'Because.' });
  expect(await api.node(project.id, 'liveInteractions { totalCount }')).toEqual({
    liveInteractions: { totalCount: 0 },
  });
});

test("a judge is cached, capped by the operator, and never shown a plugin's secret", async ({ api, project }) => {
  const ask = (output, fields = {}) =>
    tryIt(
      api,
      { projectId: project.id, kind: 'asks', sample: { output }, ...fields },
      'status explanation modelCalls cachedCalls costUsd',
    );

  expect(await ask('one')).toMatchObject({ status: 'SCORED', modelCalls: 1, costUsd: 0.01 });
  expect(await ask('one')).toMatchObject({ modelCalls: 0, cachedCalls: 1, costUsd: 0 });
  expect(await ask('one', { bypassCache: true })).toMatchObject({ modelCalls: 1 });
  expect(await ask('two', { maxCostUsd: 0 })).toMatchObject({ status: 'ERROR', modelCalls: 0 });
  expect(await ask('a b c d', { maxCostUsd: 100 })).toMatchObject({
    explanation: 'The spend cap of $0.015 was reached.',
    modelCalls: 2,
  });
  expect(JSON.stringify(model.requests)).toContain('[secret TRIES_TEST_SECRET]');
  expect(JSON.stringify(model.requests)).not.toContain(SECRET);
});

test("it takes a key that may write, and reaches only that key's project", async ({ api, project }) => {
  const other = await Project.create(api);
  const experimentId = await other.experiment(await other.dataset([{ key: 'a', input: 'q' }]));
  const keyed = async (scopes) =>
    api.as((await api.mutate('createApiKey', { name: 'k', scopes, projectId: project.id }, '{ secret }')).secret);
  const writer = await keyed(['WRITE']);
  const typed = { kind: 'echo', sample: { output: 'x' } };

  expect(await tryIt(writer, typed)).toMatchObject({ score: 1 });
  await expect(tryIt(await keyed(['READ', 'INGEST']), typed)).rejects.toThrow('write scope');
  const output = { experimentId, itemKey: 'a' };
  await expect(tryIt(writer, { kind: 'echo', output })).rejects.toThrow('another project');
  await expect(tryIt(api, { kind: 'echo', output, projectId: project.id })).rejects.toThrow('No experiment');
});

test('a request that cannot be met says why', async ({ api, project }) => {
  const experimentId = await project.experiment(await project.dataset([{ key: 'a', input: 'q' }]));
  const sample = { output: 'x' };
  for (const [input, cause] of [
    [{ kind: 'ecoh', sample }, 'Did you mean'],
    [{ kind: 'echo', config: { k: 1 }, sample }, 'no such setting'],
    [{ sample }, 'Give a kind'],
    [{ kind: 'echo' }, 'exactly one of'],
    [{ kind: 'macro_f1', sample }, 'whole experiment'],
    [{ kind: 'longer', sample }, 'baselineOutput'],
    [{ kind: 'longer', output: { experimentId, itemKey: 'a' } }, 'there is none'],
    [{ kind: 'echo', sample: { metadata: [] } }, 'sample.metadata'],
    [{ kind: 'echo', sample: { transcript: 5 } }, 'sample.transcript'],
    [{ kind: 'echo', output: { experimentId, itemKey: 'z' } }, 'has no item "z"'],
    [{ kind: 'echo', output: { experimentId, itemKey: 'a', trial: 2 } }, 'no trial 2'],
    [{ kind: 'echo', trace: { traceId: newTraceId() } }, 'has no trace'],
    [{ kind: 'echo', trace: { spanId: 'a' } }, 'give a traceId'],
  ])
    await expect(tryIt(api, { projectId: project.id, ...input }), cause).rejects.toThrow(cause);
});

test('the SDK and the command give the verdict, and make no project', async ({ api, project }) => {
  const dataset = await project.dataset([{ key: 'a', input: 'q' }]);
  await project.experiment(dataset, [{ itemKey: 'a', output: 'short' }], { name: 'old' });
  await project.experiment(dataset, [{ itemKey: 'a', output: 'far longer' }], { name: 'new' });
  const client = await connect({ url: api.url, apiKey: KEY, project: project.slug });
  onTestFinished(() => client.close());
  expect(await client.tryEvaluator('longer', { experiment: 'new', item: 'a', baseline: 'old' })).toMatchObject({
    label: 'win',
  });

  const evalgraph = commandFor({ api, slug: 'unmade' }, folder, { EVALGRAPH_API_KEY: KEY });
  const { code, stdout } = await evalgraph('plugin try token_f1@0.9', [
    '--output',
    'Paris, France',
    '--sample',
    '{expectedOutput: Paris}',
  ]);

  expect([code, stdout.split('\n')[0]]).toEqual([1, 'Failed: token_f1 scored 0.667']);
  expect(await api.request('{ project(slug: "unmade") { id } }')).toBeNull();
});

test.runIf(process.env.DATABASE_URL)('an API with no secrets has a worker try it, and keeps nothing', async () => {
  const database = await createTestDatabase();
  const settings = { configFile, threads: 1 };
  const worker = await openApp({
    ...database,
    ...settings,
    pluginFolders: [],
    worker: true,
    log: createLogger('error'),
  });
  vi.stubEnv('TRIES_TEST_SECRET', '');
  const { api, db, close } = await startTestServer({ database, ...settings, worker: false });
  vi.unstubAllEnvs();
  onTestFinished(() => Promise.all([close(), worker.close()]).then(database.drop));

  expect(await tryIt(api, { kind: 'keyed', sample: { output: 'x' } }, 'label')).toEqual({
    label: '[secret TRIES_TEST_SECRET]',
  });
  await expect(tryIt(api, { kind: 'absent', sample: {} })).rejects.toMatchObject({ code: 'BAD_USER_INPUT' });
  expect(await db.pendingTry.count()).toBe(0);
});
