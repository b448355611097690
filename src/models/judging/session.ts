import { ExpectedError } from '../../base/errors.ts';
import { contentHash } from '../../base/json.ts';
import type { Billed, TokenUsage } from '../calls.ts';
import { Halt, ModelError, Outage } from '../failures.ts';
import type { CallOptions, Models } from '../models.ts';
import type { Route } from '../routes.ts';
import { addSpending, type Budget, type Spending } from './budget.ts';
import type { ResponseCache } from './cache.ts';
import type { JudgeModels } from './judge-models.ts';

/** The requests in flight in this process, so that runs which ask the same thing pay once. */
const asking = new Map<string, Promise<void>>();

export interface SessionOptions {
  cache?: ResponseCache;
  budget?: Budget;
}

/** The calls of one evaluator over one piece of work: what they cost, and whether there is any point in more. */
export class JudgingSession {
  readonly models: Models;
  readonly judgeModels: JudgeModels;
  readonly cache: ResponseCache | undefined;
  readonly #budget: Budget | undefined;
  #halt: Halt | undefined;
  readonly #outage = new Outage();

  constructor(models: Models, judgeModels: JudgeModels, { cache, budget }: SessionOptions = {}) {
    this.models = models;
    this.judgeModels = judgeModels;
    this.cache = cache;
    this.#budget = budget;
  }

  /** Covers all that could change the answer, and no secret. */
  keyOf({ provider: { kind, base_url }, wireModel, params }: Route, request: unknown): string {
    return contentHash([kind, base_url, wireModel, params, request]);
  }

  /** Lets one item at a time hold a key, so that the others find its answer in the cache. Gives the way to let go. */
  async claim(key: string): Promise<() => void> {
    for (let other = asking.get(key); other; other = asking.get(key)) await other;
    let release = (): void => {};
    const held = new Promise<void>((resolve) => {
      release = resolve;
    });
    if (this.cache) asking.set(key, held);
    return () => {
      if (asking.get(key) === held) asking.delete(key);
      release();
    };
  }

  charge(own: Spending, spending: Partial<Spending>): void {
    addSpending(own, spending);
    this.#budget?.add(spending);
  }

  /** Makes a call and charges it. Throws `Halt`, or a `ModelError` that concerns this request alone. */
  async pay<Reply extends { usage: TokenUsage }>(
    own: Spending,
    signal: AbortSignal | undefined,
    call: (options: CallOptions) => Promise<Billed<Reply>>,
  ): Promise<Reply> {
    const guard = async (): Promise<void> => {
      if (this.#halt) throw this.#halt;
      await this.#budget?.check();
    };
    try {
      const reply = await call({ signal, guard });
      this.#outage.succeeded();
      const { inputTokens, outputTokens } = reply.usage;
      this.charge(own, {
        calls: 1,
        inputTokens,
        outputTokens,
        costUsd: reply.costUsd ?? 0,
        unpricedCalls: Number(reply.costUsd === null),
      });
      return reply;
    } catch (error) {
      const failure = error instanceof ModelError ? error.failure : error instanceof ExpectedError && 'setup';
      if (error instanceof ModelError ? this.#outage.failed(error) : failure) {
        this.#halt ??= Object.assign(new Halt((error as Error).message), { retryable: failure === 'unavailable' });
      }
      throw failure && this.#halt ? this.#halt : error;
    }
  }
}
