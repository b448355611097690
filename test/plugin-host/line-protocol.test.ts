import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test, vi } from 'vitest';
import { packagePath } from '../../src/base/package.ts';
import { programWith } from '../docs/pages.ts';
import { startModel } from '../support/model.ts';
import { folderOf, hostOf, plugin, samplesOf, sessionWith } from './support.ts';

/** Each output names what the program does with its sample. */
const PROGRAM = `
import { writeFileSync, writeSync } from 'node:fs';
import { connect } from 'node:net';
import { createInterface } from 'node:readline';
process.stdout._handle.setBlocking(true);
const reply = (fields) => writeSync(1, JSON.stringify(fields) + '\\n');
const declare = (kind, fields) => ({ kind, version: '1', description: 'For a test.', ...fields });
const configSchema = { type: 'object', properties: { score: { type: 'number' } } };
const spin = () => { for (;;); };
const acts = {
  exit: () => process.exit(3),
  hang: spin,
  stuck: () => { writeFileSync('pid', String(process.pid)); spin(); },
  error: () => ({ error: 'could not read it.' }),
  range: () => ({ verdict: 7 }),
  empty: () => ({}),
  huge: () => ({ verdict: 1, padding: 'x'.repeat(33e6) }),
  stray: () => ({ questions: [{ type: 'embed', id: 0, texts: 'a' }] }),
  print: () => void writeSync(1, 'chatter\\n{"id": -1}\\n'),
};
for await (const line of createInterface({ input: process.stdin })) {
  const { type, id, kind, config, samples, replies } = JSON.parse(line);
  if (type === 'load') reply({ id, evaluators: [
    declare('acts', { configSchema, needs: ['output'] }),
    declare('hasty', { timeoutMs: 1000 }),
    declare('batched', { batchSize: 4 }),
    declare('asks', { uses: ['judge'] }),
  ] });
  if (type === 'configure')
    reply(config.score > 1 ? { id, problems: [{ path: ['score'], message: 'is too high.' }] } : { id, config: { score: 1, ...config } });
  if (type === 'resume') {
    const { score, exit } = replies[0].reply;
    if (exit) process.exit(3);
    if (typeof score === 'number') reply({ id, verdict: score, questions: [{ type: 'accept', id: 0 }] });
    else reply({ id, questions: [{ type: 'repair', id: 0, fault: 'score must be a number.' }] });
  }
  if (type !== 'evaluate') continue;
  if (kind === 'asks') {
    for (const { id, sample } of samples) reply({ id, questions: [{ type: 'judge', id: 0, instructions: 'Score it.', data: { output: sample.output }, schema: null }] });
  } else if (kind === 'batched') {
    const failure = samples.map(({ sample }) => acts[sample.output]?.()).find(Boolean);
    for (const { id } of samples) reply({ id, ...(failure ?? { verdict: { score: 1, metrics: { size: samples.length } } }) });
  } else for (const { id, sample } of samples) {
    if (sample.port) await new Promise((done) => connect(sample.port, '127.0.0.1', done));
    reply({ id, ...(acts[sample.output]?.() ?? { verdict: { score: config.score ?? 1, label: String(process.pid) } }) });
  }
}`;
const manifest = (command) => JSON.stringify({ command });
const FILES = { 'acts.plugin.json': manifest(['node', '_acts.mjs']), '_acts.mjs': PROGRAM };

const { host, score, logged, own } = hostOf(
  {
    ...FILES,
    'shouts.plugin.json': manifest(['node', '_shouts.mjs']),
    '_shouts.mjs': programWith('docs/python-plugins.md', 'createInterface'),
    'missing.plugin.json': manifest(['./no-such-program']),
    'typo.plugin.json': '{ "command": ["node"], "cod": [] }',
    'empty.plugin.json': manifest(['']),
    'dies.plugin.json': manifest(['node', '-e', 'console.error("No licence."); process.exit(2)']),
    'wrong.plugin.json': manifest(['node', '-e', 'console.log(\'{"id":1,"evaluators":[{"kind":"w","version":1}]}\')']),
    'unnamed.plugin.json': manifest(['node', '-e', 'import("./_shouts.mjs")']),
    'script.js': plugin('script'),
    'helper.py': 'import evalgraph\nraise SystemExit',
    'test_short_evaluator.py': 'import evalgraph\nraise SystemExit',
  },
  1,
);
const statuses = (results) => results.map(({ status }) => status);

test("the manual's program scores", async () => {
  expect(await score('shouts', ['YES', 'no', undefined])).toMatchObject([
    { score: 1, passed: true },
    { score: 0 },
    { status: 'SKIPPED' },
  ]);
});

test('a program that does not load says why, and costs the others nothing', async () => {
  expect((await host.catalog()).problems.map(({ message }) => message)).toEqual([
    expect.stringContaining('(exit code 2). It printed: No licence.'),
    expect.stringContaining('cannot be empty'),
    expect.stringContaining('could not start ./no-such-program. Check "command"'),
    expect.stringContaining('Did you mean "code"'),
    expect.stringContaining('Its command names no file'),
    expect.stringContaining('Evaluator 1 (w): version must be text'),
  ]);
  expect((await own()).map(({ kind }) => kind)).toEqual(['acts', 'hasty', 'batched', 'asks', 'script', 'shouts']);
});

test('a missing interpreter is a problem of the Python plugin alone', async () => {
  vi.stubEnv('EVALGRAPH_PYTHON', '/no/such/python');
  onTestFinished(() => void vi.unstubAllEnvs());
  const { host, score } = hostOf({ 'short_evaluator.py': 'import evalgraph', 'script.js': plugin('script') }, 1);
  expect((await host.catalog()).problems).toMatchObject([
    { message: expect.stringMatching(/could not start \/no\/such\/python.*set EVALGRAPH_PYTHON/) },
  ]);
  expect(await score('script', ['a'])).toMatchObject([{ score: 1 }]);
});

