import { MAX_GROUPINGS } from '../../../base/group-fields.ts';
import type {
  AppConfig as AppConfigRow,
  Dataset as DatasetRow,
  Db,
  Experiment as ExperimentRow,
} from '../../../db/client.ts';
import { allOf, raw, rowForEach, sql } from '../../../db/sql.ts';
import { builder, loaderOptions } from '../../../graphql/builder.ts';
import { connectionOf, pageArgs } from '../../../graphql/connections.ts';
import { idOf } from '../../../graphql/global-id.ts';
import { Interval } from '../../../graphql/values.ts';
import { AppConfig } from '../../app-configs/graphql.ts';
import { Dataset } from '../../datasets/graphql/dataset.ts';
import { DatasetItem } from '../../datasets/graphql/item.ts';
import { ITEM_SEARCHED, itemFilterFields } from '../../datasets/graphql/item-values.ts';
import { loadRevisions, type RevisionKey } from '../../datasets/revisions.ts';
import { Experiment } from '../../experiments/graphql/experiment.ts';
import { ExperimentFilter, experimentsMatching } from '../../experiments/graphql/lists.ts';
import { Project } from '../../projects/graphql.ts';
import {
  type ResultGroup as Group,
  listResultGroups,
  type GroupMetric as Metric,
  type ResultGroupPage,
  warningsOf,
} from '../results/groups.ts';
import { figuresOfMetric } from '../results/totals.ts';
import { rateInterval } from '../score-figures.ts';
import { PERCENTILE_FIELDS, ScoreFigures } from './figures.ts';
import { GroupOrder } from './groups.ts';

const ResultField = builder.enumType('ResultField', {
  description: "What results can be grouped by. A unit of time goes by the experiment's creation.",
  values: {
    MINUTE: {},
    HOUR: {},
    DAY: {},
    WEEK: { description: 'From Monday, whose date is the key.' },
    MONTH: {},
    EXPERIMENT: { description: 'The key is its name. Experiments of the same name stay apart.' },
    DATASET: {},
    MODEL: {
      description:
        "An arena entry's model; else the parameter `model`; else `model`, `model.name` or `model.model` in the model config or app config.",
    },
    APP_CONFIG: { description: 'The key is NAME@VERSION.' },
    BRANCH: {},
    VERSION_LABEL: {},
    TAG: { description: 'An item counts under each of its tags.' },
    METADATA: {
      description: "A field of the item's metadata, by name or dotted path. An item counts under each entry of a list.",
    },
    ITEM: { description: "The key is the item's. Items of different datasets stay apart." },
  },
});

const ResultGrouping = builder.inputType('ResultGrouping', {
  description: 'One field to group results by.',
  fields: (t) => ({
    field: t.field({ type: ResultField, required: true }),
    key: t.string({ description: 'Which key, when the field is METADATA.' }),
  }),
});

const ResultGroupFilter = builder.inputType('ResultGroupFilter', {
  description: 'A result must meet every condition that is given.',
  fields: (t) => ({
    experiments: t.field({ type: ExperimentFilter }),
    experimentIds: t.globalIDList({ for: Experiment, description: 'Any of these.' }),
    metrics: t.stringList({ description: 'Only these are read, and only the experiments that have one.' }),
    itemKey: t.string(),
    ...itemFilterFields(t, `${ITEM_SEARCHED} of the item`),
  }),
});

const GroupMetric = builder.objectRef<Metric>('GroupMetric').implement({
  description: "What became of one metric's results in a group.",
  fields: (t) => ({
    name: t.exposeString('name'),
    scored: t.exposeInt('scored'),
    missing: t.exposeInt('missing', {
      description: 'The scored results that are zeros for a failed or missing output.',
    }),
    skipped: t.exposeInt('skipped'),
    errors: t.exposeInt('errors', { description: "The evaluator's failures, which are never scores." }),
    settingDifferences: t.stringList({
      description:
        'How two of the runs behind its scores differ, in version, config, threshold or judge. Empty if all were scored alike.',
      resolve: (metric) => metric.differences(),
    }),
  }),
});

const rowsOf =
  <Row>(table: string) =>
  (ids: number[], { db }: { db: Db }) =>
    rowForEach<Row>(
      db,
      ids.map((id) => ({ id })),
      'id int',
      sql`select * from ${raw(table)} where id = k.id`,
    );

const scoresOf = ({ metrics }: Group) => metrics.flatMap((metric) => figuresOfMetric(metric) ?? []);

