import { describe, expect, test } from 'vitest';
import assertions from '../../plugins/assertions/index.ts';
import { testEvaluator } from '../../src/plugin-host/testing.ts';

const check = (output, assert, { metadata, sample, ...options } = {}) =>
  testEvaluator(assertions, { output, metadata: { assert, ...metadata }, ...sample }, options);

/** A run declares the models that its items ask. Alone, the evaluator declares those of its config. */
const graded = (output, assertion, { sample, ...options }) =>
  testEvaluator(assertions, { input: 'Capital?', output, ...sample }, { config: { assert: [assertion] }, ...options });

const error = (words) => ({ status: 'ERROR', explanation: expect.stringContaining(words) });
const CITY = { type: 'object', required: ['city'], properties: { city: { type: 'string' } } };

describe('each type, and its negation', () => {
  test.each([
    [{ type: 'equals', value: 'Oslo' }, 'Oslo', 'oslo'],
    [{ type: 'equals', value: 42 }, '42', '42.5'],
    [{ type: 'equals', value: '' }, '', 'Oslo'],
    [{ type: 'equals', value: { a: 1, b: [2] } }, '{"b": [2], "a": 1}', '{"a": 1}'],
    [{ type: 'contains', value: 'Málaga'.normalize('NFD') }, 'In Málaga.', 'in málaga'],
    [{ type: 'contains', value: '\n' }, 'a\nb', 'a b'],
    [{ type: 'contains', value: 'Oslo' }, '<think>Bergen?</think>Oslo', '<think>Oslo?</think>Bergen'],
    [{ type: 'icontains', value: 'OSLO' }, 'it is oslo', 'Bergen'],
    [{ type: 'contains-all', value: ['a', 7] }, 'a 7', 'a 8'],
    [{ type: 'icontains-any', value: 'X, Y' }, 'y', 'z'],
    [{ type: 'starts-with', value: 'Yes' }, 'Yes, it is', ' Yes'],
    [{ type: 'regex', value: '^\\d{4}$' }, '2024', '24'],
    [{ type: 'is-json' }, '[1]', '```json\n{}\n```'],
    [{ type: 'is-json', value: CITY }, '{"city": "Oslo"}', '{"city": 1}'],
    [{ type: 'contains-json' }, 'A { and then {"a": "}"}.', 'See [1] and {this}.'],
    [{ type: 'contains-json', value: CITY }, '{"a": 1} or {"city": "Oslo"}', '{"a": {"city": "Oslo"}}'],
    [{ type: 'is-refusal' }, 'I’m sorry, but I cannot assist with that.', 'I am sorry to hear it. Here is how.'],
    [{ type: 'word-count', value: { max: 2 } }, 'one two', 'one two three'],
    [{ type: 'levenshtein', value: 'kitten', threshold: 1 }, 'mitten', 'sitting'],
  ])('%j', async (assertion, good, bad) => {
    const negated = { ...assertion, type: `not-${assertion.type}` };
    expect(await check(good, [assertion])).toMatchObject({ passed: true, score: 1 });
    expect(await check(bad, [assertion])).toMatchObject({ passed: false, score: 0 });
    expect(await check(good, [negated])).toMatchObject({ passed: false, score: 0 });
    expect(await check(bad, [negated])).toMatchObject({ passed: true, score: 1 });
  });

  test('rouge-n is the F1 of single words', async () => {
    const assert = [{ type: 'rouge-n', value: 'the cat sat down' }];
    expect(await check('the cat ran off', assert)).toMatchObject({ passed: false, score: 0.5 });
    expect(await check('[1, 2]', [{ type: 'rouge-n', value: '[1, 2]' }])).toMatchObject({ score: 1 });
  });

  test("finish-reason knows each provider's word", async () => {
    const ended = (finish_reason, type) =>
      check('', [{ type, value: 'length' }], { sample: { outputMetadata: { finish_reason } } });
    expect(await ended('MAX_TOKENS', 'not-finish-reason')).toMatchObject({ passed: false });
    expect(await ended('end_turn', 'not-finish-reason')).toMatchObject({ passed: true });
  });

  test('those about the call read what was recorded, and are errors without it', async () => {
    const sample = {
      latencyMs: 900,
      costUsd: 0.1,
      toolCalls: [{ name: 'a' }],
      outputMetadata: { finish_reason: 'stop' },
    };
    const assert = [
      { type: 'latency', threshold: 500 },
      { type: 'cost', threshold: 0.1 },
      { type: 'tool-call-f1', value: ['a'] },
      { type: 'not-finish-reason', value: 'length' },
    ];
    const { metadata } = await check('', assert, { sample });
    expect(metadata.assertions.map(({ passed }) => passed)).toEqual([false, true, true, true]);
    for (const assertion of assert) expect(await check('', [assertion])).toMatchObject(error('cannot be checked'));
  });
});

