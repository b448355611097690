// Live rules take interactions from traces.

import { createHash } from 'node:crypto';
import { quoted } from '../../base/words.ts';
import type { Database, Db, LiveRule, Trace } from '../../db/client.ts';
import { recordSet, rows, sql } from '../../db/sql.ts';
import { requestsOf } from '../traces/binding.ts';
import { loadContents, type TraceContent } from '../traces/contents.ts';
import { type TraceTraits, tracesWith } from '../traces/filter.ts';
import { type InteractionDraft, submitInteractions } from './interactions.ts';
import { keyOfTrace } from './requests.ts';
import { readTurns } from './subjects.ts';

/** Evalgraph's SDK and Langfuse's both give an experiment's traces this environment. */
const EXPERIMENT_ENVIRONMENT = 'sdk-experiment';

/** A number from 0 up to 1 that the id decides, so that every process agrees and raising a rate only adds traces. */
const drawOf = (traceId: string): number => createHash('sha256').update(traceId).digest().readUInt32BE() / 2 ** 32;

/** Says why no rule can take the trace, if that is so. */
export function whyIneligible(trace: Trace): string | undefined {
  if (trace.rootSpanId === null) return 'Its root span has not arrived.';
  const { binding, langfuseRun } = requestsOf(trace);
  return binding || langfuseRun || trace.environment === EXPERIMENT_ENVIRONMENT
    ? 'It belongs to an experiment.'
    : undefined;
}

async function matchesOf(db: Db, rules: LiveRule[], ids: number[]): Promise<(trace: Trace) => LiveRule[]> {
  const matching = new Map<LiveRule, Set<number>>();
  for (const rule of rules) {
    const found = await rows<{ id: number }>(
      db,
      sql`select id from trace where id = any (${ids}::int[]) and ${tracesWith(rule.filter as TraceTraits)}`,
    );
    matching.set(rule, new Set(found.map(({ id }) => id)));
  }
  return ({ id }) => rules.filter((rule) => matching.get(rule)?.has(id));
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

/** `asking` holds the traces whose attributes ask for something. A project without rules need read no others. */
export async function captureTraces(db: Database, projectId: number, ids: number[], asking: Trace[]): Promise<void> {
  const rules = await db.liveRule.findMany({ where: { projectId, enabled: true }, orderBy: { id: 'asc' } });
  const candidates = rules.length > 0 ? ids : asking.flatMap((trace) => (requestsOf(trace).live ? trace.id : []));
  if (candidates.length === 0) return;
  await db.$transaction(async (tx) => {
    // The lock keeps two jobs for one trace in order.
    const all = await rows<Trace>(
      tx,
      sql`select * from trace where id = any (${candidates}::int[]) order by trace_id for no key update`,
    );
    const rulesFor = await matchesOf(tx, rules, candidates);
    const notes: { id: number; note: string }[] = [];
    const taken: [Trace, number | null][] = [];
    for (const trace of all.filter((one) => !whyIneligible(one))) {
      const [matched] = rulesFor(trace);
      const rule = rulesFor(trace).find(({ samplingRate }) => drawOf(trace.traceId) < samplingRate);
      if (rule || requestsOf(trace).live) taken.push([trace, (rule ?? matched)?.metricsSetId ?? null]);
      else
        notes.push({
          id: trace.id,
          note: matched
            ? `It matches the rule ${quoted(matched.name)}, but is outside its sample of ${matched.samplingRate}.`
            : "It matches no live rule's filter.",
        });
    }
    const contents = await loadContents(
      tx,
      taken.map(([trace]) => trace),
    );
    const drafts = taken.flatMap(([trace, metricsSetId], at) => {
      const draft = draftOf(trace, contents[at] ?? {}, metricsSetId);
      if (typeof draft === 'string') notes.push({ id: trace.id, note: draft });
      return typeof draft === 'string' ? [] : draft;
    });
    // Spans that come after the root, such as another service's retrieval, change what there is to score.
    await submitInteractions(tx, projectId, drafts, 'TRACE');
    await tx.$executeRaw`
      update trace set live_note = r.note from ${recordSet(notes, 'r', 'id int, note text')}
      where trace.id = any (${candidates}::int[]) and trace.id = r.id`;
  });
}
