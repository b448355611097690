// Checks each assertion of a list, and combines the results by weight.
import { type Assertion, type Check, runsCode, type Sample } from 'evalgraph/plugin';
import { quote } from '../_shared/text.ts';
import { shorten } from '../judges/_asking.ts';
import { type Outcome, type Tools, Unchecked } from './_built-ins.ts';
import { CHECKS, type Checker, type Checkers } from './_checks.ts';
import { asDocuments, GRADED } from './_graded.ts';
import { runScript, SCRIPTS, ScriptThrew } from './_scripts.ts';

const CHECKERS: Checkers = { ...CHECKS, ...GRADED, ...SCRIPTS };
const REASON_LENGTH = 500;

/** One entry of a result's `metadata.assertions`. Without `passed`, the assertion was not checked. */
export type AssertionResult = {
  text: string;
  weight: number;
  passed?: boolean;
  score?: number;
  reason?: string;
  metric?: string;
  assertions?: AssertionResult[];
};

export interface Options {
  ignore: string[];
  run_code: boolean;
}

/** Such as `not-contains "sorry"` or `latency (500)`. */
function describe({ name, negated, written, threshold }: Assertion): string {
  const value = written === undefined ? '' : ` ${quote(written)}`;
  return `${negated ? 'not-' : ''}${name}${value}${threshold === undefined ? '' : ` (${threshold})`}`;
}

/** Undefined when no assertion with a weight was checked. */
export function combine(results: AssertionResult[], threshold: number | undefined): Outcome | undefined {
  const counted = results.filter(({ passed, weight }) => passed !== undefined && weight > 0);
  if (counted.length === 0) return undefined;
  const score = weightedMean(counted);
  const failed = counted.filter(({ passed }) => !passed);
  const passed = threshold === undefined ? failed.length === 0 : score >= threshold - 1e-9;
  const reasons = [
    `${counted.length - failed.length} of ${counted.length} passed.`,
    ...(threshold === undefined ? [] : [`The score is ${Number(score.toFixed(3))}, and ${threshold} passes.`]),
    ...failed.map(({ text, reason }) => `Failed ${text}${reason ? `: ${reason}` : '.'}`),
  ];
  return { score, passed, reason: shorten(reasons.join(' ')) };
}

export function weightedMean(results: Pick<AssertionResult, 'score' | 'weight'>[]): number {
  const total = results.reduce((sum, { weight }) => sum + weight, 0);
  return Math.min(1, results.reduce((sum, { score = 0, weight }) => sum + score * weight, 0) / total);
}

const inverted = ({ passed, score, reason }: Outcome): Outcome => ({ passed: !passed, score: 1 - score, reason });

async function transformed(check: Check, sample: Sample, tools: Tools): Promise<Sample> {
  let result = sample;
  if (check.contextTransform !== undefined) {
    const context = await runScript('javascript', check.contextTransform, check, sample, tools);
    result = { ...result, documents: asDocuments(context) };
  }
  for (const code of check.transforms) {
    const output = await runScript('javascript', code, check, result, tools);
    if (output === null) throw new ScriptThrew('Its transform gave nothing.');
    result = { ...result, output };
  }
  return result;
}

async function outcomeOf(
  assertion: Assertion,
  sample: Sample,
  tools: Tools,
  options: Options,
): Promise<Partial<AssertionResult>> {
  const { name, negated, threshold } = assertion;
  if (options.ignore.includes(name)) return { reason: 'The config ignores this type.' };
  const signed = (outcome: Outcome): Outcome => (negated ? inverted(outcome) : outcome);
  if (assertion.type === 'assert-set') {
    const assertions = await checkAll(assertion.assertions, sample, tools, options);
    const outcome = combine(assertions, threshold);
    return { ...(outcome && signed(outcome)), assertions };
  }
  const orIgnore = `or leave it out with ignore: [${name}] in the evaluator's config`;
  if (assertion.type === 'unsupported')
    throw new Unchecked(`There is no counterpart for ${assertion.feature}. Replace it, ${orIgnore}.`);
  if (runsCode(assertion) && !options.run_code)
    throw new Unchecked(`It runs code from the dataset. Allow that with run_code: true, ${orIgnore}.`);
  try {
    const checker = CHECKERS[assertion.type] as Checker<Check['type']>;
    return signed(await checker(assertion, await transformed(assertion, sample, tools), tools));
  } catch (error) {
    if (error instanceof ScriptThrew) return { passed: false, score: 0, reason: error.message };
    throw error;
  }
}

/** Throws `Unchecked` if an assertion that counts cannot be checked. */
export async function checkAll(
  assertions: Assertion[],
  sample: Sample,
  tools: Tools,
  options: Options,
): Promise<AssertionResult[]> {
  const results: AssertionResult[] = [];
  // In turn, so that an item never has more than one subprocess, and pays for no judge after it has become an error.
  for (const assertion of assertions) {
    const { weight, metric } = assertion;
    const text = describe(assertion);
    const outcome = await outcomeOf(assertion, sample, tools, options).catch((error: unknown) => {
      if (!(error instanceof Unchecked)) throw error;
      if (weight === 0) return { reason: error.message };
      throw assertion.type === 'assert-set' ? error : new Unchecked(`${text} cannot be checked. ${error.message}`);
    });
    results.push({
      text,
      weight,
      metric,
      ...outcome,
      reason: outcome.reason && shorten(outcome.reason, REASON_LENGTH),
    });
  }
  return results;
}
