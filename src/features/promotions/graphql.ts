import type { Problems } from '../../base/errors.ts';
import type { Database, Dataset as DatasetRow, Db, LiveInteraction as InteractionRow } from '../../db/client.ts';
import { type Batches, sql } from '../../db/sql.ts';
import { checkBatch, placed } from '../../graphql/batch-input.ts';
import { builder, type InputFields } from '../../graphql/builder.ts';
import { idOf } from '../../graphql/global-id.ts';
import { DatasetChange, writeFields } from '../datasets/graphql/changes.ts';
import { Dataset } from '../datasets/graphql/dataset.ts';
import { DatasetItem } from '../datasets/graphql/item.ts';
import type { ItemDraft } from '../datasets/item-draft.ts';
import type { DatasetChange as Change, WriteOptions } from '../datasets/versions.ts';
import { upsertItems } from '../datasets/write-items.ts';
import { LiveInteraction } from '../live/graphql/interaction.ts';
import { fromDataset, fromInteractions, fromTraces } from './promotions.ts';

const targetFields = (t: InputFields) => ({
  ...writeFields(t),
  keepExisting: t.boolean({
    description: 'Leaves alone what was promoted before, so that edits and archiving since then stand.',
  }),
});

const promotionFields = (t: InputFields) => ({
  expectedOutput: t.field({ type: 'JSON', description: 'Give this, null included, or else `useAnswer`.' }),
  useAnswer: t.boolean({ description: 'Makes the production answer the expected one.' }),
  expectedDocIds: t.stringList(),
  key: t.string({ description: 'Made from the source unless given.' }),
  input: t.field({ type: 'JSON', description: "In place of the source's, as when it holds personal data." }),
  metadata: t.field({ type: 'JSON', description: 'An object.' }),
  tags: t.stringList(),
});

const PromotionInput = builder.inputType('PromotionInput', {
  description: 'A live interaction, and what should have been answered.',
  fields: (t) => ({ liveInteractionId: t.globalID({ for: LiveInteraction, required: true }), ...promotionFields(t) }),
});

const TracePromotionInput = builder.inputType('TracePromotionInput', {
  description: 'A trace or one of its spans, and what should have been answered.',
  fields: (t) => ({
    traceId: t.string({ required: true, description: 'In hex.' }),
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
    sourceVersion: t.int({ description: 'The latest unless given.' }),
    keys: t.stringList(),
    tags: t.stringList({ description: 'Any of these.' }),
  }),
});

function promote(
  db: Database,
  input: WriteOptions & { datasetId: { id: string } },
  read: (tx: Db, dataset: DatasetRow, problems: Problems) => Batches<ItemDraft>,
): Promise<Change> {
  return db.$transaction((tx) =>
    upsertItems(tx, idOf(input.datasetId), (dataset, problems) => read(tx, dataset, problems), input),
  );
}

builder.mutationFields((t) => ({
  promoteLiveInteractions: t.field({
    type: DatasetChange,
    description:
      'All or none, and safe to repeat: an interaction becomes one item of a dataset. Forks the next version when the latest is frozen.',
    args: { input: t.arg({ type: PromoteLiveInteractionsInput, required: true }) },
    resolve(_, { input }, { db }) {
      const promotions = placed(input.promotions, 'promotions').map((promotion) => ({
        ...promotion,
        id: idOf(promotion.liveInteractionId),
      }));
      return promote(db, input, (...place) => fromInteractions(...place, promotions));
    },
  }),
  promoteTraces: t.field({
    type: DatasetChange,
    description: 'The same for traces and spans.',
    args: { input: t.arg({ type: PromoteTracesInput, required: true }) },
    resolve: (_, { input }, { db }) =>
      promote(db, input, (...place) => fromTraces(...place, placed(input.promotions, 'promotions'))),
  }),
  promoteDatasetItems: t.field({
    type: DatasetChange,
    description: 'The same for items of another dataset, which keep their keys.',
    args: { input: t.arg({ type: PromoteDatasetItemsInput, required: true }) },
    resolve(_, { input }, { db }) {
      const choice = {
        datasetId: idOf(input.sourceDatasetId),
        version: input.sourceVersion,
        keys: input.keys && checkBatch(input.keys, 'keys'),
        tags: input.tags,
      };
      return promote(db, input, (...place) => fromDataset(...place, choice));
    },
  }),
}));

builder.objectFields(DatasetItem, (t) => ({
  sourceLiveInteraction: t.field({
    type: LiveInteraction,
    nullable: true,
    resolve: async ({ source }, _, { batch }) =>
      (
        await batch<InteractionRow>(sql`select * from live_interaction where id = ${source?.liveInteractionId ?? 0}`)
      )[0],
  }),
  sourceDataset: t.field({
    type: Dataset,
    nullable: true,
    description: 'The dataset that it was promoted from, where it has the same key.',
    resolve: async ({ source }, _, { batch }) =>
      (await batch<DatasetRow>(sql`select * from dataset where id = ${source?.datasetId ?? 0}`))[0],
  }),
  sourceDatasetVersion: t.int({ nullable: true, resolve: ({ source }) => source?.datasetVersion }),
}));
