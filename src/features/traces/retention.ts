import type { Services } from '../../graphql/context.ts';
import type { JobHandlers } from '../../jobs/queue.ts';

const EVERY_MS = 600_000;
/** Little enough that the heartbeat, which this follows, is not held up. */
const TRACES_AT_ONCE = 2_000;

/** Removes traces and their spans, and nothing else. Age counts from the last span's arrival: a client's clock can be wrong. */
export function retentionJobs({ db, rules: { traceRetentionDays: days } }: Services): JobHandlers {
  let nextAt = 0;
  return {
    async sweep() {
      if (days === undefined || Date.now() < nextAt) return;
      const deleted = await db.$executeRaw`
        delete from trace where id = any (array(
          select old.id from project cross join lateral (
            select id from trace where project_id = project.id and updated_at < now() - ${days}::float8 * interval '1 day'
            limit ${TRACES_AT_ONCE} for update skip locked
          ) old limit ${TRACES_AT_ONCE}))`;
      if (deleted < TRACES_AT_ONCE) nextAt = Date.now() + EVERY_MS;
    },
  };
}
