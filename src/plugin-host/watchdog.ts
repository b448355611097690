import type { Piscina } from 'piscina';
import { messageOf } from '../base/errors.ts';
import { CANCEL_GRACE_MS, GRACE_MS, LOAD_TIMEOUT_MS, THREAD_HEAP_MB, timedOut, WATCH_INTERVAL_MS } from './limits.ts';
import { type Batch, type BatchEnd, Slot, Stage, type ThreadBatch } from './protocol.ts';

/** Runs a batch, and stops its thread when it stays on one item for too long or goes on after `cancelled` fires. */
export async function runWatched(pool: Piscina, batch: Batch, lane: number, cancelled: AbortSignal): Promise<BatchEnd> {
  const progress = new Int32Array(new SharedArrayBuffer(Object.keys(Slot).length * Int32Array.BYTES_PER_ELEMENT));
  let position: number = Stage.queued;
  let since = performance.now();
  Atomics.store(progress, Slot.position, position);

  const limitMs = (): number =>
    position === Stage.queued || position === Stage.preparing ? LOAD_TIMEOUT_MS : batch.timeoutMs;
  const look = (): void => {
    const current = Atomics.load(progress, Slot.position);
    if (current === position) return;
    position = current;
    since = performance.now();
  };
  const stop = new AbortController();
  let grace: NodeJS.Timeout | undefined;
  cancelled.addEventListener('abort', () => {
    Atomics.store(progress, Slot.cancelled, 1);
    grace = setTimeout(() => stop.abort(), CANCEL_GRACE_MS);
  });
  let overdue: number | undefined;
  const watch = setInterval(() => {
    look();
    if (performance.now() - since <= limitMs() + GRACE_MS) return;
    overdue = position;
    stop.abort();
  }, WATCH_INTERVAL_MS);

  try {
    const task: ThreadBatch = { ...batch, progress, lane };
    return { type: 'answers', answers: await pool.run(task, { signal: stop.signal }) };
  } catch (error) {
    look();
    // A full heap may be the work of earlier items, so the current item is not blamed for it yet.
    const heapFull = error instanceof Error && 'code' in error && error.code === 'ERR_WORKER_OUT_OF_MEMORY';
    const certain = !heapFull && position === (overdue ?? position) && Atomics.load(progress, Slot.alone) === 1;
    let fault = `stopped its thread (${messageOf(error)}).`;
    if (heapFull) fault = `ran out of memory: a thread's heap is limited to ${THREAD_HEAP_MB} MB.`;
    if (overdue !== undefined) fault = timedOut(limitMs());
    return {
      type: 'death',
      fault,
      durationMs: performance.now() - since,
      culprit: certain && position >= 0 ? position : undefined,
      started: position !== Stage.queued,
    };
  } finally {
    clearInterval(watch);
    clearTimeout(grace);
  }
}
