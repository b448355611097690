import type { Db } from '../db/client.ts';
import { recordSet, sql } from '../db/sql.ts';

const LOWEST_PRIORITY = 32_767;

const PROJECT_FLAG = 'project ';

export const isProjectFlag = (flag: string): boolean => flag.startsWith(PROJECT_FLAG);

export interface Job<Payload> {
  payload: Payload;
  /** Lower numbers run first. */
  priority?: number;
  /** Jobs that name their project share a worker's slots fairly with those of other projects. */
  projectId?: number;
  /** A worker can refuse jobs by flag. */
  flags?: string[];
  /** Replaces a waiting job with the same key. */
  key?: string;
  runAt?: Date;
}

/** A job's name, tied to the type of its payload. */
export interface JobType<Payload> {
  name: string;
  /** Call it in the transaction that needs the jobs, so that both exist or neither does. */
  enqueue(db: Db, jobs: Job<Payload>[]): Promise<void>;
}

/** Jobs for which `queueOf` gives the same name run one after the other. */
export function jobType<Payload>(name: string, queueOf?: (payload: Payload) => string): JobType<Payload> {
  return {
    name,
    async enqueue(db, jobs) {
      if (jobs.length === 0) return;
      const records = jobs.map(({ projectId, flags, ...job }) => ({
        ...job,
        flags: projectId === undefined ? flags : [...(flags ?? []), `${PROJECT_FLAG}${projectId}`],
        queue: queueOf?.(job.payload),
      }));
      const specs = recordSet(
        records,
        'job',
        'payload json, queue text, priority int, flags text[], key text, "runAt" timestamptz',
      );
      await db.$executeRaw(sql`
        select count(*) from graphile_worker.add_jobs(array(
          select (${name}::text, payload, queue, "runAt", null, key, least(coalesce(priority, 0), ${LOWEST_PRIORITY}), flags)
                 ::graphile_worker.job_spec
          from ${specs}))`);
    },
  };
}

export interface JobRun {
  /** Counts from 1. A failed job is tried again with a growing delay. */
  attempt: number;
  /** Fires when the worker shuts down. */
  signal: AbortSignal;
}

export type Handlers = Record<string, (payload: unknown, run: JobRun) => Promise<void>>;

/** How many jobs of a worker may wait for other servers at once. */
export const WAITING_SLOTS = 8;

/** What a feature adds to a worker. Jobs may run twice, so every handler must be safe to repeat. */
export interface JobHandlers {
  handlers?: Handlers;
  /** Jobs that mostly wait for another server. They have their own slots, so they hold up no computing. */
  waitingHandlers?: Handlers;
  /** Lists what this worker can run, such as its plugins. Other workers read the list from its heartbeat. */
  abilities?(): Promise<string[]>;
  /** Flags of the jobs that this worker must leave to others. */
  refusedFlags?(): string[];
  /** Runs after each heartbeat. */
  sweep?(): Promise<void>;
}

export const handle = <Payload>(
  type: JobType<Payload>,
  handler: (payload: Payload, run: JobRun) => Promise<void>,
): Handlers => ({ [type.name]: (payload, run) => handler(payload as Payload, run) });

/** When scoring and arenas give up on a job. With the queue's growing delays, that is after about four minutes. */
export const MAX_ATTEMPTS = 6;
