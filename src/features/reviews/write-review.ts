import type { Json } from '../../base/json.ts';
import { type Db, jsonColumn, type Review } from '../../db/client.ts';
import { endLeases } from '../leases/leases.ts';
import { resolve } from './resolution.ts';
import type { Reviewer } from './reviewers.ts';

export type ReviewSubject =
  | { scoreId: number }
  | { traceId: string; spanId?: string }
  | { runId: number; position: number; trial: number }
  | { queueItemId: number };

export interface ReviewContent
  extends Partial<Pick<Review, 'verdict' | 'correctedExplanation' | 'label' | 'score' | 'comment'>> {
  answers?: Json;
  settles?: boolean | null;
}

export function subjectKey(subject: ReviewSubject): string {
  if ('scoreId' in subject) return `score:${subject.scoreId}`;
  if ('runId' in subject) return `result:${subject.runId}:${subject.position}:${subject.trial}`;
  if ('queueItemId' in subject) return `item:${subject.queueItemId}`;
  return subject.spanId === undefined ? `trace:${subject.traceId}` : `span:${subject.traceId}:${subject.spanId}`;
}

/** Makes the writers of one subject's verdicts take turns, so that `counts` follows from all of them. */
export async function lockVerdicts(
  tx: Db,
  { scoreId, runId, queueItemId }: Partial<Pick<Review, 'scoreId' | 'runId' | 'queueItemId'>>,
) {
  if (queueItemId != null) {
    // The queue comes first, as it does for whoever edits or deletes it.
    await tx.$executeRaw`select from review_queue where id = (select queue_id from review_queue_item where id = ${queueItemId}) for key share`;
    await tx.$executeRaw`select from review_queue_item where id = ${queueItemId} for no key update`;
  }
  if (scoreId != null) await tx.$executeRaw`select from score where id = ${scoreId} for no key update`;
  if (runId != null) await tx.$executeRaw`select from evaluation_run where id = ${runId} for no key update`;
}

/** Marks the one review whose verdict counts, so that SQL needs no copy of the rule. Call it after `lockVerdicts`. */
export async function markWhatCounts(tx: Db, { projectId, subject }: Review): Promise<number | undefined> {
  const reviews = await tx.review.findMany({ where: { projectId, subject } });
  const id = resolve(reviews, ({ verdict }) => verdict).review?.id;
  for (const review of reviews) {
    const counts = review.id === id;
    if (review.counts !== counts) await tx.review.update({ where: { id: review.id }, data: { counts } });
  }
  return id;
}

/**
 * Stores a review, and never touches another reviewer's. On a score or a queue's item it replaces the reviewer's own
 * earlier one. Elsewhere it is added, and their latest answer is their vote. Call it in a transaction.
 */
export async function writeReview(
  tx: Db,
  projectId: number,
  subject: ReviewSubject,
  reviewer: Reviewer,
  content: ReviewContent,
): Promise<Review> {
  const own = { reviewerKey: reviewer.key, settles: Boolean(content.settles) };
  const update = {
    verdict: content.verdict ?? null,
    correctedExplanation: content.correctedExplanation ?? null,
    label: content.label ?? null,
    score: content.score ?? null,
    comment: content.comment ?? null,
    answers: jsonColumn(content.answers ?? null),
    reviewer: reviewer.name,
    editedAt: null,
    editedBy: null,
  };
  const create = { projectId, subject: subjectKey(subject), ...subject, ...own, ...update };
  await lockVerdicts(tx, create as Partial<Review>);
  const createdAt = new Date();
  const where =
    'scoreId' in subject
      ? { scoreId_reviewerKey_settles: { ...subject, ...own } }
      : 'queueItemId' in subject && { queueItemId_reviewerKey_settles: { ...subject, ...own } };
  const review = where
    ? await tx.review.upsert({ where, create: { ...create, createdAt }, update: { ...update, createdAt } })
    : await tx.review.create({ data: { ...create, createdAt } });
  await endLeases(tx, { projectId, holder: reviewer.key }, [review.subject]);
  if (review.scoreId === null && review.runId === null) return review;
  return { ...review, counts: review.id === (await markWhatCounts(tx, review)) };
}
