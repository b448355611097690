import { asText, defineEvaluator, type Json, z } from 'evalgraph/plugin';
import { answerOf, comparingConfig, expectedOf, noAnswer } from './_shared/answers.ts';
import { chosenLetters } from './_shared/choices/chosen.ts';
import { undecorated } from './_shared/choices/letters.ts';
import { ALPHABET, type Options, optionsOf } from './_shared/choices/options.ts';
import { entriesOf, NO_EXPECTED_OUTPUT } from './_shared/references.ts';
import { quote } from './_shared/text.ts';

const USUAL_OPTIONS = 10;
const ANSWER_IS = /^.*\banswer(?: is:?|:) ?/is;
const LABELLED = /^\(?[a-z][.):] (.+)$/;
const CLAUSE_END = /\. |\n|,? (?:because|since|as|which) /;

const comparable = (text: string): string =>
  undecorated(text)
    .toLowerCase()
    .replace(/[.。]$/, '');

/** The options whose text is all that was said, or all that follows "the answer is". */
function lettersByText(text: string, options: Options): string[] {
  const said = comparable(text);
  const forms = [said, said.replace(ANSWER_IS, '')];
  return [...options].flatMap(([letter, option]) => (forms.includes(comparable(option)) ? letter : []));
}

/** As in "The answer is a whale, since it breathes air." */
function statedClause(text: string): string {
  const said = comparable(text);
  return ANSWER_IS.test(said) ? (said.replace(ANSWER_IS, '').split(CLAUSE_END, 1)[0] ?? '') : '';
}

/** In "B. A whale", where the whale is option C, the letter and the text choose different options. */
function lettersOfLabelledText(text: string, options: Options, letters: string[]): string[] {
  const [, labelled] = LABELLED.exec(comparable(text).replace(ANSWER_IS, '')) ?? [];
  const named = labelled === undefined ? [] : lettersByText(labelled, options);
  return named.some((letter) => letters.includes(letter)) ? [] : named;
}

/** An option's text goes before a letter that it only holds, as "Hepatitis (B)" does. */
function lettersIn(text: string, known: string, options: Options): string[] {
  const byLetter = chosenLetters(text, known);
  const byText = lettersByText(text, options);
  if (byText.length === 0 && byLetter.length === 0) return lettersByText(statedClause(text), options);
  if (byText.length === 0) return [...byLetter, ...lettersOfLabelledText(text, options, byLetter)];
  // A letter alone is a letter, even where it is also the text of some option.
  const isOneLetter = comparable(text).replace(ANSWER_IS, '').length === 1;
  return isOneLetter && byLetter.length > 0 ? byLetter : byText;
}

function expectedLetter(expected: Json, known: string, options: Options, firstIndex?: number): string {
  const text = asText(expected).trim();
  const isNumber = /^\d+(?:\.0)?$/.test(text);
  const letters =
    isNumber && firstIndex !== undefined ? [known[Number(text) - firstIndex]] : lettersIn(text, known, options);
  const [letter, another] = letters;
  // Where the options are numbers themselves, a small number could be a position or a text.
  const isAmbiguous = isNumber && firstIndex === undefined && Number(text) <= known.length;
  if (letter !== undefined && another === undefined && !isAmbiguous) return letter;
  const remedy = isNumber
    ? 'If it is a position, set first_index to 0 or 1, whichever stands for A.'
    : 'Give its letter, or pick that out with expected_pattern.';
  throw new Error(
    `The expected output is not one of the options A to ${known.at(-1)}. ${remedy} It is ${quote(expected)}.`,
  );
}

export default defineEvaluator({
  kind: 'multiple_choice',
  version: '1.0.0',
  description: 'Passes when the one option that the output finally chooses is the expected one, and records both.',
  config: z.strictObject({
    options: z
      .number()
      .int()
      .min(2)
      .max(ALPHABET.length)
      .optional()
      .describe('How many options there are, lettered from A. By default as many as the item lists, or else 10.'),
    first_index: z
      .union([z.literal(0), z.literal(1)])
      .optional()
      .describe('Reads an expected number as a position, and says which number stands for A.'),
    ...comparingConfig,
  }),
  needs: ['output', 'expectedOutput'],
  evaluate(sample, { config }) {
    const entries = entriesOf(expectedOf(sample, config));
    if (entries.length === 0) return NO_EXPECTED_OUTPUT;
    const options = optionsOf(sample);
    const known = ALPHABET.slice(0, config.options ?? (options.size || USUAL_OPTIONS));
    const accepted = entries.map((entry) => expectedLetter(entry, known, options, config.first_index));

    const output = answerOf(sample, config);
    const chosen = output === undefined ? [] : lettersIn(asText(output), known, options);
    const predicted = chosen.length === 1 ? chosen[0] : undefined;
    const passed = predicted !== undefined && accepted.includes(predicted);
    const metadata = { predicted: predicted ?? null, expected: passed ? predicted : (accepted[0] ?? null) };
    if (output === undefined) return { ...noAnswer(sample, config), metadata };
    const instead = chosen.length > 1 ? `several options: ${chosen.join(', ')}` : `no option in ${quote(output)}`;
    const explanation = passed ? undefined : `Expected ${accepted.join(' or ')}, got ${predicted ?? instead}.`;
    return { passed, label: predicted, explanation, metadata };
  },
});
