import { badInput, conflict } from '../../../base/errors.ts';
import { MAX_NAME_LENGTH } from '../../../base/names.ts';
import { counted, quoted } from '../../../base/words.ts';
import type { Dataset, Db, Experiment, ReviewQueue } from '../../../db/client.ts';
import { sql } from '../../../db/sql.ts';
import type { Caller } from '../../../graphql/access.ts';
import type { ItemDraft } from '../../datasets/item-draft.ts';
import { logItems } from '../../datasets/log-items.ts';
import { upsertItems } from '../../datasets/write-items.ts';
import { findQuestion, givesVerdict, type Question, questionsOf } from '../form.ts';
import { type ReviewedItem, resolveVerdict, reviewedItems, statusOf } from '../items.ts';
import { type LeftOut, Omissions } from '../left-out.ts';
import { lockQueue } from '../queues.ts';
import { copyVerdicts, judgeVerdictOf } from '../verdicts.ts';
import { type Judgement, recordAgreement } from './agreement.ts';
import { inputOfCopy } from './labelled-cases.ts';
import { ownDataset } from './own-dataset.ts';

export interface JudgeDataset {
  dataset: Dataset;
  itemCount: number;
  leftOut: LeftOut[];
  /** The verdicts that the queue's own judge gave, as an experiment. */
  recorded: Experiment | null;
}

function questionToTest(queue: ReviewQueue, name: string | null | undefined): Question {
  const possible = questionsOf(queue).filter(givesVerdict);
  if (name == null && possible.length > 1)
    throw badInput(`Name the question to test a judge on: ${possible.map((one) => one.name).join(', ')}.`);
  const question = name == null ? possible[0] : findQuestion(queue, name);
  if (question && givesVerdict(question)) return question;
  throw badInput('A judge passes or fails, so the question must say which answers pass. Give it passing or passFrom.');
}

function whyUnusable(queue: ReviewQueue, item: ReviewedItem): string | undefined {
  const { error, output, documents, toolCalls } = item.copy;
  if (statusOf(queue, item) === 'OPEN') return 'It still needs a review.';
  const isEmpty = error !== undefined || (output ?? documents ?? toolCalls) == null;
  return isEmpty ? 'The application failed or gave no answer, so there is nothing to judge.' : undefined;
}

/** Saving again brings the dataset up to date, with the items that have been finished or settled since. */
export async function saveJudgeDataset(
  tx: Db,
  caller: Caller,
  queueId: number,
  input: { question?: string | null; name?: string | null; withRecorded?: boolean | null },
): Promise<JudgeDataset> {
  const queue = await lockQueue(tx, queueId);
  const question = questionToTest(queue, input.question);
  // The judge may have scored the subjects after people had finished.
  await copyVerdicts(tx, queue);
  const { id: datasetId } = await ownDataset(
    tx,
    queue.projectId,
    input.name ?? `${queue.name.slice(0, MAX_NAME_LENGTH / 2).toWellFormed()}-${question.name}`,
    `What people answered to ${quoted(question.prompt)} in the review queue ${quoted(queue.name)}, for testing judges.`,
    { review_queue: queueId, question: question.name },
  );
  const omissions = new Omissions();
  const judgements: Judgement[] = [];
  let itemCount = 0;

  function draftsOf(item: ReviewedItem): ItemDraft[] {
    const { key, traceId, spanId } = item;
    const { status, answer: people } = resolveVerdict(question, item, item.reviews);
    const problem = whyUnusable(queue, item);
    if (problem || !people) {
      const unresolved =
        status === 'TIED' ? 'Its reviewers disagree. Settle it first.' : 'Nobody answered the question.';
      omissions.add(problem ?? unresolved, item.excerpt);
      return [];
    }
    itemCount++;
    const judge = judgeVerdictOf(question, item);
    if (judge) judgements.push({ key, people, judge: judge.verdict, explanation: judge.explanation });
    const content = { input: inputOfCopy(item.copy), expectedOutput: people };
    return [{ place: `item ${quoted(key)}`, key, ...content, source: traceId ? { traceId, spanId } : undefined }];
  }
  async function* drafts(): AsyncGenerator<ItemDraft[]> {
    for await (const items of reviewedItems(tx, queueId, sql`true`)) yield items.flatMap(draftsOf);
    if (itemCount === 0)
      throw conflict(`No item has a label to test a judge on. ${omissions.text || 'The queue is empty.'}`);
  }
  const change = await upsertItems(tx, datasetId, drafts, { archiveOthers: true });
  const items = change.created + change.updated;
  await logItems(tx, caller, 'PROMOTED', change, { items, from: `the review queue ${queue.name}` });

  if (input.withRecorded && judgements.length === 0) {
    const cause = question.judge
      ? `${quoted(question.judge)} gave no verdict on these items`
      : 'The question names no judge';
    throw conflict(`${cause}, so there are no recorded verdicts to compare with. Name the old judge as an evaluator.`);
  }
  const recorded = input.withRecorded
    ? await recordAgreement(
        tx,
        {
          datasetId,
          name: `${question.judge?.slice(0, MAX_NAME_LENGTH / 2).toWellFormed()} as recorded`,
          description: `The verdicts that ${question.judge} had given on ${counted(judgements.length, 'item')}.`,
          selection: judgements.length < itemCount ? { keys: judgements.map(({ key }) => key) } : undefined,
        },
        judgements,
      )
    : null;
  const dataset = await tx.dataset.findUniqueOrThrow({ where: { id: datasetId } });
  return { dataset, itemCount, leftOut: omissions.all, recorded };
}
