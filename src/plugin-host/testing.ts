// `evalgraph/plugin/testing`: runs an evaluator in the test's own process, by the rules that the server applies.

import type { Json, JsonObject } from '../base/json.ts';
import { splitReasoning } from '../base/reasoning.ts';
import { wholeConversation } from '../formats/messages/exchange.ts';
import { withOwnCalls } from '../formats/messages/history.ts';
import { readTranscript, withOutcome } from '../formats/messages/transcript.ts';
import { readVerdict } from '../models/judging/read-verdict.ts';
import { type Question, unusable } from '../models/judging/sample-questions.ts';
import type { Evaluator, Need, RunEvaluator, RunItem, Sample } from '../plugin/index.ts';
import { skipFor } from './evaluation.ts';
import { prepare, runInProcess } from './in-process.ts';
import type { Result, RunResult } from './types.ts';

export type Outcome = Result & { durationMs: number };
export type RunOutcome = RunResult;

/** The transcript may be in any shape that a file takes. The answer and the tool calls follow from it unless given. */
export type TestSample = Partial<Omit<Sample, 'transcript'>> & { transcript?: Json };

export interface AskedQuestion {
  instructions: string;
  data: Record<string, Json>;
}

/** A verdict as an object, or the model's reply as text. */
export type ScriptedReply = JsonObject | string;

export interface TestOptions {
  config?: JsonObject;
  /** A value for each secret that it declares. The environment is not read. */
  secrets?: Record<string, string>;
  /** A reply for each question in turn, or a function that gives one. A reply that does not fit is not repaired. */
  judge?: ScriptedReply[] | ((question: AskedQuestion) => ScriptedReply | Promise<ScriptedReply>);
  embed?(text: string): number[];
}

/** A reply that the server, too, would turn into an ERROR. */
class Unusable extends Error {}

function scriptOf({ judge = [], embed }: TestOptions, uses: string[], asked: AskedQuestion[]) {
  return async (question: Question): Promise<Json> => {
    if (question.type === 'accept') return null;
    if (question.type === 'repair') throw new Unusable(unusable(question.fault));
    if (!uses.includes(question.type))
      throw new Unusable(
        `The evaluator called ${question.type}() without declaring it. Add uses: ['${question.type}'].`,
      );
    if (question.type === 'embed') {
      if (!embed) throw new Error('The evaluator called embed(). Give the test an `embed` option.');
      return question.texts.map((text) => embed(text));
    }
    const { instructions, data } = question;
    const count = asked.push({ instructions, data });
    const reply = typeof judge === 'function' ? await judge({ instructions, data }) : judge[count - 1];
    if (reply === undefined)
      throw new Error(`The evaluator asked the judge a question that the script has no reply for: number ${count}.`);
    const verdict = readVerdict({ text: typeof reply === 'string' ? reply : JSON.stringify(reply), finish: 'stop' });
    if ('fault' in verdict) throw new Unusable(unusable(verdict.fault));
    return verdict.value;
  };
}

/**
 * What the server would store for one sample, with the questions that the judge was asked.
 * Throws when the evaluator or the config is malformed, or the script runs out.
 */
export async function testEvaluator<Config, Needs extends Need>(
  evaluator: Evaluator<Config, Needs>,
  given: TestSample,
  options: TestOptions = {},
): Promise<Outcome & { questions: AskedQuestion[] }> {
  const { info, parts, uses, work } = await prepare(evaluator, options.config, options.secrets ?? {});
  const recorded = given.transcript == null ? [] : readTranscript(given.transcript);
  const { transcript: _sent, ...fields } = withOwnCalls(withOutcome(given, recorded), given.input);
  const { output: _, ...rest } = fields;
  const sample: Sample = {
    key: 'test',
    trial: 1,
    metadata: {},
    tags: [],
    outputMetadata: {},
    ...splitReasoning(fields.output, fields.outputMetadata),
    ...rest,
  };
  if (parts.includes('transcript')) sample.transcript = wholeConversation(sample, recorded);
  const questions: AskedQuestion[] = [];
  const result =
    skipFor(info, sample) ??
    (await runInProcess<Result>(work, sample, info.timeoutMs, scriptOf(options, uses, questions)).catch(
      (error: unknown) => {
        if (error instanceof Unusable) return { status: 'ERROR' as const, explanation: error.message };
        throw error;
      },
    ));
  return { durationMs: 0, ...result, questions };
}

export async function testRunEvaluator<Config>(
  evaluator: RunEvaluator<Config>,
  items: Partial<RunItem>[],
  { config, secrets = {} }: Pick<TestOptions, 'config' | 'secrets'> = {},
): Promise<RunResult> {
  const { info, work } = await prepare(evaluator, config, secrets);
  const whole = items.map((item, at) => ({ key: String(at), trial: 1, tags: [], metadata: {}, results: {}, ...item }));
  const result = await runInProcess<RunResult>(work, whole, info.timeoutMs);
  // The sources are for the gate, and a test compares only what the evaluator returned.
  if (result.status === 'SCORED') delete result.sources;
  return result;
}
