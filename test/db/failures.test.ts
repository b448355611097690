import { once } from 'node:events';
import { renameSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { createLogger } from '../../src/base/log.ts';
import { createDatabase } from '../../src/db/client.ts';
import { databaseFailure } from '../../src/db/failures.ts';
import { openPostgres } from '../../src/db/postgres.ts';
import { commandLine } from '../support/cli.ts';
import { createEmbeddedDatabase, createTestDatabase } from '../support/database.ts';
import { spawnEvalgraph } from '../support/process.ts';
import { Project } from '../support/project.ts';
import { startTestServer } from '../support/server.ts';

const { DATABASE_URL } = process.env;
const log = createLogger('silent');

/** A port that hangs up until `open` is set, and then leads to the test server. */
async function gateway(databaseUrl = 'postgres://me@127.0.0.1/db') {
  const url = new URL(databaseUrl);
  const target = { host: url.hostname, port: Number(url.port || 5432) };
  const sockets = new Set();
  const cut = () => {
    for (const socket of sockets) socket.destroy();
  };
  const gate = { open: false, silent: false, cut };
  const server = createServer((socket) => {
    sockets.add(socket.on('error', () => {}));
    if (gate.open) {
      const onward = connect(target).on('error', () => socket.destroy());
      socket.pipe(onward).pipe(socket);
      sockets.add(onward);
    } else if (!gate.silent) socket.destroy();
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => {
    cut();
    server.close();
  });
  url.host = `127.0.0.1:${server.address().port}`;
  return Object.assign(gate, { server, databaseUrl: url.href, dataDir: 'unused' });
}

async function fresh() {
  const database = await createTestDatabase();
  onTestFinished(database.drop);
  return database;
}

describe('a failing database is named', () => {
  let database;
  let server;

  // Postgres raises each error itself, from a trigger, with the code that the project's name gives.
  beforeAll(async () => {
    database = await createTestDatabase();
    const postgres = await openPostgres({ ...database, log });
    await postgres.pool.query(`
      create function fail() returns trigger language plpgsql as $$ begin
        raise 'on /secret/path' using errcode = coalesce(tg_argv[0], to_json(new) ->> 'name');
      end $$;
      create trigger fail before insert on project for each row when (new.name ~ '^[0-9]\\w{4}$') execute function fail();
      create trigger fail before insert on span for each row execute function fail('53100');
      create trigger fail before insert on evaluation_result for each row execute function fail('53100');
      create function last_attempt() returns trigger language plpgsql as $$ begin new.attempts = 5; return new; end $$;
      create trigger last_attempt before insert on graphile_worker._private_jobs for each row execute function last_attempt()`);
    await postgres.close();
    server = await startTestServer({ database, threads: 1, log });
  });
  afterAll(async () => {
    await server.close();
    await database.drop();
  });

  test.each([
    ['53100', 'DISK_FULL', 'disk is full'],
    ['25006', 'READ_ONLY', 'read-only'],
    ['53300', 'TOO_MANY_CONNECTIONS', 'no connection to spare'],
    ['53200', 'OUT_OF_MEMORY', 'out of memory'],
    ['57P01', 'CONNECTION_LOST', 'was lost'],
    ['28P01', 'LOGIN_REFUSED', 'password'],
    ['3D000', 'UNKNOWN_DATABASE', 'does not exist'],
    ['42501', 'MISSING_PRIVILEGE', 'privilege'],
    ['57014', 'TIMED_OUT', 'statement_timeout'],
    ['22012', undefined, 'Unexpected error'],
  ])('in GraphQL: %s is %s', async (name, reason, words) => {
    const { errors } = await server.api.send(`mutation { createProject(input: { name: "${name}" }) { id } }`);

    expect(errors[0].extensions).toEqual({ code: 'INTERNAL_SERVER_ERROR', reason });
    expect(errors[0].message).toContain(words);
    expect(errors[0].message).not.toContain('secret');
  });

  test('in the runs of a job that was given up', async () => {
    const project = await Project.create(server.api);
    const { dataset, quality } = await project.yesNo(1);
    const experiment = await project.experiment(dataset, [{ itemKey: 'c0', output: 'yes' }]);

    expect(await project.score(experiment, [quality])).toMatchObject({
      quality: { status: 'FAILED', error: expect.stringContaining("6 times. The database's disk is full.") },
    });
  });

  test('over OTLP, with a status that exporters retry', async () => {
    const { slug } = await Project.create(server.api);
    const span = { traceId: '1'.repeat(32), spanId: '1'.repeat(16), name: 'a', startTimeUnixNano: '1' };
    const response = await fetch(`${server.url}/v1/traces`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', 'x-project-slug': slug },
      body: JSON.stringify({ resourceSpans: [{ scopeSpans: [{ spans: [span] }] }] }),
    });

    expect([response.status, (await response.json()).message]).toEqual([503, expect.stringContaining('disk is full')]);
  });
});

test("another server's refusal is not taken for the database's", () => {
  const refused = Object.assign(new Error('connect ECONNREFUSED 127.0.0.1:9'), { code: 'ECONNREFUSED' });
  expect(databaseFailure(new TypeError('fetch failed', { cause: refused }))).toBeUndefined();
});

test('an embedded database that cannot restart says why, and is back once the cause has gone', async () => {
  const { dataDir, drop } = await createEmbeddedDatabase();
  onTestFinished(drop);
  const { pool, close } = await openPostgres({ dataDir, log });
  onTestFinished(close);
  const control = join(dataDir, 'postgres', 'global', 'pg_control');
  const answer = () =>
    pool.query('select from project').then(
      () => 'answers',
      ({ message }) => message,
    );
  const patience = { timeout: 100_000, interval: 200 };

  renameSync(control, `${control}.away`);
  await expect(pool.query('checkpoint')).rejects.toThrow('pg_control');
  await expect.poll(answer, patience).toMatch(/^Postgres failed: .*pg_control/);

  renameSync(`${control}.away`, control);
  await expect.poll(answer, patience).toBe('answers');
});

describe('waiting for Postgres', () => {
  test('is announced, and ends at its limit', async () => {
    const warnings = [];
    const warn = (_, message) => warnings.push(message);
    const opening = openPostgres({ ...(await gateway()), waitForDatabaseMs: 2_000, log: { ...log, warn } });

    await expect(opening).rejects.toThrow('Cannot connect to Postgres at 127.0.0.1:');
    expect(new Set(warnings)).toEqual(new Set(['Waiting for Postgres']));
  });

  test.each([
    ['serve', false],
    ['worker', true],
  ])('%s stops cleanly at a signal', async (command, silent) => {
    const gate = Object.assign(await gateway(), { silent });
    const { stop } = spawnEvalgraph(gate, [command, '--threads', '1', '--wait-for-database', '3600']);
    await once(gate.server, 'connection');

    expect(await stop('SIGTERM')).toBe(0);
  });
});

describe.runIf(DATABASE_URL)('on a server', () => {
  test('a start waits until Postgres answers, and a later loss is named', async () => {
    const gate = await gateway((await fresh()).databaseUrl);
    const opening = openPostgres({ ...gate, waitForDatabaseMs: 60_000, log });
    await once(gate.server, 'connection');
    gate.open = true;
    const { pool, close } = await opening;
    onTestFinished(close);
    const db = createDatabase(pool);
    const reasonOf = async (work) => databaseFailure(await work.catch((error) => error))?.reason;

    const cutShort = db.$transaction(async (tx) => {
      gate.open = false;
      gate.cut();
      await tx.project.count();
    });
    expect(await reasonOf(cutShort)).toBe('CONNECTION_LOST');
    expect(await reasonOf(db.project.count())).toBe('CONNECTION_LOST');
    gate.server.close();
    expect(await reasonOf(db.project.count())).toBe('CONNECTION_LOST');
  });

  test.each([
    [{ pathname: 'no_such_database' }, 'does not exist. Create it'],
    [{ username: 'no_such_role' }, 'refused the login'],
  ])('%o fails at once', async (change, words) => {
    const databaseUrl = Object.assign(new URL(DATABASE_URL), change).href;
    await expect(openPostgres({ databaseUrl, dataDir: 'unused', waitForDatabaseMs: 3_600_000, log })).rejects.toThrow(
      words,
    );
  });

  test('a command on a read-only database says so', async () => {
    const { databaseUrl } = await fresh();
    const env = { DATABASE_URL: `${databaseUrl}?options=-c%20default_transaction_read_only%3Don` };

    expect(await commandLine({ env })('keys create ci --scope read')).toMatchObject({
      code: 3,
      stderr: expect.stringContaining('error: The database is read-only.'),
    });
  });
});
