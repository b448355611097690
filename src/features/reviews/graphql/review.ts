import type { Review as Row } from '../../../db/client.ts';
import { sql } from '../../../db/sql.ts';
import { builder } from '../../../graphql/builder.ts';
import { connectionOf, pageArgs } from '../../../graphql/connections.ts';
import type { Context } from '../../../graphql/context.ts';
import { nodeById } from '../../../graphql/global-id.ts';
import { newestFirst, page } from '../../../graphql/paging.ts';
import { Project } from '../../projects/graphql.ts';
import { EvaluationResult } from '../../scoring/graphql/result.ts';
import type { StoredResult } from '../../scoring/results.ts';
import { ownTrace } from '../../traces/graphql/trace.ts';
import { passedBy } from '../labels.ts';
import { isOwn, isSignedIn, mayChange, reviewerOf } from '../reviewers.ts';

export const ReviewVerdict = builder.enumType('ReviewVerdict', {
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

export async function resultAt(
  { batch }: Context,
  { runId, position, trial }: Pick<Row, 'runId' | 'position' | 'trial'>,
): Promise<StoredResult | undefined> {
  if (runId === null) return undefined;
  const query = sql`select result.*, experiment_id from evaluation_result result join evaluation_run run on run.id = run_id
    where run_id = ${runId} and position = ${position} and trial = ${trial}`;
  return (await batch<StoredResult>(query))[0];
}

export const TYPED_NAME =
  "Who reviews, for a caller who is not signed in. The default is the API key's name. A signed-in person is always the reviewer.";

export const Review = builder.prismaNode('Review', {
  ...nodeById,
  description: "One reviewer's judgement of a score, a trace, a span, an evaluation result or a queue's item.",
  fields: (t) => ({
    verdict: t.expose('verdict', { type: ReviewVerdict, nullable: true }),
    correctedExplanation: t.exposeString('correctedExplanation', { nullable: true }),
    label: t.exposeString('label', { nullable: true }),
    score: t.exposeFloat('score', { nullable: true, description: "The reviewer's own score, on any scale." }),
    comment: t.exposeString('comment', { nullable: true }),
    passed: t.boolean({
      nullable: true,
      description: 'For a label that was given through `recordResults`: whether it passes the output.',
      resolve: passedBy,
    }),
    reviewer: t.exposeString('reviewer', { nullable: true }),
    signedIn: t.boolean({
      description: 'Its reviewer was signed in. Otherwise `reviewer` is only what a program or a visitor sent.',
      resolve: isSignedIn,
    }),
    mine: t.boolean({
      description: 'The caller is its reviewer.',
      args: { reviewer: t.arg.string({ description: TYPED_NAME }) },
      resolve: (review, { reviewer }, { caller }) => isOwn(caller, review, reviewer),
    }),
    changeable: t.boolean({
      description: 'The caller may change and withdraw it.',
      resolve: (review, _, { caller }) => mayChange(caller, review, 'change'),
    }),
    settles: t.exposeBoolean('settles', { description: 'It decides its subject, whatever the other reviews say.' }),
    editedAt: t.expose('editedAt', { type: 'DateTime', nullable: true }),
    editedBy: t.exposeString('editedBy', {
      nullable: true,
      description: 'Who last changed it, if somebody other than its reviewer has.',
    }),
    judgedScore: t.relation('judged', {
      nullable: true,
      description: 'The score that was reviewed, even if it has since been superseded.',
    }),
    trace: t.loadable(ownTrace),
    spanId: t.exposeString('spanId', { nullable: true }),
    result: t.field({
      type: EvaluationResult,
      nullable: true,
      resolve: (review, _, context) => resultAt(context, review),
    }),
    createdAt: t.expose('createdAt', { type: 'DateTime' }),
  }),
});

export const ReviewConnection = connectionOf(Review, 'Review');

builder.prismaObjectFields(Project, (t) => ({
  reviews: t.field({
    type: ReviewConnection,
    description: 'Newest first.',
    args: pageArgs(t.arg),
    resolve: ({ id }, args, context) => page<Row>(context, args, newestFirst('review', 'project_id', id)),
  }),
  myReviews: t.field({
    type: ReviewConnection,
    description: "The caller's own reviews, newest first.",
    args: { ...pageArgs(t.arg), reviewer: t.arg.string({ description: TYPED_NAME }) },
    resolve({ id }, { reviewer, ...args }, context) {
      const own = sql`reviewer_key = ${reviewerOf(context.caller, reviewer).key}`;
      return page<Row>(context, args, newestFirst('review', 'project_id', id, own));
    },
  }),
}));
