import { expect, test } from 'vitest';
import numeric from '../../plugins/numeric.ts';
import { testEvaluator } from '../../src/plugin-host/testing.ts';

const score = (output, expectedOutput, config = {}) => testEvaluator(numeric, { output, expectedOutput }, { config });

test.each([
  ['\\boxed{12{,}400}', 12400],
  ['$12\\,400$', 12400],
  ['\\$12,\\!400.50', 12400.5],
  ['12\u202f400 €', 12400],
  ['12\u00a0400,50 €', 12400.5],
  ['about 1 250 000 people', 1250000],
  ['sizes 250 500', 500],
  ["CHF 12'400", 12400],
  ['₹12,34,567', 1234567],
  ['1.234,56', 1234.56],
  ['1.234.567', 1234567],
  ['Es sind 3,5 Liter.', 3.5],
  ['3{,}5', 3.5],
  ['The answer is 3/4', 0.75],
  ['3 / 4', 0.75],
  ['\\boxed{\\frac{3}{4}}', 0.75],
  ['$-\\dfrac34$', -0.75],
  ['\\frac{-3}{4}', -0.75],
  ['\\frac{1{,}000}{\\frac{1}{2}}', 2000],
  ['It takes 2½ cups', 2.5],
  ['2 1/2 cups', 2.5],
  ['-2\\frac{1}{2}', -2.5],
  ['³⁄₄', 0.75],
  ['36 m^2', 36],
  ['36 m²', 36],
  ['36 m2', 36],
  ['36 cm<sup>3</sup>', 36],
  ['\\boxed{36\\,\\text{cm}^{2}}', 36],
  ['9.8 m/s^2', 9.8],
  ['5 m s⁻¹', 5],
  ['44 g of CO₂', 44],
  ['44 g of CO2', 44],
  ['7 = x_1', 7],
  ['90^\\circ', 90],
  ['\\boxed{25\\%}', 25],
  ['2^{10}', 1024],
  ['1.5 \\times 10^{-3}', 0.0015],
  ['6 × 10²³', 6e23],
  ['2\\sqrt{9}', 6],
  ['\\sqrt[3]{27}', 3],
  ['\\frac{\\pi}{2}', Math.PI / 2],
  ['$1.1 million', 1100000],
  ['答えは３６です', 36],
  ['１２，４００円', 12400],
  ['共有3，400个是红的', 400],
  ['1億2000万円', 120000000],
  ['答案是－５', -5],
  ['٣٦٫٥', 36.5],
  ['३६', 36],
  ['It is –5 °C', -5],
  ['x = - 5', -5],
  ['negative 5', -5],
  ['**-\\$5**', -5],
  ['- 5 apples', 5],
  ['10–12', 12],
  ['__18__', 18],
  ['_Answer_ 18', 18],
  ['3x4', 4],
  ['USD50', 50],
  ['It is 36 [1].', 36],
  ['36, says GPT-4 on 2024-03-01', 36],
  ['Q3', 3],
  ['She sold \\boxed{72} clips in 2 months.', 72],
  ['I am to use \\boxed{}. It is 7.', 7],
  ['\\boxed{x = 5}', 5],
  ['9 * 2 = 18\n#### 18\nThat took 2 steps.', 18],
  ['#### 1. Add them\nThat makes 18', 18],
  ['\\boxed{0.1\\overline{6}}', 1 / 6],
  ['\\boxed{\\frac{1}{3} \\approx 0.33}', 1 / 3],
  ['\\boxed{x \\approx 0.33}', 0.33],
  ['\\boxed{5 \\text{ t-shirts}}', 5],
  ['\\boxed{1.5e-3}', 0.0015],
  ['\\boxed{\\frac{1}{2}} or \\boxed{0.5}', 0.5],
  ['<|begin_of_box|>4<|end_of_box|> in 2 steps', 4],
  ['The answer is 42 (6 × 7).', 42],
  ['The answer is 41, not 42.', 41],
  ['**Answer: $18**\n\nThat is 9 eggs at $2.', 18],
  ['<answer>18</answer> in 2 steps', 18],
  ['{"answer": 18, "confidence": 0.9}', 18],
  ['Answer: 3 eggs are left. They sell for $18.', 18],
  ['Answer: 1. Add them. 2. That makes 18', 18],
  ['The answer is 6 × 7 = 42', 42],
  ['The answer is 41. Wait, it is 42.', 42],
  ['0.25 or 25%', 25],
  ['5 ± 0.2', 5],
  ['$1.2M', 1200000],
  ['1 234,5', 1234.5],
  ['9.8 m/s2', 9.8],
  ['minus 5', -5],
  ['负3分之1', -1 / 3],
  ['5만 원', 50000],
])('%j is read as %d', async (output, expected) => {
  expect(await score(output, expected)).toMatchObject({ passed: true });
});

