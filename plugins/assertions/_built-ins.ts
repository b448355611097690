// Runs another built-in evaluator as one assertion.
import type { Evaluator, EvaluatorContext, JsonObject, Need, Sample, SampleWith } from 'evalgraph/plugin';

/** What one assertion found, before `not-` and its weight are applied. */
export interface Outcome {
  passed: boolean;
  score: number;
  reason?: string;
}

/** Nothing is known about the assertion, so its item is an ERROR and has no score. */
export class Unchecked extends Error {}

export type Tools = Omit<EvaluatorContext, 'config'>;

export const either = (passed: boolean, reason?: string): Outcome => ({ passed, score: Number(passed), reason });

export const reaching = ({ score, reason }: Omit<Outcome, 'passed'>, threshold = 0): Outcome => ({
  score,
  reason,
  passed: score >= threshold - 1e-9,
});

/** Finds an evaluator in a plugin that exports several. */
export function kindIn(evaluators: { kind: string }[], kind: string): Evaluator<unknown> {
  const found = evaluators.find((evaluator) => evaluator.kind === kind);
  if (!found) throw new Error(`There is no built-in evaluator "${kind}".`);
  return found as Evaluator<unknown>;
}

export async function run<Config, Needs extends Need>(
  evaluator: Evaluator<Config, Needs>,
  given: JsonObject,
  sample: Sample,
  tools: Tools,
): Promise<Outcome> {
  const lacking = evaluator.needs?.find((field) => sample[field] === undefined);
  if (lacking) throw new Unchecked(`No ${lacking} was recorded.`);
  const parsed = await evaluator.config?.['~standard'].validate(given);
  if (!parsed || parsed.issues) throw new Unchecked(`${parsed?.issues[0]?.message}`);
  // The signal is made only when it is read, so it is handed on unread.
  const context: EvaluatorContext<Config> = Object.create(tools, { config: { value: parsed.value } });
  const verdict = await evaluator.evaluate(sample as SampleWith<Needs>, context);
  if (typeof verdict !== 'object') return { score: Number(verdict), passed: Boolean(verdict) };
  if ('skip' in verdict) throw new Unchecked(verdict.skip);
  const score = verdict.score ?? Number(verdict.passed);
  return { score, passed: verdict.passed ?? score > 0, reason: verdict.explanation };
}
