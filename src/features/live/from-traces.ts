// Hands traces that have ended to the live rules, and takes those that are scored whole.

import { groupBy } from '../../base/lists.ts';
import type { Database, Db, LiveRule, LiveSubject, Trace } from '../../db/client.ts';
import { recordSet, rows, sql } from '../../db/sql.ts';
import { requestsOf } from '../traces/binding.ts';
import { loadContents, type TraceContent } from '../traces/contents.ts';
import { EXPERIMENT_ENVIRONMENT } from '../traces/traced-outputs.ts';
import { watchSessions } from './from-sessions.ts';
import { captureSpans } from './from-spans.ts';
import { type InteractionDraft, submitInteractions } from './interactions.ts';
import { keyOfTrace } from './requests.ts';
import { enabledRules, isInSample, matchTraces, type Note, outsideSample } from './rules.ts';
import { readTurns } from './subjects.ts';

/** Says why no rule can take the trace, if that is so. */
export function whyIneligible(trace: Trace): string | undefined {
  if (trace.rootSpanId === null) return 'Its root span has not arrived.';
  const { binding, langfuseRun } = requestsOf(trace);
  return binding || langfuseRun || trace.environment === EXPERIMENT_ENVIRONMENT
    ? 'It belongs to an experiment.'
    : undefined;
}

/** Gives the trace's interaction, or says why it has none. */
function draftOf(trace: Trace, traceContent: TraceContent, metricsSetId: number | null): InteractionDraft | string {
  const { traceId } = trace;
  const externalId = keyOfTrace(traceId);
  const { content } = readTurns(externalId, [], { trace, content: traceContent });
  if (!content.question.trim()) return 'It has no input to score.';
  if (!content.answer.trim()) return 'It has no output to score.';
  return { ...content, place: traceId, externalId, traceId, metricsSetId };
}

async function captureWholeTraces(tx: Db, projectId: number, rules: LiveRule[], traces: Trace[]): Promise<Note[]> {
  const rulesFor = await matchTraces(
    tx,
    rules,
    traces.map(({ id }) => id),
  );
  const unmatched = rules.length > 0 ? "It matches no live rule's filter." : 'No live rule scores whole traces.';
  const notes: Note[] = [];
  const taken: [Trace, number | null][] = [];
  for (const trace of traces) {
    const [matched] = rulesFor(trace.id);
    const rule = rulesFor(trace.id).find((one) => isInSample(one, trace.traceId));
    if (rule || requestsOf(trace).live) taken.push([trace, (rule ?? matched)?.metricsSetId ?? null]);
    else notes.push({ trace, text: matched ? outsideSample('It', matched) : unmatched });
  }
  const contents = await loadContents(
    tx,
    taken.map(([trace]) => trace),
  );
  const drafts = taken.flatMap(([trace, metricsSetId], at) => {
    const draft = draftOf(trace, contents[at] ?? {}, metricsSetId);
    if (typeof draft === 'string') notes.push({ trace, text: draft });
    return typeof draft === 'string' ? [] : draft;
  });
  // Spans that come after the root, such as another service's retrieval, change what there is to score.
  await submitInteractions(tx, projectId, drafts, 'TRACE');
  return notes;
}

async function storeNotes(tx: Db, traces: Trace[], notes: Note[]): Promise<void> {
  const byTrace = groupBy(notes, ({ trace }) => trace.id);
  const changed = traces.flatMap(({ id, liveNote }) => {
    const texts = byTrace.get(id)?.map(({ text }) => text);
    const note = texts?.join(' ') ?? null;
    return note === liveNote ? [] : { id, note };
  });
  if (changed.length === 0) return;
  await tx.$executeRaw`
    update trace set live_note = r.note from ${recordSet(changed, 'r', 'id bigint, note text')}
    where trace.id = any (${changed.map(({ id }) => id)}::bigint[]) and trace.id = r.id`;
}

/** `asking` holds the traces whose attributes ask for something. A project without rules need read no others. */
export async function captureTraces(db: Database, projectId: number, ids: number[], asking: Trace[]): Promise<void> {
  const rules = await enabledRules(db, projectId);
  const candidates = rules.length > 0 ? ids : asking.flatMap((trace) => (requestsOf(trace).live ? trace.id : []));
  if (candidates.length === 0) return;
  const rulesFor = (wanted: LiveSubject): LiveRule[] => rules.filter(({ subject }) => subject === wanted);
  await db.$transaction(async (tx) => {
    // The lock keeps two jobs for one trace in order.
    const all = await rows<Trace>(
      tx,
      sql`select * from trace where id = any (${candidates}::bigint[]) order by trace_id for no key update`,
    );
    const traces = all.filter((trace) => !whyIneligible(trace));
    // Every writer locks waiting sessions before interactions, and those by key, where spans come before traces.
    const onSessions = await watchSessions(tx, projectId, rulesFor('SESSION'), traces);
    const onSpans = await captureSpans(tx, projectId, rulesFor('SPAN'), traces);
    const onTraces = await captureWholeTraces(tx, projectId, rulesFor('TRACE'), traces);
    await storeNotes(tx, traces, [...onTraces, ...onSpans, ...onSessions]);
  });
}
