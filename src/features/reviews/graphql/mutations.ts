import type { Review as Row } from '../../../db/client.ts';
import { builder, type InputFields } from '../../../graphql/builder.ts';
import { deletionField } from '../../../graphql/deletion.ts';
import { idOf } from '../../../graphql/global-id.ts';
import { Score } from '../../scores/graphql.ts';
import { EvaluationRun } from '../../scoring/graphql/run.ts';
import { Trace } from '../../traces/graphql/trace.ts';
import { describeReview, updateReview, withdrawReview } from '../change-review.ts';
import { reviewResult, reviewScore, reviewTrace } from '../reviews.ts';
import { Review, ReviewVerdict, TYPED_NAME } from './review.ts';

const byWhom = (t: InputFields) => ({
  comment: t.string(),
  reviewer: t.string({ description: TYPED_NAME }),
  settles: t.boolean({ description: 'Decides the subject, whatever the other reviews say. It needs the write scope.' }),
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

const UpdateReviewInput = builder.inputType('UpdateReviewInput', {
  description: 'A field that is left out stays as it is, and null clears it.',
  fields: (t) => ({
    id: t.globalID({ for: Review, required: true }),
    verdict: t.field({ type: ReviewVerdict }),
    correctedExplanation: t.string(),
    label: t.string(),
    score: t.float(),
    comment: t.string(),
    reviewer: t.string({ description: `${TYPED_NAME} This never changes whose review it is.` }),
  }),
});

builder.mutationFields((t) => ({
  reviewScore: t.field({
    type: Review,
    description: "Replaces this reviewer's own review of the score, if there is one. Other reviews and the score stay.",
    extensions: { scope: 'REVIEW' },
    args: { input: t.arg({ type: ReviewScoreInput, required: true }) },
    resolve: (_, { input }, { db, caller }) =>
      db.$transaction((tx) => reviewScore(tx, caller, idOf(input.scoreId), input)),
  }),
  reviewTrace: t.field({
    type: Review,
    description: "Adds a review of a trace or of one of its spans. A reviewer's latest label is their vote.",
    extensions: { scope: 'REVIEW' },
    args: { input: t.arg({ type: ReviewTraceInput, required: true }) },
    resolve: (_, { input }, { db, caller }) =>
      db.$transaction((tx) => reviewTrace(tx, caller, idOf(input.id), input.spanId?.toLowerCase(), input)),
  }),
  reviewResult: t.field({
    type: Review,
    description: "Adds a review. A reviewer's latest verdict is their vote. It changes no score and no gate.",
    extensions: { scope: 'REVIEW' },
    args: { input: t.arg({ type: ReviewResultInput, required: true }) },
    resolve: (_, { input }, { db, caller }) =>
      db.$transaction((tx) => reviewResult(tx, caller, idOf(input.runId), input.itemKey, input.trial, input)),
  }),
  updateReview: t.field({
    type: Review,
    description: "Changes your own review. An admin may change another's, and the activity log records that.",
    extensions: { scope: 'REVIEW' },
    args: { input: t.arg({ type: UpdateReviewInput, required: true }) },
    resolve: (_, { input: { id, reviewer, ...changes } }, { db, caller }) =>
      db.$transaction((tx) => updateReview(tx, caller, idOf(id), changes, reviewer)),
  }),
}));

deletionField<Row>('Review', Review, {
  description: "Withdraws your own review. An admin may withdraw another's. Its subject is resolved again.",
  scope: 'REVIEW',
  remove: withdrawReview,
  describe: describeReview,
});
