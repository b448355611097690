// Writes the rows of traces.
import type { Db } from '../../db/client.ts';
import { raw, recordSet, rows, rowsForEach, snakeCase, sql } from '../../db/sql.ts';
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

/** Both this and the lock below go in one order, so that requests which share traces cannot deadlock. */
export function insertNewTraces(
  tx: Db,
  projectId: number,
  summaries: (Summary & { traceId: string })[],
): Promise<TraceKey[]> {
  return rows(
    tx,
    sql`insert into trace (project_id, trace_id, ${summaryColumns})
        select ${projectId}, r."traceId", ${summaryValues} from ${recordSet(summaries, 'r', `"traceId" text, ${SUMMARY_RECORD}`)}
        where (select true from trace where (project_id, trace_id) = ((select ${projectId}::int), r."traceId")) is null
        order by r."traceId" on conflict do nothing returning id, trace_id`,
  );
}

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
