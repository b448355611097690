// Release 0.1.0 showed evaluators a model's reasoning as a part of its answer. These tests store baselines with the
// scores that it gave, migrate them, and gate the very same outputs against them.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { packagePath } from '../../src/base/package.ts';
import { connect } from '../../src/sdk/index.ts';
import { commandLine } from '../support/cli.ts';
import { createTestDatabase } from '../support/database.ts';
import { folderWith } from '../support/files.ts';
import { startModel } from '../support/model.ts';
import { range } from '../support/project.ts';
import { startTestServer } from '../support/server.ts';
import { withPool } from './dump.ts';

const KEY = 'the-operators-key';
// Half the answers are wrong, though their reasoning names the right city.
const plain = (at) => (at % 2 ? 'Oslo' : 'Bergen');
const reasoned = (at) => `<think>Could be Oslo.</think>${plain(at)}`;

const model = await startModel(({ body, name }) => {
  if (body.model === 'thinker') return reasoned(Number(name));
  const passed = !JSON.stringify(body).includes('Bergen');
  return { reason: 'By the city.', passed, score: Number(passed) };
});
const providers = [{ id: 'lab', kind: 'openai_compatible', base_url: model.url }];
const judge = { provider: 'lab', model: 'judge-1' };
const tests = range(20).map((at) => ({
  id: `c${at}`,
  input: `CASE-${at}`,
  reference: 'Oslo',
  eval_type: at < 10 ? 'contains' : 'llm_judge',
}));
const cwd = folderWith({
  'evalgraph.yaml': JSON.stringify({ providers, judge, plugins: ['plugins'] }),
  'plugins/own.js': `
    const about = { version: '1', description: 'For a test.', needs: ['output'] };
    const right = ({ output }) => output.includes('Oslo');
    export default [
      { kind: 'own', ...about, evaluate: right },
      { kind: 'own_count', ...about, evaluateRun: (items) => items.filter(right).length },
    ];`,
  'arena/config.yaml': JSON.stringify({
    project: 'trial',
    providers,
    judge,
    models: [{ model: 'thinker', provider: 'lab' }],
  }),
  'arena/tests.yaml': JSON.stringify({ tests }),
});

const local = ({ output }) => output.includes('Oslo');
const localCount = (items) => items.filter(local).length;
const EVALUATORS = ['own', 'llm_judge:{rubric: Is it the capital?}', local, 'own_count'];
const data = range(20).map((at) => ({ key: `c${at}`, input: at }));

let database, server, client;

async function start() {
  server = await startTestServer({ database, configFile: join(cwd, 'evalgraph.yaml'), threads: 1, apiKey: KEY });
  client = await connect({ url: server.url, apiKey: KEY, project: 'app', quiet: true });
}

async function stop() {
  await client?.close();
  await server?.close();
}

const run = (name, answer, evaluators, options = {}) =>
  client.runExperiment({
    name,
    data,
    task: ({ input }) => answer(input),
    evaluators,
    git: false,
    tracing: false,
    ...options,
  });

async function runArena() {
  const env = { EVALGRAPH_URL: server.url, EVALGRAPH_API_KEY: KEY, EVALGRAPH_PROJECT: 'app' };
  expect(await commandLine({ cwd, env })('arena run arena')).toMatchObject({ code: 0 });
  const { experiments } = await server.api.request(
    '{ project(slug: "app") { experiments(first: 1) { nodes { id } } } }',
  );
  return experiments.nodes[0].id;
}

let arenaBaseline;

beforeAll(async () => {
  database = await createTestDatabase();
  await start();
  await run('plain', plain, EVALUATORS);
  await run('reasoned', reasoned, EVALUATORS);
  await run('counted', reasoned, [], { runEvaluators: [localCount] });
  arenaBaseline = await runArena();
  await stop();
  await withPool(database, (pool) =>
    pool.query(`
      ALTER TABLE evaluation_run DROP COLUMN saw_reasoning;
      ALTER TABLE run_evaluation DROP COLUMN saw_reasoning;
      UPDATE evaluation_result SET score = 1, passed = true WHERE run_id IN (
        SELECT run.id FROM evaluation_run run JOIN experiment ON experiment.id = experiment_id WHERE experiment.name <> 'plain');
      UPDATE experiment_metric SET value = 20 WHERE experiment_id = (SELECT id FROM experiment WHERE name = 'reasoned');
      UPDATE experiment_metric SET value = 20, sources = NULL WHERE name = 'localCount';
      UPDATE evaluation_run SET config = replace(config::text, '"1.1.0"', '"1.0.0"')::json;
      ${readFileSync(packagePath('prisma/migrations/0007_reasoning/migration.sql'), 'utf8')}`),
  );
  await start();
}, 300_000);

