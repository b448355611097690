// Giving items to reviewers, and taking their answers.
import { found } from '../../base/errors.ts';
import type { Json } from '../../base/json.ts';
import type { Database, Db, Review, ReviewQueue } from '../../db/client.ts';
import { holdRow } from '../../db/references.ts';
import { firstRow, type Sql, sql } from '../../db/sql.ts';
import type { Caller } from '../../graphql/access.ts';
import { logActivity } from '../../graphql/activity.ts';
import { endLeases, forgetSkips, type LeaseHolder, renewLease, skipSubject, takeLeases } from '../leases/leases.ts';
import type { Reviewer } from '../reviews/reviewers.ts';
import { subjectKey, writeReview } from '../reviews/write-review.ts';
import { checkAnswers, mustBeResolved, questionsOf } from './form.ts';
import { type Item, itemById, resolveQuestion } from './items.ts';
import { copyVerdicts } from './verdicts.ts';

export interface ItemLease {
  item: Item;
  expiresAt: Date;
}

export const holderOf = ({ projectId }: { projectId: number }, { key }: Reviewer): LeaseHolder => ({
  projectId,
  holder: key,
});

const leaseKey = ({ id }: Item): string => subjectKey({ queueItemId: id });

/** The items that still need a review which this person can give, as candidates for a lease. */
export const awaiting = ({ id, reviewsPerItem }: ReviewQueue, { key }: Reviewer): Sql =>
  sql`select 'item:' || id as subject, ${reviewsPerItem} - review_count as seats, id as rank from review_queue_item item
      where queue_id = ${id} and review_count < ${reviewsPerItem} and not settled
        and (review_count = 0 or not exists (select from review where queue_item_id = item.id and reviewer_key = ${key} and not settles offset 0))`;

const findItem = (db: Db, id: number): Promise<Item | undefined> => firstRow<Item>(db, itemById(id));

/** The reviewer's next item, or the one that they already hold. Null when there is none for them now. */
export async function takeItem(
  db: Database,
  queueId: number,
  reviewer: Reviewer,
  skipped: boolean,
): Promise<ItemLease | null> {
  const queue = found(await db.reviewQueue.findUnique({ where: { id: queueId } }), 'review queue');
  const who = holderOf(queue, reviewer);
  const [lease] = await db.$transaction(async (tx) => {
    if (skipped) await forgetSkips(tx, who, awaiting(queue, reviewer));
    return takeLeases(tx, who, awaiting(queue, reviewer), 1);
  });
  if (!lease) return null;
  const id = Number(lease.subject.split(':')[1]);
  // Live scores can come after an item was added.
  await copyVerdicts(db, queue, id);
  const item = await findItem(db, id);
  return item ? { item, expiresAt: lease.expiresAt } : takeItem(db, queueId, reviewer, false);
}

/** Null if the item no longer needs this reviewer, or others hold all its places. */
export async function renewItem(tx: Db, id: number, reviewer: Reviewer): Promise<ItemLease | null> {
  const item = await findItem(tx, id);
  const queue = item && (await tx.reviewQueue.findUnique({ where: { id: item.queueId } }));
  if (!item || !queue) return null;
  const seats = sql`select seats from (${awaiting(queue, reviewer)}) awaiting where rank = ${id}`;
  const lease = await renewLease(tx, holderOf(item, reviewer), leaseKey(item), seats);
  return lease ? { item, expiresAt: lease.expiresAt } : null;
}

export async function releaseItem(tx: Db, id: number, reviewer: Reviewer, skip: boolean): Promise<Item> {
  const item = found(await findItem(tx, id), 'review queue item');
  const who = holderOf(item, reviewer);
  await (skip ? skipSubject(tx, who, leaseKey(item)) : endLeases(tx, who, [leaseKey(item)]));
  return item;
}

/** Makes the writers of one item's reviews take turns, and keeps the form as it is meanwhile. */
async function lockItem(tx: Db, id: number): Promise<{ queue: ReviewQueue; item: Item }> {
  const { projectId, queueId } = found(await findItem(tx, id), 'review queue item');
  // From the top down, which is the order in which a deletion takes them.
  await tx.$executeRaw`select from project where id = ${projectId} for key share`;
  const queue = await holdRow<ReviewQueue>(tx, 'review_queue', queueId);
  const item = found(await firstRow<Item>(tx, sql`${itemById(id)} for no key update`), 'review queue item');
  return { queue, item };
}

/** Stores what an item's reviews come to, so that lists and leases need not read them. */
export async function tallyReviews(tx: Db, id: number): Promise<void> {
  const { queue } = await lockItem(tx, id);
  const reviews = await tx.review.findMany({ where: { queueItemId: id } });
  const resolutions = questionsOf(queue)
    .filter(mustBeResolved)
    .map((question) => resolveQuestion(question, reviews));
  const data = {
    reviewCount: reviews.filter(({ settles }) => !settles).length,
    disagreed: resolutions.some(({ votes }) => votes.some(({ answer }) => answer !== votes[0]?.answer)),
    disputed: resolutions.some(({ status }) => status === 'TIED'),
    settled: reviews.some(({ settles }) => settles),
  };
  await tx.reviewQueueItem.update({ where: { id }, data, select: { id: true } });
}

/** It needs no lease. A review that comes after the item has all that it needs is one more vote. */
export async function reviewItem(tx: Db, id: number, reviewer: Reviewer, given: Json): Promise<Review> {
  const { queue, item } = await lockItem(tx, id);
  const answers = checkAnswers(questionsOf(queue), given, ({ required }) => required);
  const review = await writeReview(tx, item.projectId, { queueItemId: id }, reviewer, { answers });
  await tallyReviews(tx, id);
  await copyVerdicts(tx, queue, id);
  return review;
}

/** A settlement answers every question that can be disputed, so no later vote can open the item again. */
export async function settleItem(tx: Db, caller: Caller, id: number, reviewer: Reviewer, given: Json): Promise<Review> {
  const { queue, item } = await lockItem(tx, id);
  const { projectId } = item;
  const answers = checkAnswers(questionsOf(queue), given, mustBeResolved);
  const review = await writeReview(tx, projectId, { queueItemId: id }, reviewer, { answers, settles: true });
  await tallyReviews(tx, id);
  await copyVerdicts(tx, queue, id);
  // The answers stay out of the log, which a blind queue's reviewers may read.
  const name = `the settlement of an item in ${queue.name}`;
  await logActivity(tx, caller, { projectId, action: 'RECORDED', type: 'ReviewQueueItem', id, name });
  return review;
}
