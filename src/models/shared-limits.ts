// Providers' limits as all the processes on one database share them. Only the database's clock is read.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Db } from '../db/client.ts';
import { firstRow, onlyRow, sql } from '../db/sql.ts';
import type { LimitStore } from './limiter.ts';

const POLL_MS = 25;
const RENEW_MS = 10_000;
/** The slots of a process that was killed are free again after this long. */
const LEASE_END = sql`now() + interval '30 seconds'`;

export class SharedLimits implements LimitStore {
  readonly #db: Db;
  readonly #polls = new Map<string, Promise<number | undefined>>();

  constructor(db: Db) {
    this.#db = db;
  }

  async spend(allowance: string, refillMs: number): Promise<number> {
    const refill = sql`${refillMs}::float8 * interval '1 millisecond'`;
    const { ms } = await onlyRow<{ ms: number }>(
      this.#db,
      sql`insert into rate_allowance (name, full_at) values (${allowance}, clock_timestamp() + ${refill})
          on conflict (name) do update set full_at = greatest(rate_allowance.full_at, clock_timestamp()) + ${refill}
          returning extract(epoch from full_at - clock_timestamp())::float8 * 1000 as ms`,
    );
    return ms;
  }

  /** Calls queue in the order of their ids, so a busy process cannot starve another. */
  async takeSlot(provider: string, slots: number, signal: AbortSignal | undefined): Promise<() => Promise<void>> {
    const id = await this.#joinQueue(provider);
    // If renewing or releasing fails, the lease runs out, which is no reason to fail a call that was paid for.
    const renew = sql`update provider_call set expires_at = ${LEASE_END} where id = ${id}`;
    const renewal = setInterval(() => this.#db.$executeRaw(renew).catch(() => {}), RENEW_MS).unref();
    const release = async (): Promise<void> => {
      clearInterval(renewal);
      await this.#db.$executeRaw`delete from provider_call where id = ${id}`.catch(() => {});
    };
    try {
      let firstWaiting = await this.#firstWaiting(provider, slots);
      while (firstWaiting !== undefined && firstWaiting <= id) {
        signal?.throwIfAborted();
        firstWaiting = await this.#nextPoll(provider, slots);
      }
      return release;
    } catch (error) {
      await release();
      throw error;
    }
  }

  /** The lock makes ids commit in order, so that no call appears later ahead of one that has begun. */
  async #joinQueue(provider: string): Promise<number> {
    const { id } = await onlyRow<{ id: number }>(
      this.#db,
      sql`with expired as (delete from provider_call where id in (
            select id from provider_call where expires_at < now() for update skip locked))
          insert into provider_call (provider, expires_at)
          select ${provider}, ${LEASE_END} from pg_advisory_xact_lock(hashtext(${provider})) returning id`,
    );
    return id;
  }

  /** The id of the first call for which there is no slot, if there is one. */
  async #firstWaiting(provider: string, slots: number): Promise<number | undefined> {
    const query = sql`select id from provider_call where provider = ${provider} and expires_at > now()
                      order by id offset ${slots} limit 1`;
    return (await firstRow<{ id: number }>(this.#db, query))?.id;
  }

  /** All of this process's waiting calls share one query, which starts after each of them has joined the queue. */
  #nextPoll(provider: string, slots: number): Promise<number | undefined> {
    const poll =
      this.#polls.get(provider) ??
      sleep(POLL_MS).then(() => {
        this.#polls.delete(provider);
        return this.#firstWaiting(provider, slots);
      });
    this.#polls.set(provider, poll);
    return poll;
  }
}
