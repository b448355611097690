import PQueue from 'p-queue';
import type { Logger } from '../base/log.ts';
import { Job } from './job.ts';
import { SLICE_MS } from './limits.ts';
import { PluginProcess } from './plugin-process.ts';
import type { Answer, Batch, BatchEnd, Resumption, Step, Waiting } from './protocol.ts';

const FALSE_STARTS_ALLOWED = 3;

interface Suspects {
  job: Job;
  indexes: number[];
}

/**
 * Keeps one batch in each thread, taking jobs in turn. A death with a known culprit costs that item.
 * After any other, the items that were running are tried one at a time with nothing else in the process.
 */
export class Scheduler {
  readonly #threads: number;
  readonly #log: Logger;
  readonly #jobs = new Set<Job>();
  readonly #suspects: Suspects[] = [];
  readonly #turns = new PQueue({ concurrency: 1 });
  #process: PluginProcess;
  /** A lane is a place for one thread. */
  readonly #idleLanes: Set<number>;
  #falseStarts = 0;
  #closed: Error | undefined;

  constructor(threads: number, log: Logger) {
    this.#threads = threads;
    this.#log = log;
    this.#idleLanes = new Set(Array(threads).keys());
    this.#process = new PluginProcess(threads, log);
  }

  /** A step for each item. `Value` is what the task gives, as `Task` lists. */
  run<Value>(work: Batch, signal?: AbortSignal): Promise<Step<Value>[]> {
    return this.#start(new Job(work, this.#threads), signal) as Promise<Step<Value>[]>;
  }

  /** For tasks that have no way to ask a model, and so never wait. */
  answers<Value>(work: Batch): Promise<Answer<Value>[]> {
    return this.run(work) as Promise<Answer<Value>[]>;
  }

  async resume<Value>(
    { ticket, lane }: Waiting,
    resumption: Omit<Resumption, 'ticket'>,
    timeoutMs: number,
  ): Promise<Step<Value>> {
    const work: Batch = { task: { type: 'resume' }, items: [JSON.stringify({ ticket, ...resumption })], timeoutMs };
    return (await this.#start(new Job(work, 1, lane)))[0] as Step<Value>;
  }

  /** Runs after all other work that was given a turn, and beside none of it. */
  inTurn<Value>(work: () => Promise<Value>): Promise<Value> {
    return this.#turns.add(work);
  }

  async #start(job: Job, signal?: AbortSignal): Promise<Step[]> {
    if (this.#closed) throw this.#closed;
    signal?.throwIfAborted();
    const abort = (): void => job.fail(signal?.reason);
    signal?.addEventListener('abort', abort);
    this.#jobs.add(job);
    this.#dispatch();
    try {
      return await job.done;
    } finally {
      this.#jobs.delete(job);
      signal?.removeEventListener('abort', abort);
    }
  }

  async close(): Promise<void> {
    this.#closed ??= new Error('The plugin host is closed.');
    for (const job of this.#jobs) job.fail(this.#closed);
    await this.#process.close();
  }

  #dispatch(): void {
    if (this.#closed) return;
    if (this.#suspects.length > 0) {
      const suspects = this.#idleLanes.size === this.#threads && this.#suspects.shift();
      if (suspects) this.#occupy([...this.#idleLanes], suspects.job, () => this.#runAlone(suspects));
      return;
    }
    for (const lane of this.#idleLanes) {
      const job = this.#nextJob(lane);
      if (!job) continue;
      this.#jobs.delete(job);
      this.#jobs.add(job);
      this.#occupy([lane], job, () => this.#runBatch(job, lane));
    }
  }

  #nextJob(lane: number): Job | undefined {
    for (const job of this.#jobs) if (job.hasWaiting && (job.lane ?? lane) === lane) return job;
    return undefined;
  }

  #occupy(lanes: number[], job: Job, work: () => Promise<void>): void {
    for (const lane of lanes) this.#idleLanes.delete(lane);
    work()
      .catch((error) => job.fail(error))
      .finally(() => {
        for (const lane of lanes) this.#idleLanes.add(lane);
        this.#dispatch();
      });
  }

  async #runBatch(job: Job, lane: number): Promise<void> {
    const indexes = job.take();
    const end = await this.#send(job, indexes, lane);
    if (job.failed) return;
    if (end.type === 'answers') job.answer(indexes, JSON.parse(end.answers));
    else if (!end.started) job.putBack(indexes);
    else if (end.culprit === undefined) this.#suspects.push({ job, indexes });
    else {
      const culprit = indexes.splice(end.culprit, 1);
      job.putBack(indexes);
      job.answer(culprit, [end]);
    }
  }

  async #runAlone({ job, indexes }: Suspects): Promise<void> {
    // A batch starts no item after its slice, so items well beyond that point were never reached.
    let spentMs = 0;
    while (indexes.length > 0 && spentMs < 2 * SLICE_MS && !job.failed) {
      const end = await this.#send(job, indexes.slice(0, 1), job.lane ?? 0);
      if (end.type === 'death' && !end.started) continue;
      const answers: Answer[] = end.type === 'answers' ? JSON.parse(end.answers) : [end];
      if (end.type === 'answers') spentMs += answers[0]?.durationMs ?? 0;
      job.answer(indexes.splice(0, 1), answers);
    }
    job.putBack(indexes);
  }

  async #send(job: Job, indexes: number[], lane: number): Promise<BatchEnd> {
    if (!this.#process.alive) this.#process = new PluginProcess(this.#threads, this.#log);
    const running = this.#process.run(job.batchOf(indexes), lane);
    job.cancellers.add(running.cancel);
    const end = await running.end;
    job.cancellers.delete(running.cancel);
    if (job.failed) return end;
    if (end.type === 'answers' || end.started) this.#falseStarts = 0;
    else if (++this.#falseStarts > FALSE_STARTS_ALLOWED * this.#threads) {
      throw new Error(`The plugin host cannot start: it ${end.fault} The log has its output.`);
    }
    return end;
  }
}
