import DataLoader from 'dataloader';
import type { Db } from '../db/client.ts';
import { raw, rows, type Sql, sql } from '../db/sql.ts';

/** Runs a query, in one statement with those of the same text that its sibling fields ask for. */
export type QueryBatcher = <Row>(query: Sql) => Promise<Row[]>;

/** Postgres takes 65,535 parameters a statement, and Prisma half of that. */
const MAX_PARAMETERS = 30_000;

/** A balanced tree, because Postgres recurses once for each level of a UNION. */
function union(queries: readonly Sql[], offset: number): Sql {
  const [only] = queries;
  if (only && queries.length === 1) return sql`select ${raw(String(offset))} as batch_index, q.* from (${only}) q`;
  const half = queries.length >> 1;
  return sql`(${union(queries.slice(0, half), offset)}) union all (${union(queries.slice(half), offset + half)})`;
}

export function createQueryBatcher(db: Db): QueryBatcher {
  const loaders = new Map<string, DataLoader<Sql, unknown[]>>();

  async function load(queries: readonly Sql[]): Promise<unknown[][]> {
    const grouped = queries.map((): unknown[] => []);
    for (const row of await rows<{ batchIndex: number }>(db, union(queries, 0))) grouped[row.batchIndex]?.push(row);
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
