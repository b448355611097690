import { contentHash } from '../base/content-hash.ts';
import { badInput, limitExceeded } from '../base/errors.ts';
import { allOf, join, raw, type Sql, sql } from '../db/sql.ts';
import type { Context } from './context.ts';
import { MAX_INT } from './global-id.ts';

export const DEFAULT_PAGE_SIZE = 100;
export const MAX_PAGE_SIZE = 1_000;

const IS_VALID = {
  int: (value: unknown) => Number.isInteger(value) && Math.abs(value as number) <= MAX_INT,
  bigint: (value: unknown) => Number.isSafeInteger(value),
  float8: (value: unknown) => Number.isFinite(value),
  text: (value: unknown) => typeof value === 'string' && !value.includes('\0'),
  timestamptz: (value: unknown) => typeof value === 'string' && /^\d{4}-\d\d-\d\dT/.test(value) && !!Date.parse(value),
};

/** An expression that is never null, with its type. */
export type SortKey = [expression: Sql, type: keyof typeof IS_VALID];

export interface PageArgs {
  first?: number | null;
  after?: string | null;
}

export interface Listing {
  /** All columns unless given. */
  select?: Sql;
  from: Sql;
  where: Sql;
  /** The id of the object that owns the list. A cursor from another object's list is refused. */
  parent?: number;
  /** What else decides the order, such as a score's name. A cursor of another variant is refused too. */
  variant?: string;
  /** Together these must tell any two rows apart. */
  orderBy: SortKey[];
  descending?: boolean;
  /** The total, where a counter already holds it. */
  count?: number;
  maxSize?: number;
}

/** The rows of `table` that belong to one parent, and that meet `condition` if there is one. */
export const newestFirst = (
  table: string,
  parentColumn: string,
  parent: number,
  condition?: Sql | false | null,
): Listing => ({
  from: raw(table),
  where: allOf(sql`${raw(parentColumn)} = ${parent}`, condition),
  parent,
  orderBy: [[sql`id`, 'bigint']],
  descending: true,
});

export const byName = (table: string, parentColumn: string, parent: number): Listing => ({
  ...newestFirst(table, parentColumn, parent),
  orderBy: [[sql`name`, 'text']],
  descending: false,
});

export interface Page<Row> {
  edges: { cursor: string; node: Row }[];
  pageInfo: { hasNextPage: boolean; hasPreviousPage: boolean; startCursor: string | null; endCursor: string | null };
  totalCount(): Promise<number>;
}

export function pageSize(first: number | null | undefined, maxSize = MAX_PAGE_SIZE): number {
  const size = first ?? DEFAULT_PAGE_SIZE;
  if (size < 0) throw badInput(`first is ${size}. It cannot be negative.`);
  if (size > maxSize) throw limitExceeded(`first is ${size}. A page holds at most ${maxSize}.`);
  return size;
}

function readCursor(cursor: string, order: string, keys: SortKey[]): Sql[] {
  try {
    const [itsOrder, ...values]: unknown[] = JSON.parse(Buffer.from(cursor, 'base64url').toString());
    if (itsOrder === order && keys.every(([, type], at) => IS_VALID[type](values[at]))) {
      return keys.map(([, type], at) => sql`${String(values[at])}::text::${raw(type)}`);
    }
  } catch {
    // Reported below, like a cursor of another list.
  }
  throw badInput('after is not a cursor of this list in this order. Pass the endCursor of the page before.');
}

/** The clauses that give a list's order, and the rows after a cursor. */
export function pageClauses(args: PageArgs, listing: Listing) {
  const { from, orderBy, descending, variant } = listing;
  const size = pageSize(args.first, listing.maxSize);
  const keys = join(orderBy.map(([expression]) => expression));
  const identity = [from.text, listing.parent, keys.text, Boolean(descending), ...(variant ? [variant] : [])];
  const order = contentHash(identity).slice(0, 6);
  const cursor = args.after && readCursor(args.after, order, orderBy);
  const beyond = raw(descending ? '<' : '>');
  // The first key is bounded by itself too, so that its index serves when the others come from a join.
  const beyondCursor =
    cursor && sql`(${keys}) ${beyond} (${join(cursor)}) and ${orderBy[0]?.[0]} ${beyond}= ${cursor[0]}`;
  const sorting = join(orderBy.map(([expression]) => sql`${expression} ${raw(descending ? 'desc' : 'asc')}`));
  return { size, keys, order, beyondCursor, sorting };
}

/**
 * One page of a list. A cursor holds the sort keys of its row, so paging neither repeats nor skips
 * when rows come and go, even the cursor's own.
 */
export async function page<Row>({ batch }: Context, args: PageArgs, listing: Listing): Promise<Page<Row>> {
  const { select = sql`*`, from, where } = listing;
  const { size, keys, order, beyondCursor, sorting } = pageClauses(args, listing);
  const found = await batch<Row & { sortKeys: unknown[] }>(sql`
    select ${select}, json_build_array(${keys}) as sort_keys from ${from}
    where ${allOf(where, beyondCursor)}
    order by ${sorting}
    limit ${size + 1}`);
  const edges = found.slice(0, size).map((node) => ({
    node,
    cursor: Buffer.from(JSON.stringify([order, ...node.sortKeys])).toString('base64url'),
  }));
  return {
    edges,
    pageInfo: {
      hasNextPage: found.length > size,
      hasPreviousPage: Boolean(args.after),
      startCursor: edges[0]?.cursor ?? null,
      endCursor: edges.at(-1)?.cursor ?? null,
    },
    totalCount: async () =>
      listing.count ??
      (await batch<{ count: number }>(sql`select count(*)::int from ${from} where ${where}`))[0]?.count ??
      0,
  };
}

/** Whether a filter narrows its list. If it does not, a stored counter can give the total. */
export const hasConditions = (filter: object | null | undefined): boolean =>
  Object.values(filter ?? {}).some((condition) => condition != null);
