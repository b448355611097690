// This matches the names of graphile-worker's functions, so its version is pinned; test/db/jobs.test.ts checks them.
// Its `completeJobBatchDelay` option also catches these errors, but by shutting the pool down with all its jobs.
import type { Logger } from '../base/log.ts';

const isLostOutcome = (reason: unknown): boolean =>
  reason instanceof Error && /\bbatch(Complete|Fail)Jobs\b/.test(reason.stack ?? '');

/**
 * graphile-worker records a job's outcome without awaiting it, so a broken connection there would end the process.
 * The heartbeat frees such a job, and jobs are safe to repeat. Returns a function that stops listening.
 */
export function surviveLostOutcomes(log: Logger): () => void {
  const listener = (reason: unknown): void => {
    if (isLostOutcome(reason)) log.warn({ err: reason }, "could not record a job's outcome; it will run again");
    // With no other listener, end the process as Node would.
    else if (process.listenerCount('unhandledRejection') === 1) throw reason;
  };
  process.on('unhandledRejection', listener);
  return () => void process.off('unhandledRejection', listener);
}
