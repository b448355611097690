import type { EvaluationRun as RunRow } from '../../../db/client.ts';
import { sql } from '../../../db/sql.ts';
import { configWarnings } from '../../../evaluation/warnings.ts';
import { builder } from '../../../graphql/builder.ts';
import { connectionOf, pageArgs } from '../../../graphql/connections.ts';
import { nodeById } from '../../../graphql/global-id.ts';
import { newestFirst, page } from '../../../graphql/paging.ts';
import { THRESHOLD, WARNINGS } from '../../evaluators/graphql/evaluator.ts';
import { Experiment } from '../../experiments/graphql/experiment.ts';
import { asksModels } from '../chunks.ts';
import { describeOnlySkips } from '../no-scores.ts';
import { describeOnlyErrors } from '../only-errors.ts';
import { currentRunsOf, doneOf } from '../runs.ts';
import { RunSummary } from './summary.ts';

export const ScoringStatus = builder.enumType('ScoringStatus', {
  description: 'Where a scoring, or one of its runs, stands.',
  values: {
    QUEUED: { description: 'Waiting for a worker.' },
    RUNNING: {},
    COMPLETED: { description: 'Every result exists, though some may be errors.' },
    FAILED: { description: 'It could not go on; `error` says why.' },
    CANCELLED: {},
  },
});

export const RunSource = builder.enumType('RunSource', {
  description: "Where a run's results come from.",
  values: {
    SERVER: { description: 'A plugin.' },
    CLIENT: { description: 'A program, through `recordResults`.' },
    HUMAN: { description: 'People, through `recordResults`.' },
  },
});

const ModelUsage = builder.objectRef<RunRow>('ModelUsage').implement({
  description: 'The model calls that a run made, including repairs and calls whose verdict was unusable.',
  fields: (t) => ({
    calls: t.exposeInt('modelCalls', { description: 'Calls that a provider answered.' }),
    cachedCalls: t.exposeInt('cachedCalls', { description: 'Calls that the cache answered at no cost.' }),
    inputTokens: t.exposeFloat('inputTokens'),
    outputTokens: t.exposeFloat('outputTokens'),
    costUsd: t.float({
      nullable: true,
      description: 'Null when any call has no known price or usage.',
      resolve: ({ unpricedCalls, costUsd }) => (unpricedCalls > 0 ? null : costUsd),
    }),
  }),
});

export const EvaluationRun = builder.prismaNode('EvaluationRun', {
  ...nodeById,
  description: 'One metric over one experiment, with everything that decided its scores.',
  fields: (t) => ({
    name: t.exposeString('name', { description: "The metric's name, as comparisons and policies use it." }),
    experiment: t.relation('experiment'),
    scoring: t.relation('scoring', { nullable: true }),
    evaluator: t.relation('evaluator', { nullable: true }),
    source: t.expose('source', { type: RunSource }),
    kind: t.exposeString('kind', { description: "The plugin's kind, or `client` or `manual`." }),
    skipReason: t.exposeString('skipReason', {
      nullable: true,
      description: 'Why it could not run at all. It then has no results.',
    }),
    pluginVersion: t.exposeString('pluginVersion', { nullable: true }),
    sourceHash: t.exposeString('sourceHash', { nullable: true, description: "A hash of the plugin's code." }),
    judgeModel: t.exposeString('judgeModel', {
      nullable: true,
      description: 'The judge that it asked, as provider/model.',
    }),
    embeddingModel: t.exposeString('embeddingModel', { nullable: true }),
    forComparison: t.exposeBoolean('forComparison', {
      description:
        "Made to compare its experiment with one that was scored in this way. It is never among the experiment's `runs`.",
    }),
    pairwise: t.exposeBoolean('pairwise', {
      description: "Its scores say how each output did against the baseline's: 1 is a win, 0.5 a tie and 0 a loss.",
    }),
    baseline: t.relation('baseline', {
      nullable: true,
      description: 'The only experiment that a pairwise run says anything about. Null once that is deleted.',
    }),
    promptVersion: t.exposeString('promptVersion', {
      nullable: true,
      description: "The plugin's version, and a hash of the settings that shape the judge's prompt.",
    }),
    modelUsage: t.field({
      type: ModelUsage,
      nullable: true,
      description: 'Null unless it uses a model.',
      resolve: (run) => (asksModels(run) ? run : null),
    }),
    config: t.expose('config', { type: 'JSON', description: "The evaluator's config, with its defaults filled in." }),
    warnings: t.stringList({ description: WARNINGS, resolve: (run, _, { plugins }) => configWarnings(plugins, run) }),
    threshold: t.exposeFloat('threshold', { nullable: true, description: THRESHOLD }),
    status: t.expose('status', { type: ScoringStatus }),
    error: t.exposeString('error', { nullable: true, description: 'Why it FAILED.' }),
    onlyErrors: t.string({
      nullable: true,
      description: 'Set when it completed with errors and no score: the first error, and what to do.',
      resolve: (run, _, { db }) => describeOnlyErrors(db, run),
    }),
    onlySkips: t.string({
      nullable: true,
      description: 'Set when it could not run, or skipped every output: the commonest reason.',
      resolve: (run, _, { db }) => describeOnlySkips(db, run),
    }),
    stale: t.exposeBoolean('stale', {
      description:
        'Outputs were added or filled in after it began, here or in its `baseline`. No comparison or gate uses it; score again.',
    }),
    total: t.exposeInt('total', { description: 'Results expected.' }),
    notRun: t.exposeInt('notRun', {
      description: 'Outputs that it left out because it stopped early. They are no part of `total`.',
    }),
    done: t.int({ description: 'Results stored.', resolve: doneOf }),
    summary: t.field({ type: RunSummary, resolve: (run) => run }),
    createdAt: t.expose('createdAt', { type: 'DateTime' }),
    startedAt: t.expose('startedAt', { type: 'DateTime', nullable: true }),
    finishedAt: t.expose('finishedAt', { type: 'DateTime', nullable: true }),
  }),
});

export const EvaluationRunConnection = connectionOf(EvaluationRun, 'EvaluationRun');

builder.prismaObjectFields(Experiment, (t) => ({
  runs: t.field({
    type: [EvaluationRun],
    description: 'The latest summarised run of each metric.',
    resolve: ({ id }, _, { batch }) => batch<RunRow>(currentRunsOf(id)),
  }),
  run: t.field({
    type: EvaluationRun,
    nullable: true,
    description: 'The latest summarised run of one metric.',
    args: { name: t.arg.string({ required: true }) },
    resolve: async ({ id }, { name }, { batch }) =>
      (await batch<RunRow>(currentRunsOf(id))).find((run) => run.name === name),
  }),
  runHistory: t.field({
    type: EvaluationRunConnection,
    description: 'Every run, whatever became of it, newest first.',
    args: { ...pageArgs(t.arg), name: t.arg.string({ description: 'Only this metric.' }) },
    resolve: ({ id }, { name, ...args }, context) =>
      page<RunRow>(
        context,
        args,
        newestFirst('evaluation_run', 'experiment_id', id, name != null && sql`name = ${name}`),
      ),
  }),
}));
