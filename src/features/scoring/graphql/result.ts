import { allFound } from '../../../base/errors.ts';
import { rowsForEach, sql } from '../../../db/sql.ts';
import { builder, loaderOptions } from '../../../graphql/builder.ts';
import { connectionOf, pageArgs } from '../../../graphql/connections.ts';
import { Download, FileFormat } from '../../../graphql/file-types.ts';
import { hasConditions, page } from '../../../graphql/paging.ts';
import { NamedValue, namedValues } from '../../../graphql/values.ts';
import { DatasetItem } from '../../datasets/graphql/item.ts';
import { itemFilterFields } from '../../datasets/graphql/item-values.ts';
import { checkedFilter } from '../../datasets/item-filter.ts';
import { Experiment } from '../../experiments/graphql/experiment.ts';
import { Output } from '../../experiments/graphql/output.ts';
import { OUTPUT_ORDERS } from '../../experiments/output-order.ts';
import { type ItemKey, loadCoveredItems, loadSlots, type SlotKey } from '../../experiments/outputs.ts';
import { findStopInForce, partialFile } from '../../experiments/stopped.ts';
import { resultsFile, runsToFilter } from '../export-results.ts';
import { BY_ITEM, resultKeys, resultsMatching } from '../result-filter.ts';
import type { StoredResult } from '../results.ts';
import { currentRuns, currentRunsOf, doneOf } from '../runs.ts';
import { EvaluationRun } from './run.ts';

export const ResultStatus = builder.enumType('ResultStatus', {
  description: 'Whether an evaluator gave a score.',
  values: {
    SCORED: {},
    SKIPPED: { description: 'The evaluator does not apply.' },
    ERROR: { description: 'The evaluator failed. That is never a score, and it blocks the gate.' },
  },
});

export const EvaluationResult = builder.objectRef<StoredResult>('EvaluationResult').implement({
  description: "One evaluator's verdict on one output.",
  fields: (t) => ({
    run: t.loadable({
      type: EvaluationRun,
      loaderOptions,
      async load(ids: number[], { db }) {
        const runs = await db.evaluationRun.findMany({ where: { id: { in: [...new Set(ids)] } } });
        return allFound(ids.map((id) => runs.find((run) => run.id === id)));
      },
      resolve: ({ runId }) => runId,
    }),
    item: t.loadable({
      type: DatasetItem,
      loaderOptions,
      load: (keys: ItemKey[], { db }) => loadCoveredItems(db, keys).then(allFound),
      resolve: (result) => result,
    }),
    trial: t.exposeInt('trial'),
    output: t.loadable({
      type: Output,
      description: 'The output as it is now. In a stale run, it may hold more than was scored.',
      loaderOptions,
      load: (keys: SlotKey[], { db }) => loadSlots(db, keys).then(allFound),
      resolve: (result) => result,
    }),
    status: t.expose('status', { type: ResultStatus }),
    score: t.exposeFloat('score', {
      nullable: true,
      description: 'From 0 to 1, higher is better. Null unless the status is SCORED.',
    }),
    passed: t.exposeBoolean('passed', { nullable: true, description: 'Null unless the status is SCORED.' }),
    missing: t.exposeBoolean('missing', {
      description:
        'The score is 0 because the output failed or is missing. In a pairwise run it is 0.5 if the baseline failed too.',
    }),
    label: t.exposeString('label', { nullable: true }),
    explanation: t.exposeString('explanation', { nullable: true, description: 'Why this score, skip or error.' }),
    metrics: t.field({
      type: [NamedValue],
      description: 'Numbers that the plugin reported beside the score.',
      resolve: ({ metrics }) => namedValues(metrics),
    }),
    metadata: t.expose('metadata', { type: 'JSON', nullable: true, description: "The plugin's evidence." }),
    durationMs: t.exposeFloat('durationMs', { nullable: true, description: 'How long the plugin took.' }),
  }),
});

export const EvaluationResultConnection = connectionOf(EvaluationResult, 'EvaluationResult');

export const ResultFilter = builder.inputType('ResultFilter', {
  description: 'A result must meet every condition that is given.',
  fields: (t) => ({
    status: t.field({ type: [ResultStatus], description: 'Any of these.' }),
    passed: t.boolean(),
    label: t.string(),
    flaky: t.boolean({ description: 'Its item passed in some trials and failed in others.' }),
    itemKey: t.string(),
    ...itemFilterFields(t, "the item's key, input or expected output, the output or its error, or the explanation"),
  }),
});

const ResultOrder = builder.enumType('ResultOrder', {
  description: "Ties stay in the dataset's order, and results without the figure come last.",
  values: {
    ...OUTPUT_ORDERS,
    SCORE_ASC: { description: 'Lowest first, then the results without a score.' },
    SCORE_DESC: { description: 'Highest first, then the results without a score.' },
  },
});

builder.prismaObjectField(EvaluationRun, 'results', (t) =>
  t.field({
    type: EvaluationResultConnection,
    description: 'One for each output that has been scored so far.',
    args: {
      ...pageArgs(t.arg),
      filter: t.arg({ type: ResultFilter }),
      orderBy: t.arg({ type: ResultOrder, required: true, defaultValue: 'ITEM' }),
    },
    resolve: (run, { filter, orderBy, ...args }, context) =>
      page<StoredResult>(context, args, {
        select: sql`*, ${run.experimentId}::int as experiment_id`,
        from: sql`evaluation_result result`,
        where: resultsMatching(run, filter ?? {}),
        parent: run.id,
        orderBy: [...resultKeys(run, orderBy), ...BY_ITEM],
        count: hasConditions(filter) ? undefined : doneOf(run),
      }),
  }),
);

builder.prismaObjectField(Experiment, 'exportResults', (t) =>
  t.field({
    type: Download,
    description: 'A row for each item and trial, with the output and the result of each of `runs`.',
    args: {
      format: t.arg({ type: FileFormat, required: true }),
      metric: t.arg.string({
        description:
          'The run that `filter` and `orderBy` apply to. Without it, a row is kept if any of its results meets the filter.',
      }),
      filter: t.arg({ type: ResultFilter }),
      orderBy: t.arg({ type: ResultOrder, required: true, defaultValue: 'ITEM' }),
    },
    async resolve(experiment, { format, metric = null, filter, orderBy }, { db, links }) {
      const { id, name } = experiment;
      const view = { metric, filter: checkedFilter(filter), orderBy };
      if (metric !== null || orderBy !== 'ITEM') runsToFilter(await currentRuns(db, id), view);
      const warnings = partialFile(experiment, await findStopInForce(db, experiment));
      return resultsFile.link(links, `${name}-results`, { id, format, ...view }, warnings);
    },
  }),
);

builder.objectField(Output, 'results', (t) =>
  t.loadableList({
    type: EvaluationResult,
    description: "Its result in each of the experiment's `runs`.",
    loaderOptions,
    load: (keys: SlotKey[], { db }) =>
      rowsForEach<StoredResult>(
        db,
        keys,
        '"experimentId" int, position int, trial int',
        sql`select result.*, run.experiment_id from (${currentRunsOf(sql`k."experimentId"`)}) run
            cross join lateral (
              select * from evaluation_result where (run_id, position, trial) = (run.id, k.position, k.trial) limit 1
            ) result order by run.id`,
      ),
    resolve: ({ experimentId, position, trial }) => ({ experimentId, position, trial }),
  }),
);
