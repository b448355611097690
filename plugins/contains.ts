import { defineEvaluator, type Json, z } from 'evalgraph/plugin';
import { answerConfig, answerOf, comparingConfig, expectedOf, noAnswer } from './_shared/answers.ts';
import { entriesOf, isBlank, metadataList, NO_EXPECTED_OUTPUT } from './_shared/references.ts';
import { caseSensitive, cut, type Normalising, normalise, quote } from './_shared/text.ts';

function missingFrom(output: Json, phrases: Json[], options: Normalising): Json[] {
  const text = normalise(output, options);
  return phrases.filter((phrase) => !text.includes(normalise(phrase, options)));
}

const explain = (missing: Json[], output: Json) =>
  `Did not find ${cut(missing.map(quote).join(', '))} in ${quote(output)}.`;

const contains = defineEvaluator({
  kind: 'contains',
  version: '1.1.0',
  description: 'Passes when the output contains `substring`, or else the expected output.',
  config: z.strictObject({
    substring: z
      .union([z.string().min(1), z.number()])
      .optional()
      .describe("The text to look for. By default, the item's expected output."),
    case_sensitive: caseSensitive(true),
    mode: z
      .enum(['whole', 'all', 'any'])
      .default('whole')
      .describe(
        'How to look for a list: `whole` as one JSON text, `all` scoring the share of its entries found, or `any` entry.',
      ),
    threshold: z.number().min(0).max(1).default(1).describe('The lowest score that passes.'),
    ...comparingConfig,
  }),
  needs: ['output'],
  evaluate(sample, { config }) {
    const wanted = config.substring ?? expectedOf(sample, config);
    if (config.substring === undefined && isBlank(wanted)) return NO_EXPECTED_OUTPUT;
    const phrases = config.mode === 'whole' ? [wanted] : entriesOf(wanted);
    if (phrases.length === 0) return NO_EXPECTED_OUTPUT;
    const output = answerOf(sample, config);
    if (output === undefined) return noAnswer(sample, config);

    const missing = missingFrom(output, phrases, config);
    const found = phrases.length - missing.length;
    const score = config.mode === 'any' ? Math.min(found, 1) : found / phrases.length;
    return score === 1 || { score, passed: score >= config.threshold, explanation: explain(missing, output) };
  },
});

const mustContain = defineEvaluator({
  kind: 'must_contain',
  version: '1.1.0',
  description: "Passes when the output contains every phrase in the item's metadata.must_contain.",
  config: z.strictObject({ case_sensitive: caseSensitive(false), ...answerConfig }),
  needs: ['output'],
  evaluate(sample, { config }) {
    const phrases = metadataList(sample.metadata, 'must_contain');
    if (phrases.size === 0) return { skip: 'The item has no metadata.must_contain.' };
    const output = answerOf(sample, config);
    if (output === undefined) return noAnswer(sample, config);
    const missing = missingFrom(output, [...phrases], config);
    return missing.length === 0 || { passed: false, explanation: explain(missing, output) };
  },
});

export default [contains, mustContain];
