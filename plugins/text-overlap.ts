// The field's usual measures of how much of a reference text an output reproduces.
import { asText, defineEvaluator, type Sample, type Verdict, z } from 'evalgraph/plugin';
import { type AnswerOptions, answerOf, comparingConfig, expectedOf, noAnswer } from './_shared/answers.ts';
import { linewiseOverlap, ngramCount, ngramOverlap, type Overlap, subsequenceOverlap } from './_shared/overlap.ts';
import { entriesOf, NO_EXPECTED_OUTPUT } from './_shared/references.ts';
import { caseSensitive, expectedButGot, LOOSELY, normalise } from './_shared/text.ts';
import { isUnspaced, wordsOf } from './_shared/words.ts';

const sharedConfig = {
  threshold: z
    .number()
    .min(0)
    .max(1)
    .optional()
    .describe('The lowest score that passes. Without it, any above 0 does.'),
  ...comparingConfig,
};

/** An expected list holds several references, and the one with the best F-score counts. */
function scoreOverlap(
  sample: Sample,
  config: AnswerOptions & { threshold?: number; measure?: keyof Overlap },
  compare: (got: string, expected: string) => Overlap,
): Verdict {
  const references = entriesOf(expectedOf(sample, config)).map(asText);
  if (references.length === 0) return NO_EXPECTED_OUTPUT;
  const output = answerOf(sample, config);
  if (output === undefined) return noAnswer(sample, config);
  const got = asText(output);
  const best = references
    .map((reference) => ({ reference, ...compare(got, reference) }))
    .reduce((a, b) => (b.f1 > a.f1 ? b : a));
  const { precision, recall, reference } = best;
  const score = Math.min(1, best[config.measure ?? 'f1']);
  const figures = `Precision is ${precision.toFixed(3)} and recall ${recall.toFixed(3)}.`;
  return {
    score,
    passed: config.threshold === undefined ? undefined : score >= config.threshold - 1e-9,
    explanation: score === 1 ? undefined : `${figures} ${expectedButGot(reference, got)}`,
    metrics: { precision, recall },
  };
}

const ARTICLE = /(?<![\p{L}\p{N}])(?:a|an|the)(?![\p{L}\p{N}])/gu;

function squadTokens(text: string): string[] {
  const tokens = normalise(text, LOOSELY).replace(ARTICLE, ' ').match(/\S+/g) ?? [];
  return tokens.flatMap((token) => (isUnspaced(token) ? wordsOf(token) : token));
}

const tokenF1 = defineEvaluator({
  kind: 'token_f1',
  version: '1.0.0',
  description: "SQuAD's F1 of the words that the output shares with the expected output, in any order.",
  config: z.strictObject(sharedConfig),
  needs: ['output', 'expectedOutput'],
  betterWhen: { precision: 'higher', recall: 'higher' },
  evaluate: (sample, { config }) =>
    scoreOverlap(sample, config, (got, expected) => {
      const expectedTokens = squadTokens(expected);
      if (expectedTokens.length > 0) return ngramOverlap(squadTokens(got), expectedTokens, 1);
      // A reference such as "A" has no tokens left, and an empty output must not equal it.
      return ngramOverlap([normalise(got, LOOSELY) || got], [normalise(expected, LOOSELY) || expected], 1);
    }),
});

const rougeWords = (text: string): string[] => wordsOf(normalise(text, { case_sensitive: false }));
const rougeLines = (text: string): string[][] => text.split('\n').map(rougeWords);

const ROUGE = {
  rouge1: (got, expected) => ngramOverlap(rougeWords(got), rougeWords(expected), 1),
  rouge2: (got, expected) => ngramOverlap(rougeWords(got), rougeWords(expected), 2),
  rougeL: (got, expected) => subsequenceOverlap(rougeWords(got), rougeWords(expected)),
  rougeLsum: (got, expected) => linewiseOverlap(rougeLines(got), rougeLines(expected)),
} satisfies Record<string, (got: string, expected: string) => Overlap>;

const rouge = defineEvaluator({
  kind: 'rouge',
  version: '1.0.0',
  description:
    'ROUGE: the words, pairs of words or longest subsequence that the output shares with the expected output.',
  config: z.strictObject({
    variant: z
      .enum(['rouge1', 'rouge2', 'rougeL', 'rougeLsum'])
      .default('rougeL')
      .describe('Words, pairs of words, the longest common subsequence, or that line by line.'),
    measure: z.enum(['f1', 'precision', 'recall']).default('f1').describe('Which figure is the score.'),
    ...sharedConfig,
  }),
  needs: ['output', 'expectedOutput'],
  betterWhen: { precision: 'higher', recall: 'higher' },
  evaluate: (sample, { config }) => scoreOverlap(sample, config, ROUGE[config.variant]),
});

const EDGE_PUNCTUATION = /^(.+)([!-/:-@[-`{-~])$|^([!-/:-@[-`{-~])(.+)$/;

/** chrF++ parts one mark from a word: its last character or else its first. */
const chrfWords = (text: string): string[] =>
  (text.match(/\S+/g) ?? []).flatMap((word) => EDGE_PUNCTUATION.exec(word)?.slice(1).filter(Boolean) ?? word);

const chrfConfig = z.strictObject({
  char_order: z.number().int().min(1).max(12).default(6).describe('The longest run of characters that is compared.'),
  word_order: z.number().int().min(0).max(4).default(0).describe('The longest run of words. 2 gives chrF++.'),
  beta: z.number().positive().max(100).default(2).describe('How many times as much recall weighs as precision.'),
  case_sensitive: caseSensitive(true),
  ...sharedConfig,
});

/** One for each length up to `order` that both sides are long enough for. */
function overlapsUpTo(order: number, got: string[], expected: string[]): Overlap[] {
  const lengths = Array.from({ length: order }, (_, at) => at + 1);
  const possible = lengths.filter((length) => ngramCount(got, length) > 0 && ngramCount(expected, length) > 0);
  return possible.map((length) => ngramOverlap(got, expected, length));
}

function chrfOverlap(got: string, expected: string, config: z.output<typeof chrfConfig>): Overlap {
  const characters = (text: string): string[] => [...text.replace(/\s/g, '')];
  const overlaps = [
    ...overlapsUpTo(config.char_order, characters(got), characters(expected)),
    ...(config.word_order > 0 ? overlapsUpTo(config.word_order, chrfWords(got), chrfWords(expected)) : []),
  ];
  const mean = (figure: keyof Overlap): number =>
    overlaps.reduce((sum, overlap) => sum + overlap[figure], 0) / Math.max(overlaps.length, 1);
  const precision = mean('precision');
  const recall = mean('recall');
  const weight = config.beta ** 2;
  const f1 = precision + recall === 0 ? 0 : ((1 + weight) * precision * recall) / (weight * precision + recall);
  return { precision, recall, f1 };
}

const chrf = defineEvaluator({
  kind: 'chrf',
  version: '1.0.0',
  description: 'chrF: the F-score of the runs of characters that the output shares with the expected output.',
  config: chrfConfig,
  needs: ['output', 'expectedOutput'],
  betterWhen: { precision: 'higher', recall: 'higher' },
  evaluate: (sample, { config }) =>
    scoreOverlap(sample, config, (got, expected) =>
      chrfOverlap(normalise(got, config), normalise(expected, config), config),
    ),
});

export default [tokenF1, rouge, chrf];
