import { BATCH_CHARACTERS, BATCH_ITEMS, SLICE_MS } from './limits.ts';
import type { Batch, Step, Waiting } from './protocol.ts';

export interface JobOptions {
  /** Who the job runs for, usually a project. Owners share the threads fairly. */
  owner: string;
  signal?: AbortSignal;
  /** Called with each item's step as it arrives. */
  onStep?(step: Step, index: number): void;
  /** The item that the job resumes. Only the thread that holds it can do that. */
  parked?: Waiting;
  /** Whether that item may start over in another thread, if its own is held up by another owner. */
  movable?: boolean;
}

/** One task over many items, which are handed out in batches and may come back unanswered. */
export class Job {
  readonly done: Promise<Step[]>;
  /** Cancels each batch that is in a thread. */
  readonly cancellers = new Set<() => void>();
  readonly owner: string;
  readonly parked: Waiting | undefined;
  readonly movable: boolean;
  /** Each item's step. The array has a hole for an item that has none yet. */
  readonly steps: Step[];
  readonly #work: Batch;
  readonly #onStep: JobOptions['onStep'];
  readonly #largestBatch: number;
  #waiting: number[];
  /** Items that were in a thread when it died, and of which any may be the cause. */
  #suspects: number[] = [];
  #clearedMs = 0;
  #unanswered: number;
  #batchSize: number;
  #failed = false;
  #resolve: (steps: Step[]) => void = () => {};
  #reject: (reason: unknown) => void = () => {};

  constructor(work: Batch, threads: number, { owner, parked, movable = false, onStep }: JobOptions) {
    this.owner = owner;
    this.parked = parked;
    this.movable = movable;
    this.#onStep = onStep;
    this.#work = work;
    this.#waiting = [...work.items.keys()];
    this.steps = new Array(work.items.length);
    this.#unanswered = work.items.length;
    this.#largestBatch = Math.min(BATCH_ITEMS, Math.ceil(work.items.length / threads));
    this.#batchSize = this.#largestBatch;
    this.done = new Promise((resolve, reject) => {
      this.#resolve = resolve;
      this.#reject = reject;
    });
    if (this.#unanswered === 0) this.#resolve([]);
  }

  get failed(): boolean {
    return this.#failed;
  }

  /** False for the short requests: loading a file and checking a config. */
  get scores(): boolean {
    return this.#work.task.type === 'evaluate' || this.#work.task.type === 'resume';
  }

  get hasWaiting(): boolean {
    return !this.#failed && this.#waiting.length > 0;
  }

  get hasSuspects(): boolean {
    return !this.#failed && this.#suspects.length > 0;
  }

  /** The indexes of the next batch's items. */
  take(): number[] {
    let count = 0;
    let characters = 0;
    for (const index of this.#waiting) {
      characters += this.#work.items[index]?.length ?? 0;
      if (++count === this.#batchSize || characters > BATCH_CHARACTERS) break;
    }
    return this.#waiting.splice(0, count);
  }

  takeSuspect(): number[] {
    return this.#suspects.splice(0, 1);
  }

  batchOf(indexes: number[]): Batch {
    return { ...this.#work, items: indexes.flatMap((index) => this.#work.items[index] ?? []) };
  }

  putBack(indexes: number[]): void {
    this.#waiting = [...indexes, ...this.#waiting];
  }

  /** Slow items are often adjacent. Continuing from the other end keeps a few of them from stopping the whole run. */
  reverseWaiting(): void {
    this.#waiting.reverse();
  }

  suspect(indexes: number[]): void {
    this.#suspects.push(...indexes);
    this.#clearedMs = 0;
  }

  /** Notes that a suspect did not crash. Once those cleared would have filled two slices, the rest cannot have run. */
  clearSuspect(durationMs: number): void {
    this.#clearedMs += durationMs;
    if (this.#clearedMs >= 2 * SLICE_MS) this.putBack(this.#suspects.splice(0));
  }

  /** Records the steps of the first of `indexes`, and sizes the next batch by how many there were. */
  answer(indexes: number[], steps: Step[]): void {
    this.putBack(indexes.slice(steps.length));
    const cutShort = steps.length < indexes.length;
    this.#batchSize = Math.min(this.#largestBatch, cutShort ? steps.length : this.#batchSize * 2);
    for (const [at, index] of indexes.entries()) {
      const step = steps[at];
      if (!step) break;
      this.steps[index] = step;
      this.#onStep?.(step, index);
    }
    this.#unanswered -= steps.length;
    if (this.#unanswered === 0) this.#resolve(this.steps);
  }

  fail(reason: unknown): void {
    this.#failed = true;
    for (const cancel of this.cancellers) cancel();
    this.#reject(reason);
  }
}
