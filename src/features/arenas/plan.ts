// An arena that the server runs. Its caller names models and prompts; addresses, keys, prices and code are the operator's.

import { badInput, ExpectedError } from '../../base/errors.ts';
import { checkObject, isObject, type Json, type JsonObject, presentFields } from '../../base/json.ts';
import { quoted } from '../../base/words.ts';
import { type AppConfig, type Arena, type Db, rolledBack } from '../../db/client.ts';
import { holdRow } from '../../db/references.ts';
import { rows, sql } from '../../db/sql.ts';
import type { ScorerSettings } from '../../evaluation/arena-config.ts';
import type { Services } from '../../graphql/context.ts';
import { jobType } from '../../jobs/queue.ts';
import type { Route } from '../../models/routes.ts';
import type { Budgets } from '../../runner/arena/budgets.ts';
import type { Ending } from '../../runner/arena/calls.ts';
import { type Prompting, requestOf } from '../../runner/arena/cases.ts';
import { cardOfRoute, type Estimate, estimateOf } from '../../runner/arena/contestants.ts';
import { pinMatches } from '../../runner/arena/matches.ts';
import { knownSettings, type RunnablePrompt, runnablePrompt } from '../../runner/arena/prompt.ts';
import { checkScorers } from '../../runner/arena/scorers.ts';
import type { Item } from '../datasets/revisions.ts';
import { joinItem } from '../experiments/outputs.ts';
import { type ArenaInput, insertArena } from './arenas.ts';
import { casesAt, runOrderOf } from './case-order.ts';

const DEFAULT_CONCURRENCY = 8;

export function checkConcurrency(given: number | null | undefined): number {
  const concurrency = given ?? DEFAULT_CONCURRENCY;
  if (concurrency < 1 || concurrency > 1_024)
    throw badInput(`concurrency is ${concurrency}. It must be from 1 to 1,024.`);
  return concurrency;
}

export async function checkHasPrice({ models }: Services, route: Route, name: string): Promise<void> {
  if (await models.isPriced(route)) return;
  throw badInput(
    `No budget can hold for ${quoted(name)}, which has no known price. The operator can give it one under "pricing:".`,
  );
}

export type PlannedModel = { key: string; model: string; provider?: string; params: JsonObject; prompting: Prompting };
export type Plan = {
  models: PlannedModel[];
  scorers: ScorerSettings;
  budgets: Budgets;
  concurrency: number;
  failFast: boolean;
  seed?: number;
  bypassCache?: boolean;
};

export interface ModelInput extends Prompting {
  key?: string | null;
  model?: string | null;
  provider?: string | null;
  label?: string | null;
  appConfigId?: number;
  mock?: Json;
}

export interface ServerArenaInput extends Omit<ArenaInput, 'entries' | 'config' | 'scoring'> {
  models: ModelInput[];
  scorer?: string | null;
  scorerOptions?: Json;
  budgets?: Budgets | null;
  concurrency?: number | null;
  failFast?: boolean | null;
  bypassCache?: boolean | null;
}

/** One turn of a worker at an arena. */
export interface Slice {
  id: number;
  round: number;
  /** It calls the models on the cases after this position or, in a shuffled order, after this many. */
  after: number;
  /** Set when only these models have calls left, because they were dropped and could win after all. */
  reinstated?: string[];
  /** Set once the calls have ended, until the drops have been checked against the final figures. */
  confirming?: boolean;
  /** Set once the calls have ended, while the last outputs are still being scored. */
  ending?: Ending;
  /** Set once its matches have been started. */
  matched?: boolean;
}

/** An arena's jobs run one after the other, so the job's lock is the lease on the arena. */
export const runArenaJob = jobType<Slice>('play_arena', ({ id }) => `arena ${id}`);

const CASES_AT_ONCE = 100;

