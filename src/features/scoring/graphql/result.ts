import { allFound } from '../../../base/errors.ts';
import { allOf, rowsForEach, sql } from '../../../db/sql.ts';
import { builder, loaderOptions } from '../../../graphql/builder.ts';
import { connectionOf, pageArgs } from '../../../graphql/connections.ts';
import { hasConditions, page, type SortKey } from '../../../graphql/paging.ts';
import { NamedValue, namedValues } from '../../../graphql/values.ts';
import { DatasetItem } from '../../datasets/graphql/item.ts';
import { positionOfKey } from '../../datasets/revisions.ts';
import { Output } from '../../experiments/graphql/output.ts';
import { type ItemKey, loadCoveredItems, loadSlots, type SlotKey } from '../../experiments/outputs.ts';
import type { StoredResult } from '../results.ts';
import { currentRunsOf, doneOf } from '../runs.ts';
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
    missing: t.exposeBoolean('missing', { description: 'The score is 0 because the output failed or is missing.' }),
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

const ResultFilter = builder.inputType('ResultFilter', {
  description: 'A result must meet every condition that is given.',
  fields: (t) => ({
    status: t.field({ type: [ResultStatus], description: 'Any of these.' }),
    passed: t.boolean(),
    label: t.string(),
    flaky: t.boolean({ description: 'Its item passed in some trials and failed in others.' }),
    itemKey: t.string(),
  }),
});

const ResultOrder = builder.enumType('ResultOrder', {
  description: "Ties stay in the dataset's order.",
  values: {
    ITEM: { description: "The dataset's order." },
    SCORE_ASC: { description: 'Lowest first, then the results without a score.' },
    SCORE_DESC: { description: 'Highest first, then the results without a score.' },
  },
});

const SORT_KEYS: Record<typeof ResultOrder.$inferType, SortKey[]> = {
  ITEM: [],
  SCORE_ASC: [[sql`coalesce(score, 2)`, 'float8']],
  SCORE_DESC: [[sql`coalesce(-score, 2)`, 'float8']],
};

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
        where: allOf(
          sql`run_id = ${run.id}`,
          filter?.status && sql`status = any (${filter.status}::text[]::result_status[])`,
          filter?.passed != null && sql`passed = ${filter.passed}`,
          filter?.flaky != null &&
            sql`(select count(distinct passed) = 2 from evaluation_result
                 where (run_id, position) = (result.run_id, result.position)) = ${filter.flaky}`,
          filter?.label != null && sql`label = ${filter.label}`,
          filter?.itemKey != null &&
            sql`position = ${positionOfKey(sql`(select dataset_id from experiment where id = ${run.experimentId})`, filter.itemKey)}`,
        ),
        parent: run.id,
        orderBy: [...SORT_KEYS[orderBy], [sql`position`, 'int'], [sql`trial`, 'int']],
        count: hasConditions(filter) ? undefined : doneOf(run),
      }),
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
