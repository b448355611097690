// The entry of the process that holds the threads. It keeps no state, so the parent can replace it at any moment.

import { Socket } from 'node:net';
import { Piscina } from 'piscina';
import { packagePath } from '../base/package.ts';
import { killTree } from '../base/process-tree.ts';
import { CHANNEL_FD, readWithItems, sendMessage } from './channel.ts';
import { PROCESS_MB_PER_THREAD, THREAD_HEAP_MB, WATCH_INTERVAL_MS } from './limits.ts';
import type { ToChild, ToParent } from './protocol.ts';
import { runWatched } from './watchdog.ts';

function die(): void {
  killTree({ pid: process.pid });
  // In a sandbox this process may not lead its group, and its exit ends all the others.
  process.kill(process.pid, 'SIGKILL');
}

const channel = new Socket({ fd: CHANNEL_FD });
const send = (message: ToParent, sent?: () => void): void => sendMessage(channel, message, sent);

// A service manager signals every process at once; this one must outlast the parent's orderly shutdown.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => {});
// The channel closes however the parent ends, even by SIGKILL.
channel.on('close', die).on('error', die);

const regularThreads = Number(process.argv[2]);
const threadsAtStart = Number(process.argv[3]);

/** Each lane is a pool of one thread, so an item that waits for a model is resumed in the thread that holds it. */
const pools = new Map<number, { pool: Piscina; generation: number }>();

function poolOf(lane: number, generation = 0): Piscina {
  const known = pools.get(lane);
  if (known && known.generation >= generation) return known.pool;
  void known?.pool.destroy();
  const pool = new Piscina({
    filename: packagePath('dist/plugin-host/thread/entry.js'),
    minThreads: 1,
    maxThreads: 1,
    // With atomics an idle thread blocks, and a timer that a plugin left behind fires during the next task.
    atomics: 'disabled',
    recordTiming: false,
    resourceLimits: { maxOldGenerationSizeMb: THREAD_HEAP_MB },
  });
  pool.on('error', (error) => console.error('An idle plugin thread failed:', error));
  pools.set(lane, { pool, generation });
  return pool;
}
for (let lane = 0; lane < threadsAtStart; lane++) poolOf(lane);

setInterval(() => {
  const threads = Math.max(regularThreads, pools.size);
  if (process.memoryUsage.rss() > threads * PROCESS_MB_PER_THREAD * 2 ** 20) send({ type: 'outOfMemory' }, die);
}, WATCH_INTERVAL_MS);

const running = new Map<number, AbortController>();

readWithItems(channel, async (message: ToChild, items) => {
  const { id } = message;
  if (message.type === 'cancel') return running.get(id)?.abort();
  const cancellation = new AbortController();
  running.set(id, cancellation);
  const { lane } = message;
  const batch = { ...message.batch, items };
  const end = await runWatched(poolOf(lane, batch.generation), batch, lane, cancellation.signal);
  running.delete(id);
  send({ type: 'end', id, end });
});
send({ type: 'ready' });
