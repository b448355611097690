import DataLoader from 'dataloader';
import { canonicalJson } from '../base/json.ts';
import type { Db } from '../db/client.ts';
import { meteredRows, raw, recordSet, type Sql, sql } from '../db/sql.ts';
import { MAX_INT } from './global-id.ts';

/** Runs a query, in one statement with those of the same text that its sibling fields ask for. */
export type QueryBatcher = <Row>(query: Sql) => Promise<Row[]>;

/** Postgres takes 65,535 parameters a statement, and Prisma half of that. */
const MAX_PARAMETERS = 30_000;

/** Queries that differ only in integers, as those of sibling rows do in their ids. */
interface Family {
  query: Sql;
  members: { index: number; values: unknown[] }[];
}

const isInt = (value: unknown): boolean => Number.isSafeInteger(value);

function familiesOf(queries: readonly Sql[]): Family[] {
  const families = new Map<string, Family>();
  for (const [index, query] of queries.entries()) {
    const rest = canonicalJson(query.values.map((value) => (isInt(value) ? 0 : [value])));
    const family = families.get(rest) ?? { query, members: [] };
    family.members.push({ index, values: query.values });
    families.set(rest, family);
  }
  return [...families.values()];
}

/** One query that Postgres plans once and runs for each member. A UNION of 1,000 queries takes seconds to plan. */
function queryFor({ query, members }: Family): Sql {
  const varying = [...query.values.keys()].filter(
    (at) => isInt(query.values[at]) && members.some(({ values }) => values[at] !== query.values[at]),
  );
  const records = members.map(({ index, values }) =>
    Object.fromEntries([['batch_index', index], ...varying.map((at) => [`p${at}`, values[at]])]),
  );
  // Some functions take only the narrower type.
  const typeAt = (at: number): string =>
    members.some(({ values }) => Math.abs(values[at] as number) > MAX_INT) ? 'bigint' : 'int';
  const columns = ['batch_index int', ...varying.map((at) => `p${at} ${typeAt(at)}`)].join(', ');
  const shared = sql(
    query.strings,
    ...query.values.map((value, at) => (varying.includes(at) ? raw(`member.p${at}`) : value)),
  );
  // The offset keeps the planner from merging the query into a join, which could lose its order.
  return sql`select member.batch_index, q.* from ${recordSet(records, 'member', columns)}
             cross join lateral (select * from (${shared}) shared offset 0) q`;
}

/** A balanced tree, because Postgres recurses once for each level of a UNION. */
function union(queries: Sql[]): Sql {
  const [only] = queries;
  if (only && queries.length === 1) return only;
  const half = queries.length >> 1;
  return sql`(${union(queries.slice(0, half))}) union all (${union(queries.slice(half))})`;
}

export function createQueryBatcher(db: Db): QueryBatcher {
  const loaders = new Map<string, DataLoader<Sql, unknown[]>>();

  async function load(queries: readonly Sql[]): Promise<unknown[][]> {
    const grouped = queries.map((): unknown[] => []);
    const found = await meteredRows<{ batchIndex: number }>(db, union(familiesOf(queries).map(queryFor)));
    for (const row of found) grouped[row.batchIndex]?.push(row);
    return grouped;
  }

  return <Row>(query: Sql): Promise<Row[]> => {
    const maxBatchSize = Math.floor(MAX_PARAMETERS / (query.values.length + 1));
    // No cache: a subscription's context lives through many events.
    const loader = loaders.get(query.text) ?? new DataLoader(load, { cache: false, maxBatchSize });
    loaders.set(query.text, loader);
    return loader.load(query) as Promise<Row[]>;
  };
}
