import { asText, defineEvaluator, modelConfig, z } from 'evalgraph/plugin';
import { compiles } from '../_shared/compiling.ts';
import { cut, quote } from '../_shared/text.ts';
import { aboutLastTurn, checkEach, evidence, type Finding, maxClaims, shareOf, shorten, tally } from './_asking.ts';
import { BRACKETS, compileMarker, sentencesOf, sourcesOf } from './_citations.ts';
import { support } from './_claims.ts';
import { hasText, lastTurn, passageOf } from './_material.ts';
import { refusalPhraseIn } from './_refusals.ts';

const CHECKLIST = {
  task: aboutLastTurn(
    'Each of the `sentences` comes from the `answer`, and its `cites` lists the indexes of the `documents` that it cites. Check each sentence against those documents, taken together. A document that the sentence does not cite is no support, and neither is what you know. Go by `cites`, not by the markers in the text, and use the answer only to see what a sentence refers to.',
  ),
  marks: support('the documents that it cites'),
};

const percent = (share: number) => `${Number((share * 100).toFixed(1))}%`;

export default defineEvaluator({
  kind: 'citation_accuracy',
  version: '1.0.0',
  description: "The share of the output's cited sentences that the documents they cite support.",
  config: z.strictObject({
    method: z.enum(['claims']).default('claims').describe('A verdict on each cited sentence.'),
    pattern: z
      .string()
      .min(1)
      .superRefine(compiles(compileMarker))
      .optional()
      .describe('A pattern for one marker, whose first group names the source. By default, square brackets.'),
    require_citations: z.boolean().default(true).describe('Whether an output without citations fails or is skipped.'),
    min_coverage: z.number().min(0).max(1).optional().describe('Fails when a smaller share of sentences is cited.'),
    max_claims: maxClaims,
    ...modelConfig,
  }),
  needs: ['output', 'documents'],
  betterWhen: { citation_coverage: 'higher' },
  uses: ['judge'],
  async evaluate({ input, output, documents }, { config, judge }) {
    const answer = asText(output);
    const sentences = sentencesOf(answer, config.pattern ?? BRACKETS);
    const cited = sentences.filter(({ markers }) => markers.length > 0);
    if (cited.length === 0) {
      if (!config.require_citations) return { skip: 'The output cites nothing.' };
      if (refusalPhraseIn(answer)) return { skip: 'The output declines to answer, so it has nothing to cite.' };
      return { passed: false, explanation: 'The output cites nothing.', metrics: { citation_coverage: 0 } };
    }

    const kept = cited
      .slice(0, config.max_claims)
      .map(({ text, markers }) => ({ text, ...sourcesOf(markers, documents) }));
    const known = kept.filter(({ unknown }) => unknown.length === 0);
    const wanted = new Set(known.flatMap(({ positions }) => positions));
    if (documents.some((document, at) => wanted.has(at + 1) && !hasText(document))) {
      return { skip: 'A cited document was recorded without its text.' };
    }
    const checked = await checkEach(
      judge,
      CHECKLIST,
      known.map(({ text }) => text),
      {
        ...lastTurn(input),
        answer,
        documents: documents.flatMap((document, at) => (wanted.has(at + 1) ? passageOf(document, at + 1) : [])),
        sentences: known.map(({ text, positions }, at) => ({ index: at + 1, text, cites: positions })),
      },
    );
    const findings = kept.map(
      (sentence): Finding =>
        checked[known.indexOf(sentence)] ?? {
          text: shorten(sentence.text),
          verdict: 'unknown_source',
          reason: `No retrieved document goes by ${cut(sentence.unknown.map(quote).join(' or '))}.`,
        },
    );

    const coverage = cited.length / sentences.length;
    const required = config.min_coverage ?? 0;
    const shortfall =
      coverage < required ? `Only ${percent(coverage)} of sentences are cited, and ${percent(required)} must be. ` : '';
    return {
      score: shareOf(findings, 'supported'),
      passed: shortfall ? false : undefined,
      metrics: { citation_coverage: coverage },
      ...evidence(findings, shortfall + tally(findings, 'supported', 'cited sentences'), cited.length - kept.length),
    };
  },
});