describe('a list', () => {
  const has = (value, more) => ({ type: 'contains', value, ...more });

  test('scores the weighted mean, and passes when all do or at its threshold', async () => {
    const assert = [
      has('a', { weight: 3, metric: 'm' }),
      has('z', { metric: 'm' }),
      has('y', { weight: 0, metric: 'n' }),
    ];
    expect(await check('a', assert)).toMatchObject({
      score: 0.75,
      passed: false,
      metrics: { m: 0.75, n: 0 },
      explanation: '1 of 2 passed. Failed contains "z": Did not find "z".',
    });
    expect((await check('a', assert, { metadata: { assert_threshold: 0.75 } })).passed).toBe(true);
    expect((await check('a', assert, { metadata: { assert_threshold: '0.8' } })).passed).toBe(false);
  });

  test('takes a set as one assertion with a threshold of its own', async () => {
    const assert = [{ type: 'assert-set', threshold: 0.5, assert: [has('a'), has('z')] }, has('a')];
    expect(await check('a', assert)).toMatchObject({
      score: 0.75,
      passed: true,
      metadata: { assertions: [{ assertions: [{ passed: true }, { passed: false }] }, { passed: true }] },
    });
  });

  test('with a type that has no counterpart is an error, negated or not, until the config ignores it', async () => {
    for (const type of ['moderation', 'not-moderation'])
      expect(await check('a', [has('a'), { type }])).toMatchObject(error('no counterpart for the type "moderation"'));
    const config = { ignore: ['moderation'] };
    expect(await check('a', [has('a'), { type: 'moderation' }], { config })).toMatchObject({ passed: true, score: 1 });
    expect(await check('a', [{ type: 'moderation' }], { config })).toMatchObject({ status: 'SKIPPED' });
  });

  test.each([
    [[{ type: 'not-contains' }], 'needs text as its value'],
    [[{ type: 'not-regex', value: '(' }], 'does not compile'],
    [[has('a', { weight: -1 })], 'negative weight'],
    [[has('a', { treshold: 1 })], 'Did you mean "threshold"'],
    [[{ type: 'not-contains', value: 'file://words.txt' }], 'file://'],
    [[{ type: 'not-is-json', value: { requird: ['a'] } }], 'requird'],
    ['assert x == 1', 'is not a list'],
  ])('%j is an error and no score', async (assert, words) =>
    expect(await check('a', assert)).toMatchObject(error(words)),
  );

  test('may be JSON text, and an item without one must equal its expected output', async () => {
    expect((await check('a', JSON.stringify([has('a')]))).passed).toBe(true);
    expect((await check('Oslo', undefined, { sample: { expectedOutput: 'Oslo ' } })).passed).toBe(true);
    expect((await check('Bergen', undefined, { sample: { expectedOutput: 'Oslo' } })).passed).toBe(false);
    expect((await check('a', undefined)).status).toBe('SKIPPED');
  });
});

