// The traces that wait to be indexed. Ingest adds one row for many, which costs it next to nothing.
import { piecesOf } from '../../../base/lists.ts';
import type { Db } from '../../../db/client.ts';
import { onlyRow, recordSet, rows, sql } from '../../../db/sql.ts';

const TRACES_PER_ROW = 200;
const TRACES_AT_ONCE = 400;
const BURST = { traces: 200, seconds: 2, longestWaitSeconds: 30 };

/** Call it in the transaction that changes the traces. */
export async function addToBacklog(tx: Db, projectId: number, ids: number[]): Promise<void> {
  if (ids.length === 0) return;
  const pieces = piecesOf(ids, TRACES_PER_ROW).map((some) => ({ ids: some }));
  await tx.$executeRaw`
    insert into search_backlog (project_id, trace_row_ids) select ${projectId}, ids from ${recordSet(pieces, 'r', 'ids bigint[]')}`;
}

/** The newest come first, so that new traces do not wait for those that an upgrade left. */
export async function nextInBacklog(db: Db): Promise<{ entryIds: number[]; traceIds: number[] }> {
  const entries = await rows<{ id: number; traceIds: number[] }>(
    db,
    sql`select id, trace_row_ids as trace_ids from (
          select *, sum(cardinality(trace_row_ids)) over (order by id desc) - cardinality(trace_row_ids) as before
          from (select * from search_backlog order by id desc limit ${TRACES_AT_ONCE}) newest) counted
        where before < ${TRACES_AT_ONCE}`,
  );
  return { entryIds: entries.map(({ id }) => id), traceIds: [...new Set(entries.flatMap(({ traceIds }) => traceIds))] };
}

export async function removeFromBacklog(tx: Db, entryIds: number[]): Promise<void> {
  await tx.$executeRaw`delete from search_backlog where id = any (${entryIds}::bigint[])`;
}

/** Indexing competes with ingest for the database, so it lets a burst pass, unless that goes on for long. */
export async function isBurstPassing(db: Db): Promise<boolean> {
  const { passing } = await onlyRow<{ passing: boolean | null }>(
    db,
    sql`select sum(cardinality(trace_row_ids)) >= ${BURST.traces} and
               (select queued_at from search_backlog order by id limit 1) > now() - make_interval(secs => ${BURST.longestWaitSeconds}) as passing
        from (select * from search_backlog order by id desc limit ${BURST.traces}) newest
        where queued_at > now() - make_interval(secs => ${BURST.seconds})`,
  );
  return passing ?? false;
}

export type Backlog = { pendingTraces: number; pendingSince: Date | null };

export const backlogOf = (db: Db, projectId: number): Promise<Backlog> =>
  onlyRow(
    db,
    sql`select coalesce(sum(cardinality(trace_row_ids)), 0)::int as pending_traces, min(queued_at) as pending_since
        from search_backlog where project_id = ${projectId}`,
  );
