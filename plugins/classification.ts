import { asText, defineEvaluator, type Json, z } from 'evalgraph/plugin';
import { cached } from './_shared/compiling.ts';
import { entriesOf, NO_EXPECTED_OUTPUT } from './_shared/references.ts';
import { cut, normalise, quote } from './_shared/text.ts';

const JOINER = /(?<=\p{L})[-_'’](?=\p{L})/gu;
const WRAPPING = /^["'“‘`*_]{1,6}|["'”’`*_.!]{1,6}$/g;

/** "non-toxic" becomes one word, so it does not contain "toxic". Other punctuation stays: "C++" is not "C#". */
const fold = (text: string) =>
  normalise(text, { case_sensitive: false, collapse_whitespace: true }).replace(JOINER, '');
const unwrap = (text: string) => text.trim().replace(WRAPPING, '') || text;
const identity = (label: string) => fold(unwrap(label));

/** Labels by their identity, longest first, each with a pattern that finds it as a whole word. */
const compileLabels = cached((json) => {
  const labels: Json[] = JSON.parse(json);
  const compiled = labels.map(asText).map((label) => {
    const escaped = identity(label).replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
    return [
      identity(label),
      { label, word: new RegExp(`(?<![\\p{L}\\p{N}])${escaped}(?![\\p{L}\\p{N}])`, 'u') },
    ] as const;
  });
  return new Map(compiled.sort(([a], [b]) => b.length - a.length));
});

interface Prediction {
  predicted: string | null;
  accepted: string[];
}

function amongLabels(labels: Json[], output: string, answers: string[]): Prediction {
  const known = compileLabels(JSON.stringify(labels));
  const accepted = answers.map((answer) => {
    const label = known.get(identity(answer))?.label;
    if (label !== undefined) return label;
    throw new Error(
      `The expected output ${quote(answer)} is not among the labels ${quote(labels)}. Add it, or correct the item.`,
    );
  });
  const text = fold(output);
  return { predicted: [...known.values()].find(({ word }) => word.test(text))?.label ?? null, accepted };
}

/** Searching an output for the expected label alone would pass one that names every label, so it must be the label. */
function asBareLabel(output: string, answers: string[]): Prediction {
  const said = identity(output);
  const predicted = answers.find((answer) => identity(answer) === said) ?? (cut(unwrap(output).trim()) || null);
  return { predicted, accepted: answers };
}

export default defineEvaluator({
  kind: 'classification',
  version: '1.0.0',
  description: 'Passes when the label that the output names is the expected one, and records both.',
  config: z.strictObject({
    labels: z
      .array(z.union([z.string().trim().min(1), z.number(), z.boolean()]))
      .min(2)
      .refine(
        (labels) => new Set(labels.map(asText).map(identity)).size === labels.length,
        'Two labels differ only in case, spacing or hyphens. Keep one of them.',
      )
      .optional()
      .describe(
        'Every possible label; the longest one in the output is its prediction. Without them the whole output is.',
      ),
  }),
  needs: ['output', 'expectedOutput'],
  evaluate({ output, expectedOutput }, { config: { labels } }) {
    const entries = entriesOf(expectedOutput);
    if (entries.length === 0) return NO_EXPECTED_OUTPUT;
    if (entries.some((entry) => typeof entry === 'object')) {
      throw new Error(
        `The expected output ${quote(expectedOutput)} is not a label. Give one label, or a list of them.`,
      );
    }
    const [text, answers] = [asText(output), entries.map(asText)];
    const { predicted, accepted } = labels ? amongLabels(labels, text, answers) : asBareLabel(text, answers);

    const passed = predicted !== null && accepted.includes(predicted);
    const got = predicted === null ? `no label in ${quote(output)}` : quote(predicted);
    return {
      passed,
      label: predicted ?? undefined,
      explanation: passed ? undefined : `Expected ${cut(accepted.map(quote).join(' or '))}, got ${got}.`,
      metadata: { predicted, expected: passed ? predicted : (accepted[0] ?? null) },
    };
  },
});
