import { found } from '../../../base/errors.ts';
import type { ReviewQueue as Row } from '../../../db/client.ts';
import { sql } from '../../../db/sql.ts';
import { builder } from '../../../graphql/builder.ts';
import type { Context } from '../../../graphql/context.ts';
import { Download, FileFormat } from '../../../graphql/file-types.ts';
import { nodeById } from '../../../graphql/global-id.ts';
import { skippedBy } from '../../leases/leases.ts';
import { Project } from '../../projects/graphql.ts';
import { TYPED_NAME } from '../../reviews/graphql/review.ts';
import { reviewerOf } from '../../reviews/reviewers.ts';
import { checkSeesOutcomes, seesOutcomes } from '../blind.ts';
import { queueFile } from '../export-reviews.ts';
import { questionsOf } from '../form.ts';
import { statusColumn } from '../items.ts';
import { awaiting, holderOf } from '../reviewing.ts';
import { QueueQuestion } from './form.ts';

export const ONLY_EDITORS = 'In a blind queue it is null for all but editors.';

export const QueueSubject = builder.enumType('QueueSubject', {
  description: 'What the items of a review queue are.',
  values: {
    TRACE: {},
    SPAN: { description: 'A span, with all below it.' },
    SESSION: {},
    RESULT: { description: "An experiment's output on one item in one trial." },
    PAIR: { description: "A candidate's answer and its baseline's, in a seeded random order." },
  },
});

type Counts = Record<'items' | 'open' | 'disputed' | 'settled' | 'reviews' | 'reviewsNeeded', number>;
type Progress = Omit<Counts, 'disputed' | 'settled'> & Partial<Counts>;

const QueueProgress = builder.objectRef<Progress>('QueueProgress').implement({
  description: 'How far a review queue has got.',
  fields: (t) => ({
    items: t.exposeInt('items'),
    open: t.exposeInt('open', { description: 'The items that still need a review.' }),
    finished: t.int({ description: 'All the others.', resolve: ({ items, open }) => items - open }),
    disputed: t.exposeInt('disputed', {
      nullable: true,
      description: `The finished items that wait to be settled. ${ONLY_EDITORS}`,
    }),
    settled: t.exposeInt('settled', { nullable: true, description: ONLY_EDITORS }),
    reviews: t.exposeInt('reviews', { description: 'How many have been given, without settlements.' }),
    reviewsNeeded: t.exposeInt('reviewsNeeded', { description: 'How many more the open items need.' }),
  }),
});

type Own = { reviewed: number; waiting: number; skipped: number };

const OwnProgress = builder.objectRef<Own>('OwnProgress').implement({
  description: "One reviewer's part in a review queue.",
  fields: (t) => ({
    reviewed: t.exposeInt('reviewed'),
    waiting: t.exposeInt('waiting', {
      description: 'The open items that they have neither reviewed nor skipped. Others may hold some of them.',
    }),
    skipped: t.exposeInt('skipped', { description: 'The open items that they have skipped.' }),
  }),
});

type Contribution = { name: string | null; reviews: number; lastReviewAt: Date };

const QueueReviewer = builder.objectRef<Contribution>('QueueReviewer').implement({
  description: 'Somebody who has reviewed in a queue.',
  fields: (t) => ({
    name: t.exposeString('name', { nullable: true }),
    reviews: t.exposeInt('reviews'),
    lastReviewAt: t.expose('lastReviewAt', { type: 'DateTime' }),
  }),
});

const votesIn = ({ id }: Row) =>
  sql`review where queue_item_id = any (array(select id from review_queue_item where queue_id = ${id})) and not settles`;

