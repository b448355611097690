// For a caller that scores with plugins of its own.
import { limitExceeded } from '../../../base/errors.ts';
import { placed } from '../../../graphql/batch-input.ts';
import { builder } from '../../../graphql/builder.ts';
import { idOf } from '../../../graphql/global-id.ts';
import { MAX_METRICS } from '../../evaluators/evaluators.ts';
import { THRESHOLD } from '../../evaluators/graphql/evaluator.ts';
import { Experiment } from '../../experiments/graphql/experiment.ts';
import { MetricsSet } from '../../metrics-sets/graphql/metrics-set.ts';
import { baselineFields } from '../../scoring/graphql/pairwise.ts';
import { ResultInput } from '../../scoring/graphql/record.ts';
import { EvaluationRun } from '../../scoring/graphql/run.ts';
import { typedItemsOf } from '../../scoring/plan-runs.ts';
import { kindsToRunLocally, localMetricsOf, type PluginMetric as Metric, pluginMetricsOf } from '../plugin-metrics.ts';
import { addPluginResults, finishPluginRun, openPluginRun } from '../plugin-runs.ts';
import { subjectsOfRun } from '../subjects.ts';
import { PlannedEvaluator, PlannedEvaluatorInput, plannedOf } from './scoring.ts';

const CallerPluginInput = builder.inputType('CallerPluginInput', {
  description: 'A plugin that the caller has loaded.',
  fields: (t) => ({ kind: t.string({ required: true }), sourceHash: t.string({ required: true }) }),
});

builder.queryField('kindsToRunLocally', (t) =>
  t.stringList({
    description: "Those of the caller's kinds that this server lacks, or has other code for.",
    extensions: { forProjectKeys: true },
    args: { plugins: t.arg({ type: [CallerPluginInput], required: true }) },
    resolve: (_, { plugins }, context) => kindsToRunLocally(context, plugins),
  }),
);

const PluginMetric = builder.objectRef<Metric>('PluginMetric').implement({
  description: 'A metric or a run evaluator of an experiment, for which the caller has the plugin.',
  fields: (t) => ({
    evaluator: t.expose('evaluator', { type: PlannedEvaluator }),
    outdated: t.exposeBoolean('outdated', {
      description: "Its current run, or its figures, were not made by the caller's code.",
    }),
    readBy: t.exposeStringList('readBy', {
      description:
        "The experiment metrics that were computed from it, and that the caller's plugins cannot compute again.",
    }),
  }),
});

builder.prismaObjectFields(Experiment, (t) => ({
  pluginMetrics: t.field({
    type: [PluginMetric],
    description: 'Its metrics that a caller with these plugins answers for in a check.',
    args: { plugins: t.arg({ type: [CallerPluginInput], required: true }) },
    resolve: ({ id }, { plugins }, context) => pluginMetricsOf(context, id, plugins),
  }),
  typedItems: t.field({
    type: 'JSON',
    description:
      'The `evalType` and `metadata` of one item for each way in which its items ask `by_eval_type` to score them.',
    resolve: (experiment, _, { db }) => typedItemsOf(db, experiment),
  }),
}));

const SubjectPage = builder.objectRef<Awaited<ReturnType<typeof subjectsOfRun>>>('SubjectPage').implement({
  description: 'Some of what a run scores.',
  fields: (t) => ({
    subjects: t.expose('subjects', {
      type: 'JSON',
      description:
        "A list. Each has the `sample` that a plugin sees, an `error` if it cannot be scored, in a pairwise run the `baseline`'s side, and for each part that was asked for its `value` or `error`.",
    }),
    next: t.exposeInt('next', { nullable: true, description: 'The `after` of the next page. Null past the end.' }),
  }),
});

const SubjectPart = builder.enumType('SubjectPart', {
  description: 'A part of a subject that is read only for the evaluators that ask for it.',
  values: {
    SPANS: { value: 'spans' },
    TRANSCRIPT: { value: 'transcript' },
    RAW_TRANSCRIPT: {
      value: 'outputMetadata.transcript',
      description: 'The transcript in the shape that it was recorded in.',
    },
  } as const,
});

builder.prismaObjectField(EvaluationRun, 'subjects', (t) =>
  t.field({
    type: SubjectPage,
    description:
      "The outputs that it scores, as the server's own plugins would see them, without the failed and missing.",
    args: { after: t.arg.int(), parts: t.arg({ type: [SubjectPart] }) },
    resolve: (run, { after, parts }, context) => subjectsOfRun(context, run, after ?? 0, parts ?? []),
  }),
);

