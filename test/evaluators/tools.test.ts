import fc from 'fast-check';
import { afterAll, describe, expect, test } from 'vitest';
import { matchInAnyOrder, matchInOrder } from '../../plugins/tools/_matching.ts';
import { createLogger } from '../../src/base/log.ts';
import { createPluginHost } from '../../src/plugin-host/host.ts';

const host = createPluginHost({ folders: [], threads: 1, log: createLogger('silent') });
afterAll(() => host.close());

async function run(kind, fields, config = {}) {
  const sample = { key: 'a', trial: 1, metadata: {}, tags: [], outputMetadata: {}, output: 'Done.', ...fields };
  return (await host.evaluate([{ kind, config: await host.resolveConfig(kind, config) }], [sample]))[0][0];
}

const pass = { status: 'SCORED', score: 1, passed: true };
const fail = (words) => ({ status: 'SCORED', score: 0, passed: false, explanation: expect.stringContaining(words) });
const skip = { status: 'SKIPPED' };
const error = (words) => ({ status: 'ERROR', explanation: expect.stringContaining(words) });

/** Each claim is [sentence, sample, verdict, config?]. */
function claims(kind, rows) {
  for (const [sentence, sample, verdict, config] of rows)
    test(sentence, async () => expect(await run(kind, sample, config)).toMatchObject(verdict));
}

const call = (name, args?, more?) => ({ name, arguments: args, ...more });
const made = (...calls) => ({ toolCalls: calls.map((one) => (typeof one === 'string' ? call(one) : one)) });
const expecting = (expected, ...calls) => ({ metadata: { expected_tool_calls: expected }, ...made(...calls) });
const refund = call('refund', { order: 17 });

describe('matching', () => {
  function mostByTrial(fits, inOrder, used = []) {
    const [first, ...rest] = fits;
    if (!first) return 0;
    const open = first.filter((one) => (inOrder ? one > (used.at(-1) ?? -1) : !used.includes(one)));
    return Math.max(
      mostByTrial(rest, inOrder, used),
      ...open.map((one) => 1 + mostByTrial(rest, inOrder, [...used, one])),
    );
  }

  test.each([
    ['in any order', matchInAnyOrder, false],
    ['in order', matchInOrder, true],
  ])('%s is valid, and as large as any that brute force finds', (_, match, inOrder) => {
    const graphs = fc.array(fc.subarray([0, 1, 2, 3, 4, 5], { maxLength: 4 }), { maxLength: 6 });
    const property = fc.property(graphs, (fits) => {
      const matching = match(fits);
      const taken = matching.filter((one) => one !== undefined);
      expect(matching.every((one, at) => one === undefined || fits[at].includes(one))).toBe(true);
      expect(new Set(taken).size).toBe(taken.length);
      if (inOrder) expect(taken).toEqual(taken.toSorted());
      expect(taken.length).toBe(mostByTrial(fits, inOrder));
    });
    fc.assert(property, { seed: 1, numRuns: 2_000 });
  });
});

