import { builder, type InputFields } from '../../../graphql/builder.ts';
import { idOf } from '../../../graphql/global-id.ts';
import { LEASE_SECONDS, SKIP_DAYS } from '../../leases/leases.ts';
import { onReviewChanged } from '../../reviews/change-review.ts';
import { Review, TYPED_NAME } from '../../reviews/graphql/review.ts';
import { reviewerOf } from '../../reviews/reviewers.ts';
import {
  type ItemLease,
  releaseItem,
  renewItem,
  reviewItem,
  settleItem,
  takeItem,
  tallyReviews,
} from '../reviewing.ts';
import { asOwn, ReviewQueueItem } from './item.ts';
import { ReviewQueue } from './queue.ts';

onReviewChanged(async (tx, { queueItemId }) => queueItemId !== null && tallyReviews(tx, queueItemId));

const FOR_REVIEWERS = { scope: 'REVIEW' } as const;

const QueueItemLease = builder.objectRef<ItemLease>('QueueItemLease').implement({
  description: 'An item that is kept for one reviewer.',
  fields: (t) => ({
    item: t.expose('item', { type: ReviewQueueItem }),
    expiresAt: t.expose('expiresAt', { type: 'DateTime', description: 'Renew it before then.' }),
  }),
});

const itemFields = (t: InputFields) => ({
  itemId: t.globalID({ for: ReviewQueueItem, required: true }),
  reviewer: t.string({ description: TYPED_NAME }),
});

const answerFields = (t: InputFields) => ({
  ...itemFields(t),
  answers: t.field({
    type: 'JSON',
    required: true,
    description: 'An object with the answers by their questions\' names, as in {"verdict": "pass", "tone": 4}.',
  }),
});

const TakeQueueItemInput = builder.inputType('TakeQueueItemInput', {
  description: 'Where to take an item from.',
  fields: (t) => ({
    queueId: t.globalID({ for: ReviewQueue, required: true }),
    reviewer: t.string({ description: TYPED_NAME }),
    includeSkipped: t.boolean({ description: 'First takes back all that the reviewer has skipped in this queue.' }),
  }),
});

const RenewQueueItemInput = builder.inputType('RenewQueueItemInput', {
  description: 'The item that a reviewer has open.',
  fields: itemFields,
});

const ReleaseQueueItemInput = builder.inputType('ReleaseQueueItemInput', {
  description: 'The item to give back.',
  fields: (t) => ({
    ...itemFields(t),
    skip: t.boolean({ description: `Also keeps it from this reviewer for ${SKIP_DAYS} days.` }),
  }),
});

const ReviewQueueItemInput = builder.inputType('ReviewQueueItemInput', {
  description: "One person's answers to the form.",
  fields: answerFields,
});

const SettleQueueItemInput = builder.inputType('SettleQueueItemInput', {
  description: 'The answers that are to count. Every required label, scale and preference needs one.',
  fields: answerFields,
});

builder.mutationFields((t) => ({
  takeQueueItem: t.field({
    type: QueueItemLease,
    nullable: true,
    description: `Leases the next item that needs this reviewer for ${LEASE_SECONDS} seconds, or renews the one that they hold. Null if there is none, or others hold them all.`,
    extensions: FOR_REVIEWERS,
    args: { input: t.arg({ type: TakeQueueItemInput, required: true }) },
    resolve: (_, { input }, { db, caller }) =>
      takeItem(db, idOf(input.queueId), reviewerOf(caller, input.reviewer), Boolean(input.includeSkipped)),
  }),
  renewQueueItem: t.field({
    type: QueueItemLease,
    nullable: true,
    description:
      'Keeps an item, or takes it again after its lease ran out. Null if it no longer needs this reviewer, or others have taken their place.',
    extensions: FOR_REVIEWERS,
    args: { input: t.arg({ type: RenewQueueItemInput, required: true }) },
    resolve: (_, { input }, { db, caller }) =>
      db.$transaction((tx) => renewItem(tx, idOf(input.itemId), reviewerOf(caller, input.reviewer))),
  }),
  releaseQueueItem: t.field({
    type: ReviewQueueItem,
    description: 'Gives an item back to the others.',
    extensions: FOR_REVIEWERS,
    args: { input: t.arg({ type: ReleaseQueueItemInput, required: true }) },
    resolve: (_, { input }, { db, caller }) =>
      db.$transaction((tx) =>
        releaseItem(tx, idOf(input.itemId), reviewerOf(caller, input.reviewer), Boolean(input.skip)),
      ),
  }),
  reviewQueueItem: t.field({
    type: Review,
    description:
      "Stores a review in place of this reviewer's earlier one, and ends their lease. It needs no lease, so a late review is kept as one more vote.",
    extensions: FOR_REVIEWERS,
    args: { input: t.arg({ type: ReviewQueueItemInput, required: true }) },
    resolve: (_, { input }, { db, caller }) =>
      db
        .$transaction((tx) =>
          reviewItem(tx, idOf(input.itemId), reviewerOf(caller, input.reviewer), input.answers ?? null),
        )
        .then(asOwn),
  }),
  settleQueueItem: t.field({
    type: Review,
    description: "Decides an item's answers, and finishes it. The reviews stay, and the latest settlement counts.",
    args: { input: t.arg({ type: SettleQueueItemInput, required: true }) },
    resolve: (_, { input }, { db, caller }) =>
      db.$transaction((tx) =>
        settleItem(tx, caller, idOf(input.itemId), reviewerOf(caller, input.reviewer), input.answers ?? null),
      ),
  }),
}));
