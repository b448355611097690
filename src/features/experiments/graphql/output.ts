import { allFound, badInput } from '../../../base/errors.ts';
import { splitReasoning } from '../../../base/reasoning.ts';
import { sql } from '../../../db/sql.ts';
import { totalTokensOf } from '../../../evaluation/sample.ts';
import { builder, loaderOptions } from '../../../graphql/builder.ts';
import { connectionOf, pageArgs } from '../../../graphql/connections.ts';
import { Download, FileFormat } from '../../../graphql/file-types.ts';
import { hasConditions, page } from '../../../graphql/paging.ts';
import type { Document as DocumentShape, ToolCall as ToolCallShape } from '../../../plugin/sample.ts';
import { DatasetItem } from '../../datasets/graphql/item.ts';
import { itemFilterFields } from '../../datasets/graphql/item-values.ts';
import { checkedFilter } from '../../datasets/item-filter.ts';
import { outputsFile } from '../export-outputs.ts';
import { outputsMatching } from '../output-filter.ts';
import { figureKeys, OUTPUT_ORDERS } from '../output-order.ts';
import { type ItemKey, loadCoveredItems, type Slot, slotColumns, statusOf } from '../outputs.ts';
import { findStopOfTasks, partialFile } from '../stopped.ts';
import { Experiment } from './experiment.ts';
import { Simulation } from './simulation.ts';

const notUnique = (safeField: string, things: string): string =>
  `Use \`${safeField}\`. This is not unique, so a cache that keys objects by \`id\` mixes up ${things}.`;

export const Document = builder.objectRef<DocumentShape>('Document').implement({
  description: 'Something that the application retrieved.',
  fields: (t) => ({
    documentId: t.exposeString('id', { nullable: true, description: "The application's own id for it." }),
    id: t.exposeString('id', { nullable: true, deprecationReason: notUnique('documentId', 'documents') }),
    title: t.exposeString('title', { nullable: true }),
    text: t.exposeString('text', { nullable: true }),
    score: t.exposeFloat('score', { nullable: true, description: 'The score that the retriever gave it.' }),
    metadata: t.expose('metadata', { type: 'JSON', nullable: true }),
  }),
});

export const ToolCall = builder.objectRef<ToolCallShape & { id?: string }>('ToolCall').implement({
  description: 'A tool that the application called.',
  fields: (t) => ({
    callId: t.exposeString('id', { nullable: true, description: "In a message, the model's own id for the call." }),
    id: t.exposeString('id', { nullable: true, deprecationReason: notUnique('callId', 'calls') }),
    name: t.exposeString('name'),
    arguments: t.expose('arguments', { type: 'JSON', nullable: true }),
    result: t.expose('result', { type: 'JSON', nullable: true }),
    success: t.exposeBoolean('success', { nullable: true, description: 'Null when the application did not say.' }),
  }),
});

const OutputStatus = builder.enumType('OutputStatus', {
  description: 'Whether the application answered.',
  values: {
    OK: { description: 'It has a value, documents or tool calls, and no error.' },
    FAILED: { description: 'It has an error, or nothing to score.' },
    MISSING: { description: 'Nothing has been recorded.' },
    ABANDONED: { description: 'The simulated user failed. It gives an ERROR, not a score, and can be recorded again.' },
  },
});

