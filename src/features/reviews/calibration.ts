import type { Db } from '../../db/client.ts';
import { rows, sql } from '../../db/sql.ts';
import type { Confusion } from '../../stats/agreement.ts';

export interface JudgeKey {
  projectId: number;
  kind: string;
  judgeModel: string;
  promptVersion: string;
}

export interface Calibration extends JudgeKey, Confusion {
  scores: number;
  passed: number;
  explanationEdits: number;
}

export const usualSince = (): Date => new Date(Date.now() - 90 * 86_400_000);

/** The confusion matrix of rows that have the judge's `passed` and a person's `verdict`. */
export const confusionColumns = sql`
  count(*) filter (where passed and verdict = 'AGREE')::int as true_positives,
  count(*) filter (where passed and verdict = 'DISAGREE')::int as false_positives,
  count(*) filter (where not passed and verdict = 'DISAGREE')::int as false_negatives,
  count(*) filter (where not passed and verdict = 'AGREE')::int as true_negatives`;

/** A review counts for the judge whose score it saw, even if that score has since been superseded. */
export function calibrations(db: Db, projectId: number, since: Date): Promise<Calibration[]> {
  return rows(
    db,
    sql`select ${projectId}::int as project_id, kind, judge_model, prompt_version, ${confusionColumns},
          count(*) filter (where current)::int as scores, count(*) filter (where current and passed)::int as passed,
          count(corrected_explanation)::int as explanation_edits
        from (
          select kind, judge_model, prompt_version, passed, current_key is not null as current, verdict, corrected_explanation
          from score left join review on score_id = score.id and counts
          where score.project_id = ${projectId} and judge_model is not null and score.created_at >= ${since}
          union all (
            select distinct on (review.run_id, position, trial) kind, judge_model, prompt_version,
              (select passed from evaluation_result result where (result.run_id, result.position, result.trial) = (review.run_id, review.position, review.trial)),
              false, verdict, corrected_explanation
            from review join evaluation_run run on run.id = review.run_id
            where review.project_id = ${projectId} and counts and judge_model is not null and run.created_at >= ${since}
            order by review.run_id, position, trial, review.id desc)
        ) judged
        group by kind, judge_model, prompt_version having bool_or(current or verdict is not null) order by kind, judge_model, prompt_version`,
  );
}
