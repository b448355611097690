import type { Experiment as ExperimentRow, Score as ScoreRow, Trace as TraceRow } from '../../../db/client.ts';
import { seizeRow } from '../../../db/references.ts';
import { rowForEach, rowsForEach, type Sql, sql } from '../../../db/sql.ts';
import { withToolNames } from '../../../formats/messages/transcript.ts';
import { builder, loaderOptions } from '../../../graphql/builder.ts';
import { connectionOf, pageArgs } from '../../../graphql/connections.ts';
import type { Context } from '../../../graphql/context.ts';
import { deletionField } from '../../../graphql/deletion.ts';
import { nodeByBigId } from '../../../graphql/global-id.ts';
import { page } from '../../../graphql/paging.ts';
import { DatasetItem } from '../../datasets/graphql/item.ts';
import { Experiment } from '../../experiments/graphql/experiment.ts';
import { Document, Output, ToolCall } from '../../experiments/graphql/output.ts';
import { ChatMessage } from '../../experiments/graphql/transcript.ts';
import { currentScores, SCORES_SHOWN, Score } from '../../scores/graphql.ts';
import { requestsOf } from '../binding.ts';
import { findTraces, loadSpans, loadToolCalls, type SpanKey } from '../contents.ts';
import { contentOf } from '../conventions/content.ts';
import { documentsOf } from '../conventions/documents.ts';
import { deleteTraces } from '../delete-traces.ts';
import { transcriptOf } from '../sources.ts';
import { fromSpan, headColumns, Span, SpanConnection, type SpanHead, SpanLink, SpanStatus } from './span.ts';

const BindingStatus = builder.enumType('BindingStatus', {
  description: "Whether a trace has become an experiment's output.",
  values: {
    PENDING: { description: 'Its root has not ended, or a worker has yet to take it.' },
    BOUND: {},
    FAILED: {},
  },
});

const TraceBinding = builder.objectRef<TraceRow>('TraceBinding').implement({
  description: 'What came of a trace naming an experiment and an item.',
  fields: (t) => ({
    status: t.field({ type: BindingStatus, resolve: ({ bindingStatus }) => bindingStatus ?? 'PENDING' }),
    error: t.string({
      nullable: true,
      resolve: ({ bindingStatus, bindingError }) => (bindingStatus === 'FAILED' ? bindingError : null),
    }),
    itemKey: t.string({ nullable: true, resolve: (trace) => requestsOf(trace).binding?.itemKey }),
    experiment: t.field({
      type: Experiment,
      nullable: true,
      resolve: async ({ experimentId }, _, { batch }) =>
        (await batch<ExperimentRow>(sql`select * from experiment where id = ${experimentId}`))[0],
    }),
  }),
});

/** A condition on a table with `project_id` and `trace_id`, in which siblings differ by an integer alone. */
export const onTrace = (traceRowId: number | Sql): Sql =>
  sql`(project_id, trace_id) = (select project_id, trace_id from trace where id = ${traceRowId})`;

