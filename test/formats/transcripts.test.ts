import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Problems } from '../../src/base/errors.ts';
import { withTranscriptRead } from '../../src/evaluation/sample.ts';
import { readOutputs } from '../../src/features/experiments/files/read-outputs.ts';
import { writeOutputs } from '../../src/features/experiments/files/write-outputs.ts';
import { mergeOutput } from '../../src/features/experiments/merge-output.ts';
import { extensionOf, FILE_FORMATS } from '../../src/formats/format.ts';
import { wholeConversation } from '../../src/formats/messages/exchange.ts';
import { finalAnswerOf, readTranscript, toolCallsOf } from '../../src/formats/messages/transcript.ts';
import { BadValue } from '../../src/formats/record.ts';
import { testEvaluator } from '../../src/plugin-host/testing.ts';
import { outputOf } from '../../src/runner/attempt.ts';
import { collect, csv, lines, outputs, stored } from './files.ts';

const user = (content) => ({ role: 'user', content });
const assistant = (content) => ({ role: 'assistant', content });
const calling = (...calls) => ({
  role: 'assistant',
  content: null,
  tool_calls: calls.map(([id, name, given = '{}']) => ({ id, type: 'function', function: { name, arguments: given } })),
});
const result = (id, content) => ({ role: 'tool', tool_call_id: id, content });
const callsIn = (...messages) => toolCallsOf(readTranscript(messages));

const ASKED = user('Refund order 7');
const REFUND = { name: 'refund', arguments: { id: 7 } };
const INVOKED = { state: 'result', toolCallId: 'a', toolName: 'refund', args: { id: 7 }, result: 'Too late' };
const CHAT = [ASKED, calling(['a', 'refund', '{"id":7}']), result('a', 'Too late'), assistant('Sorry')];

