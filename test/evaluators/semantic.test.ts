import { expect, test } from 'vitest';
import semantic from '../../plugins/semantic.ts';
import { testEvaluator } from '../../src/plugin-host/testing.ts';

const vectors = { east: [2, 0], slope: [4, 3], west: [-1, 0], nowhere: [0, 0] };
const run = (output, expectedOutput, config = {}) =>
  testEvaluator(semantic, { output, expectedOutput }, { config, embed: (text) => vectors[text] });
const model = { model: 'embedder' };

test.each([
  ['ignores case, punctuation and stop words', 'The cat is BLACK.', 'a black cat', {}, 1, true],
  ['divides shared words by the geometric mean', 'black cat', 'black dog barks', {}, 1 / Math.sqrt(6), false],
  ['passes at its threshold', 'red cat', 'red dog', { threshold: 0.5 }, 0.5, true],
  ['keeps stop words when there are no others', 'A', 'a', {}, 1, true],
  ['gives an empty output 0', '', 'cat', {}, 0, false],
  ['takes the cosine once a model is set', 'slope', 'east', model, 0.8, true],
  ['can leave the model to the operator', 'slope', 'east', { method: 'embeddings' }, 0.8, true],
  ['does not embed an empty output', '', 'east', model, 0, false],
])('semantic %s', async (_, output, expected, config, similarity, passed) => {
  const near = expect.closeTo(similarity, 6);
  expect(await run(output, expected, config)).toMatchObject({ score: near, passed, metrics: { similarity: near } });
});

test('opposite embeddings score 0, and the metric keeps the sign', async () => {
  expect(await run('west', 'east', model)).toMatchObject({ score: 0, metrics: { similarity: -1 } });
});

test('words need no model', () => {
  expect(semantic.uses({ threshold: 0.75 })).toEqual([]);
});

test('a vector of zeros is an error, not a score', async () => {
  expect(await run('nowhere', 'east', model)).toMatchObject({ status: 'ERROR' });
});
