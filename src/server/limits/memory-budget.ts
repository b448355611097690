import { getHeapStatistics } from 'node:v8';
import { ExpectedError } from '../../base/errors.ts';
import { MIB } from '../../formats/limits.ts';

/**
 * The most that one reply or one JSON request may hold. Parsed, copied and written out as text, it takes several
 * times its size. A string holds at most 512 MiB, which caps it.
 */
export const MAX_SHARE_BYTES = Math.min(Math.floor(getHeapStatistics().heap_size_limit / 16 / MIB), 256) * MIB;

const SMALL_BYTES = MIB;
/** A client may keep the server waiting this long, and a second more for each `BYTES_PER_SECOND` that it holds. */
const PATIENCE_MS = 10_000;
const BYTES_PER_SECOND = 4 * MIB;

/** The request was not too large by itself, so sending it again can work. */
export class ServerBusy extends ExpectedError {
  readonly retryAfterSeconds = 1;

  constructor() {
    super(
      'LIMIT_EXCEEDED',
      'Other large requests hold the memory that this one needs. Try again in a moment, or use smaller pages or batches.',
    );
  }
}

/** The bytes that requests in flight may hold together. Small ones have half as much again, to themselves. */
export class MemoryBudget {
  readonly capacity: number;
  used = 0;
  readonly waiting = new Map<Lease, { deadline: number; disconnect(): void }>();

  constructor(capacity: number) {
    this.capacity = capacity;
  }

  /** Slow clients are left alone until their memory is needed. */
  makeRoom(bytes: number, small: boolean): boolean {
    const fits = (): boolean => this.used + bytes <= this.capacity * (small ? 1.5 : 1);
    if (fits()) return true;
    for (const [lease, { deadline, disconnect }] of this.waiting) {
      if (Date.now() < deadline) continue;
      lease.release();
      disconnect();
      if (fits()) return true;
    }
    return false;
  }
}

/** A process has one heap, so it has one budget. A reply counts both as it is read and as it is written. */
export const processBudget = new MemoryBudget(2 * MAX_SHARE_BYTES);

/** The part of a budget that one body or one reply holds. */
export class Lease {
  readonly #budget: MemoryBudget;
  #bytes = 0;

  constructor(budget = processBudget) {
    this.#budget = budget;
  }

  /** Throws `ServerBusy` if there is no room, and then holds nothing, so that the others can finish. */
  resize(bytes: number): void {
    if (bytes > this.#bytes) {
      this.stopWaiting();
      if (!this.#budget.makeRoom(bytes - this.#bytes, bytes <= SMALL_BYTES)) {
        this.release();
        throw new ServerBusy();
      }
    }
    this.record(bytes);
  }

  /** For memory that is in use already, by a reply that it is too late to refuse. */
  record(bytes: number): void {
    this.#budget.used += bytes - this.#bytes;
    this.#bytes = bytes;
  }

  /** From here on the bytes are held only for the client to send or read more. */
  waitForClient(disconnect: () => void): void {
    const deadline = Date.now() + PATIENCE_MS + (1000 * this.#bytes) / BYTES_PER_SECOND;
    this.#budget.waiting.set(this, { deadline, disconnect });
  }

  stopWaiting(): void {
    this.#budget.waiting.delete(this);
  }

  release(): void {
    this.stopWaiting();
    this.record(0);
  }
}
