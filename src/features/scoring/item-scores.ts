import type { Db, EvaluationRun } from '../../db/client.ts';
import { onlyRow, sql } from '../../db/sql.ts';

/** What one run says about one item, over its trials. */
export interface ItemScore {
  position: number;
  weight: number;
  /** The mean of its scored trials, or null when none was scored. */
  score: number | null;
  scored: number;
  passed: number;
  skipped: number;
  /** The scored trials that are zeros for a failed or missing output, which the evaluator never saw. */
  missing: number;
}

type Row = [number, number, number | null, number, number, number, number];

/** One entry for each item that the experiment covers, in order. */
export async function loadItemScores(db: Db, run: Pick<EvaluationRun, 'id' | 'experimentId'>): Promise<ItemScore[]> {
  // One pass over both tables instead of a join, whose plan would depend on statistics that a new run is not in.
  const { items } = await onlyRow<{ items: Row[] | null }>(
    db,
    sql`select json_agg(item order by position) as items from (
          select position, json_build_array(position, max(weight), avg(score), count(score),
                                            count(*) filter (where passed), count(*) filter (where skipped),
                                            count(*) filter (where missing)) as item
          from (
            select position, weight, null::float8 as score, null::bool as passed, null::bool as skipped,
                   null::bool as missing
            from experiment_item where experiment_id = ${run.experimentId}
            union all
            select position, null, score, passed, status = 'SKIPPED', missing from evaluation_result where run_id = ${run.id}
          ) both_tables group by position
        ) items`,
  );
  return (items ?? []).map(([position, weight, score, scored, passed, skipped, missing]) => ({
    position,
    weight,
    score,
    scored,
    passed,
    skipped,
    missing,
  }));
}