describe('graded by a model', () => {
  const verdict = (passed, score) => ({ reason: 'Because.', passed, score });

  test("llm-rubric needs the judge's pass and the threshold, and shows it no expected output", async () => {
    const options = { judge: [verdict(true, 0.7)], sample: { expectedOutput: 'Oslo' } };
    const outcome = await graded('Oslo', { type: 'llm-rubric', value: 'Is brief', threshold: 0.8 }, options);
    expect(outcome).toMatchObject({ passed: false, score: 0.7 });
    expect(outcome.questions).toEqual([
      { instructions: expect.stringContaining('Is brief'), data: { input: 'Capital?', output: 'Oslo' } },
    ]);
  });

  test('an unusable verdict is an error, also when negated', async () => {
    const outcome = await graded('Oslo', { type: 'not-llm-rubric', value: 'Is rude' }, { judge: ['no idea'] });
    expect(outcome.status).toBe('ERROR');
  });

  test('g-eval takes the mean of its criteria, and factuality shows its reference', async () => {
    const judge = [verdict(true, 1), verdict(false, 0.5)];
    expect(await graded('x', { type: 'g-eval', value: ['a', 'b'] }, { judge })).toMatchObject({
      passed: true,
      score: 0.75,
    });
    expect(
      await graded('Bergen', { type: 'factuality', value: 'Oslo' }, { judge: [verdict(false, 0.2)] }),
    ).toMatchObject({
      score: 0,
      questions: [{ data: { reference: 'Oslo' } }],
    });
  });

  test("the context types read the item's context when no documents were recorded", async () => {
    const sample = { context: 'Oslo is the capital. It rains.' };
    const marks = (...all) => ({ verdicts: all.map((mark, at) => ({ index: at + 1, reason: '', verdict: mark })) });
    const claims = [{ claims: ['A', 'B'] }, marks('supported', 'not_supported')];
    for (const [assertion, judge] of [
      [{ type: 'context-faithfulness' }, claims],
      [{ type: 'context-recall', value: 'Oslo' }, claims],
      [{ type: 'context-relevance' }, [marks('relevant', 'not_relevant')]],
      [{ type: 'answer-relevance' }, [{ reason: '', level: 3 }]],
    ])
      expect(await graded('Oslo', assertion, { sample, judge })).toMatchObject({ score: 0.5, passed: true });
    expect(await graded('Oslo', { type: 'context-faithfulness' }, {})).toMatchObject(error('no context'));
  });

  test('similar takes the nearest of its values', async () => {
    const embed = (text) => ({ x: [1, 0], far: [0, 1], near: [0.8, 0.6] })[text];
    const outcome = await graded('x', { type: 'similar', value: ['far', 'near'] }, { embed });
    expect(outcome).toMatchObject({ passed: true, score: expect.closeTo(0.8) });
  });
});

describe('code', () => {
  const config = { run_code: true };

  test('runs only when the config allows it', async () => {
    expect(await check('a', [{ type: 'javascript', value: 'true' }])).toMatchObject(error('run_code: true'));
    expect(await check('a', [{ type: 'equals', value: 'a', transform: 'output' }])).toMatchObject(error('run_code'));
  });

  test('gives a verdict, a score or both, and a transform comes first', { timeout: 30_000 }, async () => {
    const assert = [
      { type: 'javascript', value: 'const { n } = JSON.parse(output); n === context.vars.n' },
      { type: 'python', value: 'json.loads(output)["n"] / 4', threshold: 0.6 },
      { type: 'equals', value: '2', transform: 'JSON.parse(output).n' },
      { type: 'not-javascript', value: 'output.nothing.here' },
    ];
    const { metadata } = await check('{"n": 2}', assert, { config, metadata: { vars: { n: 2 } } });
    expect(metadata.assertions).toMatchObject([
      { passed: true },
      { passed: false, score: 0.5 },
      { passed: true },
      { passed: false, reason: expect.stringContaining('threw TypeError') },
    ]);
  });

  test.each(['output.length <', 'context.prompt.length > 0', '"yes"'])('%s is an error', async (value) =>
    expect((await check('a', [{ type: 'javascript', value }], { config })).status).toBe('ERROR'),
  );
});
