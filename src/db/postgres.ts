import { setTimeout as sleep } from 'node:timers/promises';
import type { ClientBase, ClientConfig, Pool, PoolConfig } from 'pg';
import { messageOf } from '../base/errors.ts';
import type { Logger } from '../base/log.ts';
import { startEmbedded } from './embedded/start.ts';
import { migrate } from './migrate.ts';

export type Postgres = { pool: Pool; embedded: boolean; close(): Promise<void> };
export type PostgresOptions = {
  databaseUrl?: string;
  dataDir: string;
  poolSize?: number;
  idleTransactionMs?: number;
  log: Logger;
};

const DEFAULT_POOL_SIZE = 10;
const CONNECT_TIMEOUT_MS = 10_000;
/** How long closing waits for connections that are still checked out. */
const CLOSE_GRACE_MS = 5_000;

/**
 * Opens a migrated database: the server at `databaseUrl`, or else an embedded one in `dataDir`.
 * The embedded one boots in a thread from the moment of the call, so load other modules before awaiting.
 */
export async function openPostgres(options: PostgresOptions): Promise<Postgres> {
  const { databaseUrl, dataDir, poolSize, idleTransactionMs, log } = options;
  const server = databaseUrl ? describeServer(databaseUrl) : undefined;
  const [embedded, pg] = await Promise.all([server ? undefined : startEmbedded(dataDir, log), import('pg')]);
  const address = embedded?.address ?? serverAddress(pg, databaseUrl);

  // Without a listener, a connection that breaks while it is checked out would end the process.
  const onClientError = (error: Error): void => log.warn({ reason: error.message }, 'Lost a database connection');
  const pool = new pg.Pool({
    ...address,
    max: poolSize ?? DEFAULT_POOL_SIZE,
    onConnect: async (client: ClientBase) => {
      client.on('error', onClientError);
      // Poolers refuse these as startup options. JIT compiling takes longer than the queries here that set it off.
      if (server) await client.query("SET TIME ZONE 'UTC'; SET jit = off");
      if (server && idleTransactionMs)
        await client.query(`SET idle_in_transaction_session_timeout = ${idleTransactionMs}`);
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
    if (server) await checkConnection(pool, server);
    await migrate(pool, log);
  } catch (error) {
    await close();
    throw error;
  }
  return { pool, embedded: !server, close };
}

/** Where the URL points, without its credentials. */
function describeServer(databaseUrl: string): string {
  // As pg does, allow a user with no host, which goes with a socket in `?host=`.
  const url = URL.parse(databaseUrl) ?? URL.parse(databaseUrl.replace('@/', '@localhost/'));
  // An @ after the host means that an unescaped character cut the password short, and part of it would be shown.
  if (
    !url ||
    !/^postgres(ql)?:\/\//i.test(databaseUrl) ||
    /@/.test(url.pathname + url.hash) ||
    /^[^=]*@/.test(url.search)
  ) {
    throw new Error(
      'DATABASE_URL is not a Postgres URL. Write it as postgres://user:password@host:5432/database, ' +
        'with any of / ? # @ in the password percent-encoded.',
    );
  }
  return `${url.searchParams.get('host') ?? (url.host || 'localhost')}${url.pathname}`;
}

function serverAddress(pg: typeof import('pg'), connectionString: string | undefined): PoolConfig {
  // Given to the pool, the timeout would also fail a query that is only waiting for a free connection.
  class Client extends pg.Client {
    constructor(config?: ClientConfig) {
      super({ ...config, connectionTimeoutMillis: CONNECT_TIMEOUT_MS });
    }
  }
  return { connectionString, Client, keepAlive: true, fallback_application_name: 'evalgraph' };
}

async function checkConnection(pool: Pool, server: string): Promise<void> {
  try {
    (await pool.connect()).release();
  } catch (error) {
    // A name with several addresses fails with one error for each, and no message of its own.
    const reason = messageOf(error instanceof AggregateError ? error.errors[0] : error);
    throw new Error(
      `Cannot connect to Postgres at ${server}: ${reason}. ` +
        'Check DATABASE_URL and that the server is running, or unset it to use the embedded database.',
    );
  }
}
