import { allOf, sql } from '../../../db/sql.ts';
import { builder, loaderOptions } from '../../../graphql/builder.ts';
import { pageArgs } from '../../../graphql/connections.ts';
import { Download, FileFormat } from '../../../graphql/file-types.ts';
import { page } from '../../../graphql/paging.ts';
import { SortDirection } from '../../../graphql/values.ts';
import { itemsFile } from '../export-items.ts';
import { checkedFilter, versionItemsMatching } from '../item-filter.ts';
import { itemOrder } from '../item-order.ts';
import { findByKeys, type Item, inVersion } from '../revisions.ts';
import { DatasetItem, DatasetItemConnection } from './item.ts';
import { ITEM_SEARCHED, ItemValueConnection, itemFilterFields, itemValueArgs, pageOfValues } from './item-values.ts';

const DatasetItemFilter = builder.inputType('DatasetItemFilter', {
  description: 'An item must meet every condition that is given.',
  fields: (t) => ({
    archived: t.boolean({ description: 'True lists the archived items instead of the active ones.' }),
    ...itemFilterFields(t, ITEM_SEARCHED),
  }),
});

const DatasetItemSortField = builder.enumType('DatasetItemSortField', {
  description: 'What items are sorted by. A text counts by its first 200 characters, in any letter case.',
  values: {
    POSITION: { description: 'The order in which they were first added.' },
    KEY: {},
    INPUT: {},
    EXPECTED_OUTPUT: {},
    TAGS: {},
  },
});

const DatasetItemOrder = builder.inputType('DatasetItemOrder', {
  description: 'The order of a list of items.',
  fields: (t) => ({
    field: t.field({ type: DatasetItemSortField, required: true }),
    direction: t.field({ type: SortDirection, required: true, defaultValue: 'ASC' }),
  }),
});

export const DatasetVersion = builder.prismaObject('DatasetVersion', {
  description: 'A dataset at one point of its history.',
  fields: (t) => ({
    dataset: t.relation('dataset'),
    number: t.exposeInt('number', { description: 'Versions are numbered from 1.' }),
    frozen: t.boolean({
      description: 'A version freezes when an experiment is created on it. The next change then forks a new one.',
      resolve: ({ frozenAt }) => frozenAt !== null,
    }),
    itemCount: t.exposeInt('itemCount', { description: 'How many items are active, that is, not archived.' }),
    createdAt: t.expose('createdAt', { type: 'DateTime' }),
    item: t.loadable({
      type: DatasetItem,
      nullable: true,
      description: 'The item with this key, archived or not.',
      args: { key: t.arg.string({ required: true }) },
      loaderOptions,
      load: (keys: { datasetId: number; number: number; key: string }[], { db }) => findByKeys(db, keys),
      resolve: ({ datasetId, number }, { key }) => ({ datasetId, number, key }),
    }),
    items: t.field({
      type: DatasetItemConnection,
      description: 'Active items, by default in the order they were first added.',
      args: {
        ...pageArgs(t.arg),
        filter: t.arg({ type: DatasetItemFilter }),
        orderBy: t.arg({ type: DatasetItemOrder }),
      },
      resolve: (version, { filter, orderBy, ...args }, context) =>
        page<Item>(context, args, {
          from: sql`item_revision item`,
          where: allOf(inVersion(version), versionItemsMatching(filter ?? {})),
          parent: version.datasetId,
          ...itemOrder(orderBy),
          count: filter ? undefined : version.itemCount,
        }),
    }),
    itemValues: t.field({
      type: ItemValueConnection,
      description: 'The tags, metadata fields or metadata values of its active items, commonest first.',
      args: itemValueArgs(t.arg),
      resolve(version, args, context) {
        const items = sql`select * from item_revision item where ${inVersion(version)} and not archived`;
        return pageOfValues(context, args, items, version.datasetId);
      },
    }),
    exportItems: t.field({
      type: Download,
      description: 'What `items` lists, as a file. Importing it gives the same items.',
      args: {
        format: t.arg({ type: FileFormat, required: true }),
        filter: t.arg({ type: DatasetItemFilter }),
        orderBy: t.arg({ type: DatasetItemOrder }),
      },
      select: { dataset: true },
      resolve({ dataset, datasetId, number }, { format, filter, orderBy }, { links }) {
        const params = { datasetId, number, format, filter: checkedFilter(filter), order: orderBy };
        return itemsFile.link(links, `${dataset.name}-v${number}`, params);
      },
    }),
  }),
});
