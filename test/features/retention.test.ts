import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import pg from 'pg';
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { createLogger } from '../../src/base/log.ts';
import { packagePath } from '../../src/base/package.ts';
import { createDatabase } from '../../src/db/client.ts';
import { openPostgres } from '../../src/db/postgres.ts';
import { rows, sql } from '../../src/db/sql.ts';
import { openPartition, readSpanTable } from '../../src/features/traces/partitions.ts';
import { retentionJobs } from '../../src/features/traces/retention.ts';
import { restore, withPool } from '../releases/dump.ts';
import { createTestDatabase } from '../support/database.ts';
import { Project } from '../support/project.ts';
import { startTestServer } from '../support/server.ts';
import { newTraceId, send, span, traceOf } from '../support/traces.ts';

const { DATABASE_URL } = process.env;
const log = createLogger('silent');

let database;
let server;
let db;
let project;
let today;

beforeAll(async () => {
  database = await createTestDatabase();
  // The server's own first round must not fall in the middle of a test. With no partition it opens one, which shows.
  await withPool(database, (pool) => pool.query('drop table span_19700101'));
  server = await startTestServer({ database, threads: 1 });
  db = server.db;
  await vi.waitFor(async () => expect((await readSpanTable(db)).partitions).toHaveLength(1), { timeout: 60_000 });
});
afterAll(() => server.close().then(database.drop));

beforeEach(async () => {
  await db.project.deleteMany();
  const table = await readSpanTable(db);
  for (const { name } of table.partitions) await db.$executeRawUnsafe(`drop table ${name}`);
  await db.$executeRaw`select setval('trace_id_seq', 1)`;
  today = Math.floor(table.today);
  project = await Project.create(server.api);
});

/** Does a whole round of retention, which ends when a sweep has nothing more to do. */
async function sweep(traceRetentionDays, on = db) {
  const jobs = retentionJobs({ db: on, log, rules: { traceRetentionDays } });
  for (let step = 0; step < 12; step++) await jobs.sweep();
}

/** Sends a trace of two spans, as if its last had arrived so many days ago. */
async function traceAged(days) {
  const traceId = newTraceId();
  await send(project, span(traceId, 1, 0, { 'input.value': 'Q' }), span(traceId, 2, 1));
  await db.$executeRaw`update trace set updated_at = now() - ${days}::float8 * interval '1 day' where trace_id = ${traceId}`;
  return traceId;
}

/** The number of spans on disk in each partition, by how many days ago it was opened. */
async function stored() {
  const counts = await rows(db, sql`select tableoid::regclass::text as name, count(*) from span group by 1`);
  const countIn = (name) => counts.find((row) => row.name === name)?.count ?? 0;
  const { partitions } = await readSpanTable(db);
  return {
    ...Object.fromEntries(partitions.map(({ name, openedDay }) => [today - openedDay, countIn(name)])),
    default: countIn('span_default'),
  };
}

async function connect() {
  const client = new pg.Client(database.databaseUrl);
  await client.connect();
  onTestFinished(() => client.end());
  return client;
}

test("a trace's late and resent spans go to the partition in which it began", async () => {
  await openPartition(db, today - 2);
  const early = await traceAged(2);
  await sweep(7);
  await traceAged(0);

  await send(project, span(early, 2, 1), span(early, 3, 1));

  expect(await stored()).toEqual({ 2: 3, 0: 2, default: 0 });
  expect(await traceOf(project, early, 'spanCount input')).toEqual({ spanCount: 3, input: 'Q' });
});

test('an old partition is dropped, and a trace in it that gained a span lately stays whole', async () => {
  await openPartition(db, today - 10);
  const [old, alive] = [await traceAged(10), await traceAged(1)];
  await openPartition(db, today - 9);

  await sweep(7);
  await send(project, span(alive, 2, 1), span(alive, 3, 1));

  expect(await stored()).toEqual({ 9: 0, default: 3 });
  expect(await traceOf(project, old, 'id')).toBeNull();
  expect(await traceOf(project, alive, 'input spans { nodes { name } }')).toMatchObject({
    input: 'Q',
    spans: { nodes: { length: 3 } },
  });

  await sweep(1e-9);
  expect(await stored()).toEqual({ 9: 0, default: 0 });
});

test('spans wait for a partition that goes within a day, out of sight, and go at once with their project', async () => {
  await openPartition(db, today - 7);
  const old = await traceAged(7.1);
  await openPartition(db, today - 6);

  await sweep(7);
  expect(await stored()).toEqual({ 7: 2, 6: 0, default: 0 });

  await send(project, span(old, 3, 0));
  expect(await traceOf(project, old, 'spans { nodes { name } }')).toEqual({ spans: { nodes: [{ name: 'step 3' }] } });

  await server.api.act('deleteProject', project.id);
  expect(await db.span.count()).toBe(0);
});

test('deleting a trace deletes its spans', async () => {
  const [deleted] = [await traceAged(0), await traceAged(0)];
  await server.api.act('deleteTrace', (await traceOf(project, deleted, 'id')).id);
  expect(await db.span.count()).toBe(2);
});

test('a partition with too much in use is kept, and loses the spans of removed traces', async () => {
  await openPartition(db, today - 10);
  const [, alive] = [await traceAged(10), await traceAged(1)];
  await send(project, ...Array.from({ length: 5_000 }, (_, at) => span(alive, at + 3, 1)));
  await openPartition(db, today - 9);

  await sweep(7);

  expect(await stored()).toEqual({ 10: 5_002, 9: 0, default: 0 });
});

