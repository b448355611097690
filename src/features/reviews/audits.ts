// People pick the interesting cases to review, which biases any rate. An audit draws the cases at random.
import { badInput, conflict } from '../../base/errors.ts';
import { counted } from '../../base/words.ts';
import type { Audit, Db, EvaluationRun } from '../../db/client.ts';
import { holdRow } from '../../db/references.ts';
import { onlyRow, type Sql, sql } from '../../db/sql.ts';
import { type Confusion, populationRate, sizeOf } from '../../stats/agreement.ts';
import type { Interval } from '../../stats/interval.ts';
import { lockProject } from '../projects/projects.ts';
import { confusionColumns, type JudgeKey } from './calibration.ts';
import { verdictColumns } from './people.ts';

export const MAX_AUDIT_SIZE = 5_000;
/** In simulation the interval holds 92% of the time at 50 labels and 82% at 20, and less when one label is rare. */
const ENOUGH_LABELS = 50;
const ENOUGH_OF_EACH = 10;

type Draft = JudgeKey & { since: Date; runId?: number };

/** `population` selects `score_id`, `item_position`, `trial` and `passed`. */
async function draw(tx: Db, draft: Draft, size: number, population: Sql, whyEmpty: string): Promise<Audit> {
  if (size < 1 || size > MAX_AUDIT_SIZE) throw badInput(`size is ${size}. It must be from 1 to ${MAX_AUDIT_SIZE}.`);
  const { id } = await tx.audit.create({ data: { ...draft, population: 0, populationPassed: 0 } });
  // One statement, so that the sample and the counts are of the same scores.
  const counts = await onlyRow<Pick<Audit, 'population' | 'populationPassed'>>(
    tx,
    sql`with population (score_id, item_position, trial, passed) as (${population}),
        drawn as (
          insert into audit_item (audit_id, position, score_id, item_position, trial)
          select ${id}, row_number() over (), score_id, item_position, trial
          from (select * from population order by random() limit ${size}) sample)
        select count(*)::int as population, count(*) filter (where passed)::int as population_passed from population`,
  );
  if (counts.population === 0) throw conflict(`${whyEmpty}, so there is nothing to audit.`);
  return tx.audit.update({ where: { id }, data: counts });
}

export async function auditJudge(tx: Db, judge: JudgeKey, size: number, since: Date): Promise<Audit> {
  const { projectId, kind, judgeModel, promptVersion } = judge;
  await lockProject(tx, projectId);
  const scores = sql`select id, null::int, null::int, passed from score
    where (project_id, kind, judge_model, prompt_version) = (${projectId}, ${kind}, ${judgeModel}, ${promptVersion})
      and created_at >= ${since} and current_key is not null`;
  return draw(tx, { ...judge, since }, size, scores, 'That judge has given no scores in this time');
}

/** The 0 of an output that failed is not the evaluator's verdict, so it is not drawn. */
export async function auditRun(tx: Db, projectId: number, runId: number, size: number): Promise<Audit> {
  await lockProject(tx, projectId);
  const run = await holdRow<EvaluationRun>(tx, 'evaluation_run', runId, projectId);
  if (run.status === 'QUEUED' || run.status === 'RUNNING')
    throw conflict('The run has not finished, so a sample of it would leave some outputs out.');
  const judge = { projectId, kind: run.kind, judgeModel: run.judgeModel ?? '', promptVersion: run.promptVersion ?? '' };
  const results = sql`select null::int, position, trial, passed from evaluation_result
    where run_id = ${runId} and status = 'SCORED' and not missing`;
  return draw(tx, { ...judge, runId, since: run.createdAt }, size, results, 'The run has scored no output');
}

/** An audit's items, each with the columns of its score. */
export const drawnScores = sql`audit_item join score on score.id = audit_item.score_id`;
export const scoreVerdict = sql`(select verdict from review where review.score_id = score.id and counts)`;

