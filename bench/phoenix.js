// node bench/phoenix.js PHOENIX: prints the spans a second that Arize Phoenix stores on the server at DATABASE_URL.
// Run it where only loopback exists, such as a new network namespace, and so name the server by its socket.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { networkInterfaces, tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { exportOf } from './spans.js';
import { round, seconds } from './support.js';

/** Phoenix refuses spans once 20,000 are waiting. */
const REQUESTS = 10;
const ADDRESS = 'http://127.0.0.1:6006';

const [program] = process.argv.slice(2);
assert(program && process.env.DATABASE_URL, 'Name the phoenix program, and set DATABASE_URL.');
const reachesOut = Object.values(networkInterfaces()).some((addresses) => addresses.some(({ internal }) => !internal));
assert(!reachesOut, 'Phoenix may report to its maker, so run this where loopback is the only network.');

const database = new pg.Client(process.env.DATABASE_URL);
await database.connect();
const schema = `phoenix_${randomUUID().slice(0, 8)}`;
const folder = mkdtempSync(join(tmpdir(), 'phoenix-'));
const phoenix = spawn(program, ['serve'], {
  env: {
    PATH: process.env.PATH,
    HOME: folder,
    PHOENIX_HOST: '127.0.0.1',
    PHOENIX_SQL_DATABASE_URL: process.env.DATABASE_URL,
    PHOENIX_SQL_DATABASE_SCHEMA: schema,
    PHOENIX_TELEMETRY_ENABLED: 'false',
    PHOENIX_ALLOW_EXTERNAL_RESOURCES: 'false',
  },
  stdio: ['ignore', 'ignore', 'inherit'],
});
const ended = once(phoenix, 'exit');

async function until(what, holds) {
  const deadline = Date.now() + 300_000;
  while (!(await holds().catch(() => false))) {
    assert(phoenix.exitCode === null && Date.now() < deadline, `Phoenix did not ${what}.`);
    await sleep(100);
  }
}

/** Phoenix replies before it stores, so this waits for the rows. */
async function store(bodies, total) {
  const headers = { 'content-type': 'application/x-protobuf' };
  for (const body of bodies)
    assert.equal((await fetch(`${ADDRESS}/v1/traces`, { method: 'POST', headers, body })).status, 200);
  const count = async () => (await database.query(`select count(*)::int from ${schema}.spans`)).rows[0].count;
  await until('store every span', async () => (await count()) === total);
}

try {
  await until('start', async () => (await fetch(`${ADDRESS}/healthz`)).ok);
  await store([exportOf(10)], 50);
  const bodies = Array.from({ length: REQUESTS }, () => exportOf(100));
  console.log(round((REQUESTS * 500) / (await seconds(() => store(bodies, 50 + REQUESTS * 500))), 0));
} finally {
  phoenix.kill('SIGKILL');
  await ended;
  await database.query(`drop schema if exists ${schema} cascade`);
  await database.end();
  rmSync(folder, { recursive: true });
}
