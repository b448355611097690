import { badInput, found, notFound } from '../../base/errors.ts';
import { quoted } from '../../base/words.ts';
import type { Db, EvaluationRun, Review, ReviewVerdict, Score, Trace } from '../../db/client.ts';
import { holdRow } from '../../db/references.ts';
import { firstRow, sql } from '../../db/sql.ts';
import type { Caller } from '../../graphql/access.ts';
import { positionOfKey } from '../datasets/revisions.ts';
import { loadSpans } from '../traces/contents.ts';
import { checkMaySettle, reviewerOf } from './reviewers.ts';
import { type ReviewContent, type ReviewSubject, writeReview } from './write-review.ts';

type Submission = ReviewContent & { reviewer?: string | null };

function submit(tx: Db, caller: Caller, projectId: number, subject: ReviewSubject, given: Submission): Promise<Review> {
  if (given.settles) checkMaySettle(caller, projectId);
  if (given.settles && !given.verdict && !('traceId' in subject && given.label?.trim()))
    throw badInput(`A settlement needs ${'traceId' in subject ? 'a label' : 'a verdict'}.`);
  return writeReview(tx, projectId, subject, reviewerOf(caller, given.reviewer), given);
}

export async function reviewScore(
  tx: Db,
  caller: Caller,
  scoreId: number,
  content: Submission & { verdict: ReviewVerdict },
): Promise<Review> {
  const { projectId, passed } = await holdRow<Score>(tx, 'score', scoreId);
  if (passed === null) throw badInput('This score is neither a pass nor a fail, so there is nothing to agree with.');
  return submit(tx, caller, projectId, { scoreId }, content);
}

export function checkNotEmpty({ label, score, comment, verdict }: Omit<ReviewContent, 'answers'>): void {
  if (!label?.trim() && score == null && !comment?.trim() && !verdict)
    throw badInput('The review is empty. Give a label, a score or a comment.');
}

export async function reviewTrace(
  tx: Db,
  caller: Caller,
  traceRowId: number,
  spanId: string | undefined,
  content: Submission,
): Promise<Review> {
  checkNotEmpty(content);
  const { projectId, traceId } = await holdRow<Trace>(tx, 'trace', traceRowId);
  if (spanId !== undefined && !(await loadSpans(tx, [{ traceRowId, spanId }]))[0])
    throw notFound(`The trace has no span ${quoted(spanId)}.`);
  return submit(tx, caller, projectId, { traceId, spanId }, content);
}

export async function reviewResult(
  tx: Db,
  caller: Caller,
  runId: number,
  itemKey: string,
  trial: number,
  content: Submission,
): Promise<Review> {
  checkNotEmpty(content);
  const { projectId, experimentId } = await holdRow<EvaluationRun>(tx, 'evaluation_run', runId);
  const { datasetId } = found(await tx.experiment.findUnique({ where: { id: experimentId } }), 'experiment');
  const result = await firstRow<{ position: number; scored: boolean }>(
    tx,
    sql`select position, status = 'SCORED' and not missing as scored from evaluation_result
        where run_id = ${runId} and position = ${positionOfKey(datasetId, itemKey)} and trial = ${trial}`,
  );
  if (!result) throw notFound(`The run has no result for item ${quoted(itemKey)} in trial ${trial}.`);
  if (content.verdict && !result.scored)
    throw badInput('The evaluator gave this output no score, so there is nothing to agree with.');
  return submit(tx, caller, projectId, { runId, position: result.position, trial }, content);
}