describe('tool_calls', () => {
  const trip = (date, more = {}) => call('book', { legs: [{ date: '05-20' }, { date, ...more }] });
  const subset = { arguments: 'subset' };
  claims('tool_calls', [
    [
      'the wrong tool fails',
      expecting([refund], 'delete_account'),
      fail('Expected a call to refund, but the application called delete_account.'),
    ],
    ['no call at all fails', expecting([refund]), { ...fail('made none'), metrics: { precision: 0, recall: 0 } }],
    [
      'unrecorded calls fail an expected one',
      { metadata: { expected_tool_calls: ['refund'] } },
      fail('records no tool calls'),
    ],
    ['unrecorded calls pass nothing', { metadata: { expected_tool_calls: [] } }, error('records no tool calls')],
    ['an item that expects nothing either way is skipped', expecting('', refund), skip],
    [
      'extra calls lower only the precision',
      expecting([refund], 'look', refund),
      { ...pass, metrics: { precision: 0.5, recall: 1 } },
    ],
    [
      'extra calls can be forbidden',
      expecting([refund], refund, 'look'),
      fail('Call 2, to look, was not expected.'),
      { extra_calls: 'forbid' },
    ],
    [
      'ignored tools count on neither side',
      expecting(['log_a', refund], 'log_b', refund),
      { ...pass, metrics: { precision: 1 } },
      { extra_calls: 'forbid', ignore_tools: 'log_*' },
    ],
    [
      'an empty list says that it allows calls',
      expecting('[]', refund),
      { ...pass, explanation: expect.stringContaining('extra_calls') },
    ],
    ['an empty list can forbid all calls', expecting([], refund), fail('not expected'), { extra_calls: 'forbid' }],
    [
      'each expected call needs its own',
      expecting([refund, refund], refund),
      { ...fail('Expected 2 calls to refund, but the application made 1.'), metrics: { recall: 0.5 } },
    ],
    [
      'a loose expectation leaves a strict one its call',
      expecting([call('f', { a: 1 }), call('f', { a: 1, b: 2 })], call('f', { a: 1, b: 2 }), call('f', { a: 1, b: 3 })),
      pass,
      subset,
    ],
    ['order is free by default', expecting(['a', 'b'], 'b', 'a'), pass],
    ['in_order allows calls in between', expecting(['a', 'b'], 'b', 'a', 'c', 'b'), pass, { order: 'in_order' }],
    [
      'in_order names the call that is misplaced',
      expecting(['a', 'b', 'c'], 'c', 'a', 'b'),
      fail('Call 1, to c, is out of order: it should come after call 3, to b.'),
      { order: 'in_order' },
    ],
    [
      'a difference has its path',
      expecting([trip('05-21')], trip('05-22')),
      fail('Call 1, to book, differs: legs[1].date is "05-22", and should be "05-21".'),
    ],
    [
      'the nearest call is the one explained',
      expecting([call('f', { a: 1, b: 1 })], call('f', { a: 2, b: 2 }), call('f', { a: 1, b: 2 })),
      fail('Call 2, to f, differs: b is 2'),
    ],
    [
      'long texts are shown where they part',
      expecting([call('f', { a: `${'x'.repeat(300)}1` })], call('f', { a: `${'x'.repeat(300)}2` })),
      fail('x2", and should be'),
    ],
    [
      'exact refuses another argument',
      expecting([trip('1')], trip('1', { seat: null })),
      fail('legs[1].seat is null, and should be left out'),
    ],
    ['subset allows one at any depth', expecting([trip('1')], trip('1', { seat: 'A' })), pass, subset],
    [
      'subset refuses a longer list',
      expecting([call('f', { ids: [1] })], call('f', { ids: [1, 2] })),
      fail('ids[1] is 2'),
      subset,
    ],
    [
      'a number is not its text',
      expecting([refund], call('refund', { order: '17' })),
      fail('order is "17", and should be 17'),
    ],
    [
      'an inherited key is no argument',
      expecting([call('f', { constructor: 1 })], call('f', {})),
      fail('constructor is missing'),
    ],
    [
      'long integers keep their digits',
      expecting('[{"name": "f", "args": {"id": 9007199254740993}}]', call('f', '{"id": 9007199254740992}')),
      fail('id is'),
    ],
    [
      'one tool can have its own mode',
      expecting([call('search', { q: 'a' }), refund], call('search', { q: 'b' }), refund),
      pass,
      { arguments_by_tool: { search: 'ignore' } },
    ],
    [
      'one tool can compare chosen arguments',
      expecting([call('f', { to: { id: 1 }, note: 'a' })], call('f', { to: { id: 1, x: 2 }, note: 'b' })),
      pass,
      { arguments_by_tool: { f: ['to.id'] } },
    ],
    [
      'a misspelt chosen argument is an error',
      expecting([refund], call('refund', { order: 1 })),
      error('Did you mean "order"?'),
      { arguments_by_tool: { refund: ['ordre'] } },
    ],
    [
      'a tool can take plain text',
      expecting([{ tool: 'sql', input: 'select 1' }], call('sql', 'select 1')),
      pass,
      { arguments_by_tool: { sql: 'text' } },
    ],
    ['arguments as JSON text are read', expecting([refund], call('refund', '{"order": 17}')), pass],
    [
      'unparsable arguments score 0, even where names alone count',
      expecting([refund], call('refund', '{"order": 1')),
      fail('not a JSON object'),
      { arguments: 'ignore' },
    ],
    [
      "Python's quotes from a model score 0",
      expecting([refund], call('refund', "{'order': 17}")),
      fail('not a JSON object'),
    ],
    [
      'a misspelt tool in the config is an error',
      expecting([refund], 'get_order', refund),
      error('Did you mean "get_order"?'),
      { ignore_tools: ['getOrder'] },
    ],
    [
      'an expected tool must be a known one',
      expecting(['refnd'], refund),
      error('not among known_tools'),
      { known_tools: ['refund'] },
    ],
  ]);

  const openAi = { id: 'c', type: 'function', function: { name: 'refund', arguments: '{"order": 17}' } };
  test.each([
    [{ expected_tool_calls: [openAi] }],
    [{ expected_tool_calls: refund }],
    [{ expected_tool_calls: [{ name: 'refund', args: { order: 17 } }] }],
    [{ expected_tool_calls: [{ type: 'tool_use', name: 'refund', input: { order: 17 } }] }],
    [{ expected_tool_calls: [{ name: 'refund', kwargs: { order: 17 } }] }],
    [{ 'Expected Tool Calls': ' [{"name": "refund", "arguments": {"order": 17}}]' }],
    [{ expectedToolCalls: "[{'name': 'refund', 'arguments': {'order': 17}}]" }],
    [{ expected_tools: [{ name: 'refund', input_parameters: { order: 17 }, output: null }] }],
    [{ expected_tool_use: [{ tool_name: 'refund', tool_input: { order: 17 } }] }],
    [
      {},
      [
        { role: 'user', content: 'Hi' },
        { role: 'assistant', content: '', tool_calls: [openAi] },
      ],
    ],
    [{}, { tool_calls: [openAi] }],
    [{ expected_tool_calls: [{ role: 'model', parts: [{ functionCall: { name: 'refund', args: { order: 17 } } }] }] }],
    [{}, [{ role: 'assistant', content: [{ toolUse: { name: 'refund', input: { order: 17 } } }] }]],
    [{}, [{ role: 'assistant', content: [{ type: 'tool-call', toolName: 'refund', input: { order: 17 } }] }]],
    [{}, [{ role: 'ai', content: [{ type: 'tool_use', name: 'refund', input: { order: 17 } }], tool_calls: [refund] }]],
  ])('the expectation is read, with its arguments, from %j %j', async (metadata, expectedOutput?) => {
    expect(await run('tool_calls', { metadata, expectedOutput, ...made(refund) })).toMatchObject(pass);
    const wrong = made(call('refund', { order: 18 }));
    expect(await run('tool_calls', { metadata, expectedOutput, ...wrong })).toMatchObject(fail('order is 18'));
  });

  test.each([
    [['look', 'refund']],
    ['look, refund'],
    ['look|refund'],
    ['look -> refund'],
    ['[look, refund]'],
    ['look\nrefund'],
  ])('names alone, as in %j, allow any arguments', async (names) => {
    expect(await run('tool_calls', expecting(names, 'look', refund))).toMatchObject(pass);
    expect(await run('tool_calls', expecting(names, 'look'))).toMatchObject(fail('call to refund'));
  });

  test.each([
    ['[{"name": "refund"'],
    ['refund(order=17)'],
    ['None'],
    [17],
    [[null]],
    [[{ arguments: {} }]],
    [[{ name: 'refund', argumnts: { order: 1 } }]],
    [[{ name: 'refund', arguments: '{"order": ' }]],
    [[{ name: 'refund', arguments: [17] }]],
  ])('the malformed expectation %j is an error', async (expected) => {
    expect(await run('tool_calls', expecting(expected, refund))).toMatchObject(error("The item's expected_tool_calls"));
  });

  test('records expected beside actual calls, and which row differs first', async () => {
    const { metadata } = await run(
      'tool_calls',
      expecting(['look', refund, 'mail'], 'look', 'log', call('refund', { order: 18 })),
    );
    expect(metadata.tool_call_comparison).toEqual({
      first_difference: 2,
      rows: [
        { status: 'matched', expected: { name: 'look' }, actual: { number: 1, name: 'look', arguments: {} } },
        { status: 'extra', actual: { number: 2, name: 'log', arguments: {} } },
        {
          status: 'different',
          expected: refund,
          actual: { number: 3, name: 'refund', arguments: { order: 18 } },
          path: 'order',
          detail: 'order is 18, and should be 17',
        },
        { status: 'missing', expected: { name: 'mail' } },
      ],
    });
  });

  test('a long run of large calls keeps the rows around its first difference', async () => {
    const reads = Array.from({ length: 500 }, () => call('read', { text: '"'.repeat(5_000) }));
    const { metadata } = await run('tool_calls', expecting([refund], ...reads, call('refund', {}), ...reads));
    const { rows, first_difference, rows_before, rows_after } = metadata.tool_call_comparison;
    expect([rows[first_difference].status, rows_before + rows.length + rows_after]).toEqual(['different', 1_001]);
  });
});

