/** A signal that fires `delayMs` after `signal` does, or after this call if `signal` has fired already. */
export function abortLater(signal: AbortSignal, delayMs: number): AbortSignal {
  const controller = new AbortController();
  const start = (): unknown => setTimeout(() => controller.abort(signal.reason), delayMs).unref();
  if (signal.aborted) start();
  // Listening to a copy avoids Node's warning of a leak beyond ten listeners on one signal.
  else AbortSignal.any([signal]).addEventListener('abort', start);
  return controller.signal;
}
