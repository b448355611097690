// The order in which an arena's cases run and count.
import { randomInt } from 'node:crypto';
import type { Arena, Db } from '../../db/client.ts';
import { rows, type Sql, sql } from '../../db/sql.ts';
import { MAX_INT } from '../../graphql/global-id.ts';
import { type ItemOrder, orderItems, type WeightedItem } from '../../stats/item-order.ts';

/** Every model has the same cases, so this one's stand for all. */
export const firstExperimentOf = (arenaId: number): Sql =>
  sql`(select min(experiment_id) from arena_entry where arena_id = ${arenaId})`;

/** Unless one is given, each arena has a seed of its own, so that an unlucky order is not repeated run after run. */
export const newShuffleSeed = (given?: number | null): number => given ?? randomInt(MAX_INT);

/** The dataset's order, or with a seed the one that any run which stops early takes. */
export function inRunOrder(cases: WeightedItem[], { shuffleSeed }: Pick<Arena, 'shuffleSeed'>): ItemOrder {
  const units = cases.toSorted((a, b) => a.position - b.position).map((one) => [one]);
  if (shuffleSeed !== null) return orderItems(units, shuffleSeed);
  // Cases that are chosen to come first keep their order.
  return orderItems(units, 0, new Set(cases.map(({ position }) => position)));
}

export async function runOrderOf(db: Db, arena: Pick<Arena, 'id' | 'shuffleSeed'>): Promise<ItemOrder> {
  const cases = await rows<WeightedItem>(
    db,
    sql`select position, weight from experiment_item where experiment_id = ${firstExperimentOf(arena.id)}`,
  );
  return inRunOrder(cases, arena);
}

/** The cases at these positions as `covered`, each with its place among them, from 1, as `listed.turn`. */
export const casesAt = (arenaId: number, positions: number[]): Sql =>
  sql`unnest(${positions}::int[]) with ordinality as listed (position, turn) cross join lateral (
        select * from experiment_item where (experiment_id, position) = (${firstExperimentOf(arenaId)}, listed.position) offset 0
      ) covered`;
