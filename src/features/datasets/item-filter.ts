// Conditions on the row of `item_revision` that is known as `item`.
import { badInput } from '../../base/errors.ts';
import { checkObject, isObject, type Json } from '../../base/json.ts';
import { allOf, containing, type Sql, sql } from '../../db/sql.ts';
import { searchFor } from '../../db/text-search.ts';

const MAX_METADATA_CONDITIONS = 50;

/** What every list of items, or of things that belong to items, can be narrowed by. */
export type ItemFilter = { search?: string | null; tag?: string | null; metadata?: Json };

/** A field of the metadata, by its name in any case or by a dotted path. */
export const metadataField = (field: string): Sql => sql`
  coalesce(item.metadata -> ${field}::text, item.metadata #> ${field.split('.')}::text[],
           (select value from json_each(item.metadata) where lower(key) = lower(${field}) limit 1))`;

/** A query of the `name`s that a JSON value goes by. A list has those of its entries; an object or empty text has none. */
export const namesOf = (value: Sql): Sql => sql`
  select distinct btrim(entry #>> '{}', e' \\t\\r\\n') as name from jsonb_path_query((${value})::jsonb, 'lax $[*]') entry
  where jsonb_typeof(entry) in ('string', 'number', 'boolean') and btrim(entry #>> '{}', e' \\t\\r\\n') <> ''`;

/** Plain values are compared as text, so that a group's name or a picker's value finds its items. */
function fieldHolds(field: string, wanted: Json): Sql {
  const value = metadataField(field);
  if (isObject(wanted))
    return sql`jsonb_path_query_array((${value})::jsonb, 'lax $[*]') @> ${JSON.stringify([wanted])}::jsonb`;
  if (Array.isArray(wanted)) throw badInput(`filter.metadata.${field} has a list inside a list. Give plain values.`);
  const name = String(wanted ?? '').trim();
  return name ? sql`${name} in (${namesOf(value)})` : sql`not exists (${namesOf(value)})`;
}

/** The filter's conditions on tags and metadata. Each list has its own places to search. */
export function itemTraits({ tag, metadata }: ItemFilter): Sql {
  const conditions = Object.entries(checkObject(metadata, 'filter.metadata') ?? {}).flatMap(([field, wanted]) =>
    (Array.isArray(wanted) ? wanted : [wanted]).map((entry) => fieldHolds(field, entry)),
  );
  if (conditions.length > MAX_METADATA_CONDITIONS)
    throw badInput(`filter.metadata has ${conditions.length} values, and the limit is ${MAX_METADATA_CONDITIONS}.`);
  return allOf(tag != null && sql`${tag} = any (item.tags)`, ...conditions);
}

/** For a filter that goes into a link: a bad one is refused now, and not when the link is followed. */
export function checkedFilter<Filter extends ItemFilter>(filter: Filter | null | undefined): Partial<Filter> {
  itemsMatching(filter ?? {});
  return filter ?? {};
}

export const ITEM_TEXTS = [sql`item.key`, sql`item.input`, sql`item.expected_output`];

/** Marks a search for JSON as it is written, such as "topic":"billing". */
const JSON_PUNCTUATION = /"\s*[:,\]}]|[:,[{]\s*"/;

function itemsHolding(text: string | null | undefined): Sql | undefined {
  const asRead = searchFor(text)?.([...ITEM_TEXTS, sql`item.metadata`, sql`item.tags`], { names: true });
  if (!asRead || !text || !JSON_PUNCTUATION.test(text)) return asRead;
  const written = sql`concat_ws(' ', item.key, item.input #>> '{}', item.expected_output #>> '{}', item.metadata)`;
  return sql`${written} ilike ${containing(text)} or ${asRead}`;
}

/** For a list of the items themselves. */
export const itemsMatching = (filter: ItemFilter): Sql => allOf(itemTraits(filter), itemsHolding(filter.search));

export type VersionItemFilter = ItemFilter & { archived?: boolean | null };

export const versionItemsMatching = (filter: VersionItemFilter): Sql =>
  allOf(sql`item.archived = ${filter.archived ?? false}`, itemsMatching(filter));
