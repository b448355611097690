// Providers' limits as all the processes on one database share them. Only the database's clock is read.
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import type { Db } from '../db/client.ts';
import { firstRow, onlyRow, rows, sql } from '../db/sql.ts';
import type { LimitStore } from './limiter.ts';

const POLL_MS = 25;
const RENEW_MS = 10_000;
/** The slots of a process that was killed are free again after this long. */
const LEASE_END = sql`now() + interval '30 seconds'`;

/** The calls that join and leave a provider's queue in one statement. `ids` are those of the ones that join. */
interface Change {
  joining: number;
  leaving: number[];
  ids: Promise<number[]>;
  sent: boolean;
}

export class SharedLimits implements LimitStore {
  readonly #db: Db;
  readonly #changes = new Map<string, Change>();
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
    const arrival = this.#nextChange(provider);
    const place = arrival.joining++;
    const id = (await arrival.ids)[place] as number;
    // If renewing or releasing fails, the lease runs out, which is no reason to fail a call that was paid for.
    const renew = sql`update provider_call set expires_at = ${LEASE_END} where id = ${id}`;
    const renewal = setInterval(() => this.#db.$executeRaw(renew).catch(() => {}), RENEW_MS).unref();
    const release = async (): Promise<void> => {
      clearInterval(renewal);
      const departure = this.#nextChange(provider);
      departure.leaving.push(id);
      await departure.ids.catch(() => {});
    };
    try {
      let firstWaiting = await this.#nextPoll(provider, slots, 0);
      while (firstWaiting !== undefined && firstWaiting <= id) {
        signal?.throwIfAborted();
        firstWaiting = await this.#nextPoll(provider, slots, POLL_MS);
      }
      return release;
    } catch (error) {
      await release();
      throw error;
    }
  }

  /** Calls that come and go while one statement is under way share the next, or the database would set their pace. */
  #nextChange(provider: string): Change {
    const last = this.#changes.get(provider);
    if (last && !last.sent) return last;
    const send = async (): Promise<number[]> => {
      await last?.ids.catch(() => {});
      await nextTurn();
      change.sent = true;
      return this.#changeQueue(provider, change);
    };
    const change: Change = { joining: 0, leaving: [], ids: send(), sent: false };
    this.#changes.set(provider, change);
    return change;
  }

  /** The lock makes ids commit in order, so that no call appears later ahead of one that has begun. */
  async #changeQueue(provider: string, { joining, leaving }: Change): Promise<number[]> {
    const joined = await rows<{ id: number }>(
      this.#db,
      sql`with ended as (delete from provider_call where id = any (${leaving}::bigint[] || array(
            select id from provider_call where expires_at < now() for update skip locked)))
          insert into provider_call (provider, expires_at)
          select ${provider}, ${LEASE_END}
          from pg_advisory_xact_lock(hashtext(${provider})), generate_series(1, ${joining}::int) returning id`,
    );
    return joined.map(({ id }) => id);
  }

  /** The id of the first call for which there is no slot, if there is one. */
  async #firstWaiting(provider: string, slots: number): Promise<number | undefined> {
    const query = sql`select id from provider_call where provider = ${provider} and expires_at > now()
                      order by id offset ${slots} limit 1`;
    return (await firstRow<{ id: number }>(this.#db, query))?.id;
  }

  /** All of this process's waiting calls share one query, which starts after each of them has joined the queue. */
  #nextPoll(provider: string, slots: number, afterMs: number): Promise<number | undefined> {
    const poll =
      this.#polls.get(provider) ??
      sleep(afterMs).then(() => {
        this.#polls.delete(provider);
        return this.#firstWaiting(provider, slots);
      });
    this.#polls.set(provider, poll);
    return poll;
  }
}
