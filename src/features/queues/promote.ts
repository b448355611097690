// Makes test cases of a queue's finished items.
import { badInput, conflict, notFound } from '../../base/errors.ts';
import type { Json } from '../../base/json.ts';
import { quoted } from '../../base/words.ts';
import type { Db, Review, ReviewQueue } from '../../db/client.ts';
import { holdRow } from '../../db/references.ts';
import { sql } from '../../db/sql.ts';
import type { Caller } from '../../graphql/access.ts';
import type { Item } from '../datasets/revisions.ts';
import type { DatasetChange } from '../datasets/versions.ts';
import { fromTraffic, type Promotion, type PromotionOptions, promote } from '../promotions/promotions.ts';
import type { Traffic } from '../promotions/traffic.ts';
import type { Resolution } from '../reviews/resolution.ts';
import { type Answer, findQuestion, type Question, questionsOf } from './form.ts';
import {
  type ReviewedItem,
  resolveQuestion,
  resolveVerdict,
  reviewedItems,
  statusOf,
  type Verdict,
  verdictOf,
} from './items.ts';
import { type LeftOut, Omissions } from './left-out.ts';

const EXISTING_SHOWN = 3;

export interface PromotionChoice extends PromotionOptions {
  datasetId: number;
  itemIds?: number[];
  /** The question whose answer is the expected output. */
  expectedFrom?: string | null;
  withoutExpected?: boolean | null;
  tags?: string[] | null;
}

export interface Promoted {
  change: DatasetChange;
  leftOut: LeftOut[];
  existing: Item[];
  existingCount: number;
}

type Expectation = { expectedOutput: Json; keepsExpected?: false } | { useAnswer: true } | { problem: string };

const verdictsOn = (queue: ReviewQueue, item: ReviewedItem): Resolution<Review, Verdict>[] =>
  questionsOf(queue)
    .map((question) => resolveVerdict(question, item, item.reviews))
    .filter(({ status }) => status !== 'UNREVIEWED');

/** An answer becomes the expected one only if people approved of it on every question that gives a verdict. */
function approvedAnswer(queue: ReviewQueue, item: ReviewedItem): Expectation | undefined {
  const verdicts = verdictsOn(queue, item).map(({ answer }) => answer);
  const [verdict] = verdicts;
  if (new Set(verdicts).size > 1 || item.copy.output == null) return undefined;
  if (verdict === 'baseline') return { expectedOutput: item.copy.baselineOutput ?? null };
  return verdict === 'pass' || verdict === 'candidate' ? { useAnswer: true } : undefined;
}

/** A correction goes with its writer's verdict, so it does not count once that has been outvoted or overruled. */
function correctionOf(queue: ReviewQueue, item: ReviewedItem, from: Question): Resolution<Review, Answer> {
  const verdicts = from.type === 'TEXT' ? verdictsOn(queue, item) : [];
  const lost = verdicts.flatMap(({ answer, votes }) =>
    votes.filter((vote) => answer !== null && vote.answer !== answer),
  );
  return resolveQuestion(
    from,
    item.reviews.filter((review) => !lost.some((vote) => vote.review === review)),
  );
}

function expectationOf(queue: ReviewQueue, item: ReviewedItem, choice: PromotionChoice, from?: Question): Expectation {
  const status = statusOf(queue, item);
  if (status === 'OPEN') return { problem: 'It still needs a review.' };
  if (status === 'DISPUTED') return { problem: 'Its reviewers disagree. Settle it first.' };
  if (item.copy.input == null) return { problem: 'It has no input.' };
  const correction = from && correctionOf(queue, item, from);
  if (correction?.status === 'TIED')
    return { problem: `Its reviewers gave different answers to ${from?.name}. Settle it to choose one.` };
  if (correction?.answer != null) return { expectedOutput: correction.answer, keepsExpected: false };
  if (item.copy.expectedOutput != null) return { expectedOutput: item.copy.expectedOutput };
  const unknown = { problem: 'People did not approve its answer, and gave no other.' };
  return approvedAnswer(queue, item) ?? (choice.withoutExpected ? { expectedOutput: null } : unknown);
}

/** Texts are left out, since they may name people and the expected output already has the one that matters. */
function labelsOf(queue: ReviewQueue, item: ReviewedItem): Json {
  const labels = questionsOf(queue).flatMap((question) => {
    const { answer } = resolveQuestion(question, item.reviews);
    if (answer === null || question.type === 'TEXT') return [];
    return [[question.name, question.type === 'PREFERENCE' ? verdictOf(question, item, answer) : answer]];
  });
  return Object.fromEntries(labels);
}

function promotionOf(
  queue: ReviewQueue,
  item: ReviewedItem,
  tags: string[] | null | undefined,
): Promotion & { traffic: Traffic } {
  const { key, traceId, spanId, caseKey, copy } = item;
  const { input, context, output, documents } = copy;
  const turnOf = queue.subject === 'TRACE' ? traceId : null;
  return {
    place: `item ${quoted(caseKey ?? key)}`,
    tags,
    keepsExpected: true,
    // A test case's metadata says what is expected of it. A trace's may hold personal data.
    metadata: { ...(caseKey !== null && copy.metadata), review_queue: queue.name, review: labelsOf(queue, item) },
    traffic: { key, input, context, answer: output, documents, source: { traceId, spanId }, turnOf },
  };
}

export async function promoteItems(
  tx: Db,
  caller: Caller,
  queueId: number,
  choice: PromotionChoice,
): Promise<Promoted> {
  const { datasetId, itemIds, expectedFrom } = choice;
  const queue = await holdRow<ReviewQueue>(tx, 'review_queue', queueId);
  await holdRow(tx, 'dataset', datasetId, queue.projectId);
  const from = expectedFrom == null ? undefined : findQuestion(queue, expectedFrom);
  if (from?.type === 'PREFERENCE') throw badInput('expectedFrom is a preference. The preferred answer is used anyway.');
  if (itemIds && (await tx.reviewQueueItem.count({ where: { queueId, id: { in: itemIds } } })) < new Set(itemIds).size)
    throw notFound(`itemIds names an item that the queue ${quoted(queue.name)} does not have.`);

  const omissions = new Omissions();
  const before = { existing: [] as Item[], existingCount: 0 };
  function onExisting(item: Item): void {
    if (before.existingCount++ < EXISTING_SHOWN) before.existing.push(item);
  }
  const options = { ...choice, onExisting, from: `the review queue ${queue.name}` };
  const change = await promote(tx, caller, options, async function* (promoting) {
    let count = 0;
    for await (const items of reviewedItems(tx, queueId, itemIds ? sql`id = any (${itemIds}::int[])` : sql`true`)) {
      const promotions = items.flatMap((item) => {
        const expectation = expectationOf(queue, item, choice, from);
        if (!('problem' in expectation)) return { ...promotionOf(queue, item, choice.tags), ...expectation };
        omissions.add(expectation.problem, item.excerpt);
        return [];
      });
      count += promotions.length;
      yield await fromTraffic(
        promoting,
        promotions,
        promotions.map(({ traffic }) => traffic),
      );
    }
    if (count === 0) throw conflict(`No item can be promoted. ${omissions.text || 'The queue is empty.'}`);
  });
  return { change, leftOut: omissions.all, ...before };
}
