import pg from 'pg';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { createLogger } from '../../../src/base/log.ts';
import { createCluster } from '../../faults/postgres.js';
import { freePort } from '../../support/process.ts';
import { startTestServer } from '../../support/server.ts';

let primary;
let replica;
let server;

beforeAll(async () => {
  primary = await createCluster(await freePort());
  await primary.start();
  replica = await createCluster(await freePort(), primary.url);
  await replica.start();
  server = await startTestServer({
    database: { databaseUrl: primary.url, dataDir: 'unused' },
    replicaUrl: replica.url,
    maxReplicaLagMs: 1_000,
    heavyReadTimeoutMs: 2_000,
    log: createLogger('silent'),
  });
});

afterAll(async () => {
  await server?.close();
  await replica?.remove();
  await primary?.remove();
});

async function onReplica(text) {
  const client = new pg.Client(replica.url);
  await client.connect();
  return client.query(text).finally(() => client.end());
}

const placeOf = async (db) => ((await db.$queryRaw`select pg_is_in_recovery() as is`)[0].is ? 'replica' : 'primary');
const readsGoTo = (place) => expect.poll(() => server.services.heavyRead(placeOf), { timeout: 30_000 }).toBe(place);
const projects = () => server.services.heavyRead((db) => db.project.count());
const addProject = (slug) => server.db.project.create({ data: { slug, name: slug } });

test('heavy reads go to the replica, and end there at the time limit', async () => {
  await addProject('first');
  await readsGoTo('replica');
  await expect.poll(projects).toBe(1);

  await expect(server.services.heavyRead((db) => db.$executeRaw`select pg_sleep(600)`)).rejects.toMatchObject({
    code: 'LIMIT_EXCEEDED',
  });
});

test('a replica that lags is passed over until it has caught up', async () => {
  await onReplica('select pg_wal_replay_pause()');
  await addProject('second');
  await readsGoTo('primary');
  expect(await projects()).toBe(2);

  await onReplica('select pg_wal_replay_resume()');
  await readsGoTo('replica');
});

test('a read is answered by the primary when the replica stops in the middle of it', async () => {
  const places = [];
  await server.services.heavyRead(async (db) => {
    places.push(await placeOf(db));
    if (places.length === 1) await replica.stop('immediate');
    await db.project.count();
  });
  expect(places).toEqual(['replica', 'primary']);
  expect(await server.services.heavyRead(placeOf)).toBe('primary');

  await replica.start();
  await readsGoTo('replica');
});

test('a promoted replica, which no longer follows, is not read', async () => {
  await onReplica('select pg_promote()');
  await addProject('third');

  await expect.poll(projects, { timeout: 30_000 }).toBe(3);
});
