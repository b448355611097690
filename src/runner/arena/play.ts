// Calls each model on each case and trial, and scores what it said. The command and the server's jobs both run this.
import { abortLater } from '../../base/abort-later.ts';
import { messageOf } from '../../base/errors.ts';
import type { JsonObject } from '../../base/json.ts';
import type { ChatRequest } from '../../models/calls.ts';
import { ModelError, Outage } from '../../models/failures.ts';
import type { Sample } from '../../plugin/index.ts';
import type { Result } from '../../plugin-host/types.ts';
import type { TaskOutput } from '../attempt.ts';
import { runEach } from '../run-each.ts';
import { type ArenaCase, requestOf } from './cases.ts';
import type { Contestant } from './contestants.ts';
import type { Purse } from './purse.ts';
import type { Scorers } from './scorers.ts';

export interface Cell {
  key: string;
  trial: number;
  testCase: ArenaCase;
  /** One that was paid for earlier, and lacks only its score. */
  output?: TaskOutput;
}

export interface Hooks {
  preRequest?(request: ChatRequest, cell: Cell): Promise<ChatRequest>;
  /** A verdict under `metadata.verdict` takes the scorer's place. */
  postProcess?(output: TaskOutput, cell: Cell): Promise<TaskOutput>;
  onResult?(cell: Cell, output: TaskOutput, outcome: Result | undefined): Promise<void>;
}

export interface Game {
  /** Case by case, so that the models advance together. */
  cells: AsyncIterable<Cell>;
  contestants: Contestant[];
  scorers: Scorers;
  purse: Purse;
  hooks?: Hooks;
  concurrency: number;
  failFast?: boolean | null;
  seed?: number;
  /** No more calls begin. Those under way, which are paid for, are still recorded. */
  windDown: AbortSignal;
  /** Breaks those off too. */
  signal: AbortSignal;
  /** After `windDown`, an output that is not scored within this time is left to be scored when the arena resumes. */
  scoringGraceMs?: number;
  /** Each resolves once there is room for more, and need not have stored anything yet. */
  saveOutput(cell: Cell, output: TaskOutput): Promise<void>;
  saveResult(cell: Cell, outcome: Result): Promise<void>;
}

export interface Ending {
  /** Why the whole arena stopped early. */
  stopReason?: string;
  stopped: { key: string; reason: string }[];
}

/** A call that was no longer wanted when its turn came. */
class Withheld extends Error {}

function sampleOf(
  { trial, testCase: { key, input, expectedOutput, context, metadata, tags } }: Cell,
  output: TaskOutput,
): Sample {
  const { inputTokens, outputTokens, documents, toolCalls, latencyMs, costUsd } = output;
  const tokens =
    inputTokens === undefined && outputTokens === undefined ? undefined : { input: inputTokens, output: outputTokens };
  const own = {
    output: output.output,
    outputMetadata: output.metadata ?? {},
    documents,
    toolCalls,
    latencyMs,
    costUsd,
    tokens,
  };
  return {
    key,
    trial,
    tags,
    input,
    expectedOutput: expectedOutput ?? undefined,
    context: context ?? undefined,
    metadata: metadata ?? {},
    ...own,
  };
}

export async function play(game: Game): Promise<Ending> {
  const { scorers, purse, hooks = {}, signal, windDown } = game;
  scorers.budget = purse.forJudges();
  const contestants = new Map(
    game.contestants.map((contestant) => [contestant.key, { contestant, outage: new Outage() }]),
  );
  const stopped = new Map<string, string>();
  const enough = new AbortController();
  const stop = (reason: string): void => enough.abort(reason);

  function isWanted(key: string): boolean {
    const [all, own] = purse.enforced ? [purse.excess(), purse.excess(key)] : [];
    if (all) stop(all);
    if (own && !stopped.has(key)) stopped.set(key, own);
    return !enough.signal.aborted && !windDown.aborted && !stopped.has(key);
  }

  async function call(cell: Cell): Promise<TaskOutput | undefined> {
    const { key, trial, testCase } = cell;
    const { contestant, outage } = contestants.get(key) ?? {};
    if (!contestant || !outage || !isWanted(key)) return undefined;
    const planned = requestOf(testCase, trial, contestant.prompting, game.seed);
    const guard = (): void => {
      if (!isWanted(key)) throw new Withheld();
    };
    try {
      const output = await contestant.call((await hooks.preRequest?.(planned, cell)) ?? planned, testCase, {
        signal,
        guard,
      });
      outage.succeeded();
      purse.add(output.costUsd ?? 0, key);
      if (purse.enforced && output.costUsd === undefined)
        stopped.set(key, 'It reports no cost, so no budget can hold for it. Give it a price.');
      return output;
    } catch (error) {
      if (error instanceof Withheld || signal.aborted) return undefined;
      if (!(error instanceof ModelError)) throw error;
      if (outage.failed(error) && !stopped.has(key)) stopped.set(key, error.message);
      if (game.failFast) stop(`A call failed, and fail_fast is set. ${key}: ${error.message}`);
      return { error: error.message, attempts: error.attempts };
    }
  }

  async function score(cell: Cell, output: TaskOutput, scoring: AbortSignal): Promise<Result | undefined> {
    const { verdict, metrics } = (output.metadata ?? {}) as { verdict?: Result; metrics?: Record<string, number> };
    const outcome = verdict ?? (await scorers.score(cell.testCase, sampleOf(cell, output), scoring));
    if (outcome.status === 'HALTED') return void stop(`Scoring cannot go on. ${outcome.explanation}`);
    if (outcome.status !== 'SCORED') return outcome;
    const metadata: JsonObject = {
      ...outcome.metadata,
      ...(outcome.costUsd !== undefined && { judge_cost_usd: outcome.costUsd }),
    };
    return { ...outcome, metadata, metrics: { ...metrics, ...outcome.metrics } };
  }

  async function postProcessed(cell: Cell, output: TaskOutput): Promise<TaskOutput> {
    try {
      return (await hooks.postProcess?.(output, cell)) ?? output;
    } catch (error) {
      // The call was paid for, so its cost stays on record.
      await game.saveOutput(cell, { ...output, output: undefined, error: messageOf(error) });
      throw error;
    }
  }

  await runEach(
    game.cells,
    { concurrency: game.concurrency, signal: AbortSignal.any([signal, windDown, enough.signal]) },
    async (cell) => {
      let output = cell.output ?? (await call(cell));
      if (!output) return;
      const answered = output.error === undefined && output.output != null;
      if (!cell.output) {
        if (answered) output = await postProcessed(cell, output);
        await game.saveOutput(cell, output);
      }
      const scoring = game.scoringGraceMs
        ? AbortSignal.any([signal, abortLater(windDown, game.scoringGraceMs)])
        : signal;
      const outcome = answered
        ? await score(cell, output, scoring).catch((error: unknown) =>
            scoring.aborted ? undefined : Promise.reject(error),
          )
        : undefined;
      if (outcome) await game.saveResult(cell, outcome);
      await hooks.onResult?.(cell, output, outcome);
    },
  );
  return { stopReason: enough.signal.reason, stopped: [...stopped].map(([key, reason]) => ({ key, reason })) };
}
