import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Repeater } from '@repeaterjs/repeater';
import type pg from 'pg';
import { piecesOf } from '../base/lists.ts';
import type { Logger } from '../base/log.ts';
import type { Db } from './client.ts';
import { onlyRow, raw, rows, sql } from './sql.ts';

const CHANNEL = 'evalgraph';
/** The least time between two reads. It grows to this with a watch's age, so that short work is seen to end at once. */
const MIN_GAP_MS = 100;
const POLL_MS = 2_000;
const LOOK_BACK_MS = 10_000;
const FEED_BATCH = 200;

/** Tells every process, when the transaction commits, that `topic` is worth reading again. */
export async function notify(db: Db, topic: string): Promise<void> {
  await db.$executeRaw`select pg_notify(${CHANNEL}, ${topic})`;
}

export interface Watch<State> {
  topic: string;
  /** The current state, or null once its subject is gone. */
  read(): Promise<State | null>;
  isFinal(state: State): boolean;
}

export interface Feed<Row> {
  topic: string;
  /** A table with `id`, `project_id` and an `updated_at` that writers set to `clock_timestamp()`. */
  table: string;
  projectId: number;
  load(ids: number[]): Promise<Row[]>;
}

/** NOTIFY only tells watchers to read a row again, so a lost one delays them no longer than their next poll. */
export class Notifications {
  readonly #topics = new EventEmitter().setMaxListeners(0);
  readonly #pool: pg.Pool;
  readonly #log: Logger;
  #listener: Promise<(() => void) | undefined> | undefined;
  #closed = false;

  constructor(pool: pg.Pool, log: Logger) {
    this.#pool = pool;
    this.#log = log;
  }

  /** The current state at once, then each change, ending after the final state. */
  watch<State>({ topic, read, isFinal }: Watch<State>): AsyncIterableIterator<State> {
    return new Repeater<State>(async (push, stop) => {
      const since = performance.now();
      let stopped = false;
      let wake = (): void => {};
      const onNotification = (): void => wake();
      void stop.then(() => {
        stopped = true;
        wake();
      });
      this.#topics.on(topic, onNotification);
      try {
        for (let sent: string | undefined; !stopped && !this.#closed; ) {
          await this.#listen();
          const notified = new Promise<void>((resolve) => {
            wake = resolve;
          });
          const state = await read().catch((error: unknown) => {
            if (sent === undefined) throw error;
            this.#log.warn({ err: error, topic }, 'could not read a watched row; will try again');
          });
          if (state === null) break;
          if (state !== undefined && JSON.stringify(state) !== sent) {
            sent = JSON.stringify(state);
            await push(state);
            if (isFinal(state)) break;
          }
          const gap = Math.min((performance.now() - since) / 10, MIN_GAP_MS);
          await Promise.all([sleep(gap), Promise.race([notified, sleep(POLL_MS, undefined, { ref: false })])]);
        }
        stop();
      } finally {
        this.#topics.off(topic, onNotification);
      }
    });
  }

  /** Each row that is written from now on. Rows commit out of order, so it keeps looking a little way back. */
  async follow<Row>(db: Db, { topic, table, projectId, load }: Feed<Row>): Promise<AsyncIterableIterator<Row>> {
    const clock = async (): Promise<number> =>
      (await onlyRow<{ now: Date }>(db, sql`select clock_timestamp() as now`)).now.getTime();
    const start = await clock();
    let from = start;
    let seen = new Set<string>();
    let round = 0;
    const read = async (): Promise<{ round: number; ids: number[] }> => {
      const now = await clock();
      const recent = await rows<{ id: number; updatedAt: Date }>(
        db,
        sql`select id, updated_at from ${raw(table)} where project_id = ${projectId} and updated_at >= ${new Date(from)} order by updated_at, id`,
      );
      const stamps = recent.map(({ id, updatedAt }) => `${id} ${updatedAt.getTime()}`);
      const ids = recent.filter((_, at) => !seen.has(stamps[at] ?? '')).map(({ id }) => id);
      from = Math.max(start, now - LOOK_BACK_MS);
      seen = new Set(stamps);
      return { round: ids.length > 0 ? ++round : round, ids };
    };
    return new Repeater<Row>(async (push, stop) => {
      const changes = this.watch({ topic, read, isFinal: () => false });
      let stopped = false;
      void stop.then(() => {
        stopped = true;
        return changes.return?.();
      });
      for await (const { ids } of changes) {
        for (const batch of piecesOf(ids, FEED_BATCH))
          if (!stopped) for (const row of await load(batch)) await push(row);
      }
      stop();
    });
  }

  async close(): Promise<void> {
    this.#closed = true;
    (await this.#listener)?.();
  }

  #listen(): Promise<unknown> {
    this.#listener ??= this.#connect().catch((error: unknown) => {
      this.#log.warn({ err: error }, 'could not listen for notifications; polling meanwhile');
      this.#listener = undefined;
      return undefined;
    });
    return this.#listener;
  }

  async #connect(): Promise<() => void> {
    const client = await this.#pool.connect();
    let released = false;
    const release = (): void => {
      if (released) return;
      released = true;
      this.#listener = undefined;
      client.release(true);
    };
    client.on('error', release);
    client.on('notification', ({ channel, payload }) => channel === CHANNEL && payload && this.#topics.emit(payload));
    await client.query(`listen ${CHANNEL}`).catch((error: unknown) => {
      release();
      throw error;
    });
    return release;
  }
}
