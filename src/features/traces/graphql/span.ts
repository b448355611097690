import { allFound } from '../../../base/errors.ts';
import { sql } from '../../../db/sql.ts';
import { withToolNames } from '../../../formats/messages/transcript.ts';
import { builder, loaderOptions } from '../../../graphql/builder.ts';
import { connectionOf } from '../../../graphql/connections.ts';
import type { Context } from '../../../graphql/context.ts';
import { Document } from '../../experiments/graphql/output.ts';
import { ChatMessage } from '../../experiments/graphql/transcript.ts';
import { loadSpans, type SpanKey, type Span as WholeSpan } from '../contents.ts';
import { contentOf, messagesOf } from '../conventions/content.ts';
import { documentsOf } from '../conventions/documents.ts';
import type { SpanEvent as Event, SpanLink as Link } from '../otlp/decode.ts';

/** A span without its attributes, which a waterfall does not need. */
export type SpanHead = Omit<WholeSpan, 'attributes' | 'resource' | 'events' | 'links' | 'facts'>;
export const headColumns = sql`trace_row_id, span_id, parent_span_id, name, kind, status, status_message, start_ms, duration_ms, model, input_tokens, output_tokens, cost_usd`;

export const SpanStatus = builder.enumType('SpanStatus', {
  description: 'As OpenTelemetry has it. A trace is ERROR if any span is, and else OK if any is.',
  values: ['UNSET', 'OK', 'ERROR'] as const,
});

export const SpanKind = builder.enumType('SpanKind', {
  description: "OpenInference's kinds. SPAN is any other.",
  values: [
    'SPAN',
    'LLM',
    'EMBEDDING',
    'CHAIN',
    'RETRIEVER',
    'RERANKER',
    'TOOL',
    'AGENT',
    'GUARDRAIL',
    'EVALUATOR',
    'PROMPT',
  ] as const,
});

const SpanEvent = builder.objectRef<Event>('SpanEvent').implement({
  description: 'Something that happened during a span, such as an exception or a GenAI log record.',
  fields: (t) => ({
    name: t.exposeString('name'),
    time: t.field({ type: 'DateTime', resolve: ({ timeMs }) => new Date(timeMs) }),
    attributes: t.expose('attributes', { type: 'JSON' }),
  }),
});

export const SpanLink = builder.objectRef<Link & { traceRowId: number }>('SpanLink').implement({
  description: 'A span that led to this one without being its parent, such as the request that queued a job.',
  fields: (t) => ({
    traceId: t.exposeString('traceId', { description: 'Lower-case hex.' }),
    spanId: t.exposeString('spanId', { description: 'Lower-case hex.' }),
    attributes: t.expose('attributes', { type: 'JSON' }),
  }),
});

/** The options of a field that is read from a whole span. */
export const fromSpan = <Value>(read: (span: WholeSpan) => Value) => ({
  loaderOptions,
  load: async (keys: SpanKey[], { db }: Context) =>
    (await loadSpans(db, keys)).map((span) => (span ? read(span) : null)),
});

export const Span = builder.objectRef<SpanHead>('Span').implement({
  description: 'One timed step of a trace.',
  fields: (t) => {
    const whole = <Value>(read: (span: WholeSpan) => Value) => ({
      loaderOptions,
      load: async (keys: SpanKey[], context: Context) => allFound(await fromSpan(read).load(keys, context)),
      resolve: (span: SpanHead): SpanKey => span,
    });
    const content = (side: 'input' | 'output') =>
      t.loadable({
        type: 'JSON',
        nullable: true,
        ...fromSpan((span) => contentOf(span, side) ?? null),
        resolve: (span): SpanKey => span,
      });
    return {
      spanId: t.exposeString('spanId', { description: 'Lower-case hex.' }),
      parentSpanId: t.exposeString('parentSpanId', { nullable: true, description: 'That span may not have arrived.' }),
      name: t.exposeString('name'),
      kind: t.expose('kind', { type: SpanKind }),
      status: t.expose('status', { type: SpanStatus }),
      statusMessage: t.exposeString('statusMessage', { nullable: true }),
      startTime: t.field({ type: 'DateTime', resolve: ({ startMs }) => new Date(startMs) }),
      endTime: t.field({ type: 'DateTime', resolve: ({ startMs, durationMs }) => new Date(startMs + durationMs) }),
      startMs: t.exposeFloat('startMs', { description: 'Milliseconds since 1970, with their fraction.' }),
      durationMs: t.exposeFloat('durationMs'),
      model: t.exposeString('model', { nullable: true }),
      inputTokens: t.exposeInt('inputTokens', {
        nullable: true,
        description: 'Cached ones included. Spans above it may repeat them.',
      }),
      outputTokens: t.exposeInt('outputTokens', { nullable: true, description: 'Reasoning included.' }),
      costUsd: t.exposeFloat('costUsd', {
        nullable: true,
        description: 'As reported, or else by the prices when it arrived.',
      }),
      input: content('input'),
      output: content('output'),
      inputMessages: t.loadableList({
        type: ChatMessage,
        ...whole((span) => withToolNames(messagesOf(span, 'input'))),
      }),
      outputMessages: t.loadableList({
        type: ChatMessage,
        ...whole((span) => withToolNames(messagesOf(span, 'output'))),
      }),
      documents: t.loadableList({ type: Document, ...whole(documentsOf) }),
      events: t.loadableList({ type: SpanEvent, ...whole(({ events }) => events) }),
      links: t.loadableList({
        type: SpanLink,
        ...whole(({ links, traceRowId }) => (links ?? []).map((link) => ({ ...link, traceRowId }))),
      }),
      attributes: t.loadable({
        type: 'JSON',
        description: 'All of them, flat.',
        ...whole(({ attributes }) => attributes),
      }),
      resource: t.loadable({
        type: 'JSON',
        description: 'The attributes of the service that sent it.',
        ...whole(({ resource }) => resource),
      }),
    };
  },
});

export const SpanConnection = connectionOf(Span, 'Span');
