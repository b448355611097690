// Runs an arena from this machine, and records it through the schema.

import { setMaxListeners } from 'node:events';
import { badInput, conflict, messageOf } from '../../base/errors.ts';
import { dollars } from '../../base/words.ts';
import { arenaConfigOf } from '../../evaluation/arena-config.ts';
import { BY_EVAL_TYPE } from '../../evaluation/by-eval-type.ts';
import { pinEvaluator, readyEvaluator } from '../../evaluation/evaluators.ts';
import { configWarnings } from '../../evaluation/warnings.ts';
import { Budget } from '../../models/judging/budget.ts';
import { arenaCap, overBudget } from '../../runner/arena/budgets.ts';
import { callModels, type Ending, judgeHalted } from '../../runner/arena/calls.ts';
import { HEAD_TO_HEAD, matchesOf } from '../../runner/arena/matches.ts';
import { ACCURACY } from '../../runner/arena/scorers.ts';
import { interruptible } from '../../runner/interrupt.ts';
import { EvalgraphError } from '../../sdk/errors.ts';
import { saveOutputs, saveResults } from '../../sdk/experiment/saving.ts';
import { graphql } from '../../sdk/graphql.ts';
import { notice } from '../../sdk/notice.ts';
import { createProgress } from '../../sdk/progress.ts';
import { remoteCache } from '../../sdk/remote-cache.ts';
import type { Session } from '../../sdk/session.ts';
import { withLease } from './lease.ts';
import { judgeMatches } from './matches.ts';
import { createArena, type OpenedArena, type RunOptions, resumeArena } from './open.ts';
import { callInPasses, type DueSlot } from './passes.ts';
import type { Prepared } from './prepare.ts';
import { remoteAccount } from './shared-state.ts';
import { newestArena } from './stored.ts';

export const INTERRUPTED = 'It was interrupted. Go on with --resume.';

/** After Ctrl-C, for the calls that are under way. */
const WAIT_FOR_CALLS_MS = 30_000;

const Finish = graphql(`mutation FinishArena($input: FinishArenaInput!) { finishArena(input: $input) { id } }`);

async function warnOfOverspending(session: Session, { id, entries }: OpenedArena, { config }: Prepared): Promise<void> {
  const { max_run_usd: ofArena, max_model_usd: ofModel } = config.budgets;
  for (const key of [undefined, ...entries.map((entry) => entry.key)]) {
    const budgetUsd = key === undefined ? ofArena : ofModel;
    if (budgetUsd === undefined) continue;
    const { costUsd } = await new Budget(remoteAccount(session, id, key)).store();
    if (costUsd > budgetUsd) notice(`warning: ${overBudget(key ? `${key}: It` : 'The arena', costUsd, budgetUsd)}`);
  }
}

