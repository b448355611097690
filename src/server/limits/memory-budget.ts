import { getHeapStatistics } from 'node:v8';
import { ExpectedError } from '../../base/errors.ts';
import { MIB } from '../../formats/limits.ts';

/**
 * The most that one reply or one JSON request may hold. Parsed, copied and written out as text, it takes several
 * times its size. A string holds at most 512 MiB, which caps it.
 */
export const MAX_SHARE_BYTES = Math.min(Math.floor(getHeapStatistics().heap_size_limit / 16 / MIB), 256) * MIB;

const SMALL_BYTES = MIB;
/** A client may keep the server waiting this long, and a second more for each `BYTES_PER_SECOND` of memory that it holds. */
const CLIENT_GRACE_MS = 10_000;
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

/** The bytes that requests in flight may hold together. Another 50% on top is reserved for small requests. */
export class MemoryBudget {
  readonly capacity: number;
  used = 0;
  readonly waiting = new Map<Lease, { deadline: number; disconnect(): void }>();

  constructor(capacity: number) {
    this.capacity = capacity;
  }

  /** Says whether the bytes fit. Clients that are past their deadline are disconnected only if their memory is needed. */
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

  /** Sets the size without a check. It is for memory already used by a reply that is too late to refuse. */
  record(bytes: number): void {
    this.#budget.used += bytes - this.#bytes;
    this.#bytes = bytes;
  }

  /** Starts the client's deadline. Call it when the bytes are held only until the client sends or reads more. */
  waitForClient(disconnect: () => void): void {
    const deadline = Date.now() + CLIENT_GRACE_MS + (1000 * this.#bytes) / BYTES_PER_SECOND;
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
