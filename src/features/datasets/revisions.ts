import type { Json, JsonObject } from '../../base/json.ts';
import type { Db, ItemRevision } from '../../db/client.ts';
import { inSizedBatches } from '../../db/sized-batches.ts';
import { execute, meteredRows, raw, recordSet, rowForEach, type Sql, sql } from '../../db/sql.ts';
import { MAX_INT } from '../../graphql/global-id.ts';
import type { ItemSource } from './item-draft.ts';

/** The `until` of a revision that nothing has replaced. */
const OPEN = MAX_INT;

export type Item = Omit<ItemRevision, 'input' | 'expectedOutput' | 'context' | 'metadata' | 'source'> & {
  source: ItemSource | null;
  input: Json;
  expectedOutput: Json;
  context: Json;
  metadata: JsonObject | null;
};
export type RevisionKey = Pick<Item, 'datasetId' | 'position' | 'since'>;
export type NewRevision = Omit<Item, 'datasetId' | 'since' | 'until' | 'createdAt'>;
type VersionKey = { datasetId: number; number: number };

const REVISION_KEY_COLUMNS = '"datasetId" int, position int, since int';
export const CONTENT_FIELDS = ['input', 'expectedOutput', 'context', 'metadata', 'tags', 'weight', 'evalType'] as const;

/** Picks the rows of `item_revision`, known as `alias`, that make up a version, archived ones included. */
export function inVersion({ datasetId, number }: VersionKey, alias = 'item'): Sql {
  const item = raw(alias);
  return sql`${item}.dataset_id = ${datasetId} and ${item}.since <= ${number} and ${item}.until > ${number}`;
}

/** A key whose `since` is null finds nothing. */
export function loadRevisions(
  db: Db,
  keys: (Omit<RevisionKey, 'since'> & { since: number | null })[],
): Promise<(Item | null)[]> {
  return rowForEach(
    db,
    keys,
    REVISION_KEY_COLUMNS,
    sql`select * from item_revision where (dataset_id, position, since) = (k."datasetId", k.position, k.since)`,
  );
}

/** The given columns of the revision that each key has in a version. */
export function findByKeys<Row = Item>(
  db: Db,
  keys: (VersionKey & { key: string })[],
  columns: Sql = sql`*`,
): Promise<(Row | null)[]> {
  return rowForEach(
    db,
    keys,
    '"datasetId" int, number int, key text',
    sql`select ${columns} from item_revision
        where dataset_id = k."datasetId" and key = k.key and since <= k.number and until > k.number`,
  );
}

/** The items of a version that meet a condition on `item`, in order. */
export function itemsWhere(db: Db, version: VersionKey, condition: Sql): AsyncGenerator<Item[]> {
  return inSizedBatches<Item>(db, 1_000, (from, last, size) =>
    meteredRows(
      from,
      sql`select * from item_revision item
          where ${inVersion(version)} and ${condition} and position > ${last?.position ?? 0}
          order by position limit ${size}`,
    ),
  );
}

export const activeItems = (db: Db, version: VersionKey): AsyncGenerator<Item[]> =>
  itemsWhere(db, version, sql`not archived`);

/** Ends revisions at a version. One that began in that version is deleted, since nothing can refer to it yet. */
export async function closeRevisions(tx: Db, keys: RevisionKey[], version: number): Promise<void> {
  if (keys.length === 0) return;
  // Rows are picked by their address, because a join here turns quadratic when the planner's statistics predate the rows.
  const addresses = sql`array(
    select (select ctid from item_revision where (dataset_id, position, since) = (k."datasetId", k.position, k.since))
    from ${recordSet(keys, 'k', REVISION_KEY_COLUMNS)})`;
  await tx.$executeRaw`
    with chosen as (select ${addresses} as addresses),
      dropped as (delete from item_revision where ctid = any ((select addresses from chosen)::tid[]) and since = ${version})
    update item_revision set until = ${version}
    where ctid = any ((select addresses from chosen)::tid[]) and since < ${version}`;
}

export async function insertRevisions(
  tx: Db,
  { datasetId, number }: VersionKey,
  revisions: NewRevision[],
): Promise<void> {
  if (revisions.length === 0) return;
  const columns = `position int, key text, archived bool, input json, "expectedOutput" json, context json, metadata json,
    tags text[], weight float8, "evalType" text, "contentHash" text, source json`;
  await execute(
    tx,
    sql`
    insert into item_revision (dataset_id, since, until, position, key, archived, input, expected_output, context,
                               metadata, tags, weight, eval_type, content_hash, source)
    select ${datasetId}, ${number}, ${OPEN}, r.* from ${recordSet(revisions, 'r', columns)}`,
  );
}

/** A scalar subquery: the position that goes with a key in every version. */
export const positionOfKey = (datasetId: number | Sql, key: string): Sql =>
  sql`(select position from item_revision where dataset_id = (select ${datasetId}::int) and key = ${key} limit 1)`;
