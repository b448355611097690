// Picks the two values that an evaluator compares: the answer out of the output, and the one that is expected.
import { asText, type Json, type Sample, type Verdict, z } from 'evalgraph/plugin';
import { compiles } from './compiling.ts';
import { compilePattern } from './patterns.ts';
import { isBlank } from './references.ts';
import { cut, quote } from './text.ts';

const pattern = z
  .string()
  .min(1)
  .superRefine(compiles((source) => compilePattern(source, 'gm')))
  .optional();

// These keys have no defaults, so that a config which was stored without them is still the same config.
export const partConfig = {
  output_part: z
    .enum(['answer', 'reasoning', 'whole'])
    .optional()
    .describe("What to score: the `answer` (the default), the model's `reasoning`, or the `whole` output as recorded."),
};

/** For an evaluator that reads the output's text. */
export const answerConfig = {
  answer_pattern: pattern.describe(
    'A regular expression. The first group of its last match in the output is the answer, and no match scores 0.',
  ),
  ...partConfig,
};

/** For an evaluator that compares the output's text with the expected output. */
export const comparingConfig = {
  ...answerConfig,
  expected_pattern: pattern.describe(
    'A regular expression. The first group of its last match in the expected output is the value, and no match is an error.',
  ),
};

export type AnswerOptions = z.output<z.ZodObject<typeof comparingConfig>>;
type Recorded = Pick<Sample, 'output' | 'reasoning' | 'rawOutput'>;

/** The first group that took part in the last match, or else all of that match. */
function lastMatch(source: string, value: Json): string | undefined {
  let last: RegExpMatchArray | undefined;
  // A pattern such as (.*)$ also matches the empty text at the very end, which nobody means.
  for (const match of asText(value).normalize().matchAll(compilePattern(source, 'gm'))) if (match[0]) last = match;
  return last && (last.slice(1).find((group) => group !== undefined) ?? last[0]).trim();
}

export function partOf({ output = '', reasoning, rawOutput }: Recorded, { output_part }: AnswerOptions): Json {
  if (output_part === 'reasoning') return reasoning ?? '';
  if (output_part !== 'whole') return output;
  return rawOutput ?? (reasoning === undefined ? output : `${reasoning}\n\n${asText(output)}`);
}

/** Undefined when `answer_pattern` does not match. The verdict is then `noAnswer`. */
export function answerOf(sample: Recorded, options: AnswerOptions): Json | undefined {
  const part = partOf(sample, options);
  return options.answer_pattern === undefined ? part : lastMatch(options.answer_pattern, part);
}

export function noAnswer(sample: Recorded, options: AnswerOptions): Extract<Verdict, { passed: boolean }> {
  const searched = quote(partOf(sample, options));
  return {
    passed: false,
    explanation: `answer_pattern /${cut(options.answer_pattern ?? '')}/ does not match ${searched}.`,
  };
}

/**
 * Null when the item expects nothing. Throws when `expected_pattern` finds nothing.
 * Call it before `answerOf`, so that a malformed item is an error whatever the output is.
 */
export function expectedOf({ expectedOutput = null }: Pick<Sample, 'expectedOutput'>, options: AnswerOptions): Json {
  const source = options.expected_pattern;
  if (source === undefined || isBlank(expectedOutput)) return expectedOutput;
  const pick = (value: Json): string => {
    const picked = lastMatch(source, value);
    if (picked) return picked;
    throw new Error(
      `expected_pattern /${cut(source)}/ finds nothing in the expected output ${quote(value)}. Correct the pattern, or the item.`,
    );
  };
  return Array.isArray(expectedOutput) ? expectedOutput.map(pick) : pick(expectedOutput);
}
