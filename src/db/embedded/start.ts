import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { MessageChannel, Worker } from 'node:worker_threads';
import type { PoolConfig } from 'pg';
import { messageOf } from '../../base/errors.ts';
import type { Logger } from '../../base/log.ts';
import { packagePath } from '../../base/package.ts';
import { lockDataFolder } from './lock.ts';
import { PortSocket } from './port-socket.ts';
import type { ThreadData, ThreadEvent } from './thread.ts';

export type EmbeddedPostgres = { address: PoolConfig; stop(): Promise<void> };
type Thread = { worker: Worker; ready: Promise<void>; ended: Promise<unknown> };
/** While the thread is down, a new socket fails with the reason. */
type Running = { openSocket(): PortSocket; stop(): Promise<void> };

const RESTART_GAP_MS = 5_000;

/** Locks the data folder and runs PGlite in a thread. The thread is under way before this first yields. */
export async function startEmbedded(dataDir: string, log: Logger): Promise<EmbeddedPostgres> {
  const folder = resolve(dataDir, 'postgres');
  const unlock = lockDataFolder(resolve(dataDir));
  try {
    const { openSocket, stop } = await keepRunning({ folder }, log);
    return {
      address: { user: 'postgres', database: 'postgres', ssl: false, stream: openSocket },
      stop: () => stop().finally(unlock),
    };
  } catch (error) {
    unlock();
    const advice = isDiskFull(error) ? 'Free some space on its disk' : 'Check that the folder is writable and whole';
    throw new Error(
      `Cannot open the embedded database in ${folder}: ${messageOf(error)}. ${advice}, or choose another data folder.`,
    );
  }
}

/** Starts the thread, and starts it again whenever it dies, until that works: a full disk may be freed. */
async function keepRunning(data: ThreadData, log: Logger): Promise<Running> {
  const stopping = new AbortController();
  let thread = spawn(data, log);
  let outage: Error | undefined;
  await thread.ready;

  const watch = async (): Promise<void> => {
    for (;;) {
      const err = await thread.ended;
      if (stopping.signal.aborted) return;
      const failedToStart = outage !== undefined;
      outage = asPostgresError(err);
      log.error({ err }, 'The embedded database stopped and is being restarted');
      if (failedToStart) await sleep(RESTART_GAP_MS, undefined, { signal: stopping.signal }).catch(() => {});
      if (stopping.signal.aborted) return;
      thread = spawn(data, log);
      outage = await thread.ready.then(
        () => undefined,
        () => outage,
      );
    }
  };
  void watch();

  return {
    openSocket() {
      const { port1, port2 } = new MessageChannel();
      const socket = new PortSocket(port1);
      if (outage) socket.destroy(outage);
      else thread.worker.postMessage(port2, [port2]);
      return socket;
    },
    async stop() {
      stopping.abort();
      outage = asPostgresError('The embedded database is closed.');
      thread.worker.postMessage('stop');
      const err = await thread.ended;
      if (err) log.warn({ err }, 'The embedded database did not close cleanly; the next start will recover it');
    },
  };
}

const isDiskFull = (error: unknown): boolean => /no space left/i.test(messageOf(error));

/** What ended the thread, with the code that a server would give it. */
function asPostgresError(error: unknown): Error {
  return Object.assign(new Error(messageOf(error)), { code: isDiskFull(error) ? '53100' : '57P03' });
}

function spawn(workerData: ThreadData, log: Logger): Thread {
  const worker = new Worker(packagePath('dist/db/embedded/thread.js'), {
    workerData,
    // The parent's flags, such as --eval or a loader, are not meant for this thread.
    execArgv: [],
    // Postgres cannot see V8's stack, and overflowing it is no clean error. This holds JSON nested 100,000 deep.
    resourceLimits: { stackSizeMb: 64 },
  });
  let failure: unknown;
  worker.on('error', (error) => {
    failure = error;
  });
  const ended = new Promise((done) => worker.once('exit', () => done(failure)));
  const ready = new Promise<void>((done, fail) => {
    worker.on('message', (event: ThreadEvent) => {
      if (event.type === 'ready') done();
      else log.warn({ reason: event.message }, 'Upkeep of the embedded database failed');
    });
    ended.then((error) => fail(error ?? new Error('its thread ended early')));
  });
  return { worker, ready, ended };
}
