import { defineEvaluator, type Evaluator, z } from 'evalgraph/plugin';
import { metadataList } from './_shared/references.ts';
import { cut } from './_shared/text.ts';

interface Ranking {
  /** Where the expected documents stand in the top k, counting from 1. Never empty. */
  ranks: number[];
  /** How many documents were expected. */
  relevant: number;
  k: number;
}

const config = z.strictObject({
  k: z.number().int().positive().default(5).describe('How many of the first retrieved documents count.'),
});

function retrieval(
  kind: string,
  description: string,
  measure: (ranking: Ranking) => number | true,
): Evaluator<{ k: number }> {
  return defineEvaluator({
    kind,
    version: '1.0.0',
    description: `${description} Reads the output's documents and the item's metadata.expected_doc_ids.`,
    config,
    evaluate({ metadata, documents = [] }, { config: { k } }) {
      const expected = metadataList(metadata, 'expected_doc_ids');
      if (expected.size === 0) return { skip: 'The item has no metadata.expected_doc_ids.' };

      const top = [...new Set(documents.flatMap(({ id }) => id ?? []))].slice(0, k);
      const ranks = top.flatMap((id, at) => (expected.has(id) ? at + 1 : []));
      if (ranks.length === 0) {
        const got = top.length > 0 ? cut(top.join(', ')) : 'no document with an id';
        return { passed: false, explanation: `Expected ${cut([...expected].join(', '))} in the top ${k}, got ${got}.` };
      }

      const score = measure({ ranks, relevant: expected.size, k });
      if (score === true || score === 1) return score;
      const found = `Found ${ranks.length} of ${expected.size} expected documents in the top ${k}`;
      return { score, explanation: `${found}, at rank ${cut(ranks.join(', '))}.` };
    },
  });
}

const discountedGain = (ranks: number[]) => ranks.reduce((sum, rank) => sum + 1 / Math.log2(rank + 1), 0);
const firstRanks = (length: number) => Array.from({ length }, (_, at) => at + 1);

export default [
  retrieval('hit_at_k', 'Passes when an expected document is in the top k.', () => true),
  retrieval(
    'recall_at_k',
    'The share of the expected documents that are in the top k.',
    ({ ranks, relevant }) => ranks.length / relevant,
  ),
  retrieval(
    'precision_at_k',
    'The share of the top k places that hold an expected document.',
    ({ ranks, k }) => ranks.length / k,
  ),
  retrieval(
    'mrr',
    'One over the rank of the first expected document in the top k.',
    ({ ranks: [first = 1] }) => 1 / first,
  ),
  retrieval(
    'ndcg',
    'The discounted gain of the top k, as a share of the best possible.',
    ({ ranks, relevant, k }) => discountedGain(ranks) / discountedGain(firstRanks(Math.min(relevant, k))),
  ),
];
