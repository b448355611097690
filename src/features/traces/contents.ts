import type { Json, JsonObject } from '../../base/json.ts';
import type { Db, Span as SpanRow, Trace } from '../../db/client.ts';
import { rowForEach, rowsForEach, sql } from '../../db/sql.ts';
import type { OutputContent } from '../../evaluation/sample.ts';
import type { Document, ToolCall } from '../../plugin/index.ts';
import { asName, first } from './conventions/attributes.ts';
import { contentOf, documentsOf, toolCallOf } from './conventions/content.ts';
import type { SpanEvent } from './otlp/decode.ts';

export type Span = Omit<SpanRow, 'attributes' | 'resource' | 'events'> & {
  attributes: JsonObject;
  resource: JsonObject;
  events: SpanEvent[];
};
export type SpanKey = { traceRowId: number | null; spanId: string | null };

export const loadSpans = (db: Db, keys: readonly SpanKey[]): Promise<(Span | null)[]> =>
  rowForEach(
    db,
    keys.map(({ traceRowId, spanId }) => ({ traceRowId, spanId })),
    '"traceRowId" int, "spanId" text',
    sql`select * from span where (trace_row_id, span_id) = (k."traceRowId", k."spanId")`,
  );

export const findTraces = (
  db: Db,
  keys: readonly { projectId: number; traceId: string | null }[],
): Promise<(Trace | null)[]> =>
  rowForEach(
    db,
    keys.map(({ projectId, traceId }) => ({ projectId, traceId: traceId?.toLowerCase() })),
    '"projectId" int, "traceId" text',
    sql`select * from trace where (project_id, trace_id) = (k."projectId", k."traceId")`,
  );

export async function loadToolCalls(db: Db, ids: readonly number[]): Promise<ToolCall[][]> {
  const tools = sql`select name, status, attributes from span where trace_row_id = k.id and kind = 'TOOL' order by start_ms, span_id`;
  return (
    await rowsForEach<Span>(
      db,
      ids.map((id) => ({ id })),
      'id int',
      tools,
    )
  ).map((spans) => spans.map(toolCallOf));
}

export interface TraceContent {
  input?: Json;
  output?: Json;
  documents?: Document[];
  toolCalls?: ToolCall[];
  /** What was sent to the retriever. */
  searchQuery?: string;
  /** Why its root failed. */
  error?: string;
}

/** What traces say, in a number of queries that does not depend on how many they are. */
export async function loadContents(db: Db, traces: Trace[]): Promise<TraceContent[]> {
  const spansAt = (field: 'inputSpanId' | 'outputSpanId' | 'documentsSpanId' | 'rootSpanId') =>
    loadSpans(
      db,
      traces.map((trace) => ({ traceRowId: trace.id, spanId: trace[field] })),
    );
  const [inputs, outputs] = [await spansAt('inputSpanId'), await spansAt('outputSpanId')];
  const [retrievals, roots] = [await spansAt('documentsSpanId'), await spansAt('rootSpanId')];
  const toolCalls = await loadToolCalls(
    db,
    traces.map(({ id }) => id),
  );
  return traces.map((_, at) => {
    const [input, output, retrieval, root] = [inputs[at], outputs[at], retrievals[at], roots[at]];
    const queryKeys = [
      'evalgraph.retrieval.query',
      'opengrade.retrieval.query',
      'retrieval.query',
      'gen_ai.retrieval.query.text',
      'input.value',
    ];
    return {
      input: input ? contentOf(input.attributes, 'input') : undefined,
      output: output ? contentOf(output.attributes, 'output') : undefined,
      documents: retrieval ? documentsOf(retrieval.attributes) : undefined,
      toolCalls: toolCalls[at]?.length ? toolCalls[at] : undefined,
      searchQuery: retrieval ? asName(first(retrieval.attributes, ...queryKeys)) : undefined,
      error: root?.status === 'ERROR' ? (root.statusMessage ?? 'Its root span ended in an error.') : undefined,
    };
  });
}

/** A trace as the output of an experiment. A cost that leaves some call out would pass a limit, so it is unknown. */
export const outputOfTrace = (trace: Trace, { input: _, searchQuery, ...content }: TraceContent): OutputContent => ({
  ...content,
  latencyMs: trace.durationMs,
  inputTokens: trace.inputTokens,
  outputTokens: trace.outputTokens,
  costUsd: trace.unpricedCalls > 0 ? null : trace.costUsd,
  metadata: searchQuery === undefined ? undefined : { search_query: searchQuery },
  traceId: trace.traceId,
  spanId: trace.rootSpanId,
});
