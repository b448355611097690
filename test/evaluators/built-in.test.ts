import { afterAll, describe, expect, test } from 'vitest';
import { createLogger } from '../../src/base/log.ts';
import { createPluginHost } from '../../src/plugin-host/host.ts';

const host = createPluginHost({ folders: [], threads: 1, log: createLogger('silent') });
afterAll(() => host.close());

async function run(kind, fields, config = {}) {
  const sample = { key: 'a', trial: 1, metadata: {}, tags: [], outputMetadata: {}, ...fields };
  return (await host.evaluate([{ kind, config: await host.resolveConfig(kind, config) }], [sample]))[0][0];
}

const pass = { status: 'SCORED', score: 1, passed: true };
const fail = (words = '') => ({
  status: 'SCORED',
  score: 0,
  passed: false,
  explanation: expect.stringContaining(words),
});
const scores = (score, more = {}) => ({ status: 'SCORED', score: expect.closeTo(score, 4), ...more });
const skip = { status: 'SKIPPED' };
const error = (words) => ({ status: 'ERROR', explanation: expect.stringContaining(words) });

/** Each claim is [sentence, sample, verdict, config?]. */
function claims(kind, rows) {
  describe(kind, () => {
    for (const [sentence, sample, verdict, config] of rows) {
      test(sentence, async () => expect(await run(kind, sample, config)).toMatchObject(verdict));
    }
  });
}

const said = (output, expectedOutput?) => ({ output, expectedOutput });
const found = (ids, expected_doc_ids) => ({
  documents: [...ids].map((id) => ({ id })),
  metadata: { expected_doc_ids },
});
const phrases = (output, must_contain) => ({ output, metadata: { must_contain } });
const calls = (...successes) => ({ toolCalls: successes.map((success, at) => ({ name: `tool${at}`, success })) });

claims('hit_at_k', [
  ['passes on the fifth document', found('vwxya', ['a']), pass],
  ['fails on the sixth', found('uvwxya', ['a']), fail('Expected a in the top 5, got u, v, w, x, y.')],
  ['gives a repeated document one place', found('xxxa', ['a']), pass, { k: 2 }],
  ['fails when nothing was retrieved', { metadata: { expected_doc_ids: ['a'] } }, fail('no document')],
  ['skips an item that expects nothing', found('a', []), skip],
  ['reads ids that are numbers', found('7', [7]), pass],
  ['does not score against malformed ids', found('a', [{ id: 'a' }]), error('expected_doc_ids')],
]);

claims('recall_at_k', [
  ['counts each expected document once', found('ax', ['a', 'a', 'b']), scores(0.5)],
  ['leaves out a document of grade 0', found('ab', { a: 2, b: 0, c: 1 }), scores(0.5)],
  ['reads ids from a cell', found('ab', 'a | b|c,d'), scores(2 / 3)],
  ['reads a JSON list from a cell', found('ab', '["a", "b"]'), scores(1)],
]);

claims('precision_at_k', [['divides by k though fewer were retrieved', found('ab', ['a', 'b']), scores(0.4)]]);

claims('mrr', [['goes by the first expected document', found('xyab', ['b', 'a']), scores(1 / 3)]]);

claims('ndcg', [
  ['discounts later ranks', found('xayb', ['a', 'b']), scores(0.6509)],
  ['is 1 for a perfect top k, however many are relevant', found('ab', [...'abcd']), scores(1), { k: 2 }],
  // These two figures are pytrec_eval's.
  ['weighs documents by their grades', found('bdac', { a: 3, b: 1, c: 2, d: 0 }), scores(0.525005), { k: 3 }],
  [
    'can weigh high grades more',
    found('bdac', '{"a": 3, "b": 1, "c": 2, "d": 0}'),
    scores(0.479091),
    { k: 3, gain: 'exponential' },
  ],
  ['skips an item whose grades are all 0', found('a', { a: 0 }), skip],
  ['does not score against a grade that is no number', found('a', { a: 'high' }), error('the grade "high"')],
]);

const loose = { case_sensitive: false, strip_punctuation: true, collapse_whitespace: true };
const preamble = 'word '.repeat(500);

