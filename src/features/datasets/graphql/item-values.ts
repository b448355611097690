// What lists of items are filtered by, and the values that a picker can offer.
import type { ArgBuilder } from '@pothos/core';
import { badInput } from '../../../base/errors.ts';
import { allOf, rows, type Sql, sql } from '../../../db/sql.ts';
import { searchFor } from '../../../db/text-search.ts';
import { builder, type InputFields } from '../../../graphql/builder.ts';
import { connectionOf, pageArgs } from '../../../graphql/connections.ts';
import type { Context } from '../../../graphql/context.ts';
import { type Page, type PageArgs, page } from '../../../graphql/paging.ts';
import { metadataField, namesOf } from '../item-filter.ts';

/** The input fields of an `ItemFilter`. `searched` says where its text is looked for. */
export function itemFilterFields(t: InputFields, searched: string) {
  return {
    search: t.string({ description: `A phrase of up to 1,000 characters, in any letter case, in ${searched}.` }),
    tag: t.string({ description: 'A tag that the item must have.' }),
    metadata: t.field({
      type: 'JSON',
      description:
        'Fields that the item\'s metadata must have, by name or dotted path, as in `{"topic": "billing"}`. Values are compared as text, and a list has each of its entries. Null asks for the items with no value.',
    }),
  };
}

export const ITEM_SEARCHED = 'the key, input, expected output, metadata or tags';

const ItemValueField = builder.enumType('ItemValueField', {
  description: 'What to list the values of.',
  values: {
    TAG: {},
    METADATA_KEY: {
      description: 'The metadata fields that hold plain values, and those one level down as dotted paths.',
    },
    METADATA: { description: 'The values of the metadata field named by `key`.' },
  },
});

type Value = { value: string; count: number };

const ItemValue = builder.objectRef<Value>('ItemValue').implement({
  description: 'A value that some items have.',
  fields: (t) => ({
    value: t.exposeString('value'),
    count: t.exposeInt('count', { description: 'How many items have it.' }),
  }),
});

export const ItemValueConnection = connectionOf(ItemValue, 'ItemValue');

export function itemValueArgs(arg: ArgBuilder<typeof builder.$inferSchemaTypes>) {
  return {
    field: arg({ type: ItemValueField, required: true }),
    key: arg.string({ description: 'Which metadata field, when the field is METADATA.' }),
    search: arg.string({ description: 'Only the values with this text, in any letter case.' }),
    ...pageArgs(arg),
  };
}

interface ValueArgs extends PageArgs {
  field: typeof ItemValueField.$inferType;
  key?: string | null;
  search?: string | null;
}

const METADATA_KEYS = sql`
  select distinct concat_ws('.', field.key, nested.key) as name from json_each(item.metadata) field
  left join json_each(case when json_typeof(field.value) = 'object' then field.value end) nested on true
  where exists (${namesOf(sql`coalesce(nested.value, field.value)`)})`;

function valuesOfItem({ field, key }: ValueArgs): Sql {
  if (field === 'METADATA') {
    if (!key) throw badInput('key is missing. Name the metadata field whose values to list.');
    return namesOf(metadataField(key));
  }
  if (key != null) throw badInput(`key is only for the field METADATA, not for ${field}.`);
  return field === 'TAG' ? sql`select distinct unnest(item.tags) as name` : METADATA_KEYS;
}

/** The values of the rows of `item_revision` that `items` selects, commonest first. */
export function pageOfValues(context: Context, args: ValueArgs, items: Sql, parent: number): Promise<Page<Value>> {
  const batch = <Row>(query: Sql) => context.heavyRead((db) => rows<Row>(db, query));
  return page<Value>({ ...context, batch }, args, {
    from: sql`(select held.name as value, count(*)::int from (${items}) item
               cross join lateral (${valuesOfItem(args)}) held group by 1) item_values`,
    where: allOf(searchFor(args.search)?.([sql`item_values.value`])),
    parent,
    orderBy: [
      [sql`-count`, 'int'],
      [sql`value collate "C"`, 'text'],
    ],
  });
}
