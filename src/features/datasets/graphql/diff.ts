import { allOf, sql } from '../../../db/sql.ts';
import { builder, loaderOptions } from '../../../graphql/builder.ts';
import { connectionOf, pageArgs } from '../../../graphql/connections.ts';
import { page } from '../../../graphql/paging.ts';
import { changedFields, type Diff, differences, ITEM_CHANGES, type ItemDifference } from '../diff.ts';
import { loadRevisions } from '../revisions.ts';
import { findVersion } from '../versions.ts';
import { Dataset } from './dataset.ts';
import { DatasetItem } from './item.ts';
import { DatasetVersion } from './version.ts';

const ItemChange = builder.enumType('ItemChange', {
  description: 'How an item differs between two versions. Archiving removes it, and restoring adds it.',
  values: ITEM_CHANGES,
});

const revision = ({ datasetId, position }: ItemDifference, since: number | null) => ({ datasetId, position, since });

const ItemDiff = builder.objectRef<ItemDifference>('ItemDiff').implement({
  description: 'An item that differs between two versions.',
  fields: (t) => {
    const side = (since: 'sinceBefore' | 'sinceAfter', description: string) =>
      t.loadable({
        type: DatasetItem,
        nullable: true,
        description,
        loaderOptions,
        load: (keys: ReturnType<typeof revision>[], { db }) => loadRevisions(db, keys),
        resolve: (difference) => revision(difference, difference[since]),
      });
    return {
      key: t.exposeString('key'),
      change: t.expose('change', { type: ItemChange }),
      before: side('sinceBefore', 'The item in the `from` version. Null if it was added.'),
      after: side('sinceAfter', 'The item in the `to` version. Null if it was removed.'),
      changedFields: t.loadableList({
        type: 'String',
        description: 'The names of the fields of DatasetItem that differ. Empty unless it was CHANGED.',
        loaderOptions,
        async load(keys: ItemDifference[], { db }) {
          const both = keys.flatMap((key) => [revision(key, key.sinceBefore), revision(key, key.sinceAfter)]);
          const items = await loadRevisions(db, both);
          return keys.map((_, at) => {
            const [before, after] = items.slice(2 * at, 2 * at + 2);
            return before && after ? changedFields(before, after) : [];
          });
        },
        resolve: (difference) => difference,
      }),
    };
  },
});

const ItemDiffConnection = connectionOf(ItemDiff, 'ItemDiff');

const DatasetDiff = builder.objectRef<Diff & Record<'added' | 'removed' | 'changed', number>>('DatasetDiff').implement({
  description: 'What differs between two versions of a dataset.',
  fields: (t) => ({
    from: t.expose('from', { type: DatasetVersion }),
    to: t.expose('to', { type: DatasetVersion }),
    added: t.exposeInt('added'),
    removed: t.exposeInt('removed'),
    changed: t.exposeInt('changed'),
    items: t.field({
      type: ItemDiffConnection,
      description: 'The items that differ, in the order they were first added.',
      args: { ...pageArgs(t.arg), change: t.arg({ type: ItemChange }) },
      resolve: (diff, { change, ...args }, context) =>
        page<ItemDifference>(context, args, {
          from: differences(diff),
          where: allOf(change && sql`change = ${change}`),
          parent: diff.from.datasetId,
          orderBy: [[sql`position`, 'int']],
        }),
    }),
  }),
});

builder.prismaObjectField(Dataset, 'diff', (t) =>
  t.field({
    type: DatasetDiff,
    description: 'What changed from one version to another.',
    args: { from: t.arg.int({ required: true }), to: t.arg.int({ description: 'The default is the latest version.' }) },
    async resolve(dataset, args, { db, batch }) {
      const [from, to] = await Promise.all([
        findVersion(db, dataset, args.from),
        findVersion(db, dataset, args.to ?? undefined),
      ]);
      const counts = await batch<{ change: string; count: number }>(
        sql`select change, count(*)::int from ${differences({ from, to })} group by change`,
      );
      const count = (change: string): number => counts.find((row) => row.change === change)?.count ?? 0;
      return { from, to, added: count('ADDED'), removed: count('REMOVED'), changed: count('CHANGED') };
    },
  }),
);
