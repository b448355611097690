import { asText, defineEvaluator, type Json, z } from 'evalgraph/plugin';
import { isBlank, NO_EXPECTED_OUTPUT } from './_shared/references.ts';
import { cut, quote } from './_shared/text.ts';

// After a letter or digit, as in "10-12" and "COVID-19", a dash is no minus sign.
const SIGN = /(?:(?<![\w)])[-−][$€£¥]?)?/;
const DIGITS = /(?:(?:\d{1,3}(?:,\d{3}(?!\d))+|\d+)(?:\.\d+)?|(?<![\w.])\.\d+)/;
const EXPONENT = /(?:[eE][-+]?\d+)?/;
const NUMBER = new RegExp(SIGN.source + DIGITS.source + EXPONENT.source, 'g');

const numbersIn = (value: Json): string[] => asText(value).match(NUMBER) ?? [];
const plain = (written: string) => written.replace('−', '-').replace(/[,$€£¥]/g, '');

function isWithin(tolerance: number, got: string, expected: string): boolean {
  // Whole numbers can be longer than a double holds, and are exact. Others get room for rounding: 1.1 − 1 > 0.1.
  if ([got, expected].every((text) => /^-?\d+$/.test(text))) {
    return Math.abs(Number(BigInt(got) - BigInt(expected))) <= tolerance * (1 + 2 * Number.EPSILON);
  }
  const [a, b] = [Number(got), Number(expected)];
  return Math.abs(a - b) <= tolerance + 2 * Number.EPSILON * Math.max(Math.abs(a), Math.abs(b));
}

export default defineEvaluator({
  kind: 'numeric',
  version: '1.0.0',
  description: 'Passes when the last number in the output is the expected number, within a tolerance.',
  config: z.strictObject({
    select: z.enum(['last', 'first']).default('last').describe('Which number in the output is the answer.'),
    abs_tol: z.number().nonnegative().default(0).describe('The largest gap that passes.'),
    rel_tol: z
      .number()
      .nonnegative()
      .default(0)
      .describe('The largest gap that passes, as a share of the larger number.'),
  }),
  needs: ['output', 'expectedOutput'],
  evaluate({ output, expectedOutput }, { config }) {
    if (isBlank(expectedOutput)) return NO_EXPECTED_OUTPUT;
    const [expected, another] = numbersIn(expectedOutput).map(plain);
    if (expected === undefined || another !== undefined || !Number.isFinite(Number(expected))) {
      throw new Error(
        `The expected output ${quote(expectedOutput)} is not one number. Write it as in 18, -0.5 or 1,200.`,
      );
    }

    const written = numbersIn(output).at(config.select === 'last' ? -1 : 0);
    if (written === undefined) {
      return { passed: false, explanation: `Expected ${expected}, got no number in ${quote(output)}.` };
    }
    const got = plain(written);
    const explanation = `Expected ${expected}, got ${cut(got)}.`;
    const gap = Math.abs(Number(got) - Number(expected));
    if (!Number.isFinite(gap)) return { passed: false, explanation };

    const larger = Math.max(Math.abs(Number(got)), Math.abs(Number(expected)));
    const passed = isWithin(Math.max(config.abs_tol, config.rel_tol * larger), got, expected);
    return { passed, explanation: passed ? undefined : explanation, metrics: { abs_error: gap } };
  },
});
