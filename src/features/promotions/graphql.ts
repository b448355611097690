import { badInput } from '../../base/errors.ts';
import type { GlobalId } from '../../base/global-id.ts';
import type { Dataset as DatasetRow, LiveInteraction as InteractionRow } from '../../db/client.ts';
import { type Batches, raw, sql } from '../../db/sql.ts';
import { checkBatch, placed } from '../../graphql/batch-input.ts';
import { builder, type InputFields } from '../../graphql/builder.ts';
import type { Context } from '../../graphql/context.ts';
import { idOf } from '../../graphql/global-id.ts';
import { DatasetChange, writeFields } from '../datasets/graphql/changes.ts';
import { Dataset } from '../datasets/graphql/dataset.ts';
import { DatasetItem } from '../datasets/graphql/item.ts';
import type { ItemDraft } from '../datasets/item-draft.ts';
import type { DatasetChange as Change } from '../datasets/versions.ts';
import { LiveInteraction } from '../live/graphql/interaction.ts';
import { Project } from '../projects/graphql.ts';
import { addHistory, hasHistory } from './history.ts';
import { promotedItems } from './promoted-items.ts';
import { fromDataset, fromTraffic, type Promoting, type PromotionOptions, promote } from './promotions.ts';
import { findHistories, readInteractions, readTraces, type Traffic } from './traffic.ts';

const targetFields = (t: InputFields) => ({
  ...writeFields(t),
  keepExisting: t.boolean({
    description: 'Skips items that were promoted before, so that later edits and archiving are kept.',
  }),
});

export const historyField = (t: InputFields) => ({
  withHistory: t.boolean({
    description:
      'Makes the input `{history, question}` if the trace is a later turn of a conversation. The default is true for a RAG_CHAT dataset only.',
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
  fields: (t) => ({
    ...targetFields(t),
    ...historyField(t),
    promotions: t.field({ type: [PromotionInput], required: true }),
  }),
});

const PromoteTracesInput = builder.inputType('PromoteTracesInput', {
  description: 'Up to 5,000 traces or spans for one dataset.',
  fields: (t) => ({
    ...targetFields(t),
    ...historyField(t),
    promotions: t.field({ type: [TracePromotionInput], required: true }),
  }),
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

function promoteInto(
  { db, caller }: Context,
  from: string,
  input: PromotionOptions & { datasetId: GlobalId },
  read: (promoting: Promoting) => Batches<ItemDraft>,
): Promise<Change> {
  return db.$transaction((tx) => promote(tx, caller, { ...input, datasetId: idOf(input.datasetId), from }, read));
}

builder.mutationFields((t) => ({
  promoteLiveInteractions: t.field({
    type: DatasetChange,
    description:
      'Turns each interaction into one dataset item. It writes all or none, and is safe to repeat: an item keeps its tags and whatever is not given again. Forks the next version when the latest is frozen.',
    args: { input: t.arg({ type: PromoteLiveInteractionsInput, required: true }) },
    resolve(_, { input }, context) {
      const promotions = placed(input.promotions, 'promotions');
      const ids = promotions.map(({ liveInteractionId }) => idOf(liveInteractionId));
      return promoteInto(context, 'live interactions', input, async function* (promoting) {
        const { tx, dataset } = promoting;
        yield await fromTraffic(promoting, promotions, await readInteractions(tx, dataset.projectId, ids));
      });
    },
  }),
  promoteTraces: t.field({
    type: DatasetChange,
    description: 'Turns traces or spans into dataset items, by the rules of `promoteLiveInteractions`.',
    args: { input: t.arg({ type: PromoteTracesInput, required: true }) },
    resolve: (_, { input }, context) =>
      promoteInto(context, 'traces', input, async function* (promoting) {
        const { tx, dataset } = promoting;
        const promotions = placed(input.promotions, 'promotions');
        yield await fromTraffic(promoting, promotions, await readTraces(tx, dataset.projectId, promotions));
      }),
  }),
  promoteDatasetItems: t.field({
    type: DatasetChange,
    description:
      'Copies items from another dataset, all or none. Each replaces the item with its key, unless `keepExisting` is set.',
    args: { input: t.arg({ type: PromoteDatasetItemsInput, required: true }) },
    resolve(_, { input }, context) {
      const choice = {
        datasetId: idOf(input.sourceDatasetId),
        version: input.sourceVersion,
        keys: input.keys && checkBatch(input.keys, 'keys'),
        tags: input.tags,
      };
      return promoteInto(context, 'another dataset', input, (promoting) => fromDataset(promoting, choice));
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

const PromotionSource = builder.objectRef<Traffic & { projectId: number }>('PromotionSource').implement({
  description: 'A trace, a span or an interaction, as promotion reads it.',
  fields: (t) => ({
    key: t.exposeString('key', { description: 'The key that its item gets, unless another is given.' }),
    input: t.expose('input', { type: 'JSON', nullable: true }),
    inputWithHistory: t.field({
      type: 'JSON',
      nullable: true,
      description: 'The input that `withHistory` gives. Null if that adds nothing.',
      async resolve(traffic, _, { db }) {
        await findHistories(db, traffic.projectId, [traffic]);
        return traffic.history?.length ? addHistory(traffic.input, traffic.history) : null;
      },
    }),
    hasHistory: t.boolean({
      description: 'Whether `input` holds earlier turns already.',
      resolve: ({ input }) => hasHistory(input),
    }),
    items: t.field({
      type: [DatasetItem],
      description:
        "Up to 100 items that were made from it, archived or not, as they stand in their datasets' latest versions.",
      resolve: ({ projectId, source, spanId }, _, { db }) => promotedItems(db, projectId, { spanId, ...source }),
    }),
  }),
});

builder.prismaObjectField(Project, 'promotionSource', (t) =>
  t.field({
    type: PromotionSource,
    nullable: true,
    description:
      'What promoting a trace, one of its spans or an interaction would start from. Null if it is not there.',
    args: {
      traceId: t.arg.string(),
      spanId: t.arg.string(),
      liveInteractionId: t.arg.globalID({ for: LiveInteraction }),
    },
    async resolve({ id: projectId }, { traceId, spanId, liveInteractionId }, { db }) {
      if (traceId != null && liveInteractionId) throw badInput('Give traceId or liveInteractionId, not both.');
      const [traffic] = liveInteractionId
        ? await readInteractions(db, projectId, [idOf(liveInteractionId)])
        : await readTraces(db, projectId, [{ traceId: traceId ?? '', spanId }]);
      return typeof traffic === 'object' ? { ...traffic, projectId } : null;
    },
  }),
);
