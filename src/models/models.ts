import { canonicalJson } from '../base/json.ts';
import type { Billed, ChatReply, ChatRequest, EmbeddingReply, TokenUsage } from './calls.ts';
import { type Credentials, credentialsOf, impliedKeyWarning, missingKeyAdvice } from './credentials.ts';
import { httpError, ModelError, subjectOf } from './failures.ts';
import { Limiter, type LimitStore, LocalLimits } from './limiter.ts';
import { mockChat, mockEmbed } from './mock.ts';
import { Prices, pricedModelOf } from './prices.ts';
import { ModelSupport } from './providers/support.ts';
import { type RetryPolicy, withRetries } from './retries.ts';
import { type Route, routeOf } from './routes.ts';
import type { ModelChoice, ModelSettings } from './settings.ts';

export interface CallDefaults extends RetryPolicy {
  timeout_s: number;
  concurrency?: number;
}

const DEFAULTS: CallDefaults = { timeout_s: 120, attempts: 4, backoff_s: 1 };

/** Clients name models freely, so what is learnt about them needs a bound. */
const MOST_MODELS_REMEMBERED = 1_000;

export interface CallOptions {
  signal?: AbortSignal;
  /** Runs just before each request is sent, and throws to stop it. */
  guard?(): Promise<void>;
}

/** Calls models within their providers' limits. One process shares one. */
export class Models {
  readonly settings: ModelSettings;
  readonly #defaults: CallDefaults;
  readonly #limitStore: LimitStore;
  #limiters = new Map<string, Limiter>();
  #prices: Promise<Prices> | undefined;
  readonly #support = new Map<string, ModelSupport>();
  readonly #warned = new Set<string>();
  /** Called once for each warning, such as that a parameter was dropped. */
  onWarning: (message: string) => void = () => {};

  /** `defaults` hold where a provider has no setting of its own. */
  constructor(settings: ModelSettings, defaults = DEFAULTS, limitStore: LimitStore = new LocalLimits()) {
    this.settings = settings;
    this.#defaults = defaults;
    this.#limitStore = limitStore;
  }

  /** A copy that has other prices and shares this one's rate limits. */
  withCards(cards: ModelSettings['cards']): Models {
    const priced = new Models({ ...this.settings, cards }, this.#defaults, this.#limitStore);
    priced.#limiters = this.#limiters;
    priced.onWarning = (message) => this.#warn(message);
    return priced;
  }

  route(choice: ModelChoice): Route {
    return routeOf(choice, this.settings.providers);
  }

  prices(): Promise<Prices> {
    this.#prices ??= Prices.load(this.settings.cards);
    return this.#prices;
  }

  /** An embedding model needs no price for output. */
  async isPriced(route: Route, withOutput = true): Promise<boolean> {
    // OpenRouter reports the cost of every call.
    if (route.provider.kind === 'openrouter') return true;
    return (
      (await this.prices()).costOf(pricedModelOf(route), { inputTokens: 1, outputTokens: Number(withOutput) }) !== null
    );
  }

  /** Throws `ModelError` once its retries are used up. */
  async chat(route: Route, request: ChatRequest, options: CallOptions = {}): Promise<Billed<ChatReply>> {
    const texts = request.messages.map(({ content }) => content);
    if (route.protocol === 'mock')
      return this.#call(route, texts, options, (_, signal) => mockChat(route, request, signal));
    const { ChatCall } = await import('./providers/chat-call.ts');
    const call = new ChatCall(route, request, this.#supportOf(route), (message) => this.#warn(message));
    return this.#call(route, texts, options, (credentials, signal) => call.send(credentials, signal));
  }

  async embed(route: Route, texts: string[], options: CallOptions = {}): Promise<Billed<EmbeddingReply>> {
    if (route.protocol === 'mock') return this.#call(route, texts, options, async () => mockEmbed(texts));
    const { embed } = await import('./providers/embed.ts');
    const support = this.#supportOf(route);
    return this.#call(route, texts, options, (credentials, signal) =>
      embed(route, credentials, support, texts, signal),
    );
  }

  #supportOf(route: Route): ModelSupport {
    const key = canonicalJson([route.provider, route.wireModel, route.params]);
    if (this.#support.size >= MOST_MODELS_REMEMBERED) this.#support.clear();
    const support = this.#support.get(key) ?? new ModelSupport(route);
    this.#support.set(key, support);
    return support;
  }

  #warn(message: string | undefined): void {
    if (message === undefined || this.#warned.has(message)) return;
    this.#warned.add(message);
    this.onWarning(message);
  }

  #limiterOf({ provider: { id, base_url, rate_limit } }: Route): Limiter {
    const key = canonicalJson([id, base_url]);
    const limiter =
      this.#limiters.get(key) ?? new Limiter(key, this.#limitStore, rate_limit, this.#defaults.concurrency);
    this.#limiters.set(key, limiter);
    return limiter;
  }

  async #call<Reply extends { usage: TokenUsage; latencyMs?: number; reportedCostUsd?: number }>(
    route: Route,
    texts: string[],
    { signal, guard }: CallOptions,
    send: (credentials: Credentials, signal: AbortSignal) => Promise<Reply>,
  ): Promise<Billed<Reply>> {
    const credentials = credentialsOf(route.provider);
    const limiter = this.#limiterOf(route);
    const prices = await this.prices();
    this.#warn(impliedKeyWarning(route.provider));
    const timeout = route.provider.timeout_s ?? this.#defaults.timeout_s;
    const estimate = texts.reduce((tokens, text) => tokens + text.length / 4, 0);
    const stillWanted = async (): Promise<void> => {
      await guard?.();
      signal?.throwIfAborted();
    };

    async function attempt(): Promise<Reply & { latencyMs: number }> {
      await stillWanted();
      await limiter.admit(estimate, signal);
      await stillWanted();
      const deadline = new AbortController();
      const started = performance.now();
      const timer = setTimeout(() => deadline.abort(), timeout * 1000);
      try {
        const reply = await send(credentials, signal ? AbortSignal.any([signal, deadline.signal]) : deadline.signal);
        return { latencyMs: performance.now() - started, ...reply };
      } catch (error) {
        signal?.throwIfAborted();
        if (deadline.signal.aborted)
          throw new ModelError('unavailable', `${subjectOf(route)} did not answer within ${timeout} s.`);
        const failure = error instanceof ModelError ? error : httpError(subjectOf(route), error, credentials.secrets);
        if (failure.failure === 'setup' && (failure.status === 401 || failure.status === 403))
          failure.message += missingKeyAdvice(route.provider, credentials);
        throw failure;
      } finally {
        clearTimeout(timer);
      }
    }

    const policy = { ...this.#defaults, ...route.provider.retry };
    const { value, attempts } = await limiter.inSlot(
      () => withRetries(policy, attempt, { signal, onRetryAfter: (ms) => limiter.pause(ms) }),
      signal,
    );
    const { inputTokens = estimate, outputTokens = 0 } = value.usage;
    await limiter.correct(inputTokens + outputTokens - estimate);
    return { ...value, attempts, costUsd: prices.billedCost(pricedModelOf(route), value.usage, value.reportedCostUsd) };
  }
}
