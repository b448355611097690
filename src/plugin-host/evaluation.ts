// Takes samples through one plugin, answering the questions that it asks on the way.
import type { Json } from '../base/json.ts';
import { ModelError } from '../models/failures.ts';
import { Consultation, type Question } from '../models/judging/consultation.ts';
import { Halt } from '../models/judging/session.ts';
import type { Sample } from '../plugin/sample.ts';
import { RESTARTS, RESTARTS_TOGETHER } from './limits.ts';
import type { Answer, Batch, Step, Waiting } from './protocol.ts';
import type { Plugin } from './registry.ts';
import type { Scheduler } from './scheduler.ts';
import type { Evaluation, Halted, Outcome, PluginInfo } from './types.ts';

export interface SampleRow {
  sample: Sample;
  json: string;
}

export const failed = (explanation: string): Outcome => ({ status: 'ERROR', explanation, durationMs: 0 });

export function skipFor({ kind, needs }: Pick<PluginInfo, 'kind' | 'needs'>, sample: Sample): Outcome | undefined {
  const need = needs.find((field) => sample[field as keyof Sample] === undefined);
  return need
    ? { status: 'SKIPPED', explanation: `The sample has no ${need}, which ${kind} needs.`, durationMs: 0 }
    : undefined;
}

function outcomeOf(answer: Answer<Outcome>): Outcome {
  const { durationMs } = answer;
  if ('fault' in answer) return { status: 'ERROR', explanation: `The evaluator ${answer.fault}`, durationMs };
  answer.value.durationMs = durationMs;
  return answer.value;
}

/** Every call ends before a failure is reported, so that none is paid for and then lost. */
async function answerAll(consultation: Consultation, questions: Question[] = []) {
  const settled = await Promise.allSettled(questions.map((question) => consultation.answer(question)));
  const replies = questions.flatMap(({ id, type }, at): [number, Json][] => {
    const reply = settled[at];
    return reply?.status === 'fulfilled' && type !== 'accept' ? [[id, reply.value]] : [];
  });
  return { replies, failure: settled.find((reply) => reply.status === 'rejected') };
}

/** Answers an item's questions until it ends. Undefined when its thread was replaced meanwhile. */
async function follow(
  scheduler: Scheduler,
  first: Step<Outcome>,
  consultation: Consultation,
  timeoutMs: number,
): Promise<Outcome | Halted | undefined> {
  let step = first;
  let failure: PromiseRejectedResult | undefined;
  try {
    while (!('lost' in step)) {
      const answered = await answerAll(consultation, step.questions);
      failure ??= answered.failure;
      if ('ticket' in step)
        step = await scheduler.resume(step, { replies: answered.replies, giveUp: Boolean(failure) }, timeoutMs);
      else if (failure) break;
      else {
        if ('fault' in step) await consultation.withdrawUnaccepted();
        const [outcome, { costUsd, unpricedCalls }] = [outcomeOf(step), consultation.spending];
        return outcome.status === 'SCORED' ? { ...outcome, costUsd: unpricedCalls > 0 ? null : costUsd } : outcome;
      }
    }
    return failure && outcomeOfFailure(failure.reason);
  } finally {
    // Also before a restart: an item that waits for its turn must hold no question that another waits for.
    consultation.close();
  }
}

async function converse(
  scheduler: Scheduler,
  work: Batch,
  first: Waiting,
  consultation: Consultation | undefined,
): Promise<Outcome | Halted> {
  if (!consultation) {
    await scheduler.resume(first, { replies: [], giveUp: true }, work.timeoutMs);
    return failed("The evaluator asked a model without declaring it. Add uses: ['judge'] or uses: ['embed'].");
  }
  const restart = async (): Promise<Outcome | Halted | undefined> =>
    follow(scheduler, (await scheduler.run<Outcome>(work))[0] as Step<Outcome>, consultation, work.timeoutMs);
  let outcome = await follow(scheduler, first, consultation, work.timeoutMs);
  for (let restarts = 0; !outcome && restarts < RESTARTS; restarts++)
    outcome = await (restarts < RESTARTS_TOGETHER ? restart() : scheduler.inTurn(restart));
  if (outcome) return outcome;
  await consultation.withdrawUnaccepted();
  return failed(`The evaluator started over ${RESTARTS} times while it waited for a model. A plugin keeps crashing.`);
}

function outcomeOfFailure(error: unknown): Outcome | Halted {
  if (error instanceof Halt) return { status: 'HALTED', explanation: error.message, passing: error.passing };
  if (!(error instanceof ModelError)) throw error;
  return { status: 'ERROR', explanation: error.message, durationMs: 0, passing: error.failure === 'unavailable' };
}

export async function evaluateRows(
  scheduler: Scheduler,
  { info, source }: Plugin,
  { kind, config, session }: Evaluation,
  rows: SampleRow[],
  signal: AbortSignal | undefined,
): Promise<(Outcome | Halted)[]> {
  const skips = rows.map(({ sample }) => skipFor(info, sample));
  const work = (items: string[]): Batch => ({
    task: { type: 'evaluate', source, kind, config },
    items,
    timeoutMs: info.timeoutMs,
  });
  const steps = (
    await scheduler.run<Outcome>(work(rows.filter((_, at) => !skips[at]).map(({ json }) => json)), signal)
  ).values();
  return Promise.all(
    rows.map(({ sample, json }, at) => {
      const skip = skips[at];
      if (skip) return skip;
      const step = steps.next().value as Answer<Outcome> | Waiting;
      if (!('ticket' in step)) return outcomeOf(step);
      // Each sample listens to the signal, and Node warns of a leak beyond ten listeners on one.
      const consultation = session && new Consultation(session, sample.trial, signal && AbortSignal.any([signal]));
      return converse(scheduler, work([json]), step, consultation);
    }),
  );
}