export const Output = builder.objectRef<Slot>('Output').implement({
  description: 'What the application did on one item in one trial.',
  fields: (t) => ({
    item: t.loadable({
      type: DatasetItem,
      loaderOptions,
      load: (keys: ItemKey[], { db }) => loadCoveredItems(db, keys).then(allFound),
      resolve: (slot) => slot,
    }),
    trial: t.exposeInt('trial', { description: 'Counts from 1.' }),
    status: t.field({ type: OutputStatus, resolve: statusOf }),
    output: t.expose('output', {
      type: 'JSON',
      nullable: true,
      description: 'As it was recorded, with any reasoning in it.',
    }),
    answer: t.field({
      type: 'JSON',
      nullable: true,
      description: 'The output without its reasoning. This is what evaluators score.',
      resolve: ({ output }) => splitReasoning(output).output,
    }),
    reasoning: t.string({
      nullable: true,
      description: 'What the model thought before it answered, from the output or from `metadata.reasoning`.',
      resolve: ({ output, metadata }) => splitReasoning(output, metadata).reasoning,
    }),
    documents: t.expose('documents', {
      type: [Document],
      nullable: true,
      description: 'What was retrieved, best first.',
    }),
    toolCalls: t.expose('toolCalls', { type: [ToolCall], nullable: true }),
    latencyMs: t.exposeFloat('latencyMs', { nullable: true }),
    inputTokens: t.exposeInt('inputTokens', { nullable: true }),
    outputTokens: t.exposeInt('outputTokens', { nullable: true }),
    totalTokens: t.int({
      nullable: true,
      description: 'As recorded, or else the sum if both parts are known.',
      resolve: totalTokensOf,
    }),
    costUsd: t.exposeFloat('costUsd', { nullable: true, description: 'Null when unknown.' }),
    attempts: t.exposeInt('attempts', { nullable: true, description: 'How many tries the call took.' }),
    error: t.exposeString('error', { nullable: true, description: 'Why the application gave no output.' }),
    metadata: t.expose('metadata', { type: 'JSON', nullable: true }),
    traceId: t.exposeString('traceId', { nullable: true }),
    spanId: t.exposeString('spanId', { nullable: true }),
    simulation: t.expose('simulation', { type: Simulation, nullable: true }),
    recordedAt: t.expose('recordedAt', { type: 'DateTime', nullable: true }),
  }),
});

export const OutputConnection = connectionOf(Output, 'Output');

export const OutputFilter = builder.inputType('OutputFilter', {
  description: 'An output must meet every condition that is given.',
  fields: (t) => ({
    status: t.field({ type: [OutputStatus], description: 'Any of these.' }),
    itemKey: t.string(),
    trial: t.int(),
    ...itemFilterFields(t, "the item's key, input or expected output, the output, or its error"),
  }),
});

const OutputOrder = builder.enumType('OutputOrder', {
  description: "Ties stay in the dataset's order, and outputs without the figure come last.",
  values: OUTPUT_ORDERS,
});

builder.prismaObjectFields(Experiment, (t) => ({
  outputs: t.field({
    type: OutputConnection,
    description: 'One for each item and trial, missing ones too.',
    args: {
      ...pageArgs(t.arg),
      filter: t.arg({ type: OutputFilter }),
      orderBy: t.arg({ type: OutputOrder, required: true, defaultValue: 'ITEM' }),
      shuffled: t.arg.boolean({ description: 'In the order of its latest `earlyStop` instead, if it has one.' }),
    },
    resolve: (experiment, { filter, orderBy, shuffled, ...args }, context) => {
      if (shuffled && orderBy !== 'ITEM') throw badInput('Give orderBy or shuffled, not both.');
      return page<Slot>(context, args, {
        select: slotColumns,
        ...outputsMatching(experiment, filter ?? {}, shuffled ? experiment.earlyStopId : null),
        parent: experiment.id,
        orderBy: [
          ...figureKeys(orderBy),
          shuffled && experiment.earlyStopId ? [sql`planned.turn`, 'bigint'] : [sql`covered.position`, 'int'],
          [sql`trial.trial`, 'int'],
        ],
        count: hasConditions(filter) ? undefined : experiment.itemCount * experiment.trials,
      });
    },
  }),
  exportOutputs: t.field({
    type: Download,
    description:
      'What `outputs` lists, as a file that `importOutputs` reads. Missing outputs are left out unless the filter names that status.',
    args: {
      format: t.arg({ type: FileFormat, required: true }),
      filter: t.arg({ type: OutputFilter }),
      orderBy: t.arg({ type: OutputOrder, required: true, defaultValue: 'ITEM' }),
    },
    async resolve(experiment, { format, filter, orderBy }, { db, links }) {
      const { id, name } = experiment;
      // If only the scoring stopped, every output is there.
      const warnings = partialFile(experiment, await findStopOfTasks(db, experiment));
      return outputsFile.link(
        links,
        `${name}-outputs`,
        { id, format, filter: checkedFilter(filter), orderBy },
        warnings,
      );
    },
  }),
}));
