import type { Db, Experiment } from '../../db/client.ts';
import { onlyRow, type Sql, sql } from '../../db/sql.ts';

export interface Sides {
  candidate: Experiment;
  baseline: Experiment;
}

export interface ItemOverlap {
  /** The positions of the items that both experiments cover, unchanged. */
  shared: Set<number>;
  changed: number;
  candidateOnly: number;
  baselineOnly: number;
}

/** A table of the items that both cover: `position`, the candidate's `since`, and whether their content is the `same`. */
export function itemsInBoth({ candidate, baseline }: Sides): Sql {
  const hashAt = (since: Sql): Sql => sql`(
    select content_hash from item_revision
    where (dataset_id, position, since) = ((select ${candidate.datasetId}::int), sides.position, ${since}))`;
  return sql`(
    select position, candidate as since,
           case when candidate = baseline then true else ${hashAt(sql`candidate`)} = ${hashAt(sql`baseline`)} end as same
    from (
      select position, max(since) filter (where experiment_id = ${candidate.id}) as candidate,
             max(since) filter (where experiment_id = ${baseline.id}) as baseline
      from experiment_item where experiment_id in (${candidate.id}, ${baseline.id}) group by position
    ) sides where candidate is not null and baseline is not null)`;
}

export async function loadOverlap(db: Db, sides: Sides): Promise<ItemOverlap> {
  const { shared, inBoth } = await onlyRow<{ shared: number[] | null; inBoth: number }>(
    db,
    sql`select json_agg(position) filter (where same) as shared, count(*)::int as in_both from ${itemsInBoth(sides)} items`,
  );
  return {
    shared: new Set(shared),
    changed: inBoth - (shared?.length ?? 0),
    candidateOnly: sides.candidate.itemCount - inBoth,
    baselineOnly: sides.baseline.itemCount - inBoth,
  };
}
