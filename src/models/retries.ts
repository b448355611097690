import { setTimeout as sleep } from 'node:timers/promises';
import { ModelError } from './failures.ts';

export interface RetryPolicy {
  attempts: number;
  backoff_s: number;
  jitter?: boolean;
  respect_retry_after?: boolean;
}

const MAX_BACKOFF_MS = 60_000;
/** A provider that asks for a longer wait than this is treated as down. */
const MAX_RETRY_AFTER_MS = 300_000;

/** Tries again while the failure is retryable. Any other error is thrown at once. */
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
      if (error.resend) {
        attempt--;
        continue;
      }
      error.attempts = attempt;
      const asked = respect_retry_after ? error.retryAfterMs : undefined;
      if (error.failure !== 'unavailable' || (asked ?? 0) > MAX_RETRY_AFTER_MS) throw error;
      if (asked) onRetryAfter?.(asked);
      if (attempt >= attempts) throw error;
      const backoff = Math.min(backoff_s * 1000 * 2 ** (attempt - 1), MAX_BACKOFF_MS);
      const spread = jitter ? Math.random() : 1;
      await sleep(asked === undefined ? backoff * (0.5 + spread / 2) : asked + spread * 250, undefined, { signal });
    }
  }
}
