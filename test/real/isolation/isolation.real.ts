// Runs plugins under bubblewrap. Each probe is also run without it, which shows that the probe can succeed.
// They reach only for the files, made-up secrets and listeners that this file makes.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { afterAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { folderOf, hostOf, hostWith, plugin, samplesOf } from '../../plugin-host/support.ts';
import { commandLine } from '../../support/cli.ts';
import { startModel } from '../../support/model.ts';
import { Project } from '../../support/project.ts';
import { startTestServer } from '../../support/server.ts';

const MARK = 'made-up-value-of-the-server';

const PROBE_IN_JS = `
  import fs from 'node:fs'; import net from 'node:net';
  const connect = (to) => new Promise((done, fail) => { const s = net.connect(to, () => done(s.destroy())).on('error', fail); });
  const acts = { read: (path) => fs.readFileSync(path), write: (path) => fs.writeFileSync(path, ''), socket: connect,
    tcp: (port) => connect({ port, host: '127.0.0.1' }), signal: (pid) => process.kill(pid, 0) };
  const works = async ([act, target]) => { try { await acts[act](target); return true; } catch { return false; } };`;

const PROBES = {
  'in_js.mjs': `${PROBE_IN_JS} ${plugin('in_js', 'evaluate: ({ output }) => works(output)')}`,
  'in_program.plugin.json': '{ "command": ["node", "_program.mjs"] }',
  '_program.mjs': `${PROBE_IN_JS} import { createInterface } from 'node:readline';
    for await (const line of createInterface({ input: process.stdin })) {
      const { type, id, samples = [] } = JSON.parse(line);
      if (type === 'load') console.log(JSON.stringify({ id, evaluators: [{ kind: 'in_program', version: '1', description: 'd' }] }));
      for (const one of samples) console.log(JSON.stringify({ id: one.id, verdict: await works(one.sample.output) }));
    }`,
  'probe_evaluator.py': `
import os, socket
from evalgraph.plugin import evaluator

ACTS = {
    "read": lambda path: open(path, "rb").read(),
    "write": lambda path: open(path, "w").close(),
    "socket": lambda path: socket.socket(socket.AF_UNIX).connect(path),
    "tcp": lambda port: socket.create_connection(("127.0.0.1", port)).close(),
    "signal": lambda pid: os.kill(pid, 0),
}

@evaluator(kind="in_python", version="1", description="For a test.")
def probe(sample):
    try:
        ACTS[sample.output[0]](sample.output[1])
    except OSError:
        return False
    return True
`,
};
const KINDS = ['in_js', 'in_program', 'in_python'];

async function listen(address) {
  const server = createServer((socket) => socket.on('error', () => {}).end());
  await once(server.listen(address), 'listening');
  afterAll(() => void server.close());
  return server.address();
}

