import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { describe, expect, onTestFinished, test } from 'vitest';
import { createLogger } from '../../src/base/log.ts';
import { MIGRATIONS_TABLE, migrationFiles } from '../../src/db/migrate.ts';
import { openPostgres } from '../../src/db/postgres.ts';
import { createServerDatabase, createTestDatabase } from '../support/database.ts';

const serverUrl = process.env.DATABASE_URL ?? '';

async function fresh(create = createTestDatabase) {
  const database = await create();
  onTestFinished(database.drop);
  return database;
}

async function open({ databaseUrl, dataDir = 'unused' }: { databaseUrl?: string; dataDir?: string }) {
  const postgres = await openPostgres({ databaseUrl, dataDir, log: createLogger('silent') });
  onTestFinished(postgres.close);
  return postgres;
}

test('sessions run in UTC', async () => {
  const { pool } = await open(await fresh());
  expect((await pool.query('SHOW timezone')).rows).toEqual([{ TimeZone: 'UTC' }]);
});

test('a database migrated by a newer release is refused', async () => {
  const database = await fresh();
  const { pool, close } = await open(database);
  await pool.query(`INSERT INTO ${MIGRATIONS_TABLE} (name, run_on) VALUES ('9999_future', now())`);
  await close();

  await expect(open(database)).rejects.toThrow(/newer release.*9999_future/);
});

test.each([
  'mysql://me:hunter2@127.0.0.1/db',
  'me:hunter2@127.0.0.1/db',
  'postgres://me:hunter2@127.0.0.1:port/db',
  'postgres://me:1/hunter2@127.0.0.1/db',
  'postgres://me:1#hunter2@127.0.0.1/db',
])('%s is refused without showing the password', async (databaseUrl) => {
  await expect(open({ databaseUrl })).rejects.toThrow(/^DATABASE_URL is not a Postgres URL(?!.*hunter2)/);
});

test('a server that hangs up is named without the password', async () => {
  const server = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  const address = `127.0.0.1:${(server.address() as AddressInfo).port}/db`;

  const { message } = await open({ databaseUrl: `postgres://me:hunter2@${address}` }).catch((error) => error);

  expect(message).toContain(`Cannot connect to Postgres at ${address}`);
  expect(message).not.toContain('hunter2');
});

describe.runIf(serverUrl)('on a server', () => {
  test('three starters at once apply each migration once', async () => {
    const database = await fresh(() => createServerDatabase(serverUrl));

    const [{ pool }] = await Promise.all([open(database), open(database), open(database)]);

    expect((await pool.query(`SELECT FROM ${MIGRATIONS_TABLE}`)).rowCount).toBe(migrationFiles().length);
    expect((await pool.query("SELECT graphile_worker.add_job('any')")).rowCount).toBe(1);
  });

  test('the pool outlives connections that are cut, idle or checked out', async () => {
    const { pool } = await open(await fresh());
    const [held, idle, cutter] = await Promise.all([pool.connect(), pool.connect(), pool.connect()]);
    idle.release();
    const ended = [held, idle].map((client) => new Promise((done) => client.once('end', () => done(true))));

    await cutter.query(`
      SELECT pg_terminate_backend(pid) FROM pg_stat_activity
      WHERE datname = current_database() AND pid <> pg_backend_pid() AND backend_type = 'client backend'`);
    await Promise.all(ended);
    held.release();
    cutter.release(true);

    expect((await pool.query('SHOW jit')).rows).toEqual([{ jit: 'off' }]);
  });
});
