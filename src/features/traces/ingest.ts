import { groupBy, piecesOf } from '../../base/lists.ts';
import type { Db } from '../../db/client.ts';
import { notify } from '../../db/notifications.ts';
import { recordSet, rows, sql } from '../../db/sql.ts';
import { MIB } from '../../formats/limits.ts';
import type { Services } from '../../graphql/context.ts';
import { jobType } from '../../jobs/queue.ts';
import { type Description, describeSpan, statusOf } from './conventions/describe.ts';
import type { RawSpan } from './otlp/decode.ts';
import type { LogEvent } from './otlp/decode-logs.ts';
import { addToBacklog } from './search/backlog.ts';
import { type Summary, summarise } from './summary.ts';
import { insertNewTraces, type LockedTrace, lockTraces, summariseAgain, type TraceKey } from './trace-rows.ts';
import { attachWaitingLogs, insertWaitingLogs } from './waiting-logs.ts';

export const MAX_SPANS_PER_TRACE = 100_000;
const MAX_LOG_CHARACTERS = 128 * MIB;
const TRACES_PER_JOB = 500;
/** From this size on, a trace is summed up once a second by a job, since doing so for each export would be quadratic. */
const LARGE_TRACE = 1_000;

export const tracesTopic = (projectId: number): string => `traces ${projectId}`;

/** Traces whose root has ended, or that have gained spans since. Later features act on them. */
export const settleTracesJob = jobType<{ projectId: number; ids: number[] }>('settle_traces');

export const summariseTraceJob = jobType<{ projectId: number; traceId: string }>('summarise_trace');

type NewSpan = RawSpan & Description;

/** Gives the traces that really gained a span. */
async function insertSpans(
  tx: Db,
  projectId: number,
  spans: (NewSpan & { traceRowId: number })[],
): Promise<Set<number>> {
  const columns = `"traceRowId" bigint, "spanId" text, "parentSpanId" text, name text, kind span_kind, status span_status, "startMs" float8,
    "durationMs" float8, model text, "inputTokens" int, "outputTokens" int, "costUsd" float8, facts json, "statusMessage" text,
    attributes json, resource json, events json, links json`;
  const gained = await rows<{ id: number }>(
    tx,
    sql`with inserted as (
          insert into span (project_id, trace_row_id, span_id, parent_span_id, name, kind, status, start_ms, duration_ms, model, input_tokens,
            output_tokens, cost_usd, facts, status_message, attributes, resource, events, links)
          select ${projectId}, * from ${recordSet(spans, 'r', columns)} on conflict do nothing returning trace_row_id)
        select distinct trace_row_id as id from inserted`,
  );
  return new Set(gained.map(({ id }) => id));
}

async function announce(tx: Db, projectId: number, changed: (Partial<Summary> & { id: number })[]): Promise<void> {
  const ended = changed.flatMap(({ id, rootSpanId, requests }) => (rootSpanId || requests?.langfuseRun ? id : []));
  await settleTracesJob.enqueue(
    tx,
    piecesOf(ended, TRACES_PER_JOB).map((ids) => ({ payload: { projectId, ids } })),
  );
  await addToBacklog(
    tx,
    projectId,
    changed.map(({ id }) => id),
  );
  if (changed.length > 0) await notify(tx, tracesTopic(projectId));
}

export async function summariseTrace(tx: Db, projectId: number, traceId: string): Promise<void> {
  const ids = (await lockTraces(tx, projectId, [traceId])).map(({ id }) => id);
  await announce(tx, projectId, await summariseAgain(tx, ids));
}

/** Gives the summaries of the small ones, and leaves the large ones to a job. */
async function summariseGrown(tx: Db, projectId: number, traces: LockedTrace[]): Promise<(Summary & { id: number })[]> {
  const runAt = new Date(Math.ceil(Date.now() / 1000) * 1000);
  const large = traces.filter(({ spanCount }) => spanCount >= LARGE_TRACE);
  await summariseTraceJob.enqueue(
    tx,
    large.map(({ id, traceId }) => ({ payload: { projectId, traceId }, key: `trace ${id} ${runAt.getTime()}`, runAt })),
  );
  return summariseAgain(
    tx,
    traces.flatMap(({ id, spanCount }) => (spanCount < LARGE_TRACE ? id : [])),
  );
}

