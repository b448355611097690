import { allOf, type Sql, sql } from '../../db/sql.ts';
import { type Search, searchFor } from '../../db/text-search.ts';
import type { OutputStatus } from '../../evaluation/sample.ts';
import { ITEM_TEXTS, type ItemFilter, itemTraits } from '../datasets/item-filter.ts';
import { positionOfKey } from '../datasets/revisions.ts';
import { abandoned, joinItem, joinSlots } from './outputs.ts';

/** What is searched of the row of `output` known as `o`. */
export const OUTPUT_TEXTS = [sql`o.output`, sql`o.error`];

/**
 * A condition: the item that an experiment covers at `position` meets the filter. A search also finds what `elsewhere`
 * does, such as the item's output. It is absent when the filter asks nothing of items, so that they are not read.
 */
export function coveredItemMatches(
  experimentId: number,
  position: Sql,
  filter: ItemFilter,
  elsewhere: (search: Search) => Sql,
): Sql | undefined {
  const search = searchFor(filter.search);
  if (!search && filter.tag == null && filter.metadata == null) return undefined;
  // The offset keeps this a probe for each row, whatever the planner's statistics say.
  return sql`exists (
    select from (select pinned.* from experiment_item pinned
                 where (pinned.experiment_id, pinned.position) = (${experimentId}, ${position}) limit 1) covered
    ${joinItem(sql`(select dataset_id from experiment where id = ${experimentId})`)}
    where ${allOf(itemTraits(filter), search && sql`${search(ITEM_TEXTS)} or ${elsewhere(search)}`)} offset 0)`;
}

export type OutputFilter = ItemFilter & {
  status?: OutputStatus[] | null;
  itemKey?: string | null;
  trial?: number | null;
};

const statusColumn = sql`case when ${abandoned} then 'ABANDONED' when o.failed then 'FAILED' when not o.failed then 'OK' else 'MISSING' end`;

/** The items in an early stop's order, as `covered`. `planned.turn` counts them. */
const inOrderOf = (earlyStopId: number, experimentId: number): Sql => sql`
  unnest((select positions from early_stop where id = ${earlyStopId})) with ordinality as planned(position, turn)
  cross join lateral (
    select * from experiment_item where (experiment_id, position) = (${experimentId}, planned.position) limit 1
  ) covered`;

/** The slots of an experiment that meet a filter, with the columns of `slotColumns` in reach. */
export function outputsMatching(
  { id, datasetId, trials }: { id: number; datasetId: number; trials: number },
  filter: OutputFilter,
  earlyStopId?: number | null,
): { from: Sql; where: Sql } {
  return {
    from: sql`${earlyStopId ? inOrderOf(earlyStopId, id) : sql`experiment_item covered`} ${joinSlots(trials)}`,
    where: allOf(
      sql`covered.experiment_id = ${id}`,
      filter.status && sql`${statusColumn} = any (${filter.status}::text[])`,
      filter.itemKey != null && sql`covered.position = ${positionOfKey(datasetId, filter.itemKey)}`,
      filter.trial != null && sql`trial.trial = ${filter.trial}`,
      coveredItemMatches(id, sql`covered.position`, filter, (search) => search(OUTPUT_TEXTS)),
    ),
  };
}