/** In the order that they run. A case's `turn` is what a slice's `after` is compared with. */
export async function* casesOf(db: Db, arena: Arena, after = 0): AsyncGenerator<(Item & { turn: number })[]> {
  const { positions: order } = await runOrderOf(db, arena);
  const turns = order.map((position, at) => ({ position, turn: arena.shuffleSeed === null ? position : at + 1 }));
  const due = turns.filter(({ turn }) => turn > after);
  for (let start = 0; start < due.length; start += CASES_AT_ONCE) {
    const batch = due.slice(start, start + CASES_AT_ONCE);
    const positions = batch.map(({ position }) => position);
    const items = await rows<Item>(
      db,
      sql`select item.* from ${casesAt(arena.id, positions)} ${joinItem(arena.datasetId)} order by listed.turn`,
    );
    yield items.map((item, at) => ({ ...item, turn: batch[at]?.turn ?? 0 }));
  }
}

async function* eachCase(db: Db, arena: Arena): AsyncGenerator<Item> {
  for await (const items of casesOf(db, arena)) yield* items;
}

/** The usual keys of an app config's `model` and `prompt`. */
function fromAppConfig({ name, version, model, prompt }: AppConfig): ModelInput {
  const pick = <Value>(block: unknown, type: string, ...keys: string[]) =>
    keys.map((key) => (block as JsonObject)[key]).find((value) => typeof value === type) as Value | undefined;
  return {
    key: `${name}@${version}`,
    model: pick(model, 'string', 'model', 'name'),
    provider: pick(model, 'string', 'provider'),
    temperature: pick(model, 'number', 'temperature'),
    maxTokens: pick(model, 'number', 'max_tokens'),
    system: pick(prompt, 'string', 'system'),
    template: pick(prompt, 'string', 'template', 'user'),
  };
}

/** Undefined unless the config's prompt is `messages`. A template comes first, and unknown settings are left out. */
function promptOfMessages(config: AppConfig, place: string): RunnablePrompt | undefined {
  const prompt = config.prompt as JsonObject;
  if (!Array.isArray(prompt.messages) || fromAppConfig(config).template != null) return undefined;
  return runnablePrompt({ prompt, model: knownSettings(config.model as JsonObject) }, place);
}

async function planModel(
  tx: Db,
  { models }: Services,
  projectId: number,
  given: ModelInput,
  at: number,
): Promise<PlannedModel> {
  const { appConfigId } = given;
  const own = (['model', 'provider', 'system', 'template', 'temperature', 'maxTokens'] as const).find(
    (field) => given[field] != null,
  );
  if (own && appConfigId !== undefined) throw badInput(`models[${at}]: give ${own} in the app config, not beside it.`);
  const config =
    appConfigId === undefined ? undefined : await holdRow<AppConfig>(tx, 'app_config', appConfigId, projectId);
  const chosen = config ? { ...fromAppConfig(config), ...(given.key && { key: given.key }) } : given;
  const { key, model, provider, system, template, temperature, maxTokens } = chosen;
  if (!model)
    throw badInput(
      `models[${at}]: ${appConfigId ? 'the app config has no model.model' : 'name a model or an app config'}.`,
    );
  const params = checkObject(given.mock, `models[${at}].mock`) ?? {};
  if (given.mock != null && models.route({ model, provider: provider ?? undefined }).protocol !== 'mock')
    throw badInput(`models[${at}]: only a mock model takes "mock".`);
  const whole = config && promptOfMessages(config, `models[${at}]`);
  return {
    key: (key ?? model).trim(),
    model,
    provider: provider ?? undefined,
    params: { ...whole?.params, ...params },
    prompting: whole?.prompting ?? { system, template, temperature, maxTokens },
  };
}

/** Tries each template on every case, so that a mistyped variable is refused before any call is paid for. */
async function checkTemplates(db: Db, arena: Arena, models: PlannedModel[]): Promise<void> {
  if (!models.some(({ prompting }) => prompting.template || prompting.messages)) return;
  for await (const testCase of eachCase(db, arena)) {
    for (const [at, { prompting }] of models.entries()) {
      try {
        requestOf(testCase, 1, prompting);
      } catch (error) {
        throw error instanceof ExpectedError ? badInput(`models[${at}]: ${error.message}`) : error;
      }
    }
  }
}

