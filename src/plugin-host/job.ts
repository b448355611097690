import { BATCH_CHARACTERS, BATCH_ITEMS } from './limits.ts';
import type { Batch, Step } from './protocol.ts';

/** One task over many items, which are handed out in batches and may come back unanswered. */
export class Job {
  readonly done: Promise<Step[]>;
  /** Cancels each batch that is in a thread now. */
  readonly cancellers = new Set<() => void>();
  /** The only thread that can do it, if it resumes an item. */
  readonly lane: number | undefined;
  readonly #work: Batch;
  readonly #answers: Step[];
  readonly #largestBatch: number;
  #waiting: number[];
  #unanswered: number;
  #batchSize: number;
  #failed = false;
  #resolve: (answers: Step[]) => void = () => {};
  #reject: (reason: unknown) => void = () => {};

  constructor(work: Batch, threads: number, lane?: number) {
    this.lane = lane;
    this.#work = work;
    this.#waiting = [...work.items.keys()];
    this.#answers = new Array(work.items.length);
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

  get hasWaiting(): boolean {
    return !this.#failed && this.#waiting.length > 0;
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

  batchOf(indexes: number[]): Batch {
    return { ...this.#work, items: indexes.flatMap((index) => this.#work.items[index] ?? []) };
  }

  putBack(indexes: number[]): void {
    this.#waiting = [...indexes, ...this.#waiting];
  }

  /** Records answers to the first of `indexes`, and sizes the next batch by how many there were. */
  answer(indexes: number[], answers: Step[]): void {
    indexes.forEach((index, at) => {
      const answer = answers[at];
      if (answer) this.#answers[index] = answer;
    });
    this.putBack(indexes.slice(answers.length));
    const cutShort = answers.length < indexes.length;
    this.#batchSize = Math.min(this.#largestBatch, cutShort ? answers.length : this.#batchSize * 2);
    this.#unanswered -= answers.length;
    if (this.#unanswered === 0) this.#resolve(this.#answers);
  }

  fail(reason: unknown): void {
    this.#failed = true;
    for (const cancel of this.cancellers) cancel();
    this.#reject(reason);
  }
}
