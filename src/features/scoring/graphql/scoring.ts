import { found } from '../../../base/errors.ts';
import type { EvaluationRun as RunRow, Scoring as ScoringRow } from '../../../db/client.ts';
import { sql } from '../../../db/sql.ts';
import { builder, type InputFields } from '../../../graphql/builder.ts';
import { connectionOf, pageArgs } from '../../../graphql/connections.ts';
import { idOf, nodeById } from '../../../graphql/global-id.ts';
import { newestFirst, page } from '../../../graphql/paging.ts';
import { Evaluator } from '../../evaluators/graphql/evaluator.ts';
import { Experiment } from '../../experiments/graphql/experiment.ts';
import { MetricsSet } from '../../metrics-sets/graphql/metrics-set.ts';
import { Project } from '../../projects/graphql.ts';
import { finishScoring } from '../following.ts';
import { cancelScoring, scoringTopic } from '../lifecycle.ts';
import { describeNoScores } from '../no-scores.ts';
import { resumeScoring, retryErrors, unfinishedParts } from '../retry.ts';
import { isActive } from '../runs.ts';
import { startScoring } from '../start-scoring.ts';
import { baselineFields } from './pairwise.ts';
import { EvaluationRun, ScoringStatus } from './run.ts';

const RunEvaluation = builder.prismaObject('RunEvaluatorStep', {
  name: 'RunEvaluation',
  description: "A run evaluator's part in a scoring. Its figures become experiment metrics under its name.",
  fields: (t) => ({
    name: t.exposeString('name'),
    kind: t.exposeString('kind'),
    pluginVersion: t.exposeString('pluginVersion'),
    config: t.expose('config', { type: 'JSON' }),
    status: t.expose('status', { type: ScoringStatus }),
    error: t.exposeString('error', { nullable: true }),
    skipReason: t.exposeString('skipReason', { nullable: true }),
  }),
});

const runsOf = (scoringId: number) => sql`select * from evaluation_run where scoring_id = ${scoringId} order by id`;

export const Scoring = builder.prismaNode('Scoring', {
  ...nodeById,
  description:
    'One request to score an experiment: a run for each evaluator. It is COMPLETED even where some results are errors.',
  fields: (t) => ({
    experiment: t.relation('experiment'),
    metricsSet: t.relation('metricsSet', { nullable: true }),
    status: t.expose('status', { type: ScoringStatus }),
    total: t.exposeInt('total', { description: 'Results expected, over all runs.' }),
    done: t.exposeInt('done', { description: 'Results stored, over all runs.' }),
    error: t.exposeString('error', { nullable: true, description: 'Which runs failed, and why.' }),
    scoredNothing: t.string({
      nullable: true,
      description: 'Set when it is COMPLETED, but no evaluator gave a score: why not, with a line for each.',
      resolve: async (scoring, _, { db, batch }) =>
        describeNoScores(db, scoring, await batch<RunRow>(runsOf(scoring.id))),
    }),
    unfinished: t.stringList({
      description:
        'The metrics that `resumeScoring` would take up: those that were cancelled or failed, and have not been scored since.',
      async resolve(scoring, _, { db }) {
        const { runs, steps } = await unfinishedParts(db, scoring);
        return [...runs, ...steps].map(({ name }) => name);
      },
    }),
    runs: t.relation('runs', { query: { orderBy: { id: 'asc' } } }),
    runEvaluations: t.relation('runEvaluations', { type: RunEvaluation, query: { orderBy: { name: 'asc' } } }),
    following: t.boolean({
      description: 'True while it waits for more outputs. See `StartScoringInput.follow`.',
      resolve: ({ lastOutputAt }) => lastOutputAt !== null,
    }),
    maxCostUsd: t.exposeFloat('maxCostUsd', { nullable: true, description: 'The spend cap that holds for it.' }),
    createdAt: t.expose('createdAt', { type: 'DateTime' }),
    startedAt: t.expose('startedAt', { type: 'DateTime', nullable: true }),
    finishedAt: t.expose('finishedAt', { type: 'DateTime', nullable: true }),
  }),
});

const ScoringConnection = connectionOf(Scoring, 'Scoring');

for (const [owner, column] of [
  [Project, 'project_id'],
  [Experiment, 'experiment_id'],
] as [typeof Project, string][]) {
  builder.prismaObjectField(owner, 'scorings', (t) =>
    t.field({
      type: ScoringConnection,
      description: 'Newest first.',
      args: { ...pageArgs(t.arg), status: t.arg({ type: [ScoringStatus], description: 'Any of these.' }) },
      resolve({ id }, { status, ...args }, context) {
        const matching = status && sql`status = any (${status}::text[]::scoring_status[])`;
        return page<ScoringRow>(context, args, newestFirst('scoring', column, id, matching));
      },
    }),
  );
}

