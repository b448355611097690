// What every evaluator that compares text has in common.
import { describe, expect, test } from 'vitest';
import classification from '../../plugins/classification.ts';
import containing from '../../plugins/contains.ts';
import exactMatch from '../../plugins/exact-match.ts';
import jsonMatch from '../../plugins/json-match.ts';
import llmJudge from '../../plugins/judges/llm-judge.ts';
import levenshtein from '../../plugins/levenshtein.ts';
import multipleChoice from '../../plugins/multiple-choice.ts';
import numeric from '../../plugins/numeric.ts';
import regex from '../../plugins/regex.ts';
import semantic from '../../plugins/semantic.ts';
import overlap from '../../plugins/text-overlap.ts';
import { testEvaluator } from '../../src/plugin-host/testing.ts';

const [contains] = containing;
const score = (evaluator, output, expectedOutput, config = {}) =>
  testEvaluator(evaluator, { output, expectedOutput }, { config });
const PATTERNS = { answer_pattern: 'Final: (.*)', expected_pattern: '#### (.*)' };

describe.each(
  [
    ...[exactMatch, contains, regex, levenshtein, semantic, classification, ...overlap].map((each) => [
      each,
      'Málaga',
      'Oyo',
    ]),
    [jsonMatch, '{"città": ["Málaga"]}', '{"città": 1}'],
    [numeric, '18', '26'],
    [multipleChoice, 'C', 'B'],
  ].map(([evaluator, right, wrong]) => ({ kind: evaluator.kind, evaluator, right, wrong })),
)('$kind', ({ evaluator, right, wrong }) => {
  const expected = `It is not ${wrong} or 7.\n#### ${right}\n`;

  test('compares the last match of each pattern', async () => {
    const said = (first, last) => score(evaluator, `Final: ${first}\nNo.\nFinal: ${last}\n`, expected, PATTERNS);
    expect(await said(wrong, right)).toMatchObject({ score: 1 });
    expect((await said(right, wrong)).score).toBe(0);
  });

  test('scores 0 for no match in the output, and no match in what is expected is an error', async () => {
    expect(await score(evaluator, right, expected, PATTERNS)).toMatchObject({ score: 0, passed: false });
    expect(await score(evaluator, right, right, PATTERNS)).toMatchObject({ status: 'ERROR' });
  });

  test('scores reasoning only when asked', async () => {
    const output = `<think>${right}</think>${wrong}`;
    expect(await score(evaluator, output, right)).toMatchObject({ score: 0 });
    expect(await score(evaluator, output, right, { output_part: 'reasoning' })).toMatchObject({ score: 1 });
  });

  test('takes both Unicode forms for the same', async () => {
    expect(await score(evaluator, right.normalize('NFD'), right)).toMatchObject({ score: 1 });
    expect(await score(evaluator, right, right.normalize('NFD'))).toMatchObject({ score: 1 });
  });
});

test.each([
  ['(?i)answer: (\\w+)', 'ANSWER: yes'],
  ['(.*)$', 'Let me see.\nyes'],
  ['said (\\w+)|wrote (\\w+)', 'She wrote yes'],
  ['yes|no', 'no, yes'],
])('the pattern %j picks "yes" out of %j', async (answer_pattern, output) => {
  expect(await score(exactMatch, output, 'yes', { answer_pattern })).toMatchObject({ score: 1 });
});

test('a broken pattern is refused before anything is scored', async () => {
  await expect(score(exactMatch, 'a', 'a', { answer_pattern: '(' })).rejects.toThrow(/answer_pattern/);
});

test('the whole output still has its tags', async () => {
  const config = { pattern: '^<think>.+</think>', output_part: 'whole' };
  expect(await score(regex, '<think>a</think>b', undefined, config)).toMatchObject({ score: 1 });
});

test('a judge is shown the reasoning only when asked', async () => {
  const shown = async (config) => {
    const options = {
      config: { rubric: 'Is it sound?', ...config },
      judge: [{ reason: 'Yes.', passed: true, score: 1 }],
    };
    return (await testEvaluator(llmJudge, { output: '<think>a</think>b' }, options)).questions[0].data.output;
  };
  expect([await shown({}), await shown({ output_part: 'reasoning' })]).toEqual(['b', 'a']);
});

test('half a million characters of Chinese are divided into words', async () => {
  expect(await score(semantic, '退货期限'.repeat(125_000), '退货的期限')).toMatchObject({ passed: true });
});
