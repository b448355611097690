import { referencesTo } from '../../../db/references.ts';
import { sql } from '../../../db/sql.ts';
import { builder } from '../../../graphql/builder.ts';
import { connectionOf, pageArgs } from '../../../graphql/connections.ts';
import { nodeById } from '../../../graphql/global-id.ts';
import { page } from '../../../graphql/paging.ts';
import { DatasetItemConnection } from '../../datasets/graphql/item.ts';
import { ItemValueConnection, itemValueArgs, pageOfValues } from '../../datasets/graphql/item-values.ts';
import type { Item } from '../../datasets/revisions.ts';
import { coveredItems } from '../facets.ts';
import { joinItem } from '../outputs.ts';
import { type Usage, usageOf } from '../usage.ts';

export const ExperimentStatus = builder.enumType('ExperimentStatus', {
  description: 'Where the scoring of an experiment stands.',
  values: {
    CREATED: { description: 'Not yet scored.' },
    RUNNING: { description: 'A scoring is queued or under way.' },
    COMPLETED: { description: 'Its latest scoring completed.' },
    FAILED: { description: 'Its latest scoring failed.' },
    CANCELLED: { description: 'Its latest scoring was cancelled.' },
  },
});

const ExperimentUsage = builder.objectRef<Usage>('ExperimentUsage').implement({
  description: 'Time, tokens and money, over the outputs that report them. Null means that none does.',
  fields: (t) => ({
    timedOutputs: t.exposeInt('timedOutputs', { description: 'How many outputs report a latency.' }),
    meanLatencyMs: t.exposeFloat('meanLatencyMs', { nullable: true }),
    p50LatencyMs: t.exposeFloat('p50LatencyMs', { nullable: true, description: 'The median, by nearest rank.' }),
    p95LatencyMs: t.exposeFloat('p95LatencyMs', {
      nullable: true,
      description: 'The 95th percentile, by nearest rank.',
    }),
    pricedOutputs: t.exposeInt('pricedOutputs', { description: 'How many outputs report a cost.' }),
    meanCostUsd: t.exposeFloat('meanCostUsd', { nullable: true }),
    totalCostUsd: t.exposeFloat('totalCostUsd', { nullable: true }),
    inputTokens: t.exposeFloat('inputTokens', {
      nullable: true,
      description: 'The sum, which may be too large for an Int.',
    }),
    outputTokens: t.exposeFloat('outputTokens', {
      nullable: true,
      description: 'The sum, which may be too large for an Int.',
    }),
  }),
});

export const Experiment = builder.prismaNode('Experiment', {
  ...nodeById,
  description: 'What one version of an application did on one version of a dataset.',
  fields: (t) => ({
    project: t.relation('project'),
    dataset: t.relation('dataset'),
    datasetVersion: t.relation('datasetVersion'),
    name: t.exposeString('name', { description: 'Several experiments may have the same name.' }),
    description: t.exposeString('description', { nullable: true }),
    metadata: t.expose('metadata', { type: 'JSON', nullable: true }),
    status: t.expose('status', { type: ExperimentStatus }),
    baseline: t.relation('baseline', {
      nullable: true,
      description: 'What it is compared with unless another is named.',
    }),
    trials: t.exposeInt('trials', { description: 'How many outputs each item should have.' }),
    itemCount: t.exposeInt('itemCount', { description: 'How many items it covers.' }),
    outputCount: t.exposeInt('outputCount', { description: 'Recorded outputs, failed ones included.' }),
    failedOutputCount: t.exposeInt('failedOutputCount'),
    missingOutputCount: t.int({
      description: 'Outputs not yet recorded. Like failed ones they score 0, unless their tasks were stopped early.',
      resolve: ({ itemCount, trials, outputCount }) => itemCount * trials - outputCount,
    }),
    createdAt: t.expose('createdAt', { type: 'DateTime' }),
    usedBy: t.stringList({
      description: 'What must be changed or deleted before it can be, as in "2 release decisions".',
      resolve: ({ id }, _, { db }) => referencesTo(db, 'experiment', id),
    }),
    usage: t.field({
      type: ExperimentUsage,
      resolve: async ({ id, usage }, _, { batch }) => (usage ?? (await batch<Usage>(usageOf(id)))[0]) as Usage,
    }),
    items: t.field({
      type: DatasetItemConnection,
      description: "The items that it covers, in the dataset's order.",
      args: pageArgs(t.arg),
      resolve: ({ id, datasetId, itemCount }, args, context) =>
        page<Item>(context, args, {
          select: sql`item.*`,
          from: sql`experiment_item covered ${joinItem(datasetId)}`,
          where: sql`experiment_id = ${id}`,
          parent: id,
          orderBy: [[sql`covered.position`, 'int']],
          count: itemCount,
        }),
    }),
    itemValues: t.field({
      type: ItemValueConnection,
      description: 'The tags, metadata fields or metadata values of the items that it covers, commonest first.',
      args: itemValueArgs(t.arg),
      resolve: (experiment, args, context) =>
        pageOfValues(context, args, sql`select item.* from ${coveredItems(experiment)}`, experiment.id),
    }),
  }),
});

export const ExperimentConnection = connectionOf(Experiment, 'Experiment');
