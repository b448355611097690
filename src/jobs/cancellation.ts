const CHECK_EVERY_MS = 1_000;

export const CANCELLED = Symbol('cancelled');

/**
 * Runs a job's work, and aborts it once `isWanted` returns false. `isWanted` should query the database, so that any
 * process can cancel the job. If `shutdown` fires instead, the work's error is thrown, so that the job runs again.
 */
export async function whileWanted<Value>(
  isWanted: () => Promise<boolean>,
  shutdown: AbortSignal,
  work: (signal: AbortSignal) => Promise<Value>,
): Promise<Value | typeof CANCELLED> {
  const cancellation = new AbortController();
  let ended = false;
  async function check(): Promise<void> {
    // If the query fails, the job goes on.
    if (!(await isWanted().catch(() => true))) cancellation.abort();
    else if (!ended) timer.refresh();
  }
  const timer = setTimeout(check, CHECK_EVERY_MS);
  try {
    return await work(AbortSignal.any([shutdown, cancellation.signal]));
  } catch (error) {
    if (cancellation.signal.aborted) return CANCELLED;
    throw error;
  } finally {
    ended = true;
    clearTimeout(timer);
  }
}
