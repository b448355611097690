// A prompt run is an ordinary experiment whose outputs the workers get from a model. Its scoring follows the calls, and
// is the one record of whether it is going on: cancelling that scoring stops the calls too.
import { badInput, conflict, found } from '../../base/errors.ts';
import { checkObject, type Json, type JsonObject } from '../../base/json.ts';
import { quoted } from '../../base/words.ts';
import { type Db, type Experiment, type PromptRun, rolledBack } from '../../db/client.ts';
import { inSizedBatches } from '../../db/sized-batches.ts';
import { meteredRows, sql } from '../../db/sql.ts';
import type { Services } from '../../graphql/context.ts';
import { jobType } from '../../jobs/queue.ts';
import { labelOf } from '../../models/routes.ts';
import { arenaCapUsd } from '../../runner/arena/budgets.ts';
import { type Estimate, estimateOf } from '../../runner/arena/contestants.ts';
import { type PromptContent, runnablePrompt } from '../../runner/arena/prompt.ts';
import { checkConcurrency, checkHasPrice } from '../arenas/plan.ts';
import type { Item } from '../datasets/revisions.ts';
import { lockWithBaseline } from '../experiments/baselines.ts';
import { type ExperimentInput, insertExperiment } from '../experiments/experiments.ts';
import { joinItem } from '../experiments/outputs.ts';
import type { PlannedRun } from '../scoring/plan-runs.ts';
import { checkCallsMade } from '../scoring/prompt-calls.ts';
import { ACTIVE } from '../scoring/runs.ts';
import { capOf, insertScoring } from '../scoring/start-scoring.ts';
import { type MetricChoice, planMetrics, planMetricsAgain } from './metrics.ts';

const ITEMS_AT_ONCE = 100;

export interface RunInput extends Omit<ExperimentInput, 'modelConfig' | 'appConfigAlias'>, MetricChoice {
  prompt?: Json;
  model?: Json;
  maxCostUsd?: number | null;
  concurrency?: number | null;
  bypassCache?: boolean | null;
}

/** One turn of a worker at a run. */
export interface Slice {
  experimentId: number;
  scoringId: number;
  /** It calls the model on the items after this position. */
  after: number;
  /** Calls that failed are not made again, and score 0. */
  keepFailures?: boolean;
}

/** A run's jobs go one after the other, so a resumed run never pays for a call that is still under way. */
export const runPromptJob = jobType<Slice>('run_prompt', ({ experimentId }) => `prompt ${experimentId}`);

/** The runner tells models apart by key, and a run has one. */
export const MODEL_KEY = 'model';

/** The name of the account that the model and the judges share or, with a key, of the model's own. */
export const accountName = (experimentId: number, key?: string): string =>
  key === undefined ? `prompt ${experimentId}` : `prompt ${experimentId} ${key}`;

export const contentOf = ({ prompt, model }: { prompt?: Json; model?: Json }): PromptContent => ({
  prompt: checkObject(prompt, 'prompt') ?? {},
  model: checkObject(model, 'model') ?? {},
});

export function promptOf({ models }: Services, { modelConfig }: Experiment) {
  const prompt = runnablePrompt(contentOf(modelConfig as JsonObject), 'The prompt');
  return { ...prompt, route: models.route(prompt) };
}

export const itemsOf = (db: Db, { id, datasetId }: Experiment, after = 0): AsyncGenerator<Item[]> =>
  inSizedBatches<Item>(db, ITEMS_AT_ONCE, (metered, last, size) =>
    meteredRows(
      metered,
      sql`select item.* from (
            select * from experiment_item where experiment_id = ${id} and position > ${last?.position ?? after}
            order by position limit ${size}
          ) covered ${joinItem(datasetId)} order by covered.position`,
    ),
  );

async function* eachItem(db: Db, experiment: Experiment): AsyncGenerator<Item> {
  for await (const items of itemsOf(db, experiment)) yield* items;
}

interface Start extends Pick<PromptRun, 'concurrency'>, Pick<Slice, 'keepFailures'> {
  runs: PlannedRun[];
  metricsSetId?: number;
  maxCostUsd?: number | null;
  bypassCache?: boolean | null;
}