export const Trace = builder.prismaNode('Trace', {
  ...nodeByBigId,
  description: 'One execution of an application, summed up from the spans that have arrived.',
  fields: (t) => ({
    project: t.relation('project'),
    traceId: t.exposeString('traceId', { description: 'Lower-case hex.' }),
    name: t.exposeString('name'),
    status: t.expose('status', { type: SpanStatus }),
    ended: t.boolean({ description: 'Its root span has arrived.', resolve: ({ rootSpanId }) => rootSpanId !== null }),
    startTime: t.expose('startTime', { type: 'DateTime' }),
    endTime: t.field({
      type: 'DateTime',
      resolve: ({ startTime, durationMs }) => new Date(startTime.getTime() + durationMs),
    }),
    durationMs: t.exposeFloat('durationMs', { description: 'From the earliest start to the latest end.' }),
    spanCount: t.exposeInt('spanCount'),
    environment: t.exposeString('environment', { nullable: true }),
    release: t.exposeString('release', { nullable: true }),
    userId: t.exposeString('userId', { nullable: true }),
    sessionId: t.exposeString('sessionId', { nullable: true }),
    tags: t.exposeStringList('tags'),
    metadata: t.expose('metadata', { type: 'JSON', nullable: true }),
    modelCalls: t.exposeInt('modelCalls', { description: 'Each counts once, however many nested spans report it.' }),
    unpricedCalls: t.exposeInt('unpricedCalls', { description: 'The model calls that `costUsd` leaves out.' }),
    inputTokens: t.exposeInt('inputTokens', { nullable: true }),
    outputTokens: t.exposeInt('outputTokens', { nullable: true }),
    costUsd: t.exposeFloat('costUsd', { nullable: true, description: 'Null when no call has a known price.' }),
    input: t.loadable({
      type: 'JSON',
      nullable: true,
      description: 'That of the topmost span which has one.',
      ...fromSpan((span) => contentOf(span, 'input') ?? null),
      resolve: ({ id, inputSpanId }): SpanKey => ({ traceRowId: id, spanId: inputSpanId }),
    }),
    output: t.loadable({
      type: 'JSON',
      nullable: true,
      ...fromSpan((span) => contentOf(span, 'output') ?? null),
      resolve: ({ id, outputSpanId }): SpanKey => ({ traceRowId: id, spanId: outputSpanId }),
    }),
    documents: t.loadableList({
      type: Document,
      nullable: true,
      description: 'Those of the last span that retrieved or reranked.',
      ...fromSpan(documentsOf),
      resolve: ({ id, documentsSpanId }): SpanKey => ({ traceRowId: id, spanId: documentsSpanId }),
    }),
    toolCalls: t.loadableList({
      type: ToolCall,
      description: 'From the spans of tools, and from what models asked for where a tool has no span.',
      loaderOptions,
      load: (ids: number[], { db }) => loadToolCalls(db, ids),
      resolve: ({ id }) => id,
    }),
    transcript: t.field({
      type: [ChatMessage],
      description: 'Its main conversation with a model, with every tool call and its answer.',
      async resolve({ id }, _, { db }) {
        return withToolNames(await transcriptOf(db, await db.trace.findMany({ where: { id } })));
      },
    }),
    binding: t.field({
      type: TraceBinding,
      nullable: true,
      description: 'Null unless it names an experiment or an item.',
      resolve: (trace) => (trace.bindingStatus ? trace : null),
    }),
    scores: t.field({
      type: [Score],
      description: 'The current ones, those of its spans too.',
      resolve: ({ id }, _, context) => currentScores(context, onTrace(id)),
    }),
    span: t.loadable({
      type: Span,
      nullable: true,
      args: { spanId: t.arg.string({ required: true }) },
      loaderOptions,
      load: (keys: SpanKey[], { db }) => loadSpans(db, keys),
      resolve: ({ id }, { spanId }): SpanKey => ({ traceRowId: id, spanId: spanId.toLowerCase() }),
    }),
    spans: t.field({
      type: SpanConnection,
      description: 'By start time. A page may hold 10,000, so that a waterfall takes one request.',
      args: pageArgs(t.arg),
      resolve: ({ id, spanCount }, args, context) =>
        page<SpanHead>(context, args, {
          select: headColumns,
          from: sql`span`,
          where: sql`trace_row_id = ${id}`,
          parent: id,
          orderBy: [
            [sql`start_ms`, 'float8'],
            [sql`span_id`, 'text'],
          ],
          count: spanCount,
          maxSize: 10_000,
        }),
    }),
  }),
});

export const TraceConnection = connectionOf(Trace, 'Trace');

deletionField('Trace', Trace, {
  description: 'Deletes it and its spans. Scores, reviews, outputs and items that name it stay.',
  describe: ({ traceId }: { traceId: string }) => ({ name: traceId }),
  async remove(tx, id) {
    await seizeRow(tx, 'trace', id);
    await deleteTraces(tx, [id]);
  },
});

builder.objectField(Span, 'scores', (t) =>
  t.loadableList({
    type: Score,
    loaderOptions,
    load: (keys: SpanKey[], { db }) =>
      rowsForEach<ScoreRow>(
        db,
        keys,
        '"traceRowId" bigint, "spanId" text',
        sql`select * from score where ${onTrace(sql`k."traceRowId"`)} and span_id = k."spanId" and current_key is not null order by name, id limit ${SCORES_SHOWN}`,
      ),
    resolve: ({ traceRowId, spanId }): SpanKey => ({ traceRowId, spanId }),
  }),
);

type TraceLink = { ownerId: number; traceId: string | null };

/** The options of a field that follows a trace id from a row of `table`, or from what such a row owns. */
const linkedTrace = (table: Sql) => ({
  type: Trace,
  nullable: true as const,
  description: 'Null if it has not arrived, or has been removed.',
  loaderOptions,
  load: (keys: TraceLink[], { db }: Context) =>
    rowForEach<TraceRow>(
      db,
      keys,
      '"ownerId" bigint, "traceId" text',
      sql`select * from trace where project_id = (select project_id from ${table} where id = k."ownerId") and trace_id = lower(k."traceId") and span_count > 0`,
    ),
});

/** The same, for a row that has its project at hand. */
export const ownTrace = {
  ...linkedTrace(sql`project`),
  load: (keys: { projectId: number; traceId: string | null }[], { db }: Context) => findTraces(db, keys),
  resolve: ({ projectId, traceId }: { projectId: number; traceId: string | null }) => ({ projectId, traceId }),
};

builder.objectField(Output, 'trace', (t) =>
  t.loadable({
    ...linkedTrace(sql`experiment`),
    resolve: ({ experimentId, traceId }): TraceLink => ({ ownerId: experimentId, traceId }),
  }),
);
builder.objectField(DatasetItem, 'sourceTrace', (t) =>
  t.loadable({
    ...linkedTrace(sql`dataset`),
    resolve: ({ datasetId, source }): TraceLink => ({ ownerId: datasetId, traceId: source?.traceId ?? null }),
  }),
);
builder.objectField(SpanLink, 'trace', (t) =>
  t.loadable({
    ...linkedTrace(sql`trace owner`),
    description: 'Null if it has not arrived, has been removed, or is in another project.',
    resolve: ({ traceRowId, traceId }): TraceLink => ({ ownerId: traceRowId, traceId }),
  }),
);
builder.prismaObjectField(Score, 'trace', (t) => t.loadable(ownTrace));
