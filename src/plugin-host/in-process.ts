// Runs an evaluator in the caller's own process, by the rules that the threads apply but without their isolation.
import type { Json, JsonObject } from '../base/json.ts';
import type { Question } from '../models/judging/sample-questions.ts';
import type { Answer, Step } from './protocol.ts';
import { Attempt, type Work } from './thread/attempt.ts';
import { parseConfig } from './thread/config.ts';
import { type AnyEvaluator, checkExports, describe, usesOf } from './thread/evaluators.ts';
import { workOf } from './thread/tasks.ts';

export async function prepare(evaluator: unknown, given: JsonObject = {}) {
  const [checked] = checkExports(evaluator) as [AnyEvaluator];
  const config = await parseConfig(checked, given);
  return { info: await describe(checked), uses: usesOf(checked, config), work: workOf(checked, config) };
}

export async function runInProcess<Value>(
  work: Work,
  item: unknown,
  timeoutMs: number,
  reply?: (question: Question) => Promise<Json>,
) {
  const attempt = new Attempt(timeoutMs);
  // There is no watchdog here to end an evaluator that ignores its signal.
  attempt.signal.addEventListener('abort', () => attempt.fail('timed out.'));
  await attempt.run(work, JSON.stringify(item));
  for (;;) {
    const step: Step<Value> = JSON.parse(attempt.report(0));
    if (!('ticket' in step)) {
      const answer = step as Answer<Value>;
      return 'fault' in answer
        ? { status: 'ERROR' as const, explanation: `The evaluator ${answer.fault}` }
        : answer.value;
    }
    Attempt.takeWaiting(step.ticket);
    if (!reply)
      return {
        status: 'ERROR' as const,
        explanation: 'The evaluator asked a model, which only a plugin on the server can do.',
      };
    const replies: [number, Json][] = [];
    for (const question of step.questions)
      if (question.type !== 'accept') replies.push([question.id, await reply(question)]);
    await attempt.resume({ replies });
  }
}