describe('one conversation, as each library writes it', () => {
  const failed = { success: false };
  const shapes = {
    "OpenAI's chat": [CHAT],
    "OpenAI's older functions": [
      [
        ASKED,
        { role: 'assistant', function_call: { name: 'refund', arguments: '{"id":7}' } },
        { role: 'function', name: 'refund', content: 'Too late' },
        assistant('Sorry'),
      ],
    ],
    "OpenAI's Responses": [
      [
        ASKED,
        { type: 'mcp_list_tools', id: 'l', server_label: 'shop', tools: [] },
        { type: 'reasoning', id: 'r', summary: [] },
        { type: 'function_call', id: 'fc', call_id: 'a', name: 'refund', arguments: '{"id":7}' },
        { type: 'function_call_output', call_id: 'a', output: 'Too late' },
        { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: 'Sorry' }] },
      ],
    ],
    'an MCP call in Responses': [
      [
        ASKED,
        { type: 'mcp_call', id: 'a', server_label: 'shop', name: 'refund', arguments: '{"id":7}', error: 'Too late' },
        assistant('Sorry'),
      ],
      failed,
    ],
    "Anthropic's request": [
      {
        system: 'Be kind.',
        messages: [
          ASKED,
          assistant([
            { type: 'text', text: 'One moment.' },
            { type: 'tool_use', id: 'a', name: 'refund', input: { id: 7 } },
          ]),
          user([
            { type: 'tool_result', tool_use_id: 'a', content: [{ type: 'text', text: 'Too late' }], is_error: true },
          ]),
          assistant([{ type: 'text', text: 'Sorry' }]),
        ],
      },
      failed,
    ],
    Gemini: [
      [
        { role: 'user', parts: [{ text: 'Refund order 7' }] },
        { role: 'model', parts: [{ functionCall: { name: 'refund', args: { id: 7 } } }] },
        { role: 'user', parts: [{ functionResponse: { name: 'refund', response: { said: 'Too late' } } }] },
        { role: 'model', parts: [{ text: 'Sorry' }] },
      ],
      { result: { said: 'Too late' } },
    ],
    LangChain: [
      [
        { type: 'human', content: 'Refund order 7' },
        { type: 'ai', content: '', tool_calls: [{ id: 'a', name: 'refund', args: { id: 7 } }] },
        { type: 'tool', content: 'Too late', tool_call_id: 'a', status: 'error' },
        { type: 'ai', content: 'Sorry' },
      ],
      failed,
    ],
    'Pydantic AI': [
      [
        { kind: 'request', parts: [{ part_kind: 'user-prompt', content: 'Refund order 7' }] },
        {
          kind: 'response',
          parts: [{ part_kind: 'tool-call', tool_name: 'refund', args: '{"id":7}', tool_call_id: 'a' }],
        },
        {
          kind: 'request',
          parts: [{ part_kind: 'retry-prompt', tool_name: 'refund', content: 'Too late', tool_call_id: 'a' }],
        },
        { kind: 'response', parts: [{ part_kind: 'text', content: 'Sorry' }] },
      ],
      failed,
    ],
    "the AI SDK's model messages": [
      [
        ASKED,
        assistant([{ type: 'tool-call', toolCallId: 'a', toolName: 'refund', input: { id: 7 } }]),
        {
          role: 'tool',
          content: [{ type: 'tool-result', toolCallId: 'a', output: { type: 'text', value: 'Too late' } }],
        },
        assistant('Sorry'),
      ],
    ],
    'Bedrock, with a citation': [
      [
        user([{ text: 'Refund order 7' }]),
        assistant([{ toolUse: { toolUseId: 'a', name: 'refund', input: { id: 7 } } }]),
        user([{ toolResult: { toolUseId: 'a', content: 'Too late', status: 'error' } }]),
        assistant([{ text: 'Sor' }, { citationsContent: { content: [{ text: 'ry' }], citations: [] } }]),
      ],
      failed,
    ],
    "LangChain's older messages": [
      [
        { type: 'human', data: { content: 'Refund order 7' } },
        { type: 'ai', data: { content: '', additional_kwargs: { tool_calls: CHAT[1].tool_calls } } },
        { type: 'tool', data: { content: 'Too late', tool_call_id: 'a' } },
        { type: 'ai', data: { content: 'Sorry' } },
      ],
    ],
    'the parts of the AI SDK 4': [
      [
        { ...ASKED, parts: [{ type: 'text', text: ASKED.content }] },
        { role: 'assistant', content: '', parts: [{ type: 'tool-invocation', toolInvocation: INVOKED }] },
        { ...assistant('Sorry'), parts: [{ type: 'text', text: 'Sorry' }] },
      ],
    ],
    'the invocations of the AI SDK 4': [[ASKED, { ...assistant('Sorry'), toolInvocations: [INVOKED] }]],
    "the AI SDK's UI messages": [
      [
        { role: 'user', parts: [{ type: 'text', text: 'Refund order 7' }] },
        {
          role: 'assistant',
          parts: [
            { type: 'step-start' },
            { type: 'tool-refund', toolCallId: 'a', state: 'output-error', input: { id: 7 }, errorText: 'Too late' },
            { type: 'text', text: 'Sorry', state: 'done' },
          ],
        },
      ],
      failed,
    ],
  };

  test.each(Object.entries(shapes))('%s', (_, [transcript, outcome]) => {
    const expected = { output: 'Sorry', toolCalls: [{ ...REFUND, result: 'Too late', ...outcome }] };
    expect(withTranscriptRead({ transcript })).toEqual({ transcript, ...expected });
    // What was read is stored and exported too, so it must read as itself.
    const messages = readTranscript(transcript);
    expect(readTranscript(messages)).toEqual(messages);
  });
});

