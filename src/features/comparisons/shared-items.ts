import type { Db, Experiment } from '../../db/client.ts';
import { onlyRow, rows, type Sql, sql } from '../../db/sql.ts';
import { inVersion } from '../datasets/revisions.ts';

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
  /** The positions of those that only the baseline covers, unless the candidate's dataset version has archived them. */
  leftOut: Set<number>;
}

/** A table of the items that both cover: `position`, the candidate's `since`, and whether their content is the `same`. */
export function itemsInBoth({
  candidate,
  baseline,
}: {
  candidate: Pick<Experiment, 'id' | 'datasetId'>;
  baseline: Pick<Experiment, 'id'>;
}): Sql {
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

/** A condition on `position`. Without positions, every item meets it. */
export const amongItems = (positions?: number[]): Sql =>
  positions ? sql`position = any (${positions}::int[])` : sql`true`;

async function loadLeftOut(db: Db, { candidate, baseline }: Sides): Promise<number[]> {
  const version = { datasetId: candidate.datasetId, number: candidate.datasetVersionNumber };
  const items = await rows<{ position: number }>(
    db,
    sql`select position from experiment_item where experiment_id = ${baseline.id}
        except select position from experiment_item where experiment_id = ${candidate.id}
        except select position from item_revision item where archived and ${inVersion(version)}`,
  );
  return items.map(({ position }) => position);
}

export async function loadOverlap(db: Db, sides: Sides): Promise<ItemOverlap> {
  const { shared, inBoth } = await onlyRow<{ shared: number[] | null; inBoth: number }>(
    db,
    sql`select json_agg(position) filter (where same) as shared, count(*)::int as in_both from ${itemsInBoth(sides)} items`,
  );
  const baselineOnly = sides.baseline.itemCount - inBoth;
  return {
    shared: new Set(shared),
    changed: inBoth - (shared?.length ?? 0),
    candidateOnly: sides.candidate.itemCount - inBoth,
    baselineOnly,
    leftOut: new Set(baselineOnly > 0 ? await loadLeftOut(db, sides) : []),
  };
}
