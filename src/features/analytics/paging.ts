// Reads one page of groups, of whatever kind.
import { contentHash } from '../../base/content-hash.ts';
import type { Db } from '../../db/client.ts';
import { rows, type Sql, sql } from '../../db/sql.ts';
import type { Context } from '../../graphql/context.ts';
import { type Page, type PageArgs, page, type SortKey } from '../../graphql/paging.ts';
import { type Grouping, isTimeUnit, timeKey } from './keys.ts';
import type { GroupOrder } from './order.ts';

export interface GroupPageArgs extends PageArgs {
  projectId: number;
  by: Grouping[];
  timeZone: string;
  orderBy?: GroupOrder | null;
}

/** In a query, `keys` lacks the unit of time. In a page it has a value for each entry of `by`. */
export interface Keyed {
  start: Date | null;
  keys: (string | null)[];
}

export interface GroupListing {
  sortKeys: SortKey[];
  /** A query with a row for each group. It is asked for inside the heavy read. */
  totalsIn(db: Db): Promise<Sql>;
}

type Row<Group> = Group & { start: Date; localStart: Date; total: number };

function groupOf<Group extends Keyed>(row: Row<Group>, by: Grouping[]): Group {
  const others = [...row.keys];
  const keys = by.map(({ field }) =>
    isTimeUnit(field) ? timeKey(field, row.start, row.localStart) : (others.shift() ?? null),
  );
  return { ...row, keys, start: by.some(({ field }) => isTimeUnit(field)) ? row.start : null };
}

export async function pageOfGroups<Group extends Keyed>(
  context: Context,
  args: GroupPageArgs,
  listing: GroupListing,
): Promise<Page<Group>> {
  const { projectId, by, timeZone, orderBy } = args;
  const found = await context.heavyRead(async (db) => {
    const totals = await listing.totalsIn(db);
    const batch = <Found>(query: Sql) =>
      rows<Found>(
        db,
        sql`with grouped as materialized (select *, count(*) over ()::int as total from (${totals}) totals) ${query}`,
      );
    return page<Row<Group>>({ ...context, batch }, args, {
      select: sql`*, start at time zone ${timeZone}::text at time zone 'UTC' as local_start`,
      from: sql`grouped`,
      where: sql`true`,
      parent: Number.parseInt(contentHash([projectId, by, timeZone, orderBy?.score]).slice(0, 8), 16),
      orderBy: listing.sortKeys,
    });
  });
  return {
    pageInfo: found.pageInfo,
    edges: found.edges.map(({ cursor, node }) => ({ cursor, node: groupOf(node, by) })),
    // Every row has the total. An empty page has to ask again.
    totalCount: async () =>
      found.edges[0]?.node.total ??
      (args.after || args.first === 0
        ? (await pageOfGroups(context, { ...args, first: 1, after: null }, listing)).totalCount()
        : 0),
  };
}