test.each([
  ['3/4', 4],
  ['2½', 2],
  ['\\frac{x}{2}', 2],
  ['x/2', 2],
  ['(1 + √5)/2', 2],
  ['a ratio of 3:4', 4],
  ['\\boxed{(3, 4)}', 4],
  ['\\boxed{2x}', 2],
  ['\\boxed{n - 1}', 1],
  ['4, so \\boxed{B}', 4],
  ['2^n', 2],
  ['1/0', 0],
  ['3 million', 3],
  ['3 or 4', 4],
  ['between 10 and 12', 12],
  ['$\\boxed{3}$ or $\\boxed{4}$', 4],
  ['\\boxed{3}, \\boxed{5}, \\boxed{7}', 7],
  ['\\boxed{x = 2 \\text{ or } x = 5}', 5],
  ['\\boxed{x \\le 5}', 5],
  ['\\boxed{x >= 5}', 5],
  ['\\boxed{\\log 2}', 2],
  ['\\boxed{5!}', 5],
  ['\\boxed{3ab}', 3],
])('%j does not pass for %d, which is only a part of it', async (output, expected) => {
  expect(await score(output, expected)).toMatchObject({ status: 'SCORED', passed: false });
});

test.each([
  ['Half of 36 is <<36/2=18>>18.\n#### 18', '18'],
  ['Half of 36 is 18. #### 1,800', '1800'],
  ['From $2x = 1$, $x = \\boxed{\\frac{1}{2}}$.', '0.5'],
  ['1/2', '0.5'],
])('the expected output %j is %s', async (expected, output) => {
  expect(await score(output, expected)).toMatchObject({ passed: true });
});

test.each(['2 or 3', '3,5', '3:4', '\\frac{x}{2}', '3i', 'x^2+3', '(3, \\infty)', 'x > 3'])(
  'the expected output %j is an error, with the remedy',
  async (expected) => {
    expect(await score('3', expected)).toMatchObject({
      status: 'ERROR',
      explanation: expect.stringContaining('expected_pattern'),
    });
  },
);

test.each([
  '\\frac{',
  '\\boxed{',
  '2^',
  '11,',
  '1 ',
  '√',
  '1万',
  '#### ',
  '\\text{',
  '1/',
  '1 or ',
  'answer: ',
  '\\boxed{1},',
])('200,000 characters of %j are scored', async (unit) => {
  expect(await score(unit.repeat(200_000 / unit.length), 7)).toMatchObject({ status: 'SCORED', passed: false });
});

test.each([
  ['It is 25%.', '0.25', true],
  ['\\boxed{12.5\\%}', '1/8', true],
  ['About 7 percent', '0.07', true],
  ['0.25', '25%', true],
  ['0.5%', '0.5', true],
  ['I am 100% sure', '1', false],
  ['1', '100%', false],
  ['25', '0.25', false],
  ['It takes 10 to 12 days', '12', false],
  ['It rose from $10 to $12', '12', true],
  ['Rounding 11.6 to 12', '12', true],
])('%j against %j passes: %s', async (output, expectedOutput, passed) => {
  expect(await testEvaluator(numeric, { output, expectedOutput })).toMatchObject({ passed });
});
