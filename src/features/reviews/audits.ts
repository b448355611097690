// People pick the interesting cases to review, which biases any rate. An audit picks for them.
import { badInput, conflict } from '../../base/errors.ts';
import { counted } from '../../base/words.ts';
import type { Audit, Db } from '../../db/client.ts';
import { onlyRow, type Sql, sql } from '../../db/sql.ts';
import { type Confusion, correctedRate, sizeOf } from '../../stats/agreement.ts';
import type { Interval } from '../../stats/interval.ts';
import { lockProject } from '../projects/projects.ts';
import { confusionColumns, type JudgeKey } from './calibration.ts';

export const MAX_AUDIT_SIZE = 5_000;
/** In simulation the interval holds 92% of the time at 50 labels and 82% at 20, and less when one label is rare. */
const [ENOUGH_LABELS, ENOUGH_OF_EACH] = [50, 10];

export async function drawAudit(tx: Db, judge: JudgeKey, size: number, since: Date): Promise<Audit> {
  if (size < 1 || size > MAX_AUDIT_SIZE) throw badInput(`size is ${size}. It must be from 1 to ${MAX_AUDIT_SIZE}.`);
  await lockProject(tx, judge.projectId);
  const { id } = await tx.audit.create({ data: { ...judge, since, population: 0, populationPassed: 0 } });
  // One statement, so that the sample and the counts are of the same scores.
  const counts = await onlyRow<Pick<Audit, 'population' | 'populationPassed'>>(
    tx,
    sql`with population as (
          select id, passed from score where (project_id, kind, judge_model, prompt_version) = (${judge.projectId}, ${judge.kind}, ${judge.judgeModel}, ${judge.promptVersion})
            and created_at >= ${since} and current_key is not null),
        drawn as (
          insert into audit_item (audit_id, position, score_id)
          select ${id}, row_number() over (), id from (select id from population order by random() limit ${size}) sample)
        select count(*)::int as population, count(*) filter (where passed)::int as population_passed from population`,
  );
  if (counts.population === 0)
    throw conflict('That judge has given no scores in this time, so there is nothing to audit.');
  return tx.audit.update({ where: { id }, data: counts });
}

export type AuditTally = Confusion & { size: number };

/** Only the unbroken run of reviews from the start is a random sample. Any later one was chosen by somebody. */
export const tallyOf = (auditId: number): Sql => sql`
  select ${confusionColumns}, count(*)::int as size from (
    select passed, case when bool_and(verdict is not null) over (order by audit_item.position) then verdict end as verdict
    from audit_item join score on score.id = audit_item.score_id left join review on review.score_id = score.id
    where audit_id = ${auditId}
  ) drawn`;

export interface AuditFindings {
  size: number;
  confusion: Confusion;
  judgePassRate: number;
  corrected: { rate: number; interval: Interval } | null;
  warnings: string[];
}

export function findingsOf({ population, populationPassed }: Audit, tally: AuditTally): AuditFindings {
  const labels = sizeOf(tally);
  const rarer = Math.min(tally.truePositives + tally.falseNegatives, tally.falsePositives + tally.trueNegatives);
  const warnings = [
    labels < ENOUGH_LABELS &&
      `Only ${counted(labels, 'label')} so far. With fewer than ${ENOUGH_LABELS}, the interval may be too narrow.`,
    labels >= ENOUGH_LABELS &&
      rarer < ENOUGH_OF_EACH &&
      `People gave the rarer verdict only ${counted(rarer, 'time')}, so the interval may be too narrow.`,
  ];
  const others = { count: population - labels, passed: populationPassed - tally.truePositives - tally.falsePositives };
  return {
    size: tally.size,
    confusion: tally,
    judgePassRate: populationPassed / population,
    corrected: correctedRate(tally, others),
    warnings: warnings.filter((warning) => warning !== false),
  };
}
