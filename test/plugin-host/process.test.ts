import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test, vi } from 'vitest';
import { packagePath } from '../../src/base/package.ts';
import { folderOf, hostOf, plugin, samplesOf } from './support.ts';

test('plugins see none of the secrets in the environment', async () => {
  vi.stubEnv('DATABASE_URL', 'postgres://secret');
  vi.stubEnv('ANY_OTHER_NAME', 'secret');
  const { score } = hostOf({ 'p.js': plugin('p', 'evaluate: () => ({ score: 1, metadata: { ...process.env } })') }, 1);
  vi.unstubAllEnvs();

  const outcomes = await score('p', ['x']);

  expect(outcomes).toMatchObject([{ metadata: { PATH: process.env.PATH } }]);
  expect(JSON.stringify(outcomes)).not.toMatch(/DATABASE_URL|ANY_OTHER_NAME/);
});

const spinner = {
  'p.js': plugin(
    'p',
    `timeoutMs: 600000, async evaluate({ output }) {
      if (output === 'spin') { await new Promise((done) => process.stdout.write('spinning', done)); for (;;); }
      return 1;
    }`,
  ),
};

test('aborting rejects the call and frees its thread', async () => {
  const { host, score, logged } = hostOf(spinner, 1);
  const controller = new AbortController();
  const call = host.evaluate([{ kind: 'p', config: {} }], samplesOf(['spin', 'spin']), controller);
  await vi.waitFor(() => expect(logged).toContain('spinning'), 60_000);

  controller.abort(new Error('cancelled'));

  await expect(call).rejects.toThrow('cancelled');
  expect(await score('p', ['x'])).toMatchObject([{ score: 1 }]);
});

test('closing rejects running and later calls, and never makes errors of them', async () => {
  const { host, score, logged } = hostOf(spinner, 1);
  const running = score('p', ['spin']).catch((error) => error.message);
  await vi.waitFor(() => expect(logged).toContain('spinning'), 60_000);

  await host.close();

  expect(await running).toBe('The plugin host is closed.');
  await expect(score('p', ['x'])).rejects.toThrow('closed');
});

/** A program whose plugin is in mid-sample: it holds a socket to the test, and answers when told to. */
async function startParent() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as { port: number };
  const built = (path: string) => pathToFileURL(packagePath(`build/${path}`));
  const folder = folderOf({
    'p.js': `import { connect } from 'node:net'; ${plugin(
      'p',
      `evaluate: () => new Promise((done) => {
        console.log('chatter');
        const socket = connect(${port}, '127.0.0.1').on('data', () => done({ score: 1, label: String(process.pid) }));
        socket.write(String(process.pid));
      })`,
    )}`,
    '_parent.mjs': `import { createPluginHost } from '${built('plugin-host/host.js')}';
      import { createLogger } from '${built('base/log.js')}';
      process.on('SIGINT', () => {}).on('SIGTERM', () => {});
      const host = createPluginHost({ folders: ['.'], threads: 1, log: createLogger('info') });
      console.log(JSON.stringify(await host.evaluate([{ kind: 'p', config: {} }], [{}])));
      await host.close();`,
  });
  const parent = spawn(process.execPath, [join(folder, '_parent.mjs')], { cwd: folder, detached: true });
  onTestFinished(() => {
    parent.kill('SIGKILL');
    server.close();
  });
  const [socket] = (await once(server, 'connection')) as [Socket];
  const childPid = Number((await once(socket, 'data'))[0]);
  return { parent, socket: socket.on('error', () => {}), childPid };
}

test('signals to the group or the child leave a sample running, and its output goes to the log', async () => {
  const { parent, socket, childPid } = await startParent();

  for (const signal of ['SIGINT', 'SIGTERM']) {
    process.kill(-Number(parent.pid), signal);
    process.kill(childPid, signal);
  }
  socket.write('answer');

  const [stdout, stderr] = await Promise.all([text(parent.stdout), text(parent.stderr)]);
  expect(JSON.parse(stdout)).toMatchObject([[{ score: 1, label: String(childPid) }]]);
  expect(stderr).toContain('"msg":"chatter"');
});

test('the child dies with a parent that is killed', async () => {
  const { parent, socket } = await startParent();

  parent.kill('SIGKILL');

  await vi.waitFor(() => expect(socket.closed).toBe(true), 20_000);
});
