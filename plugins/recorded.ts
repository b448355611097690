import { defineEvaluator, type Json, type JsonObject, z } from 'evalgraph/plugin';
import { cut } from './_shared/text.ts';

const WORDS = new Map([
  ...['true', 'yes', 'pass', 'passed', 'success'].map((word) => [word, 1] as const),
  ...['false', 'no', 'fail', 'failed', 'failure'].map((word) => [word, 0] as const),
]);

/** A spreadsheet's cell is text, so numbers and yes or no are read from text too. */
function numberIn(value: Json): number | undefined {
  if (typeof value === 'number' || typeof value === 'boolean') return Number(value);
  if (typeof value !== 'string') return undefined;
  const text = value.trim().toLowerCase();
  return /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,2})?$/.test(text) ? Number(text) : WORDS.get(text);
}

/** Undefined if the field is absent or empty. Its letter case may differ, as a column's may. */
function read(metadata: JsonObject, field: string): number | undefined {
  const keys = Object.keys(metadata);
  const key = keys.includes(field) ? field : keys.find((each) => each.toLowerCase() === field.toLowerCase());
  const value = key === undefined ? null : metadata[key];
  if (value == null || value === '') return undefined;
  const number = numberIn(value);
  if (number === undefined)
    throw new Error(`The output's ${key} is ${cut(JSON.stringify(value))}, which is not a number.`);
  return number;
}

export default defineEvaluator({
  kind: 'recorded',
  version: '1.0.0',
  description: "A score that was recorded with the output, such as an environment's reward.",
  config: z.strictObject({
    field: z.string().min(1).describe("The column, or the key of the output's metadata, that holds the score."),
    out_of: z.number().positive().default(1).describe('The recorded value that scores 1.'),
    threshold: z.number().min(0).max(1).default(1).describe('The lowest score that passes.'),
    measures: z
      .preprocess((given) => (typeof given === 'string' ? [given] : given), z.array(z.string().min(1)))
      .default([])
      .describe('Other recorded numbers, such as steps, to report as measures.'),
  }),
  evaluate({ outputMetadata }, { config: { field, out_of, threshold, measures } }) {
    const value = read(outputMetadata, field);
    // A skip would leave the output out of the mean, and the runs that recorded nothing may be the ones that failed.
    if (value === undefined) {
      const fields = Object.keys(outputMetadata);
      throw new Error(`The output has no ${field}.${fields.length > 0 ? ` It has: ${cut(fields.join(', '))}.` : ''}`);
    }
    if (value < 0 || value > out_of)
      throw new Error(
        `The output's ${field} is ${value}, which is not from 0 to ${out_of}. Set out_of to the top of its scale.`,
      );
    const score = value / out_of;
    const reported = measures.flatMap((name) => {
      const measure = read(outputMetadata, name);
      return measure === undefined ? [] : [[name, measure] as const];
    });
    return {
      score,
      passed: score >= threshold - 1e-9,
      explanation: score < 1 ? `The recorded ${field} is ${value} of ${out_of}.` : undefined,
      metrics: reported.length > 0 ? Object.fromEntries(reported) : undefined,
    };
  },
});
