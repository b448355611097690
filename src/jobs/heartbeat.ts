import type { Db } from '../db/client.ts';
import { unlockJobs } from '../db/queue-tables.ts';
import { rows, sql } from '../db/sql.ts';

export const HEARTBEAT_MS = 2_000;
/** graphile-worker by itself frees a dead worker's jobs only after four hours. */
const deadline = sql`now() - interval '12 seconds'`;

export async function beat(db: Db, workerId: string, abilities: string[]): Promise<void> {
  await db.$executeRaw`
    insert into worker (id, abilities, seen_at) values (${workerId}, ${abilities}::text[], now())
    on conflict (id) do update set abilities = excluded.abilities, seen_at = excluded.seen_at`;
}

export async function freeJobsOfDeadWorkers(db: Db, deadBefore = deadline): Promise<void> {
  await db.$executeRaw`delete from worker where seen_at < ${deadBefore}`;
  await db.$executeRaw`
    select graphile_worker.force_unlock_workers(array_agg(distinct locked_by)) from graphile_worker.jobs
    where locked_at < ${deadBefore} and locked_by not in (select id from worker)
    having count(*) > 0`;
}

/** Frees jobs that a live worker has locked but never received, because its connection broke during the fetch. */
export async function freeJobsNotRunning(db: Db, workerId: string, running: string[]): Promise<void> {
  const lost = await rows<{ id: string }>(
    db,
    sql`select id::text from graphile_worker.jobs
        where locked_by = ${workerId} and locked_at < ${deadline} and id <> all (${running}::bigint[])`,
  );
  const ids = lost.map(({ id }) => id);
  if (ids.length > 0) await unlockJobs(db, workerId, ids);
}

/**
 * A running job that is replaced by its key loses its remaining attempts, and would count as abandoned if it then failed
 * or its worker died. Using them all up by failing takes days.
 */
export async function removeReplacedJobs(db: Db): Promise<void> {
  await db.$executeRaw`
    select count(*) from graphile_worker.complete_jobs(array(
      select id from graphile_worker.jobs
      where attempts >= max_attempts and key is null and locked_at is null and created_at > now() - interval '1 day'))`;
}

/** Treats every worker as dead. Call it only when no other can be running, as on the embedded database. */
export const freeAllJobs = (db: Db): Promise<void> => freeJobsOfDeadWorkers(db, sql`'infinity'`);

export async function abilitiesOfLiveWorkers(db: Db): Promise<Set<string>> {
  const found = await rows<{ ability: string }>(
    db,
    sql`select distinct unnest(abilities) as ability from worker where seen_at >= ${deadline}`,
  );
  return new Set(found.map(({ ability }) => ability));
}
