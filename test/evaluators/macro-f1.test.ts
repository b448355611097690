import { expect, test } from 'vitest';
import macroF1 from '../../plugins/macro-f1.ts';
import { testRunEvaluator } from '../../src/plugin-host/testing.ts';

const item = (result, metric = 'classification') => ({
  results: { [metric]: { status: 'SCORED', missing: false, ...result } },
});
const said = (expected, predicted, metric?) => item({ metadata: { expected, predicted } }, metric);
const silent = (expectedOutput) => ({ ...item({ missing: true }), expectedOutput });
const run = (items, config = {}) => testRunEvaluator(macroF1, items, { config });
const near = (value) => expect.closeTo(value, 6);
const error = (words) => ({ status: 'ERROR', explanation: expect.stringContaining(words) });

test('each class counts the same, however many items it has', async () => {
  // Precision and recall: a 3/4 and 3/4; b 1/3 and 1/2; c 0 and 0.
  const pairs = ['aa', 'aa', 'aa', 'ab', 'bb', 'ba', 'cb'];
  expect(await run(pairs.map(([expected, predicted]) => said(expected, predicted)))).toMatchObject({
    value: near(1.15 / 3),
    metrics: { precision: near(13 / 36), recall: near(5 / 12), 'f1.a': 0.75, 'f1.b': near(0.4), 'f1.c': 0 },
  });
});

test.each([
  ['a missing output', silent('Non-Toxic ')],
  ['an output with no label', said('non-toxic', null)],
  ['a label that no item expects', said('non-toxic', 'No idea')],
])('%s is a miss for its expected label, and adds no class', async (_, miss) => {
  expect(await run([said('non-toxic', 'non-toxic'), miss])).toMatchObject({
    value: near(2 / 3),
    metrics: { precision: 1, recall: 0.5 },
  });
});

test('items without an expected label are left out', async () => {
  const unlabelled = [item({ status: 'SKIPPED' }), silent(undefined)];
  expect(await run([said('a', 'a'), ...unlabelled])).toMatchObject({ value: 1 });
  expect(await run(unlabelled)).toMatchObject({ status: 'SKIPPED' });
});

test('one ERROR leaves no figure', async () => {
  expect(await run([said('a', 'a'), item({ status: 'ERROR' })])).toMatchObject(error('item "1" is an ERROR'));
});

test('it reads the metric that it is given, which must be a classification', async () => {
  expect(await run([said('a', 'a', 'intent')], { metric: 'intent' })).toMatchObject({ value: 1 });
  expect(await run([said('a', 'a', 'intent')])).toMatchObject(error('no result of "classification"'));
  expect(await run([item({ score: 1 })])).toMatchObject(error('metadata.predicted'));
});

test('any labels give at most 100 distinct, well-formed names', async () => {
  const labels = ['C#', 'C+', 'b'.repeat(200), ...Array.from({ length: 150 }, (_, at) => `label ${at}`)];
  const { value, metrics } = await run(labels.map((label) => said(label, label)));
  expect(value).toBe(1);
  expect(metrics).toMatchObject({ 'f1.c_': 1, 'f1.c_-2': 1 });
  expect(Object.keys(metrics).filter((name) => /^[\w ./@-]{1,40}$/.test(name))).toHaveLength(100);
});
