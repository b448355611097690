import { setTimeout as sleep } from 'node:timers/promises';
import { Logger as QueueLogger, runTaskList, type Task, type WorkerPool } from 'graphile-worker';
import type { Logger } from '../base/log.ts';
import type { Database } from '../db/client.ts';
import type { Postgres } from '../db/postgres.ts';
import { beat, freeAllJobs, freeJobsOfDeadWorkers, HEARTBEAT_MS } from './heartbeat.ts';
import type { Duty } from './queue.ts';

export interface WorkerOptions {
  postgres: Postgres;
  db: Database;
  duties: Duty[];
  concurrency: number;
  log: Logger;
}

export interface Worker {
  /** Gives running jobs a moment to finish, then hands them back to the queue. */
  stop(): Promise<void>;
}

function startPool({ postgres, duties, concurrency, log }: WorkerOptions): WorkerPool {
  const tasks = duties
    .flatMap((duty) => Object.entries(duty.handlers))
    .map(([name, handler]): [string, Task] => [
      name,
      (payload, { job, abortSignal }) => handler(payload, { attempt: job.attempts, signal: abortSignal }),
    ]);
  const logger = new QueueLogger(() => (level, message) => {
    log[level === 'error' || level === 'warning' ? 'warn' : 'debug'](message);
  });
  const options = {
    concurrency,
    logger,
    noHandleSignals: true,
    noPreparedStatements: true,
    gracefulShutdownAbortTimeout: 2_000,
    forbiddenFlags: () => duties.flatMap((duty) => duty.refusedFlags?.() ?? []),
  };
  return runTaskList(options, Object.fromEntries(tasks), postgres.pool);
}

export async function startWorker(options: WorkerOptions): Promise<Worker> {
  const { postgres, db, duties, log } = options;
  if (postgres.embedded) await freeAllJobs(db);

  const stopping = new AbortController();
  const pause = (): Promise<void> => sleep(HEARTBEAT_MS, undefined, { signal: stopping.signal }).catch(() => {});
  let pool = startPool(options);

  // graphile-worker gives up when it cannot record a job's outcome, as in a long database outage.
  async function keepPoolRunning(): Promise<void> {
    for (;;) {
      await pool.promise.catch((error: unknown) => log.error({ err: error }, 'the job pool stopped'));
      await pause();
      if (stopping.signal.aborted) return;
      pool = startPool(options);
    }
  }

  async function keepBeating(): Promise<void> {
    while (!stopping.signal.aborted) {
      try {
        const abilities = await Promise.all(duties.map((duty) => duty.abilities?.() ?? []));
        await beat(db, pool.id, abilities.flat());
        // On the embedded database one long transaction stalls the heartbeat, and no other worker exists.
        if (!postgres.embedded) await freeJobsOfDeadWorkers(db);
        for (const duty of duties) await duty.sweep?.();
      } catch (error) {
        if (!stopping.signal.aborted) log.warn({ err: error }, 'the heartbeat failed');
      }
      await pause();
    }
  }

  const loops = Promise.all([keepPoolRunning(), keepBeating()]);
  return {
    async stop() {
      stopping.abort();
      await Promise.resolve(pool.gracefulShutdown('shutting down')).catch(() => {});
      await loops;
      await db.worker.deleteMany({ where: { id: pool.id } }).catch(() => {});
    },
  };
}
