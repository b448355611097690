// Changing and withdrawing a review, after which its subject is resolved again.
import { badInput, found } from '../../base/errors.ts';
import type { Db, EvaluationRun, Review } from '../../db/client.ts';
import { seizeRow } from '../../db/references.ts';
import type { Caller } from '../../graphql/access.ts';
import { type Details, logActivity } from '../../graphql/activity.ts';
import type { Result } from '../../plugin-host/types.ts';
import { lockExperiment } from '../experiments/experiments.ts';
import { faultOf, resultOfDraft } from '../scoring/record-results.ts';
import { columnsOfLabel, recordedBy } from './labels.ts';
import { checkMayChange, isOwn, reviewerOf } from './reviewers.ts';
import { checkNotEmpty } from './reviews.ts';
import { reviseResults } from './revise-results.ts';
import { lockVerdicts, markWhatCounts } from './write-review.ts';

type Changes = Partial<Pick<Review, 'verdict' | 'correctedExplanation' | 'label' | 'score' | 'comment'>>;
type Listener = (tx: Db, review: Review) => Promise<unknown>;

const listeners: Listener[] = [];

/** For a later feature whose rows follow from reviews. It is called in the transaction of a change or a withdrawal. */
export const onReviewChanged = (listener: Listener): void => void listeners.push(listener);

const runOf = (tx: Db, { runId }: Review): Promise<EvaluationRun> =>
  tx.evaluationRun.findUnique({ where: { id: runId as number } }).then((run) => found(run, 'review'));

/** Takes the locks in the order in which the review's writer took them. */
async function lockReview(tx: Db, id: number): Promise<Review> {
  const review = found(await tx.review.findUnique({ where: { id } }), 'review');
  if (review.recorded) await lockExperiment(tx, (await runOf(tx, review)).experimentId);
  else await lockVerdicts(tx, review);
  return seizeRow<Review>(tx, 'review', id);
}

async function resolveAgain(tx: Db, review: Review): Promise<void> {
  const place = { position: review.position as number, trial: review.trial as number };
  if (review.recorded) await reviseResults(tx, await runOf(tx, review), [place]);
  else await markWhatCounts(tx, review);
  for (const listener of listeners) await listener(tx, review);
}

/** The log outlives its project, so it holds none of the review's words, which may quote production traffic. */
const detailsOf = ({ subject, verdict, label, score }: Review): Details => ({ subject, verdict, label, score });

export const describeReview = (review: Review): { name: string; before: Details } => ({
  name: `by ${review.reviewer ?? 'an unnamed reviewer'}`,
  before: detailsOf(review),
});

async function changedLabel(tx: Db, review: Review, changed: Review): Promise<Result> {
  const earlier = recordedBy(review) as Result;
  const explanation = changed.comment ?? undefined;
  if (changed.score === review.score && changed.label === review.label) return { ...earlier, explanation } as Result;
  if (changed.score === review.score && earlier.status === 'SCORED')
    return { ...earlier, explanation, label: changed.label ?? undefined };
  const run = await runOf(tx, review);
  // A pair's label names its winner, so it follows the score.
  const label = run.pairwise && changed.label === review.label ? null : changed.label;
  const draft = { place: '', itemKey: '', score: changed.score, label, explanation };
  if (faultOf(draft)) throw badInput('A label for a metric needs a score from 0 to 1. To take it back, withdraw it.');
  return { ...(earlier.status === 'SCORED' && earlier), ...resultOfDraft(draft, run) };
}

export async function updateReview(
  tx: Db,
  caller: Caller,
  id: number,
  changes: Changes,
  typedName?: string | null,
): Promise<Review> {
  const review = await lockReview(tx, id);
  checkMayChange(caller, review, 'change');
  if (review.queueItemId !== null)
    throw badInput("This review answers a queue's form. Its reviewer changes it by sending reviewQueueItem again.");
  const given: Changes = Object.fromEntries(Object.entries(changes).filter(([, value]) => value !== undefined));
  const changed = { ...review, ...given };
  if (Boolean(changed.verdict) !== Boolean(review.verdict))
    throw badInput(
      review.verdict
        ? 'verdict cannot be cleared. Withdraw the review instead.'
        : 'This review has no verdict to change.',
    );
  if (!review.recorded) checkNotEmpty(changed);
  const own = isOwn(caller, review, typedName);
  const updated = await tx.review.update({
    where: { id },
    data: {
      ...given,
      ...(review.recorded && columnsOfLabel(await changedLabel(tx, review, changed))),
      editedAt: new Date(),
      editedBy: own ? undefined : (reviewerOf(caller, typedName).name ?? 'the operator'),
    },
  });
  await resolveAgain(tx, updated);
  if (!own) {
    const reworded = (['comment', 'correctedExplanation'] as const).filter((field) => updated[field] !== review[field]);
    const after = { ...detailsOf(updated), reworded: reworded.join(', ') || null };
    const about = { projectId: review.projectId, type: 'Review', id, ...describeReview(review) };
    await logActivity(tx, caller, { ...about, action: 'CHANGED', after });
  }
  return tx.review.findUniqueOrThrow({ where: { id } });
}

export async function withdrawReview(tx: Db, id: number, caller: Caller): Promise<void> {
  const review = await lockReview(tx, id);
  checkMayChange(caller, review, 'withdraw');
  await tx.review.delete({ where: { id } });
  await resolveAgain(tx, review);
}