describe('what a plugin can reach', async () => {
  const own = Object.fromEntries(
    Object.entries({ ...PROBES, 'own.txt': '', '.env': MARK }).map(([name, text]) => [`vendor/${name}`, text]),
  );
  const top = folderOf({
    ...own,
    ...{ '.env': MARK, 'evalgraph.yaml': '', 'other/p.js': plugin('other') },
    ...{ 'granted/model.bin': '', 'granted/data/rows': MARK },
  });
  const at = (path) => join(top, path);
  symlinkSync(at('.env'), at('vendor/link.txt'));
  const { port } = await listen({ port: 0, host: '127.0.0.1' });
  // It stands for the server: a process of the same user, with a key in its environment.
  const neighbour = spawn('sleep', ['600'], { env: { PATH: process.env.PATH, KEY: MARK } });
  afterAll(() => void neighbour.kill());
  const attempts = {
    'its own file': ['read', at('vendor/own.txt')],
    'a granted file': ['read', at('granted/model.bin')],
    'the network': ['tcp', port],
    'its own file, to write': ['write', at('vendor/own.txt')],
    'a granted folder, to write': ['write', at('granted/new')],
    'the .env beside the config': ['read', at('.env')],
    'a .env in its folder': ['read', at('vendor/.env')],
    'a link out of its folder': ['read', at('vendor/link.txt')],
    'the config': ['read', at('evalgraph.yaml')],
    'the data folder, inside a granted one': ['read', at('granted/data/rows')],
    'a socket in the data folder': ['socket', await listen(at('granted/data/db.sock'))],
    'another plugin': ['read', at('other/p.js')],
    "another process's environment": ['read', `/proc/${neighbour.pid}/environ`],
    'another process': ['signal', neighbour.pid],
  };

  test.each([
    [{}, Object.keys(attempts)],
    [{ isolated: true }, ['its own file']],
    [{ isolated: true, network: true, read: [at('granted')] }, ['its own file', 'a granted file', 'the network']],
  ])('with %j', async (grants, expected) => {
    const { host, score, problems } = hostWith({
      folders: [{ source: at('vendor'), ...grants }, at('other')],
      privatePaths: [{ path: at('granted/data'), what: 'the data folder' }],
    });
    onTestFinished(host.close);
    expect(await problems()).toEqual([]);

    for (const kind of KINDS) {
      const results = await score(kind, Object.values(attempts));
      expect(results.filter(({ status }) => status !== 'SCORED')).toEqual([]);
      expect(
        Object.keys(attempts).filter((_, index) => results[index].passed),
        kind,
      ).toEqual(expected);
    }
  });
});

test('a sandbox holds only its own processes, none with a variable of the server, and ends with the host', async () => {
  vi.stubEnv('SERVER_KEY', MARK);
  onTestFinished(() => vi.unstubAllEnvs());
  const seconds = `600.${process.pid}`;
  const { host, score } = hostOf(
    {
      'p.js': `import fs from 'node:fs'; import { spawn } from 'node:child_process'; ${plugin(
        'p',
        `evaluate() {
          const pids = fs.readdirSync('/proc').filter(Number);
          const read = (path) => { try { return fs.readFileSync(path, 'utf8'); } catch { return ''; } };
          const seen = pids.map((pid) => read('/proc/' + pid + '/environ') + read('/proc/' + pid + '/cmdline'));
          fs.writeFileSync('/tmp/scratch', 'x');
          spawn('sleep', ['${seconds}'], { detached: true, stdio: 'ignore' });
          return { score: 1, metadata: { seen, capabilities: /CapEff:\\s*(\\w+)/.exec(read('/proc/self/status'))[1] } };
        }`,
      )}`,
    },
    1,
    { isolated: true },
  );
  const commandOf = (pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, 'utf8');
    } catch {
      return '';
    }
  };
  const sleeping = () => readdirSync('/proc').some((pid) => commandOf(pid) === `sleep\0${seconds}\0`);

  const [{ metadata }] = await score('p', ['x']);

  expect(metadata).toMatchObject({
    seen: [expect.any(String), expect.stringContaining('HOME=/tmp')],
    capabilities: '0'.repeat(16),
  });
  expect(JSON.stringify(metadata)).not.toContain(MARK);
  await vi.waitFor(() => expect(sleeping()).toBe(true), 10_000);
  await host.close();
  await vi.waitFor(() => expect(sleeping()).toBe(false), 10_000);
});

