// The entry of the process that holds the pool. It keeps no state, so the parent can replace it at any moment.

import { Piscina } from 'piscina';
import { packagePath } from '../base/package.ts';
import { killTree } from './kill-tree.ts';
import { laneBalancer } from './lanes.ts';
import { GRACE_MS, PROCESS_MB_PER_THREAD, THREAD_HEAP_MB } from './limits.ts';
import type { ToChild, ToParent } from './protocol.ts';
import { runWatched, WATCH_INTERVAL_MS } from './watchdog.ts';

const die = (): void => killTree(process.pid);
const send = (message: ToParent, sent: () => void = () => {}): unknown => process.send?.(message, sent);

// A service manager signals every process at once; this one must outlast the parent's orderly shutdown.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => {});
// The channel closes however the parent ends, even by SIGKILL.
process.on('disconnect', die);
if (!process.connected) die();

const threads = Number(process.argv[2]);
const pool = new Piscina({
  filename: packagePath('dist/plugin-host/thread/entry.js'),
  minThreads: threads,
  maxThreads: threads,
  // With atomics an idle thread blocks, and a timer that a plugin left behind fires during the next task.
  atomics: 'disabled',
  recordTiming: false,
  loadBalancer: laneBalancer(),
  resourceLimits: { maxOldGenerationSizeMb: THREAD_HEAP_MB },
});
pool.on('error', (error) => console.error('An idle plugin thread failed:', error));

setInterval(() => {
  if (process.memoryUsage.rss() > threads * PROCESS_MB_PER_THREAD * 2 ** 20) send({ type: 'outOfMemory' }, die);
}, WATCH_INTERVAL_MS);

const running = new Map<number, AbortController>();

process.on('message', async (message: ToChild) => {
  const { id } = message;
  if (message.type === 'cancel') {
    // Most batches end by themselves sooner, which saves starting a thread.
    setTimeout(() => running.get(id)?.abort(), GRACE_MS);
    return;
  }
  const stop = new AbortController();
  running.set(id, stop);
  const end = await runWatched(pool, message.batch, message.lane, stop);
  running.delete(id);
  send({ type: 'end', id, end });
});
send({ type: 'ready' });
