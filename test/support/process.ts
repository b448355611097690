import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, onTestFinished } from 'vitest';
import { packagePath } from '../../src/base/package.ts';
import { Api } from './server.ts';

export async function freePort() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  return port;
}

/** The built command as a process of its own, which ends with the test. */
export function spawnEvalgraph({ databaseUrl, dataDir }, args, moreEnv = {}) {
  const env = { ...process.env, DATABASE_URL: databaseUrl ?? '', EVALGRAPH_DATA: dataDir, ...moreEnv };
  const child = spawn(process.execPath, [packagePath('dist/cli/main.js'), ...args], { env, stdio: 'ignore' });
  const exited = once(child, 'exit');
  async function stop(signal) {
    child.kill(signal);
    return (await exited)[0];
  }
  onTestFinished(() => stop('SIGKILL'));
  return { stop, exited };
}

export async function spawnServer(database, flags = [], env = {}) {
  const port = await freePort();
  const server = spawnEvalgraph(database, ['serve', '--port', String(port), ...flags], env);
  const url = `http://127.0.0.1:${port}`;
  const healthy = expect.poll(async () => (await fetch(`${url}/health`)).status, { timeout: 60_000 }).toBe(200);
  const early = await Promise.race([healthy, server.exited]);
  if (Array.isArray(early)) throw new Error(`The server exited with ${early[0]} before it was healthy.`);
  return { ...server, api: new Api(url) };
}