test('imports and top-level code stay inside, and isolation changes no hash', async () => {
  const top = folderOf({
    'outside.json': JSON.stringify(MARK),
    'node_modules/named/index.js': 'module.exports = 0.5;',
    'node_modules/unnamed/index.js': 'module.exports = 1;',
    'vendor/package.json': '{ "dependencies": { "named": "1" } }',
    'vendor/_half.ts': "export { default } from 'named';",
    'vendor/good.ts': `import half from './_half.ts'; import { z } from 'evalgraph/plugin'; ${plugin('good', 'config: z.object({ k: z.number().default(2) }), evaluate: () => half')}`,
    'vendor/package.js': `import one from 'unnamed'; ${plugin('by_package', 'evaluate: () => one')}`,
    'vendor/relative.js': `import text from '../outside.json'; ${plugin('by_path', 'description: text, evaluate: () => 1')}`,
    'vendor/linked.js': `import text from './_link.json'; ${plugin('by_link', 'description: text, evaluate: () => 1')}`,
    'vendor/top.cjs': `const text = require('node:fs').readFileSync(__dirname + '/../outside.json', 'utf8');
      module.exports = { kind: 'at_load', version: '1', description: text, evaluate: () => 1 };`,
    'outside.mjs': plugin('linked_file', `description: '${MARK}', evaluate: () => 1`),
  });
  symlinkSync(join(top, 'outside.json'), join(top, 'vendor/_link.json'));
  symlinkSync(join(top, 'outside.mjs'), join(top, 'vendor/entry.mjs'));
  const source = join(top, 'vendor');
  const trusted = hostWith({ folders: [source] });
  const isolated = hostWith({ folders: [{ source, isolated: true }] });

  expect(await trusted.problems()).toEqual([]);
  const { sourceHash } = (await trusted.own()).find(({ kind }) => kind === 'good');
  expect(await isolated.own()).toMatchObject([{ kind: 'good', sourceHash, isolated: true, network: false }]);
  expect(await isolated.problems()).toHaveLength(5);
  expect(JSON.stringify([await isolated.host.catalog(), isolated.logged])).not.toContain(MARK);
  expect(await isolated.host.resolveConfig('good', {})).toEqual({ k: 2 });
  expect(await isolated.score('good', ['x'])).toMatchObject([{ score: 0.5 }]);

  writeFileSync(join(source, '_half.ts'), 'export default 0.25;');
  await isolated.host.reload();
  const [now, then] = await isolated.host.evaluate(
    [
      { kind: 'good', config: {} },
      { kind: 'good', config: {}, sourceHash },
    ],
    samplesOf(['x']),
  );
  expect([now[0].score, then[0].score]).toEqual([0.25, 0.5]);
});

describe('a plugin that misbehaves', () => {
  const { score, problems, logged } = hostOf(
    {
      'p.cjs': `const { writeSync } = require('node:fs');
        const frame = (text, length = Buffer.byteLength(text)) => { const head = Buffer.alloc(4); head.writeUInt32BE(length); writeSync(3, Buffer.concat([head, Buffer.from(text)])); };
        const acts = {
          crash: () => process.kill(process.pid, 'SIGSEGV'),
          loop() { for (;;); },
          huge: () => frame('', 2 ** 31),
          noise: () => frame('not JSON'),
          stranger: () => frame(JSON.stringify({ type: 'end', id: 1e6, end: { type: 'answers', answers: '[]' } })),
          print() { for (let n = 0; n < 300; n++) console.log('x'.repeat(10000)); },
        };
        module.exports = { kind: 'p', version: '1', description: 'd', timeoutMs: 2000,
          async evaluate({ output }) { if (acts[output]) { acts[output](); await new Promise((done) => setTimeout(done, 1000)); } return 1; } };`,
      'taken.js': plugin('exact_match'),
      'nul.plugin.json': '{ "command": ["node", "\\u0000"] }',
    },
    1,
    { isolated: true },
  );

  test('cannot take a kind, or keep others from loading', async () => {
    expect(await problems()).toEqual([
      expect.stringContaining('While loading, the plugin failed'),
      expect.stringContaining('taken by a built-in'),
    ]);
  });

  test.each([
    ['crash', 'crashed its process (SIGSEGV)'],
    ['loop', 'did not finish within 2000 ms'],
    ['huge', 'more than 64 MB'],
    ['noise', 'breaks the protocol'],
    ['stranger', 'breaks the protocol'],
  ])('costs one result: %s', async (act, cause) => {
    expect(await score('p', ['fine', act, 'fine'])).toMatchObject([
      { score: 1 },
      { status: 'ERROR', explanation: expect.stringContaining(cause) },
      { score: 1 },
    ]);
  });

  test('cannot fill the log', async () => {
    await score('p', ['print']);
    await vi.waitFor(() => expect(logged.join()).toContain('prints too much'), 10_000);
    expect(logged.join('').length).toBeLessThan(1_100_000);
  });

  test('is ended from outside when it stops its own watchdog', async () => {
    const stopped = hostOf(
      { 'p.js': plugin('p', `evaluate: ({ output }) => output === 'fine' || process.kill(process.pid, 'SIGSTOP')`) },
      1,
      { isolated: true },
    );
    await stopped.score('p', ['fine']);
    const call = stopped.host.evaluate([{ kind: 'p', config: {} }], samplesOf(['stop']), {
      signal: AbortSignal.timeout(1_000),
    });

    await expect(call).rejects.toThrow();
    expect(await stopped.score('p', ['fine'])).toMatchObject([{ score: 1 }]);
  });
});

