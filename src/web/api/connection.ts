import { createStore } from './store.ts';

const PROBE_EVERY_MS = 2_000;
const LONGEST_PAUSE_MS = 60_000;

export const NO_ANSWER = 'The server did not answer.';

/** True from a request that got no answer until the server is known to answer again. */
export const unanswered = createStore(false);

/** True while the server is known to be away. */
export const reconnecting = createStore(false);

/** Rises whenever what is on the screen may be out of date. */
export const revision = createStore(0);

/** Fetches every open view again. */
export const refreshViews = (): void => revision.set(revision.get() + 1);

const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

const serverAnswers = (): Promise<boolean> =>
  fetch('/health').then(
    ({ status }) => status < 500,
    () => false,
  );

/** Waits for the server if it is away, and says whether it was. */
export async function waitForServer(): Promise<boolean> {
  if (await serverAnswers()) return false;
  reconnecting.set(true);
  do await sleep(PROBE_EVERY_MS);
  while (!(await serverAnswers()));
  reconnecting.set(false);
  return true;
}

let lastRetry = { at: 0, pauseMs: 0 };

/** A request that always fails while the server is up, as one that a proxy cuts off, is retried ever more rarely. */
async function pauseBeforeRetry(): Promise<void> {
  const failedAgain = Date.now() - lastRetry.at < 2 * LONGEST_PAUSE_MS;
  const pauseMs = failedAgain ? Math.min(2 * lastRetry.pauseMs, LONGEST_PAUSE_MS) : PROBE_EVERY_MS / 2;
  await sleep(pauseMs);
  lastRetry = { at: Date.now(), pauseMs };
}

/** Call it when a request gets no answer. It waits for the server, and then has every view ask again. */
export async function checkConnection(): Promise<void> {
  if (unanswered.get()) return;
  unanswered.set(true);
  if (!(await waitForServer())) await pauseBeforeRetry();
  unanswered.set(false);
  refreshViews();
}

/** Calls back each time the server answers again. Gives the function that stops it. */
export const onRecovery = (listener: () => void): (() => void) =>
  unanswered.subscribe(() => unanswered.get() || listener());
