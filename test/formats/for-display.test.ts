import { expect, test } from 'vitest';
import { fieldsLeftOut, messagesToDisplay } from '../../src/formats/messages/for-display.ts';

const ORDER = { order: 'A1' };
const openAiCall = { id: 'c', type: 'function', function: { name: 'refund', arguments: JSON.stringify(ORDER) } };
const toolUse = { type: 'tool_use', id: 'c', name: 'refund', input: ORDER };
const CALLED = 'assistant: refund {"order":"A1"}';
const EXCHANGE = ['user: Refund it.', CALLED, 'refund: Sent'];

const linesOf = (value) =>
  messagesToDisplay(value)?.map(
    ({ role, toolName, content, toolCalls = [] }) =>
      `${toolName ?? role}: ${content}${toolCalls.map((call) => `${call.name} ${JSON.stringify(call.arguments)}`)}`,
  );

const SHAPES = {
  "OpenAI's request": [
    {
      model: 'm',
      messages: [
        { role: 'user', content: 'Refund it.' },
        { role: 'assistant', content: null, tool_calls: [openAiCall] },
        { role: 'tool', tool_call_id: 'c', content: 'Sent' },
      ],
    },
    EXCHANGE,
    { model: 'm' },
  ],
  "OpenAI's response": [
    { choices: [{ index: 0, message: { role: 'assistant', tool_calls: [openAiCall] }, finish_reason: 'length' }] },
    [CALLED],
    { 'choices.0.finish_reason': 'length' },
  ],
  "the Responses API's request": [
    {
      instructions: 'Be brief.',
      input: [
        { role: 'user', content: [{ type: 'input_text', text: 'Refund it.' }] },
        { type: 'function_call', call_id: 'c', ...openAiCall.function },
        { type: 'function_call_output', call_id: 'c', output: 'Sent' },
      ],
    },
    ['system: Be brief.', ...EXCHANGE],
    {},
  ],
  "the Responses API's response": [
    {
      object: 'response',
      output: [{ type: 'message', role: 'assistant', content: [{ type: 'output_text', text: 'Done.' }] }],
    },
    ['assistant: Done.'],
    { object: 'response' },
  ],
  "Anthropic's response": [
    { type: 'message', role: 'assistant', content: [toolUse], stop_reason: 'tool_use' },
    [CALLED],
    { type: 'message', stop_reason: 'tool_use' },
  ],
  "Anthropic's bare blocks": [[toolUse], [CALLED], {}],
  "Gemini's request": [
    {
      contents: [
        { role: 'user', parts: [{ text: 'Refund it.' }] },
        { role: 'model', parts: [{ functionCall: { name: 'refund', args: ORDER } }] },
        { role: 'user', parts: [{ functionResponse: { name: 'refund', response: 'Sent' } }] },
      ],
    },
    EXCHANGE,
    {},
  ],
  "Gemini's response": [{ candidates: [{ content: { parts: [{ text: 'Done.' }] } }] }, ['assistant: Done.'], {}],
  "OpenTelemetry's parts, as JSON text": [
    JSON.stringify([
      { role: 'user', parts: [{ type: 'text', content: 'Refund it.' }] },
      { role: 'assistant', parts: [{ type: 'tool_call', id: 'c', name: 'refund', arguments: ORDER }] },
      { role: 'tool', parts: [{ type: 'tool_call_response', id: 'c', response: 'Sent' }] },
    ]),
    EXCHANGE,
    {},
  ],
  'a list of calls': [[{ name: 'refund', arguments: ORDER, result: 'Sent' }], EXCHANGE.slice(1), {}],
  'a question with its history': [
    { history: [{ role: 'assistant', content: 'Hello.' }], question: 'Open?', expected: 'Hello.' },
    ['assistant: Hello.', 'user: Open?'],
    { expected: 'Hello.' },
  ],
  'a message with a picture': [
    [
      {
        role: 'user',
        content: [
          { type: 'text', text: 'Broken?' },
          { type: 'image_url', image_url: { url: 'zip.png' } },
        ],
      },
    ],
    ['user: Broken?'],
    { '0.content.1.image_url.url': 'zip.png' },
  ],
  'a second choice': [
    { choices: [{ message: { content: 'Yes, it is.' } }, { message: { content: 'Yes' } }] },
    ['assistant: Yes, it is.'],
    { 'choices.1.message.content': 'Yes' },
  ],
};

test.for(Object.keys(SHAPES))('%s is displayed as messages, beside all that those leave out', (name) => {
  const [value, lines, others] = SHAPES[name];
  expect(linesOf(value)).toEqual(lines);
  expect(fieldsLeftOut(value, messagesToDisplay(value))).toEqual(others);
});

test("an application's own data is not taken for messages", () => {
  const values = ['Hello', '{broken', 7, null, [], {}, ['a'], [{ name: 'Ada' }], { choices: ['A', 'B'] }];
  expect([...values, { messages: [{ sent: 3 }] }, [{ type: 'text', text: 'a' }]].filter(linesOf)).toEqual([]);
});
