import { found } from '../../../base/errors.ts';
import type { Json } from '../../../base/json.ts';
import type { Experiment as ExperimentRow, Review as ReviewRow } from '../../../db/client.ts';
import { allOf, sql } from '../../../db/sql.ts';
import { answerOrCalls } from '../../../formats/messages/for-display.ts';
import { withToolNames } from '../../../formats/messages/transcript.ts';
import { builder } from '../../../graphql/builder.ts';
import { connectionOf, pageArgs } from '../../../graphql/connections.ts';
import type { Context } from '../../../graphql/context.ts';
import { nodeById } from '../../../graphql/global-id.ts';
import { page } from '../../../graphql/paging.ts';
import { Experiment } from '../../experiments/graphql/experiment.ts';
import { Document, ToolCall } from '../../experiments/graphql/output.ts';
import { ChatMessage } from '../../experiments/graphql/transcript.ts';
import { ResolutionStatus, Review, TYPED_NAME } from '../../reviews/graphql/review.ts';
import type { Resolution } from '../../reviews/resolution.ts';
import { reviewerOf } from '../../reviews/reviewers.ts';
import { ownTrace } from '../../traces/graphql/trace.ts';
import { checkSeesOutcomes, isHidden, seesOutcomes } from '../blind.ts';
import { type Answer, type Question, questionsOf } from '../form.ts';
import { type Copy, type Item, itemById, itemColumns, resolveQuestion, statusColumn, statusOf } from '../items.ts';
import { type JudgeVerdict, judgeVerdictOf } from '../verdicts.ts';
import { QueueQuestion } from './form.ts';
import { queueOf, ReviewQueue } from './queue.ts';

const HIDDEN = 'Null while a blind queue withholds it.';

const QueueItemStatus = builder.enumType('QueueItemStatus', {
  description: 'Where an item stands. In a blind queue, all but editors see the last two as REVIEWED.',
  values: {
    OPEN: { description: 'It needs more reviews.' },
    REVIEWED: { description: 'It has its reviews, and each required label, scale and preference has a majority.' },
    DISPUTED: { description: 'It has its reviews, and one of those has no majority.' },
    SETTLED: { description: 'An editor has decided its answers.' },
  },
});

type Content = Copy & { swapped: boolean };

function shownSide({ output, baselineOutput, pairCalls }: Copy, isCandidate: boolean): Json | undefined {
  const toolCalls = pairCalls?.[isCandidate ? 'candidate' : 'baseline'] as Json | undefined;
  return answerOrCalls({ answer: isCandidate ? output : baselineOutput, toolCalls });
}

const QueueItemContent = builder.objectRef<Content>('QueueItemContent').implement({
  description: 'What is reviewed: a copy from when the item was added, which outlasts its source.',
  fields: (t) => {
    const json = (read: (content: Content) => Json | undefined, description?: string) =>
      t.field({ type: 'JSON', nullable: true, description, resolve: read });
    const isPair = ({ baselineOutput }: Content): boolean => baselineOutput !== undefined;
    const side = (content: Content, isCandidate: boolean) =>
      isPair(content) ? shownSide(content, isCandidate) : undefined;
    return {
      input: json(({ input }) => input, 'After earlier turns, it is an object with `history` and `question`.'),
      expectedOutput: json(({ expectedOutput }) => expectedOutput),
      context: json(({ context }) => context),
      output: json((content) => (isPair(content) ? undefined : content.output), 'Without reasoning. Null for a pair.'),
      answerA: json(
        (content) => side(content, content.swapped),
        'For a pair, the answer to show first, or its tool calls if it has no text.',
      ),
      answerB: json((content) => side(content, !content.swapped)),
      error: t.exposeString('error', { nullable: true, description: 'Why there is no output.' }),
      documents: t.field({ type: [Document], resolve: ({ documents }) => documents ?? [] }),
      toolCalls: t.field({ type: [ToolCall], resolve: ({ toolCalls }) => toolCalls ?? [] }),
      transcript: t.field({
        type: [ChatMessage],
        nullable: true,
        description: 'The whole conversation, if one was recorded.',
        resolve: ({ transcript }) => transcript && withToolNames(transcript),
      }),
    };
  },
});

async function experimentOf(id: number | null, { batch }: Context): Promise<ExperimentRow | undefined> {
  return id === null ? undefined : (await batch<ExperimentRow>(sql`select * from experiment where id = ${id}`))[0];
}

