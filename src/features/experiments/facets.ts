import { badInput } from '../../base/errors.ts';
import { canonicalJson, type Json } from '../../base/json.ts';
import { quoted } from '../../base/words.ts';
import type { Db, Experiment } from '../../db/client.ts';
import { onlyRow, sql } from '../../db/sql.ts';
import { joinItem } from './outputs.ts';

export const MAX_GROUPS = 50;
export const NO_GROUP = '(none)';

/** What each covered item holds under one name, by position. Items that hold nothing there are absent. */
export type Facet = Map<number, Json>;

/** `by` is "tags", or a field of the item's metadata: its name in any case, or a dotted path, with or without "metadata.". */
export async function loadFacet(db: Db, { id, datasetId }: Experiment, by: string): Promise<Facet> {
  const field = by.replace(/^metadata\./, '');
  const value =
    by === 'tags'
      ? sql`to_json(item.tags)`
      : sql`coalesce(item.metadata -> ${field}::text, item.metadata #> ${field.split('.')}::text[],
                     (select value from json_each(item.metadata) where lower(key) = lower(${field}) limit 1))`;
  const { entries } = await onlyRow<{ entries: [number, Json][] | null }>(
    db,
    sql`select json_agg(json_build_array(covered.position, ${value})) as entries
        from experiment_item covered ${joinItem(datasetId)} where experiment_id = ${id}`,
  );
  return new Map(entries?.filter(([, held]) => namesIn(held).length > 0));
}

/** A list puts an item in several groups; an object or empty text, in none. */
function namesIn(value: Json | undefined): string[] {
  const names = [value]
    .flat()
    .flatMap((entry) => (entry == null || typeof entry === 'object' ? [] : [String(entry).trim()]));
  return [...new Set(names.filter(Boolean))];
}

/** The entries of each group, by name, with those in no group last. */
export function groupBy<Entry>(
  entries: Entry[],
  positionOf: (entry: Entry) => number,
  facet: Facet,
): Map<string, Entry[]> {
  const groups = new Map<string, Entry[]>();
  for (const entry of entries) {
    const names = namesIn(facet.get(positionOf(entry)));
    for (const name of names.length > 0 ? names : [NO_GROUP])
      groups.get(name)?.push(entry) ?? groups.set(name, [entry]);
  }
  const last = (name: string): number => Number(name === NO_GROUP);
  return new Map([...groups].sort(([a], [b]) => last(a) - last(b) || a.localeCompare(b, 'en', { numeric: true })));
}

export async function loadGroupFacet(db: Db, experiment: Experiment, by: string): Promise<Facet> {
  const facet = await loadFacet(db, experiment, by);
  const count = new Set([...facet.values()].flatMap(namesIn)).size;
  if (count <= MAX_GROUPS) return facet;
  throw badInput(
    `${quoted(by)} makes ${count} groups, and at most ${MAX_GROUPS} can be shown. Group by a field with fewer values.`,
  );
}

/** Numbers the clusters of items that share a value. An item without one is a cluster by itself. */
export function clusterNumbers(facet: Facet): (position: number) => number {
  const numbers = new Map<string, number>();
  return (position) => {
    const value = facet.get(position);
    if (value === undefined) return -position;
    const name = canonicalJson(namesIn(value).sort());
    return numbers.get(name) ?? (numbers.set(name, numbers.size).get(name) as number);
  };
}

/** The positions of the items whose field `by` says yes, or that have `by` as a tag. */
export async function loadFlagged(db: Db, experiment: Experiment, by: string): Promise<Set<number>> {
  const having = async (field: string, says: (name: string) => boolean): Promise<number[]> =>
    [...(await loadFacet(db, experiment, field))].flatMap(([position, value]) =>
      namesIn(value).some(says) ? [position] : [],
    );
  return new Set([
    ...(await having(by, (name) => /^(true|yes|y|x|1)$/i.test(name))),
    ...(await having('tags', (name) => name.toLowerCase() === by.toLowerCase())),
  ]);
}
