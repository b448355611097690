import type { Database } from '../../db/client.ts';
import { rows, sql } from '../../db/sql.ts';
import type { Services } from '../../graphql/context.ts';
import { handle, type JobHandlers, jobType } from '../../jobs/queue.ts';
import { callJob, makeCalls } from './calls.ts';
import { checkMonitor } from './check.ts';

/** A monitor that is far behind gives its slot back after this long, and goes on in a new job. */
const LONGEST_JOB_MS = 5_000;

const queueOf = ({ id }: { id: number }): string => `monitor check ${id}`;
const checkJob = jobType<{ id: number }>('check_monitor', queueOf);
const jobFor = (id: number) => ({ payload: { id }, key: queueOf({ id }) });

/** A check that is lost here, by a crash between the two statements, is made up for by the next. */
async function queueDueChecks(db: Database): Promise<void> {
  const due = await rows<{ id: number }>(
    db,
    sql`update monitor set due_at = now() + least(60, (watch ->> 'quietSeconds')::int) * interval '1 second'
        where id = any (array(select id from monitor where not paused and due_at <= now() for no key update skip locked))
        returning id`,
  );
  await checkJob.enqueue(
    db,
    due.map(({ id }) => jobFor(id)),
  );
}

export function monitorJobs(services: Services): JobHandlers {
  const { db, rules, ownWork } = services;
  async function check({ id }: { id: number }): Promise<void> {
    const deadline = Date.now() + LONGEST_JOB_MS;
    while (await db.$transaction((tx) => checkMonitor(tx, id)))
      if (Date.now() > deadline) return checkJob.enqueue(db, [jobFor(id)]);
  }
  const waitingHandlers = handle(callJob, ({ id }, { signal }) => makeCalls(services, id, signal));
  // A single command checks nothing, but makes calls if it can, so that a test call needs no server.
  if (ownWork) return rules.webhooks ? { waitingHandlers } : {};
  return { handlers: handle(checkJob, check), waitingHandlers, sweep: () => queueDueChecks(db) };
}
