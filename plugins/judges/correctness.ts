import { defineEvaluator, z } from 'evalgraph/plugin';
import { f1 } from '../_shared/f1.ts';
import { isBlank, NO_EXPECTED_OUTPUT } from '../_shared/references.ts';
import {
  aboutLastTurn,
  claimsOrRubricConfig,
  evidence,
  grade,
  maxClaims,
  type Rubric,
  shareOf,
  tally,
} from './_asking.ts';
import { checkClaims, claimsIn, NO_GOLD_CLAIMS, support } from './_claims.ts';
import { lastTurn } from './_material.ts';

const COVERAGE = {
  task: aboutLastTurn(
    'The `claims` come from a correct answer to the `question`: take them as true. Decide for each whether the `answer` conveys it. Go by meaning, not wording, and do not fill gaps in the answer from what you know.',
  ),
  marks: {
    covered: 'the answer commits to it, in any words or equivalent units',
    contradicted: 'the answer states something that cannot be true together with it, such as another number or name',
    missing: 'the answer leaves it out, gives only part of it, or offers it as one guess among several',
  },
};

const PRECISION = {
  task: aboutLastTurn(
    'The `reference` is a correct answer to the `question`. Check each of the `claims` against it. Go by the reference alone, and by meaning, not wording.',
  ),
  marks: support('the reference'),
};

const RUBRIC: Rubric = {
  task: aboutLastTurn(
    'The `reference` is a correct answer to the `question`: take it as true. Assess how far the `answer` agrees with it. Go by meaning, not wording. Further detail that does not conflict with the reference costs nothing.',
  ),
  levels: [
    'It contradicts the reference, or gives none of it.',
    'It gives a small part of the reference and misses the main point.',
    'It gives the main point, but leaves out something important.',
    'It gives all but a minor detail.',
    'It gives everything in the reference and contradicts nothing.',
  ],
};

export default defineEvaluator({
  kind: 'correctness',
  version: '1.0.0',
  description: "The share of the expected output's claims that the output covers. Any contradiction scores 0.",
  config: z
    .strictObject({
      ...claimsOrRubricConfig,
      max_claims: maxClaims,
      scoring: z
        .enum(['recall', 'f1'])
        .default('recall')
        .describe('`f1` also counts against the output its claims that the expected output does not support.'),
    })
    .refine(({ method, scoring }) => method === 'claims' || scoring === 'recall', {
      path: ['scoring'],
      error: 'f1 counts claims. Remove it, or set method to "claims".',
    }),
  needs: ['output', 'expectedOutput'],
  uses: ['judge'],
  async evaluate({ input, output, expectedOutput }, { config, judge }) {
    if (isBlank(expectedOutput)) return NO_EXPECTED_OUTPUT;
    const turn = lastTurn(input);
    if (config.method === 'rubric') return grade(judge, RUBRIC, { ...turn, reference: expectedOutput, answer: output });

    const gold = await claimsIn(judge, 'reference', expectedOutput, input, config.max_claims);
    if (gold.texts.length === 0) return NO_GOLD_CLAIMS;
    const coverage = await checkClaims(judge, COVERAGE, gold, { ...turn, answer: output });
    const recall = shareOf(coverage, 'covered');
    const covered = tally(coverage, 'covered', 'expected claims');
    if (shareOf(coverage, 'contradicted') > 0) {
      return { passed: false, ...evidence(coverage, `A contradiction scores 0. ${covered}`, gold.dropped) };
    }
    if (config.scoring === 'recall') return { score: recall, ...evidence(coverage, covered, gold.dropped) };

    const own = await claimsIn(judge, 'answer', output, input, config.max_claims);
    const backing = await checkClaims(judge, PRECISION, own, { ...turn, reference: expectedOutput });
    const precision = backing.length > 0 ? shareOf(backing, 'supported') : 0;
    const both = `${covered} ${tally(backing, 'supported', 'claims of the output')}`;
    const findings = [...coverage, ...backing];
    const dropped = gold.dropped + own.dropped;
    if (shareOf(backing, 'contradicted') > 0) {
      return { passed: false, ...evidence(findings, `A contradiction scores 0. ${both}`, dropped) };
    }
    return { score: f1(precision, recall), ...evidence(findings, both, dropped) };
  },
});
