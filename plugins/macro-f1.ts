import { asText, defineRunEvaluator, type Json, type RunItem, z } from 'evalgraph/plugin';
import { f1 } from './_shared/f1.ts';
import { identity } from './_shared/labels.ts';
import { entriesOf, isBlank } from './_shared/references.ts';
import { quote } from './_shared/text.ts';

const MAX_METRICS = 100;
const NAME_LENGTH = 30;

/** As `classification` compares labels, since a missing output's label comes from the item as it was written. */
const classOf = (label: Json): string => identity(asText(label));

interface Pair {
  expected: string;
  /** Absent when the output named no label, or there was no output. */
  predicted?: string;
}

/** Throws rather than leave an item out, which would raise the figure by dropping the hard ones. */
function pairOf({ key, results, expectedOutput }: RunItem, metric: string): Pair | undefined {
  const result = results[metric];
  const place = `${quote(metric)} for item ${quote(key)}`;
  if (!result) throw new Error(`There is no result of ${place}. Score that metric too, or name another in "metric".`);
  if (result.status === 'ERROR') throw new Error(`The result of ${place} is an ERROR. Mend or retry it first.`);
  if (result.status === 'SKIPPED') return undefined;
  if (result.missing) {
    const [expected] = entriesOf(expectedOutput);
    return expected === undefined ? undefined : { expected: classOf(expected) };
  }
  const { expected = null, predicted } = result.metadata ?? {};
  if (isBlank(expected) || predicted === undefined) {
    throw new Error(`The result of ${place} lacks metadata.predicted or .expected. Name a classification metric.`);
  }
  return { expected: classOf(expected), predicted: predicted === null ? undefined : classOf(predicted) };
}

function countBy(labels: (string | undefined)[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const label of labels) if (label !== undefined) counts.set(label, (counts.get(label) ?? 0) + 1);
  return counts;
}

/** Labels that differ only in what a name cannot hold, such as C# and C+, are told apart by a number. */
function nameFor(label: string, taken: Record<string, number>): string {
  const stem = `f1.${[...label.replace(/[^\p{L}\p{N} _./@-]/gu, '_')].slice(0, NAME_LENGTH).join('').trimEnd()}`;
  let name = stem;
  for (let nth = 2; name in taken; nth++) name = `${stem}-${nth}`;
  return name;
}

export default defineRunEvaluator({
  kind: 'macro_f1',
  version: '1.1.0',
  description: 'The mean F1 over the expected labels of a classification metric, each label counting the same.',
  config: z.strictObject({
    metric: z.string().min(1).default('classification').describe('The name of the metric whose results to read.'),
  }),
  needs: ['expectedOutput'],
  evaluateRun(items, { config }) {
    const pairs = items.flatMap((item) => pairOf(item, config.metric) ?? []);
    if (pairs.length === 0) return { skip: 'No item has an expected label.' };
    const predictions = countBy(pairs.map(({ predicted }) => predicted));
    const hits = countBy(pairs.map(({ expected, predicted }) => (predicted === expected ? expected : undefined)));

    // Only expected labels are classes: what one experiment invents must not change what its mean is taken over.
    const classes = [...countBy(pairs.map(({ expected }) => expected))]
      .sort(([a, ofA], [b, ofB]) => ofB - ofA || (a < b ? -1 : 1))
      .map(([label, count]) => {
        const right = hits.get(label) ?? 0;
        const precision = right / (predictions.get(label) ?? 1);
        const recall = right / count;
        return { label, precision, recall, f1: f1(precision, recall) };
      });
    const mean = (figure: 'precision' | 'recall' | 'f1') =>
      classes.reduce((sum, each) => sum + each[figure], 0) / classes.length;

    const metrics: Record<string, number> = { precision: mean('precision'), recall: mean('recall') };
    for (const each of classes.slice(0, MAX_METRICS - 2)) metrics[nameFor(each.label, metrics)] = each.f1;
    return { value: mean('f1'), metrics };
  },
});
