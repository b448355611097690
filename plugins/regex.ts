import { asText, defineEvaluator, z } from 'evalgraph/plugin';
import { answerOf, comparingConfig, expectedOf, noAnswer } from './_shared/answers.ts';
import { compiles } from './_shared/compiling.ts';
import { compilePattern } from './_shared/patterns.ts';
import { isBlank } from './_shared/references.ts';
import { cut, expectedButGot, LOOSELY, normalise, quote } from './_shared/text.ts';

export default defineEvaluator({
  kind: 'regex',
  version: '1.1.0',
  description: 'Passes when a regular expression matches somewhere in the output.',
  config: z.strictObject({
    pattern: z
      .string()
      .min(1)
      .superRefine(compiles(compilePattern))
      .optional()
      .describe("A JavaScript regular expression, without slashes. By default, the item's expected output."),
    ignore_case: z.boolean().default(false).describe('Match upper and lower case alike.'),
    multiline: z.boolean().default(false).describe('Let ^ and $ match at each line, and . match a line break.'),
    expect_group: z
      .string()
      .optional()
      .describe('What the first group, or else the whole match, must be, apart from case, punctuation and spacing.'),
    ...comparingConfig,
  }),
  needs: ['output'],
  evaluate(sample, { config }) {
    const expectedOutput = config.pattern === undefined ? expectedOf(sample, config) : null;
    if (config.pattern === undefined && isBlank(expectedOutput)) {
      return { skip: 'The config has no pattern, and the item no expected output to use as one.' };
    }
    if (config.pattern === undefined && typeof expectedOutput === 'object') {
      throw new Error(`The expected output ${quote(expectedOutput)} is not a pattern. Make it text, or set "pattern".`);
    }
    const pattern = config.pattern ?? asText(expectedOutput);
    const flags = (config.ignore_case ? 'i' : '') + (config.multiline ? 'ms' : '');
    const compiled = compilePattern(pattern, flags);
    const output = answerOf(sample, config);
    if (output === undefined) return noAnswer(sample, config);
    const match = compiled.exec(asText(output).normalize());
    if (!match) return { passed: false, explanation: `/${cut(pattern)}/${flags} does not match ${quote(output)}.` };
    if (config.expect_group === undefined) return true;

    const group = match[match.length > 1 ? 1 : 0] ?? '';
    const passed = normalise(group, LOOSELY) === normalise(config.expect_group, LOOSELY);
    return passed || { passed, explanation: expectedButGot(config.expect_group, group) };
  },
});
