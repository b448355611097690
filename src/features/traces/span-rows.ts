// Writes the rows of spans.
import type { Db } from '../../db/client.ts';
import { join, raw, rows, type Sql, snakeCase, sql } from '../../db/sql.ts';
import type { Description } from './conventions/describe.ts';
import type { RawSpan } from './otlp/decode.ts';
import type { Summary } from './summary.ts';
import { newTracesInsert, type TraceKey } from './trace-rows.ts';

export type NewSpan = RawSpan & Description;

const SMALL_TYPES = {
  spanId: 'text',
  parentSpanId: 'text',
  name: 'text',
  kind: 'span_kind',
  status: 'span_status',
  startMs: 'float8',
  durationMs: 'float8',
  model: 'text',
  inputTokens: 'int',
  outputTokens: 'int',
  costUsd: 'float8',
  facts: 'json',
  statusMessage: 'text',
  links: 'json',
} satisfies Partial<Record<keyof NewSpan, string>>;
const SMALL_FIELDS = Object.keys(SMALL_TYPES) as (keyof typeof SMALL_TYPES)[];
/** These go as lines of JSON, which Postgres reads once. Inside a record it would read them three times. */
const LARGE_FIELDS = ['attributes', 'resource', 'events'] as const;

const COLUMNS = raw([...SMALL_FIELDS, ...LARGE_FIELDS].map(snakeCase).join(', '));
const RECORD = raw(SMALL_FIELDS.map((field) => `"${field}" ${SMALL_TYPES[field]}`).join(', '));

const jsonLines = (values: object[]): Sql =>
  sql`unnest(string_to_array(${values.map((value) => JSON.stringify(value)).join('\n')}, chr(10))::json[])`;

function recordOf(span: NewSpan): object {
  const record: Record<string, unknown> = { traceId: span.traceId };
  for (const field of SMALL_FIELDS) record[field] = span[field] ?? undefined;
  return record;
}

/**
 * Inserts the spans whose trace is in `rowIds`, a jsonb object of row ids by trace id. A join might read every span
 * once for each trace, since the planner cannot know how many there are of either.
 */
function spansInsert(projectId: number, rowIds: Sql, spans: NewSpan[]): Sql {
  const lines = LARGE_FIELDS.map((field) => jsonLines(spans.map((span) => span[field])));
  return sql`
    insert into span (project_id, trace_row_id, ${COLUMNS})
    select ${projectId}, (${rowIds} ->> trace_id)::bigint, ${COLUMNS}
    from rows from (json_to_recordset(${JSON.stringify(spans.map(recordOf))}::json) as ("traceId" text, ${RECORD}), ${join(lines)})
      as r(trace_id, ${COLUMNS})
    where ${rowIds} ->> trace_id is not null
    on conflict do nothing`;
}

/** Makes those of the traces that do not exist, with their spans, and gives them. */
export function insertWholeTraces(
  tx: Db,
  projectId: number,
  summaries: (Summary & { traceId: string })[],
  spans: NewSpan[],
): Promise<TraceKey[]> {
  const rowIds = sql`(select jsonb_object_agg(trace_id, id) from created)`;
  return rows(
    tx,
    sql`with created as (${newTracesInsert(projectId, summaries)}), spans as (${spansInsert(projectId, rowIds, spans)})
        select * from created`,
  );
}

/** Adds spans to traces that are locked. Gives the ids of those that really gained one. */
export async function addSpans(tx: Db, projectId: number, traces: TraceKey[], spans: NewSpan[]): Promise<Set<number>> {
  if (spans.length === 0) return new Set();
  const rowIds = JSON.stringify(Object.fromEntries(traces.map(({ traceId, id }) => [traceId, id])));
  const gained = await rows<{ id: number }>(
    tx,
    sql`with inserted as (${spansInsert(projectId, sql`${rowIds}::jsonb`, spans)} returning trace_row_id)
        select distinct trace_row_id as id from inserted`,
  );
  return new Set(gained.map(({ id }) => id));
}
