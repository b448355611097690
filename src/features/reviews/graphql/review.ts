import type { Review as Row } from '../../../db/client.ts';
import { rowsForEach, type Sql, sql } from '../../../db/sql.ts';
import { builder, type InputFields, loaderOptions } from '../../../graphql/builder.ts';
import { connectionOf, pageArgs } from '../../../graphql/connections.ts';
import { deletionField } from '../../../graphql/deletion.ts';
import { idOf, nodeById } from '../../../graphql/global-id.ts';
import { newestFirst, page } from '../../../graphql/paging.ts';
import { Project } from '../../projects/graphql.ts';
import { Score } from '../../scores/graphql.ts';
import { EvaluationResult } from '../../scoring/graphql/result.ts';
import { EvaluationRun } from '../../scoring/graphql/run.ts';
import type { StoredResult } from '../../scoring/results.ts';
import type { SpanKey } from '../../traces/contents.ts';
import { Span } from '../../traces/graphql/span.ts';
import { onTrace, ownTrace, Trace } from '../../traces/graphql/trace.ts';
import { reviewerOf } from '../reviewers.ts';
import { reviewResult, reviewScore, reviewTrace } from '../reviews.ts';

const ReviewVerdict = builder.enumType('ReviewVerdict', {
  description: 'Whether a person agrees with a pass or a fail.',
  values: ['AGREE', 'DISAGREE'] as const,
});

export const ResolutionStatus = builder.enumType('ResolutionStatus', {
  description: 'How the reviews of a subject come to one label.',
  values: {
    UNREVIEWED: { description: 'Nobody has answered.' },
    SINGLE: { description: 'One reviewer has answered.' },
    AGREED: { description: 'Several have answered, all alike.' },
    MAJORITY: { description: 'They differ, and more than half gave one answer.' },
    SETTLED: { description: 'A settlement decides it, whatever the others said.' },
    TIED: { description: 'No answer has more than half, so it has no label until somebody reviews or settles it.' },
  },
});

export const Review = builder.prismaNode('Review', {
  ...nodeById,
  description: "A person's judgement of a score, a trace, a span or an evaluation result.",
  fields: (t) => ({
    verdict: t.expose('verdict', { type: ReviewVerdict, nullable: true }),
    correctedExplanation: t.exposeString('correctedExplanation', { nullable: true }),
    label: t.exposeString('label', { nullable: true }),
    score: t.exposeFloat('score', { nullable: true, description: "The reviewer's own score, on any scale." }),
    comment: t.exposeString('comment', { nullable: true }),
    reviewer: t.exposeString('reviewer', { nullable: true }),
    judgedScore: t.relation('judged', {
      nullable: true,
      description: 'The score that was reviewed, even if it has since been superseded.',
    }),
    trace: t.loadable(ownTrace),
    spanId: t.exposeString('spanId', { nullable: true }),
    result: t.field({
      type: EvaluationResult,
      nullable: true,
      async resolve({ runId, position, trial }, _, { batch }) {
        if (runId === null) return null;
        const query = sql`select result.*, experiment_id from evaluation_result result join evaluation_run run on run.id = run_id
          where run_id = ${runId} and position = ${position} and trial = ${trial}`;
        return (await batch<StoredResult>(query))[0];
      },
    }),
    createdAt: t.expose('createdAt', { type: 'DateTime' }),
  }),
});

const ReviewConnection = connectionOf(Review, 'Review');
const reviewsWhere = (condition: Sql): Sql => sql`select * from review where ${condition} order by id limit 1000`;

