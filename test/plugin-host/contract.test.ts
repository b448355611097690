import { expect, test } from 'vitest';
import { asText } from '../../src/plugin/index.ts';
import { evaluator, hostOf, samplesOf } from './support.ts';

const { host, score, own } = hostOf({
  'all.ts': `import { z } from 'evalgraph/plugin';
    import { threadId } from 'node:worker_threads';
    const echoConfig = (_, { config }) => ({ score: 1, metadata: config });
    export default [
      ${evaluator('echo', 'evaluate: ({ output }) => output')},
      ${evaluator('later', 'evaluate: async ({ output }) => output')},
      ${evaluator('needy', `needs: ['expectedOutput'], evaluate: () => true`)},
      ${evaluator('vandal', 'evaluate({ output }) { output.list.length = 0; return true; }')},
      ${evaluator('length', 'evaluate: ({ output }) => output.list.length / 10')},
      ${evaluator('slow', `evaluate: () => new Promise((done) => setTimeout(done, 20, { score: 1, label: String(threadId) }))`)},
      ${evaluator(
        'options',
        `evaluate: echoConfig, config: z.object({
          max: z.number().int().default(100),
          percent: z.number().transform((n) => n / 100).optional(),
          words: z.string().transform((text) => text.split(',')).optional(),
          rules: z.array(z.object({ name: z.string(), weight: z.number().default(1) })).optional(),
          free: z.record(z.string(), z.json()).optional(),
        })`,
      )},
      ${evaluator(
        'bare',
        `evaluate: echoConfig,
         config: { '~standard': { version: 1, vendor: 'test', validate: async ({ size = 3 }) => ({ value: { size } }) } }`,
      )},
    ];`,
});

test.each(['echo', 'later'])('every form of verdict becomes an outcome (%s)', async (kind) => {
  const full = { score: 0.5, passed: true, label: 'l', explanation: 'e', metrics: { n: 7 }, metadata: { a: [null] } };

  const outcomes = await score(kind, [true, false, 0, 0.25, { passed: false }, full, { skip: 'not mine' }]);

  expect(outcomes).toEqual(
    [
      { score: 1, passed: true },
      { score: 0, passed: false },
      { score: 0 },
      { score: 0.25 },
      { score: 0, passed: false },
      full,
      { status: 'SKIPPED', explanation: 'not mine' },
    ].map((fields) => ({ status: 'SCORED', ...fields, durationMs: expect.any(Number) })),
  );
});

test('a sample that lacks a needed field is skipped, and an empty value is no lack', async () => {
  const samples = samplesOf(['a', 'b', 'c']).map((sample, at) => ({
    ...sample,
    expectedOutput: ['', undefined, 0][at],
  }));

  expect(await host.evaluate([{ kind: 'needy', config: {} }], samples)).toMatchObject([
    [{ score: 1 }, { status: 'SKIPPED', explanation: expect.stringContaining('no expectedOutput') }, { score: 1 }],
  ]);
});

test('an evaluator that changes its sample does not affect the next', async () => {
  const evaluations = ['vandal', 'length'].map((kind) => ({ kind, config: {} }));

  const outcomes = await host.evaluate(evaluations, samplesOf([{ list: [1, 2] }]));

  expect(outcomes).toMatchObject([[{ score: 1 }], [{ score: 0.2 }]]);
});

test('outcomes keep the order of samples across batches and concurrent calls', async () => {
  const lists = [0, 1, 2].map((call) => Array.from({ length: 1200 }, (_, at) => (call * 1200 + at) / 3600));

  const calls = await Promise.all(lists.map((list) => score('echo', list)));

  expect(calls.map((outcomes) => outcomes.map((outcome) => 'score' in outcome && outcome.score))).toEqual(lists);
  expect(await score('echo', [])).toEqual([]);
});

test('one call to a slow evaluator uses every thread', async () => {
  const outcomes = await score('slow', Array(40).fill('x'));

  expect(new Set(outcomes.map((outcome) => 'label' in outcome && outcome.label)).size).toBe(host.threads);
});

test('the catalog gives a config as the JSON Schema of what users write', async () => {
  const schemas = Object.fromEntries((await own()).map(({ kind, configSchema }) => [kind, configSchema]));

  expect(schemas.options).toMatchObject({ properties: { max: { default: 100 }, words: { type: 'string' } } });
  expect([schemas.echo, schemas.bare]).toEqual([null, null]);
});

test('a resolved config has its defaults, and is transformed exactly once when used', async () => {
  const given = { percent: 50, words: 'a,b', rules: [{ name: 'r' }], free: { any: { key: 1 } } };

  const stored = await host.resolveConfig('options', given);

  expect(stored).toEqual({ ...given, max: 100, rules: [{ name: 'r', weight: 1 }] });
  expect(await host.resolveConfig('options', stored)).toEqual(stored);
  expect(await score('options', ['x'], stored)).toMatchObject([{ metadata: { percent: 0.5, words: ['a', 'b'] } }]);
  expect(await host.resolveConfig('bare', {})).toEqual({ size: 3 });
});

test.each([
  ['optoins', {}, /no evaluator kind "optoins"\. Did you mean "options"/],
  ['options', { max: 'ten' }, /options, config\.max: .*expected number/],
  ['options', { mxa: 1, word: 'a' }, /config\.mxa: there is no such setting.*config\.word: .*Did you mean "words"/s],
  ['options', { rules: [{ name: 'r', weigth: 2 }] }, /config\.rules\[0\]\.weigth: .*Did you mean "weight"/],
  ['bare', { sizes: 1 }, /config\.sizes: .*Did you mean "size"/],
  ['echo', { k: 1 }, /config\.k: there is no such setting/],
])('a wrong kind or config is refused by name, and never scores: %s %j', async (kind, config, cause) => {
  const message = expect.stringMatching(cause);

  await expect(host.resolveConfig(kind, config)).rejects.toMatchObject({ code: 'BAD_USER_INPUT', message });
  expect(await score(kind, [1], config)).toMatchObject([{ status: 'ERROR', explanation: message }]);
});

test('asText leaves strings alone and sorts the keys of anything else', () => {
  expect([asText('"a"'), asText({ b: 1, a: [null] }), asText(undefined)]).toEqual(['"a"', '{"a":[null],"b":1}', '']);
});
