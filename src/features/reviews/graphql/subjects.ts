// The reviews of each kind of subject, and the label that they resolve to.
import { groupBy } from '../../../base/lists.ts';
import type { Review as Row } from '../../../db/client.ts';
import { rows, rowsForEach, type Sql, sql } from '../../../db/sql.ts';
import { builder, loaderOptions } from '../../../graphql/builder.ts';
import type { Context } from '../../../graphql/context.ts';
import { krippendorffAlpha } from '../../../stats/krippendorff.ts';
import { Score } from '../../scores/graphql.ts';
import { EvaluationResult } from '../../scoring/graphql/result.ts';
import { EvaluationRun } from '../../scoring/graphql/run.ts';
import type { StoredResult } from '../../scoring/results.ts';
import type { SpanKey } from '../../traces/contents.ts';
import { Span } from '../../traces/graphql/span.ts';
import { onTrace, Trace } from '../../traces/graphql/trace.ts';
import { recordedBy, resolveLabels } from '../labels.ts';
import { type Resolution, resolve } from '../resolution.ts';
import { PeopleAgreement } from './agreement.ts';
import { ResolutionStatus, Review } from './review.ts';

const ReviewResolution = builder.objectRef<Resolution<Row, string>>('ReviewResolution').implement({
  description: 'What the reviews of one subject come to. A settlement wins; otherwise an answer needs more than half.',
  fields: (t) => ({
    status: t.expose('status', { type: ResolutionStatus }),
    review: t.expose('review', {
      type: Review,
      nullable: true,
      description: 'The one that counts: the settlement, or the latest of the majority. Null if unreviewed or tied.',
    }),
    votes: t.field({
      type: [Review],
      description: "Each reviewer's latest answer, oldest first. Settlements are not among them.",
      resolve: ({ votes }) => votes.map(({ review }) => review),
    }),
  }),
});

const ofVerdicts = (reviews: Row[]) => resolve(reviews, ({ verdict }) => verdict);
const ofLabels = (reviews: Row[]) => resolve(reviews, ({ label }) => label?.trim() || null);

const everyReview = (condition: Sql): Sql => sql`select * from review where ${condition} order by id`;
const reviewsWhere = (condition: Sql): Sql => sql`${everyReview(condition)} limit 1000`;
const onResult = ({ runId, position, trial }: StoredResult): Sql =>
  sql`run_id = ${runId} and position = ${position} and trial = ${trial}`;

builder.prismaObjectFields(Score, (t) => ({
  review: t.field({
    type: Review,
    nullable: true,
    description: 'The review that counts. Null if there is none, or if the reviewers are tied: see `resolution`.',
    resolve: async ({ id }, _, { batch }) => (await batch<Row>(reviewsWhere(sql`score_id = ${id} and counts`)))[0],
  }),
  reviews: t.field({
    type: [Review],
    description: "Every reviewer's review.",
    resolve: ({ id }, _, { batch }) => batch<Row>(reviewsWhere(sql`score_id = ${id}`)),
  }),
  resolution: t.field({
    type: ReviewResolution,
    description: "Of its reviews' verdicts.",
    resolve: async ({ id }, _, { batch }) => ofVerdicts(await batch<Row>(everyReview(sql`score_id = ${id}`))),
  }),
}));

builder.prismaObjectFields(Trace, (t) => ({
  reviews: t.field({
    type: [Review],
    description: 'The reviews of the trace and of its spans.',
    resolve: ({ id }, _, { batch }) => batch<Row>(reviewsWhere(onTrace(id))),
  }),
  resolution: t.field({
    type: ReviewResolution,
    description: 'Of the labels on the trace as a whole.',
    resolve: async ({ id }, _, { batch }) =>
      ofLabels(await batch<Row>(everyReview(sql`${onTrace(id)} and span_id is null`))),
  }),
}));

const onSpans = (keys: SpanKey[], { db }: Context, select: (condition: Sql) => Sql): Promise<Row[][]> =>
  rowsForEach<Row>(
    db,
    keys,
    '"traceRowId" bigint, "spanId" text',
    select(sql`${onTrace(sql`k."traceRowId"`)} and span_id = k."spanId"`),
  );

builder.objectFields(Span, (t) => ({
  reviews: t.loadableList({
    type: Review,
    loaderOptions,
    load: (keys: SpanKey[], context) => onSpans(keys, context, reviewsWhere),
    resolve: ({ traceRowId, spanId }): SpanKey => ({ traceRowId, spanId }),
  }),
  resolution: t.loadable({
    type: ReviewResolution,
    description: "Of its reviews' labels.",
    loaderOptions,
    load: async (keys: SpanKey[], context) => (await onSpans(keys, context, everyReview)).map(ofLabels),
    resolve: ({ traceRowId, spanId }): SpanKey => ({ traceRowId, spanId }),
  }),
}));

builder.objectFields(EvaluationResult, (t) => ({
  reviews: t.field({
    type: [Review],
    description: 'Its reviews and, if people scored it, the label that each of them gave.',
    resolve: (result, _, { batch }) => batch<Row>(reviewsWhere(onResult(result))),
  }),
  resolution: t.field({
    type: ReviewResolution,
    description: "Of its reviews' verdicts or, if people scored it, of their labels.",
    async resolve(result, _, { batch }) {
      const reviews = await batch<Row>(everyReview(onResult(result)));
      if (!reviews.some(recordedBy)) return ofVerdicts(reviews);
      const [run] = await batch<{ pairwise: boolean }>(
        sql`select pairwise from evaluation_run where id = ${result.runId}`,
      );
      return resolveLabels(reviews, run ?? { pairwise: false });
    },
  }),
}));

builder.prismaObjectField(EvaluationRun, 'people', (t) =>
  t.field({
    type: PeopleAgreement,
    description: 'For a manual metric: how well the people who scored it agree on passes and fails, or on winners.',
    async resolve(run, _, { db }) {
      const labels = await rows<Row>(db, everyReview(sql`run_id = ${run.id} and recorded is not null`));
      const subjects = [...groupBy(labels, ({ subject }) => subject).values()];
      return krippendorffAlpha(subjects.map((some) => resolveLabels(some, run).votes.map(({ answer }) => answer)));
    },
  }),
);
