// Why a run or a scoring has no score, though it completed.
import type { Db, EvaluationRun, Scoring } from '../../db/client.ts';
import { rows, sql } from '../../db/sql.ts';
import { describeOnlyErrors, gaveOnlyErrors } from './only-errors.ts';
import { skippedEverything } from './runs.ts';

const REASON_SHOWN = 300;
/** The commonest reason among this many results stands for all. */
const SKIPS_READ = 200;

const gaveOnlySkips = (run: EvaluationRun): boolean => run.status === 'COMPLETED' && skippedEverything(run);

const gaveNoScore = (run: EvaluationRun): boolean => gaveOnlySkips(run) || gaveOnlyErrors(run);

export async function describeOnlySkips(db: Db, run: EvaluationRun): Promise<string | null> {
  if (!gaveOnlySkips(run)) return null;
  if (run.skipReason !== null) return `${run.name} did not run: ${run.skipReason}`;
  const [commonest] = await rows<{ reason: string | null }>(
    db,
    sql`select left(explanation, ${REASON_SHOWN}::int) as reason from (
          select explanation from evaluation_result where run_id = ${run.id} and status = 'SKIPPED'
          order by position, trial limit ${SKIPS_READ}
        ) skips group by 1 order by count(*) desc, 1 limit 1`,
  );
  const start = `${run.name} skipped every output`;
  return commonest?.reason ? `${start}: ${commonest.reason}` : `${start}.`;
}

/** A line for each metric, if the scoring completed and none of them gave a score or a figure. */
export async function describeNoScores(db: Db, scoring: Scoring, runs: EvaluationRun[]): Promise<string | null> {
  if (scoring.status !== 'COMPLETED' || !runs.every(gaveNoScore)) return null;
  const steps = await db.runEvaluatorStep.findMany({ where: { scoringId: scoring.id }, orderBy: { name: 'asc' } });
  if (steps.some(({ skipReason }) => skipReason === null)) return null;
  const lines = await Promise.all(
    runs.map(async (run) => (await describeOnlySkips(db, run)) ?? (await describeOnlyErrors(db, run))),
  );
  return [...lines, ...steps.map(({ name, skipReason }) => `${name} did not run: ${skipReason}`)].join('\n') || null;
}
