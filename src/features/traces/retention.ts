import type { Db } from '../../db/client.ts';
import { type Sql, sql } from '../../db/sql.ts';
import type { Services } from '../../graphql/context.ts';
import type { JobHandlers } from '../../jobs/queue.ts';

const EVERY_MS = 600_000;
/** Little enough that the heartbeat, which this follows, is not held up. */
const TRACES_AT_ONCE = 2_000;

/** Logs whose spans never came, as when a sampler dropped them. Such a trace has no name, by which an index finds it. */
const ONLY_LOGS = sql`name = '' and start_time < now() - interval '1 day' and span_count = 0`;

const deleteTraces = (db: Db, condition: Sql): Promise<number> =>
  db.$executeRaw(sql`
    delete from trace where id = any (array(
      select old.id from project cross join lateral (
        select id from trace where project_id = project.id and ${condition}
        limit ${TRACES_AT_ONCE} for update skip locked
      ) old limit ${TRACES_AT_ONCE}))`);

/** Removes traces and their spans, and nothing else. Age counts from the last span's arrival: a client's clock can be wrong. */
export function retentionJobs({ db, rules: { traceRetentionDays: days } }: Services): JobHandlers {
  let nextAt = 0;
  return {
    async sweep() {
      if (Date.now() < nextAt) return;
      let deleted = await deleteTraces(db, ONLY_LOGS);
      if (days !== undefined)
        deleted += await deleteTraces(db, sql`updated_at < now() - ${days}::float8 * interval '1 day'`);
      if (deleted < TRACES_AT_ONCE) nextAt = Date.now() + EVERY_MS;
    },
  };
}