claims('exact_match', [
  ['minds case', said('paris', 'Paris'), fail('Expected "Paris", got "paris".')],
  ['minds a line break, and shows it', said('Paris\n', 'Paris'), fail('"Paris\\n"')],
  ['can go by the words alone', said(' new  YORK!', 'New York'), pass, loose],
  ['equates a number with its cell', said(18, '18'), pass],
  ['does not read 007 as 7', said(7, '007'), fail()],
  ['equates an object with JSON in a cell', said({ b: 1, a: 2 }, '{"a": 2, "b": 1}'), pass],
  ['takes a list as one value', said('a', ['a', 'b']), fail()],
  ['can take a list as alternatives', said('b', '["a", "b"]'), pass, { any_of: true }],
  ['shows where long texts part', said(`${preamble}left`, `${preamble}right`), fail('word right"')],
  ['skips without an expected output', said('a'), skip],
]);

claims('contains', [
  ['looks for the expected output', said('It is Oslo.', 'Oslo'), pass],
  ['prefers its substring', said('It is Oslo.', 'Oslo'), fail('"Bergen"'), { substring: 'Bergen' }],
  ['reads a number as text', said('It costs 0 kroner.', 'Oslo'), pass, { substring: 0 }],
  ['minds case', said('oslo', 'Oslo'), fail()],
  ['can ignore case', said('oslo', 'Oslo'), pass, { case_sensitive: false }],
  ['scores the share of a list', said('a b', [...'abcd']), scores(0.5, { passed: false }), { mode: 'all' }],
  ['passes at its threshold', said('a b', [...'abcd']), scores(0.5, { passed: true }), { mode: 'all', threshold: 0.5 }],
  ['can settle for any entry', said('b', ['a', 'b']), pass, { mode: 'any' }],
  ['does not pass on an empty expected output', said('anything', ''), skip],
]);

claims('must_contain', [
  ['ignores case', phrases('30 Days, by POST', '30 days|post'), pass],
  ['gives no partial credit', phrases('30 days', ['30 days', 'post']), fail('Did not find "post"')],
  ['skips without phrases', phrases('a', ' '), skip],
  ['does not score against malformed phrases', phrases('a', { a: 1 }), error('must_contain')],
]);

claims('regex', [
  ['searches anywhere', said('call 555-0100 now'), pass, { pattern: '\\d{3}\\-\\d{4}' }],
  ['minds case', said('YES'), fail('/yes/ does not match "YES".'), { pattern: 'yes' }],
  ['takes flags', said('a\nYES\nb'), pass, { pattern: '^yes$.b', ignore_case: true, multiline: true }],
  ['knows Unicode classes', said('Ærø'), pass, { pattern: '^\\p{L}+$' }],
  ['checks the first group', said('Grade: B'), fail('got "B"'), { pattern: 'Grade: (\\w)', expect_group: 'a' }],
  ['compares the group loosely', said('Grade: A.'), pass, { pattern: 'Grade: (.*)', expect_group: 'a' }],
  ['falls back on the expected output', said('colour', 'colou?r'), pass],
  ['does not score against a broken expected pattern', said('a', '('), error('Invalid regular expression')],
  ['skips without a pattern', said('a'), skip],
]);

claims('levenshtein', [
  ['scores similarity', said('kitten', 'sitting'), scores(4 / 7, { metrics: { distance: 3 } })],
  ['passes at max_distance', said('kitten', 'sitting'), scores(4 / 7, { passed: true }), { max_distance: 3 }],
  ['fails beyond it', said('kitten', 'sitting'), scores(4 / 7, { passed: false }), { max_distance: 2 }],
  ['finds two empty texts alike', said('', ''), scores(1)],
]);

claims('numeric', [
  ['takes the last number', said('3 boxes of 400 make $1,200.', '1200'), pass],
  ['can take the first', said('3 boxes of 400', 3), pass, { select: 'first' }],
  ['reports the gap', said('A: 26', '18'), { ...fail('Expected 18, got 26.'), metrics: { abs_error: 8 } }],
  ['reads a minus before a currency', said('a balance of -$5.50', '−5.5'), pass],
  ['fails a range', said('10-12', 12), fail('several numbers, the last being 12')],
  ['does not read a list as thousands', said('1,2,3', 3), pass],
  ['reads exponents and bare fractions', said('about .0015', '1.5e-3'), pass],
  ['includes the edge of abs_tol', said('1.1', 1), pass, { abs_tol: 0.1 }],
  ['fails beyond rel_tol', said('102', 100), fail(), { rel_tol: 0.01 }],
  ['passes within rel_tol', said('101', 100), pass, { rel_tol: 0.01 }],
  ['tells long integers apart', said('12345678901234567891', '12345678901234567890'), fail()],
  ['fails an output too large to be a number', said('1e999', 1), fail(), { rel_tol: 0.5 }],
  ['fails an output with no number', said('No idea.', 0), fail('no number')],
  ['reads an expected fraction whole', said('2', '1/2'), fail('Expected 0.5, got 2.')],
  ['does not score against words', said('2', 'two'), error('not one number')],
  ['skips an empty cell', said('2', ''), skip],
]);

