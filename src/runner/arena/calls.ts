// An arena's task: one call of one model, within the budgets. The command and the server's jobs both use it.
import { messageOf } from '../../base/errors.ts';
import { hasFailed, type OutputContent } from '../../evaluation/sample.ts';
import type { ChatRequest } from '../../models/calls.ts';
import { Halt, ModelError } from '../../models/failures.ts';
import { type Account, Budget } from '../../models/judging/budget.ts';
import { Outage } from '../../models/outage.ts';
import type { Result } from '../../plugin-host/types.ts';
import { runTasks, type Slot, type TaskRun } from '../run-tasks.ts';
import { type Budgets, modelCap } from './budgets.ts';
import { type ArenaCase, requestOf } from './cases.ts';
import type { Contestant } from './contestants.ts';

export interface ArenaSlot extends Slot {
  /** The model's key. */
  key: string;
  item: ArenaCase;
}

export interface Hooks {
  preRequest?(request: ChatRequest, slot: ArenaSlot): Promise<ChatRequest>;
  postProcess?(output: OutputContent, slot: ArenaSlot): Promise<OutputContent>;
  onResult?(slot: ArenaSlot, output: OutputContent, results: Result[]): Promise<void>;
}

export interface ArenaRun<Due extends ArenaSlot> extends Omit<TaskRun<Due>, 'task' | 'onDone'> {
  contestants: Contestant[];
  budgets: Budgets;
  /** The whole arena's budget, which its judges share. */
  budget: Budget;
  accountOf(key: string): Account;
  hooks?: Hooks;
  failFast?: boolean | null;
  seed?: number;
  /** Breaks off the calls that are under way, which `signal` lets finish because they are paid for. */
  abortSignal: AbortSignal;
}

export interface Ending {
  /** Why the whole arena stopped early. */
  stopReason?: string;
  stopped: { key: string; reason: string }[];
}

export const judgeHalted = (reason: string): string => `The judge cannot go on. ${reason}`;

/** Thrown for a call that was no longer wanted when its turn came. */
class NotWanted extends Error {}

const haltReasonOf = (budget: Budget): Promise<string | undefined> =>
  budget.check().then(
    () => undefined,
    (error: unknown) => (error instanceof Halt ? error.message : Promise.reject(error)),
  );

/** Give the slots case by case, so that the models advance together. */
export async function callModels<Due extends ArenaSlot>(run: ArenaRun<Due>): Promise<Ending> {
  const { hooks = {}, abortSignal } = run;
  const models = new Map(
    run.contestants.map((contestant) => {
      const budget = new Budget(run.accountOf(contestant.key), modelCap(run.budgets));
      return [contestant.key, { contestant, budget, outage: new Outage() }];
    }),
  );
  const stopped = new Map<string, string>();
  const stopping = new AbortController();
  const signal = AbortSignal.any([run.signal, stopping.signal]);
  const hookErrors: unknown[] = [];

  async function checkWanted(key: string, budget: Budget): Promise<void> {
    if (stopped.has(key)) throw new NotWanted();
    const [ofArena, ofModel] = await Promise.all([haltReasonOf(run.budget), haltReasonOf(budget)]);
    if (ofArena) stopping.abort(ofArena);
    if (ofModel && !stopped.has(key)) stopped.set(key, ofModel);
    if (signal.aborted || stopped.has(key)) throw new NotWanted();
  }

  async function call(slot: Due): Promise<OutputContent | undefined> {
    const { key, trial, item } = slot;
    const model = models.get(key);
    if (!model) return undefined;
    const { contestant, budget, outage } = model;
    const guard = (): Promise<void> => checkWanted(key, budget);
    try {
      await guard();
      const planned = requestOf(item, trial, contestant.prompting, run.seed);
      const request = (await hooks.preRequest?.(planned, slot)) ?? planned;
      const output = await contestant.call(request, item, { signal: abortSignal, guard });
      outage.succeeded();
      run.budget.add({ costUsd: output.costUsd ?? 0 });
      budget.add(output.costUsd == null ? { unpricedCalls: 1 } : { costUsd: output.costUsd });
      return output;
    } catch (error) {
      if (error instanceof NotWanted || abortSignal.aborted) return undefined;
      if (!(error instanceof ModelError)) throw error;
      const reason = outage.failed(error);
      if (reason && !stopped.has(key)) stopped.set(key, reason);
      if (run.failFast) stopping.abort(`A call failed, and fail_fast is set. ${key}: ${error.message}`);
      return { error: error.message, attempts: error.attempts };
    }
  }

  async function task(slot: Due): Promise<OutputContent | undefined> {
    const output = await call(slot);
    if (!output || hasFailed(output) || !hooks.postProcess) return output;
    return hooks.postProcess(output, slot).catch((error: unknown) => {
      hookErrors.push(error);
      stopping.abort();
      // The call was paid for, so its cost stays on record.
      return { ...output, output: undefined, error: messageOf(error) };
    });
  }

  const budgets = [run.budget, ...[...models.values()].map(({ budget }) => budget)];
  const { haltReason } = await runTasks({ ...run, signal, task, onDone: hooks.onResult }).finally(() =>
    Promise.all(budgets.map((budget) => budget.store())),
  );
  if (hookErrors.length > 0) throw hookErrors[0];
  return {
    stopReason: stopping.signal.reason ?? (haltReason && judgeHalted(haltReason)),
    stopped: [...stopped].map(([key, reason]) => ({ key, reason })),
  };
}
