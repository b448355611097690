// The types that ask a model. Each goes through the built-in judge that measures the same thing.
import { asText, type Document, type Json, type Sample } from 'evalgraph/plugin';
import { isObject } from '../_shared/json.ts';
import { entriesOf } from '../_shared/references.ts';
import { checkEach, shareOf, tally } from '../judges/_asking.ts';
import { lastTurn, passagesOf } from '../judges/_material.ts';
import answerRelevance from '../judges/answer-relevance.ts';
import { contextRecall } from '../judges/context.ts';
import groundedness from '../judges/groundedness.ts';
import llmJudge from '../judges/llm-judge.ts';
import semantic from '../semantic.ts';
import { either, type Outcome, reaching, run, type Tools, Unchecked } from './_built-ins.ts';
import type { Checkers } from './_checks.ts';

const FACTUALITY =
  'The output passes unless it disagrees with the reference on a matter of fact. Giving only part of the reference passes, and so does adding to it. Declining to answer, or giving none of it, fails.';

const BEARING = {
  task: 'Decide for each of the `sentences` whether it helps to answer the `question`.',
  marks: {
    relevant: 'it holds a fact that an answer would state or depend on',
    not_relevant: 'it holds no such fact, even if it is on the same topic',
  },
};

/** The judge sees no expected output but the one that the assertion gives. */
const byRubric = (rubric: Json, sample: Sample, tools: Tools, expectedOutput?: Json): Promise<Outcome> =>
  run(llmJudge, { rubric: asText(rubric) }, { ...sample, expectedOutput }, tools);

export const asDocuments = (context: Json | undefined): Document[] =>
  entriesOf(context).map((entry) => ({ text: asText(entry) }));

/** What the application retrieved if that was recorded, or else the item's context. The question is its `query`. */
function withContext(sample: Sample): Sample {
  const documents = sample.documents ?? asDocuments(sample.context);
  if (!sample.documents && documents.length === 0)
    throw new Unchecked('The item has no context, and no documents were recorded.');
  return { ...withQuery(sample), documents };
}

function withQuery(sample: Sample): Sample {
  const { input } = sample;
  return isObject(input) && typeof input.query === 'string' ? { ...sample, input: input.query } : sample;
}

export const GRADED = {
  async similar({ value, threshold }, sample, tools) {
    const config = { method: 'embeddings' };
    const outcomes = await Promise.all(
      value.map((expectedOutput) => run(semantic, config, { ...sample, expectedOutput }, tools)),
    );
    const score = Math.max(...outcomes.map((outcome) => outcome.score));
    return reaching({ score, reason: `The cosine of the embeddings is ${score.toFixed(3)}.` }, threshold);
  },
  async 'llm-rubric'({ value, threshold }, sample, tools) {
    const outcome = await byRubric(value, sample, tools);
    return { ...outcome, passed: outcome.passed && reaching(outcome, threshold).passed };
  },
  async 'model-graded-closedqa'({ value }, sample, tools) {
    const { passed, reason } = await byRubric(value, sample, tools);
    return either(passed, reason);
  },
  async 'g-eval'({ value, threshold }, sample, tools) {
    const outcomes = await Promise.all(value.map((criterion) => byRubric(criterion, sample, tools)));
    const score = outcomes.reduce((sum, outcome) => sum + outcome.score, 0) / outcomes.length;
    return reaching({ score, reason: outcomes.map(({ reason }) => reason).join(' ') }, threshold);
  },
  async factuality({ value }, sample, tools) {
    const { passed, reason } = await byRubric(FACTUALITY, sample, tools, value);
    return either(passed, reason);
  },
  'answer-relevance': async ({ threshold }, sample, tools) =>
    reaching(await run(answerRelevance, {}, withQuery(sample), tools), threshold),
  'context-faithfulness': async ({ threshold }, sample, tools) =>
    reaching(await run(groundedness, {}, withContext(sample), tools), threshold),
  'context-recall': async ({ value, threshold }, sample, tools) =>
    reaching(await run(contextRecall, {}, { ...withContext(sample), expectedOutput: value }, tools), threshold),
  async 'context-relevance'({ threshold }, sample, { judge }) {
    const { input, documents = [] } = withContext(sample);
    const segmenter = new Intl.Segmenter('en', { granularity: 'sentence' });
    const texts = passagesOf(documents).flatMap(({ text }) =>
      [...segmenter.segment(text)].flatMap(({ segment }) => segment.trim() || []),
    );
    if (documents.length === 0) return either(false, 'The application retrieved no documents.');
    if (texts.length === 0) throw new Unchecked('The documents were recorded without their text.');
    const sentences = texts.map((text, at) => ({ index: at + 1, text }));
    const findings = await checkEach(judge, BEARING, texts, { ...lastTurn(input), sentences });
    return reaching(
      { score: shareOf(findings, 'relevant'), reason: tally(findings, 'relevant', 'sentences') },
      threshold,
    );
  },
} satisfies Partial<Checkers>;