async function runLeased(
  session: Session,
  arena: OpenedArena,
  prepared: Prepared,
  options: RunOptions,
  stopped: AbortSignal,
): Promise<void> {
  const { api } = session;
  const { id } = arena;
  const { config, entrants, runtime, selected, hooks, matching } = prepared;
  const contestants = entrants.flatMap(({ entry, contestant }) => (entry.skipReason ? [] : contestant));
  const entries = arena.entries.filter(({ key }) => contestants.some((contestant) => contestant.key === key));
  const { max_run_usd: maxRunUsd, max_model_usd: maxModelUsd, on_exceed: onExceed } = config.budgets;
  const budgets = onExceed === 'warn' ? {} : { maxRunUsd, maxModelUsd };
  let spentUsd = 0;
  const account = remoteAccount(session, id);
  const budget = new Budget(async (spending) => {
    const balance = await account(spending);
    spentUsd = balance.costUsd;
    return balance;
  }, arenaCap(budgets));
  const pin = await pinEvaluator(runtime, BY_EVAL_TYPE, arenaConfigOf(config.scorers), async () => selected);
  for (const warning of await configWarnings(runtime.plugins, pin)) notice(`warning: ${warning}`);
  const cache = await remoteCache(session, !options.cache);
  const evaluator = readyEvaluator(runtime, pin, { threshold: null, runKey: ACCURACY, cache, budget });

  const bars = new Map(
    entries.map(({ key, usage, experiment }) => {
      const done = experiment.outputCount - experiment.failedOutputCount;
      return [experiment.id, { name: key, done, total: usage.plannedCalls, remark: '' }];
    }),
  );
  function onDrops(keys: string[]): void {
    for (const bar of bars.values()) bar.remark = keys.includes(bar.name) ? 'dropped' : '';
  }
  if (arena.stopEarlyNote) notice(`note: ${arena.stopEarlyNote}`);
  const progress = await createProgress(`Running ${config.arenaName}`);
  const drawing = setInterval(() => progress.update([...bars.values()], `${dollars(spentUsd)} spent`), 200);
  const finish = (ending: Partial<Ending>) => api.request(Finish, { input: { id, ...ending } }, { repeatable: true });
  try {
    await interruptible(async (signal) => {
      const aborting = new AbortController();
      setMaxListeners(0, aborting.signal);
      signal.addEventListener('abort', () => setTimeout(() => aborting.abort(), WAIT_FOR_CALLS_MS).unref());
      const call = (slots: AsyncIterable<DueSlot>) =>
        callModels({
          slots,
          contestants,
          budgets,
          budget,
          accountOf: (key) => remoteAccount(session, id, key),
          hooks,
          concurrency: config.run.concurrency,
          failFast: config.run.fail_fast,
          seed: config.run.seed,
          signal,
          abortSignal: aborting.signal,
          async saveOutputs(experimentId, outputs) {
            await saveOutputs(api, experimentId, outputs);
            const bar = bars.get(experimentId);
            if (bar) bar.done += outputs.length;
          },
          scoring: {
            evaluators: [{ ...evaluator, name: ACCURACY }],
            signal: aborting.signal,
            saveResults: (experimentId, name, results) => saveResults(api, { experimentId, name, results }),
          },
        });
      const ending = await callInPasses(session, id, {
        entries,
        stopEarly: config.run.stop_early,
        signal,
        call,
        onDrops,
      });
      if (matching && !ending.stopReason && !signal.aborted) {
        const calls = selected.length * config.run.trials;
        const bar = { name: HEAD_TO_HEAD, done: 0, total: matchesOf(entries).length * calls, remark: '' };
        bars.set(HEAD_TO_HEAD, bar);
        const haltReason = await judgeMatches(session, id, {
          pin: matching,
          evaluator: readyEvaluator(runtime, matching, { threshold: null, runKey: HEAD_TO_HEAD, cache, budget }),
          concurrency: config.run.concurrency,
          signal,
          abortSignal: aborting.signal,
          onJudged: () => bar.done++,
        }).finally(() => budget.store());
        ending.stopReason = haltReason && judgeHalted(haltReason);
      }
      // The command that holds the lease now is the one to finish the arena.
      if (stopped.reason instanceof EvalgraphError) throw stopped.reason;
      await finish(signal.aborted && !stopped.aborted ? { ...ending, stopReason: INTERRUPTED } : ending);
    }, stopped);
  } catch (error) {
    if (error !== stopped.reason && (error as { code?: string }).code !== 'UNREACHABLE')
      await finish({ stopReason: messageOf(error) }).catch(() => {});
    throw error;
  } finally {
    clearInterval(drawing);
    progress.end();
  }
  if (onExceed === 'warn') await warnOfOverspending(session, arena, prepared);
}

/** Gives the arena's id, once its ranking is stored. */
export async function runArena(session: Session, prepared: Prepared, options: RunOptions): Promise<string> {
  const { config, entrants } = prepared;
  if (entrants.every(({ entry }) => entry.skipReason))
    throw badInput(`No model can run.\n${entrants.map(({ entry }) => `${entry.key}: ${entry.skipReason}`).join('\n')}`);
  const begun = options.resume ? await newestArena(session, config.arenaName) : undefined;
  if (begun?.runsOnServer)
    throw conflict('The newest arena of this name is run by the server, so it cannot be resumed from here.');
  const arena = begun ?? (await createArena(session, prepared, options));
  await withLease(session, arena.id, async (stopped) => {
    const opened = 'entries' in arena ? arena : await resumeArena(session, arena.id, prepared);
    await runLeased(session, opened, prepared, options, stopped);
  });
  return arena.id;
}
