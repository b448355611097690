// What is scored as one: a trace, or a span with all below it.
import { limitExceeded } from '../../base/errors.ts';
import { groupBy, piecesOf } from '../../base/lists.ts';
import type { Db, Trace } from '../../db/client.ts';
import { rows, rowsForEach, sql } from '../../db/sql.ts';
import type { ChatMessage, Span as SampleSpan, ToolCall } from '../../plugin/index.ts';
import { loadEnds, loadToolCallsIn, type Span } from './contents.ts';
import { contentOf, messagesOf } from './conventions/content.ts';
import type { Recorded } from './conventions/genai-events.ts';
import type { SpanOutline } from './model-calls.ts';
import { summarise } from './summary.ts';
import type { ToolSource } from './tool-calls.ts';
import { conversationOfTrace, joinConversations, type TraceConversation } from './transcript.ts';

const MAX_SPANS = 10_000;
const TRACES_AT_ONCE = 10;

/** A trace, or the part of one that is a span and all below it. Such a part has its own `spanIds` and `toolCalls`. */
export type Source = Trace & { spanIds?: string[]; toolCalls?: ToolCall[] };

export async function sourceOfSpan(db: Db, trace: Trace, spanId: string | null): Promise<Source[]> {
  const outlines = await rows<SpanOutline>(
    db,
    sql`select span_id, parent_span_id, name, kind, status, start_ms, duration_ms, model, input_tokens, output_tokens, cost_usd, facts
        from span where trace_row_id = ${trace.id} order by start_ms, span_id`,
  );
  const top = outlines.find((span) => span.spanId === spanId);
  if (!top) return [];
  const children = groupBy(outlines, ({ parentSpanId }) => parentSpanId);
  const inside = new Set([top]);
  for (const span of inside) for (const child of children.get(span.spanId) ?? []) inside.add(child);
  const spans = outlines.flatMap((span) =>
    span === top ? { ...top, parentSpanId: null } : inside.has(span) ? span : [],
  );
  const { tags, metadata, requests } = trace;
  const spanIds = spans.map((span) => span.spanId);
  const toolCalls = await loadToolCallsIn(db, trace.id, spanIds);
  return [{ ...trace, ...summarise(spans), tags, metadata, requests, spanIds, toolCalls }];
}

export async function spansOf(db: Db, sources: Source[]): Promise<SampleSpan[] | undefined> {
  const count = sources.reduce((sum, { spanCount }) => sum + spanCount, 0);
  if (count > MAX_SPANS)
    throw limitExceeded(`It has ${count} spans, and an evaluator can be given at most ${MAX_SPANS}.`);
  const spans: SampleSpan[] = [];
  for (const { id, traceId, spanIds = null } of sources) {
    const stored = await rows<Span>(
      db,
      sql`select * from span where trace_row_id = ${id} and coalesce(span_id = any (${spanIds}::text[]), true)
          order by start_ms, span_id`,
    );
    for (const { spanId, parentSpanId, name, kind, status, startMs, durationMs, model, attributes, events } of stored)
      spans.push({
        ...{ traceId, spanId, name, kind, status, startMs, durationMs, attributes },
        parentSpanId: parentSpanId ?? undefined,
        model: model ?? undefined,
        input: contentOf({ attributes, events }, 'input'),
        output: contentOf({ attributes, events }, 'output'),
      });
  }
  return spans.length > 0 ? spans : undefined;
}

/** Whether each source shows what its model replied. A tracer records that for all calls or none, so one is read. */
export async function showReplies(db: Db, sources: Source[]): Promise<Map<Source, boolean>> {
  if (sources.length === 0) return new Map();
  const found = await rowsForEach<Recorded>(
    db,
    sources.map(({ id, spanIds }) => ({ id, spanIds })),
    'id bigint, "spanIds" text[]',
    sql`select attributes, events from span
        where trace_row_id = k.id and kind = 'LLM' and coalesce(span_id = any (k."spanIds"), true)
        order by start_ms desc, span_id limit 1`,
  );
  const showsReply = (span: Recorded): boolean => messagesOf(span, 'output').length > 0;
  return new Map(sources.map((source, at) => [source, found[at]?.some(showsReply) ?? false]));
}

export type WorkSpan = SpanOutline & ToolSource;

/** Each source's spans by start time. Only those of tools and model calls have their attributes and events. */
export const loadWork = (db: Db, sources: Source[]): Promise<WorkSpan[][]> =>
  rowsForEach(
    db,
    sources.map(({ id, spanIds }) => ({ id, spanIds })),
    'id bigint, "spanIds" text[]',
    sql`select span_id, parent_span_id, name, kind, status, start_ms, duration_ms, model, input_tokens, output_tokens, cost_usd, facts,
               case when kind in ('LLM', 'TOOL') then attributes else '{}' end as attributes,
               case when kind in ('LLM', 'TOOL') then events else '[]' end as events
        from span where trace_row_id = k.id and coalesce(span_id = any (k."spanIds"), true)
        order by start_ms, duration_ms desc, span_id`,
  );

/** The conversation of one source, or of a session's traces, oldest first. */
export async function transcriptOf(db: Db, sources: Source[]): Promise<ChatMessage[]> {
  const conversations: TraceConversation[] = [];
  for (const some of piecesOf(sources, TRACES_AT_ONCE)) {
    const ends = await loadEnds(db, some);
    for (const [at, spans] of (await loadWork(db, some)).entries())
      conversations.push(conversationOfTrace(spans, ends[at] ?? {}));
  }
  return joinConversations(conversations);
}
