import { setTimeout as sleep } from 'node:timers/promises';
import PQueue from 'p-queue';
import type { ProviderSettings } from './settings.ts';

export const DEFAULT_CONCURRENCY = 8;

/** An allowance that refills evenly. It may be overdrawn, and whoever overdraws it waits for the debt to clear. */
class Allowance {
  readonly #perMs: number;
  readonly #most: number;
  #left: number;
  #at = performance.now();

  constructor(perMinute: number, most: number) {
    this.#perMs = perMinute / 60_000;
    this.#most = most;
    this.#left = most;
  }

  /** Gives how long to wait, in milliseconds. A negative amount is handed back. */
  take(amount: number): number {
    const now = performance.now();
    this.#left = Math.min(this.#most, this.#left + (now - this.#at) * this.#perMs) - amount;
    this.#at = now;
    return Math.max(0, -this.#left / this.#perMs);
  }
}

/** One provider's limits, within one process. */
export class Limiter {
  readonly #slots: PQueue;
  readonly #requests: Allowance | undefined;
  readonly #tokens: Allowance | undefined;
  #pausedUntil = 0;

  constructor({ rpm, tpm, burst = 1, concurrency = DEFAULT_CONCURRENCY }: ProviderSettings['rate_limit'] = {}) {
    this.#slots = new PQueue({ concurrency });
    this.#requests = rpm ? new Allowance(rpm, burst) : undefined;
    // Providers enforce a minute's limit over shorter spans, so only ten seconds' worth goes at once.
    this.#tokens = tpm ? new Allowance(tpm, tpm / 6) : undefined;
  }

  /** A call keeps its slot through its retries, so that a struggling provider gets fewer requests. */
  inSlot<Value>(work: () => Promise<Value>): Promise<Value> {
    return this.#slots.add(work);
  }

  /** Resolves when one request of about this many tokens may be sent. */
  async admit(tokens: number, signal: AbortSignal | undefined): Promise<void> {
    const wait = Math.max(this.#requests?.take(1) ?? 0, this.#tokens?.take(tokens) ?? 0);
    if (wait > 0) await sleep(wait, undefined, { signal });
    while (this.#pausedUntil > performance.now())
      await sleep(this.#pausedUntil - performance.now(), undefined, { signal });
  }

  /** Settles the difference between a request's estimate and its real size. */
  correct(tokens: number): void {
    this.#tokens?.take(tokens);
  }

  /** Retry-After speaks for the provider, not for one request. */
  pause(ms: number): void {
    this.#pausedUntil = Math.max(this.#pausedUntil, performance.now() + ms);
  }
}
