// The simulated user's side of a conversation. It runs here, where the keys, limits and prices are, for every client.
import { badInput, ExpectedError, found, notFound, orRefusal } from '../../base/errors.ts';
import { counted, quoted } from '../../base/words.ts';
import type { Db, Experiment } from '../../db/client.ts';
import { inSizedBatches } from '../../db/sized-batches.ts';
import { firstRow, meteredRows, sql } from '../../db/sql.ts';
import type { Services } from '../../graphql/context.ts';
import { Halt, ModelError } from '../../models/failures.ts';
import { storedAccount } from '../../models/judging/accounts.ts';
import { Budget } from '../../models/judging/budget.ts';
import { chooseJudgeModels } from '../../models/judging/judge-models.ts';
import { repairMessages } from '../../models/judging/prompt.ts';
import { labelOf, type Route } from '../../models/routes.ts';
import type { Ending, Simulation } from '../../plugin/sample.ts';
import { type Item, positionOfKey } from '../datasets/revisions.ts';
import { joinItem } from '../experiments/outputs.ts';
import { capOf } from '../scoring/start-scoring.ts';
import { MOST_TURNS, type Scenario, scenarioOf, turnLimitOf } from './scenario.ts';
import { type Exchange, REPLY_SCHEMA, readUserReply, type UserReply, userMessages } from './user-prompt.ts';

const DEFAULT_MAX_TOKENS = 4_096;
/** Not the judge's 0, at which every trial would be the same conversation. */
const DEFAULT_TEMPERATURE = 1;
const FAULTS_SHOWN = 20;

export interface UserSettings {
  model?: string | null;
  provider?: string | null;
  temperature?: number | null;
  maxTurns?: number | null;
  maxCostUsd?: number | null;
}

export interface TurnRequest {
  itemKey: string;
  trial?: number | null;
  exchanges: Exchange[];
  user?: UserSettings | null;
}

/** An amount is absent when the provider did not report it, or the model has no price. */
type TurnUsage = Pick<Simulation, 'model' | 'inputTokens' | 'outputTokens' | 'costUsd'> & { modelCalls: number };

export interface UserTurn extends TurnUsage {
  message?: string;
  endedBy?: Ending;
  reason?: string;
  halted?: boolean;
}

type ScenarioItem = Pick<Item, 'key' | 'input' | 'metadata' | 'position'>;

const NO_USAGE: TurnUsage = { modelCalls: 0, inputTokens: 0, outputTokens: 0, costUsd: 0 };

function checkSettings(services: Services, user: UserSettings): void {
  const { maxTurns, temperature } = user;
  if (maxTurns != null && (maxTurns < 1 || maxTurns > MOST_TURNS))
    throw badInput(`maxTurns is ${maxTurns}. It must be from 1 to ${MOST_TURNS}.`);
  if (temperature != null && temperature < 0) throw badInput(`temperature is ${temperature}. It cannot be negative.`);
  capOf(services, user);
}

async function routeOfUser(services: Services, user: UserSettings): Promise<Route> {
  const { models } = services;
  const { model = null, provider = null } = user;
  const route = (model ?? models.settings.judge) && chooseJudgeModels(models, ['judge'], { model, provider }).judge;
  if (!route)
    throw badInput(
      'A scenario with a goal needs a model to play the user. Give the simulated user a model, or name one under "judge:" in evalgraph.yaml.',
    );
  if (capOf(services, user) !== undefined && !(await models.isPriced(route)))
    throw badInput(
      `The spend cap cannot hold, since ${labelOf(route)} has no price. Give it one under "pricing:" in evalgraph.yaml.`,
    );
  return route;
}

/** A seed in the operator's settings would make the trials copies of each other. */
function forTrial(route: Route, trial: number): Route {
  const { seed } = route.params;
  return typeof seed === 'number' ? { ...route, params: { ...route.params, seed: seed + trial - 1 } } : route;
}

function budgetOf(services: Services, { id, projectId }: Experiment, user: UserSettings): Budget {
  const usd = capOf(services, user);
  const limit = usd === services.rules.maxRunUsd ? 'budgets.max_run_usd' : 'the cap';
  const explain = (): string => `It has reached its spend cap of $${usd}. Raise ${limit}, and resume the experiment.`;
  const account = storedAccount(services.db, projectId, `simulation ${id}`);
  return new Budget(account, usd === undefined ? undefined : { usd, explain });
}

const plus = (sum: number | undefined, more: number | null | undefined): number | undefined =>
  sum === undefined || more == null ? undefined : sum + more;

