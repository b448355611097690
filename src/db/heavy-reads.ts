// Runs the reads whose cost grows with a project's traffic, so that they cannot hold up everything else.
import PQueue from 'p-queue';
import { ExpectedError, limitExceeded } from '../base/errors.ts';
import type { Database, Db } from './client.ts';
import { databaseFailure } from './failures.ts';
import { Prisma } from './generated/client.ts';
import type { Replica } from './replica.ts';

/**
 * Runs `work` in one read-only transaction, whose statements all see the same rows. It may be a few seconds behind,
 * and may be run twice. It must use only the `db` that it is given, start no other heavy read, and limit its rows,
 * because a transaction's rows are not metered.
 */
export type HeavyRead = <Result>(work: (db: Db) => Promise<Result>) => Promise<Result>;

export interface HeavyReadOptions {
  primary: Database;
  replica?: Replica;
  /** How many may run at once on the primary. */
  concurrency: number;
  timeoutMs?: number;
}

export const DEFAULT_HEAVY_READ_TIMEOUT_MS = 30_000;

/** Postgres ends a statement. Prisma ends a transaction between two, which is all that the embedded database allows. */
const isTimeout = (error: unknown): boolean =>
  databaseFailure(error)?.reason === 'TIMED_OUT' ||
  (error instanceof Prisma.PrismaClientKnownRequestError && error.code === 'P2028' && /expired/.test(error.message));

export function createHeavyRead(options: HeavyReadOptions): HeavyRead {
  const { primary, replica, timeoutMs = DEFAULT_HEAVY_READ_TIMEOUT_MS } = options;
  const limit = `${timeoutMs / 1000} s`;
  const onPrimary = new PQueue({ concurrency: options.concurrency });
  const onReplica = new PQueue({ concurrency: replica?.connections ?? 1 });

  async function read<Result>(db: Database, work: (db: Db) => Promise<Result>): Promise<Result> {
    try {
      return await db.$transaction(
        async (tx) => {
          await tx.$executeRaw`
            select set_config('transaction_read_only', 'on', true),
                   set_config('statement_timeout', ${String(timeoutMs)}, true)`;
          return work(tx);
        },
        { isolationLevel: 'RepeatableRead', timeout: timeoutMs },
      );
    } catch (error) {
      if (!isTimeout(error)) throw error;
      throw limitExceeded(
        `This read took more than ${limit}, which is the most. Narrow its time window or its filter.`,
      );
    }
  }

  function inTurn<Result>(queue: PQueue, run: () => Promise<Result>): Promise<Result> {
    const waiting = new AbortController();
    const busy = `This read waited ${limit} for other large reads to end. Try again, or narrow their time windows.`;
    const timer = setTimeout(() => waiting.abort(limitExceeded(busy)), timeoutMs);
    const start = (): Promise<Result> => {
      clearTimeout(timer);
      return run();
    };
    return queue.add(start, { signal: waiting.signal });
  }

  return async (work) => {
    if (replica && (await replica.isUsable())) {
      try {
        return await inTurn(onReplica, () => read(replica.db, work));
      } catch (error) {
        if (error instanceof ExpectedError) throw error;
        // It may have gone down, cancelled the read to replay a change, or not have the newest migration yet.
        replica.reportFailure(error);
      }
    }
    return inTurn(onPrimary, () => read(primary, work));
  };
}
