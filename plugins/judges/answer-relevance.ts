import { defineEvaluator, z } from 'evalgraph/plugin';
import { aboutLastTurn, grade, type Rubric, rubricConfig } from './_asking.ts';
import { lastTurn } from './_material.ts';

const RUBRIC: Rubric = {
  task: aboutLastTurn(
    'Assess how directly and fully the `answer` addresses the `question`. Whether it is true does not matter here: a wrong answer to the very question asked is relevant, and a true one to another question is not.',
  ),
  levels: [
    'It is empty, is about something else, or declines without addressing the question.',
    'It is on the topic, but does not answer what was asked.',
    'It answers part of the question, or buries the answer in unrelated matter.',
    'It answers the question, with a small gap or digression.',
    'It answers every part of the question and keeps to it.',
  ],
};

export default defineEvaluator({
  kind: 'answer_relevance',
  version: '1.0.0',
  description: 'How directly and fully the output addresses the question, whether or not it is true.',
  config: z.strictObject(rubricConfig),
  needs: ['input', 'output'],
  uses: ['judge'],
  evaluate: ({ input, output }, { judge }) => grade(judge, RUBRIC, { ...lastTurn(input), answer: output }),
});