builder.prismaObjectField(Project, 'reviews', (t) =>
  t.field({
    type: ReviewConnection,
    description: 'Newest first.',
    args: pageArgs(t.arg),
    resolve: ({ id }, args, context) => page<Row>(context, args, newestFirst('review', 'project_id', id)),
  }),
);
builder.prismaObjectField(Score, 'review', (t) =>
  t.field({
    type: Review,
    nullable: true,
    resolve: async ({ id }, _, { batch }) => (await batch<Row>(reviewsWhere(sql`score_id = ${id} and counts`)))[0],
  }),
);
builder.prismaObjectField(Trace, 'reviews', (t) =>
  t.field({
    type: [Review],
    description: 'The reviews of the trace and of its spans.',
    resolve: ({ id }, _, { batch }) => batch<Row>(reviewsWhere(onTrace(id))),
  }),
);
builder.objectField(Span, 'reviews', (t) =>
  t.loadableList({
    type: Review,
    loaderOptions,
    load: (keys: SpanKey[], { db }) =>
      rowsForEach<Row>(
        db,
        keys,
        '"traceRowId" bigint, "spanId" text',
        reviewsWhere(sql`${onTrace(sql`k."traceRowId"`)} and span_id = k."spanId"`),
      ),
    resolve: ({ traceRowId, spanId }): SpanKey => ({ traceRowId, spanId }),
  }),
);
builder.objectField(EvaluationResult, 'reviews', (t) =>
  t.field({
    type: [Review],
    resolve: ({ runId, position, trial }, _, { batch }) =>
      batch<Row>(reviewsWhere(sql`run_id = ${runId} and position = ${position} and trial = ${trial}`)),
  }),
);

const byWhom = (t: InputFields) => ({
  comment: t.string(),
  reviewer: t.string({ description: "Who reviewed it. The default is the API key's name." }),
});
const opinion = (t: InputFields) => ({ ...byWhom(t), label: t.string(), score: t.float() });

const ReviewScoreInput = builder.inputType('ReviewScoreInput', {
  description: 'A verdict on a score.',
  fields: (t) => ({
    scoreId: t.globalID({ for: Score, required: true }),
    verdict: t.field({ type: ReviewVerdict, required: true }),
    correctedExplanation: t.string(),
    ...byWhom(t),
  }),
});

const ReviewTraceInput = builder.inputType('ReviewTraceInput', {
  description: 'A label, a score or a comment on a trace or on one of its spans.',
  fields: (t) => ({ id: t.globalID({ for: Trace, required: true }), spanId: t.string(), ...opinion(t) }),
});

const ReviewResultInput = builder.inputType('ReviewResultInput', {
  description: 'A verdict, a label, a score or a comment on an evaluation result.',
  fields: (t) => ({
    runId: t.globalID({ for: EvaluationRun, required: true }),
    itemKey: t.string({ required: true }),
    trial: t.int({ required: true, defaultValue: 1 }),
    verdict: t.field({ type: ReviewVerdict }),
    correctedExplanation: t.string(),
    ...opinion(t),
  }),
});

builder.mutationFields((t) => ({
  reviewScore: t.field({
    type: Review,
    description: "Replaces the score's review, if it has one. The score itself is untouched.",
    args: { input: t.arg({ type: ReviewScoreInput, required: true }) },
    resolve: (_, { input }, context) =>
      context.db.$transaction((tx) =>
        reviewScore(tx, idOf(input.scoreId), reviewerOf(context.caller, input.reviewer), input),
      ),
  }),
  reviewTrace: t.field({
    type: Review,
    description: 'Adds a review of a trace or of one of its spans.',
    args: { input: t.arg({ type: ReviewTraceInput, required: true }) },
    resolve: (_, { input }, context) =>
      context.db.$transaction((tx) =>
        reviewTrace(tx, idOf(input.id), input.spanId?.toLowerCase(), reviewerOf(context.caller, input.reviewer), input),
      ),
  }),
  reviewResult: t.field({
    type: Review,
    description: 'Adds a review. It changes no score and no gate.',
    args: { input: t.arg({ type: ReviewResultInput, required: true }) },
    resolve: (_, { input }, context) =>
      context.db.$transaction((tx) =>
        reviewResult(
          tx,
          idOf(input.runId),
          input.itemKey,
          input.trial,
          reviewerOf(context.caller, input.reviewer),
          input,
        ),
      ),
  }),
}));

deletionField('Review', Review, { description: 'Deletes a review.' });
