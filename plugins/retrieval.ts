import { defineEvaluator, type Evaluator, type JsonObject, z } from 'evalgraph/plugin';
import { isObject, parseJson } from './_shared/json.ts';
import { metadataList } from './_shared/references.ts';
import { cut, quote } from './_shared/text.ts';

interface Ranking {
  /** Where the expected documents stand in the top k, counting from 1. Never empty. */
  ranks: number[];
  /** The grade of each document in the top k, which is 0 unless it is expected. */
  grades: number[];
  /** The grade of each expected document. */
  expected: number[];
}

const HIGHEST_GRADE = 1_000;

/** The grade of each relevant document: 1 for those in a list, or as an object gives it. */
function expectedGrades(metadata: JsonObject): Map<string, number> {
  const graded = parseJson(metadata.expected_doc_ids ?? null);
  if (!isObject(graded)) return new Map([...metadataList(metadata, 'expected_doc_ids')].map((id) => [id, 1]));
  const grades = new Map<string, number>();
  for (const [id, grade] of Object.entries(graded)) {
    if (typeof grade !== 'number' || grade > HIGHEST_GRADE) {
      throw new Error(
        `metadata.expected_doc_ids gives ${quote(id)} the grade ${quote(grade)}. Give a number up to ${HIGHEST_GRADE}, as in {"doc-1": 3}.`,
      );
    }
    if (grade > 0) grades.set(id, grade);
  }
  return grades;
}

const topK = z.strictObject({
  k: z.number().int().positive().default(5).describe('How many of the first retrieved documents count.'),
});

function retrieval<Config extends { k: number }>(
  kind: string,
  description: string,
  config: z.ZodType<Config>,
  measure: (ranking: Ranking, config: Config) => number | true,
): Evaluator<Config> {
  return defineEvaluator({
    kind,
    version: '1.1.0',
    description: `${description} Reads the output's documents and the item's metadata.expected_doc_ids.`,
    config,
    evaluate({ metadata, documents = [] }, { config }) {
      const { k } = config;
      const expected = expectedGrades(metadata);
      if (expected.size === 0) return { skip: 'The item has no metadata.expected_doc_ids.' };

      const top = [...new Set(documents.flatMap(({ id }) => id ?? []))].slice(0, k);
      const ranks = top.flatMap((id, at) => (expected.has(id) ? at + 1 : []));
      if (ranks.length === 0) {
        const got = top.length > 0 ? cut(top.join(', ')) : 'no document with an id';
        const wanted = cut([...expected.keys()].join(', '));
        return { passed: false, explanation: `Expected ${wanted} in the top ${k}, got ${got}.` };
      }

      const grades = top.map((id) => expected.get(id) ?? 0);
      const score = measure({ ranks, grades, expected: [...expected.values()] }, config);
      if (score === true || score === 1) return score;
      const found = `Found ${ranks.length} of ${expected.size} expected documents in the top ${k}`;
      return { score, explanation: `${found}, at rank ${cut(ranks.join(', '))}.` };
    },
  });
}

const ndcgConfig = topK.extend({
  gain: z
    .enum(['linear', 'exponential'])
    .optional()
    .describe('What a document is worth: its grade (`linear`, the default), or 2 to the power of its grade, less 1.'),
});

function ndcg({ grades, expected }: Ranking, { k, gain }: z.output<typeof ndcgConfig>): number {
  const gainOf = (grade: number): number => (gain === 'exponential' ? 2 ** grade - 1 : grade);
  const discounted = (ranked: number[]): number =>
    ranked.reduce((sum, grade, at) => sum + gainOf(grade) / Math.log2(at + 2), 0);
  return discounted(grades) / discounted(expected.toSorted((a, b) => b - a).slice(0, k));
}

export default [
  retrieval('hit_at_k', 'Passes when an expected document is in the top k.', topK, () => true),
  retrieval(
    'recall_at_k',
    'The share of the expected documents that are in the top k.',
    topK,
    ({ ranks, expected }) => ranks.length / expected.length,
  ),
  retrieval(
    'precision_at_k',
    'The share of the top k places that hold an expected document.',
    topK,
    ({ ranks }, { k }) => ranks.length / k,
  ),
  retrieval(
    'mrr',
    'One over the rank of the first expected document in the top k.',
    topK,
    ({ ranks: [first = 1] }) => 1 / first,
  ),
  retrieval('ndcg', 'The discounted gain of the top k, as a share of the best possible.', ndcgConfig, ndcg),
];
