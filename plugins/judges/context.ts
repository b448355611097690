// These judge the retrieval against the expected output, and never see the application's answer.
import { defineEvaluator, z } from 'evalgraph/plugin';
import { isBlank, NO_EXPECTED_OUTPUT } from '../_shared/references.ts';
import {
  aboutLastTurn,
  checkEach,
  claimsOrRubricConfig,
  evidence,
  grade,
  maxClaims,
  type Rubric,
  shareOf,
  shorten,
  tally,
} from './_asking.ts';
import { checkClaims, claimsIn, NO_GOLD_CLAIMS, support } from './_claims.ts';
import { hasText, lastTurn, passagesOf, withoutPassages } from './_material.ts';

const RELEVANCE = {
  task: aboutLastTurn(
    'The `reference` is a correct answer to the `question`. Decide for each of the `documents` whether it helps to arrive at that answer. Take each on its own: its place in the list, and whether another says the same, do not matter.',
  ),
  marks: {
    relevant: 'it holds a fact that the reference states or depends on',
    not_relevant: 'it holds no such fact, even if it is on the same topic',
  },
};

const PRECISION_RUBRIC: Rubric = {
  task: aboutLastTurn(
    'The `reference` is a correct answer to the `question`, and the `documents` are search results, best first. A document is relevant if it holds a fact that the reference states or depends on. Assess whether the relevant ones come first.',
  ),
  levels: [
    'No document is relevant.',
    'The relevant documents come after most of the others.',
    'Relevant and other documents are mixed.',
    'The first document is relevant, and few others come before a relevant one.',
    'Every relevant document comes before all the others.',
  ],
};

/** The mean of precision@rank over the given ranks, which count from 1 and ascend. */
const averagePrecision = (ranks: number[]): number =>
  ranks.length === 0 ? 0 : ranks.reduce((sum, rank, at) => sum + (at + 1) / rank, 0) / ranks.length;

export const contextPrecision = defineEvaluator({
  kind: 'context_precision',
  version: '1.0.0',
  description: 'Average precision: whether the documents that lead to the expected output are ranked first.',
  config: z.strictObject({
    ...claimsOrRubricConfig,
    k: z.int().min(1).optional().describe('How many of the top documents to judge. By default, all.'),
  }),
  needs: ['expectedOutput', 'documents'],
  uses: ['judge'],
  async evaluate({ input, expectedOutput, documents }, { config, judge }) {
    if (isBlank(expectedOutput)) return NO_EXPECTED_OUTPUT;
    const top = documents.slice(0, config.k);
    const unjudged = withoutPassages(top);
    if (unjudged) return unjudged;
    const data = { ...lastTurn(input), reference: expectedOutput, documents: passagesOf(top) };
    if (config.method === 'rubric') return grade(judge, PRECISION_RUBRIC, data);

    const texts = top.filter(hasText).map(({ id, text }) => shorten(id ? `${id}: ${text}` : `${text}`, 300));
    const findings = await checkEach(judge, RELEVANCE, texts, data);
    const ranks = findings.flatMap(({ verdict }, at) => (verdict === 'relevant' ? at + 1 : []));
    const explanation = `Relevant ranks, of ${findings.length}: ${ranks.join(', ') || 'none'}.`;
    return { score: averagePrecision(ranks), ...evidence(findings, explanation) };
  },
});

const PRESENCE = {
  task: aboutLastTurn(
    'The `claims` come from a correct answer to the `question`. Decide for each whether a reader could learn it from the `documents`, alone or taken together. What you know yourself is no support.',
  ),
  marks: support('the documents'),
};

const RECALL_RUBRIC: Rubric = {
  task: aboutLastTurn(
    'The `reference` is a correct answer to the `question`. Assess how much of it a reader could learn from the `documents` alone. Documents that are beside the point cost nothing.',
  ),
  levels: [
    'None of it.',
    'A small part, without the main point.',
    'The main point, but something important is absent.',
    'All but a minor detail.',
    'All of it.',
  ],
};

export const contextRecall = defineEvaluator({
  kind: 'context_recall',
  version: '1.0.0',
  description: "The share of the expected output's claims that the retrieved documents hold.",
  config: z.strictObject({ ...claimsOrRubricConfig, max_claims: maxClaims }),
  needs: ['expectedOutput', 'documents'],
  uses: ['judge'],
  async evaluate({ input, expectedOutput, documents }, { config, judge }) {
    if (isBlank(expectedOutput)) return NO_EXPECTED_OUTPUT;
    const unjudged = withoutPassages(documents);
    if (unjudged) return unjudged;
    const data = { ...lastTurn(input), documents: passagesOf(documents) };
    if (config.method === 'rubric') return grade(judge, RECALL_RUBRIC, { ...data, reference: expectedOutput });

    const gold = await claimsIn(judge, 'reference', expectedOutput, input, config.max_claims);
    if (gold.texts.length === 0) return NO_GOLD_CLAIMS;
    const findings = await checkClaims(judge, PRESENCE, gold, data);
    return {
      score: shareOf(findings, 'supported'),
      ...evidence(findings, tally(findings, 'supported', 'expected claims'), gold.dropped),
    };
  },
});