/** Call it under the experiment's lock. */
async function start(tx: Db, services: Services, experiment: Experiment, options: Start): Promise<PromptRun> {
  const { id: experimentId, projectId } = experiment;
  const { runs, metricsSetId, bypassCache, concurrency, keepFailures } = options;
  const maxCostUsd = capOf(services, options) ?? null;
  const { route } = promptOf(services, experiment);
  if (maxCostUsd !== null) await checkHasPrice(services, route, labelOf(route));
  const { id: scoringId } = await insertScoring(tx, services, experiment, runs, {
    follow: true,
    metricsSetId,
    bypassCache,
    sharedAccount: accountName(experimentId),
    maxCostUsd: maxCostUsd === null ? null : arenaCapUsd(maxCostUsd),
  });
  await runPromptJob.enqueue(tx, [{ payload: { experimentId, scoringId, after: 0, keepFailures }, projectId }]);
  const state = { scoringId, maxCostUsd, concurrency, error: null };
  return tx.promptRun.upsert({ where: { experimentId }, create: { experimentId, ...state }, update: state });
}

async function insertRun(tx: Db, services: Services, input: RunInput): Promise<{ run: PromptRun; estimate: Estimate }> {
  const typed = input.prompt != null || input.model != null;
  if (typed === (input.appConfigId !== undefined)) throw badInput('Give a prompt and a model, or else an appConfigId.');
  const concurrency = checkConcurrency(input.concurrency);
  const { id } = await insertExperiment(tx, { ...input, modelConfig: typed ? contentOf(input) : undefined });
  const { experiment, baseline } = await lockWithBaseline(tx, id, {});
  if (baseline) await checkCallsMade(tx, baseline);
  const { route, prompting } = promptOf(services, experiment);
  // The estimate fills in the prompt for every item, so a variable that one lacks is refused before any call is paid for.
  const contestant = { key: labelOf(route), route, prompting };
  const estimate = await estimateOf(services.models, contestant, eachItem(tx, experiment), experiment.trials);
  const metrics = await planMetrics(tx, services, experiment, baseline, input);
  return { estimate, run: await start(tx, services, experiment, { ...input, ...metrics, concurrency }) };
}

export async function runPrompt(services: Services, input: RunInput): Promise<PromptRun> {
  // The plugins may still be loading, and no lock should be held meanwhile.
  await services.plugins.catalog();
  return (await services.db.$transaction((tx) => insertRun(tx, services, input))).run;
}

export async function estimatePrompt(services: Services, input: RunInput): Promise<Estimate> {
  await services.plugins.catalog();
  return (await rolledBack(services.db, (tx) => insertRun(tx, { ...services, ownWork: undefined }, input))).estimate;
}

export async function resumePrompt(
  services: Services,
  experimentId: number,
  change: { maxCostUsd?: number | null; keepFailures?: boolean | null },
): Promise<PromptRun> {
  await services.plugins.catalog();
  return services.db.$transaction(async (tx) => {
    const { experiment, baseline } = await lockWithBaseline(tx, experimentId, {});
    const run = found(await tx.promptRun.findUnique({ where: { experimentId } }), 'prompt run');
    if (await tx.scoring.count({ where: { id: run.scoringId, status: { in: ACTIVE } } }))
      throw conflict(`${quoted(experiment.name)} is still running.`);
    // A model that stopped for lack of a price may have been given one since.
    const name = { in: [accountName(experimentId), accountName(experimentId, MODEL_KEY)] };
    await tx.spendAccount.updateMany({ where: { projectId: experiment.projectId, name }, data: { unpricedCalls: 0 } });
    return start(tx, services, experiment, {
      ...(await planMetricsAgain(tx, services, experiment, baseline, run.scoringId)),
      concurrency: run.concurrency,
      maxCostUsd: change.maxCostUsd === undefined ? run.maxCostUsd : change.maxCostUsd,
      keepFailures: Boolean(change.keepFailures),
    });
  });
}
