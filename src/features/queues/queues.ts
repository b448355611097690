import { randomUUID } from 'node:crypto';
import { badInput, conflict, found, limitExceeded } from '../../base/errors.ts';
import { checkName } from '../../base/names.ts';
import { counted, quoted } from '../../base/words.ts';
import type { Db, QueueSubject, ReviewQueue, ReviewQueueItem } from '../../db/client.ts';
import { seizeRow } from '../../db/references.ts';
import { firstRow, onlyRow, type Sql, sql } from '../../db/sql.ts';
import { type Caller, requireScope } from '../../graphql/access.ts';
import { logActivity } from '../../graphql/activity.ts';
import { lockProject } from '../projects/projects.ts';
import {
  checkForm,
  checkFormKeepsAnswers,
  MAX_TEXT_LENGTH,
  type QuestionDraft,
  questionsOf,
  usualForm,
} from './form.ts';
import { copyVerdicts } from './verdicts.ts';

export const MAX_QUEUES = 200;
export const MAX_REVIEWS_PER_ITEM = 10;

export interface QueueSettings {
  name?: string | null;
  instructions?: string | null;
  questions?: QuestionDraft[] | null;
  judge?: string | null;
  reviewsPerItem?: number | null;
  blind?: boolean | null;
}

function checkSettings({ name, instructions, reviewsPerItem, blind }: QueueSettings) {
  if (reviewsPerItem != null && (reviewsPerItem < 1 || reviewsPerItem > MAX_REVIEWS_PER_ITEM))
    throw badInput(`reviewsPerItem is ${reviewsPerItem}. It must be from 1 to ${MAX_REVIEWS_PER_ITEM}.`);
  if (instructions && instructions.length > MAX_TEXT_LENGTH)
    throw limitExceeded(`instructions is longer than ${MAX_TEXT_LENGTH} characters.`);
  return {
    name: name == null ? undefined : checkName(name),
    instructions: instructions === undefined ? undefined : instructions?.trim() || null,
    reviewsPerItem: reviewsPerItem ?? undefined,
    blind: blind ?? undefined,
  };
}

/** Call it under the project's lock. */
async function checkNameIsFree(tx: Db, projectId: number, name: string): Promise<void> {
  if ((await tx.reviewQueue.count({ where: { projectId, name } })) > 0)
    throw conflict(`The project already has a review queue named ${quoted(name)}.`);
}

const logged = ({ name, reviewsPerItem, blind, questions }: ReviewQueue) => ({
  name,
  reviewsPerItem,
  blind,
  questions,
});

export const entryFor = ({ projectId, id, name }: ReviewQueue) => ({ projectId, type: 'ReviewQueue', id, name });

export async function createQueue(
  tx: Db,
  caller: Caller,
  projectId: number,
  input: QueueSettings & { name: string; subject: QueueSubject; seed?: string | null },
): Promise<ReviewQueue> {
  const { subject } = input;
  const settings = { ...checkSettings(input), name: checkName(input.name) };
  const questions = checkForm(input.questions ?? usualForm(subject), subject, input.judge);
  const seed = input.seed == null ? randomUUID().slice(0, 8) : checkName(input.seed, 'seed');
  await lockProject(tx, projectId);
  await checkNameIsFree(tx, projectId, settings.name);
  if ((await tx.reviewQueue.count({ where: { projectId } })) >= MAX_QUEUES)
    throw limitExceeded(`A project has at most ${MAX_QUEUES} review queues. Delete one first.`);
  const queue = await tx.reviewQueue.create({ data: { ...settings, projectId, subject, questions, seed } });
  await logActivity(tx, caller, { ...entryFor(queue), action: 'CREATED', after: logged(queue) });
  return queue;
}

/** Makes changes to many of a queue's items take turns, and lets reviews go on meanwhile. */
export const lockQueue = async (tx: Db, id: number): Promise<ReviewQueue> =>
  found(
    await firstRow<ReviewQueue>(tx, sql`select * from review_queue where id = ${id} for no key update`),
    'review queue',
  );

async function countReviews(tx: Db, items: Sql): Promise<number> {
  const query = sql`select count(*)::int from review where queue_item_id in (select id from review_queue_item where ${items})`;
  return (await onlyRow<{ count: number }>(tx, query)).count;
}

export async function updateQueue(tx: Db, caller: Caller, id: number, input: QueueSettings): Promise<ReviewQueue> {
  const settings = checkSettings(input);
  // Reviews hold the queue while they are checked and written, so none can slip in under the old form.
  const before = await seizeRow<ReviewQueue>(tx, 'review_queue', id);
  if (settings.name !== undefined && settings.name !== before.name) {
    await lockProject(tx, before.projectId);
    await checkNameIsFree(tx, before.projectId, settings.name);
  }
  const questions = checkForm(input.questions ?? questionsOf(before), before.subject, input.judge);
  if ((await countReviews(tx, sql`queue_id = ${id}`)) > 0) checkFormKeepsAnswers(questionsOf(before), questions);
  const queue = await tx.reviewQueue.update({ where: { id }, data: { ...settings, questions } });
  await copyVerdicts(tx, queue);
  await logActivity(tx, caller, {
    ...entryFor(queue),
    action: 'CHANGED',
    before: logged(before),
    after: logged(queue),
  });
  return queue;
}

/** Only an admin may withdraw another person's review, and deleting what it is about would do so. */
async function checkMayLoseReviews(tx: Db, caller: Caller, projectId: number, items: Sql, noun: string): Promise<void> {
  const count = await countReviews(tx, items);
  if (count > 0) requireScope(caller, 'ADMIN', `Deleting ${noun} with ${counted(count, 'review')}`, projectId);
}

export async function deleteQueue(tx: Db, id: number, caller: Caller): Promise<void> {
  const { projectId } = await seizeRow<ReviewQueue>(tx, 'review_queue', id);
  await checkMayLoseReviews(tx, caller, projectId, sql`queue_id = ${id}`, 'a queue');
  await tx.reviewQueue.delete({ where: { id } });
}

export async function deleteItem(tx: Db, id: number, caller: Caller): Promise<void> {
  const { projectId } = await seizeRow<ReviewQueueItem>(tx, 'review_queue_item', id);
  await checkMayLoseReviews(tx, caller, projectId, sql`id = ${id}`, 'an item');
  await tx.reviewQueueItem.delete({ where: { id }, select: { id: true } });
}