const spam = { labels: ['spam', 'not spam'] };
const labelled = (verdict, predicted, expected) => ({ ...verdict, metadata: { predicted, expected } });

claims('classification', [
  ['predicts the longest label', said('This is NOT spam.', 'Spam'), labelled(fail(), 'not spam', 'spam'), spam],
  ['finds a label in JSON', said({ label: 'spam' }, 'spam'), { ...pass, label: 'spam' }, spam],
  ['needs a whole word', said('spammy, anti-spam', 'spam'), labelled(fail('no label'), null, 'spam'), spam],
  [
    'tells labels apart by their symbols',
    said('It is C++.', 'C#'),
    labelled(fail(), 'C++', 'C#'),
    { labels: ['C', 'C#', 'C++'] },
  ],
  ['accepts any label of a list', said('2', ['1', '2']), labelled(pass, '2', '2'), { labels: [1, 2, 3] }],
  ['does not score against an unknown label', said('spam', 'ham'), error('not among the labels'), spam],
  ['without labels, passes the bare label', said('**Spam.**\n', 'spam'), labelled(pass, 'spam', 'spam')],
  ['without labels, does not search', said('not spam', 'spam'), labelled(fail(), 'not spam', 'spam')],
]);

claims('json_match', [
  ['allows other keys, case and dust', said({ a: 'OSLO', b: 0.1 + 0.2, c: 1 }, '{"a": "Oslo", "b": 0.3}'), pass],
  [
    'scores the share of keys',
    said({ a: 1 }, { a: 1, b: null }),
    scores(0.5, { explanation: 'b: expected null, got nothing.' }),
  ],
  ['minds types', said({ a: '1' }, { a: 1 }), fail('a: expected 1, got "1"')],
  ['is strict below the top level', said({ a: ['X'] }, { a: ['x'] }), fail()],
  ['finds a fenced block', said('Use {braces}:\n```json\n{"a": 1}\n```', { a: 1 }), pass],
  ['finds an object between sentences', said('As in [1], {"a": [2]} it is.', { a: [2] }), pass],
  ['finds a list of objects', said('Here: [{"a": 1}].', [{ a: 1 }]), pass],
  ['can refuse other keys', said({ a: 1, b: 2 }, { a: 1 }), fail(), { mode: 'exact' }],
  ['ignores keys on both sides', said({ a: 1, id: 2 }, { id: 3, a: 1 }), pass, { mode: 'exact', ignore_keys: ['id'] }],
  ['fails an output without JSON', said('Sorry.', { a: 1 }), fail('no JSON')],
  ['does not score against broken JSON', said({ a: 1 }, '{a: 1}'), error('not JSON')],
  ['skips when there is no key to check', said({ a: 1 }, {}), skip],
]);

const schema = {
  required: ['on'],
  properties: { on: { type: 'string', format: 'date' } },
  additionalProperties: false,
};
const draft7 = { $schema: 'http://json-schema.org/draft-07/schema#', items: [{ type: 'number' }] };

claims('json_schema', [
  ['parses text', said('{"on": "2024-02-29"}'), pass, { schema }],
  ['checks formats, and names the place', said({ on: '2023-02-29' }), fail('/on must match format'), { schema }],
  ['names a key too many', said({ on: '2024-02-29', at: 1 }), fail('"at"'), { schema }],
  ['fails fenced JSON', said('```json\n{}\n```'), fail('not JSON'), { schema: {} }],
  ['can extract it', said('```json\n{}\n```'), pass, { schema: { type: 'object' }, extract: true }],
  ['follows the draft that a schema names', said(['a']), fail('/0 must be number'), { schema: draft7 }],
]);

claims('latency', [
  ['passes at the limit', { latencyMs: 500 }, { ...pass, metadata: { latency_ms: 500 } }, { max_ms: 500 }],
  ['fails over it', { latencyMs: 501 }, fail('501 ms is over the limit of 500 ms.'), { max_ms: 500 }],
]);

