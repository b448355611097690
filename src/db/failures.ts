// Recognises failures of the database itself, such as a full disk, and says how to fix each.

/** These messages name no host, role or path, since any caller may read them. */
const MESSAGES = {
  DISK_FULL: "The database's disk is full. Free some space on it, then try again.",
  READ_ONLY: 'The database is read-only. Point DATABASE_URL at the primary, or allow writes on it.',
  TOO_MANY_CONNECTIONS:
    'The database has no connection to spare. Lower --pool-size, or raise max_connections or the connection limit.',
  OUT_OF_MEMORY: 'The database ran out of memory. Send less at once, or give it more memory.',
  CONNECTION_LOST: 'The connection to the database was lost or could not be made. Try again when it is running.',
  LOGIN_REFUSED: 'The database refused the login. Check the user and password in DATABASE_URL, and pg_hba.conf.',
  UNKNOWN_DATABASE: 'The database that DATABASE_URL names does not exist. Create it, or correct the name.',
  MISSING_PRIVILEGE: 'The database role lacks a privilege. The log names it.',
  TIMED_OUT: 'The database cancelled a statement. Check its statement_timeout and lock_timeout.',
} as const;

export type FailureReason = keyof typeof MESSAGES;
export type DatabaseFailure = { reason: FailureReason; message: string };

/** By SQLSTATE, or by the kind that Prisma's adapter gives a socket's error. */
const BY_CODE: Record<string, FailureReason> = {
  '53100': 'DISK_FULL',
  '25006': 'READ_ONLY',
  '53300': 'TOO_MANY_CONNECTIONS',
  '53200': 'OUT_OF_MEMORY',
  '57P01': 'CONNECTION_LOST',
  '57P02': 'CONNECTION_LOST',
  '57P03': 'CONNECTION_LOST',
  '57P05': 'CONNECTION_LOST',
  '25P03': 'CONNECTION_LOST',
  '08006': 'CONNECTION_LOST',
  DatabaseNotReachable: 'CONNECTION_LOST',
  ConnectionClosed: 'CONNECTION_LOST',
  SocketTimeout: 'CONNECTION_LOST',
  '28000': 'LOGIN_REFUSED',
  '28P01': 'LOGIN_REFUSED',
  '3D000': 'UNKNOWN_DATABASE',
  '42501': 'MISSING_PRIVILEGE',
  '57014': 'TIMED_OUT',
  '55P03': 'TIMED_OUT',
};

/** pg gives its own errors no code, and PgBouncer gives all of its errors the same one. */
const BY_MESSAGE: [RegExp, FailureReason][] = [
  [/^(Connection terminated|Client has encountered a connection error|timeout expired$)/, 'CONNECTION_LOST'],
  [/^connect E[A-Z]+ .*\.s\.PGSQL\.\d+$/, 'CONNECTION_LOST'],
  [
    /^(server conn crashed|server login has been failing|pgbouncer cannot connect|client_login_timeout)/,
    'CONNECTION_LOST',
  ],
  [/^(no more connections allowed|query_wait_timeout$)/, 'TOO_MANY_CONNECTIONS'],
  [/^(SASL:? |password authentication failed)/, 'LOGIN_REFUSED'],
  [/^no such database/, 'UNKNOWN_DATABASE'],
];

interface Wrapped {
  name?: string;
  code?: string;
  originalCode?: string;
  kind?: string;
  message?: string;
  cause?: unknown;
  meta?: { driverAdapterError?: unknown };
}

function reasonOf(error: unknown): FailureReason | undefined {
  if (typeof error !== 'object' || error === null) return undefined;
  const { name, code, originalCode, kind, message = '', cause, meta }: Wrapped = error;
  // Prisma passes on the socket errors that its adapter does not know, under their own codes.
  if (name === 'PrismaClientKnownRequestError' && /^E[A-Z_]+$/.test(code ?? '')) return 'CONNECTION_LOST';
  return (
    BY_CODE[originalCode ?? code ?? kind ?? ''] ??
    BY_MESSAGE.find(([pattern]) => pattern.test(message))?.[1] ??
    reasonOf(meta?.driverAdapterError ?? cause)
  );
}

/** Reads an error from pg or from Prisma. Undefined for any other error, and for a statement that is at fault. */
export function databaseFailure(error: unknown): DatabaseFailure | undefined {
  const reason = reasonOf(error);
  return reason && { reason, message: MESSAGES[reason] };
}

/** A sentence that tells users why a job failed, without revealing an unexpected error. */
export const causeOfFailure = (error: unknown): string =>
  databaseFailure(error)?.message ?? "The worker's log has the cause.";

/** Rethrows an error for an operator. A database failure gets its advice as well as Postgres's own message. */
export function throwExplained(error: unknown): never {
  const failure = databaseFailure(error);
  if (!failure || !(error instanceof Error)) throw error;
  throw new Error(`${failure.message} (${error.message.trim()})`, { cause: error });
}