describe('forbidden_tools', () => {
  const config = { tools: ['delete_account'] };
  claims('forbidden_tools', [
    ['other tools pass', made(refund), { ...pass, metrics: { forbidden_calls: 0 } }, config],
    [
      'a failed attempt counts',
      made(refund, call('delete_account', {}, { success: false })),
      fail('Call 2, to delete_account, is forbidden.'),
      config,
    ],
    ['a pattern covers many', made('drop_table'), fail('forbidden'), { tools: 'delete_*,drop_*' }],
    ['an item can forbid its own', { metadata: { 'Forbidden tools': 'refund' }, ...made(refund) }, fail('forbidden')],
    ['an allowed list forbids the rest', made('look', refund), fail('to refund'), { allowed: ['look'] }],
    ['nothing forbidden is skipped', made(refund), skip],
    ['unrecorded calls are an error', {}, error('records no tool calls'), config],
    [
      'a misspelling of a called tool is an error',
      made('delete_account'),
      error('Did you mean "delete_account"?'),
      { tools: ['delete_acount'] },
    ],
    [
      'a misspelling of an offered tool is an error',
      { metadata: { tools: ['deleteAccount'] }, ...made() },
      error('"deleteAccount"'),
      config,
    ],
    ["a server's prefix does not hide a call", made('mcp__crm__delete_account'), error('Did you mean'), config],
    ['a sibling tool is no misspelling', made('get_user', 'pay_v2'), pass, { tools: ['set_user', 'pay_v1'] }],
    [
      'known_tools settles a near name',
      made('send_mail'),
      pass,
      { tools: ['send_mails'], known_tools: ['send_mail', 'send_mails'] },
    ],
  ]);

  test('a name outside known_tools is refused before anything is scored', async () => {
    const typed = { tools: ['delete_acount'], known_tools: ['delete_account'] };
    await expect(host.resolveConfig('forbidden_tools', typed)).rejects.toThrow('Did you mean "delete_account"?');
  });
});

