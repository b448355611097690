// What can be tested of isolation without bubblewrap. test/real/isolation runs the sandbox itself.
import { chmodSync, existsSync, readFileSync, symlinkSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { dirname, join } from 'node:path';
import { PassThrough } from 'node:stream';
import { afterEach, expect, test, vi } from 'vitest';
import { packagePath } from '../../src/base/package.ts';
import { UserCode } from '../../src/cli/arena/user-code.ts';
import { readMessages, readWithItems, sendMessage, sendWithItems } from '../../src/plugin-host/channel.ts';
import { packageFolders } from '../../src/plugin-host/packages.ts';
import { checkLoaded, checkStep } from '../../src/plugin-host/sandbox/answers.ts';
import { checkEnd } from '../../src/plugin-host/sandbox/batch-ends.ts';
import { Bubblewrap } from '../../src/plugin-host/sandbox/bubblewrap.ts';
import { RUNTIME_PACKAGES } from '../../src/plugin-host/sandbox/node-runtime.ts';
import { screened } from '../../src/plugin-host/screened-runner.ts';
import { Secrets } from '../../src/plugin-host/secrets.ts';
import { filesOf, rootSources } from '../../src/plugin-host/sources.ts';
import { pluginSettingsOf } from '../../src/server/plugin-settings.ts';
import { privatePathsOf } from '../../src/server/private-paths.ts';
import { openRuntime } from '../../src/server/runtime.ts';
import { folderOf, hostWith, plugin } from './support.ts';

afterEach(() => vi.unstubAllEnvs());

test('with no bubblewrap an isolated source is refused, and none of it runs, however else it is named', async () => {
  vi.stubEnv('EVALGRAPH_BWRAP', '/absent/bwrap');
  const top = folderOf({
    'vendor/index.cjs': `require('node:fs').writeFileSync(__dirname + '/ran', '');`,
    'own.js': plugin('own'),
  });
  const vendor = join(top, 'vendor');
  const { own, problems } = hostWith({
    folders: [top, vendor, { source: vendor, isolated: true }],
    files: [join(vendor, 'index.cjs')],
  });

  expect(await problems()).toEqual([expect.stringMatching(/marked isolated, and is not loaded because .*bubblewrap/)]);
  expect(await own()).toMatchObject([{ kind: 'own', isolated: false }]);
  expect(existsSync(join(vendor, 'ran'))).toBe(false);
});

test.runIf(process.platform === 'linux')('a bubblewrap that cannot make a sandbox is quoted', async () => {
  const root = folderOf({ bwrap: '#!/bin/sh\necho "bwrap: No permissions to create new namespace" >&2; exit 1' });
  chmodSync(join(root, 'bwrap'), 0o755);
  vi.stubEnv('EVALGRAPH_BWRAP', join(root, 'bwrap'));

  expect(await new Bubblewrap({ source: root, root }, []).obstacle()).toMatch(/No permissions.*user namespaces/);
});

test.each([
  [(root) => ({ dataDir: join(root, 'data') }), 'the data folder'],
  [(root) => ({ dataDir: '/d', configFile: join(root, 'c.yaml') }), 'the config file'],
  [(root) => ({ dataDir: '/d', databaseUrl: `postgres:///db?host=${root}/run` }), "the database's socket"],
  [(root) => ({ dataDir: '/d', databaseUrl: `postgres://u@${encodeURIComponent(root)}/db` }), "the database's socket"],
])('a source whose folder holds something private is refused (%#)', async (settings, what) => {
  const root = folderOf({});
  expect(await new Bubblewrap({ source: root, root }, privatePathsOf(settings(root))).obstacle()).toContain(what);
});

test('isolated sources load last, and a grant covers only the source that it names', () => {
  const top = folderOf({ 'a/p.js': '', 'b/p.js': '', 'b/inner/index.js': '', 'b/other/q.js': '' });
  const sources = [
    { source: join(top, 'a'), isolated: true },
    { source: join(top, 'b'), secrets: ['OUTER'] },
    { source: join(top, 'b/inner'), secrets: ['INNER'] },
    { source: join(top, 'b/other') },
  ];
  const files = filesOf(rootSources(sources, []).sources, []).map(({ path, source }) => [
    path.slice(top.length),
    source.secrets,
  ]);

  expect(files).toEqual([
    ['/b/inner/index.js', ['INNER']],
    ['/b/p.js', ['OUTER']],
    ['/b/other/q.js', undefined],
    ['/a/p.js', undefined],
  ]);
});

test('a command that names its own plugins still gets the grants and the isolation of the config', async () => {
  const top = folderOf({
    'c.yaml': 'judge: 5\nplugins: [{ source: a, secrets: [KEY] }, { source: b, isolated: true }, ./c, ./absent]',
    ...{ 'a/p.js': '', 'b/deep/p.js': '', 'c/p.js': '' },
  });
  symlinkSync(join(top, 'a'), join(top, 'link'));
  const { configured } = await pluginSettingsOf({ configFile: join(top, 'c.yaml'), dataDir: '/d' });
  const { sources, all } = rootSources([join(top, 'b/deep'), join(top, 'link')], configured);

  expect(filesOf(sources, [], all)).toMatchObject([
    { path: join(top, 'a/p.js'), source: { secrets: ['KEY'] } },
    { path: join(top, 'b/deep/p.js'), source: { isolated: true } },
  ]);
});

test("a caller's own plugins stay isolated when a folder inside their source is named", async () => {
  vi.stubEnv('EVALGRAPH_BWRAP', '/absent/bwrap');
  const top = folderOf({ 'c.yaml': 'plugins: [{ source: vendor, isolated: true }]', 'vendor/deep/p.js': plugin('p') });
  const settings = { configFile: join(top, 'c.yaml'), dataDir: '/d', threads: 1 };
  const { plugins } = await openRuntime({ ...settings, pluginFolders: [join(top, 'vendor/deep')] });

  const { problems } = await plugins.catalog().finally(plugins.close);
  expect(problems).toMatchObject([{ message: expect.stringContaining('marked isolated, and is not loaded') }]);
});

test("an arena's hook or target in an isolated source is refused, and none of it runs", async () => {
  const folder = folderOf({ 'vendor/_hook.cjs': `require('node:fs').writeFileSync(__dirname + '/ran', '');` });
  const code = new UserCode({ folder, placeOf: String }, [{ source: join(folder, 'vendor'), isolated: true }]);

  await expect(code.load(['hooks'], 'vendor/_hook.cjs:after', 'post_process')).rejects.toThrow('run in no sandbox');
  expect(existsSync(join(folder, 'vendor/ran'))).toBe(false);
});

test('a source is shown the installed packages that it names, and no folder that it links to', () => {
  const top = folderOf({
    'node_modules/named/package.json': '{ "dependencies": { "needed": "1", "../../private": "1" } }',
    'node_modules/needed/package.json': '{}',
    'node_modules/unnamed/package.json': '{}',
    'private/key': '',
    'source/node_modules/.keep': '',
  });
  symlinkSync(join(top, 'node_modules/unnamed'), join(top, 'source/node_modules/link'));
  symlinkSync(join(top, 'private'), join(top, 'node_modules/workspace'));

  expect(packageFolders(['named', 'link', 'workspace'], join(top, 'source'), { trusted: false })).toEqual([
    join(top, 'node_modules/named'),
    join(top, 'node_modules/needed'),
  ]);
});

test('the sandbox holds every package that the plugin process imports', () => {
  const files = new Set(['child.js', 'thread/entry.js'].map((file) => packagePath(`dist/plugin-host/${file}`)));
  const packages = new Set(['jiti']);
  for (const file of files)
    for (const [, name] of readFileSync(file, 'utf8').matchAll(/^(?:import|export) (?:[^;]*? from )?"([^"]+)";/gm)) {
      if (name.startsWith('.')) files.add(join(dirname(file), name));
      else if (!isBuiltin(name)) packages.add(name.split('/', name.startsWith('@') ? 2 : 1).join('/'));
    }

  expect([...packages].sort()).toEqual(RUNTIME_PACKAGES);
});

