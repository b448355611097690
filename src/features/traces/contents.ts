import { isObject, type Json, type JsonObject } from '../../base/json.ts';
import type { Db, Span as SpanRow, Trace } from '../../db/client.ts';
import { rowForEach, rowsForEach, type Sql, sql } from '../../db/sql.ts';
import type { OutputContent } from '../../evaluation/sample.ts';
import { asName } from '../../formats/messages/values.ts';
import type { Document, ToolCall } from '../../plugin/index.ts';
import { contentOf, reasoningOf, responseErrorOf } from './conventions/content.ts';
import { documentsOf } from './conventions/documents.ts';
import { readFields } from './conventions/fields.ts';
import type { SpanEvent, SpanLink } from './otlp/decode.ts';
import { type ToolSource, toolCallsIn } from './tool-calls.ts';

export type Span = Omit<SpanRow, 'attributes' | 'resource' | 'events' | 'links'> & {
  attributes: JsonObject;
  resource: JsonObject;
  events: SpanEvent[];
  links: SpanLink[] | null;
};
export type SpanKey = { traceRowId: number | null; spanId: string | null };

export const loadSpans = (db: Db, keys: readonly SpanKey[]): Promise<(Span | null)[]> =>
  rowForEach(
    db,
    keys.map(({ traceRowId, spanId }) => ({ traceRowId, spanId })),
    '"traceRowId" bigint, "spanId" text',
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
    sql`select * from trace where (project_id, trace_id) = (k."projectId", k."traceId") and span_count > 0`,
  );

/** Every convention's name for a tool call or its result. Model calls that have none are left in the database. */
const MENTIONS_TOOLS = 'tool[_.-]?(call|use|result|message)|function_?(call|response)';

async function toolCallsWhere(db: Db, ids: readonly number[], condition: Sql): Promise<ToolCall[][]> {
  const sources = await rowsForEach<ToolSource>(
    db,
    ids.map((id) => ({ id })),
    'id bigint',
    sql`select span_id, parent_span_id, name, kind, status, start_ms, duration_ms, facts, attributes, events from span
        where trace_row_id = k.id and ${condition}
          and (kind = 'TOOL' or kind = 'LLM' and (attributes::text ~* ${MENTIONS_TOOLS} or events::text ~* ${MENTIONS_TOOLS}))
        order by start_ms, duration_ms desc, span_id`,
  );
  return sources.map(toolCallsIn);
}

export const loadToolCalls = (db: Db, ids: readonly number[]): Promise<ToolCall[][]> =>
  toolCallsWhere(db, ids, sql`true`);

/** The tool calls in some of a trace's spans. */
export const loadToolCallsIn = async (db: Db, id: number, spanIds: string[]): Promise<ToolCall[]> =>
  (await toolCallsWhere(db, [id], sql`span_id = any (${spanIds}::text[])`)).flat();

function searchQueryOf(span: Span): string | undefined {
  const input = contentOf(span, 'input');
  const named = readFields(span.attributes).values.searchQuery;
  return asName(named ?? (isObject(input) ? (input.query ?? span.attributes['input.value']) : input));
}

export interface TraceContent {
  input?: Json;
  output?: Json;
  /** What the model thought on the way to the output. */
  reasoning?: string;
  documents?: Document[];
  toolCalls?: ToolCall[];
  /** What was sent to the retriever. */
  searchQuery?: string;
  /** Why its root failed, or the model call that was to give its output. */
  error?: string;
}

/** Only the input and the output of each trace. */
export async function loadEnds(db: Db, traces: Trace[]): Promise<Pick<TraceContent, 'input' | 'output'>[]> {
  const keys = traces.flatMap(({ id, inputSpanId, outputSpanId }) =>
    [inputSpanId, outputSpanId].map((spanId) => ({ traceRowId: id, spanId })),
  );
  const spans = await loadSpans(db, keys);
  return traces.map((_, at) => {
    const [input, output] = spans.slice(2 * at, 2 * at + 2);
    return {
      input: input ? contentOf(input, 'input') : undefined,
      output: output ? contentOf(output, 'output') : undefined,
    };
  });
}

/** What traces say, in a number of queries that does not depend on how many they are. */
export async function loadContents(db: Db, traces: Trace[]): Promise<TraceContent[]> {
  const spansAt = (field: 'inputSpanId' | 'outputSpanId' | 'documentsSpanId' | 'rootSpanId') =>
    loadSpans(
      db,
      traces.map((trace) => ({ traceRowId: trace.id, spanId: trace[field] })),
    );
  const inputs = await spansAt('inputSpanId');
  const outputs = await spansAt('outputSpanId');
  const retrievals = await spansAt('documentsSpanId');
  const roots = await spansAt('rootSpanId');
  const toolCalls = await loadToolCalls(
    db,
    traces.map(({ id }) => id),
  );
  return traces.map((_, at) => {
    const input = inputs[at];
    const output = outputs[at];
    const retrieval = retrievals[at];
    const root = roots[at];
    const rootError = root?.status === 'ERROR' ? (root.statusMessage ?? 'Its root span ended in an error.') : undefined;
    return {
      input: input ? contentOf(input, 'input') : undefined,
      output: output ? contentOf(output, 'output') : undefined,
      reasoning: output ? reasoningOf(output) : undefined,
      documents: retrieval ? documentsOf(retrieval) : undefined,
      toolCalls: toolCalls[at]?.length ? toolCalls[at] : undefined,
      searchQuery: retrieval ? searchQueryOf(retrieval) : undefined,
      error: rootError ?? (output ? responseErrorOf(output) : undefined),
    };
  });
}

function metadataOf({ searchQuery, reasoning }: TraceContent): JsonObject | undefined {
  const metadata: JsonObject = {};
  if (searchQuery !== undefined) metadata.search_query = searchQuery;
  if (reasoning !== undefined) metadata.reasoning = reasoning;
  return Object.keys(metadata).length > 0 ? metadata : undefined;
}

/** A trace as the output of an experiment. A cost that leaves some call out would pass a limit, so it is unknown. */
export const outputOfTrace = (
  trace: Trace,
  { input: _, searchQuery, reasoning, ...content }: TraceContent,
): OutputContent => ({
  ...content,
  latencyMs: trace.durationMs,
  inputTokens: trace.inputTokens,
  outputTokens: trace.outputTokens,
  costUsd: trace.unpricedCalls > 0 ? null : trace.costUsd,
  metadata: metadataOf({ searchQuery, reasoning }),
  traceId: trace.traceId,
  spanId: trace.rootSpanId,
});
