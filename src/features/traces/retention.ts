// Removes traces and their spans, and nothing else. Age counts from the last span's arrival: a client's clock can be wrong.
import { messageOf } from '../../base/errors.ts';
import type { Database, Db } from '../../db/client.ts';
import { databaseFailure } from '../../db/failures.ts';
import { onlyRow, rows, type Sql, sql } from '../../db/sql.ts';
import type { Services } from '../../graphql/context.ts';
import type { JobHandlers } from '../../jobs/queue.ts';
import { deleteTraces } from './delete-traces.ts';
import { dropPartition, openPartition, type Partition, readSpanTable, type SpanTable, sizesOf } from './partitions.ts';

const EVERY_MS = 600_000;
/** Little enough that the heartbeat, which this follows, is not held up. */
const TRACES_AT_ONCE = 2_000;
/** Every partition adds to the time that planning a query takes, so their number is bounded. */
const PARTITIONS_KEPT = 30;
/** With no retention, a partition is closed at this size, and this share of all. That makes about 30 for a terabyte. */
const FULL = { bytes: 2 ** 30, share: 0.2 };

/** Logs whose spans never came, as when a sampler dropped them. Such a trace has no name, by which an index finds it. */
const ONLY_LOGS = sql`name = '' and start_time < now() - interval '1 day' and span_count = 0`;

/** For how many days a partition takes new traces. */
const periodOf = (days: number): number => Math.ceil(days / PARTITIONS_KEPT);

/** How many days ago the last trace that began in it came of age. Negative until then. */
const daysPastAge = ({ today }: SpanTable, { closedDay = Infinity }: Partition, days: number): number =>
  today - closedDay - days;

/** Marks the newest trace that stays of each session, so that what is left is not scored as if it were the whole. */
function removeTraces(db: Database, condition: Sql, days?: number): Promise<number> {
  return db.$transaction(async (tx) => {
    const old = await rows<{ id: number }>(
      tx,
      sql`select old.* from project cross join lateral (
            select id from trace where project_id = project.id and ${condition}
            limit ${TRACES_AT_ONCE} for update skip locked
          ) old limit ${TRACES_AT_ONCE}`,
    );
    if (old.length === 0) return 0;
    const ids = old.map(({ id }) => id);
    await tx.$executeRaw(sql`
      update trace set session_incomplete = true where not session_incomplete and id = any (array(
        select newest.id from (
          select distinct project_id, session_id from trace where id = any (${ids}::bigint[]) and session_id is not null
        ) cut cross join lateral (
          select id from trace where (project_id, session_id) = (cut.project_id, cut.session_id) and not (${condition})
          order by start_time desc limit 1
        ) newest))`);
    await deleteTraces(tx, ids, days === undefined ? [] : await soonDropped(tx, days));
    return ids.length;
  });
}

/** The partitions that are within a period of being dropped. */
async function soonDropped(tx: Db, days: number): Promise<Partition[]> {
  // Otherwise another process could move these traces' spans out of a partition, and nothing would remove them.
  await tx.$executeRaw`lock table only span in access share mode`;
  const table = await readSpanTable(tx);
  return table.partitions.filter(
    (partition) => table.isOwner && daysPastAge(table, partition, days) >= -periodOf(days),
  );
}

/** Deletes the spans of removed traces among the next few ids. Gives the last id read, or null at the end. */
async function deleteLeftSpans(db: Db, { firstId, endId }: Partition, afterId = firstId): Promise<number | null> {
  const { lastId } = await onlyRow<{ lastId: number | null }>(
    db,
    sql`with next as (
          select trace_row_id as id from span where trace_row_id > ${afterId} and trace_row_id < ${endId}
          order by 1 limit ${5 * TRACES_AT_ONCE}),
        deleted as (
          delete from span where trace_row_id > ${afterId} and trace_row_id < ${endId} and trace_row_id = any (array(
            select distinct id from next where (select true from trace where trace.id = next.id) is null)))
        select max(id) as last_id from next`,
  );
  return lastId;
}

async function needsNewPartition(db: Db, table: SpanTable, days: number | undefined): Promise<boolean> {
  const open = table.partitions.find(({ firstId, endId }) => table.lastId >= firstId && table.lastId < endId);
  if (!open) return true;
  const age = Math.floor(table.today) - open.openedDay;
  if (table.lastId === open.firstId || age < 1) return false;
  if (days !== undefined) return age >= periodOf(days);
  const sizes = await sizesOf(db, table);
  const total = sizes.reduce((sum, bytes) => sum + bytes);
  return (sizes[table.partitions.indexOf(open)] ?? 0) >= Math.max(FULL.bytes, FULL.share * total);
}

export function retentionJobs({ db, log, rules: { traceRetentionDays: days } }: Services): JobHandlers {
  let nextAt = 0;
  let nextOpeningAt = 0;
  /** How far the spans have been cleared from each partition that could not be dropped in this round. */
  const clearedTo = new Map<string, number>();

  /** A backup or a long read may be in the way. Nothing depends on the change, so it can wait for the next round. */
  function postpone(error: unknown): false {
    const level = databaseFailure(error)?.reason === 'TIMED_OUT' ? 'info' : 'warn';
    log[level]({ reason: messageOf(error) }, 'A change to the partitions of spans was put off');
    return false;
  }

  /** Gives whether there is more to do at once. */
  async function freeOldPartitions(table: SpanTable, days: number): Promise<boolean> {
    for (const partition of table.partitions) {
      const { name } = partition;
      const pastAge = daysPastAge(table, partition, days);
      if (pastAge < 0) break;
      if (table.isOwner && !clearedTo.has(name) && (await dropPartition(db, partition).catch(postpone))) {
        log.info({ partition: name }, 'Dropped a partition of old spans');
        return true;
      }
      if (pastAge > periodOf(days) && clearedTo.get(name) !== partition.endId) {
        clearedTo.set(name, (await deleteLeftSpans(db, partition, clearedTo.get(name))) ?? partition.endId);
        return true;
      }
      clearedTo.set(name, clearedTo.get(name) ?? partition.firstId);
    }
    return false;
  }

  return {
    async sweep() {
      if (Date.now() < nextAt) return;
      let deleted = await removeTraces(db, ONLY_LOGS);
      if (days !== undefined)
        deleted += await removeTraces(db, sql`updated_at < now() - ${days}::float8 * interval '1 day'`, days);
      const table = await readSpanTable(db);
      if (table.isOwner && Date.now() >= nextOpeningAt && (await needsNewPartition(db, table, days))) {
        nextOpeningAt = Date.now() + EVERY_MS;
        await openPartition(db, Math.floor(table.today)).catch(postpone);
      }
      if (deleted >= TRACES_AT_ONCE || (days !== undefined && (await freeOldPartitions(table, days)))) return;
      clearedTo.clear();
      nextAt = Date.now() + EVERY_MS;
    },
  };
}
