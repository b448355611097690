// Lets requests go before bulk work on the thread that they share. A small query needs that thread again after each of
// its trips to the database, and would otherwise wait for a step of the bulk work every time.
import { setImmediate as nextTurn } from 'node:timers/promises';

/** A request that takes longer is not a small one, and is no longer waited for. */
const HEAD_START_MS = 50;

const headStarts = new Set<Promise<void>>();

/** Call it when a request arrives. `ended` must not reject. */
export function putFirst(ended: Promise<unknown>): void {
  const headStart = new Promise<void>((resolve) => {
    const end = (): void => {
      clearTimeout(timer);
      headStarts.delete(headStart);
      resolve();
    };
    const timer = setTimeout(end, HEAD_START_MS);
    void ended.then(end);
  });
  headStarts.add(headStart);
}

/**
 * Waits for the requests that have just arrived, but not for later ones, so that steady traffic cannot stop the work.
 * Call it before a step that holds the thread for milliseconds, and outside any transaction.
 */
export async function giveWay(): Promise<void> {
  await nextTurn();
  await Promise.all(headStarts);
}
