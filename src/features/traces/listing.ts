// Lists traces by a filter and in an order. What may be slow is a heavy read, which gives only ids.
import { badInput } from '../../base/errors.ts';
import type { Db, Trace } from '../../db/client.ts';
import { allOf, onlyRow, type Sql, sql } from '../../db/sql.ts';
import type { Context } from '../../graphql/context.ts';
import { type Listing, type Page, type PageArgs, page, pageClauses, type SortKey } from '../../graphql/paging.ts';
import { SCORES_OF_TRACE } from './current-scores.ts';
import { needsHeavyRead, type TraceConditions, tracesMatching, turnsMatching } from './filter.ts';
import { TraceSearch } from './search/matching.ts';

/** How many traces each round of a search may read, in either way. */
const BUDGETS = [500, 4_000, 32_000];
/** A page stays full, and knows of the next, even if traces are deleted after their ids were read. */
const SPARE_IDS = 20;

export interface TraceOrder {
  field: 'START_TIME' | 'DURATION' | 'COST' | 'SCORE';
  score?: string | null;
  direction: 'ASC' | 'DESC';
}

export interface TraceView {
  projectId: number;
  filter?: TraceConditions | null;
  orderBy?: TraceOrder | null;
  /** Keeps only the latest trace of each session, of those that meet the filter. */
  onePerSession?: boolean;
}

const LATEST_FIRST: TraceOrder = { field: 'START_TIME', direction: 'DESC' };

export const BY_START: SortKey[] = [
  [sql`start_time`, 'timestamptz'],
  [sql`id`, 'bigint'],
];

/** The view's order, and its conditions other than the search. */
function listingOf({ projectId, filter, orderBy, onePerSession }: TraceView): Listing {
  const { field, score, direction } = orderBy ?? LATEST_FIRST;
  if ((field === 'SCORE') !== (score != null))
    throw badInput('orderBy.score names the score to sort by. Give it when the field is SCORE, and only then.');
  const descending = direction === 'DESC';
  const where = (onePerSession ? turnsMatching : tracesMatching)(projectId, { ...filter, search: null });
  const listing = { select: sql`trace.*`, from: sql`trace`, where, parent: projectId, descending };
  if (field === 'START_TIME') return { ...listing, orderBy: BY_START };
  const figure = { DURATION: sql`duration_ms`, COST: sql`cost_usd`, SCORE: sql`scored.mean` }[field];
  const keys: SortKey[] = [
    [descending ? sql`(${figure} is not null)::int` : sql`(${figure} is null)::int`, 'int'],
    [sql`coalesce(${figure}, 0)`, 'float8'],
    [sql`id`, 'bigint'],
  ];
  if (score == null) return { ...listing, orderBy: keys };
  // A sum of floats depends on the order of its rows, and a cursor must find the same mean again.
  const from = sql`trace cross join lateral (
    select avg(value::numeric)::float8 as mean from ${SCORES_OF_TRACE} where name = ${score}) scored`;
  return { ...listing, from, orderBy: keys, variant: score };
}

/** The inner table has the name `trace` too, so that the same conditions apply to it. */
const isLatestOfSession = (conditions: Sql): Sql =>
  sql`trace.id = (
    select latest.id from (select trace.session_id) own cross join lateral (
      select id from trace where trace.session_id = own.session_id and ${conditions} order by start_time desc, id desc limit 1) latest)`;

async function idsOf(db: Db, query: Sql): Promise<number[]> {
  return (await onlyRow<{ ids: number[] }>(db, sql`select to_json(array(${query})) as ids`)).ids;
}

/** The traces that a search finds, as a condition, unless they are more than `most`. */
async function amongFound(db: Db, lookup: Sql, most: number): Promise<Sql | undefined> {
  const ids = await idsOf(db, sql`select id from (${lookup}) found limit ${most + 1}`);
  // As a subquery the list is taken to be short, so the planner reads these traces rather than walk the index of time.
  return ids.length > most ? undefined : sql`trace.id = any ((select ${ids}::bigint[])::bigint[])`;
}

const searchOf = ({ projectId, filter }: TraceView): TraceSearch | undefined =>
  filter?.search ? new TraceSearch(projectId, filter.search) : undefined;

/**
 * The ids of the view's first `count` traces after a cursor.
 *
 * A common word is found soonest by checking the traces in order, and a rare one by looking it up. Postgres cannot tell
 * which a word is, and the wrong way reads the whole project. So the two take turns, each with a growing budget.
 */
export async function findTraceIds(db: Db, view: TraceView, count: number, after?: string | null): Promise<number[]> {
  const listing = listingOf(view);
  const { beyondCursor, sorting } = pageClauses({ after }, listing);
  const search = searchOf(view);
  const inOrder = (columns: Sql, condition: Sql, limit: number): Sql =>
    sql`select ${columns} from ${listing.from} where ${allOf(listing.where, beyondCursor, condition)} order by ${sorting} limit ${limit}`;
  const ofSession = view.onePerSession && sql`trace.session_id is not null`;
  const isKept = view.onePerSession && isLatestOfSession(allOf(listing.where, search?.check));
  const first = (condition?: Sql) => idsOf(db, inOrder(sql`trace.id`, allOf(ofSession, condition, isKept), count));
  if (!search) return first();

  const followsIndex = listing.orderBy === BY_START;
  let lookup: Sql | undefined;
  for (const budget of BUDGETS) {
    if (followsIndex && budget > count) {
      const walk = inOrder(sql`trace.id, ${allOf(search.check, isKept)} as matches`, allOf(ofSession), budget);
      const { read, ids } = await onlyRow<{ read: number; ids: number[] | null }>(
        db,
        sql`select count(*)::int as read, json_agg(id) filter (where matches) as ids from (${walk}) walked`,
      );
      if (read < budget || (ids?.length ?? 0) >= count) return ids?.slice(0, count) ?? [];
    }
    lookup ??= await search.lookup(db);
    const found = await amongFound(db, lookup, budget);
    if (found) return first(found);
  }
  return first(search.condition);
}

async function countOf(db: Db, view: TraceView): Promise<number> {
  const search = searchOf(view);
  const found = search && ((await amongFound(db, await search.lookup(db), Math.max(...BUDGETS))) ?? search.condition);
  const counted = view.onePerSession ? sql`distinct session_id` : sql`*`;
  const where = allOf(listingOf(view).where, found);
  return (await onlyRow<{ count: number }>(db, sql`select count(${counted})::int from trace where ${where}`)).count;
}

export async function pageOfTraces(context: Context, args: PageArgs, view: TraceView): Promise<Page<Trace>> {
  const listing = listingOf(view);
  const isLight = listing.orderBy === BY_START && !view.onePerSession && !needsHeavyRead(view.filter);
  if (isLight) return page(context, args, listing);
  const { size } = pageClauses(args, listing);
  const ids = await context.heavyRead((db) => findTraceIds(db, view, size + 1 + SPARE_IDS, args.after));
  const found = await page<Trace>(context, args, { ...listing, where: sql`trace.id = any (${ids}::bigint[])` });
  return { ...found, totalCount: () => context.heavyRead((db) => countOf(db, view)) };
}
