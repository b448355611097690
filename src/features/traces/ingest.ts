import { piecesOf } from '../../base/lists.ts';
import type { Db } from '../../db/client.ts';
import { notify } from '../../db/notifications.ts';
import { raw, recordSet, rows, rowsForEach, snakeCase, sql } from '../../db/sql.ts';
import type { Services } from '../../graphql/context.ts';
import { jobType } from '../../jobs/queue.ts';
import { type Description, describeSpan } from './conventions/describe.ts';
import type { RawSpan } from './otlp/decode.ts';
import { type SpanOutline, type Summary, summarise } from './summary.ts';

export const MAX_SPANS_PER_TRACE = 100_000;
const TRACES_PER_JOB = 500;
/** From this size on, a trace is summed up once a second by a job, since doing so for each export would be quadratic. */
const LARGE_TRACE = 1_000;

export const tracesTopic = (projectId: number): string => `traces ${projectId}`;

/** Traces whose root has ended, or that have gained spans since. Later features act on them. */
export const settleTracesJob = jobType<{ projectId: number; ids: number[] }>('settle_traces');

export const summariseTraceJob = jobType<{ projectId: number; traceId: string }>('summarise_trace');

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

type NewSpan = RawSpan & Description;
type TraceKey = { id: number; traceId: string };

/** Both this and the lock below go in one order, so that requests which share traces cannot deadlock. */
function insertNewTraces(tx: Db, projectId: number, summaries: (Summary & { traceId: string })[]): Promise<TraceKey[]> {
  return rows(
    tx,
    sql`insert into trace (project_id, trace_id, ${summaryColumns})
        select ${projectId}, r."traceId", ${summaryValues} from ${recordSet(summaries, 'r', `"traceId" text, ${SUMMARY_RECORD}`)}
        where (select true from trace where (project_id, trace_id) = ((select ${projectId}::int), r."traceId")) is null
        order by r."traceId" on conflict do nothing returning id, trace_id`,
  );
}

async function lockTraces(
  tx: Db,
  projectId: number,
  traceIds: string[],
): Promise<(TraceKey & { spanCount: number })[]> {
  if (traceIds.length === 0) return [];
  return rows(
    tx,
    sql`select id, trace_id, span_count from trace where project_id = ${projectId} and trace_id = any (${traceIds}::text[]) order by trace_id for no key update`,
  );
}

/** Gives the traces that really gained a span. */
async function insertSpans(tx: Db, spans: (NewSpan & { traceRowId: number })[]): Promise<Set<number>> {
  const columns = `"traceRowId" int, "spanId" text, "parentSpanId" text, name text, kind span_kind, status span_status, "startMs" float8,
    "durationMs" float8, model text, "inputTokens" int, "outputTokens" int, "costUsd" float8, facts json, "statusMessage" text,
    attributes json, resource json, events json`;
  const gained = await rows<{ id: number }>(
    tx,
    sql`with inserted as (
          insert into span (trace_row_id, span_id, parent_span_id, name, kind, status, start_ms, duration_ms, model, input_tokens,
            output_tokens, cost_usd, facts, status_message, attributes, resource, events)
          select * from ${recordSet(spans, 'r', columns)} on conflict do nothing returning trace_row_id)
        select distinct trace_row_id as id from inserted`,
  );
  return new Set(gained.map(({ id }) => id));
}

async function summariseAgain(tx: Db, ids: number[]): Promise<(Summary & { id: number })[]> {
  if (ids.length === 0) return [];
  const outlines = await rowsForEach<SpanOutline>(
    tx,
    ids.map((id) => ({ id })),
    'id int',
    sql`select span_id, parent_span_id, name, kind, status, start_ms, duration_ms, model, input_tokens, output_tokens, cost_usd, facts
        from span where trace_row_id = k.id order by span_id`,
  );
  const summaries = ids.map((id, at) => ({ id, ...summarise(outlines[at] ?? []) }));
  await tx.$executeRaw`
    update trace set (${summaryColumns}) = (${summaryValues}) from ${recordSet(summaries, 'r', `id int, ${SUMMARY_RECORD}`)}
    where trace.id = any (${ids}::int[]) and trace.id = r.id`;
  return summaries;
}

