import { readFileSync } from 'node:fs';
import { Logger, runTaskList } from 'graphile-worker';
import { expect, onTestFinished, test } from 'vitest';
import { createLogger } from '../../src/base/log.ts';
import { packagePath } from '../../src/base/package.ts';
import { createDatabase } from '../../src/db/client.ts';
import { openPostgres } from '../../src/db/postgres.ts';
import { copyJobs, unlockJobs } from '../../src/db/queue-tables.ts';
import { queueDepth } from '../../src/jobs/depth.ts';
import { freeAllJobs, freeJobsNotRunning, removeReplacedJobs } from '../../src/jobs/heartbeat.ts';
import { jobType } from '../../src/jobs/queue.ts';
import { runNode } from '../support/cli.ts';
import { createTestDatabase } from '../support/database.ts';
import { spawnEvalgraph } from '../support/process.ts';

const log = createLogger('silent');
const logger = new Logger(() => () => {});
const PATIENCE = { timeout: 60_000 };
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

test('a job that was replaced while its worker died is not left as abandoned', async () => {
  const { db, query } = await open();
  await chore.enqueue(db, [{ payload: 1, key: 'k' }, { payload: 2 }]);
  await query(`update graphile_worker._private_jobs set (locked_by, locked_at) = ('w', now()) where key = 'k';
    update graphile_worker._private_jobs set (attempts, created_at) = (25, now() - interval '4 days') where key is null`);
  await chore.enqueue(db, [{ payload: 3, key: 'k' }]);
  await freeAllJobs(db);
  expect(await depthOf(db)).toEqual({ ready: 1, abandoned: 2 });

  await removeReplacedJobs(db);

  expect(await depthOf(db)).toEqual({ ready: 1, abandoned: 1 });
});

/** Runs graphile-worker itself, until the test ends. */
function work(pool, task) {
  const options = { concurrency: 1, pollInterval: 100, noHandleSignals: true, noPreparedStatements: true, logger };
  const workers = runTaskList(options, { chore: task }, pool);
  onTestFinished(() => workers.gracefulShutdown());
  return workers;
}

test('freeing a job frees its named queue, so that another worker can take it', async () => {
  const { db, postgres, query } = await open();
  await query(`select graphile_worker.add_job('chore', queue_name => 'arena 1')`);
  const attempts = [];
  let finish;
  const finished = new Promise((resolve) => {
    finish = resolve;
  });
  const task = (_, { job }) => attempts.push(job.attempts) && finished;
  work(postgres.pool, task);
  work(postgres.pool, task);
  onTestFinished(() => finish());
  await expect.poll(() => attempts, PATIENCE).toEqual([1]);
  const [{ id, locked_by }] = (await query('select id, locked_by from graphile_worker.jobs')).rows;

  await unlockJobs(db, locked_by, [id]);

  await expect.poll(() => attempts, PATIENCE).toEqual([1, 2]);
});

test('a copied job keeps its payload, queue, time, key, priority and flags', async () => {
  const from = await open();
  const to = await open();
  await from.query(`select graphile_worker.add_job('chore', '{"text": "a \\"b\\", (c)"}', 'arena 1', '2020-01-01Z',
    job_key => 'key', priority => 7, flags => '{"run 1"}')`);

  await copyJobs(from.postgres.pool, to.postgres.pool);

  const listed = 'select task_identifier, queue_name, run_at, key, priority, flags from graphile_worker.jobs';
  expect((await to.query(listed)).rows).toEqual((await from.query(listed)).rows);
  expect(await new Promise((resolve) => work(to.postgres.pool, resolve))).toEqual({ text: 'a "b", (c)' });
});

onServer("graphile-worker's failures to record either outcome are recognised, and no others", async () => {
  const { database, db, query } = await open();
  await query(`
    create function refuse() returns trigger language plpgsql as $$ begin raise 'refused %', tg_op; end $$;
    create trigger refuse before delete or update of last_error on graphile_worker._private_jobs
      for each row execute function refuse()`);
  await chore.enqueue(db, [{ payload: { fails: false } }, { payload: { fails: true } }]);
  const script = `
    import { runTaskList } from 'graphile-worker';
    import pg from 'pg';
    import { surviveLostOutcomes } from './build/jobs/lost-outcomes.js';
    let survived = 0;
    surviveLostOutcomes({ warn: ({ err }) => {
      console.log('survived', err.message);
      if (++survived === 2) Promise.reject(new Error('a real bug'));
    } });
    const chore = ({ fails }) => { if (fails) throw new Error('failed'); };
    runTaskList({ noPreparedStatements: true }, { chore }, new pg.Pool({ connectionString: process.argv[1] }));`;

  const { code, stdout, stderr } = await runNode(['--input-type=module', '-e', script, database.databaseUrl], {
    cwd: packagePath('.'),
  });

  expect(stdout.match(/survived .*/g)?.sort()).toEqual(['survived refused DELETE', 'survived refused UPDATE']);
  expect([code, stderr]).toEqual([1, expect.stringContaining('Error: a real bug')]);
});

test.each(['graphile-worker', '@electric-sql/pglite'])('%s is pinned to the version that is tested', (name) => {
  const read = (path) => JSON.parse(readFileSync(packagePath(path), 'utf8'));
  const { dependencies, devDependencies } = read('package.json');
  expect({ ...dependencies, ...devDependencies }[name]).toBe(read(`node_modules/${name}/package.json`).version);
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
