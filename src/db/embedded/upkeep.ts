// PGlite has no background processes, so nothing analyses, vacuums or trims the write-ahead log unless this does.
import type { PGlite } from '@electric-sql/pglite';

const IDLE_MS = 1_000;
/** Upkeep runs after this long even if the database is never idle. */
const OVERDUE_MS = 15_000;

/** Autovacuum's default shares of a table, with a higher floor. Counters are lost in a crash, so growth counts too. */
const NEXT_CHORE = `
  SELECT chore FROM (
    SELECT CASE
      WHEN n_dead_tup > 1000 + 0.2 * reltuples THEN 'VACUUM (ANALYZE) ' || relid::regclass
      WHEN n_mod_since_analyze > 500 + 0.1 * reltuples OR pg_relation_size(relid) / 8192 > 100 + 2 * relpages::bigint
        THEN 'ANALYZE ' || relid::regclass
    END AS chore
    FROM pg_stat_user_tables JOIN pg_class ON pg_class.oid = relid
    UNION ALL
    SELECT 'CHECKPOINT' FROM pg_control_checkpoint() WHERE pg_current_wal_lsn() - redo_lsn > 64 * 1024 * 1024
  ) chores WHERE chore IS NOT NULL LIMIT 1`;

/** Does one chore, so that clients never wait for more than one. Returns whether there was any. */
export async function doNextChore(backend: PGlite): Promise<boolean> {
  await backend.exec('SELECT pg_stat_force_next_flush()');
  const chore = (await backend.query<{ chore: string }>(NEXT_CHORE)).rows[0]?.chore;
  if (chore) await backend.exec(chore);
  return chore !== undefined;
}

/** Calls `work` after a pause in activity, and again for as long as it finds something to do. */
export class Upkeep {
  readonly #work: () => Promise<boolean>;
  #idle: NodeJS.Timeout | undefined;
  #overdue: NodeJS.Timeout | undefined;
  #stopped = false;

  constructor(work: () => Promise<boolean>) {
    this.#work = work;
  }

  noteActivity(): void {
    if (this.#stopped) return;
    this.#idle = this.#idle?.refresh() ?? setTimeout(() => this.#run(), IDLE_MS);
    this.#overdue ??= setTimeout(() => this.#run(), OVERDUE_MS);
  }

  stop(): void {
    this.#stopped = true;
    this.#clearTimers();
  }

  async #run(): Promise<void> {
    this.#clearTimers();
    while (!this.#stopped && (await this.#work())) await new Promise(setImmediate);
  }

  #clearTimers(): void {
    clearTimeout(this.#idle);
    clearTimeout(this.#overdue);
    this.#idle = this.#overdue = undefined;
  }
}
