import type { Problems } from '../../base/errors.ts';
import type { GlobalId } from '../../base/global-id.ts';
import type { Dataset as DatasetRow, Db, LiveInteraction as InteractionRow } from '../../db/client.ts';
import { type Batches, raw, sql } from '../../db/sql.ts';
import { checkBatch, placed } from '../../graphql/batch-input.ts';
import { builder, type InputFields } from '../../graphql/builder.ts';
import type { Context } from '../../graphql/context.ts';
import { idOf } from '../../graphql/global-id.ts';
import { DatasetChange, writeFields } from '../datasets/graphql/changes.ts';
import { Dataset } from '../datasets/graphql/dataset.ts';
import { DatasetItem } from '../datasets/graphql/item.ts';
import type { ItemDraft } from '../datasets/item-draft.ts';
import { logItems } from '../datasets/log-items.ts';
import type { DatasetChange as Change, WriteOptions } from '../datasets/versions.ts';
import { upsertItems } from '../datasets/write-items.ts';
import { LiveInteraction } from '../live/graphql/interaction.ts';
import { fromDataset, fromInteractions, fromTraces } from './promotions.ts';

const targetFields = (t: InputFields) => ({
  ...writeFields(t),
  keepExisting: t.boolean({
    description: 'Skips items that were promoted before, so that later edits and archiving are kept.',
  }),
});

const promotionFields = (t: InputFields) => ({
  expectedOutput: t.field({ type: 'JSON', description: 'Give either this, which may be null, or `useAnswer`.' }),
  useAnswer: t.boolean({ description: 'Makes the production answer the expected one.' }),
  expectedDocIds: t.stringList(),
  key: t.string({ description: "The default is made from the source's id." }),
  input: t.field({
    type: 'JSON',
    description: "Replaces the source's input, for example when that holds personal data.",
  }),
  metadata: t.field({ type: 'JSON', description: 'It must be a JSON object.' }),
  tags: t.stringList(),
});

const PromotionInput = builder.inputType('PromotionInput', {
  description: 'A live interaction, and what should have been answered.',
  fields: (t) => ({ liveInteractionId: t.globalID({ for: LiveInteraction, required: true }), ...promotionFields(t) }),
});

const TracePromotionInput = builder.inputType('TracePromotionInput', {
  description: 'A trace or one of its spans, and what should have been answered.',
  fields: (t) => ({
    traceId: t.string({ required: true, description: "The trace's id, in hexadecimal." }),
    spanId: t.string(),
    ...promotionFields(t),
  }),
});

const PromoteLiveInteractionsInput = builder.inputType('PromoteLiveInteractionsInput', {
  description: 'Up to 5,000 interactions for one dataset.',
  fields: (t) => ({ ...targetFields(t), promotions: t.field({ type: [PromotionInput], required: true }) }),
});

const PromoteTracesInput = builder.inputType('PromoteTracesInput', {
  description: 'Up to 5,000 traces or spans for one dataset.',
  fields: (t) => ({ ...targetFields(t), promotions: t.field({ type: [TracePromotionInput], required: true }) }),
});

const PromoteDatasetItemsInput = builder.inputType('PromoteDatasetItemsInput', {
  description: 'Active items of another dataset of the project: all of them, unless keys or tags choose.',
  fields: (t) => ({
    ...targetFields(t),
    sourceDatasetId: t.globalID({ for: Dataset, required: true }),
    sourceVersion: t.int({ description: 'The default is the latest version.' }),
    keys: t.stringList(),
    tags: t.stringList({ description: 'Only items with at least one of these tags are copied.' }),
  }),
});

function promote(
  { db, caller }: Context,
  from: string,
  input: WriteOptions & { datasetId: GlobalId },
  read: (tx: Db, dataset: DatasetRow, problems: Problems) => Batches<ItemDraft>,
): Promise<Change> {
  return db.$transaction(async (tx) => {
    const change = await upsertItems(
      tx,
      idOf(input.datasetId),
      (dataset, problems) => read(tx, dataset, problems),
      input,
    );
    await logItems(tx, caller, 'PROMOTED', change, { items: change.created + change.updated, from });
    return change;
  });
}

builder.mutationFields((t) => ({
  promoteLiveInteractions: t.field({
    type: DatasetChange,
    description:
      'Turns each interaction into one dataset item. It writes all or none, and is safe to repeat. Forks the next version when the latest is frozen.',
    args: { input: t.arg({ type: PromoteLiveInteractionsInput, required: true }) },
    resolve(_, { input }, context) {
      const promotions = placed(input.promotions, 'promotions').map((promotion) => ({
        ...promotion,
        id: idOf(promotion.liveInteractionId),
      }));
      return promote(context, 'live interactions', input, (...args) => fromInteractions(...args, promotions));
    },
  }),
  promoteTraces: t.field({
    type: DatasetChange,
    description: 'Turns traces or spans into dataset items, by the rules of `promoteLiveInteractions`.',
    args: { input: t.arg({ type: PromoteTracesInput, required: true }) },
    resolve: (_, { input }, context) =>
      promote(context, 'traces', input, (...args) => fromTraces(...args, placed(input.promotions, 'promotions'))),
  }),
  promoteDatasetItems: t.field({
    type: DatasetChange,
    description: 'Copies items from another dataset with their keys, by the rules of `promoteLiveInteractions`.',
    args: { input: t.arg({ type: PromoteDatasetItemsInput, required: true }) },
    resolve(_, { input }, context) {
      const choice = {
        datasetId: idOf(input.sourceDatasetId),
        version: input.sourceVersion,
        keys: input.keys && checkBatch(input.keys, 'keys'),
        tags: input.tags,
      };
      return promote(context, 'another dataset', input, (...args) => fromDataset(...args, choice));
    },
  }),
}));

const rowById = async <Row>({ batch }: Context, table: string, id: number | undefined): Promise<Row | undefined> =>
  id == null ? undefined : (await batch<Row>(sql`select * from ${raw(table)} where id = ${id}`))[0];

builder.objectFields(DatasetItem, (t) => ({
  sourceLiveInteraction: t.field({
    type: LiveInteraction,
    nullable: true,
    resolve: ({ source }, _, context) =>
      rowById<InteractionRow>(context, 'live_interaction', source?.liveInteractionId),
  }),
  sourceDataset: t.field({
    type: Dataset,
    nullable: true,
    description: 'The dataset that it was promoted from, where it has the same key.',
    resolve: ({ source }, _, context) => rowById<DatasetRow>(context, 'dataset', source?.datasetId),
  }),
  sourceDatasetVersion: t.int({ nullable: true, resolve: ({ source }) => source?.datasetVersion }),
}));
