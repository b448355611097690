import type { Db, EvaluationRun, ScoringStatus } from '../../db/client.ts';
import { rows, type Sql, sql } from '../../db/sql.ts';
import type { Pin } from '../../evaluation/pin.ts';

export const ACTIVE: ScoringStatus[] = ['QUEUED', 'RUNNING'];
export const isActive = ({ status }: { status: ScoringStatus }): boolean => ACTIVE.includes(status);

export const activeRunsOf = (db: Db, scoringId: number): Promise<EvaluationRun[]> =>
  db.evaluationRun.findMany({ where: { scoringId, status: { in: ACTIVE } }, orderBy: { id: 'asc' } });

/** What the server recorded of the evaluator when it planned the run. Other runs have no pin. */
export const pinOf = (run: EvaluationRun): Pin => ({ ...run, parts: run.parts ?? undefined }) as Pin;

export const doneOf = ({ scored, skipped, errors }: EvaluationRun): number => scored + skipped + errors;

/** A run that was cut short stays as a record once its experiment is finished, and must not stand in for a whole one. */
export const coversItemsOf = (current: EvaluationRun, { earlyStopId }: EvaluationRun): boolean =>
  earlyStopId === null || earlyStopId === current.earlyStopId;

/** The share of outputs that the evaluator applies to and did score. Null when it applies to none. */
export function coverageOf({ scored, total, skipped }: EvaluationRun, wronglySkipped = 0): number | null {
  const owed = total - skipped + wronglySkipped;
  return owed > 0 ? scored / owed : null;
}

/** Whether the evaluator skipped every output that it was shown. Zeros for failed outputs are given without asking it. */
export const skippedEverything = ({ total, skipped, missing, skipReason }: EvaluationRun): boolean =>
  skipReason !== null || (skipped > 0 && skipped + missing === total);

/**
 * The latest summarised run of each metric of an experiment, leaving out those made for a comparison.
 * A run that was skipped as a whole does not hide an earlier one that has results.
 */
export const currentRunsOf = (experimentId: number | Sql): Sql => sql`
  select * from (
    select distinct on (name) * from evaluation_run
    where experiment_id = ${experimentId} and status = 'COMPLETED' and not for_comparison
    order by name, skip_reason is null desc, id desc
  ) run order by id`;

export const currentRuns = (db: Db, experimentId: number): Promise<EvaluationRun[]> =>
  rows(db, currentRunsOf(experimentId));

/** A run of a plugin that the caller had, which records its code as the server's runs do. */
export const isByCallersPlugin = ({ source, sourceHash, builtIn }: EvaluationRun): boolean =>
  source === 'CLIENT' && sourceHash !== null && !builtIn;
