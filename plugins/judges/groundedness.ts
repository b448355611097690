import { defineEvaluator, z } from 'evalgraph/plugin';
import { isBlank } from '../_shared/references.ts';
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
import { checkClaims, claimsIn, support } from './_claims.ts';
import { lastTurn, passagesOf, withoutPassages } from './_material.ts';

const CHECKLIST = {
  task: aboutLastTurn(
    'Check each of the `claims` against the `documents`. Go by the documents alone: what you know yourself, and what was said in the conversation, is no support. Other wording is fine, but numbers, names and conditions must agree.',
  ),
  marks: support('the documents'),
};

const RUBRIC: Rubric = {
  task: aboutLastTurn(
    'Assess how far the factual statements in the `answer` rest on the `documents`. Go by the documents alone: a statement that is true but not in them is unsupported. Whether the answer is helpful or complete does not matter here.',
  ),
  levels: [
    'The main point contradicts the documents, or nothing is supported.',
    'Most statements are unsupported, or a lesser one is contradicted.',
    'The main point is supported, but some statement of substance is not.',
    'Everything is supported except a minor detail.',
    'No statement goes beyond the documents.',
  ],
};

const NO_CLAIMS = { skip: 'The output makes no factual claim.' };

export default defineEvaluator({
  kind: 'groundedness',
  version: '1.0.0',
  description: "The share of the output's claims that the retrieved documents support.",
  config: z.strictObject({ ...claimsOrRubricConfig, max_claims: maxClaims }),
  needs: ['output', 'documents'],
  uses: ['judge'],
  async evaluate({ input, output, documents }, { config, judge }) {
    const unjudged = withoutPassages(documents);
    if (unjudged) return unjudged;
    if (isBlank(output)) return NO_CLAIMS;
    const data = { ...lastTurn(input), documents: passagesOf(documents) };
    if (config.method === 'rubric') return grade(judge, RUBRIC, { ...data, answer: output });

    const claims = await claimsIn(judge, 'answer', output, input, config.max_claims);
    if (claims.texts.length === 0) return NO_CLAIMS;
    const findings = await checkClaims(judge, CHECKLIST, claims, data);
    return {
      score: shareOf(findings, 'supported'),
      ...evidence(findings, tally(findings, 'supported', 'claims'), claims.dropped),
    };
  },
});