async function announce(tx: Db, projectId: number, changed: (Partial<Summary> & { id: number })[]): Promise<void> {
  const ended = changed.flatMap(({ id, rootSpanId, requests }) => (rootSpanId || requests?.langfuseRun ? id : []));
  await settleTracesJob.enqueue(
    tx,
    piecesOf(ended, TRACES_PER_JOB).map((ids) => ({ payload: { projectId, ids } })),
  );
  if (changed.length > 0) await notify(tx, tracesTopic(projectId));
}

export async function summariseTrace(tx: Db, projectId: number, traceId: string): Promise<void> {
  const ids = (await lockTraces(tx, projectId, [traceId])).map(({ id }) => id);
  await announce(tx, projectId, await summariseAgain(tx, ids));
}

/** Commits spans, in any order. One that is already stored changes nothing. Gives why any were left out. */
export async function ingestSpans({ db, models }: Services, projectId: number, spans: RawSpan[]): Promise<string[]> {
  if (spans.length === 0) return [];
  const prices = await models.prices();
  const byTrace = new Map<string, Map<string, NewSpan>>();
  for (const span of spans) {
    const trace = byTrace.get(span.traceId) ?? new Map<string, NewSpan>();
    byTrace.set(span.traceId, trace);
    // Extended in place, since copying a span costs more than describing it.
    if (!trace.has(span.spanId)) trace.set(span.spanId, Object.assign(span, describeSpan(span, prices)));
  }
  const spansOf = (traceId: string): NewSpan[] => [...(byTrace.get(traceId)?.values() ?? [])];
  const summaries = new Map(
    [...byTrace.keys()].map((traceId) => [traceId, { traceId, ...summarise(spansOf(traceId)) }]),
  );

  return db.$transaction(async (tx) => {
    const created = await insertNewTraces(tx, projectId, [...summaries.values()]);
    const isNew = new Set(created.map(({ traceId }) => traceId));
    const existing = await lockTraces(
      tx,
      projectId,
      [...byTrace.keys()].filter((traceId) => !isNew.has(traceId)),
    );
    if (created.length + existing.length < byTrace.size) throw new Error('A trace was deleted while it gained spans.');
    const [open, full] = [
      existing.filter(({ spanCount }) => spanCount < MAX_SPANS_PER_TRACE),
      existing.filter(({ spanCount }) => spanCount >= MAX_SPANS_PER_TRACE),
    ];

    const gained = await insertSpans(
      tx,
      [...created, ...open].flatMap(({ id, traceId }) =>
        spansOf(traceId).map((span) => Object.assign(span, { traceRowId: id })),
      ),
    );
    const growing = open.filter(({ id }) => gained.has(id));
    const runAt = new Date(Math.ceil(Date.now() / 1000) * 1000);
    const large = growing.filter(({ spanCount }) => spanCount >= LARGE_TRACE);
    await summariseTraceJob.enqueue(
      tx,
      large.map(({ id, traceId }) => ({
        payload: { projectId, traceId },
        key: `trace ${id} ${runAt.getTime()}`,
        runAt,
      })),
    );
    const grown = await summariseAgain(
      tx,
      growing.flatMap(({ id, spanCount }) => (spanCount < LARGE_TRACE ? id : [])),
    );
    await announce(tx, projectId, [...created.map(({ id, traceId }) => ({ id, ...summaries.get(traceId) })), ...grown]);
    return full.flatMap(({ traceId }) =>
      spansOf(traceId).map(() => `Trace ${traceId} already has ${MAX_SPANS_PER_TRACE} spans, which is the most.`),
    );
  });
}
