// Live rules take interactions from traces.

import { createHash } from 'node:crypto';
import { quoted } from '../../base/words.ts';
import type { Database, Db, LiveRule, Trace } from '../../db/client.ts';
import { recordSet, rows, sql } from '../../db/sql.ts';
import { totalTokensOf } from '../../evaluation/sample.ts';
import { requestsOf } from '../traces/binding.ts';
import { loadContents, outputOfTrace, type TraceContent } from '../traces/contents.ts';
import { type TraceTraits, tracesWith } from '../traces/filter.ts';
import { answerIn, questionIn } from './conversation.ts';
import { type InteractionDraft, submitInteractions } from './interactions.ts';

/** What the SDK, like Langfuse's, marks an experiment's traces with. */
const EXPERIMENT_ENVIRONMENT = 'sdk-experiment';

/** From 0 up to 1, and fixed by the id: every process agrees, and raising a rate only adds traces. */
const drawOf = (traceId: string): number => createHash('sha256').update(traceId).digest().readUInt32BE() / 2 ** 32;

/** Why no rule could take a trace, whatever the rules. */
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

function draftOf(trace: Trace, content: TraceContent, metricsSetId: number | null): InteractionDraft | string {
  const [asked, answer] = [questionIn(content.input), answerIn(content.output)];
  if (!asked.question.trim() || !answer.trim())
    return `It has no ${asked.question.trim() ? 'output' : 'input'} to score.`;
  const { metadata, costUsd = null } = outputOfTrace(trace, content);
  return {
    ...asked,
    place: trace.traceId,
    answer,
    documents: content.documents,
    toolCalls: content.toolCalls,
    metadata: {
      ...metadata,
      latency_ms: trace.durationMs,
      cost_usd: costUsd,
      total_tokens: totalTokensOf({ inputTokens: trace.inputTokens, outputTokens: trace.outputTokens }),
    },
    externalId: `trace:${trace.traceId}`,
    traceId: trace.traceId,
    metricsSetId,
  };
}

/** `asking` are those among `ids` whose attributes ask for something, so that a project without rules reads no others. */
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
    await submitInteractions(tx, projectId, drafts, { revise: true });
    await tx.$executeRaw`
      update trace set live_note = r.note from ${recordSet(notes, 'r', 'id int, note text')}
      where trace.id = any (${candidates}::int[]) and trace.id = r.id`;
  });
}
