// The orders in which a version's items are listed and exported.
import type { Db } from '../../db/client.ts';
import { inSizedBatches } from '../../db/sized-batches.ts';
import { join, meteredRows, raw, rows, type Sql, sql } from '../../db/sql.ts';
import type { SortKey } from '../../graphql/paging.ts';
import { type Item, inVersion } from './revisions.ts';

/** A cursor holds the sort keys, so a text counts only by its start. */
const byText = (text: Sql): SortKey[] => [[sql`lower(left(coalesce(${text}, ''), 200))`, 'text']];

const SORT_KEYS = {
  POSITION: [],
  KEY: byText(sql`item.key`),
  INPUT: byText(sql`item.input #>> '{}'`),
  EXPECTED_OUTPUT: byText(sql`item.expected_output #>> '{}'`),
  TAGS: byText(sql`array_to_string(item.tags, ', ')`),
} satisfies Record<string, SortKey[]>;

export type ItemOrder = { field: keyof typeof SORT_KEYS; direction: 'ASC' | 'DESC' };

export function itemOrder(order: ItemOrder | null | undefined): { orderBy: SortKey[]; descending: boolean } {
  const orderBy: SortKey[] = [...SORT_KEYS[order?.field ?? 'POSITION'], [sql`position`, 'int']];
  return { orderBy, descending: order?.direction === 'DESC' };
}

/** No index has these orders, so it sorts once and then reads the items by their positions. */
export async function* sortedItems(
  db: Db,
  version: { datasetId: number; number: number },
  condition: Sql,
  order: ItemOrder,
): AsyncGenerator<Item[]> {
  const sorting = join(itemOrder(order).orderBy.map(([key]) => sql`${key} ${raw(order.direction)}`));
  const sorted = await rows<{ position: number }>(
    db,
    sql`select position from item_revision item where ${inVersion(version)} and ${condition} order by ${sorting}`,
  );
  const positions = sorted.map(({ position }) => position);
  yield* inSizedBatches<Item>(db, 1_000, (from, last, size) => {
    const start = last ? positions.indexOf(last.position) + 1 : 0;
    return meteredRows(
      from,
      sql`select item.* from unnest(${positions.slice(start, start + size)}::int[]) with ordinality wanted (position, rank)
          cross join lateral (
            select * from item_revision item where ${inVersion(version)} and item.position = wanted.position limit 1
          ) item order by wanted.rank`,
    );
  });
}