describe('tool calls', () => {
  const resultsOf = (...messages) => callsIn(...messages).map((call) => call.result);

  test('parallel ones get their results by id, in whatever order those come', () => {
    expect(resultsOf(calling(['a', 'x'], ['b', 'x']), result('b', 'B'), result('a', 'A'))).toEqual(['A', 'B']);
  });

  test('an id that is used again belongs to its latest call', () => {
    const again = [calling(['a', 'x']), result('a', 'one'), calling(['a', 'x']), user('Well?')];
    expect(resultsOf(...again, calling(['a', 'x']), result('a', 'three'))).toEqual(['one', undefined, 'three']);
    expect(resultsOf(calling(['a', 'x'], ['a', 'x']), result('a', 'A'), result('a', 'B'))).toEqual(['A', 'B']);
  });

  test("without ids, results go by the tool's name and then in order", () => {
    const named = (name, content) => ({ role: 'tool', tool_name: name, content });
    const asked = calling([undefined, 'x'], [undefined, 'y']);
    expect(resultsOf(asked, named('y', 'Y'), named('x', 'X'))).toEqual(['X', 'Y']);
    expect(resultsOf(asked, result(undefined, 'X'), result(undefined, 'Y'))).toEqual(['X', 'Y']);
  });

  test("a result with another call's id answers none", () => {
    expect(resultsOf(calling(['a', 'x']), result('b', 'B'))).toEqual([undefined]);
  });

  test('arguments that do not parse stay text, and no others do', () => {
    const invalid = { type: 'ai', content: '', invalid_tool_calls: [{ id: 'c', name: 'x', args: '{"id": 8' }] };
    const custom = { type: 'custom_tool_call', call_id: 'd', name: 'sql', input: 'select 1' };
    expect(
      callsIn(calling(['a', 'x', '{"id": 7'], ['b', 'x', '']), invalid, custom).map((call) => call.arguments),
    ).toEqual(['{"id": 7', {}, '{"id": 8', { input: 'select 1' }]);
  });

  test('one that a tracer repeats among the parts is one call', () => {
    const part = { type: 'tool_call', id: 'a', ...REFUND };
    expect(callsIn({ role: 'assistant', parts: [part, part] })).toEqual([REFUND]);
  });

  test.each([
    [{ tool_calls: [{ tool: 'refund', args: { id: 7 } }] }],
    [{ tool_calls: [{ tool_name: 'refund', parameters: { id: 7 } }] }],
    [{ tool_calls: REFUND }],
    [{ tool_call: REFUND }],
    [{ tool_calls: JSON.stringify([REFUND]) }],
  ])('a hand-written one is read: %j', (listed) => {
    expect(callsIn({ ...assistant(''), ...listed })).toEqual([REFUND]);
  });

  test('results without any call do not show that none was made', () => {
    const transcript = [ASKED, { ...assistant(''), actions: [REFUND] }, result('a', 'Sent'), assistant('Done')];
    expect(withTranscriptRead({ transcript })).toEqual({ transcript, output: 'Done', toolCalls: undefined });
  });

  test("a provider's own tools count", () => {
    const search = { type: 'web_search_call', id: 'w', status: 'completed', action: { query: 'rain' } };
    const code = { type: 'code_interpreter_call', id: 'c', status: 'failed', code: '1/0', outputs: null };
    expect(callsIn(search, code)).toEqual([
      { name: 'web_search', arguments: { query: 'rain' } },
      { name: 'code_interpreter', arguments: { code: '1/0' }, result: '', success: false },
    ]);
  });
});

test.each([
  ['the user has the last word', [...CHAT, user('Bye')], 'Sorry'],
  ['the last turn has no words', [...CHAT, user('Try again'), calling(['b', 'refund'])], ''],
  ['the assistant never spoke', [ASKED], undefined],
])('the final answer, when %s', (_, transcript, answer) => {
  expect(finalAnswerOf(readTranscript(transcript))).toBe(answer);
});

test('what is given wins over the transcript, and a failure has no answer', () => {
  const given = { transcript: CHAT, output: 'No', toolCalls: [{ name: 'other' }] };
  expect(withTranscriptRead(given)).toEqual(given);
  expect(withTranscriptRead({ transcript: CHAT, error: 'Timeout' })).toMatchObject({
    output: undefined,
    toolCalls: [REFUND],
  });
});

test('an empty list of calls does not hide those of the transcript', () => {
  expect(withTranscriptRead({ transcript: CHAT, toolCalls: [] }).toolCalls).toMatchObject([REFUND]);
});

test('steps whose results were not recorded stay messages of their own', () => {
  expect(readTranscript([ASKED, calling(['a', 'find']), calling(['b', 'refund']), assistant('Done')])).toHaveLength(4);
});

