import { asText, defineEvaluator, type Json, z } from 'evalgraph/plugin';
import { answerOf, comparingConfig, expectedOf, noAnswer } from './_shared/answers.ts';
import { parseJson } from './_shared/json.ts';
import { entriesOf, NO_EXPECTED_OUTPUT } from './_shared/references.ts';
import { caseSensitive, expectedButGot, normalise, quote } from './_shared/text.ts';

/** Beside an object or a list, text is read as JSON: a spreadsheet cell has no other way to hold one. */
const readBeside = (other: Json, value: Json): Json =>
  typeof other === 'object' ? (parseJson(value) ?? value) : value;

export default defineEvaluator({
  kind: 'exact_match',
  version: '1.1.0',
  description: 'Passes when the output equals the expected output.',
  config: z.strictObject({
    case_sensitive: caseSensitive(true),
    strip_punctuation: z.boolean().default(false).describe('Delete ASCII punctuation before comparing.'),
    collapse_whitespace: z
      .boolean()
      .default(false)
      .describe('Trim both ends, and read any run of white space as one space.'),
    any_of: z.boolean().default(false).describe('Read an expected list as alternatives, any of which passes.'),
    ...comparingConfig,
  }),
  needs: ['output', 'expectedOutput'],
  evaluate(sample, { config }) {
    const expectedOutput = expectedOf(sample, config);
    const answers = config.any_of ? entriesOf(expectedOutput) : [expectedOutput];
    const [first] = answers;
    if (first === undefined) return NO_EXPECTED_OUTPUT;
    const output = answerOf(sample, config);
    if (output === undefined) return noAnswer(sample, config);

    const equalsOutput = (answer: Json) =>
      normalise(readBeside(output, answer), config) === normalise(readBeside(answer, output), config);
    if (answers.some(equalsOutput)) return true;
    const explanation =
      answers.length === 1
        ? expectedButGot(asText(first), asText(output))
        : `Expected one of ${quote(answers)}, got ${quote(output)}.`;
    return { passed: false, explanation };
  },
});