test('a config is checked for unknown keys by the host, and for its values by the program', async () => {
  expect(await host.resolveConfig('acts', {})).toEqual({ score: 1 });
  await expect(host.resolveConfig('acts', { scor: 1 })).rejects.toThrow('Did you mean "score"');
  await expect(host.resolveConfig('acts', { score: 2 })).rejects.toThrow('acts, config.score: is too high.');
  await expect(host.resolveConfig('shouts', { a: 1 })).rejects.toThrow('there are none');
  expect(await score('acts', ['a'], { score: 0.5 })).toMatchObject([{ score: 0.5 }]);
});

test('one process scores sample after sample', async () => {
  const results = await score('acts', Array(300).fill('a'));
  expect(new Set(results.map(({ status, label }) => `${status} ${label}`)).size).toBe(1);
  expect(results[0].status).toBe('SCORED');
});

test.each([
  ['acts', 'exit', 'ended its process (exit code 3).'],
  ['hasty', 'hang', 'did not finish within 1000 ms.'],
  ['acts', 'error', 'could not read it.'],
  ['acts', 'range', 'returned the score 7.'],
  ['acts', 'empty', 'its reply has no verdict, error or question.'],
  ['acts', 'stray', 'broke the protocol: questions[0].texts'],
  ['batched', 'exit', 'ended its process (exit code 3).'],
  ['batched', 'error', 'could not read it.'],
])('in %s, "%s" costs one result', async (kind, act, explanation) => {
  const outputs = Array(40).fill('a').with(21, act);
  const results = await score(kind, outputs);
  expect(statuses(results)).toEqual(outputs.map((output) => (output === act ? 'ERROR' : 'SCORED')));
  expect(results[21].explanation).toContain(explanation);
});

test('a batch has as many samples as it asks for', async () => {
  expect((await score('batched', Array(6).fill('a'))).map(({ metrics }) => metrics.size)).toEqual([4, 4, 4, 4, 2, 2]);
});

test('replies too large to hold together are asked for one at a time', async () => {
  const results = await score('batched', ['huge', 'a', 'a', 'a']);
  expect(results.map(({ metrics }) => metrics?.size)).toEqual([undefined, 1, 1, 1]);
});

test('lines that answer nothing go to the log', async () => {
  expect(statuses(await score('acts', ['print']))).toEqual(['SCORED']);
  expect(logged).toContain('chatter');
});

test('samples wait for a judge together, and a crash among them costs one result and no second call', async () => {
  let release;
  const allAsked = new Promise((resolve) => {
    release = resolve;
  });
  const model = await startModel(async ({ name }, nth) => {
    if (model.inFlight === 4) release();
    await allAsked;
    return name === 'exit' ? { exit: true } : { score: name === 'repair' && nth === 1 ? 'high' : 0.5 };
  });
  onTestFinished(model.close);
  const samples = samplesOf(['CASE-a', 'CASE-exit', 'CASE-repair', 'CASE-b']);
  const [results] = await host.evaluate([{ kind: 'asks', config: {}, session: sessionWith(model) }], samples);
  expect(results).toMatchObject([{ score: 0.5 }, { status: 'ERROR' }, { score: 0.5 }, { score: 0.5 }]);
  expect(model.requests.map(({ name }) => name).sort()).toEqual(['a', 'b', 'exit', 'repair', 'repair']);
});

test('cancelling ends a stuck process, and changed code never runs under the old hash', async () => {
  const { host, folder, own, score } = hostOf(FILES, 1);
  const [{ sourceHash }] = await own();
  const cancellation = new AbortController();
  const stuck = host.evaluate([{ kind: 'acts', config: {} }], samplesOf(['stuck']), { signal: cancellation.signal });
  await vi.waitFor(() => expect(existsSync(join(folder, 'pid'))).toBe(true), 20_000);
  cancellation.abort(new Error('Cancelled.'));
  await expect(stuck).rejects.toThrow('Cancelled.');
  const pid = Number(readFileSync(join(folder, 'pid'), 'utf8'));
  await vi.waitFor(() => expect(() => process.kill(pid, 0)).toThrow(), 20_000);

  appendFileSync(join(folder, '_acts.mjs'), '// Edited.');
  expect(await score('acts', ['a'])).toMatchObject([{ explanation: expect.stringContaining('has changed since') }]);
  await host.reload();
  expect((await own())[0].sourceHash).not.toBe(sourceHash);
  expect(await score('acts', ['a'])).toMatchObject([{ score: 1 }]);
});

test('a stuck program dies with a host that is killed', async () => {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const built = (path) => pathToFileURL(packagePath(`build/${path}`));
  const script = `import { createPluginHost } from '${built('plugin-host/host.js')}';
    import { createLogger } from '${built('base/log.js')}';
    const host = createPluginHost({ folders: ['.'], threads: 1, log: createLogger('silent') });
    await host.evaluate([{ kind: 'acts', config: {} }], [{ output: 'hang', port: ${server.address().port} }]);`;
  const parent = spawn(process.execPath, ['_parent.mjs'], { cwd: folderOf({ ...FILES, '_parent.mjs': script }) });
  onTestFinished(() => {
    parent.kill('SIGKILL');
    server.close();
  });
  const [socket] = await once(server, 'connection');

  parent.kill('SIGKILL');

  await vi.waitFor(() => expect(socket.on('error', () => {}).resume().closed).toBe(true), 20_000);
});
