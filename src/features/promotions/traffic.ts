// Reads the interactions, traces and spans that are to be promoted. One that is not there gives the reason instead.
import type { Json } from '../../base/json.ts';
import { quoted } from '../../base/words.ts';
import type { Db } from '../../db/client.ts';
import type { Document } from '../../plugin/index.ts';
import type { ItemSource } from '../datasets/item-draft.ts';
import type { Turn } from '../live/interactions.ts';
import { findTraces, loadContents, loadSpans } from '../traces/contents.ts';
import { contentOf } from '../traces/conventions/content.ts';
import { documentsOf } from '../traces/conventions/documents.ts';
import { hasHistory, loadHistories } from './history.ts';

export interface Traffic {
  key: string;
  input: Json | undefined;
  context?: Json;
  answer: Json | undefined;
  documents: Document[] | null | undefined;
  source: ItemSource;
  /** The span that an interaction stands for, which its `source` does not name. */
  spanId?: string | null;
  /** Set if the input is that of the whole trace, and so may be a turn of a conversation. */
  turnOf?: string | null;
  /** Set by `findHistories`, for an input that has none of its own. */
  history?: Turn[];
}

export async function findHistories(db: Db, projectId: number, traffic: Traffic[]): Promise<void> {
  const turns = traffic.filter(({ turnOf, input }) => turnOf && !hasHistory(input));
  const histories = await loadHistories(
    db,
    projectId,
    turns.flatMap(({ turnOf }) => turnOf ?? []),
  );
  for (const turn of turns) turn.history = histories.get(turn.turnOf ?? '');
}

export async function readInteractions(db: Db, projectId: number, ids: number[]): Promise<(Traffic | string)[]> {
  const found = await db.liveInteraction.findMany({ where: { projectId, id: { in: ids } } });
  const byId = new Map(found.map((interaction) => [interaction.id, interaction]));
  return ids.map((id) => {
    const interaction = byId.get(id);
    if (!interaction) return "the dataset's project has no such live interaction.";
    const { key, subject, question, answer, history, traceId } = interaction;
    return {
      // One that was taken from a trace has the key that promoting the trace would give.
      key: key === `trace:${traceId}` ? key : `live:${id}`,
      input: history ? { history: history as Turn[], question } : question,
      answer,
      documents: interaction.documents as Document[] | null,
      source: { liveInteractionId: id, traceId: traceId ?? undefined },
      spanId: subject === 'SPAN' ? interaction.spanId : null,
      turnOf: subject === 'TRACE' ? traceId : null,
    };
  });
}

export async function readTraces(
  db: Db,
  projectId: number,
  wanted: { traceId: string; spanId?: string | null }[],
): Promise<(Traffic | string)[]> {
  const traces = await findTraces(
    db,
    wanted.map(({ traceId }) => ({ projectId, traceId })),
  );
  const present = traces.filter((trace) => trace !== null);
  const contents = new Map((await loadContents(db, present)).map((content, at) => [present[at], content]));
  const spanKeys = wanted.map(({ spanId }, at) => ({
    traceRowId: traces[at]?.id ?? null,
    spanId: spanId?.toLowerCase() ?? null,
  }));
  const spans = await loadSpans(db, spanKeys);
  return wanted.map((asked, at) => {
    const trace = traces[at];
    if (!trace) return `the dataset's project has no trace ${quoted(asked.traceId)}.`;
    const { traceId } = trace;
    if (asked.spanId == null) {
      const { input, output, documents } = contents.get(trace) ?? {};
      return { key: `trace:${traceId}`, input, answer: output, documents, source: { traceId }, turnOf: traceId };
    }
    const span = spans[at];
    if (!span) return `the trace has no span ${quoted(asked.spanId)}.`;
    const { spanId } = span;
    return {
      key: `span:${traceId}:${spanId}`,
      input: contentOf(span, 'input'),
      answer: contentOf(span, 'output'),
      documents: documentsOf(span),
      source: { traceId, spanId },
      turnOf: spanId === trace.inputSpanId ? traceId : null,
    };
  });
}
