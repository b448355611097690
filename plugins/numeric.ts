import { asText, defineEvaluator, type Json, z } from 'evalgraph/plugin';
import { answerOf, comparingConfig, expectedOf, noAnswer } from './_shared/answers.ts';
import { type FoundNumber, isExpression, numbersIn } from './_shared/numbers/find.ts';
import { statedNumber } from './_shared/numbers/stated.ts';
import { isBlank, NO_EXPECTED_OUTPUT } from './_shared/references.ts';
import { cut, quote } from './_shared/text.ts';

/** In an item, 3,5 may as well be two answers as three and a half. */
const AMBIGUOUS_COMMA = /^\s*-?\d+,\d\d?\s*$/;

function expectedNumber(expected: Json): FoundNumber {
  const text = asText(expected);
  const { numbers, marked } = numbersIn(text);
  const last = numbers.at(-1);
  const isOneNumber = marked || (numbers.length === 1 && !isExpression(text) && !AMBIGUOUS_COMMA.test(text));
  if (last && Number.isFinite(last.value) && isOneNumber) return last;
  throw new Error(
    `The expected output is not one number. Write it as in 18, -0.5, 3/4 or 1,200, or pick it out with expected_pattern. It is ${quote(expected)}.`,
  );
}

function finalNumber(text: string): FoundNumber | undefined {
  const { numbers, marked } = numbersIn(text);
  return (marked ? undefined : statedNumber(text)) ?? numbers.at(-1);
}

function isWithin(tolerance: number, got: FoundNumber, expected: FoundNumber): boolean {
  // Whole numbers can be longer than a double holds, and are exact. Others get room for rounding: 1.1 − 1 > 0.1.
  if ([got, expected].every(({ text }) => /^-?\d+$/.test(text))) {
    return Math.abs(Number(BigInt(got.text) - BigInt(expected.text))) <= tolerance * (1 + 2 * Number.EPSILON);
  }
  const larger = Math.max(Math.abs(got.value), Math.abs(expected.value));
  return Math.abs(got.value - expected.value) <= tolerance + 2 * Number.EPSILON * larger;
}

/** 25% is 0.25. A whole number is never read as a share, or "100% sure" would pass for 1. */
function inUnitsOf(expected: FoundNumber, got: FoundNumber): FoundNumber {
  const share = got.isPercent ? expected : got;
  if (got.isPercent === expected.isPercent || Number.isInteger(share.value)) return got;
  const value = got.isPercent ? got.value / 100 : got.value * 100;
  const isCloser = Math.abs(value - expected.value) < Math.abs(got.value - expected.value);
  return isCloser ? { value, text: String(value) } : got;
}

export default defineEvaluator({
  kind: 'numeric',
  version: '1.2.0',
  description:
    'Passes when the boxed, the stated or else the last number in the output is the expected number, within a tolerance.',
  config: z.strictObject({
    select: z.enum(['last', 'first']).default('last').describe('Which number in the output is the answer.'),
    abs_tol: z.number().nonnegative().default(0).describe('The largest gap that passes.'),
    rel_tol: z
      .number()
      .nonnegative()
      .default(0)
      .describe('The largest gap that passes, as a share of the larger number.'),
    ...comparingConfig,
  }),
  needs: ['output', 'expectedOutput'],
  betterWhen: { abs_error: 'lower' },
  evaluate(sample, { config }) {
    const expectedOutput = expectedOf(sample, config);
    if (isBlank(expectedOutput)) return NO_EXPECTED_OUTPUT;
    const expected = expectedNumber(expectedOutput);
    const output = answerOf(sample, config);
    if (output === undefined) return noAnswer(sample, config);

    const text = asText(output);
    const written = config.select === 'last' ? finalNumber(text) : numbersIn(text).numbers[0];
    if (written === undefined) {
      return { passed: false, explanation: `Expected ${expected.text}, got no number in ${quote(output)}.` };
    }
    const explanation = `Expected ${expected.text}, got ${cut(written.text)}.`;
    const got = inUnitsOf(expected, written);
    const gap = Math.abs(got.value - expected.value);
    if (!Number.isFinite(gap)) return { passed: false, explanation };

    const larger = Math.max(Math.abs(got.value), Math.abs(expected.value));
    const passed = isWithin(Math.max(config.abs_tol, config.rel_tol * larger), got, expected);
    return { passed, explanation: passed ? undefined : explanation, metrics: { abs_error: gap } };
  },
});