describe('tool_schema', () => {
  const parameters = { type: 'object', properties: { order: { type: 'integer', 'x-hint': 1 } }, required: ['order'] };
  const config = { tools: [{ name: 'refund', parameters }] };
  claims('tool_schema', [
    [
      'a missing argument fails',
      made(refund, call('refund', {})),
      { ...fail("must have required property 'order'"), metrics: { invalid_calls: 1 } },
      config,
    ],
    ['a tool that does not exist fails', made('teleport'), fail('not offered'), config],
    ['unparsable arguments fail', made(call('refund', '{"order"')), fail('not a JSON object'), config],
    [
      'they fail too where the schema names no type',
      made(call('refund', '{"order"')),
      fail('not a JSON object'),
      { tools: [{ name: 'refund', parameters: { required: ['order'] } }] },
    ],
    [
      'a tool may take text',
      made(call('sql', 'select 1')),
      pass,
      { tools: [{ name: 'sql', parameters: { type: 'string' } }] },
    ],
    ['no schemas are skipped', made(refund), skip],
    [
      'a broken schema is an error',
      { metadata: { tools: [{ name: 'refund', parameters: { type: 'thing' } }] }, ...made(refund) },
      error('not valid'),
    ],
    [
      'names without schemas check nothing, and say so',
      { metadata: { tools: ['refund'] }, ...made(refund) },
      error('has a schema'),
    ],
    ['unrecorded calls are an error', {}, error('records no tool calls'), config],
  ]);

  test.each([
    [[{ type: 'function', function: { name: 'refund', parameters } }, { type: 'web_search' }]],
    [[{ name: 'refund', input_schema: parameters }]],
    [{ tools: [{ name: 'refund', inputSchema: parameters }] }],
    [[{ toolSpec: { name: 'refund', inputSchema: { json: parameters } } }]],
    [
      [
        {
          functionDeclarations: [
            { name: 'refund', parameters: { type: 'OBJECT', properties: { order: { type: 'INTEGER' } } } },
          ],
        },
      ],
    ],
    [JSON.stringify({ refund: parameters })],
  ])('tools are read from %j', async (tools) => {
    expect(await run('tool_schema', { metadata: { tools }, ...made(refund) })).toMatchObject(pass);
    const wrong = made(call('refund', { order: 'x' }));
    expect(await run('tool_schema', { outputMetadata: { tools }, ...wrong })).toMatchObject(
      fail('order must be integer'),
    );
  });
});

