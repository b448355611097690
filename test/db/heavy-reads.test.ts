import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { createLogger } from '../../src/base/log.ts';
import { createDatabase } from '../../src/db/client.ts';
import { createHeavyRead } from '../../src/db/heavy-reads.ts';
import { openPostgres } from '../../src/db/postgres.ts';
import { createTestDatabase } from '../support/database.ts';

let primary;
let close;
beforeAll(async () => {
  const database = await createTestDatabase();
  const postgres = await openPostgres({ ...database, log: createLogger('silent') });
  primary = createDatabase(postgres.pool);
  close = () => postgres.close().then(database.drop);
});
afterAll(() => close());

const limited = (timeoutMs) => createHeavyRead({ primary, concurrency: 1, timeoutMs });

test('a heavy read cannot write, and leaves no setting behind', async () => {
  await expect(limited(20_000)((db) => db.$executeRaw`delete from project`)).rejects.toThrow(/read-only/);
  expect(await limited(20_000)((db) => db.project.count())).toBe(0);

  expect(await primary.$queryRaw`select current_setting('statement_timeout') as value`).toEqual([{ value: '0' }]);
  expect(await primary.$executeRaw`delete from project`).toBe(0);
});

test('a read that takes too long ends with advice', async () => {
  // Only a server interrupts a statement.
  const seconds = process.env.DATABASE_URL ? 600 : 0.6;

  await expect(limited(200)((db) => db.$executeRaw`select pg_sleep(${seconds})`)).rejects.toMatchObject({
    code: 'LIMIT_EXCEEDED',
    message: expect.stringMatching(/more than 0.2 s.*Narrow its time window/),
  });
});

test('the limit holds for many short statements together', async () => {
  const endless = async (db) => {
    for (;;) await db.$executeRaw`select pg_sleep(0.02)`;
  };
  await expect(limited(200)(endless)).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED' });
});

test('reads beyond their share of the pool wait, and not for ever', async () => {
  const heavyRead = limited(200);
  let started = 0;
  const slow = () => heavyRead(() => sleep(600, ++started)).catch((error) => error.message);

  const [, second] = await Promise.all([slow(), slow()]);

  expect(started).toBe(1);
  expect(second).toMatch(/waited 0.2 s for other large reads/);
});
