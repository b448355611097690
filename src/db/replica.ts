// A streaming replica of the database, and whether it is fit to be read.
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { messageOf } from '../base/errors.ts';
import type { Logger } from '../base/log.ts';
import { createDatabase, type Database } from './client.ts';
import { clientConfig, describeServer } from './connect.ts';
import { tableNames } from './migrate.ts';
import type { Postgres } from './postgres.ts';
import { ensureSearchPath } from './schema.ts';

export interface ReplicaOptions {
  url: string;
  /** How many reads it runs at once. */
  connections: number;
  maxLagMs?: number;
  /** The longest that a read may take. A replica that is silent for longer has frozen. */
  readTimeoutMs: number;
  log: Logger;
}

const DEFAULT_MAX_LAG_MS = 10_000;
const CHECK_EVERY_MS = 1_000;
/** How long it has to accept a connection, or to answer a check. */
const ANSWER_MS = 2_000;

export class Replica {
  readonly db: Database;
  readonly connections: number;
  readonly #pool: pg.Pool;
  readonly #primary: pg.Pool;
  readonly #maxLagMs: number;
  readonly #log: Logger;
  #check: Promise<boolean> | undefined;
  #nextCheckAt = 0;
  #wasUsable: boolean | undefined;

  /** Connects at the first read, so a replica that is down does not hold up the start. */
  constructor(primary: Postgres, { url, connections, maxLagMs, readTimeoutMs, log }: ReplicaOptions) {
    describeServer(url, 'DATABASE_REPLICA_URL');
    const tables = tableNames();
    this.#pool = new pg.Pool({
      ...clientConfig(url),
      connectionTimeoutMillis: ANSWER_MS,
      query_timeout: readTimeoutMs + ANSWER_MS,
      // One more, so that a check need not wait for the reads.
      max: connections + 1,
      onConnect: async (client: pg.ClientBase) => {
        client.on('error', (error) => this.reportFailure(error));
        await client.query("SET TIME ZONE 'UTC'; SET jit = off");
        await ensureSearchPath(client, primary.schema, tables);
      },
    });
    this.#pool.on('error', () => log.debug('Dropped an idle connection to the replica'));
    this.db = createDatabase(this.#pool, primary.schema);
    this.connections = connections;
    this.#primary = primary.pool;
    this.#maxLagMs = maxLagMs ?? DEFAULT_MAX_LAG_MS;
    this.#log = log;
  }

  isUsable(): Promise<boolean> {
    if (this.#check && Date.now() < this.#nextCheckAt) return this.#check;
    this.#nextCheckAt = Infinity;
    const silence = sleep(ANSWER_MS, 'It does not answer.', { ref: false });
    this.#check = Promise.race([this.#findProblem().catch(messageOf), silence]).then((problem) => {
      // Checking a silent replica holds up a read, so one that is unfit is checked less often.
      this.#nextCheckAt = Date.now() + CHECK_EVERY_MS * (problem === undefined ? 1 : 5);
      const isUsable = problem === undefined;
      if (isUsable && !this.#wasUsable) this.#log.info('Heavy reads go to the replica');
      if (!isUsable && this.#wasUsable !== false) this.#log.warn({ reason: problem }, 'Heavy reads go to the primary');
      this.#wasUsable = isUsable;
      return isUsable;
    });
    return this.#check;
  }

  /** Has it checked again before the next read. */
  reportFailure(error: unknown): void {
    this.#log.warn({ reason: messageOf(error) }, 'A read failed on the replica');
    if (this.#nextCheckAt !== Infinity) this.#nextCheckAt = 0;
  }

  async close(): Promise<void> {
    await Promise.race([this.#pool.end(), sleep(ANSWER_MS, undefined, { ref: false })]);
  }

  /** A replica that has lost its primary believes that it is up to date, so the position and the time are the primary's. */
  async #findProblem(): Promise<string | undefined> {
    const primary = await this.#primary.query<{ position: string; now: string; secret: string }>(
      'SELECT pg_current_wal_flush_lsn() AS position, now()::text, link_secret AS secret FROM instance',
    );
    const { position, now, secret } = primary.rows[0] ?? {};
    const replica = await this.#pool.query<{ isStandby: boolean; secret: string; lagMs: number | null }>(
      `SELECT pg_is_in_recovery() AS "isStandby", link_secret AS secret,
              CASE WHEN pg_last_wal_replay_lsn() >= $1::pg_lsn THEN 0
                   ELSE 1000 * extract(epoch FROM $2::timestamptz - pg_last_xact_replay_timestamp()) END::float8 AS "lagMs"
       FROM instance`,
      [position, now],
    );
    const [state] = replica.rows;
    if (!state?.isStandby || state.secret !== secret) return 'It is not a standby of the database at DATABASE_URL.';
    if (state.lagMs === null || state.lagMs > this.#maxLagMs) return `It is over ${this.#maxLagMs / 1000} s behind.`;
    return undefined;
  }
}
