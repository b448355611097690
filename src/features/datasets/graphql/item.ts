import { sql } from '../../../db/sql.ts';
import { builder } from '../../../graphql/builder.ts';
import { connectionOf, pageArgs } from '../../../graphql/connections.ts';
import { page } from '../../../graphql/paging.ts';
import type { Item } from '../revisions.ts';

export const DatasetItem = builder.objectRef<Item>('DatasetItem');
export const DatasetItemConnection = connectionOf(DatasetItem, 'DatasetItem');

DatasetItem.implement({
  description: 'A test case, as it stands in one version of its dataset.',
  fields: (t) => ({
    key: t.exposeString('key', {
      description: "The caller's own id for the case. It stays the same in every version.",
    }),
    input: t.expose('input', { type: 'JSON', nullable: true }),
    expectedOutput: t.expose('expectedOutput', { type: 'JSON', nullable: true }),
    context: t.expose('context', {
      type: 'JSON',
      nullable: true,
      description: 'Background that comes with the input.',
    }),
    metadata: t.expose('metadata', {
      type: 'JSON',
      nullable: true,
      description: 'An object, or null when it has none.',
    }),
    tags: t.exposeStringList('tags'),
    weight: t.exposeFloat('weight', { description: 'How much the item counts in a mean. The default is 1.' }),
    evalType: t.exposeString('evalType', {
      nullable: true,
      description: 'The kind of evaluator that should score this item.',
    }),
    sourceTraceId: t.string({
      nullable: true,
      description: 'The trace that it was taken from.',
      resolve: ({ source }) => source?.traceId,
    }),
    sourceSpanId: t.string({ nullable: true, resolve: ({ source }) => source?.spanId }),
    archived: t.exposeBoolean('archived', { description: 'Archived items are left out of new experiments.' }),
    contentHash: t.exposeString('contentHash', { description: 'Changes whenever its content does.' }),
    sinceVersion: t.exposeInt('since', {
      description: 'The dataset version in which this revision of the item was written.',
    }),
    updatedAt: t.expose('createdAt', { type: 'DateTime', description: 'When this revision of the item was written.' }),
    revisions: t.field({
      type: DatasetItemConnection,
      description: 'Every revision of this item, newest first.',
      args: pageArgs(t.arg),
      resolve: ({ datasetId, position }, args, context) =>
        page<Item>(context, args, {
          from: sql`item_revision`,
          where: sql`dataset_id = ${datasetId} and position = ${position}`,
          parent: position,
          orderBy: [[sql`since`, 'int']],
          descending: true,
        }),
    }),
  }),
});
