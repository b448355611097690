import { setMaxListeners } from 'node:events';

/** Runs `work` with a signal that fires on the first Ctrl-C, or with `outer`. A second Ctrl-C ends the process. */
export async function interruptible<Value>(
  work: (signal: AbortSignal) => Promise<Value>,
  outer?: AbortSignal,
): Promise<Value> {
  const controller = new AbortController();
  let firstAt: number | undefined;
  const interrupt = (): void => {
    firstAt ??= Date.now();
    // npm passes on a Ctrl-C that the terminal has already sent, so one press can arrive twice.
    if (Date.now() - firstAt > 500) process.exit(130);
    controller.abort();
  };
  const signal = outer ? AbortSignal.any([controller.signal, outer]) : controller.signal;
  setMaxListeners(0, signal);
  process.on('SIGINT', interrupt);
  try {
    return await work(signal);
  } finally {
    process.off('SIGINT', interrupt);
  }
}