const ResultGroup = builder.objectRef<Group>('ResultGroup').implement({
  description:
    'The outputs that share their keys, with their results. An item is one observation, however many trials and experiments it was in. In a group by ITEM, an experiment is.',
  fields: (t) => ({
    keys: t.stringList({
      nullable: { list: false, items: true },
      description: 'Its value for each entry of `by`, or null where there is none. Times are local.',
      resolve: ({ keys }) => keys,
    }),
    start: t.expose('start', {
      type: 'DateTime',
      nullable: true,
      description: 'When its period began. Null unless `by` has a unit of time.',
    }),
    dataset: t.loadable({
      type: Dataset,
      nullable: true,
      description: 'Null unless `by` has DATASET, EXPERIMENT or ITEM.',
      loaderOptions,
      load: rowsOf<DatasetRow>('dataset'),
      resolve: ({ groupDatasetId }) => groupDatasetId || null,
    }),
    experiment: t.loadable({
      type: Experiment,
      nullable: true,
      description: 'Null unless `by` has EXPERIMENT.',
      loaderOptions,
      load: rowsOf<ExperimentRow>('experiment'),
      resolve: ({ groupExperimentId }) => groupExperimentId || null,
    }),
    appConfig: t.loadable({
      type: AppConfig,
      nullable: true,
      description: 'Null unless `by` has APP_CONFIG.',
      loaderOptions,
      load: rowsOf<AppConfigRow>('app_config'),
      resolve: ({ groupAppConfigId }) => groupAppConfigId || null,
    }),
    item: t.loadable({
      type: DatasetItem,
      nullable: true,
      description: 'The newest revision that these experiments saw. Null unless `by` has ITEM.',
      loaderOptions,
      load: (keys: RevisionKey[], { db }) => loadRevisions(db, keys),
      resolve: ({ isOneItem, groupDatasetId: datasetId, position, since }) =>
        isOneItem ? { datasetId, position, since } : null,
    }),
    experimentCount: t.exposeInt('experiments'),
    itemCount: t.int({ resolve: ({ isOneItem, units }) => (isOneItem ? 1 : units) }),
    count: t.exposeInt('count', { description: 'Its outputs: one for each item and trial of each experiment.' }),
    errors: t.exposeInt('errors', {
      description: "The outputs that failed or are missing. Evaluators' errors are in `metrics`.",
    }),
    errorRate: t.float({ resolve: ({ errors, count }) => errors / count }),
    errorRateInterval: t.field({
      type: Interval,
      description: 'At 95%.',
      resolve: ({ errors, count, units }) => rateInterval(units, errors / count),
    }),
    meanDurationMs: t.exposeFloat('meanDurationMs', {
      nullable: true,
      description: 'Of the outputs that have a latency.',
    }),
    ...Object.fromEntries(
      PERCENTILE_FIELDS.map((field, at) => [
        field,
        t.float({ nullable: true, description: 'By nearest rank.', resolve: ({ percentiles }) => percentiles?.[at] }),
      ]),
    ),
    inputTokens: t.exposeFloat('inputTokens', { nullable: true }),
    outputTokens: t.exposeFloat('outputTokens', { nullable: true }),
    totalTokens: t.exposeFloat('totalTokens', { nullable: true }),
    costUsd: t.exposeFloat('costUsd', {
      nullable: true,
      description: "The application's, without the judges'. Null when no output has a cost.",
    }),
    costIsPartial: t.boolean({
      description: 'Some outputs have no known cost, so the true cost is higher.',
      resolve: ({ unpricedOutputs }) => unpricedOutputs > 0,
    }),
    score: t.field({
      type: ScoreFigures,
      nullable: true,
      description: "One metric, weighted by the items' weights. Null if it has no score here.",
      args: { name: t.arg.string({ required: true }) },
      resolve: (group, { name }) => scoresOf(group).find((score) => score.name === name),
    }),
    scores: t.field({
      type: [ScoreFigures],
      description: 'Every metric that has a score, by name.',
      resolve: scoresOf,
    }),
    metrics: t.expose('metrics', { type: [GroupMetric], description: 'Every metric that has a result, by name.' }),
    warnings: t.stringList({
      description: 'Says so if its scores mix evaluator settings or revisions of its item, or leave out errors.',
      resolve: warningsOf,
    }),
  }),
});

const ResultGroupConnection = connectionOf(ResultGroup, 'ResultGroup');

builder.objectField(ResultGroupConnection, 'staleRuns', (t) =>
  t.int({
    description: 'How many current runs are left out because their outputs changed after they were scored.',
    resolve: (connection) => (connection as ResultGroupPage).staleRuns,
  }),
);

builder.prismaObjectField(Project, 'resultGroups', (t) =>
  t.field({
    type: ResultGroupConnection,
    description:
      "Results across experiments, grouped by some fields. It reads each experiment's current runs, but none that is stale or pairwise.",
    args: {
      ...pageArgs(t.arg),
      by: t.arg({
        type: [ResultGrouping],
        required: true,
        description: `Up to ${MAX_GROUPINGS} fields. With none, all are in one group.`,
      }),
      filter: t.arg({ type: ResultGroupFilter }),
      timeZone: t.arg.string({
        required: true,
        defaultValue: 'UTC',
        description: 'An IANA name, such as Europe/Paris.',
      }),
      orderBy: t.arg({
        type: GroupOrder,
        description: 'By default the oldest period comes first, then the largest group.',
      }),
    },
    resolve({ id }, { filter, ...args }, context) {
      const { experiments: traits, experimentIds, metrics, ...items } = filter ?? {};
      const experiments = allOf(
        experimentsMatching(id, traits),
        experimentIds && sql`experiment.id = any (${experimentIds.map((each) => idOf(each))}::int[])`,
      );
      return listResultGroups(context, { ...args, projectId: id, experiments, metrics, items });
    },
  }),
);
