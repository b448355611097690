import { builder } from '../../../graphql/builder.ts';
import { idOf } from '../../../graphql/global-id.ts';
import { Experiment } from '../../experiments/graphql/experiment.ts';
import { MetricSourceInput } from '../../experiments/graphql/provenance.ts';
import { EvaluationRun } from '../../scoring/graphql/run.ts';
import { Scoring, spendingFields } from '../../scoring/graphql/scoring.ts';
import { findSides, type Rescoring as RescoringShape, recordBaselineMetrics, rescore } from '../rescore.ts';
import { type RescoringPlan as Plan, planRescoring, type RescoringStep as Step } from '../rescoring-plan.ts';

export const BASELINE_ID = "If neither this nor an alias is given, the experiment's own `baseline` is used.";

const RescoringStep = builder.objectRef<Step>('RescoringStep').implement({
  description: "One metric to score again on one side's stored outputs.",
  fields: (t) => ({
    experiment: t.expose('experiment', {
      type: Experiment,
      description:
        'The baseline; or the candidate, if the installed plugin is not the one that scored it or the metric is pairwise.',
    }),
    metric: t.exposeString('metric'),
    reason: t.exposeString('reason', { description: 'Such as `it differs in version ("1.0.0" against "1.1.0")`.' }),
    callsModel: t.exposeBoolean('callsModel', {
      description: 'Whether it calls a model. `rescore` does such a step only with `judges`, or if it is `byUpgrade`.',
    }),
    byUpgrade: t.boolean({
      description: 'Only an upgrade of Evalgraph makes it necessary, so `rescore` does it even if it calls a model.',
      resolve: ({ byUpgrade }) => Boolean(byUpgrade),
    }),
    pairwise: t.boolean({
      description: 'It scores the candidate against the baseline.',
      resolve: ({ pairwise }) => Boolean(pairwise),
    }),
    byClient: t.exposeBoolean('byClient', {
      description:
        'The program that has the evaluator must do it, by `recordResults` with `forComparison`; or, on the candidate, with `pairwise` and `newRun`.',
    }),
    obstacle: t.exposeString('obstacle', { nullable: true, description: 'Why it cannot be done.' }),
  }),
});

const RescoringPlan = builder.objectRef<Plan>('RescoringPlan').implement({
  description: 'What must be scored again before two experiments can be compared on every metric that both have.',
  fields: (t) => ({
    baseline: t.expose('baseline', { type: Experiment }),
    steps: t.expose('steps', { type: [RescoringStep], description: 'Empty if nothing needs scoring again.' }),
    baselineRuns: t.field({
      type: [EvaluationRun],
      description: "The baseline's runs that a comparison would use now.",
      resolve: ({ runs }) => runs.flatMap(({ baselineRun }) => baselineRun ?? []),
    }),
    baselineMetricsOutdated: t.exposeBoolean('baselineMetricsOutdated', {
      description:
        "Some of `baselineRuns` are not the baseline's current runs, or its logged metrics were computed from outputs with their reasoning in them or by another `version`. A program that computes experiment metrics should then call `recordBaselineMetrics`.",
    }),
  }),
});

builder.prismaObjectField(Experiment, 'rescoringPlan', (t) =>
  t.field({
    type: RescoringPlan,
    nullable: true,
    description:
      'What to score again before comparing this experiment with a baseline. Null if there is no other experiment on its dataset to compare with.',
    args: { baselineId: t.arg.globalID({ for: Experiment, description: BASELINE_ID }), baselineAlias: t.arg.string() },
    async resolve({ id }, { baselineId, baselineAlias }, context) {
      const sides = await findSides(context.db, { experimentId: id, baselineId: idOf(baselineId), baselineAlias });
      return sides && planRescoring(context.db, context, sides);
    },
  }),
);

const Rescoring = builder.objectRef<RescoringShape>('Rescoring').implement({
  description: 'The work that a call of `rescore` asks for. Wait for both lists of scorings before comparing.',
  fields: (t) => ({
    steps: t.expose('steps', {
      type: [RescoringStep],
      description: 'The steps that the started and awaited scorings carry out.',
    }),
    started: t.expose('started', { type: [Scoring] }),
    awaited: t.expose('awaited', {
      type: [Scoring],
      description: "Other callers' scorings that were doing some steps already. When they end, call `rescore` again.",
    }),
  }),
});

const RescoreInput = builder.inputType('RescoreInput', {
  description: 'A candidate and its baseline.',
  fields: (t) => ({
    experimentId: t.globalID({ for: Experiment, required: true }),
    baselineId: t.globalID({ for: Experiment, description: BASELINE_ID }),
    baselineAlias: t.string(),
    judges: t.boolean({ description: 'Also does the steps that call a model.' }),
    ...spendingFields(t),
  }),
});

const BaselineMetricInput = builder.inputType('BaselineMetricInput', {
  description: 'An experiment metric, computed again.',
  fields: (t) => ({
    name: t.string({ required: true }),
    value: t.float({ description: 'Null if these runs give no such figure.' }),
    sources: t.field({
      type: [MetricSourceInput],
      description: 'The metrics that it was computed from, as in `logExperimentMetrics`.',
    }),
    version: t.string({ description: 'Of the code that computed it, as in `logExperimentMetrics`.' }),
  }),
});

const RecordBaselineMetricsInput = builder.inputType('RecordBaselineMetricsInput', {
  description: "Up to 1,000 figures that a program computed from a baseline's results.",
  fields: (t) => ({
    experimentId: t.globalID({ for: Experiment, required: true, description: 'The baseline.' }),
    runIds: t.globalIDList({ for: EvaluationRun, required: true, description: "The plan's `baselineRuns`." }),
    metrics: t.field({ type: [BaselineMetricInput], required: true }),
  }),
});

builder.mutationFields((t) => ({
  rescore: t.field({
    type: Rescoring,
    description:
      "Queues the steps of `Experiment.rescoringPlan` that the server can do. The baseline's own runs, metrics and status stay as they are. Safe to repeat.",
    args: { input: t.arg({ type: RescoreInput, required: true }) },
    resolve: (_, { input }, context) =>
      rescore(context, { ...input, experimentId: idOf(input.experimentId), baselineId: idOf(input.baselineId) }),
  }),
  recordBaselineMetrics: t.field({
    type: Scoring,
    description:
      "Comparisons that use exactly these runs take these figures instead of the baseline's logged ones, which stay as they are. Safe to repeat.",
    args: { input: t.arg({ type: RecordBaselineMetricsInput, required: true }) },
    resolve(_, { input }, { db }) {
      const runIds = input.runIds.map((id) => idOf(id));
      return db.$transaction((tx) => recordBaselineMetrics(tx, idOf(input.experimentId), runIds, input.metrics));
    },
  }),
}));
