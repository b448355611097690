import PQueue from 'p-queue';
import { Job, type JobOptions } from './job.ts';
import { heldForMs, type Lane, Lanes } from './lanes.ts';
import { CANCEL_GRACE_MS, MOVE_AFTER_MS } from './limits.ts';
import type { Answer, Batch, BatchEnd, Resumption, Step, Waiting } from './protocol.ts';
import { HostClosed } from './runner.ts';

const FAILED_STARTS_ALLOWED = 3;
/** While jobs wait, how often to check whether the lanes have become held up. */
const RECHECK_MS = 100;

/** Holds a thread for each lane. When it dies, every batch in it ends with a `Death`, and another is started. */
export interface BatchProcess {
  readonly alive: boolean;
  run(batch: Batch, lane: number): { end: Promise<BatchEnd>; cancel(): void };
  close(): Promise<void>;
}

/** Threads beyond `threadsAtStart` start when they are first needed. */
export type StartProcess = (threadsAtStart: number) => BatchProcess;

function resumeBatch(resumption: Resumption, timeoutMs: number): Batch {
  return { task: { type: 'resume' }, items: [JSON.stringify(resumption)], timeoutMs };
}

/**
 * Keeps one batch in each thread. When a thread dies because of a known item, only that item fails. Otherwise the
 * batch's items are retried one at a time in a separate process, while other work goes on.
 */
export class Scheduler {
  readonly #threads: number;
  readonly #start: StartProcess;
  readonly #lanes: Lanes;
  /** The job that was served longest ago comes first. */
  readonly #jobs = new Set<Job>();
  readonly #serial = new PQueue({ concurrency: 1 });
  readonly #processes: { shared?: BatchProcess; quarantine?: BatchProcess } = {};
  #recheckTimer: NodeJS.Timeout | undefined;
  #failedStarts = 0;
  #closed: Error | undefined;

  constructor(threads: number, start: StartProcess) {
    this.#threads = threads;
    this.#start = start;
    this.#lanes = new Lanes(threads);
    this.#processOf('shared');
  }

