import { describe, expect, test } from 'vitest';
import classification from '../../plugins/classification.ts';
import multipleChoice from '../../plugins/multiple-choice.ts';
import { testEvaluator } from '../../src/plugin-host/testing.ts';

const choose = (output, fields = {}, config = {}) =>
  testEvaluator(multipleChoice, { output, expectedOutput: 'C', ...fields }, { config });
const error = (words) => ({ status: 'ERROR', explanation: expect.stringContaining(words) });

describe('multiple_choice', () => {
  test.each([
    'C',
    ' c.\n',
    '(c)',
    '**C**',
    'Ｃ',
    'C) A whale',
    'C. A whale\n\nA. Sharks are not mammals.',
    'C, because a whale is a mammal.',
    'The answer is C, because a whale is a mammal.',
    'the answer is c',
    'B looks tempting but is wrong. Final answer: **C**',
    '**Answer:** (C) A whale',
    'The correct answer is:\n\n**C. A whale**',
    '### Answer\nC',
    'ANSWER: $C$',
    'So $\\boxed{\\text{(C)}}$.',
    '<answer>C</answer>',
    '{"why": "A is a fish", "answer": "C"}',
    'The answer to this question is most likely option C.',
    'The answer is B. Wait, that is a fish. The answer is C.',
    'Answer: B. Actually, it is C.',
    'The answer is C, not A.',
    'The answer is C, and B is wrong.',
    'The answer is C. If the answer is B, whales have gills.',
    'The answer is C. A common wrong answer is A.',
    'Answer: C\nOption A is correct only for fish.',
    'The answer is not A. It is C.',
    'I would go with C.',
    'A is wrong. B is wrong. C is correct.',
    'Option C (a whale) is the best fit.',
    'A whale breathes air, so C.',
    'A whale breathes air, which matches option C.',
    'A. a fish\nB. a bird\n\nOnly one breathes air.\n\n**C**',
    'The answer is A. Wait, no, C.',
    'The answer is A. Actually, C is correct.',
    'Answer: A\n\nCorrection: C',
    'The answer is C. Wait, B has gills too.',
    'The correct answer is:\n\n**C. A whale**\n\nA. is a fish',
    '答案是C。',
    'C选项正确。',
    '故选：C',
    'La respuesta correcta es la C.',
  ])('%j chooses C', async (output) => {
    expect(await choose(output)).toMatchObject({ passed: true, label: 'C' });
  });

  test.each([
    'A, B, C or D',
    'A C',
    'The answer is C or D.',
    'The answer is either (B) or (C).',
    'Answer: C, D',
    'Answer: C/D',
    'Answer: AC',
    '$\\boxed{A}$ or $\\boxed{C}$',
    'The answer is (C) a whale or (D) a bat.',
    'Both A and C are correct.',
    'A is correct. C is also correct.',
    'A. a fish\nB. a bird\nC. a whale',
    'The correct options are:\nC. a whale\nD. a bat',
  ])('%j chooses several', async (output) => {
    expect(await choose(output)).toMatchObject({ passed: false, explanation: expect.stringContaining('several') });
  });

  test.each([
    '',
    'I cannot give a reliable answer.',
    'A whale is a mammal.',
    'The answer is a whale.',
    'Answer: I do not know.',
    'Vitamin C is found in fruit.',
    'It boils at 100 °C.',
    'It is not C.',
    'Option C is incorrect.',
    "I don't think the answer is C.",
    'The answer is C++.',
    '\\boxed{c = 2}',
    'The line runs from A to C.',
    'The answer is C. No, the answer is none of these.',
    '<think>The answer is C',
  ])('%j chooses none', async (output) => {
    expect(await choose(output)).toMatchObject({ passed: false, metadata: { predicted: null, expected: 'C' } });
  });

  test.each(['The answer is A because it swims.', 'A is the answer.', 'a'])('%j chooses A', async (output) => {
    expect(await choose(output)).toMatchObject({ label: 'A', explanation: 'Expected C, got A.' });
  });

  test.each([
    { metadata: { choices: ['A shark', 'A gull', 'A whale'] } },
    { metadata: { options: '{"A": "A shark", "B": "A gull", "C": "A whale"}' } },
    { input: { question: 'Which?', choices: { text: ['A shark', 'A gull', 'A whale'] } } },
    { input: 'Which?\n(A) A shark\n(B) A gull\n(C) A whale' },
  ])("with the options in %j, an option's text stands for its letter on either side", async (item) => {
    expect(await choose('The answer is a whale.', item)).toMatchObject({ passed: true });
    expect(await choose('The answer is a whale, since it has lungs.', item)).toMatchObject({ passed: true });
    expect(await choose('C', { ...item, expectedOutput: 'a whale' })).toMatchObject({ passed: true });
    expect(await choose('D', { ...item, expectedOutput: 'D' })).toMatchObject(error('options A to C'));
  });

  test('an expected position is read only once the config says where counting starts', async () => {
    const item = { expectedOutput: 2, metadata: { choices: [2, 4, 6, 8] } };
    expect(await choose('C', item)).toMatchObject(error('first_index'));
    expect(await choose('C', item, { first_index: 0 })).toMatchObject({ passed: true });
    expect(await choose('B', item, { first_index: 1 })).toMatchObject({ passed: true });
  });

  test.each(['A ', 'A, ', 'answer is ', 'A.\n', '(', ' ', 'answer: A or '])(
    '100,000 characters of %j are scored',
    async (unit) => {
      expect(await choose(unit.repeat(100_000 / unit.length))).toMatchObject({ status: 'SCORED', passed: false });
    },
  );
});

