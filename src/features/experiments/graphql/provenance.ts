import { checkBatch } from '../../../graphql/batch-input.ts';
import { builder, type InputFields } from '../../../graphql/builder.ts';
import { idOf } from '../../../graphql/global-id.ts';
import { NamedValue, NamedValueInput } from '../../../graphql/values.ts';
import { AppConfig } from '../../app-configs/graphql.ts';
import { MetricsSet } from '../../metrics-sets/graphql/metrics-set.ts';
import { logMetrics, logParameters } from '../logging.ts';
import type { GitState as GitShape } from '../provenance.ts';
import { Experiment } from './experiment.ts';

const GitState = builder.objectRef<GitShape>('GitState').implement({
  description: 'The code that an experiment ran.',
  fields: (t) => ({
    commit: t.exposeString('commit'),
    branch: t.exposeString('branch', { nullable: true }),
    dirty: t.exposeBoolean('dirty', {
      nullable: true,
      description: 'There were uncommitted changes. Null when unknown.',
    }),
    remoteUrl: t.exposeString('remoteUrl', { nullable: true, description: "The remote's URL, without credentials." }),
  }),
});

builder.prismaObjectFields(Experiment, (t) => ({
  metricsSet: t.relation('metricsSet', {
    nullable: true,
    description: 'What it is scored with unless a scoring says otherwise.',
  }),
  appConfig: t.relation('appConfig', { nullable: true }),
  modelConfig: t.expose('modelConfig', {
    type: 'JSON',
    nullable: true,
    description:
      'Free-form, or a snapshot of the app config: `app_config_id`, `name`, `version`, `content_hash`, `prompt`, `model` and `retrieval`.',
  }),
  parameters: t.expose('parameters', {
    type: 'JSON',
    description: 'An object. Locked once it is scored, or if it has an app config.',
  }),
  versionLabel: t.exposeString('versionLabel', { nullable: true, description: 'Such as a release tag.' }),
  git: t.field({
    type: GitState,
    nullable: true,
    resolve: ({ gitCommit: commit, gitBranch: branch, gitDirty: dirty, gitRemoteUrl: remoteUrl }) =>
      commit === null ? null : { commit, branch, dirty, remoteUrl },
  }),
  experimentMetrics: t.field({
    type: [NamedValue],
    description: 'Numbers that were logged for the whole experiment, by name.',
    select: { metrics: { orderBy: { name: 'asc' } } },
    resolve: ({ metrics }) => metrics,
  }),
}));

export const GitStateInput = builder.inputType('GitStateInput', {
  description: 'The code that an experiment runs.',
  fields: (t) => ({
    commit: t.string({ required: true }),
    branch: t.string(),
    dirty: t.boolean(),
    remoteUrl: t.string({ description: 'Credentials in it are dropped.' }),
  }),
});

export function provenanceFields(t: InputFields) {
  return {
    metricsSetId: t.globalID({ for: MetricsSet, description: 'Pins the set, which can then no longer be edited.' }),
    appConfigId: t.globalID({ for: AppConfig }),
    appConfigAlias: t.string({ description: 'Names the app config, instead of `appConfigId`.' }),
    modelConfig: t.field({ type: 'JSON', description: 'An object. Ignored when an app config is named.' }),
    parameters: t.field({ type: 'JSON', description: 'An object.' }),
    versionLabel: t.string({ description: 'Unless given: the short commit, with `-dirty` if it was.' }),
    git: t.field({ type: GitStateInput }),
  };
}

const LogParametersInput = builder.inputType('LogParametersInput', {
  description: 'Parameters to add to an experiment.',
  fields: (t) => ({
    experimentId: t.globalID({ for: Experiment, required: true }),
    parameters: t.field({ type: 'JSON', required: true, description: 'An object.' }),
  }),
});

export const MetricSourceInput = builder.inputType('MetricSourceInput', {
  description: 'A metric whose results a number was computed from.',
  fields: (t) => ({
    metric: t.string({ required: true }),
    scored: t.int({ required: true, description: 'The outputs that had a score.' }),
    unscored: t.int({ required: true, description: 'The outputs that had an evaluator error or no result.' }),
  }),
});

const LogExperimentMetricsInput = builder.inputType('LogExperimentMetricsInput', {
  description: 'Numbers about a whole experiment, which holds up to 1,000.',
  fields: (t) => ({
    experimentId: t.globalID({ for: Experiment, required: true }),
    metrics: t.field({ type: [NamedValueInput], required: true }),
    sources: t.field({
      type: [MetricSourceInput],
      description:
        "For numbers computed from results. A policy's `min_coverage` then applies to them. A list, even an empty one, also says that outputs were read as `Output.answer`, without their reasoning.",
    }),
    version: t.string({
      description:
        "Of the code that computed them, such as its hash. A baseline's figure of another version is not compared until `recordBaselineMetrics` gives one of this version. Figures with a version are deleted when the outputs change.",
    }),
  }),
});

builder.mutationFields((t) => ({
  logParameters: t.field({
    type: Experiment,
    description: 'Adds or replaces parameters by key. A CONFLICT once they are locked, unless nothing changes.',
    args: { input: t.arg({ type: LogParametersInput, required: true }) },
    resolve: (_, { input }, { db }) => logParameters(db, idOf(input.experimentId), input.parameters),
  }),
  logExperimentMetrics: t.field({
    type: Experiment,
    description:
      "Logs numbers about a whole experiment, replacing any of the same name. A policy's `experiment_metrics` gates them.",
    args: { input: t.arg({ type: LogExperimentMetricsInput, required: true }) },
    resolve: (_, { input }, { db }) =>
      db.$transaction((tx) =>
        logMetrics(tx, idOf(input.experimentId), checkBatch(input.metrics, 'metrics'), {
          sources: input.sources,
          version: input.version,
        }),
      ),
  }),
}));
