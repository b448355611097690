import { raw, sql } from '../db/sql.ts';
import type { Listing } from './paging.ts';

/** Lists the rows of `table` that belong to one parent, from the highest `counter` down. */
export const newestFirst = (table: string, parentColumn: string, parent: number, counter = 'id'): Listing => ({
  select: sql`*`,
  from: raw(table),
  where: sql`${raw(parentColumn)} = ${parent}`,
  parent,
  orderBy: [[raw(counter), 'int']],
  descending: true,
});
