import { badInput, found, notFound } from '../../base/errors.ts';
import { quoted } from '../../base/words.ts';
import type { Db, EvaluationRun, Review, ReviewVerdict, Score, Trace } from '../../db/client.ts';
import { holdRow } from '../../db/references.ts';
import { firstRow, sql } from '../../db/sql.ts';
import { positionOfKey } from '../datasets/revisions.ts';
import { loadSpans } from '../traces/contents.ts';

type ReviewContent = Partial<
  Pick<Review, 'label' | 'score' | 'comment' | 'reviewer' | 'correctedExplanation' | 'verdict'>
>;

const columnsOf = ({
  label = null,
  score = null,
  comment = null,
  reviewer = null,
  correctedExplanation = null,
  verdict = null,
}: ReviewContent) => ({
  ...{ label, score, comment, reviewer, correctedExplanation, verdict },
  createdAt: new Date(),
});

/** A score has one review, so another replaces it. */
export async function reviewScore(
  tx: Db,
  scoreId: number,
  content: ReviewContent & { verdict: ReviewVerdict },
): Promise<Review> {
  const { projectId, passed } = await holdRow<Score>(tx, 'score', scoreId);
  if (passed === null) throw badInput('This score is neither a pass nor a fail, so there is nothing to agree with.');
  return tx.review.upsert({
    where: { scoreId },
    create: { projectId, scoreId, ...columnsOf(content) },
    update: columnsOf(content),
  });
}

function checkNotEmpty({ label, score, comment, verdict }: ReviewContent): void {
  if (!label?.trim() && score == null && !comment?.trim() && !verdict)
    throw badInput('The review is empty. Give a label, a score or a comment.');
}

export async function reviewTrace(
  tx: Db,
  traceRowId: number,
  spanId: string | undefined,
  content: ReviewContent,
): Promise<Review> {
  checkNotEmpty(content);
  const { projectId, traceId } = await holdRow<Trace>(tx, 'trace', traceRowId);
  if (spanId !== undefined && !(await loadSpans(tx, [{ traceRowId, spanId }]))[0])
    throw notFound(`The trace has no span ${quoted(spanId)}.`);
  return tx.review.create({ data: { projectId, traceId, spanId, ...columnsOf(content) } });
}

/** Several people may review a result. Calibration goes by the latest verdict. */
export async function reviewResult(
  tx: Db,
  runId: number,
  itemKey: string,
  trial: number,
  content: ReviewContent,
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
  return tx.review.create({ data: { projectId, runId, position: result.position, trial, ...columnsOf(content) } });
}
