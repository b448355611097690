import type { Db } from '../../db/client.ts';
import { rows, type Sql, sql } from '../../db/sql.ts';
import type { Confusion } from '../../stats/agreement.ts';
import { verdictColumns } from './people.ts';

export interface JudgeKey {
  projectId: number;
  kind: string;
  judgeModel: string;
  promptVersion: string;
}

export interface Calibration extends JudgeKey, Confusion {
  since: Date;
  metrics: string[];
  tied: number;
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

const ITS_RESULT = sql`(result.run_id, result.position, result.trial) = (review.run_id, review.position, review.trial)`;

/** Sums up the reviews of one subject. At most one of them counts. */
const resolved = sql`min(verdict) filter (where counts) as verdict, count(corrected_explanation) as edits, true as reviewed`;

/** Each subject counts once, for the judge whose score its reviewers saw, even if that has since been superseded. */
export async function calibrations(db: Db, projectId: number, since: Date): Promise<Calibration[]> {
  const found = await rows<Omit<Calibration, 'projectId' | 'since'>>(
    db,
    sql`select kind, judge_model, prompt_version, array_agg(distinct name) as metrics, ${confusionColumns},
          count(*) filter (where current)::int as scores, count(*) filter (where current and passed)::int as passed,
          count(*) filter (where reviewed and verdict is null)::int as tied,
          coalesce(sum(edits), 0)::int as explanation_edits
        from (
          select kind, judge_model, prompt_version, name, passed, current_key is not null as current, verdict, edits, reviewed
          from score left join (
            select score_id, ${resolved} from review where project_id = ${projectId} and score_id is not null group by score_id
          ) review on score_id = score.id
          where score.project_id = ${projectId} and judge_model is not null and score.created_at >= ${since}
          union all
          select kind, judge_model, prompt_version, name, (select passed from evaluation_result result where ${ITS_RESULT}),
            false, verdict, edits, reviewed
          from (
            select run_id, position, trial, ${resolved} from review
            where project_id = ${projectId} and run_id is not null and verdict is not null group by run_id, position, trial
          ) review join evaluation_run run on run.id = review.run_id
          where judge_model is not null and run.created_at >= ${since}
        ) judged
        where current or reviewed
        group by kind, judge_model, prompt_version order by kind, judge_model, prompt_version`,
  );
  return found.map((calibration) => ({ ...calibration, projectId, since }));
}

/** The verdicts behind a calibration, for `agreementAmong`. */
export function verdictsOnJudge({ projectId, kind, judgeModel, promptVersion, since }: Calibration): Sql {
  const ofJudge = sql`review.project_id = ${projectId} and verdict is not null and judged.created_at >= ${since}
    and (kind, judge_model) = (${kind}, ${judgeModel}) and prompt_version is not distinct from ${promptVersion}`;
  return sql`
    select ${verdictColumns}, passed from review join score judged on judged.id = score_id where ${ofJudge}
    union all
    select ${verdictColumns}, (select passed from evaluation_result result where ${ITS_RESULT})
    from review join evaluation_run judged on judged.id = review.run_id where ${ofJudge}`;
}
