// Runs an evaluator in the caller's own process, by the rules that the threads apply but without their isolation.

import { badInput } from '../base/errors.ts';
import type { Json, JsonObject } from '../base/json.ts';
import type { Question } from '../models/judging/sample-questions.ts';
import { partsAskedFor } from './large-parts.ts';
import type { Answer, Step } from './protocol.ts';
import { Secrets } from './secrets.ts';
import { Attempt, faultOf, type Work } from './thread/attempt.ts';
import { parseConfig } from './thread/config.ts';
import { type AnyEvaluator, checkExports, describe, readsOf, usesOf } from './thread/evaluators.ts';
import { PluginMistake } from './thread/mistake.ts';
import { workOf } from './thread/tasks.ts';

/** Its secrets come from `available`. In the caller's own process there is nobody to grant them. */
export async function prepare(evaluator: unknown, given: JsonObject = {}, available: NodeJS.ProcessEnv = process.env) {
  const [checked] = checkExports(evaluator) as [AnyEvaluator];
  const config = await parseConfig(checked, given);
  const info = await describe(checked);
  const values: Record<string, string> = {};
  for (const name of info.secrets ?? []) {
    const value = available[name];
    if (!value?.trim()) throw badInput(`${checked.kind} needs the secret ${name}, which is not set.`);
    values[name] = value;
  }
  const secrets = new Secrets([{ secrets: Object.keys(values) }], values);
  const work = workOf(checked, config, values);
  const parts = partsAskedFor(info.needs, readsOf(checked, config));
  return { info, parts, uses: usesOf(checked, config), work: secrets.any ? hiding(secrets, work) : work };
}

const hiding =
  (secrets: Secrets, work: Work): Work =>
  async (item, attempt) => {
    try {
      return JSON.stringify(secrets.hideInJson(JSON.parse(await work(item, attempt))));
    } catch (error) {
      throw new PluginMistake(secrets.hideIn(faultOf(error)));
    }
  };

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