test.each([
  [undefined, 400, { 400: 2 }],
  [365, 12, { 12: 2 }],
  [365, 13, { 13: 2, 0: 0 }],
])('with a retention of %s days, a small partition of %i days gives %o', async (days, age, partitions) => {
  await openPartition(db, today - age);
  await traceAged(0);
  await sweep(days);
  expect(await stored()).toEqual({ ...partitions, default: 0 });
});

test('a lookup by trace reads one partition', async () => {
  for (const age of [3, 2, 1]) await openPartition(db, today - age).then(() => traceAged(0));
  const plan = await db.$queryRaw`
    explain (analyze) select * from span where trace_row_id = (select max(id) from trace)`;
  const scans = plan.map((line) => line['QUERY PLAN']).filter((line) => / on span_\d+ /.test(line));
  expect(scans.map((line) => line.includes('never executed'))).toEqual([true, true, false]);
});

test.runIf(DATABASE_URL)('a long reader, such as a backup, puts a drop off, and ingest goes on', async () => {
  await openPartition(db, today - 10);
  await traceAged(10);
  await openPartition(db, today - 9);
  await traceAged(0);
  const backup = await connect();
  await backup.query('begin; lock table span in access share mode');

  await Promise.all([sweep(7), traceAged(0)]);
  expect(await stored()).toEqual({ 10: 0, 9: 4, default: 0 });

  await backup.query('commit');
  await sweep(7);
  expect(await stored()).toEqual({ 9: 4, 0: 0, default: 0 });
});

test.runIf(DATABASE_URL)('processes that sweep together, while spans arrive, lose none', async () => {
  await openPartition(db, today - 10);
  await traceAged(10);
  const alive = await traceAged(1);
  await openPartition(db, today - 9);
  await traceAged(0);

  const sending = async () => {
    for (let id = 3; id < 23; id++) expect(await send(project, span(alive, id, 1), span(newTraceId(), 1))).toEqual({});
  };
  await Promise.all([sweep(7), sweep(7), sending()]);
  await sweep(7);

  expect(Object.keys(await stored())).toEqual(['0', '9', 'default']);
  expect(await traceOf(project, alive, 'spanCount')).toEqual({ spanCount: 22 });
  expect(await db.span.count()).toBe(22 + 2 + 20);
});

test.runIf(DATABASE_URL)('spans that arrive while a partition opens are stored at the first try', async () => {
  let opening = true;
  const replies = [];
  async function sending() {
    while (opening) replies.push(await send(project, span(newTraceId(), 1)));
  }
  const senders = [sending(), sending()];
  for (let age = 20; age >= 0; age--) await vi.waitFor(() => openPartition(db, today - age), { timeout: 60_000 });
  opening = false;
  await Promise.all(senders);

  expect(replies).toEqual(replies.map(() => ({})));
  expect(await db.span.count()).toBe(replies.length);
});

test("a released database's spans are migrated, keep their grants, and are freed by a role that owns nothing", async () => {
  const role = `"Eval-${randomUUID().slice(0, 8)}"`;
  await db.$executeRawUnsafe(`create role ${role} bypassrls`);
  onTestFinished(() => db.$executeRawUnsafe(`drop role ${role}`));
  const released = await createTestDatabase();
  onTestFinished(released.drop);
  const kept = (file) => readFileSync(packagePath(`test/releases/0.1.0/${file}`), 'utf8');
  const SPANS = 'select trace_row_id::int, span_id, attributes::text from span order by 1, 2';
  const before = await withPool(released, async (pool) => {
    await restore(pool, JSON.parse(kept('migrations.json')), kept('rows.sql'));
    if (!DATABASE_URL) await pool.query(`create role ${role} bypassrls`);
    await pool.query(`grant usage on schema public to ${role}; grant all on all tables in schema public to ${role}`);
    return (await pool.query(SPANS)).rows;
  });
  const { pool, close } = await openPostgres({ ...released, poolSize: 1, log });
  onTestFinished(close);
  const migrated = createDatabase(pool);
  await pool.query(`update trace set updated_at = now() - interval '3 days'`);

  await sweep(30, migrated);
  const [, opened] = (await readSpanTable(migrated)).partitions;
  await pool.query(`do $$ declare name text; begin
    for name in select tablename from pg_tables where schemaname = 'public' and tablename not like 'span%' loop
      execute format('grant all on %I to ${role}', name); end loop; end $$;
    grant all on all sequences in schema public to ${role}; set role ${role}`);
  expect(before).not.toEqual([]);
  expect((await pool.query(SPANS)).rows).toEqual(before);
  expect((await pool.query(`select from ${opened.name}`)).rows).toEqual([]);

  await sweep(2, migrated);
  expect((await pool.query(SPANS)).rows).toEqual([]);
});

test('ids past 32 bits are read and paged, and name no row of a narrower table', async () => {
  const { api, id: projectId } = project;
  await openPartition(db, today);
  for (const traceId of [await traceAged(0), await traceAged(0)]) {
    await api.mutate('recordScores', { projectId, scores: [{ name: 'stars', value: 4, traceId }] });
    await api.mutate('submitLiveInteraction', { projectId, question: traceId, answer: 'A' });
  }

  for (const list of ['scores', 'liveInteractions']) {
    const pageAfter = async (after) =>
      (await api.node(projectId, `${list}(first: 1, after: ${after}) { edges { cursor node { id } } }`))[list].edges[0];
    const first = await pageAfter(null);
    const { node } = await pageAfter(`"${first.cursor}"`);
    const rowId = atob(node.id).split(':')[1];

    expect(Number(rowId)).toBeGreaterThan(2 ** 32);
    expect(node.id).not.toBe(first.node.id);
    expect(await api.node(node.id, 'id')).toEqual(node);
    expect(await api.node(btoa(`Dataset:${rowId}`).replaceAll('=', ''), 'id')).toBeNull();
  }
});
