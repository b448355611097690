import { PrismaPg } from '@prisma/adapter-pg';
import type pg from 'pg';
import { Prisma, PrismaClient } from './generated/client.ts';
import { restoringPool } from './large-parameters.ts';
import { meteringPool } from './metered-reads.ts';

export type * from './generated/client.ts';
export type Database = PrismaClient;
/** The database, or a transaction on it. */
export type Db = Prisma.TransactionClient;

const HOUR_MS = 3_600_000;

export function createDatabase(pool: pg.Pool, schema = 'public'): Database {
  // An import is one transaction however large its file, and writers queue behind it.
  const transactionOptions = { maxWait: HOUR_MS, timeout: 24 * HOUR_MS };
  const adapter = new PrismaPg(meteringPool(restoringPool(pool)), { schema });
  // Any other error format captures a stack trace for every query.
  return new PrismaClient({ adapter, transactionOptions, errorFormat: 'minimal' });
}

export const isUniqueViolation = (error: unknown): boolean =>
  error instanceof Prisma.PrismaClientKnownRequestError && error.code === 'P2002';

/** A value for a nullable JSON column: undefined leaves it alone, and null clears it. */
export const jsonColumn = (value: unknown): Prisma.InputJsonValue | typeof Prisma.DbNull | undefined =>
  value === null ? Prisma.DbNull : (value as Prisma.InputJsonValue | undefined);

/** Does the work in a transaction and then undoes it. */
export async function rolledBack<Result>(db: Database, work: (tx: Db) => Promise<Result>): Promise<Result> {
  const undo = new Error('rolled back on purpose');
  let result: Result | undefined;
  await db
    .$transaction(async (tx) => {
      result = await work(tx);
      throw undo;
    })
    .catch((error: unknown) => {
      if (error !== undo) throw error;
    });
  return result as Result;
}