builder.prismaObjectField(Experiment, 'scoredNothing', (t) =>
  t.string({
    nullable: true,
    description: 'Set when it is COMPLETED, but neither its latest scoring nor anything since gave a score: why not.',
    async resolve({ id, status }, _, { db, batch }) {
      if (status !== 'COMPLETED') return null;
      const own = sql`experiment_id = ${id} and not for_comparison`;
      const [latest] = await batch<ScoringRow>(sql`select * from scoring where ${own} order by id desc limit 1`);
      if (!latest) return null;
      const since = await batch<RunRow>(sql`
        select * from evaluation_run
        where ${own} and id >= (select min(id) from evaluation_run where scoring_id = ${latest.id}) order by id`);
      return describeNoScores(db, latest, since);
    },
  }),
);

export const spendingFields = (t: InputFields) => ({
  maxCostUsd: t.float({
    description:
      "No call to a model starts once this much is spent, and the runs that need one fail. It cannot raise the operator's cap.",
  }),
  bypassCache: t.boolean({ description: 'Asks the models again, and caches the new answers.' }),
});

const RetryErrorsInput = builder.inputType('RetryErrorsInput', {
  description: 'The run to take up again.',
  fields: (t) => ({ runId: t.globalID({ for: EvaluationRun, required: true }), ...spendingFields(t) }),
});

const ResumeScoringInput = builder.inputType('ResumeScoringInput', {
  description: 'The scoring to take up again. Its spend cap does not carry over.',
  fields: (t) => ({ scoringId: t.globalID({ for: Scoring, required: true }), ...spendingFields(t) }),
});

const StartScoringInput = builder.inputType('StartScoringInput', {
  description: 'What to score, and with what.',
  fields: (t) => ({
    experimentId: t.globalID({ for: Experiment, required: true }),
    ...spendingFields(t),
    follow: t.boolean({
      description:
        'Scores each output as it is recorded, so it can start before the tasks do. End it with `finishScoring`. It is cancelled after a day without outputs.',
    }),
    ...baselineFields(t),
    evaluatorIds: t.globalIDList({ for: Evaluator }),
    metricsSetId: t.globalID({
      for: MetricsSet,
      description: "With neither this nor evaluators: the experiment's set, or else the project's default.",
    }),
  }),
});

builder.mutationFields((t) => ({
  startScoring: t.field({
    type: Scoring,
    description: 'Returns once the work is durably queued. It adds runs and overwrites nothing.',
    args: { input: t.arg({ type: StartScoringInput, required: true }) },
    resolve: (_, { input }, context) =>
      startScoring(context, idOf(input.experimentId), {
        ...input,
        evaluatorIds: input.evaluatorIds?.map((id) => idOf(id)),
        metricsSetId: idOf(input.metricsSetId),
        baselineId: idOf(input.baselineId),
      }),
  }),
  retryErrors: t.field({
    type: Scoring,
    description:
      "Adds a run that keeps this one's good results, and scores only its errors and the outputs that it never reached.",
    args: { input: t.arg({ type: RetryErrorsInput, required: true }) },
    resolve: (_, { input }, context) => retryErrors(context, idOf(input.runId), input),
  }),
  resumeScoring: t.field({
    type: Scoring,
    description:
      'Does what `retryErrors` does for all the `unfinished` metrics of a scoring that was cancelled or failed, in one new scoring. It does not stop early.',
    args: { input: t.arg({ type: ResumeScoringInput, required: true }) },
    resolve: (_, { input }, context) => resumeScoring(context, idOf(input.scoringId), input),
  }),
  finishScoring: t.field({
    type: Scoring,
    description:
      'Tells a scoring that follows the tasks that no more outputs will come. Failed and missing outputs get their 0, and it completes once the others are scored. Safe to repeat.',
    args: { id: t.arg.globalID({ for: Scoring, required: true }) },
    resolve: (_, { id }, { db }) => finishScoring(db, idOf(id)),
  }),
  cancelScoring: t.field({
    type: Scoring,
    description: 'Stops the runs that have not completed. Their results so far stay readable. Safe to repeat.',
    args: { id: t.arg.globalID({ for: Scoring, required: true }) },
    resolve: (_, { id }, { db }) => cancelScoring(db, idOf(id)),
  }),
}));

builder.subscriptionField('scoringProgress', (t) =>
  t.field({
    type: Scoring,
    description: 'The current state at once, then each change, ending after the final state.',
    args: { id: t.arg.globalID({ for: Scoring, required: true }) },
    async subscribe(_, args, { db, notifications, ownWork }) {
      const id = idOf(args.id);
      ownWork?.scorings.add(id);
      const read = () => db.scoring.findUnique({ where: { id } });
      found(await read(), 'scoring');
      return notifications.watch({ topic: scoringTopic(id), read, isFinal: (scoring) => !isActive(scoring) });
    },
    resolve: (scoring: ScoringRow) => scoring,
  }),
);
