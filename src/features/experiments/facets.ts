import { badInput } from '../../base/errors.ts';
import { canonicalJson, type Json } from '../../base/json.ts';
import { didYouMean } from '../../base/suggest.ts';
import { counted, quoted } from '../../base/words.ts';
import type { Db, Experiment } from '../../db/client.ts';
import { onlyRow, rows, type Sql, sql } from '../../db/sql.ts';
import { metadataField } from '../datasets/item-filter.ts';
import { inVersion } from '../datasets/revisions.ts';
import { joinItem } from './outputs.ts';

const MAX_GROUPS = 10_000;
const NO_GROUP = '(none)';

const NAME_ORDER = new Intl.Collator('en', { numeric: true });

/** What each covered item holds under one name, by position. Items that hold nothing there are absent. */
export type Facet = Map<number, Json>;

export interface FacetItem {
  position: number;
  weight: number;
  value: Json;
}

export const coveredItems = ({ id, datasetId }: Experiment): Sql =>
  sql`experiment_item covered ${joinItem(datasetId)} where experiment_id = ${id}`;

/** `by` is "tags", or a field of the item's metadata: its name in any case, or a dotted path, with or without "metadata.". */
export const facetValue = (by: string): Sql =>
  by === 'tags' ? sql`to_json(item.tags)` : metadataField(by.replace(/^metadata\./, ''));

async function loadValues(db: Db, items: Sql, by: string): Promise<FacetItem[]> {
  const value = facetValue(by);
  const { entries } = await onlyRow<{ entries: [number, number, Json][] | null }>(
    db,
    sql`select json_agg(json_build_array(item.position, item.weight, ${value})) as entries from ${items}`,
  );
  return (entries ?? []).map(([position, weight, held]) => ({ position, weight, value: held }));
}

export const loadCoveredValues = (db: Db, experiment: Experiment, by: string): Promise<FacetItem[]> =>
  loadValues(db, coveredItems(experiment), by);

/** The values of all the items in an experiment's version of the dataset, whether it covers them or not. */
export function loadVersionValues(db: Db, experiment: Experiment, by: string): Promise<FacetItem[]> {
  const version = { datasetId: experiment.datasetId, number: experiment.datasetVersionNumber };
  return loadValues(db, sql`item_revision item where ${inVersion(version)} and not archived`, by);
}

const facetOf = (items: FacetItem[]): Facet =>
  new Map(items.filter(({ value }) => namesIn(value).length > 0).map(({ position, value }) => [position, value]));

export async function loadFacet(db: Db, experiment: Experiment, by: string): Promise<Facet> {
  return facetOf(await loadCoveredValues(db, experiment, by));
}

/** For a `by` that no item has: the nearest field that some do have, or else the commonest ones. */
export async function suggestFieldAmong(db: Db, items: Sql, by: string): Promise<string> {
  const fields = await rows<{ path: string }>(
    db,
    sql`select concat_ws('.', field.key, nested.key) as path
        from (select item.metadata from ${items}) items
        cross join json_each(metadata) field
        left join json_each(case when json_typeof(field.value) = 'object' then field.value end) nested on true
        where json_typeof(coalesce(nested.value, field.value)) not in ('object', 'null')
        group by 1 order by count(*) desc, 1 limit 1000`,
  );
  const typed = by.replace(/^metadata\./, '');
  const paths = fields.map(({ path }) => path).filter((path) => path !== typed);
  const commonest = paths.slice(0, 10).map((path) => quoted(path));
  return (
    didYouMean(typed, by === 'tags' ? paths : [...paths, 'tags']) ||
    (paths.length > 0 ? ` The items have: ${commonest.join(', ')}.` : '')
  );
}

export const suggestField = (db: Db, experiment: Experiment, by: string): Promise<string> =>
  suggestFieldAmong(db, coveredItems(experiment), by);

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
  return new Map([...groups].sort(([a], [b]) => last(a) - last(b) || NAME_ORDER.compare(a, b)));
}

export const groupItems = (items: FacetItem[]): Map<string, FacetItem[]> =>
  groupBy(items, ({ position }) => position, facetOf(items));

export async function loadGroupFacet(db: Db, experiment: Experiment, by: string): Promise<Facet> {
  const facet = await loadFacet(db, experiment, by);
  const count = new Set([...facet.values()].flatMap(namesIn)).size;
  if (count <= MAX_GROUPS) return facet;
  throw badInput(
    `${quoted(by)} makes ${counted(count, 'group')}, and the limit is ${counted(MAX_GROUPS, 'group')}. Group by a field with fewer values.`,
  );
}

/** The same, but a metadata field that no item has is an error. */
export async function loadKnownGroupFacet(db: Db, experiment: Experiment, by: string): Promise<Facet> {
  const facet = await loadGroupFacet(db, experiment, by);
  if (facet.size > 0 || by === 'tags' || experiment.itemCount === 0) return facet;
  throw badInput(`by: no item has the metadata field ${quoted(by)}.${await suggestField(db, experiment, by)}`);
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
