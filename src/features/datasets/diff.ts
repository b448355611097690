import { canonicalJson } from '../../base/json.ts';
import type { DatasetVersion } from '../../db/client.ts';
import { type Sql, sql } from '../../db/sql.ts';
import { CONTENT_FIELDS, type Item, inVersion } from './revisions.ts';

export const ITEM_CHANGES = ['ADDED', 'REMOVED', 'CHANGED'] as const;

export interface Diff {
  from: DatasetVersion;
  to: DatasetVersion;
}

export interface ItemDifference {
  datasetId: number;
  position: number;
  key: string;
  change: (typeof ITEM_CHANGES)[number];
  sinceBefore: number | null;
  sinceAfter: number | null;
}

const onlyIn = (version: DatasetVersion, other: DatasetVersion): Sql => sql`(
  select dataset_id, position, key, since, content_hash from item_revision item
  where ${inVersion(version)} and not archived and not (${inVersion(other)}))`;

/** A table of ItemDifference rows. */
export const differences = ({ from, to }: Diff): Sql => sql`(
  select dataset_id, position, key, before.since as since_before, after.since as since_after,
         case when before.since is null then 'ADDED' when after.since is null then 'REMOVED' else 'CHANGED' end as change
  from ${onlyIn(from, to)} before full join ${onlyIn(to, from)} after using (dataset_id, position, key)
  where before.content_hash is distinct from after.content_hash) difference`;

export const changedFields = (before: Item, after: Item): string[] =>
  CONTENT_FIELDS.filter((field) => canonicalJson(before[field]) !== canonicalJson(after[field]));
