import { createStore } from './store.ts';

const PROBE_EVERY_MS = 2_000;

export const reconnecting = createStore(false);

/** Rises whenever what is on the screen may be out of date. */
export const revision = createStore(0);

/** Fetches every open view again. */
export const refreshViews = (): void => revision.set(revision.get() + 1);

const serverAnswers = (): Promise<boolean> =>
  fetch('/health').then(
    ({ ok }) => ok,
    () => false,
  );

/** Call it when a request gets no answer. If the server is away, this waits for it and then catches up. */
export async function checkConnection(): Promise<void> {
  if (reconnecting.get() || (await serverAnswers()) || reconnecting.get()) return;
  reconnecting.set(true);
  do await new Promise((resolve) => setTimeout(resolve, PROBE_EVERY_MS));
  while (!(await serverAnswers()));
  reconnecting.set(false);
  refreshViews();
}