afterAll(async () => {
  await stop();
  await database.drop();
});

const policy = { regression: {}, experiment_metrics: { own_count: { max_decrease: 0 } } };

test('a baseline without reasoning is compared as it is', async () => {
  const { passed, check } = await run('next', plain, EVALUATORS, { baseline: 'plain', policy });
  expect([passed, check.rescored]).toEqual([true, []]);
});

test("a baseline with reasoning is never compared as it is, and is scored again by a user's plugin, judge and program", async () => {
  const before = await run('unchecked', reasoned, ['own']);
  const { id: baselineId } = await client.experiment('reasoned');
  const { comparison } = await server.api.node(
    before.id,
    `comparison(baselineId: "${baselineId}") { metrics { name status } }`,
  );
  expect(comparison.metrics).toContainEqual({ name: 'own', status: 'CONFIG_MISMATCH' });

  const result = await run('next', reasoned, EVALUATORS, { baseline: 'reasoned', policy });

  expect(result.passed).toBe(true);
  expect(result.check.rescored.map(({ metric }) => metric).sort()).toEqual(['llm_judge', 'local', 'own', 'own_count']);
  expect(result.comparison.metrics.map(({ baselineMean }) => baselineMean)).toEqual([0.5, 0.5, 0.5]);
  expect(result.check.notes.join()).toContain('reasoning ("scored with the answer" against "split off")');
});

test("a program's run evaluator is computed again, though no metric is scored again", async () => {
  const options = { baseline: 'counted', policy: { experiment_metrics: { localCount: { max_decrease: 0 } } } };
  const unchecked = await run('unchecked', reasoned, [], { runEvaluators: [localCount] });
  const refused = await client.check(unchecked.id, options);
  expect([refused.passed, JSON.stringify(refused)]).toEqual([false, expect.stringContaining('with their reasoning')]);

  const result = await run('next', reasoned, [], { runEvaluators: [localCount], ...options });
  expect(result.passed).toBe(true);

  // A program that still reads whole outputs is compared with the figure that was logged.
  const whole = await run('whole', reasoned, []);
  const metrics = [{ name: 'localCount', value: 15 }];
  await server.api.mutate('logExperimentMetrics', { experimentId: whole.id, metrics });
  expect(await client.check(whole.id, options)).toMatchObject({ passed: false });
});

test("a judge that the user has changed too still waits for the user's consent", async () => {
  const { passed, check } = await run('next', reasoned, ['llm_judge:{rubric: Is it a city?}'], {
    baseline: 'reasoned',
  });
  expect([passed, check.notes.join()]).toEqual([false, expect.stringContaining('--rescore-judges')]);
});

test("an arena's baseline is scored again, though some of its cases ask a judge", async () => {
  const { passed, comparison } = await client.check(await runArena(), { baseline: arenaBaseline });
  expect([passed, comparison.metrics]).toMatchObject([true, [{ name: 'accuracy', baselineMean: 0.5, delta: 0 }]]);
});

test('a program that still scores whole outputs is compared with its like, and with nothing else', async () => {
  const { api } = server;
  const results = data.map(({ key }) => ({ itemKey: key, passed: true }));
  const whole = await run('whole', reasoned, []);
  await api.mutate('recordResults', { experimentId: whole.id, name: 'local', version: '1', results });
  const split = await run('split', reasoned, [local]);
  const statusAgainst = async ({ id }) => {
    const { comparison } = await api.node(whole.id, `comparison(baselineId: "${id}") { metrics { name status } }`);
    return comparison.metrics.find(({ name }) => name === 'local').status;
  };
  expect(await statusAgainst(await client.experiment('reasoned'))).toBe('UNCHANGED');
  expect(await statusAgainst(split)).toBe('CONFIG_MISMATCH');
});