const scored = (fields = {}) => ({ value: { status: 'SCORED', score: 1, ...fields }, durationMs: 1 });
const nested = (depth: number) => JSON.parse(`${'{"a":'.repeat(depth)}1${'}'.repeat(depth)}`);
const asking = (...questions) => ({ ticket: 't', lane: 0, questions });

test.each([
  ['a score above 1', scored({ score: 2 })],
  ['a cost', scored({ costUsd: -5 })],
  ['a failure of the application', scored({ missing: true })],
  ['a halt', { value: { status: 'HALTED', explanation: 'x' }, durationMs: 1 }],
  ['a large verdict', scored({ explanation: 'x'.repeat(1_000_001) })],
  ['deep metadata', scored({ metadata: nested(100_000) })],
  ['a duration that is none', { ...scored(), durationMs: 'x' }],
  ['a wait for nothing', asking({ type: 'accept', id: 0 })],
  ['a large question', asking({ type: 'embed', id: 0, texts: ['x'.repeat(4_000_001)] })],
  ['a question after its verdict', { ...scored(), questions: [{ type: 'embed', id: 0, texts: [] }] }],
  ['a loss of nothing', { lost: true }],
  ['no object', null],
])('an isolated plugin cannot send %s', (_, step) => {
  expect(checkStep(scored(), { value: 'result', mayAsk: true })).toEqual(scored());
  expect(() => checkStep(step, { value: 'result', mayAsk: true })).toThrow(/^(returned|sent an answer)/);
});

