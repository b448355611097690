import { counted, quoted } from '../../base/words.ts';
import type { Db, EvaluationRun } from '../../db/client.ts';
import { firstRow, sql } from '../../db/sql.ts';
import { joinItem } from '../experiments/outputs.ts';

const CAUSE_SHOWN = 600;

/** Zeros for failed outputs do not count as scores, since the evaluator had no part in them. */
export const gaveOnlyErrors = ({ status, errors, scored, missing }: EvaluationRun): boolean =>
  status === 'COMPLETED' && errors > 0 && scored <= missing;

/** What to tell someone whose evaluator failed on every output that it was given, and null otherwise. */
export async function describeOnlyErrors(db: Db, run: EvaluationRun): Promise<string | null> {
  const { id, experimentId, name, errors } = run;
  if (!gaveOnlyErrors(run)) return null;
  const first = await firstRow<{ key: string; explanation: string | null }>(
    db,
    sql`select item.key, result.explanation
        from (
          select position, explanation from evaluation_result where run_id = ${id} and status = 'ERROR'
          order by position, trial limit 1
        ) result
        cross join lateral (
          select * from experiment_item where (experiment_id, position) = (${experimentId}, result.position) limit 1
        ) covered ${joinItem(sql`(select dataset_id from experiment where id = ${experimentId})`)}`,
  );
  // A provider's message may end without a full stop.
  const explanation = first?.explanation
    ?.slice(0, CAUSE_SHOWN)
    .toWellFormed()
    .replace(/[^.!?]$/u, '$&.');
  const cause = first ? ` On ${quoted(first.key)}: ${explanation}` : '';
  return `${name} gave no score, only ${counted(errors, 'error')}.${cause} Correct that and score again: the outputs are stored.`;
}
