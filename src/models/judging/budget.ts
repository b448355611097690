// What model calls cost, and the cap on that. Scorings, arenas and live scoring all use this one budget.
import { Halt } from '../failures.ts';

const STORE_AFTER_MS = 250;

export interface Spending {
  /** Calls that a provider answered. */
  calls: number;
  cachedCalls: number;
  /** Those among `calls` whose cost is not known. */
  unpricedCalls: number;
  inputTokens: number;
  outputTokens: number;
  costUsd: number;
}

export const noSpending = (): Spending => ({
  calls: 0,
  cachedCalls: 0,
  unpricedCalls: 0,
  inputTokens: 0,
  outputTokens: 0,
  costUsd: 0,
});

export function addSpending(sum: Spending, more: Partial<Spending>): void {
  for (const field of Object.keys(more) as (keyof Spending)[]) sum[field] += more[field] ?? 0;
}

export type Balance = Pick<Spending, 'costUsd' | 'unpricedCalls'>;

/** Adds to a durable account, and gives what all processes together have spent from it. */
export type Account = (spending: Spending) => Promise<Balance>;

export interface Cap {
  usd: number;
  /** Tells the user why work stopped, and how to go on. */
  explain(spentUsd: number): string;
}

/**
 * Spending is stored as calls end, so a crash hides little of it. Under a cap the account is read before every call,
 * so however many processes share it, the cap is overshot only by the calls in flight.
 */
export class Budget {
  readonly #account: Account;
  readonly #cap: Cap | undefined;
  #unstored = noSpending();
  #timer: NodeJS.Timeout | undefined;
  #lastStore: Promise<unknown> = Promise.resolve();
  #nextStore: Promise<Balance> | undefined;

  constructor(account: Account, cap?: Cap) {
    this.#account = account;
    this.#cap = cap;
  }

  /** Throws `Halt` once no more may be spent. */
  async check(): Promise<void> {
    if (!this.#cap) return;
    const { costUsd, unpricedCalls } = await this.store();
    if (unpricedCalls > 0)
      throw new Halt(
        'The spend cap cannot hold, since the provider does not report its usage or the model has no price.',
      );
    if (costUsd >= this.#cap.usd) throw new Halt(this.#cap.explain(costUsd));
  }

  add(spending: Partial<Spending>): void {
    addSpending(this.#unstored, spending);
    // If this attempt fails, the next one stores the same spending.
    this.#timer ??= setTimeout(() => this.store().catch(() => {}), STORE_AFTER_MS).unref();
  }

  /** Callers that arrive while one write is under way share the next. */
  store(): Promise<Balance> {
    if (this.#nextStore) return this.#nextStore;
    const next = this.#lastStore.then(() => this.#write());
    this.#nextStore = next;
    this.#lastStore = next.catch(() => {});
    return next;
  }

  async #write(): Promise<Balance> {
    const spending = this.#unstored;
    this.#unstored = noSpending();
    this.#nextStore = undefined;
    clearTimeout(this.#timer);
    this.#timer = undefined;
    try {
      return await this.#account(spending);
    } catch (error) {
      addSpending(this.#unstored, spending);
      throw error;
    }
  }
}
