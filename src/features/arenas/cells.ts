import type { Db } from '../../db/client.ts';
import { rowsForEach, sql } from '../../db/sql.ts';
import { joinSlots, type Slot, slotColumns } from '../experiments/outputs.ts';
import type { StoredResult } from '../scoring/results.ts';
import { accuracyRunOf } from './measures.ts';

export type CaseKey = { arenaId: number; position: number };
export type StoredCell = Slot & { key: string; result: StoredResult | null };

/** For each case, what every model did on it in every trial. */
export const loadCells = (db: Db, keys: readonly CaseKey[]): Promise<StoredCell[][]> =>
  rowsForEach(
    db,
    keys.map(({ arenaId, position }) => ({ arenaId, position })),
    '"arenaId" int, position int',
    sql`select covered.key, ${slotColumns}, (
          select to_json(found) from (
            select run_id as "runId", covered.experiment_id as "experimentId", position, trial, status, score, passed, missing,
              label, explanation, metrics, metadata, duration_ms as "durationMs"
            from evaluation_result result
            where (run_id, result.position, result.trial) = (covered.run_id, covered.position, trial.trial) and not outdated) found) as result
        from (
          select key, experiment_id, k.position, trials, ${accuracyRunOf(sql`experiment.id`)} as run_id
          from arena_entry join experiment on experiment.id = experiment_id where arena_id = k."arenaId"
        ) covered ${joinSlots(sql`covered.trials`)} order by trial.trial, covered.experiment_id`,
  );
