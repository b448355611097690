// What a worker keeps of a run between its chunks, so that they share a budget and notice an outage together.
import type { EvaluationRun, Scoring } from '../../db/client.ts';
import type { ReadyEvaluator } from '../../evaluation/evaluate.ts';
import { readyEvaluator } from '../../evaluation/evaluators.ts';
import type { Services } from '../../graphql/context.ts';
import { storedAccount } from '../../models/judging/accounts.ts';
import { type Account, Budget } from '../../models/judging/budget.ts';
import { responseCache } from '../../models/judging/cache.ts';
import { storedResponses } from '../../models/judging/stored-responses.ts';
import { overBudget } from '../../runner/arena/budgets.ts';
import { pinOf } from './runs.ts';

const RUNS_REMEMBERED = 1_000;

export interface ActiveRun {
  run: EvaluationRun;
  evaluator: ReadyEvaluator;
  budget: Budget;
}

/** All runs of a scoring spend from one account, and each also counts its own calls. */
function budgetOf({ db }: Services, { id, projectId, maxCostUsd, sharedAccount }: Scoring, runId: number): Budget {
  const charge = storedAccount(db, projectId, sharedAccount ?? `scoring ${id}`);
  const account: Account = async (spending) => {
    const { calls, cachedCalls, unpricedCalls, inputTokens, outputTokens, costUsd } = spending;
    const balance = await charge(spending);
    if (calls + cachedCalls === 0) return balance;
    await db.$executeRaw`
      update evaluation_run set model_calls = model_calls + ${calls}, cached_calls = cached_calls + ${cachedCalls},
        unpriced_calls = unpriced_calls + ${unpricedCalls}, input_tokens = input_tokens + ${inputTokens},
        output_tokens = output_tokens + ${outputTokens}, cost_usd = cost_usd + ${costUsd} where id = ${runId}`;
    return balance;
  };
  if (maxCostUsd === null) return new Budget(account);
  const explain = (spentUsd: number): string =>
    sharedAccount
      ? overBudget('The arena', spentUsd, maxCostUsd)
      : `The spend cap of $${maxCostUsd} was reached. The results so far are kept; retry the run's errors to go on.`;
  return new Budget(account, { usd: maxCostUsd, explain });
}

export class ActiveRuns {
  readonly #services: Services;
  readonly #known = new Map<number, Omit<ActiveRun, 'run'>>();

  constructor(services: Services) {
    this.#services = services;
  }

  /** Throws an `ExpectedError` if this process is not set up as the run recorded. */
  of(scoring: Scoring, run: EvaluationRun): ActiveRun {
    const known = this.#known.get(run.id) ?? this.#prepare(scoring, run);
    this.#known.set(run.id, known);
    const [oldest] = this.#known.keys();
    if (oldest !== undefined && this.#known.size > RUNS_REMEMBERED) this.#known.delete(oldest);
    return { ...known, run };
  }

  #prepare(scoring: Scoring, run: EvaluationRun): Omit<ActiveRun, 'run'> {
    const { db, plugins } = this.#services;
    const runtime = { ...this.#services, plugins: plugins.forProject(run.projectId) };
    const budget = budgetOf(this.#services, scoring, run.id);
    const cache = responseCache(storedResponses(db, run.projectId, scoring.freshSince));
    const options = { threshold: run.threshold, runKey: `run ${run.id}`, cache, budget };
    return { budget, evaluator: readyEvaluator(runtime, pinOf(run), options) };
  }
}