const QueueItemSource = builder.objectRef<Item>('QueueItemSource').implement({
  description: 'Where an item came from. The objects are null once they have been deleted.',
  fields: (t) => ({
    traceId: t.exposeString('traceId', { nullable: true }),
    spanId: t.exposeString('spanId', { nullable: true }),
    sessionId: t.exposeString('sessionId', { nullable: true }),
    trace: t.loadable({
      ...ownTrace,
      description: "The trace, or the span's.",
      resolve: ({ projectId, traceId }) => ({ projectId, traceId }),
    }),
    experiment: t.field({
      type: Experiment,
      nullable: true,
      description: 'For a pair, the candidate.',
      resolve: ({ experimentId }, _, context) => experimentOf(experimentId, context),
    }),
    baseline: t.field({
      type: Experiment,
      nullable: true,
      resolve: ({ baselineId }, _, context) => experimentOf(baselineId, context),
    }),
    itemKey: t.exposeString('caseKey', { nullable: true, description: "The key of the experiment's test case." }),
    trial: t.exposeInt('trial', { nullable: true }),
    candidateSide: t.string({
      nullable: true,
      description: 'For a pair, "A" or "B".',
      resolve: ({ baselineId, swapped }) => (baselineId === null ? null : swapped ? 'A' : 'B'),
    }),
  }),
});

const QueueJudgeVerdict = builder.objectRef<JudgeVerdict & { swapped: boolean }>('QueueJudgeVerdict').implement({
  description: "What a judge said of an item's subject, as it was when the queue first found it.",
  fields: (t) => ({
    metric: t.exposeString('metric'),
    verdict: t.string({
      description: '"pass" or "fail". For a pair, "A", "B" or "tie".',
      resolve: ({ verdict, swapped }) =>
        verdict !== 'candidate' && verdict !== 'baseline' ? verdict : (verdict === 'candidate') === swapped ? 'A' : 'B',
    }),
    score: t.exposeFloat('score', { nullable: true }),
    explanation: t.exposeString('explanation', { nullable: true }),
    model: t.exposeString('model', { nullable: true }),
  }),
});

type Outcome = Resolution<ReviewRow, Answer> & { question: Question; item: Item };

const QuestionOutcome = builder.objectRef<Outcome>('QuestionOutcome').implement({
  description: 'What the reviews of an item come to on one question, beside what the judge said.',
  fields: (t) => ({
    question: t.expose('question', { type: QueueQuestion }),
    status: t.expose('status', { type: ResolutionStatus }),
    answer: t.expose('answer', { type: 'JSON', nullable: true, description: 'Null while it is unreviewed or tied.' }),
    judge: t.field({
      type: QueueJudgeVerdict,
      nullable: true,
      resolve({ question, item }) {
        const verdict = judgeVerdictOf(question, item);
        return verdict && { ...verdict, swapped: item.swapped };
      },
    }),
  }),
});

/** Reviews whose reader has been shown to be their author, though perhaps only by a typed name. */
const readByAuthor = new WeakSet<ReviewRow>();

export function asOwn(review: ReviewRow): ReviewRow {
  readByAuthor.add(review);
  return review;
}

const reviewsOf = ({ id }: Item, { batch }: Context): Promise<ReviewRow[]> =>
  batch<ReviewRow>(sql`select * from review where queue_item_id = ${id} order by id limit 1000`);

const isHiddenFrom = async (item: Item, context: Context): Promise<boolean> =>
  isHidden(await queueOf(item, context), item, context.caller);

const findItem = async (id: number | null, { batch }: Context): Promise<Item | undefined> =>
  id === null ? undefined : (await batch<Item>(itemById(id)))[0];

export const ReviewQueueItem = builder.objectRef<Item>('ReviewQueueItem');

