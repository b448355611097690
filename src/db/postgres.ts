import { setTimeout as sleep } from 'node:timers/promises';
import type { ClientBase, Pool, PoolConfig } from 'pg';
import type { Logger } from '../base/log.ts';
import { clientConfig, type Waiting, waitForServer } from './connect.ts';
import { startEmbedded } from './embedded/start.ts';
import { throwExplained } from './failures.ts';
import { migrate, tableNames } from './migrate.ts';
import { ensureSearchPath } from './schema.ts';

export type Postgres = { pool: Pool; schema: string; embedded: boolean; close(): Promise<void> };
export type PostgresOptions = Waiting & {
  databaseUrl?: string;
  dataDir: string;
  poolSize?: number;
  idleTransactionMs?: number;
  log: Logger;
};

const DEFAULT_POOL_SIZE = 10;
/** How long closing waits for connections that are still checked out. */
const CLOSE_GRACE_MS = 5_000;

/**
 * Opens a migrated database: the server at `databaseUrl`, or else an embedded one in `dataDir`.
 * The embedded one boots in a thread from the moment of the call, so load other modules before awaiting.
 */
export async function openPostgres(options: PostgresOptions): Promise<Postgres> {
  const { databaseUrl, dataDir, poolSize, idleTransactionMs, log } = options;
  const [embedded, pg] = await Promise.all([databaseUrl ? undefined : startEmbedded(dataDir, log), import('pg')]);
  const schema = databaseUrl ? await waitForServer(databaseUrl, options, log) : 'public';
  const tables = tableNames();

  // Without a listener, a connection that breaks while it is checked out would end the process.
  const onClientError = (error: Error): void => log.warn({ reason: error.message }, 'Lost a database connection');
  const pool = new pg.Pool({
    ...(databaseUrl ? serverAddress(pg, databaseUrl) : embedded?.address),
    max: poolSize ?? DEFAULT_POOL_SIZE,
    onConnect: async (client: ClientBase) => {
      client.on('error', onClientError);
      if (embedded) return;
      // Poolers refuse these as startup options. JIT compiling takes longer than the queries here that set it off.
      await client.query("SET TIME ZONE 'UTC'; SET jit = off");
      if (idleTransactionMs) await client.query(`SET idle_in_transaction_session_timeout = ${idleTransactionMs}`);
      await ensureSearchPath(client, schema, tables);
    },
  });
  pool.on('error', () => log.debug('Dropped an idle database connection'));
  pool.on('connect', () => log.debug('Opened a database connection'));

  const shutDown = async (): Promise<void> => {
    await Promise.race([pool.end(), sleep(CLOSE_GRACE_MS, undefined, { ref: false })]);
    await embedded?.stop();
  };
  let closing: Promise<void> | undefined;
  const close = (): Promise<void> => (closing ??= shutDown());

  try {
    await migrate(pool, schema, log);
  } catch (error) {
    await close();
    throwExplained(error);
  }
  return { pool, schema, embedded: !databaseUrl, close };
}

function serverAddress(pg: typeof import('pg'), databaseUrl: string): PoolConfig {
  // Given to the pool, the timeout for connecting would also fail a query that is only waiting for a free connection.
  class Client extends pg.Client {
    constructor() {
      super(clientConfig(databaseUrl));
    }
  }
  return { Client };
}