/** Makes the traces that are new, and locks the others. */
async function openTraces(
  tx: Db,
  projectId: number,
  summaries: (Summary & { traceId: string })[],
): Promise<{ created: TraceKey[]; existing: LockedTrace[] }> {
  const created = await insertNewTraces(tx, projectId, summaries);
  const isNew = new Set(created.map(({ traceId }) => traceId));
  const others = summaries.flatMap(({ traceId }) => (isNew.has(traceId) ? [] : traceId));
  const existing = await lockTraces(tx, projectId, others);
  if (existing.length < others.length) throw new Error('A trace was deleted while it was added to.');
  return { created, existing };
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
    if (!trace.has(span.spanId))
      trace.set(span.spanId, Object.assign(span, statusOf(span), describeSpan(span, prices)));
  }
  const spansOf = (traceId: string): NewSpan[] => [...(byTrace.get(traceId)?.values() ?? [])];
  const summaries = new Map(
    [...byTrace.keys()].map((traceId) => [traceId, { traceId, ...summarise(spansOf(traceId)) }]),
  );

  return db.$transaction(async (tx) => {
    const { created, existing } = await openTraces(tx, projectId, [...summaries.values()]);
    const open = existing.filter(({ spanCount }) => spanCount < MAX_SPANS_PER_TRACE);
    const full = existing.filter(({ spanCount }) => spanCount >= MAX_SPANS_PER_TRACE);

    const gained = await insertSpans(
      tx,
      projectId,
      [...created, ...open].flatMap(({ id, traceId }) =>
        spansOf(traceId).map((span) => Object.assign(span, { traceRowId: id })),
      ),
    );
    const growing = open.filter(({ id }) => gained.has(id));
    await attachWaitingLogs(
      tx,
      prices,
      growing.filter(({ logCharacters }) => logCharacters > 0),
    );
    const grown = await summariseGrown(tx, projectId, growing);
    await announce(tx, projectId, [...created.map(({ id, traceId }) => ({ id, ...summaries.get(traceId) })), ...grown]);
    return full.flatMap(({ traceId }) =>
      spansOf(traceId).map(() => `Trace ${traceId} already has ${MAX_SPANS_PER_TRACE} spans, which is the most.`),
    );
  });
}

/**
 * Commits GenAI log records, before or after their spans. A trace that has no span yet gets a row all the same, whose
 * lock keeps its logs and its spans from passing each other unseen. Gives why any were left out.
 */
export async function ingestLogs({ db, models }: Services, projectId: number, logs: LogEvent[]): Promise<string[]> {
  if (logs.length === 0) return [];
  const prices = await models.prices();
  const byTrace = groupBy(logs, ({ traceId }) => traceId);
  const empty = { ...summarise([]), startTime: new Date() };
  return db.$transaction(async (tx) => {
    const summaries = [...byTrace.keys()].map((traceId) => ({ traceId, ...empty }));
    const { created, existing } = await openTraces(tx, projectId, summaries);
    const open = existing.filter(({ logCharacters }) => logCharacters < MAX_LOG_CHARACTERS);
    const full = existing.filter(({ logCharacters }) => logCharacters >= MAX_LOG_CHARACTERS);

    await insertWaitingLogs(
      tx,
      [...created, ...open].map(({ id, traceId }) => ({ id, logs: byTrace.get(traceId) ?? [] })),
    );
    const changed = await attachWaitingLogs(tx, prices, open);
    await announce(
      tx,
      projectId,
      await summariseGrown(
        tx,
        projectId,
        open.filter(({ id }) => changed.has(id)),
      ),
    );
    return full.flatMap(({ traceId }) =>
      (byTrace.get(traceId) ?? []).map(
        () => `Trace ${traceId} already has ${MAX_LOG_CHARACTERS / MIB} MiB of logs, which is the most.`,
      ),
    );
  });
}