builder.node(ReviewQueueItem, {
  description: 'One thing to review in a queue.',
  id: nodeById.id,
  loadOne: async (id, context) => {
    const item = await findItem(nodeById.findUnique(id).id, context);
    return item ?? null;
  },
  fields: (t) => ({
    queue: t.field({ type: ReviewQueue, resolve: (item, _, context) => queueOf(item, context) }),
    excerpt: t.exposeString('excerpt', { description: 'The start of its input, on one line.' }),
    status: t.field({
      type: QueueItemStatus,
      async resolve(item, _, context) {
        const queue = await queueOf(item, context);
        const status = statusOf(queue, item);
        return status === 'OPEN' || seesOutcomes(queue, context.caller) ? status : 'REVIEWED';
      },
    }),
    reviewCount: t.exposeInt('reviewCount', { description: 'Without settlements.' }),
    createdAt: t.expose('createdAt', { type: 'DateTime' }),
    content: t.field({
      type: QueueItemContent,
      description: 'It can be large, so ask for a few at a time.',
      async resolve({ id, swapped }, _, { batch }) {
        const [row] = await batch<{ copy: Copy }>(sql`select copy from review_queue_item where id = ${id}`);
        return { ...found(row, 'review queue item').copy, swapped };
      },
    }),
    source: t.field({
      type: QueueItemSource,
      nullable: true,
      description: HIDDEN,
      resolve: async (item, _, context) => ((await isHiddenFrom(item, context)) ? null : item),
    }),
    outcomes: t.field({
      type: [QuestionOutcome],
      nullable: true,
      description: `One for each question. ${HIDDEN}`,
      async resolve(item, _, context) {
        const queue = await queueOf(item, context);
        if (isHidden(queue, item, context.caller)) return null;
        const reviews = await reviewsOf(item, context);
        return questionsOf(queue).map((question) => ({ question, item, ...resolveQuestion(question, reviews) }));
      },
    }),
    reviews: t.field({
      type: [Review],
      nullable: true,
      description: `Everyone's reviews and settlements, oldest first. ${HIDDEN}`,
      resolve: async (item, _, context) => ((await isHiddenFrom(item, context)) ? null : reviewsOf(item, context)),
    }),
    ownReview: t.field({
      type: Review,
      nullable: true,
      args: { reviewer: t.arg.string({ description: TYPED_NAME }) },
      async resolve(item, args, context) {
        const { key } = reviewerOf(context.caller, args.reviewer);
        const own = (await reviewsOf(item, context)).find((review) => review.reviewerKey === key && !review.settles);
        return own && asOwn(own);
      },
    }),
  }),
});

builder.prismaObjectFields(Review, (t) => ({
  queueItem: t.field({
    type: ReviewQueueItem,
    nullable: true,
    resolve: ({ queueItemId }, _, context) => findItem(queueItemId, context),
  }),
  answers: t.field({
    type: 'JSON',
    nullable: true,
    description: "For a queue's item, the answers by their questions' names. A blind queue withholds other people's.",
    async resolve(review, _, context) {
      if (readByAuthor.has(review) || review.reviewerKey === reviewerOf(context.caller).key) return review.answers;
      const item = await findItem(review.queueItemId, context);
      return item && !(await isHiddenFrom(item, context)) ? review.answers : null;
    },
  }),
}));

const ReviewQueueItemConnection = connectionOf(ReviewQueueItem, 'ReviewQueueItem');

const QueueItemFilter = builder.inputType('QueueItemFilter', {
  description: 'An item must meet every condition that is given.',
  fields: (t) => ({
    status: t.field({ type: [QueueItemStatus], description: 'Any of these.' }),
    disagreed: t.boolean({
      description: 'It is finished, and its reviewers were not unanimous on a required question, even if most agreed.',
    }),
    reviewedByMe: t.boolean(),
  }),
});

builder.prismaObjectField(ReviewQueue, 'items', (t) =>
  t.field({
    type: ReviewQueueItemConnection,
    description: 'In the order in which they are handed out.',
    args: {
      ...pageArgs(t.arg),
      filter: t.arg({ type: QueueItemFilter }),
      reviewer: t.arg.string({ description: TYPED_NAME }),
    },
    resolve(queue, { filter, reviewer, ...args }, context) {
      const { caller } = context;
      const { status, disagreed, reviewedByMe } = filter ?? {};
      if (disagreed != null || status?.some((one) => one === 'DISPUTED' || one === 'SETTLED'))
        checkSeesOutcomes(queue, caller, 'list its disagreements');
      const actual = statusColumn(queue);
      const shown = seesOutcomes(queue, caller)
        ? actual
        : sql`case ${actual} when 'OPEN' then 'OPEN' else 'REVIEWED' end`;
      const { key } = reviewerOf(caller, reviewer);
      return page<Item>(context, args, {
        select: itemColumns,
        from: sql`review_queue_item item`,
        where: allOf(
          sql`queue_id = ${queue.id}`,
          status && sql`${shown} = any (${status}::text[])`,
          disagreed != null && sql`(disagreed and ${actual} <> 'OPEN') = ${disagreed}`,
          reviewedByMe != null &&
            sql`exists (select from review where queue_item_id = item.id and reviewer_key = ${key} and not settles offset 0) = ${reviewedByMe}`,
        ),
        parent: queue.id,
        orderBy: [[sql`id`, 'int']],
      });
    },
  }),
);