const ScoringSplit = builder.objectRef<Awaited<ReturnType<typeof localMetricsOf>>>('ScoringSplit').implement({
  description: 'Who scores which metric.',
  fields: (t) => ({
    local: t.expose('local', { type: [PlannedEvaluator], description: 'For the caller, by `openPluginRun`.' }),
    othersRemain: t.exposeBoolean('othersRemain', { description: 'Whether `scoreExperiment` has anything to do.' }),
  }),
});

const SplitScoringInput = builder.inputType('SplitScoringInput', {
  description: 'An experiment, a `ScoringPlan`, and the kinds that the caller runs.',
  fields: (t) => ({
    experimentId: t.globalID({ for: Experiment, required: true }),
    evaluators: t.field({ type: [PlannedEvaluatorInput] }),
    metricsSetId: t.globalID({ for: MetricsSet }),
    kinds: t.stringList({ required: true }),
  }),
});

const OpenPluginRunInput = builder.inputType('OpenPluginRunInput', {
  description: 'A metric, and all that decides its scores.',
  fields: (t) => ({
    experimentId: t.globalID({ for: Experiment, required: true }),
    name: t.string({ required: true }),
    pin: t.field({
      type: 'JSON',
      required: true,
      description:
        'An object of `kind`, `pluginVersion`, `sourceHash`, `builtIn`, `config`, `uses`, `judgeModel`, `embeddingModel` and `promptVersion`, and where they apply `betterWhen`, `pairwise` and `parts`.',
    }),
    threshold: t.float({ description: THRESHOLD }),
    forComparison: t.boolean({ description: 'Scores a baseline without replacing or adding to its own runs.' }),
    ...baselineFields(t),
  }),
});

const ModelUsageInput = builder.inputType('ModelUsageInput', {
  description: "What a run's calls to models came to.",
  fields: (t) => ({
    calls: t.int({ required: true }),
    cachedCalls: t.int({ required: true }),
    unpricedCalls: t.int({ required: true }),
    inputTokens: t.float({ required: true }),
    outputTokens: t.float({ required: true }),
    costUsd: t.float({ required: true }),
  }),
});

builder.mutationFields((t) => ({
  splitScoring: t.field({
    type: ScoringSplit,
    description:
      "Finds the metrics of a scoring that need one of the caller's kinds. Like `startScoring`, it makes the project's default set if that is needed.",
    args: { input: t.arg({ type: SplitScoringInput, required: true }) },
    resolve(_, { input }, { db }) {
      const evaluators = plannedOf(input.evaluators);
      if (evaluators.length > MAX_METRICS) throw limitExceeded(`One scoring takes at most ${MAX_METRICS} evaluators.`);
      const choice = { evaluators, metricsSetId: idOf(input.metricsSetId), kinds: input.kinds };
      return localMetricsOf(db, idOf(input.experimentId), choice);
    },
  }),
  openPluginRun: t.field({
    type: EvaluationRun,
    description:
      'Starts a run of a plugin that the caller has. It stands as CANCELLED, and nothing uses it, until `finishPluginRun`. One with a `skipReason` takes no results.',
    args: { input: t.arg({ type: OpenPluginRunInput, required: true }) },
    resolve: (_, { input }, { db }) =>
      db.$transaction((tx) =>
        openPluginRun(tx, idOf(input.experimentId), { ...input, baselineId: idOf(input.baselineId) }),
      ),
  }),
  addPluginResults: t.field({
    type: EvaluationRun,
    description: "Adds up to 5,000 results for the run's `subjects`. Safe to repeat.",
    args: {
      runId: t.arg.globalID({ for: EvaluationRun, required: true }),
      results: t.arg({ type: [ResultInput], required: true }),
    },
    resolve: (_, { runId, results }, { db }) =>
      db.$transaction((tx) => addPluginResults(tx, idOf(runId), placed(results, 'results'))),
  }),
  finishPluginRun: t.field({
    type: EvaluationRun,
    description:
      'Gives failed and missing outputs their 0, and completes the run. A CONFLICT if another output lacks its result, or outputs have changed. Safe to repeat.',
    args: {
      runId: t.arg.globalID({ for: EvaluationRun, required: true }),
      error: t.arg.string({ description: 'Why it could not go on. The run then fails.' }),
      usage: t.arg({ type: ModelUsageInput }),
    },
    resolve: (_, { runId, ...ending }, { db }) => db.$transaction((tx) => finishPluginRun(tx, idOf(runId), ending)),
  }),
}));