test('an isolated plugin scores an experiment with a judge and a secret, and shares no cached verdict', async () => {
  vi.stubEnv('VENDOR_KEY', MARK);
  const model = await startModel(() => ({ score: 0.5 }));
  const asks = (kind, fields = '') =>
    `import { z } from 'evalgraph/plugin'; ${plugin(
      kind,
      `uses: ['judge'], ${fields} async evaluate({ output }, { judge, secrets }) {
      const { score } = await judge({ instructions: 'Rate it.', data: { output }, schema: z.object({ score: z.number() }) });
      return { score, explanation: String(secrets.VENDOR_KEY) };
    }`,
    )}`;
  const folder = folderOf({
    'evalgraph.yaml': `
providers: [{ id: lab, kind: openai_compatible, base_url: "${model.url}" }]
judge: { provider: lab, model: judge-1 }
plugins: [{ source: vendor, isolated: true, secrets: [VENDOR_KEY] }, own]`,
    'vendor/theirs.js': asks('theirs', "secrets: ['VENDOR_KEY'],"),
    'vendor/squatter.js': plugin('ours'),
    'vendor/count.js': plugin('count', 'evaluateRun: (items) => items.length'),
    'own/ours.js': asks('ours'),
  });
  const { api, close } = await startTestServer({ configFile: join(folder, 'evalgraph.yaml'), threads: 1 });
  onTestFinished(() => close().then(model.close).then(vi.unstubAllEnvs));
  const project = await Project.create(api);
  const experiment = await project.experiment(await project.dataset([{ key: 'a', input: 'q' }]), [
    { itemKey: 'a', output: 'x' },
  ]);

  const runs = await project.score(
    experiment,
    await Promise.all(['theirs', 'ours', 'count'].map((kind) => project.evaluator(kind, kind))),
  );

  expect(await project.results(runs.theirs.id)).toMatchObject({
    a: { score: 0.5, explanation: '[secret VENDOR_KEY]' },
  });
  expect(await project.results(runs.ours.id)).toMatchObject({ a: { score: 0.5, explanation: 'undefined' } });
  expect(await api.node(experiment, 'experimentMetrics { name value }')).toEqual({
    experimentMetrics: [{ name: 'count', value: 1 }],
  });
  expect(model.requests).toHaveLength(2);
});

test('an installed package is isolated by its name, for a command with a server of its own', async () => {
  const cwd = folderOf({
    'evalgraph.yaml': 'plugins: [{ source: "@vendor/checks", isolated: true }]',
    'node_modules/@vendor/checks/package.json': '{ "name": "@vendor/checks", "exports": "./dist/index.mjs" }',
    'node_modules/@vendor/checks/dist/index.mjs': `import { existsSync } from 'node:fs'; ${plugin('blind', 'evaluate: ({ output }) => !existsSync(output)')}`,
  });
  const config = join(cwd, 'evalgraph.yaml');

  const { code, stdout, stderr } = await commandLine({ cwd })('plugin try blind --plugins @vendor/checks --output', [
    config,
  ]);

  expect([code, stderr, stdout.split('\n')[0], existsSync(config)]).toEqual([
    0,
    '',
    'Passed: blind scored 1.000',
    true,
  ]);
});