/** An audit's items, each with the columns of its result. */
export const drawnResults = sql`audit_item join audit on audit.id = audit_id cross join lateral (
  select * from evaluation_result where (run_id, position, trial) = (audit.run_id, item_position, audit_item.trial) limit 1
) result`;
export const resultVerdict = sql`(select verdict from review
  where (run_id, position, trial) = (result.run_id, result.position, result.trial) and counts)`;

/** Where an audit's items are, and what tells the reviews of one. */
export const drawOf = ({ runId }: Audit): { from: Sql; verdict: Sql; itsReviews: Sql } =>
  runId === null
    ? { from: drawnScores, verdict: scoreVerdict, itsReviews: sql`review.score_id = score.id` }
    : {
        from: drawnResults,
        verdict: resultVerdict,
        itsReviews: sql`(review.run_id, review.position, review.trial) = (result.run_id, result.position, result.trial)`,
      };

/** `leftOut` counts the outputs of an audited run that its evaluator gave no verdict on. */
export type AuditTally = Confusion & { size: number; tied: number; leftOut: number | null };

/**
 * Only the unbroken series of labels from the start is a random sample. Any later one was chosen by somebody. A tie
 * breaks the series too, since leaving out the cases that people argue about would flatter the judge.
 */
export function tallyOf(audit: Audit): Sql {
  const { from, verdict, itsReviews } = drawOf(audit);
  return sql`
    select ${confusionColumns}, count(*)::int as size, count(*) filter (where tied)::int as tied,
      (select total - population from audit join evaluation_run run on run.id = run_id where audit.id = ${audit.id}) as left_out
    from (
      select passed, voted and verdict is null as tied,
        case when bool_and(verdict is not null) over (order by position) then verdict end as verdict
      from (
        select audit_item.position, passed, ${verdict} as verdict,
          exists (select from review where ${itsReviews} and verdict is not null) as voted
        from ${from} where audit_id = ${audit.id}
      ) items
    ) drawn`;
}

/** The verdicts on an audit's items, for `agreementAmong`. */
export function verdictsOf(audit: Audit): Sql {
  const { from, itsReviews } = drawOf(audit);
  return sql`select given.*, passed from ${from}
    cross join lateral (select ${verdictColumns} from review where ${itsReviews} and verdict is not null offset 0) given
    where audit_id = ${audit.id}`;
}

export interface AuditFindings {
  audit: Audit;
  size: number;
  tied: number;
  confusion: Confusion;
  judgePassRate: number;
  corrected: { rate: number; interval: Interval } | null;
  warnings: string[];
}

export function findingsOf(audit: Audit, tally: AuditTally): AuditFindings {
  const { population, populationPassed } = audit;
  const { size, tied, leftOut } = tally;
  const labels = sizeOf(tally);
  const estimated = labels < population;
  const rarer = Math.min(tally.truePositives + tally.falseNegatives, tally.falsePositives + tally.trueNegatives);
  const warnings = [
    tied > 0 &&
      `The reviewers are tied on ${counted(tied, 'score')}. Labels count only up to the first of those, until another review or a settlement decides it.`,
    estimated &&
      labels < ENOUGH_LABELS &&
      `${labels === 0 ? 'No labels' : `Only ${counted(labels, 'label')}`} so far. With fewer than ${ENOUGH_LABELS}, the interval may be too narrow.`,
    estimated &&
      labels >= ENOUGH_LABELS &&
      rarer < ENOUGH_OF_EACH &&
      `People gave the rarer verdict only ${counted(rarer, 'time')}, so the interval may be too narrow.`,
    leftOut !== null &&
      leftOut > 0 &&
      `These rates leave out ${counted(leftOut, 'output')} that failed or that the evaluator did not score.`,
  ];
  const others = { count: population - labels, passed: populationPassed - tally.truePositives - tally.falsePositives };
  return {
    audit,
    size,
    tied,
    confusion: tally,
    judgePassRate: populationPassed / population,
    corrected: populationRate(tally, others),
    warnings: warnings.filter((warning) => warning !== false),
  };
}
