// The values that traces have in a field, kept in `trace_value` so that a picker need not read the traces.
// A value names the last trace that brought it. When that trace goes or changes, another is looked for.
import { hash } from 'node:crypto';
import { isObject } from '../../../base/json.ts';
import type { Db, Trace } from '../../../db/client.ts';
import { raw, recordSet, rows, type Sql, sql } from '../../../db/sql.ts';
import { termOf } from './terms.ts';
import { fold } from './words.ts';

export const MAX_DISTINCT = 5_000;
/** Of a trace's models, of its tags and of its metadata's fields. More could overfill its entry in the index of words. */
const MAX_OF_EACH = 30;
const MAX_KEY_LENGTH = 100;
const MAX_VALUE_LENGTH = 500;
const SORTED_LENGTH = 100;
const ORPHANS_AT_ONCE = 500;

export type ValueField =
  'NAME' | 'MODEL' | 'USER' | 'SESSION' | 'ENVIRONMENT' | 'RELEASE' | 'TAG' | 'METADATA_KEY' | `METADATA ${string}`;

export interface FieldValue {
  projectId: number;
  field: ValueField;
  value: string;
  /** The folded value, and a hash that tells apart the values which fold alike. */
  sortKey: string;
  /** What the index of words holds for each trace that has the value. */
  term: string;
  traceRowId: number;
}

const sortedPart = (value: string): string => [...fold(value)].slice(0, SORTED_LENGTH).join('');

function pairsOf(trace: Trace): [ValueField, string | null][] {
  const metadata = Object.entries(isObject(trace.metadata) ? trace.metadata : {})
    .filter(([key]) => key.length <= MAX_KEY_LENGTH)
    .slice(0, MAX_OF_EACH);
  return [
    ['NAME', trace.name],
    ['USER', trace.userId],
    ['SESSION', trace.sessionId],
    ['ENVIRONMENT', trace.environment],
    ['RELEASE', trace.release],
    ...trace.models.slice(0, MAX_OF_EACH).map((model): [ValueField, string] => ['MODEL', model]),
    ...trace.tags.slice(0, MAX_OF_EACH).map((tag): [ValueField, string] => ['TAG', tag]),
    ...metadata.flatMap(([key, value]): [ValueField, string | null][] => [
      ['METADATA_KEY', key],
      [`METADATA ${key}`, typeof value === 'object' ? null : String(value)],
    ]),
  ];
}

export const valuesOf = (trace: Trace): FieldValue[] =>
  pairsOf(trace).flatMap(([field, value]) => {
    if (!value || value.length > MAX_VALUE_LENGTH) return [];
    const { projectId, id: traceRowId } = trace;
    const digest = hash('sha256', `${field}\0${value}`, 'base64url').slice(0, 12);
    const sortKey = `${sortedPart(value)}\u0001${digest}`;
    return { projectId, field, value, sortKey, term: termOf(projectId, `=${digest}`), traceRowId };
  });

/** `values` are all that the traces `ids` have now. */
export async function storeValues(tx: Db, ids: number[], values: FieldValue[]): Promise<void> {
  const latest = [...new Map(values.map((value) => [value.term, value])).values()];
  const columns = '"projectId" int, field text, "sortKey" text, value text, term text, "traceRowId" bigint';
  await tx.$executeRaw`update trace_value set trace_row_id = null where trace_row_id = any (${ids}::bigint[])`;
  await tx.$executeRaw`
    insert into trace_value (project_id, field, sort_key, value, term, trace_row_id)
    select * from ${recordSet(latest, 'r', columns)}
    on conflict (project_id, field, sort_key) do update set trace_row_id = excluded.trace_row_id`;
}

/** Finds another trace for values that have lost theirs, and forgets those that no trace has. Says if there are more. */
export async function settleOrphans(db: Db): Promise<boolean> {
  const settled = await rows(
    db,
    // The sum keeps the planner from finding the highest id by walking all of them.
    sql`with orphan as materialized (
          select ctid as place, (select max(trace_row_id + 0) from trace_words where words @@ quote_literal(term)::tsquery) as heir
          from trace_value where trace_row_id is null order by trace_row_id limit ${ORPHANS_AT_ONCE}),
        kept as (
          update trace_value set trace_row_id = (select heir from orphan where place = trace_value.ctid)
          where ctid = any (array(select place from orphan where heir is not null))),
        forgotten as (delete from trace_value where ctid = any (array(select place from orphan where heir is null)))
        select true as more from orphan offset ${ORPHANS_AT_ONCE - 1}`,
  );
  return settled.length > 0;
}

/** In the order of their folded text, which is the same in every locale. */
export async function listValues(
  db: Db,
  projectId: number,
  field: ValueField,
  prefix: string,
  limit: number,
): Promise<string[]> {
  const start = sortedPart(prefix);
  const found = await rows<{ value: string }>(
    db,
    sql`select value from trace_value
        where project_id = ${projectId} and field = ${field} and sort_key >= ${start} and sort_key < ${`${start}\u{10ffff}`}
          and trace_row_id is not null
        order by sort_key limit ${limit}`,
  );
  return found.map(({ value }) => value).filter((value) => fold(value).startsWith(fold(prefix)));
}

/** A query for a column's distinct values, one probe of an index on the project and the column for each. */
export function distinctValues(table: string, column: string, projectId: number): Sql {
  const first = (condition: Sql): Sql =>
    sql`(select ${raw(column)} from ${raw(table)} where project_id = ${projectId} and ${condition} order by 1 limit 1)`;
  return sql`with recursive seen (value) as (
               select ${first(sql`true`)}
               union all select ${first(sql`${raw(column)} > seen.value`)} from seen where value is not null)
             select value from seen where value is not null limit ${MAX_DISTINCT}`;
}

export async function listScoreNames(db: Db, projectId: number, prefix: string, limit: number): Promise<string[]> {
  const names = await rows<{ value: string }>(db, distinctValues('score', 'name', projectId));
  return names
    .map(({ value }) => ({ value, folded: fold(value) }))
    .filter(({ folded }) => folded.startsWith(fold(prefix)))
    .sort((a, b) => Buffer.compare(Buffer.from(`${a.folded}\0${a.value}`), Buffer.from(`${b.folded}\0${b.value}`)))
    .slice(0, limit)
    .map(({ value }) => value);
}
