import { groupBy, piecesOf } from '../../base/lists.ts';
import type { Db } from '../../db/client.ts';
import { notify } from '../../db/notifications.ts';
import { writeOverlapped } from '../../db/overlap.ts';
import { rows } from '../../db/sql.ts';
import { MIB } from '../../formats/limits.ts';
import type { Services } from '../../graphql/context.ts';
import { jobType } from '../../jobs/queue.ts';
import type { Prices } from '../../models/prices.ts';
import { describeSpan, statusOf } from './conventions/describe.ts';
import type { RawSpan } from './otlp/decode.ts';
import type { LogEvent } from './otlp/decode-logs.ts';
import { holdOffNewPartition } from './partitions.ts';
import { addToBacklog } from './search/backlog.ts';
import { addSpans, insertWholeTraces, type NewSpan } from './span-rows.ts';
import { type Summary, summarise } from './summary.ts';
import {
  knownTraceIds,
  type LockedTrace,
  lockTraces,
  newTracesInsert,
  summariseAgain,
  type TraceKey,
} from './trace-rows.ts';
import { attachWaitingLogs, insertWaitingLogs } from './waiting-logs.ts';

export const MAX_SPANS_PER_TRACE = 100_000;
const MAX_LOG_CHARACTERS = 128 * MIB;
const TRACES_PER_JOB = 500;
/** A usual export of 512 spans takes three statements. More would cost more than their overlap saves. */
const SPANS_PER_STATEMENT = 175;
/** From this size on, a trace is summed up once a second by a job, since doing so for each export would be quadratic. */
const LARGE_TRACE = 1_000;

export const tracesTopic = (projectId: number): string => `traces ${projectId}`;

/** Traces whose root has ended, or that have gained spans since. Later features act on them. */
export const settleTracesJob = jobType<{ projectId: number; ids: number[] }>('settle_traces');

export const summariseTraceJob = jobType<{ projectId: number; traceId: string }>('summarise_trace');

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

/** Locks the traces that this transaction did not make. */
async function lockOthers(tx: Db, projectId: number, traceIds: string[], created: TraceKey[]): Promise<LockedTrace[]> {
  const isNew = new Set(created.map(({ traceId }) => traceId));
  const others = traceIds.filter((traceId) => !isNew.has(traceId));
  const existing = await lockTraces(tx, projectId, others);
  if (existing.length < others.length) throw new Error('A trace was deleted while it was added to.');
  return existing;
}

/** Gives each trace's spans, each once. They are described when first asked for, so that Postgres can start sooner. */
function describer(byTrace: Map<string, RawSpan[]>, prices: Prices): (traceId: string) => NewSpan[] {
  const described = new Map<string, NewSpan[]>();
  function describe(spans: RawSpan[] = []): NewSpan[] {
    const byId = new Map<string, NewSpan>();
    // Extended in place, since copying a span costs more than describing it.
    for (const span of spans)
      if (!byId.has(span.spanId))
        byId.set(span.spanId, Object.assign(span, statusOf(span), describeSpan(span, prices)));
    return [...byId.values()];
  }
  return (traceId) => {
    const spans = described.get(traceId) ?? describe(byTrace.get(traceId));
    described.set(traceId, spans);
    return spans;
  };
}

/** Stores traces that were not known, a few at a time. One that another request has made meanwhile is left out. */
async function createTraces(
  tx: Db,
  projectId: number,
  traceIds: string[],
  spansOf: (traceId: string) => NewSpan[],
): Promise<(Summary & TraceKey)[]> {
  function* batches(): Generator<(Summary & { traceId: string })[]> {
    let batch = [];
    let spans = 0;
    for (const traceId of traceIds.toSorted()) {
      batch.push({ traceId, ...summarise(spansOf(traceId)) });
      spans += spansOf(traceId).length;
      if (spans < SPANS_PER_STATEMENT) continue;
      yield batch;
      batch = [];
      spans = 0;
    }
    if (batch.length > 0) yield batch;
  }
  const created: (Summary & TraceKey)[] = [];
  await writeOverlapped(batches(), async (summaries) => {
    const spans = summaries.flatMap(({ traceId }) => spansOf(traceId));
    const keys = await insertWholeTraces(tx, projectId, summaries, spans);
    const ids = new Map(keys.map(({ traceId, id }) => [traceId, id]));
    for (const summary of summaries) {
      const id = ids.get(summary.traceId);
      if (id !== undefined) created.push(Object.assign(summary, { id }));
    }
  });
  return created;
}

/** Commits spans, in any order. One that is already stored changes nothing. Gives why any were left out. */
export async function ingestSpans({ db, models }: Services, projectId: number, spans: RawSpan[]): Promise<string[]> {
  if (spans.length === 0) return [];
  const prices = await models.prices();
  const byTrace = groupBy(spans, ({ traceId }) => traceId);
  const spansOf = describer(byTrace, prices);
  const traceIds = [...byTrace.keys()];
  const known = await knownTraceIds(db, projectId, traceIds);
  const unknown = traceIds.filter((traceId) => !known.has(traceId));

  return db.$transaction(async (tx) => {
    const created = await createTraces(tx, projectId, unknown, spansOf);
    const existing = await lockOthers(tx, projectId, traceIds, created);
    const open = existing.filter(({ spanCount }) => spanCount < MAX_SPANS_PER_TRACE);
    const full = existing.filter(({ spanCount }) => spanCount >= MAX_SPANS_PER_TRACE);

    const gained = await addSpans(
      tx,
      projectId,
      open,
      open.flatMap(({ traceId }) => spansOf(traceId)),
    );
    const growing = open.filter(({ id }) => gained.has(id));
    await attachWaitingLogs(
      tx,
      prices,
      growing.filter(({ logCharacters }) => logCharacters > 0),
    );
    const grown = await summariseGrown(tx, projectId, growing);
    await announce(tx, projectId, [...created, ...grown]);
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
    await holdOffNewPartition(tx);
    const created = await rows<TraceKey>(tx, newTracesInsert(projectId, summaries));
    const existing = await lockOthers(tx, projectId, [...byTrace.keys()], created);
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
