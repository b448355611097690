// A later release raises the versions of built-in evaluators, and gives them config keys. These tests make such a
// release from a copy of the package, and run it on what 0.1.0 and today's code stored.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { packagePath } from '../../src/base/package.ts';
import { connect } from '../../src/sdk/index.ts';
import { commandLine } from '../support/cli.ts';
import { createTestDatabase } from '../support/database.ts';
import { folderWith } from '../support/files.ts';
import { startModel } from '../support/model.ts';
import { freePort } from '../support/process.ts';
import { range } from '../support/project.ts';
import { Api, startTestServer } from '../support/server.ts';
import { restore, withPool } from './dump.ts';

const KEY = 'the-operators-key';
const RELEASED_PROJECT = 'test-9b0f7141';
const kept = (file) => readFileSync(packagePath(`test/releases/0.1.0/${file}`), 'utf8');

const newVersion = (source) => source.replace(/version: '[^']+'/, "version: '99.0.0'");
const newKey = (source) => source.replace('.strictObject({', '.strictObject({ added: z.boolean().default(false),');
const EDITS = {
  'exact-match.ts': (source) => newKey(newVersion(source)),
  'classification.ts': newVersion,
  'macro-f1.ts': newKey,
  'regex.ts': newKey,
  'judges/llm-judge.ts': newKey,
  'judges/_asking.ts': (source) => `${source}\n// A shared file has changed.\n`,
};

function laterRelease() {
  const root = folderWith();
  for (const path of ['dist', 'plugins', 'prisma', 'package.json'])
    cpSync(packagePath(path), join(root, path), { recursive: true });
  symlinkSync(packagePath('node_modules'), join(root, 'node_modules'));
  for (const [name, edit] of Object.entries(EDITS)) {
    const file = join(root, 'plugins', name);
    const source = readFileSync(file, 'utf8');
    expect(edit(source)).not.toBe(source);
    writeFileSync(file, edit(source));
  }
  return root;
}

const model = await startModel(() => ({ reason: 'Fine.', passed: true, score: 1 }));
const ownPlugin = `
  import { z } from 'evalgraph/plugin';
  export default { kind: 'own', version: '1', description: 'For a test.', config: z.strictObject({}), evaluate: () => true };`;
const cwd = folderWith({
  'evalgraph.yaml': `
providers: [{ id: lab, kind: openai_compatible, base_url: "${model.url}" }]
judge: { provider: lab, model: judge-1 }
plugins: [plugins]`,
  'plugins/own.js': ownPlugin,
});
const configFile = join(cwd, 'evalgraph.yaml');

const data = range(20).map((at) => ({ key: `c${at}`, input: `Q${at}`, expectedOutput: at % 2 ? 'yes' : 'no' }));
const RIGHT = ({ key }) => data.find((item) => item.key === key).expectedOutput;
const RAISED = ['exact_match', 'classification:{labels: ["yes", "no"]}', 'macro_f1'];
const KEPT = ['regex:pattern=.', 'llm_judge:{rubric: Is it polite?}'];
const run = (client, name, evaluators, options = {}) =>
  client.runExperiment({ name, data, task: RIGHT, evaluators, git: false, tracing: false, ...options });
const rescoredOf = ({ rescored }) => rescored.map(({ experiment, metric }) => `${experiment.name} ${metric}`);
const connectTo = (url, project = 'app') => connect({ url, apiKey: KEY, project, quiet: true });

let database, server, client, url;

beforeAll(async () => {
  database = await createTestDatabase();
  await withPool(database, (pool) => restore(pool, JSON.parse(kept('migrations.json')), kept('rows.sql')));
  const today = await startTestServer({ database, configFile, threads: 1, apiKey: KEY });
  const before = await connectTo(today.url);
  const entries = [{ kind: 'exact_match' }];
  await today.api.mutate('createMetricsSet', { projectId: await before.projectId(), name: 'saved', entries });
  await run(before, 'raised', RAISED);
  await run(before, 'earlier', RAISED);
  await run(before, 'kept', KEPT);
  await run(before, 'own', ['own']);
  await run(before, 'from-set', [], { metricsSet: 'saved' });
  await before.close();
  await today.close();

  writeFileSync(join(cwd, 'plugins/own.js'), newKey(ownPlugin));
  url = `http://127.0.0.1:${await freePort()}`;
  const env = { DATABASE_URL: database.databaseUrl, EVALGRAPH_DATA: database.dataDir, EVALGRAPH_API_KEY: KEY };
  const args = [join(laterRelease(), 'dist/cli/main.js'), 'serve', '--port', new URL(url).port, '--threads', '1'];
  server = spawn(process.execPath, args, { cwd, env, stdio: 'ignore' });
  await vi.waitFor(async () => expect((await fetch(`${url}/health`)).status).toBe(200), {
    timeout: 120_000,
    interval: 250,
  });
  client = await connectTo(url);
}, 300_000);