test.each([
  ['The answer is C, because a whale is a mammal.', 'C'],
  ['A whale is a mammal, so C.', 'C'],
  ['The answer is C, not A.', 'C'],
  ['It is a B, e.g. for a bat.', 'B'],
  ['This is grade A work.', 'A'],
  ['A is right.', 'A'],
  ['a', 'A'],
  ['B or A', 'A'],
  ['I cannot give a reliable answer.', null],
  ['这是正面的评价', '正面'],
  ['ma\u0301laga', 'Málaga'],
])('classification reads %j as %j', async (output, predicted) => {
  const labels = [...'ABCEI', '正面', 'Málaga'];
  const result = await testEvaluator(classification, { output, expectedOutput: 'A' }, { config: { labels } });
  expect(result.metadata.predicted).toBe(predicted);
});

test.each([
  ['It is not positive. It is negative.', 'negative'],
  ["It isn't positive.", null],
  ['positive or negative', null],
  ['It could be positive, negative, or neutral.', null],
  ['"Positive"/"Negative"', null],
  ['Positive or negative? I think it is neutral, not positive/negative.', 'neutral'],
  ['Negative or worse.', 'negative'],
  ['Neither positive nor negative, so neutral.', 'neutral'],
  ['Sentiment: neutral. There are positive and negative parts.', 'neutral'],
  ['{"label": "negative", "reason": "nothing positive"}', 'negative'],
  ['**Negative**\n\nThere is one positive remark.', 'negative'],
])('classification reads %j as %j, whatever other labels it mentions', async (output, predicted) => {
  const labels = ['positive', 'negative', 'neutral'];
  const result = await testEvaluator(classification, { output, expectedOutput: 'neutral' }, { config: { labels } });
  expect(result.metadata.predicted).toBe(predicted);
});

test.each([
  ['C. A whale', true],
  ['The answer is (C) a whale.', true],
  ['C. A trout', false],
  ['The answer is C) A trout.', false],
])('a letter and the text beside it must agree: %j', async (output, passed) => {
  const metadata = { choices: ['A shark', 'A trout', 'A whale'] };
  expect(await choose(output, { metadata })).toMatchObject({ passed });
});
