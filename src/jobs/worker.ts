import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { type JobHelpers, Logger as QueueLogger, runTaskList, type Task, type WorkerPool } from 'graphile-worker';
import type { Logger } from '../base/log.ts';
import type { Metrics } from '../base/metrics.ts';
import type { Database } from '../db/client.ts';
import type { Postgres } from '../db/postgres.ts';
import {
  beat,
  freeAllJobs,
  freeJobsNotRunning,
  freeJobsOfDeadWorkers,
  HEARTBEAT_MS,
  removeReplacedJobs,
} from './heartbeat.ts';
import { surviveLostOutcomes } from './lost-outcomes.ts';
import { isProjectFlag, type JobHandlers, WAITING_SLOTS } from './queue.ts';
import { SlotShares, SPARE_SLOTS } from './slot-shares.ts';

export interface WorkerOptions {
  postgres: Postgres;
  db: Database;
  features: JobHandlers[];
  concurrency: number;
  /** Sweeps begin at the second heartbeat, so that a short command does not wait for housekeeping. */
  sweepsLater?: boolean;
  metrics: Metrics;
  log: Logger;
}

export interface Worker {
  /** Gives running jobs a moment to finish, then hands them back to the queue. */
  stop(): Promise<void>;
}

const POOL_KINDS = ['handlers', 'waitingHandlers'] as const;
type PoolKind = (typeof POOL_KINDS)[number];

/** Queues a copy of the job with the same priority and due time, so that it keeps its place. */
async function putBack({ job, addJob, getQueueName }: JobHelpers): Promise<void> {
  await addJob(job.task_identifier, job.payload, {
    priority: job.priority,
    runAt: new Date(job.run_at),
    flags: Object.keys(job.flags ?? {}),
    queueName: (await getQueueName()) ?? undefined,
  });
}

/**
 * A new job wakes a slot, so polling only finds jobs that were put off. Each idle slot polls by itself, which costs the
 * embedded database's one thread too much. So there the slots poll seldom, and one at a time is woken to look.
 */
const EMBEDDED_POLLS = { ofSlotMs: 60_000, ofPoolMs: 2_000 };

function startPool(
  { postgres, features, concurrency, metrics, log }: WorkerOptions,
  kind: PoolKind,
  running: Set<{ id: string }>,
  stopping: AbortSignal,
): WorkerPool {
  const slots = kind === 'handlers' ? concurrency : WAITING_SLOTS;
  const shares = new SlotShares(slots);
  const tasks = features
    .flatMap((feature) => Object.entries(feature[kind] ?? {}))
    .map(([name, handler]): [string, Task] => [
      name,
      async (payload, helpers) => {
        const { job, abortSignal } = helpers;
        const project = Object.keys(job.flags ?? {}).find(isProjectFlag);
        // Simultaneous fetches can exceed a project's share. A retry runs anyway, since a copy would reset its attempts.
        if (project && job.attempts === 1 && shares.refused().includes(project)) return putBack(helpers);
        const release = project ? shares.hold(project) : undefined;
        // Wake an idle slot, because this job may have taken the one that would have fetched another project's next job.
        if (project && shares.contested && !stopping.aborted) pool.nudge(1);
        running.add(job);
        const record = metrics.jobs.startTimer({ task: name });
        try {
          await handler(payload, { attempt: job.attempts, signal: abortSignal });
          record({ outcome: 'done' });
        } catch (error) {
          record({ outcome: 'failed' });
          throw error;
        } finally {
          running.delete(job);
          release?.();
        }
      },
    ]);
  const logger = new QueueLogger(() => (level, message) => {
    log[level === 'error' || level === 'warning' ? 'warn' : 'debug'](message);
  });
  const events = new EventEmitter();
  const options = {
    concurrency: slots + SPARE_SLOTS,
    logger,
    events,
    ...(postgres.embedded && { pollInterval: EMBEDDED_POLLS.ofSlotMs }),
    noHandleSignals: true,
    noPreparedStatements: true,
    gracefulShutdownAbortTimeout: 2_000,
    forbiddenFlags: () => [...shares.refused(), ...features.flatMap((feature) => feature.refusedFlags?.() ?? [])],
  };
  const pool = runTaskList(options, Object.fromEntries(tasks), postgres.pool);
  if (postgres.embedded) {
    const waking = setInterval(() => pool.nudge(1), EMBEDDED_POLLS.ofPoolMs).unref();
    // Waking a slot that has been released throws.
    for (const end of ['pool:gracefulShutdown', 'pool:forcefulShutdown']) events.once(end, () => clearInterval(waking));
  }
  return pool;
}

export async function startWorker(options: WorkerOptions): Promise<Worker> {
  const { postgres, db, features, log } = options;
  if (postgres.embedded) await freeAllJobs(db);

  const stopSurviving = postgres.embedded ? undefined : surviveLostOutcomes(log);
  const stopping = new AbortController();
  const pause = (): Promise<void> => sleep(HEARTBEAT_MS, undefined, { signal: stopping.signal }).catch(() => {});
  const running = new Set<{ id: string }>();
  const pools: WorkerPool[] = [];

  // graphile-worker shuts a pool down when one of its workers fails unexpectedly.
  async function keepPoolRunning(kind: PoolKind, index: number): Promise<void> {
    while (!stopping.signal.aborted) {
      pools[index] = startPool(options, kind, running, stopping.signal);
      await pools[index].promise.catch((error: unknown) => log.error({ err: error }, 'the job pool stopped'));
      await pause();
    }
  }

  async function keepBeating(): Promise<void> {
    for (let sweeps = !options.sweepsLater; !stopping.signal.aborted; sweeps = true) {
      try {
        const abilities = await Promise.all(features.map((feature) => feature.abilities?.() ?? []));
        for (const pool of pools) await beat(db, pool.id, abilities.flat());
        // On the embedded database one long transaction stalls the heartbeat, and no other worker exists.
        if (!postgres.embedded) {
          await freeJobsOfDeadWorkers(db);
          const runningIds = [...running].map(({ id }) => id);
          for (const pool of pools) await freeJobsNotRunning(db, pool.id, runningIds);
        }
        if (sweeps) {
          await removeReplacedJobs(db);
          for (const feature of features) await feature.sweep?.();
        }
      } catch (error) {
        if (!stopping.signal.aborted) log.warn({ err: error }, 'the heartbeat failed');
      }
      await pause();
    }
  }

  const loops = Promise.all([...POOL_KINDS.map(keepPoolRunning), keepBeating()]);
  return {
    async stop() {
      stopping.abort();
      await Promise.allSettled(pools.map((pool) => pool.gracefulShutdown('shutting down')));
      await loops;
      await db.worker.deleteMany({ where: { id: { in: pools.map((pool) => pool.id) } } }).catch(() => {});
      stopSurviving?.();
    },
  };
}
