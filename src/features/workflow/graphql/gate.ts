import { builder } from '../../../graphql/builder.ts';
import { encodeGlobalID, idOf } from '../../../graphql/global-id.ts';
import { BASELINE_ID } from '../../comparisons/graphql/rescoring.ts';
import { Experiment } from '../../experiments/graphql/experiment.ts';
import { WithoutBaseline } from '../../releases/graphql/release-check.ts';
import { EvaluationRun } from '../../scoring/graphql/run.ts';
import { Scoring, spendingFields } from '../../scoring/graphql/scoring.ts';
import { scopeOf } from '../names.ts';
import { type GatePlan as Plan, planGate } from '../plan-gate.ts';
import { type Preparation, prepareCheck } from '../prepare-check.ts';

const PlanGateInput = builder.inputType('PlanGateInput', {
  description: 'A gate as a user names it.',
  fields: (t) => ({
    projectSlug: t.string({ required: true, description: 'It need not exist yet.' }),
    policy: t.string({ description: 'YAML or JSON. With neither this nor `policyName`: `regression: {}`.' }),
    policyFile: t.string({ description: 'The file that `policy` was read from, for errors to name.' }),
    policyName: t.string({ description: 'A saved policy, as NAME or NAME@VERSION.' }),
    baseline: t.string({
      description:
        'An alias or an experiment. An alias that is not set is accepted if it is written `alias:NAME`, is `promote` too, or is required.',
    }),
    requireBaseline: t.boolean({ description: 'Fails while the alias is not set, instead of leaving out rules.' }),
    promote: t.string({ description: 'The alias that a pass is to move.' }),
    metrics: t.stringList({ description: 'The metrics that will be scored. Any name will do unless given.' }),
  }),
});

const GatePlan = builder.objectRef<Plan>('GatePlan').implement({
  description: 'The arguments of the same names for `prepareCheck`, `releaseCheck` and `recordReleaseDecision`.',
  fields: (t) => ({
    policy: t.exposeString('policy'),
    policyId: t.id({
      nullable: true,
      description: 'Set for a saved policy. A decision takes it in place of `policy`.',
      resolve: ({ policyId: id }) => (id === undefined ? null : encodeGlobalID('ReleasePolicy', id)),
    }),
    baselineId: t.id({
      nullable: true,
      resolve: ({ baselineId: id }) => (id === undefined ? null : encodeGlobalID('Experiment', id)),
    }),
    baselineAlias: t.exposeString('baselineAlias', { nullable: true }),
    withoutBaseline: t.field({ type: WithoutBaseline, resolve: ({ withoutBaseline }) => withoutBaseline ?? 'ERROR' }),
    promote: t.exposeString('promote', { nullable: true }),
  }),
});

builder.queryField('planGate', (t) =>
  t.field({
    type: GatePlan,
    description: 'Finds and checks a policy and a baseline, so that a script can fail before any work is done.',
    extensions: { forProjectKeys: true },
    args: { input: t.arg({ type: PlanGateInput, required: true }) },
    resolve: async (_, { input }, context) => planGate(await scopeOf(context, input.projectSlug), input),
  }),
);

const RescoredMetric = builder.objectRef<Preparation['rescored'][number]>('RescoredMetric').implement({
  description: 'A metric that was scored again for a check.',
  fields: (t) => ({
    experiment: t.expose('experiment', { type: Experiment }),
    metric: t.exposeString('metric'),
    reason: t.exposeString('reason'),
  }),
});

const CheckPreparation = builder.objectRef<Preparation>('CheckPreparation').implement({
  description: 'What a client is to do next. Do all that it lists, and call again for as long as it has a cursor.',
  fields: (t) => ({
    cursor: t.exposeString('cursor', { nullable: true, description: 'Null at the end.' }),
    baseline: t.expose('baseline', {
      type: Experiment,
      nullable: true,
      description: 'Null if there is none to compare with.',
    }),
    scoreLocally: t.exposeStringList('scoreLocally', {
      description:
        'Those of `localMetrics` to score the baseline on, with `forComparison`. For a pairwise one, score the candidate against the baseline.',
    }),
    started: t.expose('started', { type: [Scoring], description: 'To wait for, however they end.' }),
    awaited: t.expose('awaited', {
      type: [Scoring],
      description: "Other callers' scorings, to wait for and not to cancel.",
    }),
    summariseRuns: t.expose('summariseRuns', {
      type: [EvaluationRun],
      nullable: true,
      description:
        "Set at the end if a program should compute the baseline's experiment metrics again, from these runs, for `recordBaselineMetrics`.",
    }),
    failure: t.exposeString('failure', {
      nullable: true,
      description: 'Set at the end if a scoring could not go on. Report that, and not a failed gate.',
    }),
    rescored: t.expose('rescored', { type: [RescoredMetric], description: 'Filled at the end.' }),
    notes: t.exposeStringList('notes', {
      description: "Filled at the end: what was done and left, for the check's report.",
    }),
  }),
});

const PrepareCheckInput = builder.inputType('PrepareCheckInput', {
  description: 'A candidate and its baseline. Give the same with every call.',
  fields: (t) => ({
    experimentId: t.globalID({ for: Experiment, required: true }),
    baselineId: t.globalID({ for: Experiment, description: BASELINE_ID }),
    baselineAlias: t.string(),
    judges: t.boolean({ description: 'Also scores again with evaluators that call a model.' }),
    ...spendingFields(t),
    localMetrics: t.stringList({ description: 'The metrics whose evaluators the caller has.' }),
    onlyLocal: t.boolean({ description: 'The server scores nothing itself.' }),
    cursor: t.string({ description: 'From the call before.' }),
  }),
});

builder.mutationField('prepareCheck', (t) =>
  t.field({
    type: CheckPreparation,
    description:
      'Has stored outputs scored again where a comparison needs it. With a key that only reads, it says what is left. Safe to repeat.',
    extensions: { scope: 'READ' },
    args: { input: t.arg({ type: PrepareCheckInput, required: true }) },
    resolve: (_, { input }, context) =>
      prepareCheck(context, { ...input, experimentId: idOf(input.experimentId), baselineId: idOf(input.baselineId) }),
  }),
);
