import { expect, onTestFinished, test } from 'vitest';
import { createLogger } from '../../src/base/log.ts';
import { createDatabase } from '../../src/db/client.ts';
import { openPostgres } from '../../src/db/postgres.ts';
import { queueDepth } from '../../src/jobs/depth.ts';
import { freeJobsNotRunning } from '../../src/jobs/heartbeat.ts';
import { jobType } from '../../src/jobs/queue.ts';
import { createTestDatabase } from '../support/database.ts';
import { spawnEvalgraph } from '../support/process.ts';

const log = createLogger('silent');
const chore = jobType('chore');
const onServer = test.runIf(process.env.DATABASE_URL);

async function open(options = {}) {
  const database = await createTestDatabase();
  onTestFinished(database.drop);
  const postgres = await openPostgres({ ...database, ...options, log });
  onTestFinished(postgres.close);
  return { database, postgres, db: createDatabase(postgres.pool), query: (text) => postgres.pool.query(text) };
}

const depthOf = async (db) => Object.fromEntries((await queueDepth(db)).map(({ state, jobs }) => [state, jobs]));

test('a job that is locked for a worker that does not run it goes back to the queue', async () => {
  const { db, query } = await open();
  await chore.enqueue(db, [{ payload: 1 }, { payload: 2 }, { payload: 3, runAt: new Date('2999-01-01') }]);
  await query(
    `update graphile_worker._private_jobs set (locked_by, locked_at) = ('w', now() - interval '1 minute') where id < 3`,
  );
  expect(await depthOf(db)).toEqual({ running: 2, delayed: 1 });

  await freeJobsNotRunning(db, 'w', ['1']);

  expect(await depthOf(db)).toEqual({ running: 1, ready: 1, delayed: 1 });
});

onServer("a worker outlives a connection that breaks while it records a job's outcome", async () => {
  const { database, db, query } = await open();
  await query(`
    create sequence deletions;
    create function break_once() returns trigger language plpgsql as $$ begin
      if nextval('deletions') = 1 then perform pg_terminate_backend(pg_backend_pid()), pg_sleep(5); end if;
      return old;
    end $$;
    create trigger break_once before delete on graphile_worker._private_jobs for each row execute function break_once()`);
  await jobType('evaluate_runs').enqueue(db, [{ payload: { scoringId: 0 } }]);

  const { exited } = spawnEvalgraph(database, ['worker', '--threads', '1']);

  const emptied = expect.poll(() => depthOf(db), { timeout: 100_000, interval: 500 }).toEqual({});
  expect(await Promise.race([exited, emptied.then(() => 'running')])).toBe('running');
  expect((await query('select last_value::int from deletions')).rows).toEqual([{ last_value: 2 }]);
});

onServer('a transaction that is left idle loses its locks', async () => {
  const { postgres, query } = await open({ idleTransactionMs: 200 });
  const frozen = await postgres.pool.connect();
  onTestFinished(() => frozen.release(true));
  await frozen.query('begin; lock project');

  expect((await query('select from project')).rowCount).toBe(0);
});
