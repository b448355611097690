import { contentHash } from '../../base/content-hash.ts';
import { ExpectedError } from '../../base/errors.ts';
import type { Billed, TokenUsage } from '../calls.ts';
import { Halt, ModelError } from '../failures.ts';
import type { CallOptions, Models } from '../models.ts';
import { Outage } from '../outage.ts';
import type { Route } from '../routes.ts';
import { addSpending, type Budget, type Spending } from './budget.ts';
import type { ResponseCache } from './cache.ts';
import type { JudgeModels } from './judge-models.ts';

/** The requests in flight in this process, so that runs which ask the same thing pay once. */
const inFlight = new Map<string, Promise<void>>();

/** Questions that got no usable verdict, before any that did, after which the judge counts as unable. */
const UNUSABLE_VERDICTS = 50;

export interface SessionOptions {
  cache?: ResponseCache;
  budget?: Budget;
}

/** The model calls of one evaluator in one run. It counts what they cost, and halts when further calls would fail. */
export class JudgingSession {
  readonly models: Models;
  readonly judgeModels: JudgeModels;
  readonly cache: ResponseCache | undefined;
  readonly #budget: Budget | undefined;
  #halt: Halt | undefined;
  readonly #outage = new Outage();
  #hasUsableVerdict = false;
  #unusableVerdicts = 0;

  constructor(models: Models, judgeModels: JudgeModels, { cache, budget }: SessionOptions = {}) {
    this.models = models;
    this.judgeModels = judgeModels;
    this.cache = cache;
    this.#budget = budget;
  }

  /** The cache key. It covers everything that could change the answer, and no secret. */
  keyOf({ provider: { kind, base_url }, wireModel, params }: Route, request: unknown): string {
    return contentHash([kind, base_url, wireModel, params, request]);
  }

  /** Lets one item at a time hold a key, so that the others find its answer in the cache. Returns a function that releases it. */
  async claim(key: string): Promise<() => void> {
    for (let other = inFlight.get(key); other; other = inFlight.get(key)) await other;
    let release = (): void => {};
    const held = new Promise<void>((resolve) => {
      release = resolve;
    });
    if (this.cache) inFlight.set(key, held);
    return () => {
      if (inFlight.get(key) === held) inFlight.delete(key);
      release();
    };
  }

  charge(sampleSpending: Spending, spending: Partial<Spending>): void {
    if (spending.cachedCalls) this.#outage.foundInCache();
    addSpending(sampleSpending, spending);
    this.#budget?.add(spending);
  }

  verdictAccepted(): void {
    this.#hasUsableVerdict = true;
  }

  /** Every reply is paid for, so a judge that never gives a usable one must not be asked about a whole dataset. */
  verdictUnusable(message: string): void {
    if (this.#hasUsableVerdict || ++this.#unusableVerdicts < UNUSABLE_VERDICTS) return;
    this.#halt ??= new Halt(
      `The judge gave no usable verdict in ${UNUSABLE_VERDICTS} questions. Choose another model. ${message}`,
    );
  }

  /** Makes a call and charges it. Throws `Halt`, or a `ModelError` that concerns this request alone. */
  async pay<Reply extends { usage: TokenUsage }>(
    sampleSpending: Spending,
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
      this.charge(sampleSpending, {
        calls: 1,
        inputTokens,
        outputTokens,
        costUsd: reply.costUsd ?? 0,
        unpricedCalls: Number(reply.costUsd === null),
      });
      return reply;
    } catch (error) {
      if (!(error instanceof ModelError || error instanceof ExpectedError)) throw error;
      // An ExpectedError here means that a key or another setting is missing.
      const failure = error instanceof ModelError ? error : new ModelError('setup', error.message);
      const reason = this.#outage.failed(failure);
      if (reason) this.#halt ??= Object.assign(new Halt(reason), { retryable: failure.failure === 'unavailable' });
      throw this.#halt ?? error;
    }
  }
}
