import { checkObject } from '../../../base/json.ts';
import { builder } from '../../../graphql/builder.ts';
import { encodeGlobalID, idOf } from '../../../graphql/global-id.ts';
import { Evaluator, THRESHOLD } from '../../evaluators/graphql/evaluator.ts';
import { Experiment } from '../../experiments/graphql/experiment.ts';
import { MetricsSet } from '../../metrics-sets/graphql/metrics-set.ts';
import { baselineFields } from '../../scoring/graphql/pairwise.ts';
import { Scoring, spendingFields } from '../../scoring/graphql/scoring.ts';
import { StopEarlyInput, stopEarlyOf } from '../../stopping/graphql.ts';
import { scopeOf } from '../names.ts';
import {
  type ScoringPlan as Plan,
  type PlannedEvaluator as Planned,
  planScoring,
  scoreExperiment,
} from '../plan-scoring.ts';
import { type MetricPreview as Preview, previewScoring } from '../preview-scoring.ts';

const EvaluatorChoiceInput = builder.inputType('EvaluatorChoiceInput', {
  description: 'An evaluator as a user names it: a `spec`, or else a `kind` with the other fields.',
  fields: (t) => ({
    spec: t.string({ description: 'The name of a saved evaluator, or else `[name=]kind[:config][@threshold]`.' }),
    kind: t.string(),
    name: t.string({ description: "The metric's name. The kind unless given." }),
    config: t.field({ type: 'JSON', description: 'An object.' }),
    threshold: t.float({ description: THRESHOLD }),
    enabled: t.boolean({ description: 'False leaves it out.' }),
  }),
});

const PlanScoringInput = builder.inputType('PlanScoringInput', {
  description: 'The metrics that a user asks for.',
  fields: (t) => ({
    projectSlug: t.string({ required: true, description: 'It need not exist yet.' }),
    evaluators: t.field({ type: [EvaluatorChoiceInput] }),
    metricsSet: t.string({ description: 'NAME or NAME@VERSION.' }),
    localNames: t.stringList({ description: "The metrics that the caller's own functions fill. No name may repeat." }),
    localKinds: t.stringList({
      description: 'The kinds that the caller runs from plugins of its own, and checks itself.',
    }),
  }),
});

export const PlannedEvaluator = builder.objectRef<Planned>('PlannedEvaluator').implement({
  description: 'An evaluator of a plan. Give it to `scoreExperiment` as it is.',
  fields: (t) => ({
    id: t.id({
      nullable: true,
      description: 'Set for a saved evaluator.',
      resolve: ({ id }) => (id === undefined ? null : encodeGlobalID('Evaluator', id)),
    }),
    name: t.exposeString('name'),
    kind: t.exposeString('kind'),
    config: t.expose('config', { type: 'JSON', nullable: true }),
    threshold: t.exposeFloat('threshold', { nullable: true }),
  }),
});

const ScoringPlan = builder.objectRef<Plan>('ScoringPlan').implement({
  description: 'What a choice of metrics comes to.',
  fields: (t) => ({
    names: t.exposeStringList('names', {
      description:
        "The metrics of the evaluators and the set. If empty, the experiment's set or the default one is used.",
    }),
    evaluators: t.expose('evaluators', { type: [PlannedEvaluator] }),
    metricsSetId: t.id({
      nullable: true,
      resolve: ({ metricsSetId: id }) => (id === undefined ? null : encodeGlobalID('MetricsSet', id)),
    }),
  }),
});

builder.queryField('planScoring', (t) =>
  t.field({
    type: ScoringPlan,
    description:
      'Reads and checks every evaluator, so that a script can fail before any work is done. It writes nothing.',
    extensions: { forProjectKeys: true },
    args: { input: t.arg({ type: PlanScoringInput, required: true }) },
    resolve: async (_, { input }, context) => planScoring(context, await scopeOf(context, input.projectSlug), input),
  }),
);

export const PlannedEvaluatorInput = builder.inputType('PlannedEvaluatorInput', {
  description: 'One of `ScoringPlan.evaluators`.',
  fields: (t) => ({
    id: t.globalID({ for: Evaluator }),
    name: t.string({ required: true }),
    kind: t.string({ required: true }),
    config: t.field({ type: 'JSON' }),
    threshold: t.float(),
  }),
});

export const plannedOf = (given: (typeof PlannedEvaluatorInput.$inferInput)[] | null | undefined): Planned[] =>
  (given ?? []).map(({ id, config, ...evaluator }) => ({
    ...evaluator,
    id: idOf(id),
    config: checkObject(config, 'config'),
  }));

const ScoreExperimentInput = builder.inputType('ScoreExperimentInput', {
  description: 'An experiment and a `ScoringPlan`.',
  fields: (t) => ({
    experimentId: t.globalID({ for: Experiment, required: true }),
    evaluators: t.field({ type: [PlannedEvaluatorInput] }),
    metricsSetId: t.globalID({ for: MetricsSet }),
    follow: t.boolean({
      description:
        'As in `startScoring`. It also cancels any such scoring that a killed program left on the experiment.',
    }),
    ...spendingFields(t),
    ...baselineFields(t),
    except: t.stringList({ description: 'Entries of the metrics set to leave out, because the caller scores them.' }),
    stopEarly: t.field({
      type: StopEarlyInput,
      description:
        "Scores in a shuffled order, and stops once this gate's verdict is settled. See `Experiment.earlyStop`.",
    }),
  }),
});

builder.mutationField('scoreExperiment', (t) =>
  t.field({
    type: Scoring,
    description:
      'Saves the evaluators that are new, and then does what `startScoring` does. With no evaluator and no set, a scoring that stopped early is done again on every item.',
    args: { input: t.arg({ type: ScoreExperimentInput, required: true }) },
    resolve: (_, { input }, context) =>
      scoreExperiment(context, idOf(input.experimentId), {
        ...input,
        metricsSetId: idOf(input.metricsSetId),
        baselineId: idOf(input.baselineId),
        evaluators: plannedOf(input.evaluators),
        stopEarly: input.stopEarly ? stopEarlyOf(input.stopEarly) : undefined,
      }),
  }),
);

const MetricPreview = builder.objectRef<Preview>('MetricPreview').implement({
  description: 'How much of a sample of the outputs one metric would score.',
  fields: (t) => ({
    name: t.exposeString('name'),
    sampledOutputs: t.exposeInt('sampledOutputs'),
    outputs: t.exposeInt('outputs', {
      nullable: true,
      description: 'How many of those it could score. Null for a pairwise, manual or run evaluator that can run.',
    }),
    whyNot: t.exposeString('whyNot', { nullable: true, description: 'Why it would leave an output unscored.' }),
  }),
});

builder.prismaObjectField(Experiment, 'scoringPreview', (t) =>
  t.field({
    type: [MetricPreview],
    description:
      'What `scoreExperiment` would score with these arguments, found as in `evaluatorFit`. No model is asked, and nothing is stored.',
    extensions: { scope: 'WRITE' },
    args: {
      evaluators: t.arg({ type: [PlannedEvaluatorInput], required: true }),
      metricsSetId: t.arg.globalID({ for: MetricsSet }),
      baselineId: t.arg.globalID({ for: Experiment }),
    },
    resolve: (experiment, { evaluators, metricsSetId, baselineId }, context) =>
      previewScoring(context, experiment, {
        evaluators: plannedOf(evaluators),
        metricsSetId: idOf(metricsSetId),
        baselineId: idOf(baselineId),
      }),
  }),
);
