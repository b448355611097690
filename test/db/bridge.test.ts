import { Socket } from 'node:net';
import fc from 'fast-check';
import pg from 'pg';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { createLogger } from '../../src/base/log.ts';
import { encode, MessageReader } from '../../src/db/embedded/wire.ts';
import { openPostgres } from '../../src/db/postgres.ts';
import { createEmbeddedDatabase } from '../support/database.ts';

let pool: pg.Pool;
let cleanUp: () => Promise<void>;

beforeAll(async () => {
  const database = await createEmbeddedDatabase();
  const postgres = await openPostgres({ ...database, log: createLogger('silent') });
  pool = postgres.pool;
  cleanUp = () => postgres.close().then(database.drop);
  await pool.query('CREATE TABLE note (id int PRIMARY KEY, n int)');
});
afterAll(() => cleanUp());

async function connect() {
  const client = new pg.Client(pool.options);
  const heard: string[] = [];
  client.on('notification', ({ channel, payload }) => heard.push(`${channel}=${payload}`));
  client.on('error', () => {});
  await client.connect();
  onTestFinished(() => client.end());
  // Notifications share the socket with replies, so after a round trip all earlier ones have arrived.
  return Object.assign(client, { heard: () => client.query('SELECT').then(() => heard) });
}

const note = async (id: number) => (await pool.query('SELECT n FROM note WHERE id = $1', [id])).rows[0]?.n;

test('concurrent transactions never see or undo the work of another', async () => {
  await pool.query('INSERT INTO note VALUES (1, 0)');
  const increment = async (round: number) => {
    const client = await pool.connect();
    await client.query('BEGIN');
    const { rows } = await client.query('SELECT n, $1::int AS round FROM note WHERE id = 1', [round]);
    await client.query('UPDATE note SET n = $1 WHERE id = 1', [rows[0].n + 1]);
    await client.query(round % 4 ? 'COMMIT' : 'ROLLBACK');
    client.release();
    return rows[0].round;
  };
  const rounds = [...Array(60).keys()];

  expect(await Promise.all(rounds.map(increment))).toEqual(rounds);
  expect(await note(1)).toBe(45);
});

test('an error aborts its own transaction and no other', async () => {
  const client = await connect();
  await client.query('BEGIN; INSERT INTO note VALUES (2, 1)');
  await expect(client.query('SELECT 1 / $1::int', [0])).rejects.toMatchObject({ code: '22012' });
  const other = pool.query('INSERT INTO note VALUES (3, 1)');
  await expect(client.query('SELECT $1::int', [1])).rejects.toMatchObject({ code: '25P02' });
  await client.query('COMMIT');
  await other;

  expect([await note(2), await note(3)]).toEqual([undefined, 1]);
});

test('queries that fail among queries that succeed each get their own answer', async () => {
  const divide = (by: number) =>
    pool.query('SELECT 12 / $1::int AS n', [by]).then(
      ({ rows }) => rows[0].n,
      ({ code }) => code,
    );
  const divisors = Array.from({ length: 600 }, (_, index) => index % 3);

  expect(await Promise.all(divisors.map(divide))).toEqual(divisors.map((by) => (by ? 12 / by : '22012')));
});

test('a client that vanishes in a transaction is rolled back', async () => {
  const client = await connect();
  await client.query('BEGIN; INSERT INTO note VALUES (4, 1)');
  client.connection.stream.destroy();

  expect(await note(4)).toBeUndefined();
});

test('a notification reaches the clients that listen on its channel, once committed', async () => {
  const [jobs, progress, sender] = [await connect(), await connect(), await connect()];
  await jobs.query('LISTEN "Jobs:insert"; LISTEN other;');
  await progress.query('listen PROGRESS');
  await sender.query('BEGIN; LISTEN progress; NOTIFY progress; ROLLBACK');

  await sender.query('SELECT pg_notify($1, $2)', ['Jobs:insert', 'é']);
  await sender.query("BEGIN; NOTIFY progress, '7'; COMMIT");

  expect([await jobs.heard(), await progress.heard(), await sender.heard()]).toEqual([
    ['Jobs:insert=é'],
    ['progress=7'],
    [],
  ]);
});

test.each(['UNLISTEN shared', 'UNLISTEN *'])('%s leaves other clients listening', async (unlisten) => {
  const [stays, leaves] = [await connect(), await connect()];
  await stays.query('LISTEN shared');
  await leaves.query('LISTEN shared');
  await leaves.query(unlisten);

  await pool.query("NOTIFY shared, 'x'");

  expect([await stays.heard(), await leaves.heard()]).toEqual([['shared=x'], []]);
});

test('a value of 30 MB goes in and comes back whole', async () => {
  const text = '0123456789'.repeat(3_000_000);
  const { rows } = await pool.query('SELECT $1::text AS text', [text]);
  expect(rows[0].text === text).toBe(true);
});

test('JSON nested too deeply is an ordinary error', async () => {
  const json = `${'{"a":'.repeat(100_000)}1${'}'.repeat(100_000)}`;
  await expect(pool.query('SELECT $1::jsonb', [json])).rejects.toThrow('stack depth limit exceeded');
});

test('a backend that dies is replaced, with its data', async () => {
  await pool.query('INSERT INTO note VALUES (5, 1)');

  // PGlite cannot wait for more input in the middle of a statement, and takes that for a lost connection.
  await expect(pool.query('COPY note FROM STDIN')).rejects.toThrow();

  await expect.poll(() => note(5), { interval: 200, timeout: 60_000 }).toBe(1);
});

test('a table that has changed much is analysed and vacuumed', async () => {
  await pool.query('CREATE TABLE bulk AS SELECT generate_series(1, 5000) AS n');
  await pool.query('DELETE FROM bulk WHERE n > 2000');
  const sql =
    "SELECT reltuples, vacuum_count > 0 AS vacuumed FROM pg_stat_user_tables JOIN pg_class ON oid = relid WHERE relid = 'bulk'::regclass";

  await expect
    .poll(async () => (await pool.query(sql)).rows, { interval: 1_500, timeout: 60_000 })
    .toEqual([{ reltuples: 2000, vacuumed: true }]);
});

test('a connection is no socket of the system, so it needs no path and no other process can make one', async () => {
  expect((await connect()).connection.stream).not.toBeInstanceOf(Socket);
});

test('messages are read the same however the stream is cut', () => {
  const property = fc.property(fc.array(fc.string()), fc.integer({ min: 1, max: 40 }), (bodies, size) => {
    const sent = bodies.map((body) => encode('Q', body));
    const stream = Buffer.concat(sent);
    const reader = new MessageReader();
    const read = [];
    for (let at = 0; at < stream.length; at += size) read.push(...reader.read(stream.subarray(at, at + size)));
    expect(read.map(({ bytes }) => bytes)).toEqual(sent);
  });
  fc.assert(property, { seed: 1 });
});