/** Replies are never cached, because each trial must be a conversation of its own. */
async function askModel(
  services: Services,
  experiment: Experiment,
  scenario: Scenario,
  { exchanges, trial, user }: TurnRequest,
): Promise<{ usage: TurnUsage } & ({ reply: UserReply } | { reason: string; halted?: boolean })> {
  const route = forTrial(await routeOfUser(services, user ?? {}), trial ?? 1);
  const budget = budgetOf(services, experiment, user ?? {});
  const usage: TurnUsage = { ...NO_USAGE, model: labelOf(route) };
  const settings = {
    temperature: user?.temperature ?? DEFAULT_TEMPERATURE,
    maxTokens: Number(route.params.max_tokens ?? DEFAULT_MAX_TOKENS),
  };
  let messages = userMessages(scenario, exchanges);
  try {
    for (let repaired = false; ; repaired = true) {
      // Some servers give nothing under an enforced schema, so the second request has none.
      const schema = repaired || services.models.settings.judge?.structured_output === false ? undefined : REPLY_SCHEMA;
      const request = { ...settings, messages, schema };
      const answer = await services.models.chat(route, request, { guard: () => budget.check() });
      usage.modelCalls++;
      usage.inputTokens = plus(usage.inputTokens, answer.usage.inputTokens);
      usage.outputTokens = plus(usage.outputTokens, answer.usage.outputTokens);
      usage.costUsd = plus(usage.costUsd, answer.costUsd);
      budget.add({ costUsd: answer.costUsd ?? 0, unpricedCalls: Number(answer.costUsd === null) });
      await budget.store();
      const reply = readUserReply(answer, exchanges.length > 0);
      if (!('fault' in reply)) return { usage, reply };
      if (repaired) return { usage, reason: `Its reply cannot be used: ${reply.fault} It was asked twice.` };
      messages = [...messages, ...repairMessages(answer.text, reply.fault)];
    }
  } catch (error) {
    if (error instanceof ModelError) return { usage, reason: error.message, halted: error.failure === 'setup' };
    // An ExpectedError here means that a key or another setting is missing.
    if (error instanceof Halt || error instanceof ExpectedError) return { usage, reason: error.message, halted: true };
    throw error;
  }
}

async function loadScenario(db: Db, { id, datasetId, name }: Experiment, key: string): Promise<Scenario> {
  const item = await firstRow<ScenarioItem>(
    db,
    sql`select item.key, item.input, item.metadata from experiment_item covered ${joinItem(datasetId)}
        where covered.experiment_id = ${id} and covered.position = ${positionOfKey(datasetId, key)}`,
  );
  if (!item) throw notFound(`The experiment ${quoted(name)} has no item ${quoted(key)}.`);
  return scenarioOf(item);
}

/** The script speaks first, and then the model. A failure of the model is an ending, and is not thrown. */
export async function simulateUserTurn(
  services: Services,
  experimentId: number,
  request: TurnRequest,
): Promise<UserTurn> {
  const { db } = services;
  checkSettings(services, request.user ?? {});
  const experiment = found(await db.experiment.findUnique({ where: { id: experimentId } }), 'experiment');
  const scenario = await loadScenario(db, experiment, request.itemKey);
  const turns = request.exchanges.length;
  const limit = turnLimitOf(scenario, request.user?.maxTurns);
  const sayOrStop = (message: string): Partial<UserTurn> =>
    turns < limit ? { message } : { endedBy: 'TURN_LIMIT', reason: `The limit is ${counted(limit, 'turn')}.` };

  const scripted = scenario.script[turns];
  if (scripted !== undefined) return { ...NO_USAGE, ...sayOrStop(scripted) };
  if (scenario.goal === undefined) return { ...NO_USAGE, endedBy: 'SCRIPT_ENDED' };
  // The model is asked at the limit too, since the last answer may have reached the goal.
  const { usage, ...outcome } = await askModel(services, experiment, scenario, request);
  if (!('reply' in outcome)) return { ...usage, ...outcome, endedBy: 'USER_FAILED' };
  const { status, message } = outcome.reply;
  if (status === 'continue') return { ...usage, ...sayOrStop(message) };
  return { ...usage, endedBy: status === 'gave_up' ? 'GAVE_UP' : 'GOAL_REACHED', reason: message || undefined };
}

/** Throws an `ExpectedError` if an item is no scenario, or if the user could not be played. It calls no model. */
export async function checkSimulation(services: Services, experiment: Experiment, user: UserSettings): Promise<void> {
  checkSettings(services, user);
  const batches = inSizedBatches<ScenarioItem>(services.db, 1_000, (db, last, size) =>
    meteredRows(
      db,
      sql`select item.key, item.input, item.metadata, covered.position from (
            select * from experiment_item where experiment_id = ${experiment.id} and position > ${last?.position ?? 0}
            order by position limit ${size}
          ) covered ${joinItem(experiment.datasetId)} order by covered.position`,
    ),
  );
  const faults: string[] = [];
  let needsModel = false;
  for await (const items of batches) {
    for (const item of items) {
      const scenario = await orRefusal(() => scenarioOf(item));
      if (scenario instanceof ExpectedError) faults.push(scenario.message);
      else needsModel ||= scenario.goal !== undefined;
    }
    if (faults.length >= FAULTS_SHOWN) break;
  }
  if (faults.length > 0) throw badInput(faults.slice(0, FAULTS_SHOWN).join('\n'));
  if (needsModel) await routeOfUser(services, user);
}
