import { setTimeout as sleep } from 'node:timers/promises';
import PQueue from 'p-queue';
import type { ProviderSettings } from './settings.ts';

export const DEFAULT_CONCURRENCY = 8;

const MINUTE_MS = 60_000;
/** Providers enforce a minute's limit over shorter spans, so only ten seconds' worth of tokens goes at once. */
const TOKEN_BURST_MS = 10_000;

/** Where the use of providers' limits is counted. An allowance refills evenly, and may be overdrawn. */
export interface LimitStore {
  /** Spends what takes `refillMs` to come back, or returns it if negative. Gives the time until the allowance is full. */
  spend(allowance: string, refillMs: number): Promise<number>;
  /** Waits until fewer than `slots` calls are under way in all processes. Gives the function that frees the slot. */
  takeSlot?(provider: string, slots: number, signal: AbortSignal | undefined): Promise<() => Promise<void>>;
}

/** For a process that has no database. */
export class LocalLimits implements LimitStore {
  readonly #fullAt = new Map<string, number>();

  async spend(allowance: string, refillMs: number): Promise<number> {
    const now = performance.now();
    const fullAt = Math.max(this.#fullAt.get(allowance) ?? now, now) + refillMs;
    this.#fullAt.set(allowance, fullAt);
    return fullAt - now;
  }
}

type RateLimit = NonNullable<ProviderSettings['rate_limit']>;

/** One provider's limits. The store is asked only about those that the provider's settings name. */
export class Limiter {
  readonly #provider: string;
  readonly #limit: RateLimit;
  readonly #store: LimitStore;
  readonly #ownSlots: PQueue;
  #pausedUntil = 0;

  /** `concurrency` holds for this process alone, where the provider has none of its own. */
  constructor(provider: string, store: LimitStore, limit: RateLimit = {}, concurrency = DEFAULT_CONCURRENCY) {
    this.#provider = provider;
    this.#limit = limit;
    this.#store = store;
    this.#ownSlots = new PQueue({ concurrency: limit.concurrency ?? concurrency });
  }

  /** A call keeps its slot through its retries, so that a struggling provider gets fewer requests. */
  inSlot<Value>(work: () => Promise<Value>, signal?: AbortSignal): Promise<Value> {
    const { concurrency } = this.#limit;
    let released: Promise<void> | undefined;
    const result = this.#ownSlots.add(async () => {
      signal?.throwIfAborted();
      const release = concurrency ? await this.#store.takeSlot?.(this.#provider, concurrency, signal) : undefined;
      try {
        return await work();
      } finally {
        // The next call need not wait for this, so the store can hear of both at once.
        released = release?.();
      }
    });
    return result.finally(() => released);
  }

  /** Resolves when one request of about this many tokens may be sent. */
  async admit(tokens: number, signal: AbortSignal | undefined): Promise<void> {
    // Tokens come first, since requests that waited for them after their turn could all leave at once.
    await wait(await this.#spendTokens(tokens), signal);
    await wait(await this.#spendRequest(), signal);
    while (this.#pausedUntil > performance.now()) await wait(this.#pausedUntil - performance.now(), signal);
  }

  /** Settles the difference between a request's estimate and its real size. It never fails, since the reply is paid for. */
  async correct(tokens: number): Promise<void> {
    await this.#spendTokens(tokens).catch(() => {});
  }

  /** Retry-After speaks for the provider, not for one request. */
  pause(ms: number): void {
    this.#pausedUntil = Math.max(this.#pausedUntil, performance.now() + ms);
  }

  /** Gives how long to wait, in milliseconds. */
  async #spendRequest(): Promise<number> {
    const { rpm, burst = 1 } = this.#limit;
    if (!rpm) return 0;
    return (await this.#store.spend(`${this.#provider} requests`, MINUTE_MS / rpm)) - (burst * MINUTE_MS) / rpm;
  }

  /** Gives how long to wait, in milliseconds. */
  async #spendTokens(tokens: number): Promise<number> {
    const { tpm } = this.#limit;
    if (!tpm) return 0;
    return (await this.#store.spend(`${this.#provider} tokens`, (tokens * MINUTE_MS) / tpm)) - TOKEN_BURST_MS;
  }
}

async function wait(ms: number, signal: AbortSignal | undefined): Promise<void> {
  if (ms > 0) await sleep(ms, undefined, { signal });
}
