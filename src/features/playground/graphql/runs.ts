import type { Experiment as ExperimentRow, PromptRun as Row, Scoring as ScoringRow } from '../../../db/client.ts';
import { sql } from '../../../db/sql.ts';
import { builder } from '../../../graphql/builder.ts';
import { pageArgs } from '../../../graphql/connections.ts';
import type { Context } from '../../../graphql/context.ts';
import { idOf } from '../../../graphql/global-id.ts';
import { newestFirst, page } from '../../../graphql/paging.ts';
import { AppConfig } from '../../app-configs/graphql.ts';
import { ArenaEstimate } from '../../arenas/graphql/mutations.ts';
import { Dataset } from '../../datasets/graphql/dataset.ts';
import { Experiment, ExperimentConnection } from '../../experiments/graphql/experiment.ts';
import { ItemSelectionInput } from '../../experiments/graphql/mutations.ts';
import { MetricsSet } from '../../metrics-sets/graphql/metrics-set.ts';
import { Scoring } from '../../scoring/graphql/scoring.ts';
import { isActive } from '../../scoring/runs.ts';
import { PlannedEvaluatorInput, plannedOf } from '../../workflow/graphql/scoring.ts';
import { accountName, estimatePrompt, type RunInput, resumePrompt, runPrompt } from '../prompt-runs.ts';
import { promptFields } from './tries.ts';

const PromptRunStatus = builder.enumType('PromptRunStatus', {
  description: 'Where a prompt run stands. Only a completed one has scores to compare.',
  values: {
    RUNNING: {},
    COMPLETED: {},
    STOPPED: { description: 'Its scoring was cancelled or deleted. It can be resumed.' },
    FAILED: { description: '`error` says why. It can be resumed.' },
  },
});

const scoringOf = async ({ batch }: Context, { scoringId }: Row): Promise<ScoringRow | undefined> =>
  (await batch<ScoringRow>(sql`select * from scoring where id = ${scoringId}`))[0];

function statusOf(scoring: ScoringRow | undefined): typeof PromptRunStatus.$inferType {
  if (scoring && isActive(scoring)) return 'RUNNING';
  return scoring?.status === 'COMPLETED' || scoring?.status === 'FAILED' ? scoring.status : 'STOPPED';
}

const PromptRun = builder.prismaObject('PromptRun', {
  description: "The server's calls of a model for one experiment, whose `modelConfig` holds the prompt and the model.",
  fields: (t) => ({
    experiment: t.relation('experiment'),
    scoring: t.field({
      type: Scoring,
      nullable: true,
      description: 'It follows the calls. `scoringProgress` watches the run, and `cancelScoring` stops it.',
      resolve: (run, _, context) => scoringOf(context, run),
    }),
    status: t.field({
      type: PromptRunStatus,
      resolve: async (run, _, context) => statusOf(await scoringOf(context, run)),
    }),
    error: t.string({
      nullable: true,
      description: 'Why it failed, such as that a key is missing, the provider refused or the budget is spent.',
      resolve: async (run, _, context) => run.error ?? (await scoringOf(context, run))?.error,
    }),
    maxCostUsd: t.exposeFloat('maxCostUsd', { nullable: true, description: 'The budget that holds for it.' }),
    costUsd: t.float({
      description: 'What the priced calls of the model and the judges have cost so far, in US dollars.',
      async resolve({ experimentId: id }, _, { batch }) {
        const [account] = await batch<{ costUsd: number }>(
          sql`select cost_usd from spend_account
              where project_id = (select project_id from experiment where id = ${id}) and name = ${accountName(id)}`,
        );
        return account?.costUsd ?? 0;
      },
    }),
  }),
});

builder.prismaObjectField(Experiment, 'promptRun', (t) =>
  t.relation('promptRun', { type: PromptRun, nullable: true, description: 'Set if `runPrompt` made it.' }),
);

builder.prismaObjectField(Dataset, 'promptExperiments', (t) =>
  t.field({
    type: ExperimentConnection,
    description: 'The experiments that `runPrompt` made on it, newest first.',
    args: pageArgs(t.arg),
    resolve({ id }, args, context) {
      const isRun = sql`exists (select from prompt_run where experiment_id = experiment.id)`;
      return page<ExperimentRow>(context, args, newestFirst('experiment', 'dataset_id', id, isRun));
    },
  }),
);

const BUDGET = "For the model and the judges together. It cannot raise the operator's cap.";

const RunPromptInput = builder.inputType('RunPromptInput', {
  description: 'A `prompt` and a `model`, or else an `appConfigId`, and the dataset to run it on.',
  fields: (t) => ({
    ...promptFields(t),
    appConfigId: t.globalID({ for: AppConfig }),
    name: t.string({ required: true, description: "The experiment's." }),
    description: t.string(),
    selection: t.field({ type: ItemSelectionInput, description: 'Every active item unless given.' }),
    trials: t.int({ description: 'From 1 to 100. 1 unless given.' }),
    baselineId: t.globalID({ for: Experiment }),
    evaluators: t.field({
      type: [PlannedEvaluatorInput],
      description: "With no evaluator and no set: those that scored the baseline, or else the project's default set.",
    }),
    metricsSetId: t.globalID({ for: MetricsSet }),
    maxCostUsd: t.float({ description: BUDGET }),
    concurrency: t.int({ description: "Calls at once, within the provider's own limits. 8 unless given." }),
    bypassCache: t.boolean({ description: 'Asks the judges again, and caches the new answers.' }),
  }),
});

const ResumePromptInput = builder.inputType('ResumePromptInput', {
  description: 'A prompt run to go on with.',
  fields: (t) => ({
    experimentId: t.globalID({ for: Experiment, required: true }),
    maxCostUsd: t.float({ description: `${BUDGET} It stays as it was unless given, and null lifts it.` }),
    keepFailures: t.boolean({ description: 'Calls that failed are not made again, and score 0.' }),
  }),
});

const runInput = (input: typeof RunPromptInput.$inferInput): RunInput => ({
  ...input,
  datasetId: idOf(input.datasetId),
  appConfigId: idOf(input.appConfigId),
  baselineId: idOf(input.baselineId),
  metricsSetId: idOf(input.metricsSetId),
  evaluators: plannedOf(input.evaluators),
});

builder.mutationFields((t) => ({
  runPrompt: t.field({
    type: PromptRun,
    description:
      "Checks the prompt against every item, makes the experiment and queues the calls. It uses the operator's providers, and takes no code, address or secret.",
    args: { input: t.arg({ type: RunPromptInput, required: true }) },
    resolve: (_, { input }, context) => runPrompt(context, runInput(input)),
  }),
  estimatePrompt: t.field({
    type: ArenaEstimate,
    description: 'Checks all that `runPrompt` would, calls no model and writes nothing.',
    args: { input: t.arg({ type: RunPromptInput, required: true }) },
    resolve: (_, { input }, context) => estimatePrompt(context, runInput(input)),
  }),
  resumePrompt: t.field({
    type: PromptRun,
    description: 'Makes only the calls that are missing or failed, and scores all outputs with the same evaluators.',
    args: { input: t.arg({ type: ResumePromptInput, required: true }) },
    resolve: (_, { input }, context) => resumePrompt(context, idOf(input.experimentId), input),
  }),
}));
