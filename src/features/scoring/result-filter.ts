import type { EvaluationRun, ResultStatus } from '../../db/client.ts';
import { allOf, type Sql, sql } from '../../db/sql.ts';
import type { SortKey } from '../../graphql/paging.ts';
import type { ItemFilter } from '../datasets/item-filter.ts';
import { positionOfKey } from '../datasets/revisions.ts';
import { coveredItemMatches, OUTPUT_TEXTS } from '../experiments/output-filter.ts';
import { figureKeys, type OutputOrder } from '../experiments/output-order.ts';

export type ResultFilter = ItemFilter & {
  status?: ResultStatus[] | null;
  passed?: boolean | null;
  label?: string | null;
  flaky?: boolean | null;
  itemKey?: string | null;
};

/** Conditions on the table `evaluation_result`, known as `result`. */
export function resultsMatching(
  { id, experimentId }: Pick<EvaluationRun, 'id' | 'experimentId'>,
  filter: ResultFilter,
): Sql {
  return allOf(
    sql`run_id = ${id}`,
    filter.status && sql`status = any (${filter.status}::text[]::result_status[])`,
    filter.passed != null && sql`passed = ${filter.passed}`,
    filter.flaky != null &&
      sql`(select count(distinct passed) = 2 from evaluation_result
           where (run_id, position) = (result.run_id, result.position)) = ${filter.flaky}`,
    filter.label != null && sql`label = ${filter.label}`,
    filter.itemKey != null &&
      sql`position = ${positionOfKey(sql`(select dataset_id from experiment where id = ${experimentId})`, filter.itemKey)}`,
    coveredItemMatches(
      experimentId,
      sql`result.position`,
      filter,
      (search) => sql`${search([sql`result.explanation`])} or exists (
        select from output o where (o.experiment_id, o.position, o.trial) = (${experimentId}, result.position, result.trial)
          and ${search(OUTPUT_TEXTS)} offset 0)`,
    ),
  );
}

export type ResultOrder = OutputOrder | 'SCORE_ASC' | 'SCORE_DESC';

export const BY_ITEM: SortKey[] = [
  [sql`position`, 'int'],
  [sql`trial`, 'int'],
];

/** What comes before `BY_ITEM` in an order, for the table `evaluation_result`, known as `result`. */
export function resultKeys({ experimentId }: Pick<EvaluationRun, 'experimentId'>, order: ResultOrder): SortKey[] {
  if (order === 'SCORE_ASC') return [[sql`coalesce(score, 2)`, 'float8']];
  if (order === 'SCORE_DESC') return [[sql`coalesce(-score, 2)`, 'float8']];
  return figureKeys(
    order,
    (figure) => sql`select ${figure} from output o
      where (o.experiment_id, o.position, o.trial) = (${experimentId}, result.position, result.trial)`,
  );
}
