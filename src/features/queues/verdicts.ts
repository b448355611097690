// Each item keeps what the judge said of its subject, so that agreement outlasts the scores.
import { isObject } from '../../base/json.ts';
import type { Db, QueueSubject, ReviewQueue } from '../../db/client.ts';
import { type Sql, sql } from '../../db/sql.ts';
import { outcomeOf } from '../../evaluation/pairwise.ts';
import { type Question, questionsOf } from './form.ts';
import type { Item, Verdict } from './items.ts';

type Stored = { score: number | null; passed: boolean; explanation: string | null; model: string | null };

export type JudgeVerdict = Stored & { metric: string; verdict: Verdict };

const SIDES = { win: 'candidate', loss: 'baseline', tie: 'tie' } as const;

export function verdictOfResult(
  { score, passed }: { score: number | null; passed: boolean | null },
  pairwise: boolean,
): Verdict {
  if (pairwise) return SIDES[outcomeOf(score ?? 0)];
  return passed ? 'pass' : 'fail';
}

export function judgeVerdictOf(
  { judge: metric, type }: Question,
  { verdicts }: Pick<Item, 'verdicts'>,
): JudgeVerdict | undefined {
  if (metric === undefined || !isObject(verdicts) || !Object.hasOwn(verdicts, metric)) return undefined;
  const stored = verdicts[metric] as Stored;
  return { ...stored, metric, verdict: verdictOfResult(stored, type === 'PREFERENCE') };
}

const SCORED_SUBJECTS = {
  TRACE: sql`score.trace_id = item.trace_id and score.span_id is null`,
  SPAN: sql`score.trace_id = item.trace_id and score.span_id = item.span_id`,
  SESSION: sql`score.session_id = item.session_id and score.trace_id is null and score.span_id is null`,
};

/** Selects a metric's verdict on the subject of the row known as `item`. What people gave is no judge's verdict. */
function lookUp(subject: QueueSubject, metric: string): Sql {
  if (subject !== 'RESULT' && subject !== 'PAIR')
    // The offset keeps the planner to the subject's index, and off that of names.
    return sql`select value as score, passed, explanation, judge_model as model
      from (select * from score where score.project_id = item.project_id and ${SCORED_SUBJECTS[subject]} offset 0) score
      where name = ${metric} and current_key is not null and passed is not null and source <> 'HUMAN'
      order by id desc limit 1`;
  return sql`select result.score, result.passed, result.explanation, run.judge_model as model
    from (
      select id, judge_model from evaluation_run
      where experiment_id = item.experiment_id and name = ${metric} and status = 'COMPLETED' and source <> 'HUMAN'
        and skip_reason is null and not stale and (id = item.run_id or not for_comparison)
        and pairwise = ${subject === 'PAIR'} and baseline_id is not distinct from item.baseline_id
      order by id is not distinct from item.run_id desc, id desc limit 1) run
    cross join lateral (
      select * from evaluation_result where (run_id, position, trial) = (run.id, item.position, item.trial) limit 1) result
    where result.status = 'SCORED' and not result.missing and result.metadata ->> 'by_default' is null
      and not exists (select from review where (review.run_id, review.position, review.trial) = (run.id, item.position, item.trial)
        and recorded is not null offset 0)`;
}

/**
 * Copies the verdicts that a queue's items still lack, or one item's. A verdict that has been copied stays, so a later
 * judge never gets the credit or the blame for an earlier one's.
 */
export async function copyVerdicts(db: Db, queue: ReviewQueue, itemId?: number): Promise<void> {
  const which = itemId === undefined ? sql`item.queue_id = ${queue.id}` : sql`item.id = ${itemId}`;
  for (const metric of new Set(questionsOf(queue).flatMap(({ judge }) => judge ?? []))) {
    await db.$executeRaw`
      update review_queue_item target set verdicts = jsonb_build_object(${metric}::text, found.verdict) || target.verdicts
      from (
        select item.id, to_jsonb(verdict) as verdict from review_queue_item item cross join lateral (${lookUp(queue.subject, metric)}) verdict
        where ${which} and item.verdicts -> ${metric}::text is null) found
      where target.id = found.id`;
  }
}