test('what an isolated plugin says of itself cannot replace what the host knows', () => {
  const said = {
    kind: 'k',
    version: '1',
    description: 'd',
    scope: 'ITEM',
    needs: [],
    uses: [],
    configSchema: null,
    timeoutMs: 1,
  };
  expect(checkLoaded({ evaluators: [{ ...said, builtIn: true }] })).toEqual({ evaluators: [said] });
  for (const evaluators of [undefined, [{ ...said, timeoutMs: 1e12 }], [{ ...said, configSchema: nested(500) }]])
    expect(checkLoaded({ evaluators })).toEqual({ problem: expect.stringContaining('breaks the protocol') });
});

test.each([
  { type: 'answers', answers: '[]' },
  { type: 'answers', answers: '[{},{}]' },
  { type: 'answers', answers: '[1]' },
  { type: 'answers', answers: '[{"ticket":"t","lane":7}]' },
  { type: 'death', fault: 'x', durationMs: 0, culprit: 1 },
])('a batch of one item cannot end with %j', (end) => expect(() => checkEnd(end, { items: ['a'] }, 0)).toThrow());

test('an isolated plugin that sends too much about its samples is stopped, and the rest of them are errors', async () => {
  const step = scored({ explanation: 'x'.repeat(999_000) });
  const runner = {
    async evaluate(_, items, { onStep, signal }) {
      for (const index of items.keys()) {
        signal.throwIfAborted();
        onStep(step, index);
      }
    },
  };
  const guarded = screened(runner, { isolated: true, scope: 'ITEM' }, new Secrets([], {}));

  const steps = await guarded.evaluate({}, Array(200).fill('{}'), { owner: 'test' });

  expect(steps.filter((one) => 'value' in one)).toHaveLength(128);
  expect(steps[199]).toMatchObject({ fault: expect.stringContaining('sent back more than') });
});

test('items arrive beside their message as they were, whatever they hold', async () => {
  const sent = [[], ['é\0\n', '', '\ud800', { '😀': 1 }].map((item) => JSON.stringify(item))];
  const channel = new PassThrough();
  const received: unknown[] = [];
  readWithItems(channel, (message, items) => received.push([message, items]));

  for (const items of sent) sendWithItems(channel, '…\0', items);

  await expect.poll(() => received).toEqual(sent.map((items) => ['…\0', items]));
});

test('messages arrive whole however they are split, and a large one is refused by its length alone', async () => {
  const frames = new PassThrough();
  for (const message of ['é\n', { a: 1 }, 'x'.repeat(100)]) sendMessage(frames, message);
  const channel = new PassThrough();
  const received: unknown[] = [];
  const refused = new Promise((resolve) => channel.on('error', resolve));
  readMessages(channel, (message) => received.push(message), 50);

  for (const byte of frames.read().subarray(0, 30)) channel.write(Buffer.of(byte));

  expect(await refused).toBeInstanceOf(RangeError);
  expect(received).toEqual(['é\n', { a: 1 }]);
});