/** The operator's cap holds whatever the caller asks. */
export function budgetsOf({ rules: { maxRunUsd: cap } }: Services, asked: Budgets): Budgets {
  if (Math.min(asked.maxRunUsd ?? 0, asked.maxModelUsd ?? 0) < 0) throw badInput('A budget cannot be negative.');
  if (cap === undefined) return { ...asked };
  return { ...asked, maxRunUsd: Math.min(cap, asked.maxRunUsd ?? cap) };
}

async function insertPlanned(
  tx: Db,
  services: Services,
  input: ServerArenaInput,
): Promise<{ arena: Arena; plan: Plan }> {
  const { models } = services;
  const { projectId } = await holdRow<{ projectId: number }>(tx, 'dataset', input.datasetId);
  const concurrency = checkConcurrency(input.concurrency);
  const options = checkObject(input.scorerOptions, 'scorerOptions') ?? {};
  if (!Object.values(options).every(isObject))
    throw badInput('scorerOptions must hold an object for each scorer, as in {"numeric": {"rel_tol": 0.01}}.');
  const scorers = { default: input.scorer, options: options as Record<string, JsonObject> };
  const plan: Plan = {
    models: [],
    scorers,
    budgets: budgetsOf(services, input.budgets ?? {}),
    concurrency,
    failFast: Boolean(input.failFast),
    seed: input.seed ?? undefined,
    bypassCache: input.bypassCache || undefined,
  };
  const entries = [];
  for (const [at, given] of input.models.entries()) {
    const planned = await planModel(tx, services, projectId, given, at);
    const route = models.route(planned);
    const capped = (plan.budgets.maxRunUsd ?? plan.budgets.maxModelUsd) != null;
    if (capped) await checkHasPrice(services, route, planned.key);
    plan.models.push(planned);
    entries.push({
      ...planned,
      provider: route.provider.id,
      setup: presentFields<JsonObject>(planned.prompting),
      label: given.label,
      appConfigId: given.appConfigId,
      card: await cardOfRoute(models, route),
    });
  }
  const arena = await insertArena(tx, { ...input, entries, config: plan }, plan);
  await checkTemplates(tx, arena, plan.models);
  const runtime = { ...services, plugins: services.plugins.forProject(projectId) };
  const capped = plan.budgets.maxRunUsd != null;
  const { pairwise } = input;
  if (pairwise) await pinMatches(runtime, pairwise, capped);
  await checkScorers(
    runtime,
    { scorers, capped, pairwise: Boolean(pairwise) },
    eachCase(tx, arena),
    ({ key }) => `The case ${quoted(key)}`,
  );
  return { arena, plan };
}

/** Checks every model and case, and queues the work. */
export async function startArena(services: Services, input: ServerArenaInput): Promise<Arena> {
  await services.plugins.catalog();
  return services.db.$transaction(async (tx) => {
    const { arena } = await insertPlanned(tx, services, input);
    services.ownWork?.arenas.add(arena.id);
    await runArenaJob.enqueue(tx, [
      { payload: { id: arena.id, round: arena.round, after: 0 }, projectId: arena.projectId },
    ]);
    return arena;
  });
}

export function estimateArena(services: Services, input: ServerArenaInput): Promise<Estimate[]> {
  return rolledBack(services.db, async (tx) => {
    const { arena, plan } = await insertPlanned(tx, services, input);
    const estimates: Estimate[] = [];
    for (const planned of plan.models) {
      estimates.push(
        await estimateOf(
          services.models,
          { ...planned, route: services.models.route(planned) },
          eachCase(tx, arena),
          input.trials ?? 1,
        ),
      );
    }
    return estimates;
  });
}
