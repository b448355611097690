import type { Json, JsonObject } from '../../base/json.ts';
import type { ReviewQueue } from '../../db/client.ts';
import { sql } from '../../db/sql.ts';
import type { FileFormat } from '../../formats/format.ts';
import { writeRecords } from '../../formats/write/records.ts';
import { fileSource } from '../../graphql/files.ts';
import { isSealed } from './blind.ts';
import { type Answer, answerTo, type Question, questionsOf } from './form.ts';
import { type ReviewedItem, resolveQuestion, reviewedItems, statusOf, verdictOf } from './items.ts';
import { judgeVerdictOf } from './verdicts.ts';

type Cells = Record<string, Json | undefined>;

const SOURCE_COLUMNS = {
  TRACE: ['trace_id'],
  SPAN: ['trace_id', 'span_id'],
  SESSION: ['session_id'],
  RESULT: ['case', 'trial'],
  PAIR: ['case', 'trial', 'shown_as_a'],
};

function columnsOf(queue: ReviewQueue, perReview: boolean): string[] {
  return [
    ...['item', 'status', ...SOURCE_COLUMNS[queue.subject], 'input', 'output'],
    queue.subject === 'PAIR' ? 'baseline_output' : 'error',
    ...(perReview ? ['reviewer', 'settles', 'reviewed_at'] : ['reviews']),
    ...questionsOf(queue).flatMap(({ name, judge }) => [
      `${name}.answer`,
      ...(perReview ? [] : [`${name}.resolution`]),
      ...(judge === undefined ? [] : [`${name}.judge`, `${name}.judge_explanation`]),
    ]),
  ];
}

/** A file says "candidate" or "baseline", since nobody who reads it saw which was A. */
const written = (question: Question, item: ReviewedItem, answer: Answer | null | undefined): Json | undefined =>
  question.type === 'PREFERENCE' ? verdictOf(question, item, answer) : answer;

function itemCells(queue: ReviewQueue, item: ReviewedItem): Cells {
  const { copy } = item;
  const judged = questionsOf(queue).flatMap((question) => {
    const judge = judgeVerdictOf(question, item);
    return [
      [`${question.name}.judge`, judge?.verdict],
      [`${question.name}.judge_explanation`, judge?.explanation],
    ];
  });
  return {
    item: item.key,
    status: statusOf(queue, item).toLowerCase(),
    trace_id: item.traceId,
    span_id: item.spanId,
    session_id: item.sessionId,
    case: item.caseKey,
    trial: item.trial,
    shown_as_a: item.swapped ? 'candidate' : 'baseline',
    input: copy.input,
    output: copy.output,
    baseline_output: copy.baselineOutput,
    error: copy.error,
    reviews: item.reviewCount,
    ...Object.fromEntries(judged),
  };
}

function resolvedCells(queue: ReviewQueue, item: ReviewedItem): Cells {
  const cells = questionsOf(queue).flatMap((question) => {
    const { answer, status, votes } = resolveQuestion(question, item.reviews);
    // Notes that differ are no dispute, and all of them are worth reading.
    const notes = question.type === 'TEXT' && status === 'TIED' && votes.map((vote) => vote.answer).join('\n\n');
    return [
      [`${question.name}.answer`, notes || written(question, item, answer)],
      [`${question.name}.resolution`, status.toLowerCase()],
    ];
  });
  return Object.fromEntries(cells);
}

const reviewCells = (queue: ReviewQueue, item: ReviewedItem): Cells[] =>
  item.reviews.map(({ reviewer, settles, createdAt, answers }) => ({
    reviewer,
    settles,
    reviewed_at: createdAt.toISOString(),
    ...Object.fromEntries(
      questionsOf(queue).map((question) => [
        `${question.name}.answer`,
        written(question, item, answerTo(question, answers)),
      ]),
    ),
  }));

export const queueFile = fileSource<{ id: number; perReview: boolean; format: FileFormat }>(
  'review queue',
  async (db, { id, perReview, format }) => {
    const queue = await db.reviewQueue.findUnique({ where: { id } });
    if (!queue) return null;
    const columns = columnsOf(queue, perReview);
    const recordsOf = (item: ReviewedItem): JsonObject[] => {
      const shared = itemCells(queue, item);
      return (perReview ? reviewCells(queue, item) : [resolvedCells(queue, item)])
        .map((own) => ({ ...shared, ...own }))
        .map((cells) => Object.fromEntries(columns.map((column) => [column, cells[column] ?? null])));
    };
    return writeRecords(format, columns, async function* () {
      for await (const items of reviewedItems(db, id, sql`true`))
        yield items.filter((item) => !isSealed(queue, item)).flatMap(recordsOf);
    });
  },
);