test("the history of OpenAI's Agents SDK for JavaScript is read", () => {
  const item = { callId: 'a', name: 'refund' };
  expect(
    callsIn(
      { ...item, type: 'function_call', arguments: '{"id":7}' },
      { ...item, type: 'function_call_result', output: { type: 'text', text: 'Too late' } },
    ),
  ).toEqual([{ ...REFUND, result: 'Too late' }]);
});

test.each([
  { toolCallId: 'a', toolName: 'refund', input: { id: 7 } },
  { name: 'refund', args: { id: 7 } },
  { name: 'refund', parameters: { id: 7 } },
  { id: 'a', function: { name: 'refund', arguments: '{"id":7}' } },
])('a task may return a call as %j', (call) => {
  expect(outputOf({ output: 'Done', toolCalls: [call] }).toolCalls).toEqual([REFUND]);
});

test.each([
  [[ASKED, { ...assistant(''), functionCall: REFUND }], /unknown shape in message 2/],
  [[ASKED, { ...assistant(''), blocks: [{ block_type: 'tool_call', tool_name: 'refund' }] }], /unknown shape/],
  [[ASKED, assistant({ type: 'tool_use', name: 'refund', input: {} })], /unknown shape/],
  [[ASKED, assistant([{ type: 'function', function: REFUND }])], /unknown shape/],
  ['Hello', /list of messages/],
  [[ASKED, { text: 'Hi' }], /as message 2/],
  [[ASKED, { ...assistant(''), tool_calls: [{ action: 'refund' }] }], /names no tool in message 2/],
  [[ASKED, { role: 'agent', content: 'Hi' }], /role "agent"/],
  [JSON.stringify(CHAT).slice(0, -9), /JSON/],
  [Array(50_001).fill(ASKED), /50,001 messages.*50,000/],
])('a transcript that cannot be read says why: %#', (transcript, message) => {
  expect(() => readTranscript(transcript)).toThrow(message);
});

test('any list is read or refused, and never crashes the reader', () => {
  const keys = 'role type kind content parts part_kind state tool_calls function_call action name id output'.split(' ');
  const words = 'user assistant tool request tool-call tool-x mcp_call function_call tool_result output-error'.split(
    ' ',
  );
  const { entry } = fc.letrec((tie) => ({
    entry: fc.dictionary(fc.constantFrom(...keys), tie('value')),
    value: fc.oneof(
      { maxDepth: 2 },
      fc.constantFrom(...words, null, 1),
      tie('entry'),
      fc.array(tie('value'), { maxLength: 2 }),
    ),
  }));
  const reading = fc.property(fc.array(entry, { maxLength: 2 }), (entries) => {
    try {
      expect(toolCallsOf(readTranscript(entries)).every(({ name }) => name)).toBe(true);
    } catch (error) {
      if (!(error instanceof BadValue)) throw error;
    }
  });
  fc.assert(reading, { seed: 1, numRuns: 1_000 });
});

describe('the conversation that an evaluator is given', () => {
  const history = [user('Hi'), assistant('Hello')];
  test.each([
    ['a question', 'Why?', [user('Why?')]],
    ['a named question', { question: 'Why?' }, [user('Why?')]],
    ['a chat', [...history, user('Why?')], [...history, user('Why?')]],
    ['a question with a history', { history, question: 'Why?' }, [...history, user('Why?')]],
    ['other data', { city: 'Oslo' }, [user('{"city":"Oslo"}')]],
  ])('is made of the answer and %s', (_, input, asked) => {
    expect(wholeConversation({ input, output: 'Because' })).toEqual([...asked, assistant('Because')]);
  });

  test('has the recorded tool calls before the answer', () => {
    const toolCalls = [{ ...REFUND, result: 'Too late', success: false }];
    const messages = wholeConversation({ input: 'Refund order 7', toolCalls, output: 'Sorry' });
    expect(messages.map(({ role }) => role)).toEqual(['user', 'assistant', 'tool', 'assistant']);
    expect(toolCallsOf(messages)).toEqual(toolCalls);
  });

  test('gains the question and the answer that a recorded one leaves out, once', () => {
    const exchange = { input: 'Refund order 7', output: 'Sorry' };
    const whole = readTranscript(CHAT);
    expect(wholeConversation(exchange, whole.slice(1, -1))).toEqual(whole);
    expect(wholeConversation(exchange, whole)).toEqual(whole);
  });

  test('is absent where the application neither said nor called anything', () => {
    expect(wholeConversation({ input: 'Why?' })).toBeUndefined();
  });

  test('reaches a plugin under test only if it asks', async () => {
    const probe = {
      ...{ kind: 'probe', version: '1', description: 'Says what it got.' },
      evaluate: ({ output, toolCalls, transcript }) => ({
        skip: `${output} ${toolCalls.length} ${transcript?.length}`,
      }),
    };
    const seen = async (fields) => (await testEvaluator({ ...probe, ...fields }, { transcript: CHAT })).explanation;
    expect(await seen({})).toBe('Sorry 1 undefined');
    expect(await seen({ reads: () => ['transcript'] })).toBe('Sorry 1 4');
  });
});

