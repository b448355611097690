import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../base/errors.ts';
import { quoted } from '../base/words.ts';
import type { Route } from './routes.ts';

export type Failure =
  /** The key, the balance or the model's name is wrong, so every other call would fail too. */
  | 'setup'
  /** This request was refused, and would be again. */
  | 'rejected'
  /** No answer, or one that says to try later. */
  | 'unavailable';

/** A failed call. Its message is fit to show, and it keeps no cause, since requests carry keys. */
export class ModelError extends Error {
  readonly failure: Failure;
  retryAfterMs: number | undefined;
  status: number | undefined;
  attempts = 1;

  constructor(failure: Failure, message: string) {
    super(message);
    this.failure = failure;
  }
}

export interface HttpFailure {
  statusCode?: number;
  responseHeaders?: Record<string, string>;
  responseBody?: string;
}

const EMPTY_BALANCE =
  /insufficient_quota|credit_balance_exhausted|enforced_spend_limit_reached|credit balance is too low|specified API usage limits|budget_exceeded/;
/** Gemini answers a wrong key with a 400. */
const WRONG_KEY = /API_KEY_INVALID/;
/** LiteLLM answers an unknown model with a 400, and OpenRouter a flagged prompt with a 403. */
const [WRONG_MODEL, FLAGGED] = [/Invalid model name/, /moderation|flagged/i];
const DETAIL_SHOWN = 300;

function retryAfterMs({ responseHeaders: headers = {}, responseBody = '' }: HttpFailure): number | undefined {
  const { 'retry-after-ms': ms = '', 'retry-after': after = '' } = headers;
  const waits = [
    Number.parseFloat(ms),
    after.trim() ? Number(after) * 1000 : Number.NaN,
    Date.parse(after) - Date.now(),
    // Gemini says it in the body.
    Number(/"retryDelay":\s*"([\d.]+)s"/.exec(responseBody)?.[1]) * 1000,
  ];
  const wait = waits.find(Number.isFinite);
  return wait && Math.max(wait, 0);
}

function classify({ statusCode: status, responseHeaders, responseBody = '' }: HttpFailure): [Failure, string] {
  if (status === undefined) return ['unavailable', 'could not be reached'];
  if (status < 300) return ['unavailable', 'sent a reply that cannot be read'];
  if (status === 402 || EMPTY_BALANCE.test(responseBody)) return ['setup', 'says that the account has no credit left'];
  if (status === 403 && FLAGGED.test(responseBody)) return ['rejected', 'refused the request'];
  if (status === 401 || status === 403 || WRONG_KEY.test(responseBody)) return ['setup', 'refused the API key'];
  if (status === 404 || status < 400 || WRONG_MODEL.test(responseBody))
    return ['setup', 'has no such model, or its base_url is wrong'];
  const advice = responseHeaders?.['x-should-retry'];
  const retryable = advice ? advice === 'true' : [408, 409, 425, 429].includes(status) || status >= 500;
  return retryable
    ? ['unavailable', status === 429 ? 'is limiting the rate' : 'is unavailable']
    : ['rejected', 'refused the request'];
}

/** Any HTTP failure of `subject`, in words, with the secrets struck out. */
export function httpError(subject: string, error: unknown, secrets: string[]): ModelError {
  const http: HttpFailure = Object(error);
  const [failure, cause] = classify(http);
  const said = secrets.reduce(
    (text, secret) => text.replaceAll(secret, '[redacted]'),
    ((http.statusCode ?? 500) < 300 && http.responseBody) || messageOf(error),
  );
  const status = http.statusCode ? ` (HTTP ${http.statusCode})` : '';
  const detail = said.trim() ? `: ${said.slice(0, DETAIL_SHOWN).trim()}` : '.';
  return Object.assign(new ModelError(failure, `${subject} ${cause}${status}${detail}`), {
    status: http.statusCode,
    retryAfterMs: retryAfterMs(http),
  });
}

export const subjectOf = ({ provider, model }: Route): string => `The provider ${quoted(provider.id)} (model ${model})`;

export interface RetryPolicy {
  attempts: number;
  backoff_s: number;
  jitter?: boolean;
  respect_retry_after?: boolean;
}

const MAX_BACKOFF_MS = 60_000;
/** A provider that asks for more than this has stopped serving, for our purposes. */
const MAX_RETRY_AFTER_MS = 300_000;

/** Tries again while the failure is one that may pass. Any other error is thrown at once. */
export async function withRetries<Value>(
  { attempts, backoff_s, jitter = true, respect_retry_after = true }: RetryPolicy,
  work: () => Promise<Value>,
  { signal, onRetryAfter }: { signal?: AbortSignal; onRetryAfter?(ms: number): void } = {},
): Promise<{ value: Value; attempts: number }> {
  for (let attempt = 1; ; attempt++) {
    try {
      return { value: await work(), attempts: attempt };
    } catch (error) {
      if (!(error instanceof ModelError)) throw error;
      error.attempts = attempt;
      const asked = respect_retry_after ? error.retryAfterMs : undefined;
      if (error.failure !== 'unavailable' || (asked ?? 0) > MAX_RETRY_AFTER_MS) throw error;
      if (asked) onRetryAfter?.(asked);
      if (attempt >= attempts) throw error;
      const backoff = Math.min(backoff_s * 1000 * 2 ** (attempt - 1), MAX_BACKOFF_MS);
      const luck = jitter ? Math.random() : 1;
      await sleep(asked === undefined ? backoff * (0.5 + luck / 2) : asked + luck * 250, undefined, { signal });
    }
  }
}

/** No further call can succeed or is allowed. The samples that it interrupts get no result. */
export class Halt extends Error {
  /** The cause is an outage, which may end. */
  retryable = false;
}

/** Calls that failed for good, with no success between, after which the provider counts as down. */
const OUTAGE_CALLS = 5;
/** A plain 500 may be about one request, and a retry puts all such requests in a row. */
const WEIGHT_OF_500 = 0.25;

/** Tells one request's bad luck from a provider that is not worth calling any more. */
export class Outage {
  #inARow = 0;

  succeeded(): void {
    this.#inARow = 0;
  }

  /** Says whether to give up. */
  failed({ failure, status }: ModelError): boolean {
    if (failure === 'unavailable') this.#inARow += status === 500 ? WEIGHT_OF_500 : 1;
    return failure === 'setup' || this.#inARow >= OUTAGE_CALLS;
  }
}
