// The first connection to a Postgres server.
import { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client, ClientConfig } from 'pg';
import { messageOf } from '../base/errors.ts';
import type { Logger } from '../base/log.ts';
import { databaseFailure } from './failures.ts';
import { missingPrivilege } from './privileges.ts';
import { findSchema, quoteName } from './schema.ts';

export interface Waiting {
  /** How long to wait for a server that is not ready. The default is not to wait. */
  waitForDatabaseMs?: number;
  /** Ends that wait. */
  signal?: AbortSignal;
}

const CONNECT_TIMEOUT_MS = 10_000;
const RETRY_MS = 500;
/** These are retried. They include DNS errors, because a container's name does not resolve until it runs. */
const NETWORK_ERRORS = /^(ECONNREFUSED|ECONNRESET|EPIPE|ETIMEDOUT|EHOSTUNREACH|ENETUNREACH|ENOTFOUND|EAI_AGAIN)$/;

/** Where the URL points, without its credentials. */
export function describeServer(databaseUrl: string, setting = 'DATABASE_URL'): string {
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
      `${setting} is not a Postgres URL. Write it as postgres://user:password@host:5432/database, ` +
        'with any of / ? # @ in the password percent-encoded.',
    );
  }
  return `${url.searchParams.get('host') ?? (url.host || 'localhost')}${url.pathname}`;
}

export const clientConfig = (connectionString: string): ClientConfig => ({
  connectionString,
  connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
  keepAlive: true,
  fallback_application_name: 'evalgraph',
});

function isRetryable(error: NodeJS.ErrnoException): boolean {
  const reason = databaseFailure(error)?.reason;
  return NETWORK_ERRORS.test(error.code ?? '') || reason === 'CONNECTION_LOST' || reason === 'TOO_MANY_CONNECTIONS';
}

function explain(error: NodeJS.ErrnoException, server: string, { user = '', database = '' }: Client): Error {
  if (error.code === '42501') {
    const grant = `GRANT CONNECT ON DATABASE ${quoteName(database)} TO ${quoteName(user)}`;
    return missingPrivilege(user, `connect to Postgres at ${server}`, [grant]);
  }
  const failure = databaseFailure(error);
  let advice = 'Check DATABASE_URL and that the server is running, or unset it to use the embedded database.';
  if (/CERT|UNABLE_TO_VERIFY/.test(error.code ?? '')) {
    advice =
      "Here sslmode=require verifies the server's certificate and name. Add sslrootcert=FILE to DATABASE_URL to " +
      'trust its authority, or use sslmode=no-verify to encrypt without verifying.';
  } else if (failure && failure.reason !== 'CONNECTION_LOST') {
    advice = failure.message;
  }
  return new Error(`Cannot connect to Postgres at ${server}: ${messageOf(error).replace(/\.$/, '')}. ${advice}`);
}

/** Connects once the server is ready, and returns the name of the schema for the tables. */
export async function waitForServer(
  databaseUrl: string,
  { waitForDatabaseMs = 0, signal }: Waiting,
  log: Logger,
): Promise<string> {
  const server = describeServer(databaseUrl);
  const pg = await import('pg');
  const deadline = Date.now() + waitForDatabaseMs;
  for (let logged: string | undefined; ; await sleep(RETRY_MS, undefined, { signal })) {
    signal?.throwIfAborted();
    const socket = new Socket();
    const hangUp = (): void => void socket.destroy(signal?.reason);
    let client: Client;
    try {
      // The constructor throws if it cannot read a certificate file that the URL names.
      client = new pg.Client({ ...clientConfig(databaseUrl), stream: () => socket }).on('error', () => {});
    } catch (error) {
      throw new Error(`DATABASE_URL cannot be used: ${messageOf(error)}`);
    }
    signal?.addEventListener('abort', hangUp);
    try {
      await client.connect();
      return await findSchema(client);
    } catch (thrown) {
      signal?.throwIfAborted();
      // A name with several addresses fails with one error for each, and no message of its own.
      const error: Error = thrown instanceof AggregateError ? thrown.errors[0] : thrown;
      if (!isRetryable(error) || Date.now() >= deadline) throw explain(error, server, client);
      const secondsLeft = Math.ceil((deadline - Date.now()) / 1000);
      if (error.message !== logged) log.warn({ server, reason: error.message, secondsLeft }, 'Waiting for Postgres');
      logged = error.message;
    } finally {
      signal?.removeEventListener('abort', hangUp);
      await client.end();
    }
  }
}