  /** A step for each item. `Value` is what the task gives, as `Task` lists. */
  async run<Value>(work: Batch, options: JobOptions): Promise<Step<Value>[]> {
    if (this.#closed) throw this.#closed;
    const { signal, owner, parked } = options;
    const job = new Job(work, this.#threads, options);
    const abort = (): void => job.fail(signal?.reason);
    if (signal?.aborted) abort();
    signal?.addEventListener('abort', abort);
    this.#jobs.add(job);
    this.#dispatch();
    try {
      return (await job.done) as Step<Value>[];
    } catch (error) {
      this.#discard(parked ? [parked] : job.steps, owner);
      throw error;
    } finally {
      this.#jobs.delete(job);
      signal?.removeEventListener('abort', abort);
    }
  }

  /** For tasks that have no way to ask a model, and so never wait. */
  answers<Value>(work: Batch, options: JobOptions): Promise<Answer<Value>[]> {
    return this.run(work, options) as Promise<Answer<Value>[]>;
  }

  async resume<Value>(
    parked: Waiting,
    resumption: Omit<Resumption, 'ticket'>,
    timeoutMs: number,
    options: JobOptions,
  ): Promise<Step<Value>> {
    const work = resumeBatch({ ticket: parked.ticket, ...resumption }, timeoutMs);
    return (await this.run(work, { ...options, parked }))[0] as Step<Value>;
  }

  /** Runs `work` once all that was passed here before it has ended. */
  oneAtATime<Value>(work: () => Promise<Value>): Promise<Value> {
    return this.#serial.add(work);
  }

  async close(): Promise<void> {
    this.#closed ??= new HostClosed();
    clearTimeout(this.#recheckTimer);
    for (const job of this.#jobs) job.fail(this.#closed);
    await Promise.all(Object.values(this.#processes).map((child) => child.close()));
  }

  /** Frees the memory of parked items that nobody will resume. */
  #discard(steps: Step[], owner: string): void {
    for (const parked of steps.filter((step) => 'ticket' in step)) {
      const work = resumeBatch({ ticket: parked.ticket, replies: [], giveUp: true }, CANCEL_GRACE_MS);
      const job = new Job(work, 1, { owner, parked });
      this.#jobs.add(job);
      // If this fails, the thread is gone and the item with it.
      void job.done.catch(() => {}).then(() => this.#jobs.delete(job));
    }
    this.#dispatch();
  }

  #dispatch(): void {
    if (this.#closed) return;
    for (const lane of this.#lanes.all) {
      const job = lane.batch ? undefined : this.#lanes.choose(lane, this.#jobs);
      if (!job) continue;
      this.#jobs.delete(job);
      this.#jobs.add(job);
      const free = this.#lanes.occupy(lane, job);
      this.#runBatch(job, lane)
        .catch((error) => job.fail(error))
        .finally(() => {
          free();
          this.#dispatch();
        });
    }
    if (this.#jobs.size === 0) return;
    this.#recheckTimer ??= setTimeout(() => {
      this.#recheckTimer = undefined;
      this.#moveHeldUpItems();
      this.#dispatch();
    }, RECHECK_MS).unref();
  }

  /** Reports a parked item as lost when another owner holds its thread for long, so that it starts over elsewhere. */
  #moveHeldUpItems(): void {
    for (const job of [...this.#jobs]) {
      if (!job.parked || !job.movable || !job.hasWaiting) continue;
      const lane = this.#lanes.all[job.parked.lane];
      if (!lane || lane.batch?.owner === job.owner || heldForMs(lane) < MOVE_AFTER_MS) continue;
      job.answer(job.take(), [{ lost: true }]);
      this.#discard([job.parked], job.owner);
    }
  }

  async #runBatch(job: Job, lane: Lane): Promise<void> {
    const alone = lane.kind === 'quarantine' && job.hasSuspects;
    const indexes = alone ? job.takeSuspect() : job.take();
    const end = await this.#send(job, indexes, lane);
    if (end.type === 'answers') {
      const steps: Step[] = JSON.parse(end.answers);
      if (job.failed) return this.#discard(steps, job.owner);
      job.answer(indexes, steps);
      if (alone && steps[0] && 'durationMs' in steps[0]) job.clearSuspect(steps[0].durationMs);
      if (steps.some((step) => 'fault' in step)) job.reverseWaiting();
    } else if (job.failed) return;
    else if (!end.started) {
      if (alone) job.suspect(indexes);
      else job.putBack(indexes);
    } else if (alone || end.culprit !== undefined) {
      const culprit = indexes.splice(alone ? 0 : Number(end.culprit), 1);
      job.putBack(indexes);
      job.answer(culprit, [{ fault: end.fault, durationMs: end.durationMs, threadEnded: true }]);
      job.reverseWaiting();
    } else if (job.parked) job.answer(indexes, [{ lost: true }]);
    else job.suspect(indexes);
  }

  #processOf(role: 'shared' | 'quarantine'): BatchProcess {
    const known = this.#processes[role];
    if (known?.alive) return known;
    const started = this.#start(role === 'shared' ? this.#threads : 0);
    this.#processes[role] = started;
    return started;
  }

  async #send(job: Job, indexes: number[], { id, kind }: Lane): Promise<BatchEnd> {
    const running = this.#processOf(kind === 'quarantine' ? kind : 'shared').run(job.batchOf(indexes), id);
    job.cancellers.add(running.cancel);
    const end = await running.end;
    job.cancellers.delete(running.cancel);
    if (job.failed) return end;
    if (end.type === 'answers' || end.started) this.#failedStarts = 0;
    else if (++this.#failedStarts > FAILED_STARTS_ALLOWED * this.#threads) {
      throw new Error(`The plugin host cannot start: it ${end.fault} The log has its output.`);
    }
    return end;
  }
}