describe('tool_loops', () => {
  const thrice = (make) => made(...[1, 2, 3].flatMap(make));
  const turn = [
    { role: 'user', content: 'And now?' },
    { role: 'assistant', content: '', toolCalls: [call('clock')] },
  ];
  claims('tool_loops', [
    ['one retry passes', made(refund, refund), { ...pass, metrics: { repeats: 2 } }],
    [
      'a third time fails',
      made('look', refund, refund, refund),
      fail('From call 2, the application made the same call to refund 3 times'),
    ],
    ['a round of calls is a loop', thrice(() => ['a', 'b']), fail('the same 2 calls to a, b 3 times')],
    ['a check after each new edit is none', thrice((line) => [call('edit', { line }), 'test']), pass],
    ['new results are progress', thrice((result) => call('next', {}, { result })), pass],
    ['new error messages are not', thrice((result) => call('pay', {}, { result, success: false })), fail('3 times')],
    [
      'each turn of the user starts afresh',
      { ...thrice(() => 'clock'), transcript: [...turn, ...turn, ...turn] },
      pass,
    ],
    ['polling can be ignored', thrice(() => 'poll'), pass, { ignore_tools: ['poll'] }],
    ['unrecorded calls are an error', {}, error('records no tool calls')],
  ]);
});

describe('step_limit', () => {
  const together = [
    { role: 'assistant', content: '', toolCalls: [call('a'), call('b'), call('c')] },
    { role: 'assistant', content: 'Done.' },
  ];
  claims('step_limit', [
    ['the limit itself passes', made('a', 'b'), { ...pass, metrics: { steps: 2 } }, { max_steps: 2 }],
    [
      'one more fails',
      made('a', 'b', 'c'),
      { ...fail('took 3 steps. The limit is 2.'), metrics: { steps: 3 } },
      { max_steps: 2 },
    ],
    [
      'calls made together are one message',
      { ...made('a', 'b', 'c'), transcript: together },
      { ...pass, metrics: { steps: 2 } },
      { max_steps: 2, count: 'assistant_messages' },
    ],
    ['unrecorded calls are an error', {}, error('records no tool calls'), { max_steps: 2 }],
  ]);
});

describe('expectations that could be read as expecting nothing, or a tool of an odd name', () => {
  const asked = { type: 'human', content: 'Refund it.' };
  const answered = { type: 'function_call_output', call_id: 'a', output: 'Sent' };
  claims('tool_calls', [
    ['a call with a role is a call', expecting([{ role: 'assistant', ...refund }], 'other'), fail('refund')],
    ["LangChain's messages are read", expecting([asked, { type: 'ai', tool_calls: [refund] }], refund), pass],
    ["the Responses API's items are read", expecting([{ type: 'function_call', ...refund }, answered], refund), pass],
    ['results alone are an error', expecting([{ role: 'tool', content: 'Sent' }], 'other'), error('is a result')],
    ['a lone comma is an error', expecting(',', 'other'), error('cannot be read')],
    ['a sentence is an error', expecting('It should refund the order.', refund), error('cannot be read')],
    ["a spreadsheet's error is an error", expecting('#REF!', refund), error('cannot be read')],
    ["a spreadsheet's missing value is skipped", expecting('#N/A', refund), skip],
  ]);
});