afterAll(async () => {
  await client?.close();
  if (server?.kill('SIGKILL')) await once(server, 'exit');
  await database.drop();
});

test('a pipeline still passes against the baseline that 0.1.0 stored, whose decision stays as it was', async () => {
  const api = new Api(url, KEY);
  const stored = () =>
    api.request(`{ project(slug: "${RELEASED_PROJECT}") {
      experimentAlias(name: "main") { experiment { dataset { id } runs { id pluginVersion } releaseDecisions { nodes { headline checks { reason } } } } } } }`);
  const before = await stored();
  const datasetId = before.experimentAlias.experiment.dataset.id;
  const { id } = await api.mutate('createExperiment', { datasetId, name: 'next' });
  await api.mutate('recordOutputs', { experimentId: id, outputs: [{ itemKey: 'c0', output: 'yes' }] });
  const env = { EVALGRAPH_URL: url, EVALGRAPH_API_KEY: KEY, EVALGRAPH_PROJECT: RELEASED_PROJECT };
  const evalgraph = commandLine({ cwd, env });
  await evalgraph('score next -e quality');

  const policy = ['--policy', 'regression: {allow_insufficient_n: true, max_new_failures: 0}'];
  const { code, stdout } = await evalgraph('check next --baseline main --markdown r.md --json-file r.json', policy);

  expect(code).toBe(0);
  const report = (name) => readFileSync(join(cwd, name), 'utf8');
  for (const text of [stdout, report('r.md')]) expect(text).toMatch(/were\s+scored\s+again/);
  expect(JSON.parse(report('r.json')).rescored).toMatchObject([
    { metric: 'quality', reason: 'it differs in version ("1.0.0" against "99.0.0")' },
  ]);
  expect(await stored()).toEqual(before);
});

test('raised versions are scored again, with the run evaluator that reads one, and a regression still fails', async () => {
  const policy = { regression: {}, experiment_metrics: { macro_f1: { max_decrease: 0 } } };
  const same = await run(client, 'same', RAISED, { baseline: 'raised', policy });
  const worse = await run(client, 'worse', RAISED, { baseline: 'raised', policy, task: () => 'yes' });

  expect(rescoredOf(same.check)).toEqual(['raised exact_match', 'raised classification', 'raised macro_f1']);
  expect(same.passed).toBe(true);
  expect(worse.check.checks.map(({ status }) => status)).toEqual(['FAILED', 'FAILED', 'FAILED']);
});

test("a new key at its default, or an edit of a judge's shared source, is no mismatch", async () => {
  const { passed, check } = await run(client, 'next', KEPT, { baseline: 'kept' });
  expect([passed, check.rescored, check.checks.length]).toEqual([true, [], 2]);

  const changed = await run(client, 'next', ['regex:pattern=.,added=true', KEPT[1]], { baseline: 'kept' });
  expect(changed.check.rescored).toMatchObject([{ reason: 'it differs in config.added (false against true)' }]);
});

test("a user's plugin that gained a key is scored again for its changed code alone", async () => {
  const { passed, check } = await run(client, 'next', ['own'], { baseline: 'own' });

  expect(passed).toBe(true);
  expect(check.rescored).toMatchObject([{ reason: expect.stringMatching(/^it differs in code \([^)]+\)$/) }]);
});

test('a metrics set that was saved before the upgrade scores both sides with the new version', async () => {
  const { passed, check } = await run(client, 'next', [], { metricsSet: 'saved', baseline: 'from-set' });

  expect([passed, rescoredOf(check)]).toEqual([true, ['from-set exact_match']]);
});

test('two sides from before the upgrade need nothing, and an older candidate is brought up to a newer baseline', async () => {
  expect((await client.check('earlier', { baseline: 'raised' })).check).toMatchObject({ passed: true, rescored: [] });

  await run(client, 'newer', RAISED);
  const { check } = await client.check('earlier', { baseline: 'newer' });
  expect(check.passed).toBe(true);
  expect(rescoredOf(check)).toEqual(['earlier exact_match', 'earlier classification', 'earlier macro_f1']);
});

test('an older server does not take a candidate back to its own version', async () => {
  await run(client, 'newest', ['classification:{labels: ["yes", "no", "maybe"]}']);
  await client.close();
  server.kill('SIGKILL');
  await once(server, 'exit');
  const older = await startTestServer({ database, configFile, threads: 1, apiKey: KEY });
  client = await connectTo(older.url);

  const { check } = await client.check('newest', { baseline: 'raised' }).finally(older.close);

  expect(check).toMatchObject({ passed: false, rescored: [] });
  expect(check.notes.join()).toContain('The candidate was scored with classification 99.0.0');
});
