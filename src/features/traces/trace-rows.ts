// Writes the rows of traces.
import type { Db } from '../../db/client.ts';
import { raw, recordSet, rows, rowsForEach, type Sql, snakeCase, sql } from '../../db/sql.ts';
import type { SpanOutline } from './model-calls.ts';
import { type Summary, summarise } from './summary.ts';

const SUMMARY_TYPES: Record<keyof Summary, string> = {
  name: 'text',
  status: 'span_status',
  startTime: 'timestamptz',
  durationMs: 'float8',
  spanCount: 'int',
  rootSpanId: 'text',
  inputSpanId: 'text',
  outputSpanId: 'text',
  documentsSpanId: 'text',
  environment: 'text',
  release: 'text',
  userId: 'text',
  sessionId: 'text',
  tags: 'text[]',
  metadata: 'json',
  modelCalls: 'int',
  unpricedCalls: 'int',
  inputTokens: 'int',
  outputTokens: 'int',
  costUsd: 'float8',
  models: 'text[]',
  modelUsage: 'jsonb',
  callCosts: 'jsonb',
  requests: 'json',
};
const SUMMARY_RECORD = Object.entries(SUMMARY_TYPES)
  .map(([field, type]) => `"${field}" ${type}`)
  .join(', ');
const summaryColumns = raw(`${Object.keys(SUMMARY_TYPES).map(snakeCase).join(', ')}, binding_status, updated_at`);
const summaryValues = raw(
  `${Object.keys(SUMMARY_TYPES)
    .map((field) => `r."${field}"`)
    .join(', ')},
   case when r.requests -> 'binding' is not null then 'PENDING'::binding_status end, clock_timestamp()`,
);

export type TraceKey = { id: number; traceId: string };
export type LockedTrace = TraceKey & { spanCount: number; logCharacters: number };

const rowOfTrace = (projectId: number, traceId: Sql): Sql =>
  sql`select true from trace where (project_id, trace_id) = ((select ${projectId}::int), ${traceId})`;

/** Those of the ids that have a row at this moment. */
export async function knownTraceIds(db: Db, projectId: number, traceIds: string[]): Promise<Set<string>> {
  const known = await rows<{ traceId: string }>(
    db,
    sql`select sent as trace_id from unnest(${traceIds}::text[]) sent where (${rowOfTrace(projectId, sql`sent`)})`,
  );
  return new Set(known.map(({ traceId }) => traceId));
}

/**
 * A statement that makes the traces that are new, and gives a `TraceKey` for each. So that requests which share traces
 * cannot deadlock, each makes all its traces in the order of `sort()`, and only then locks the others, also in order.
 */
export const newTracesInsert = (projectId: number, summaries: (Summary & { traceId: string })[]): Sql => sql`
  insert into trace (project_id, trace_id, ${summaryColumns})
  select ${projectId}, r."traceId", ${summaryValues} from ${recordSet(summaries, 'r', `"traceId" text, ${SUMMARY_RECORD}`)}
  where (${rowOfTrace(projectId, sql`r."traceId"`)}) is null
  order by r."traceId" collate "C" on conflict do nothing returning id, trace_id`;

export async function lockTraces(tx: Db, projectId: number, traceIds: string[]): Promise<LockedTrace[]> {
  if (traceIds.length === 0) return [];
  return rows(
    tx,
    sql`select id, trace_id, span_count, log_characters from trace where project_id = ${projectId} and trace_id = any (${traceIds}::text[]) order by trace_id for no key update`,
  );
}

export const outlinesOf = (tx: Db, ids: number[]): Promise<SpanOutline[][]> =>
  rowsForEach<SpanOutline>(
    tx,
    ids.map((id) => ({ id })),
    'id bigint',
    sql`select span_id, parent_span_id, name, kind, status, start_ms, duration_ms, model, input_tokens, output_tokens, cost_usd, facts
        from span where trace_row_id = k.id order by span_id`,
  );

export async function summariseAgain(tx: Db, ids: number[]): Promise<(Summary & { id: number })[]> {
  if (ids.length === 0) return [];
  const outlines = await outlinesOf(tx, ids);
  const summaries = ids.map((id, at) => ({ id, ...summarise(outlines[at] ?? []) }));
  await tx.$executeRaw`
    update trace set (${summaryColumns}) = (${summaryValues}) from ${recordSet(summaries, 'r', `id bigint, ${SUMMARY_RECORD}`)}
    where trace.id = any (${ids}::bigint[]) and trace.id = r.id`;
  return summaries;
}
