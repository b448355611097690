// Takes samples through one plugin, answering the questions that it asks on the way.
import type { Json, JsonObject } from '../base/json.ts';
import { Halt, ModelError } from '../models/failures.ts';
import { type Question, SampleQuestions } from '../models/judging/sample-questions.ts';
import type { Sample } from '../plugin/sample.ts';
import { RESTARTS, RESTARTS_TOGETHER } from './limits.ts';
import type { Plugin } from './loaded-evaluator.ts';
import type { Answer, Resumption, Step, Waiting } from './protocol.ts';
import type { PluginRunner } from './runner.ts';
import type { StallGuard } from './stall-guard.ts';
import type { Evaluation, Halted, PluginInfo, Result } from './types.ts';

export interface SampleRow {
  sample: Sample;
  json: string;
}

interface Context {
  guard: StallGuard;
  owner: string;
  signal?: AbortSignal;
}

export const failed = (explanation: string): Result => ({ status: 'ERROR', explanation, durationMs: 0 });

export function skipFor({ kind, needs }: Pick<PluginInfo, 'kind' | 'needs'>, sample: Sample): Result | undefined {
  const need = needs.find((field) => sample[field as keyof Sample] === undefined);
  return need
    ? { status: 'SKIPPED', explanation: `The sample has no ${need}, which ${kind} needs.`, durationMs: 0 }
    : undefined;
}

function resultOf(answer: Answer<Result>): Result {
  const { durationMs } = answer;
  if ('fault' in answer) return { status: 'ERROR', explanation: `The evaluator ${answer.fault}`, durationMs };
  answer.value.durationMs = durationMs;
  return answer.value;
}

/** Every call ends before a failure is reported, so that none is paid for and then lost. */
async function answerAll(asked: SampleQuestions, questions: Question[] = []) {
  const settled = await Promise.allSettled(questions.map((question) => asked.answer(question)));
  const replies = questions.flatMap(({ id, type }, at): [number, Json][] => {
    const reply = settled[at];
    return reply?.status === 'fulfilled' && type !== 'accept' ? [[id, reply.value]] : [];
  });
  return { replies, failure: settled.find((reply) => reply.status === 'rejected') };
}

/** Answers an item's questions until it ends. Undefined when it must start over, because it lost its thread. */
async function answerUntilDone(
  first: Step<Result>,
  asked: SampleQuestions,
  resume: (parked: Waiting, resumption: Omit<Resumption, 'ticket'>) => Promise<Step<Result>>,
): Promise<Result | Halted | undefined> {
  let step = first;
  let failure: PromiseRejectedResult | undefined;
  try {
    while (!('lost' in step)) {
      const answered = await answerAll(asked, step.questions);
      failure ??= answered.failure;
      if ('ticket' in step) step = await resume(step, { replies: answered.replies, giveUp: Boolean(failure) });
      else if (failure) break;
      else {
        if ('fault' in step) await asked.withdrawUnaccepted();
        const result = resultOf(step);
        const { costUsd, unpricedCalls } = asked.spending;
        return result.status === 'SCORED' ? { ...result, costUsd: unpricedCalls > 0 ? null : costUsd } : result;
      }
    }
    return failure && resultOfFailure(failure.reason);
  } finally {
    // Also before a restart: an item that waits for its turn must hold no question that another waits for.
    asked.close();
  }
}

/** Finishes an item that has asked a model, and starts it over as often as it loses its thread. */
async function finishParked(
  { guard, owner, signal }: Context,
  { runner, config }: { runner: PluginRunner; config: JsonObject },
  { sample, json }: SampleRow,
  first: Waiting,
  asked: SampleQuestions | undefined,
): Promise<Result | Halted> {
  if (!asked) {
    await runner.resume(first, { replies: [], giveUp: true }, { owner, signal, movable: true });
    return failed("The evaluator asked a model without declaring it. Add uses: ['judge'] or uses: ['embed'].");
  }
  // The guard has counted the item's first step, so only a stall is news to it.
  const onStep = (step: Step): void => {
    if (guard.stallOf(step)) guard.record(sample.key, step);
  };
  const continueFrom = (step: Step<Result>, movable: boolean): Promise<Result | Halted | undefined> =>
    answerUntilDone(step, asked, (parked, resumption) =>
      runner.resume(parked, resumption, { owner, signal, onStep, movable }),
    );
  // An item moves only once, so that a busy pool cannot use up its restarts.
  const restart = async (): Promise<Result | Halted | undefined> =>
    continueFrom((await runner.evaluate<Result>(config, [json], { owner, signal, onStep }))[0] as Step<Result>, false);
  let result = await continueFrom(first, true);
  for (let restarts = 0; !result && restarts < RESTARTS; restarts++)
    result = await (restarts < RESTARTS_TOGETHER ? restart() : runner.oneAtATime(restart));
  if (result) return result;
  await asked.withdrawUnaccepted();
  return failed(`The evaluator started over ${RESTARTS} times while it waited for a model. A plugin keeps crashing.`);
}

function resultOfFailure(error: unknown): Result | Halted {
  if (error instanceof Halt) return { status: 'HALTED', explanation: error.message, retryable: error.retryable };
  if (!(error instanceof ModelError)) throw error;
  return { status: 'ERROR', explanation: error.message, durationMs: 0, retryable: error.failure === 'unavailable' };
}

export async function evaluateRows(
  { info, runner }: Plugin,
  { config, session }: Evaluation,
  rows: SampleRow[],
  context: Context,
): Promise<(Result | Halted)[]> {
  const { guard, owner } = context;
  // Each listener gets a signal of its own, because Node warns of a leak beyond ten listeners on one.
  const newSignal = (): AbortSignal =>
    AbortSignal.any(context.signal ? [context.signal, guard.signal] : [guard.signal]);
  const haltedBy = (error: unknown): Halted => {
    context.signal?.throwIfAborted();
    if (!guard.signal.aborted) throw error;
    return { status: 'HALTED', explanation: guard.signal.reason };
  };

  const skips = rows.map(({ sample }) => skipFor(info, sample));
  const due = rows.filter((_, at) => !skips[at]);
  // Steps are kept as they arrive, so that a halt loses none of the results before it.
  const steps: (Step | undefined)[] = [];
  const onStep = (step: Step, index: number): void => {
    steps[index] = step;
    guard.record((due[index] as SampleRow).sample.key, step);
  };
  const halt = await runner
    .evaluate(
      config,
      due.map(({ json }) => json),
      { owner, signal: newSignal(), onStep },
    )
    .then(() => undefined, haltedBy);

  let next = 0;
  return Promise.all(
    rows.map((row, at) => {
      const skip = skips[at];
      if (skip) return skip;
      const step = steps[next++] as Answer<Result> | Waiting | undefined;
      if (step && !('ticket' in step)) return resultOf(step);
      if (halt) return halt;
      const signal = newSignal();
      const asked =
        session && new SampleQuestions(session, row.sample.trial, signal, info.isolated ? info.kind : undefined);
      return finishParked({ ...context, signal }, { runner, config }, row, step as Waiting, asked).catch(haltedBy);
    }),
  );
}
