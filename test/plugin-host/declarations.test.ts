import { cpSync, existsSync, rmSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { pino } from 'pino';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { contentHash } from '../../src/base/content-hash.ts';
import { hashFiles, listFiles } from '../../src/plugin-host/declared-files.ts';
import { PluginOutput } from '../../src/plugin-host/output.ts';
import { Secrets } from '../../src/plugin-host/secrets.ts';
import { testEvaluator } from '../../src/plugin-host/testing.ts';
import { reloadOnChange } from '../../src/plugin-host/watch.ts';
import { loadConfig } from '../../src/server/config.ts';
import { folderOf, hostOf, plugin, samplesOf } from './support.ts';

const KEY = 'made-up/key "0123456789"';
afterEach(() => vi.unstubAllEnvs());

describe('secrets', () => {
  const secrets = new Secrets([{ secrets: ['KEY', 'TINY'] }], { KEY, TINY: 'abc' });

  test('an evaluator gets the secrets that it declares, and no value comes back', async () => {
    vi.stubEnv('KEY', KEY);
    vi.stubEnv('UNGRANTED', 'another made-up key');
    const { host, score, logged, own, problems } = hostOf(
      {
        'a.js': plugin(
          'leaky',
          `secrets: ['KEY'], evaluate({ output }, { secrets }) {
            console.log('key', secrets.KEY);
            if (output === 'throw') throw new Error('Refused: ' + encodeURIComponent(secrets.KEY));
            return { score: 1, explanation: secrets.KEY, metrics: { length: secrets.KEY.length }, metadata: { [secrets.KEY]: [secrets] } };
          }`,
        ),
        'b.js': plugin(
          'plain',
          'evaluate: (_, { secrets }) => ({ score: 1, metadata: { secrets, env: process.env.KEY ?? null } })',
        ),
        'c.js': plugin('greedy', `secrets: ['UNGRANTED'], evaluate: () => 1`),
        'd.js': plugin('unset', `secrets: ['UNSET'], evaluate: () => 1`),
      },
      1,
      { secrets: ['KEY', 'UNSET'] },
    );

    const results = await score('leaky', ['return', 'throw']);

    expect(results).toMatchObject([
      {
        explanation: '[secret KEY]',
        metrics: { length: KEY.length },
        metadata: { '[secret KEY]': [{ KEY: '[secret KEY]' }] },
      },
      { status: 'ERROR', explanation: 'The evaluator threw Error: Refused: [secret KEY]' },
    ]);
    expect((await score('plain', ['x']))[0].metadata).toEqual({ secrets: {}, env: null });
    await vi.waitFor(() => expect(logged.join('\n')).toContain('key [secret KEY]'));
    expect(JSON.stringify([logged, await host.catalog()])).not.toContain('0123456789');
    expect(await own()).toMatchObject([{ kind: 'leaky', secrets: ['KEY'] }, { kind: 'plain' }]);
    expect(await problems()).toEqual([
      expect.stringMatching(/^greedy needs the secret UNGRANTED, which its source is not granted/),
      expect.stringMatching(/^unset needs the secret UNSET, which this process's environment does not set/),
    ]);
    await expect(host.configure('greedy', {})).rejects.toThrow('is not granted');
  });

  test('a value is needed only where scoring happens, and must be long enough to be hidden', () => {
    const source = { source: 'p', secrets: ['TINY', 'UNSET'] };
    expect(secrets.problemFor('p', ['UNSET'], source, false)).toBeUndefined();
    expect(secrets.problemFor('p', ['KEY'], source, false)).toContain('secrets: [TINY, UNSET, KEY]');
    expect(secrets.problemFor('p', ['TINY'], source, true)).toContain('fewer than 8 characters');
  });

  test.each([
    [JSON.stringify({ KEY }), '{"KEY":"[secret KEY]"}'],
    [`Basic ${btoa(KEY)}`, 'Basic [secret KEY]'],
    [`cut at ${KEY.slice(0, 15)}…`, 'cut at [secret KEY]…'],
    [`'${KEY.slice(0, 15)}'... 9 more characters`, "'[secret KEY]'... 9 more characters"],
    [`'${KEY.slice(0, 9)}...${KEY.slice(-9)}' was refused`, "'[secret KEY]...[secret KEY]' was refused"],
    ['made-up… abc...', 'made-up… abc...'],
  ])('%s is shown as %s', (text, shown) => expect(secrets.hideIn(text)).toBe(shown));

  test('a secret that is printed in two parts is hidden, wherever it is split', async () => {
    const logged: string[] = [];
    const stream = new PassThrough();
    new PluginOutput(pino({}, { write: (line) => logged.push(JSON.parse(line).msg) }), secrets).follow(stream, 'info');
    for (let at = 1; at < KEY.length; at++)
      for (const part of [KEY.slice(0, at), `${KEY.slice(at)}\n`]) stream.write(part);

    await vi.waitFor(() => expect(logged).toEqual(Array(KEY.length - 1).fill('[secret KEY]')));
  });

  test('a test gives an evaluator its secrets, and sees what the server would store', async () => {
    const evaluator = {
      ...{ kind: 'k', version: '1', description: 'd', secrets: ['KEY'] },
      evaluate: (_, context) => ({ passed: context.secrets.KEY === KEY, explanation: context.secrets.KEY }),
    };
    expect(await testEvaluator(evaluator, {}, { secrets: { KEY } })).toMatchObject({
      score: 1,
      explanation: '[secret KEY]',
    });
    await expect(testEvaluator(evaluator, {})).rejects.toThrow('needs the secret KEY');
  });
});

describe('a plugin that was written for 0.1.0', () => {
  const files = {
    'patterns.js': plugin('patterns', 'secrets: [/sk-/], evaluate: () => 1'),
    'words.js': plugin('words', `secrets: ['password'], evaluate() { return this.secrets.length; }`),
    'names.js': plugin('names', `files: ['README.md'], evaluate() { const { files } = this; return files.length; }`),
    'method.js': `export default new (class {
      kind = 'method'; version = '1'; description = 'd';
      reads(text) { return text.length; }
      evaluate({ output }) { return this.reads(output); } })();`,
    'single.js': plugin('single', `file: 'rubric.md', evaluate: () => 1`),
    'near.js': plugin('near', 'filter() {}, readScore() {}, secretScan() {}, evaluate: () => 1'),
    'bleu_evaluator.py': '# The evalgraph plugin starts this.\nraise SystemExit',
    'words.plugin.json': '{ "max": 3 }',
  };
  const { host, score, own, problems } = hostOf(files, 1);

  test.each([
    ['patterns', ['"secrets" declares nothing, since each entry must be the name of an environment variable']],
    ['words', ['"secrets" declares nothing, since its code reads this.secrets']],
    ['names', ['"files" declares nothing, since its code reads this.files']],
    ['method', ['"reads" declares nothing']],
    ['single', ['"file" is not a field, and declares nothing. Did you mean "files"?']],
    ['near', []],
  ])('keeps its helpers, its score and its hash: %s', async (kind, warnings) => {
    expect(await score(kind, ['a'])).toMatchObject([{ score: 1 }]);
    expect((await own()).find((one) => one.kind === kind).sourceHash).toBe(contentHash([files[`${kind}.js`]]));
    expect((await host.configure(kind, {})).warnings).toEqual(warnings.map((text) => expect.stringContaining(text)));
  });

  test('keeps its own Python script and settings beside it', async () => expect(await problems()).toEqual([]));
});

describe('evalgraph.yaml', () => {
  const load = (yaml: string) => loadConfig(join(folderOf({ 'c.yaml': yaml }), 'c.yaml'), undefined);

  test('a source is a name, or has grants', async () => {
    const { pluginSources } = await load('plugins: [./a, { source: pkg, isolated: true, secrets: [KEY], read: [m] }]');
    expect(pluginSources).toEqual([
      { source: expect.stringMatching(/^\/.*\/a$/) },
      { source: 'pkg', isolated: true, secrets: ['KEY'], read: [expect.stringMatching(/^\/.*\/m$/)] },
    ]);
  });

  test.each([
    ['{ source: a, network: false }', 'applies only with "isolated: true"'],
    ['{ source: a, isolate: true }', 'isolated'],
    ['{ source: a, secrets: [sk-0123456789] }', 'and not its value'],
    ['{ source: a, secrets: { KEY: sk-0123456789 } }', 'secrets'],
  ])('%s is refused', async (entry, cause) => {
    const error = await load(`plugins: [${entry}]`).catch((refusal) => refusal);
    expect(error.message).toContain(cause);
    expect(error.message).not.toContain('0123456789');
  });
});

describe('files', () => {
  const hashOf = async (base: string, ...patterns: string[]) =>
    hashFiles(base, (await listFiles({ base, patterns })).paths);

  test('the hash covers the names and bytes of files, folders and globs, wherever they are', async () => {
    const base = folderOf({ 'lib/a.py': '1', 'lib/deep/b.bin': '2', 'x (1).md': '3', 'y.txt': '4' });
    const patterns = ['lib', '*.md', 'x (1).md'];
    const hash = await hashOf(base, ...patterns);
    const copy = folderOf({ 'lib/__pycache__/a.pyc': '5', 'lib/.DS_Store': '6' });
    cpSync(base, copy, { recursive: true });
    writeFileSync(join(copy, 'y.txt'), 'not declared');
    expect(await hashOf(copy, ...patterns)).toBe(hash);

    const hashes = [hash];
    for (const file of ['lib/deep/b.bin', 'lib/new', 'z.md']) {
      writeFileSync(join(copy, file), 'changed');
      hashes.push(await hashOf(copy, ...patterns));
    }
    expect(new Set(hashes).size).toBe(4);
  });

  test('a glob reaches a folder beside the plugin, and a named package', async () => {
    const top = folderOf({
      'plugins/p.js': '',
      'lib/a.py': '',
      'lib/__pycache__/a.pyc': '',
      'node_modules/m/i.js': '',
    });
    const { paths } = await listFiles({ base: join(top, 'plugins'), patterns: ['../lib/**', '../node_modules/m'] });
    expect(paths).toEqual([join(top, 'lib/a.py'), join(top, 'node_modules/m/i.js')]);
  });

  test('an isolated plugin can declare only its own files', async () => {
    const top = folderOf({ 'own/a.txt': '', 'own/sub/b.txt': '', 'outside.txt': '' });
    const base = join(top, 'own');
    symlinkSync(join(top, 'outside.txt'), join(base, 'sub/link.txt'));
    for (const pattern of ['../outside.txt', '../absent', join(top, 'outside.txt'), 'sub/link.txt', 'sub', '*/*.txt'])
      await expect(listFiles({ base, patterns: [pattern], confinedTo: base }), pattern).rejects.toThrow('leads out');
    expect((await listFiles({ base, patterns: ['*.txt'], confinedTo: base })).paths).toHaveLength(1);
  });

  test.each([
    ['absent.txt', 'matches no file'],
    ['*a*a*a*b', 'too intricate'],
    ['/dev/null', 'not a regular file'],
  ])('%s is refused', (pattern, cause) => expect(hashOf(folderOf({}), pattern)).rejects.toThrow(cause));

  test('an edit gives a new hash, and nothing is scored under the old one', async () => {
    const plain = plugin('plain');
    const { host, folder, own, problems } = hostOf(
      {
        'node_modules/metric/index.js': 'module.exports = 0.25;',
        'plain.js': plain,
        'wrapper.cjs': `const fs = require('node:fs'), metric = require('metric');
          module.exports = { kind: 'wrapper', version: '1', description: 'd', files: ['node_modules/metric'],
            async evaluate({ output }) {
              if (output === 'wait') {
                fs.writeFileSync(__dirname + '/waiting', '');
                while (!fs.existsSync(__dirname + '/go')) await new Promise((done) => setTimeout(done, 10));
              }
              return metric;
            } };`,
      },
      1,
    );
    const metric = join(folder, 'node_modules/metric/index.js');
    const hashNow = async () => (await own())[1].sourceHash;
    const score = async (sourceHash, output = 'x') =>
      (await host.evaluate([{ kind: 'wrapper', config: {}, sourceHash }], samplesOf([output])))[0][0];
    const first = await hashNow();
    expect((await own())[0].sourceHash).toBe(contentHash([plain]));

    utimesSync(metric, 1, 1);
    expect(await score(first)).toMatchObject({ score: 0.25 });

    const running = score(first, 'wait');
    await vi.waitFor(() => expect(existsSync(join(folder, 'waiting'))).toBe(true), 30_000);
    writeFileSync(metric, 'module.exports = 0.75;');
    writeFileSync(join(folder, 'go'), '');
    expect(await running).toMatchObject({ status: 'HALTED', explanation: expect.stringContaining('changed while') });
    expect(await hashNow()).not.toBe(first);
    expect(await score(await hashNow())).toMatchObject({ score: 0.75 });

    rmSync(metric);
    expect(await problems()).toEqual([expect.stringContaining('"node_modules/metric" matches no file')]);
    writeFileSync(metric, 'module.exports = 0.25;');
    expect(await score(first)).toMatchObject({ score: 0.25 });
  });

  test('a watched host reloads when a declared file changes', async () => {
    const rubric = join(folderOf({ 'rubric.txt': 'first' }), 'rubric.txt');
    const { host, own } = hostOf(
      {
        'p.js': `import { readFileSync } from 'node:fs'; const rubric = ${JSON.stringify(rubric)};
          ${plugin('p', `description: readFileSync(rubric, 'utf8'), files: [rubric], evaluate: () => 1`)}`,
      },
      1,
    );
    const stop = await reloadOnChange(host, pino({ enabled: false }));

    writeFileSync(rubric, 'second');

    await vi.waitFor(async () => expect(await own()).toMatchObject([{ description: 'second' }]), 30_000).finally(stop);
  });
});
