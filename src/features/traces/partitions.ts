// The table `span` has a partition for each period in which traces were first seen.
//
// A trace's id says which: opening a partition moves the sequence of ids to the start of its range, which is its day
// times 2^36. So a trace's spans stay together, a lookup by the trace's id reads one partition, and until the next one
// is opened the current one just goes on filling.
import type { Database, Db } from '../../db/client.ts';
import { quoteName } from '../../db/schema.ts';
import { onlyRow, raw, rows, type Sql, sql } from '../../db/sql.ts';

export const IDS_PER_PARTITION = 2 ** 36;
const DAY_MS = 86_400_000;

/** Ingest queues behind a lock that is being waited for, so this is how long each one can hold it up. */
const LOCK_TIMEOUT = '250ms';
/** For locks that hold up no reader or writer. Autovacuum gives way only after a second. */
const VACUUM_LOCK_TIMEOUT = '1500ms';
/** Spans are moved while ingest waits, so a partition with more than this still in use is not dropped yet. */
const MOST_MOVED = { spans: 5_000, bytes: 16 * 2 ** 20 };

/** Days are counted from 1970, in UTC, by the database's clock. */
export interface Partition {
  name: string;
  firstId: number;
  /** One past its last id. */
  endId: number;
  openedDay: number;
  /** Undefined while new traces go to it. */
  closedDay?: number;
}

export interface SpanTable {
  schema: string;
  sequence: string;
  /** The id that the newest trace was given, or 0. */
  lastId: number;
  /** With its fraction. */
  today: number;
  /** Only an owner can open and drop partitions. */
  isOwner: boolean;
  /** Oldest first, and without the default one. */
  partitions: Partition[];
}

const nameOf = (day: number): string => `span_${new Date(day * DAY_MS).toISOString().slice(0, 10).replaceAll('-', '')}`;
const dayOf = (name: string): number => Date.parse(name.replace(/^span_(....)(..)(..)$/, '$1-$2-$3')) / DAY_MS;
const tableNamed = ({ schema }: SpanTable, name: string): Sql => raw(`${quoteName(schema)}.${name}`);

export async function readSpanTable(db: Db): Promise<SpanTable> {
  const { names, ...table } = await onlyRow<Omit<SpanTable, 'partitions'> & { names: string[] }>(
    db,
    sql`select nspname::text as schema, sequence, coalesce(pg_sequence_last_value(sequence::regclass), 0) as last_id,
               (extract(epoch from now()) / 86400)::float8 as today,
               pg_has_role(relowner, 'USAGE') and has_schema_privilege(relnamespace, 'CREATE') as is_owner,
               array(select relname::text from pg_inherits join pg_class child on child.oid = inhrelid
                     where inhparent = 'span'::regclass and relname ~ '^span_[0-9]{8}$' order by 1) as names
        from pg_class join pg_namespace on pg_namespace.oid = relnamespace, pg_get_serial_sequence('trace', 'id') sequence
        where pg_class.oid = 'span'::regclass`,
  );
  const days = names.map(dayOf);
  const currentDay = Math.floor(table.lastId / IDS_PER_PARTITION);
  const partitions = days.map((day, at) => ({
    name: nameOf(day),
    firstId: day * IDS_PER_PARTITION,
    endId: (day + 1) * IDS_PER_PARTITION,
    openedDay: day,
    closedDay: day < currentDay ? (days[at + 1] ?? currentDay) : undefined,
  }));
  return { ...table, partitions };
}

/** The bytes on disk of each partition. */
export async function sizesOf(db: Db, table: SpanTable): Promise<number[]> {
  const found = await rows<{ bytes: number }>(
    db,
    sql`select coalesce(pg_total_relation_size(to_regclass(format('%I.%I', ${table.schema}::text, name))), 0) as bytes
        from unnest(${table.partitions.map(({ name }) => name)}::text[]) with ordinality listed (name, place) order by place`,
  );
  return found.map(({ bytes }) => bytes);
}

/** Lets one process at a time change the partitions. It gives them as they are then, since another may have come first. */
async function beginChange(tx: Db, alsoLock?: Partition): Promise<SpanTable> {
  await tx.$executeRaw`select set_config('lock_timeout', ${VACUUM_LOCK_TIMEOUT}, true)`;
  await tx.$executeRaw`lock table only span, span_default in share update exclusive mode`;
  const table = await readSpanTable(tx);
  if (alsoLock && table.partitions.some(({ name }) => name === alsoLock.name))
    await tx.$executeRaw(sql`lock table ${tableNamed(table, alsoLock.name)} in share update exclusive mode`);
  await tx.$executeRaw`select set_config('lock_timeout', ${LOCK_TIMEOUT}, true)`;
  return table;
}

/** For a transaction that makes traces before it writes spans, so that it takes its locks in `openPartition`'s order. */
export async function holdOffNewPartition(tx: Db): Promise<void> {
  await tx.$executeRaw`lock table only span in row exclusive mode`;
}

/** Sends new traces to a partition for this day, unless they go to that or a later one already. */
export function openPartition(db: Database, day: number): Promise<void> {
  const firstId = day * IDS_PER_PARTITION;
  const endId = firstId + IDS_PER_PARTITION;
  return db.$transaction(async (tx) => {
    const table = await beginChange(tx);
    if (table.lastId >= firstId || !Number.isSafeInteger(endId)) return;
    const partition = tableNamed(table, nameOf(day));
    await tx.$executeRaw(sql`create table ${partition} (like span including all)`);
    await tx.$executeRaw`select copy_table_access('span', ${partition.text}::text::regclass)`;
    // A statement that had begun would take a new id, but look for its partition among the old ones.
    await tx.$executeRaw`lock table only span in share mode`;
    // Unlike setval, this is undone if the rest fails.
    await tx.$executeRaw(raw(`alter sequence ${table.sequence} restart with ${firstId}`));
    // A restarted sequence has no last value until it is used.
    await tx.$executeRaw`select nextval(${table.sequence}::text::regclass)`;
    await tx.$executeRaw(
      sql`alter table span attach partition ${partition} for values ${raw(`from (${firstId}) to (${endId})`)}`,
    );
  });
}

/**
 * Drops a closed partition, after moving the spans of traces that still exist to the default one. Gives false, and
 * changes nothing, if those are too many.
 */
export function dropPartition(db: Database, partition: Partition): Promise<boolean> {
  const traces = sql`select id from trace where id >= ${partition.firstId} and id < ${partition.endId}`;
  return db.$transaction(async (tx) => {
    const table = await beginChange(tx, partition);
    if (!table.partitions.some(({ name }) => name === partition.name)) return true;
    const name = tableNamed(table, partition.name);
    const { spans, bytes } = await onlyRow<typeof MOST_MOVED>(
      tx,
      sql`select count(*) as spans, coalesce(sum(bytes), 0) as bytes from (
            select own.bytes from (${traces}) alive cross join lateral (
              select pg_column_size(attributes) + pg_column_size(events) as bytes
              from ${name} where trace_row_id = alive.id offset 0
            ) own limit ${MOST_MOVED.spans + 1}) kept`,
    );
    if (spans > MOST_MOVED.spans || bytes > MOST_MOVED.bytes) return false;
    // This waits for every transaction that has written a span, so the next statement sees the traces of them all.
    await tx.$executeRaw(sql`alter table span detach partition ${name}`);
    await tx.$executeRaw(sql`insert into span select * from ${name} where trace_row_id = any (array(${traces}))`);
    await tx.$executeRaw(sql`drop table ${name}`);
    return true;
  });
}