describe('files', () => {
  test('a cell holds a transcript as JSON, or as Python prints it', async () => {
    const printed = "[{'role': 'user', 'content': 'Hi'}, {'role': 'assistant', 'content': 'Hello', 'refusal': None}]";
    const rows = [JSON.stringify(CHAT), printed].map((transcript, id) => ({
      id,
      output: '',
      tool_calls: '',
      transcript,
    }));
    expect((await outputs('out.csv', csv(...rows))).map(withTranscriptRead)).toMatchObject([
      { output: 'Sorry', toolCalls: [REFUND] },
      { output: 'Hello', toolCalls: [] },
    ]);
  });

  test('a column of that name that holds other words stays metadata', async () => {
    const row = { id: 'a', output: 'A summary', transcript: 'Hello, this is Ann.' };
    expect(await outputs('out.csv', csv(row))).toEqual([
      { itemKey: 'a', output: 'A summary', metadata: { transcript: row.transcript } },
    ]);
  });

  test('one that was cut short is kept, with a warning', async () => {
    const transcript = JSON.stringify(CHAT).slice(0, -9);
    const reading = readOutputs(
      new File([csv({ id: 'a', output: 'Sorry', transcript })], 'out.csv'),
      {},
      new Problems(),
    );
    expect((await collect(reading.batches)).flat()).toMatchObject([{ metadata: { transcript } }]);
    expect(reading.report().warnings).toEqual([
      expect.stringMatching(/^out.csv, row 2: transcript .*kept as metadata/),
    ]);
  });

  test('calls in a column of another name get a warning', async () => {
    const file = new File([csv({ id: 'a', output: 'Sorry', messages: JSON.stringify(CHAT) })], 'out.csv');
    const reading = readOutputs(file, {}, new Problems());
    await collect(reading.batches);
    expect(reading.report().warnings).toEqual([expect.stringContaining('"messages" holds a conversation')]);
  });

  test('another column is chosen by the mapping', async () => {
    const [row] = await outputs('out.jsonl', lines({ id: 'a', traj: CHAT }), { columns: { transcript: 'traj' } });
    expect(row).toEqual({ itemKey: 'a', transcript: CHAT });
  });

  test.each(FILE_FORMATS)('an export as %s reads back as it was', async (format) => {
    const rows = [
      { itemKey: 'a', transcript: CHAT },
      { itemKey: 'b', transcript: CHAT, output: '', toolCalls: [] },
      { itemKey: 'c', transcript: CHAT, error: 'Timeout' },
      { itemKey: 'd', transcript: [ASKED] },
      { itemKey: 'e', output: 'Sorry', toolCalls: [], metadata: { transcript: CHAT } },
    ].map(withTranscriptRead);
    const file = await collect(writeOutputs(format, stored(rows)));
    expect((await outputs(`out.${extensionOf(format)}`, file)).map(withTranscriptRead)).toEqual(rows);
  });

  test('a row that an earlier release stored is unchanged by importing it again', async () => {
    const old = { output: 'Sorry', metadata: { transcript: CHAT, reward: 1 } };
    const [row] = await outputs('out.jsonl', lines({ id: 'a', output: 'Sorry', transcript: CHAT, reward: 1 }));
    expect(mergeOutput(old, withTranscriptRead(row)).changed).toEqual([]);
  });
});