async function progressOf(queue: Row, { batch, caller }: Context): Promise<Progress> {
  const [counts] = await batch<Counts>(sql`
    select count(*)::int as items, count(*) filter (where status = 'OPEN')::int as open,
      count(*) filter (where status = 'DISPUTED')::int as disputed, count(*) filter (where status = 'SETTLED')::int as settled,
      coalesce(sum(review_count), 0)::int as reviews,
      coalesce(sum(${queue.reviewsPerItem} - review_count) filter (where status = 'OPEN'), 0)::int as reviews_needed
    from (select review_count, ${statusColumn(queue)} as status from review_queue_item item where queue_id = ${queue.id}) items`);
  const all = counts as Counts;
  return seesOutcomes(queue, caller) ? all : { ...all, disputed: undefined, settled: undefined };
}

export const ReviewQueue = builder.prismaNode('ReviewQueue', {
  ...nodeById,
  description: 'Things for people to review, with the form that they fill in for each.',
  fields: (t) => ({
    name: t.exposeString('name'),
    instructions: t.exposeString('instructions', { nullable: true, description: 'Shown beside every item.' }),
    subject: t.expose('subject', { type: QueueSubject }),
    questions: t.field({ type: [QueueQuestion], resolve: questionsOf }),
    reviewsPerItem: t.exposeInt('reviewsPerItem', { description: 'How many different people review each item.' }),
    blind: t.exposeBoolean('blind', {
      description:
        "An item's source, the judge's verdict and other people's answers are withheld: from everyone while it is open, and afterwards from all but editors.",
    }),
    seed: t.string({
      nullable: true,
      description: `It decides samples, the order of items and which side of a pair is A. ${ONLY_EDITORS}`,
      resolve: (queue, _, { caller }) => (seesOutcomes(queue, caller) ? queue.seed : null),
    }),
    createdAt: t.expose('createdAt', { type: 'DateTime' }),
    progress: t.field({ type: QueueProgress, resolve: (queue, _, context) => progressOf(queue, context) }),
    ownProgress: t.field({
      type: OwnProgress,
      args: { reviewer: t.arg.string({ description: TYPED_NAME }) },
      async resolve(queue, args, { batch, caller }) {
        const reviewer = reviewerOf(caller, args.reviewer);
        const [own] = await batch<Own>(sql`
          select (select count(*)::int from ${votesIn(queue)} and reviewer_key = ${reviewer.key}) as reviewed,
            count(*) filter (where not skipped)::int as waiting, count(*) filter (where skipped)::int as skipped
          from (select subject in ${skippedBy(holderOf(queue, reviewer))} as skipped from (${awaiting(queue, reviewer)}) awaiting) items`);
        return own as Own;
      },
    }),
    reviewers: t.field({
      type: [QueueReviewer],
      description: 'Most reviews first, and at most 100.',
      resolve: (queue, _, { batch }) =>
        batch<Contribution>(sql`
          select (array_agg(reviewer order by created_at desc))[1] as name, count(*)::int as reviews, max(created_at) as last_review_at
          from ${votesIn(queue)} group by reviewer_key order by 2 desc, 1 limit 100`),
    }),
    export: t.field({
      type: Download,
      description:
        'A row for each item, with its resolved answers. In a blind queue only editors may export, and open items are left out.',
      args: {
        format: t.arg({ type: FileFormat, required: true }),
        perReview: t.arg.boolean({ description: 'Gives a row for each review and settlement instead.' }),
      },
      resolve(queue, { format, perReview }, { caller, links }) {
        checkSeesOutcomes(queue, caller, 'export it');
        const params = { id: queue.id, format, perReview: Boolean(perReview) };
        return queueFile.link(links, `${queue.name}-${perReview ? 'reviews' : 'items'}`, params);
      },
    }),
  }),
});

/** The queue of an item. Sibling items share one query. */
export const queueOf = async ({ queueId }: { queueId: number }, { batch }: Context): Promise<Row> =>
  found((await batch<Row>(sql`select * from review_queue where id = ${queueId}`))[0], 'review queue');

builder.prismaObjectField(Project, 'reviewQueues', (t) =>
  t.field({
    type: [ReviewQueue],
    description: 'By name.',
    resolve: ({ id }, _, { batch }) =>
      batch<Row>(sql`select * from review_queue where project_id = ${id} order by name`),
  }),
);
