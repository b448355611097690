// Stale marks. A mark commits with the change that it stands for, and goes only when its blocks are made again.
import type { Db } from '../../../db/client.ts';
import { rows, type Sql, sql } from '../../../db/sql.ts';
import { blockAround, QUARTER, type Range, timestamps } from './ranges.ts';

/** A quarter is left alone until it has ended and most of its spans and scores have come. */
const SETTLED = sql`start_time < now() - (${QUARTER}::int + 1) * interval '1 minute'`;

/** Every reader goes through the marks, so those of a quarter that is still busy are merged once they are this many. */
const MAX_REPEATS = 100;

const quartersOf = (found: { startTime: Date }[]): Range[] =>
  found.map(({ startTime }) => blockAround(startTime.getTime(), QUARTER));

/** Where the traces of scores' marks are now. One that has not come marks its own quarter when it does. */
const scoredQuarters = (projectId: number, marks: Sql): Sql =>
  sql`select quarter_hour_of(scored.start_time) as start_time
      from (select distinct unnest(trace_ids) as trace_id from ${marks}) named cross join lateral (
        select start_time from trace where (project_id, trace_id) = (${projectId}, named.trace_id) limit 1) scored`;

export async function staleQuarters(db: Db, projectId: number, { from, to }: Range): Promise<Range[]> {
  const bounds = timestamps([blockAround(from, QUARTER).from, to]);
  const found = await rows<{ startTime: Date }>(
    db,
    sql`select distinct start_time from (
          select start_time from stale_mark where project_id = ${projectId}
          union all ${scoredQuarters(projectId, sql`stale_mark where project_id = ${projectId} and start_time is null`)}) marked
        where start_time >= (${bounds})[1] and start_time < (${bounds})[2]`,
  );
  return quartersOf(found);
}

/** Turns scores' marks into marks of quarters, and leaves one for each quarter that has not settled. */
export async function mergeMarks(tx: Db, projectId: number): Promise<void> {
  await tx.$executeRaw`
    with taken as (
      delete from stale_mark where project_id = ${projectId} and (start_time is null or not ${SETTLED}) returning *)
    insert into stale_mark (project_id, start_time) select ${projectId}::int, start_time from (
      select start_time from taken where start_time is not null union ${scoredQuarters(projectId, sql`taken`)}) merged`;
}

/** The newest first, since they are asked about most. */
export async function dueQuarters(db: Db, projectId: number, limit: number): Promise<Range[]> {
  const due = sql`select distinct start_time from stale_mark where project_id = ${projectId} and ${SETTLED}
    order by start_time desc limit ${limit}`;
  return quartersOf(await rows(db, due));
}

/** Call it before reading the quarters' traces. A change that commits later keeps its mark. */
export async function takeMarks(tx: Db, projectId: number, quarters: Range[]): Promise<void> {
  await tx.$executeRaw`
    delete from stale_mark where project_id = ${projectId} and start_time = any (${timestamps(quarters.map(({ from }) => from))})`;
}

export async function projectsWithDueMarks(db: Db): Promise<number[]> {
  const found = await rows<{ projectId: number }>(
    db,
    sql`select project_id from stale_mark group by project_id
        having bool_or(start_time is null or ${SETTLED}) or count(*) > count(distinct start_time) + ${MAX_REPEATS}`,
  );
  return found.map(({ projectId }) => projectId);
}