claims('cost', [
  ['ignores floating-point dust', { costUsd: 0.1 + 0.2 }, pass, { max_usd: 0.3 }],
  ['knows a cost of 0', { costUsd: 0 }, pass, { max_usd: 0 }],
  ['does not take an unknown cost for 0', {}, skip, { max_usd: 1 }],
]);

claims('token_usage', [
  ['adds input and output', { tokens: { input: 60, output: 41 } }, fail('101 tokens'), { max_tokens: 100 }],
  ['prefers the total', { tokens: { input: 1, output: 1, total: 101 } }, fail(), { max_tokens: 100 }],
  ['skips half a count', { tokens: { output: 1 } }, skip, { max_tokens: 100 }],
]);

claims('tool_call_success', [
  ['passes when all succeeded', calls(true, true), pass],
  ['passes when none was made', calls(), pass],
  ['names the call that failed', calls(undefined, false), fail('1 of 2 tool calls failed: tool1.')],
  [
    'passes a call with no word on its success, and says so',
    calls(true, undefined),
    { passed: true, explanation: 'No call reports a failure. 1 of 2 do not say whether they succeeded.' },
  ],
  ...['Error: no such flight', 'ValueError: no', { error: 'No such flight' }, { status: 'error' }].map((result) => [
    `fails a call whose result is ${JSON.stringify(result)}`,
    { toolCalls: [{ name: 'book', result }] },
    fail('1 of 1 tool calls failed: book.'),
  ]),
  ...['Error rates fell', { error: null }, { error: {} }].map((result) => [
    `passes a call whose result is ${JSON.stringify(result)}`,
    { toolCalls: [{ name: 'read', result }] },
    pass,
  ]),
  [
    'takes the word of a call over its result',
    { toolCalls: [{ name: 'log', result: 'Error: x', success: true }] },
    pass,
  ],
]);

claims('manual', [['leaves every output to people', said('a'), skip, { instructions: 'Is it kind?' }]]);

test.each([
  ['regex', { pattern: '(' }, /pattern.*Unterminated group/],
  ['json_schema', { schema: { type: 'text' } }, /schema.*type/],
  ['json_schema', { schema: { requierd: ['a'] } }, /requierd/],
  ['json_schema', { schema: { $async: true } }, /\$async/],
  ['classification', { labels: ['Spam', 'spam'] }, /labels.*differ only/],
  ['latency', {}, /max_ms/],
  ['ndcg', { k: 0 }, /\bk\b/],
  ['llm_judge', {}, /rubric.*required/],
  ['llm_judge', { prompt: 'Apply {rubric} to {output}.' }, /rubric.*required/],
  ['correctness', { method: 'rubric', scoring: 'f1' }, /scoring.*counts claims/],
  ['citation_accuracy', { pattern: '(' }, /pattern.*Unterminated group/],
  ['semantic', { method: 'words', model: 'embedder' }, /method.*asks no model/],
  ['code_exec', { timeout_s: 601 }, /timeout_s/],
  ['exact_match', { case_sensitve: false }, /case_sensitve/],
])('%s refuses the config %j before anything is scored', async (kind, config, message) => {
  await expect(host.resolveConfig(kind, config)).rejects.toThrow(message);
});

test('every built-in evaluator loads, and describes each of its config keys', async () => {
  const { plugins, problems } = await host.catalog();
  const keys = plugins.flatMap(({ configSchema }) => Object.values(configSchema?.properties ?? {}));
  expect(problems).toEqual([]);
  expect(keys.length).toBeGreaterThan(25);
  expect(keys.filter((key) => !key.description)).toEqual([]);
});

test.each([' ', '1', '1,', ',111', '-', '.', '{', '"', 'a-', '😀'])(
  'a million characters of %j are scored, with a short explanation',
  async (unit) => {
    const sample = said(`x${unit.repeat(1_000_000 / unit.length)}x`, '7');
    const kinds = {
      exact_match: loose,
      contains: {},
      numeric: {},
      classification: {},
      json_match: {},
      levenshtein: {},
    };
    for (const [kind, config] of Object.entries(kinds)) {
      const { status, explanation } = await run(kind, sample, config);
      expect([kind, status, explanation.length < 500, explanation.isWellFormed()]).toEqual([
        kind,
        'SCORED',
        true,
        true,
      ]);
    }
  },
);
