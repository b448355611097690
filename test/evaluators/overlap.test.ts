import { expect, test } from 'vitest';
import overlap from '../../plugins/text-overlap.ts';
import { testEvaluator } from '../../src/plugin-host/testing.ts';

const [tokenF1, rouge, chrf] = overlap;
const score = (evaluator, output, expectedOutput, config = {}) =>
  testEvaluator(evaluator, { output, expectedOutput }, { config });

const MEASURES = [
  [tokenF1, {}],
  ...['rouge1', 'rouge2', 'rougeL', 'rougeLsum'].map((variant) => [rouge, { variant }]),
  [chrf, {}],
  [chrf, { word_order: 2 }],
];

// The figures are those of SQuAD 1.1's rule, rouge-score 0.1.2 and sacreBLEU 2.6.0, in the order of MEASURES.
test.each([
  [
    'The ferry leaves Bergen at 9:30, daily.',
    'A ferry leaves daily from Bergen (at 9:30).',
    [0.923077, 0.823529, 0.533333, 0.705882, 0.705882, 0.542475, 0.497594],
  ],
  ['no no no refund', 'No refund, no exchange', [0.75, 0.75, 0.333333, 0.5, 0.5, 0.327471, 0.298171]],
  [
    'Prices rose in May.\nThe bank cut its rate.',
    'The bank raised its rate in May.\nPrices fell.',
    [0.75, 0.777778, 0.375, 0.444444, 0.777778, 0.511002, 0.535658],
  ],
  ['ok', 'OK then', [0.666667, 0.666667, 0.0, 0.666667, 0.666667, 0.0, 0.0]],
  ['thirty days', ['within 30 days', 'thirty working days'], [0.8, 0.8, 0.0, 0.8, 0.8, 0.369377, 0.366661]],
  ['', 'anything', [0, 0.0, 0.0, 0, 0, 0.0, 0.0]],
])('%j against %j scores as the reference implementations do', async (output, expected, figures) => {
  const results = await Promise.all(MEASURES.map(([evaluator, config]) => score(evaluator, output, expected, config)));
  expect(results.map((result) => result.score)).toEqual(figures.map((figure) => expect.closeTo(figure, 5)));
});

test.each([tokenF1, rouge])('$kind finds the words of Chinese, and keeps accents', async (evaluator) => {
  const chinese = await score(evaluator, '退货的期限是三十天。', '退货期限是三十天');
  expect(chinese.metrics.recall).toBe(1);
  expect(chinese.score).toBeLessThan(1);
  expect(await score(evaluator, 'Malaga', 'Málaga')).toMatchObject({ score: 0 });
});

test('a reference that is only an article is not matched by an empty output', async () => {
  expect(await score(tokenF1, '', 'A')).toMatchObject({ score: 0 });
  expect(await score(tokenF1, 'a.', 'A')).toMatchObject({ score: 1 });
});

test('a threshold passes or fails the chosen measure', async () => {
  expect(await score(rouge, 'a b c d', 'a b', { threshold: 0.9 })).toMatchObject({ passed: false });
  expect(await score(rouge, 'a b c d', 'a b', { threshold: 0.9, measure: 'recall' })).toMatchObject({ passed: true });
});
