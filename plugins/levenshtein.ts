import { defineEvaluator, z } from 'evalgraph/plugin';
import { distance } from 'fastest-levenshtein';
import { answerOf, comparingConfig, expectedOf, noAnswer } from './_shared/answers.ts';
import { caseSensitive, expectedButGot, normalise } from './_shared/text.ts';

export default defineEvaluator({
  kind: 'levenshtein',
  version: '1.1.0',
  description: 'How alike the output and the expected output are: 1 − edits ÷ the length of the longer.',
  config: z.strictObject({
    max_distance: z
      .number()
      .int()
      .nonnegative()
      .optional()
      .describe('The most edits that pass. It does not change the score.'),
    case_sensitive: caseSensitive(true),
    ...comparingConfig,
  }),
  needs: ['output', 'expectedOutput'],
  betterWhen: { distance: 'lower' },
  evaluate(sample, { config }) {
    const expectedOutput = expectedOf(sample, config);
    const output = answerOf(sample, config);
    if (output === undefined) return noAnswer(sample, config);
    const expected = normalise(expectedOutput, config);
    const got = normalise(output, config);
    const edits = expected === got ? 0 : distance(expected, got);
    return {
      score: 1 - edits / Math.max(expected.length, got.length, 1),
      passed: config.max_distance === undefined ? undefined : edits <= config.max_distance,
      explanation:
        edits === 0 ? undefined : `${edits} ${edits === 1 ? 'edit' : 'edits'} apart. ${expectedButGot(expected, got)}`,
      metrics: { distance: edits },
    };
  },
});
