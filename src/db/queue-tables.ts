// The only code that touches graphile-worker's private tables, for two things that its public interface cannot do.
// Its version is pinned for this reason; test/db/jobs.test.ts checks both against the library.
import type { ClientBase } from 'pg';
import type { Db } from './client.ts';

/**
 * Unlocks single jobs, and the named queues that they hold. The public `force_unlock_workers` would also unlock the jobs
 * that the worker is running.
 */
export async function unlockJobs(db: Db, workerId: string, jobIds: string[]): Promise<void> {
  await db.$executeRaw`
    with unlocked as (
      update graphile_worker._private_jobs set locked_by = null, locked_at = null
      where locked_by = ${workerId} and id = any (${jobIds}::bigint[]) returning job_queue_id)
    update graphile_worker._private_job_queues set locked_by = null, locked_at = null
    where locked_by = ${workerId} and id in (select job_queue_id from unlocked)`;
}

/** Queues every job of one database in another. The public `jobs` view has no payloads. */
export async function copyJobs(from: ClientBase, to: ClientBase): Promise<void> {
  const { rows } = await from.query<{ spec: string }>(`
    select (task_identifier, payload, job.queue_name, job.run_at, null, job.key, job.priority,
            array(select jsonb_object_keys(job.flags)))::graphile_worker.job_spec::text as spec
    from graphile_worker.jobs job join graphile_worker._private_jobs using (id) order by id`);
  const specs = rows.map(({ spec }) => spec);
  await to.query('select count(*) from graphile_worker.add_jobs($1::text[]::graphile_worker.job_spec[])', [specs]);
}
