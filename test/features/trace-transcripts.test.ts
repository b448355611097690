import { expect, test } from 'vitest';
import { conversationOfTrace, joinConversations } from '../../src/features/traces/transcript.ts';

const user = (content) => ({ role: 'user', content });
const assistant = (content) => ({ role: 'assistant', content });
const calling = (id, name) => ({ role: 'assistant', content: '', toolCalls: [{ id, name, arguments: { id: 7 } }] });
const result = (toolCallId, content) => ({ role: 'tool', content, toolCallId });
const SYSTEM = { role: 'system', content: 'Be kind.' };
const ASKED = user('Refund order 7');
const WORK = [calling('a', 'find'), result('a', 'Paid'), calling('b', 'refund'), result('b', 'Sent')];
const DONE = assistant('Done');

const model = (input, output, fields = {}) => ({
  kind: 'LLM',
  attributes: { 'gen_ai.input.messages': JSON.stringify(input), 'gen_ai.output.messages': JSON.stringify([output]) },
  ...fields,
});
const tool = (name, output, fields = {}) => ({
  kind: 'TOOL',
  attributes: {
    'openinference.span.kind': 'TOOL',
    'tool.name': name,
    'input.value': '{"id":7}',
    'output.value': output,
  },
  ...fields,
});

/** The spans follow each other inside a root, and are numbered from 1. */
function conversationOf(given, ends = {}) {
  const spans = [{ kind: 'CHAIN', parentSpanId: null }, ...given].map((fields, at) => ({
    ...{ spanId: String(at), parentSpanId: '0', name: 'step', status: 'UNSET', startMs: at * 10, durationMs: 5 },
    ...{ attributes: {}, events: [], facts: {} },
    ...fields,
  }));
  return conversationOfTrace(spans, { input: ASKED.content, output: DONE.content, ...ends });
}
const transcriptOf = (...args) => joinConversations([conversationOf(...args)]);
const outline = (messages) => messages.map(({ content, toolCalls }) => toolCalls?.[0].name ?? content);

const loop = (shown) => [
  model([SYSTEM, ASKED], WORK[0]),
  tool('find', 'Paid'),
  model(shown(2), WORK[2]),
  tool('refund', 'Sent'),
  model(shown(4), DONE),
];
const LOOP = loop((count) => [SYSTEM, ASKED, ...WORK.slice(0, count)]);
const WHOLE = [SYSTEM, ASKED, ...WORK, DONE];

test.each([
  ['the whole history', LOOP],
  ['only the last step', loop((count) => [SYSTEM, ...WORK.slice(count - 2, count)])],
  ["only the tools' results", loop((count) => [WORK[count - 1]])],
  ['other ids for the results', loop((count) => [{ ...WORK[count - 1], toolCallId: 'other' }])],
  ['no span for its tools', LOOP.filter(({ kind }) => kind === 'LLM')],
])("an agent's loop is one conversation, when each call has %s", (_, spans) => {
  expect(transcriptOf(spans)).toEqual(WHOLE);
});

test('a call that two spans report is there once', () => {
  const wrapped = LOOP.flatMap((span) => (span.kind === 'LLM' ? [span, span] : span)).map((span, at, all) =>
    all[at - 1] === span ? { ...span, parentSpanId: String(at), startMs: at * 10 + 1 } : span,
  );
  expect(transcriptOf(wrapped)).toEqual(WHOLE);
});

test("a router's, a tool's and a title's model calls are no part of it", () => {
  const router = model([user(`Classify: ${ASKED.content}`)], assistant('billing'));
  const inTool = model([user(ASKED.content)], DONE, { parentSpanId: '3' });
  const title = model([user('Name this chat')], assistant('A refund'));
  expect(transcriptOf([router, ...LOOP.slice(0, 2), inTool, ...LOOP.slice(2), title])).toEqual(WHOLE);
});

test('a call that the code made by itself is there, where it happened', () => {
  const spans = [...LOOP.slice(0, 2), tool('delete_account', 'Gone'), ...LOOP.slice(2)];
  expect(outline(transcriptOf(spans)).slice(2)).toEqual([
    'find',
    'Paid',
    'delete_account',
    'Gone',
    'refund',
    'Sent',
    'Done',
  ]);
});

test("a tool's span gives the result and the failure that no model was shown", () => {
  const spans = [...LOOP.slice(0, 3), tool('refund', 'Declined', { status: 'ERROR' })];
  expect(transcriptOf(spans, { output: undefined }).at(-1)).toEqual({ ...result('b', 'Declined'), failed: true });
});

test('it ends with what the application answered, where that is not what the model said', () => {
  expect(transcriptOf(LOOP, { output: { answer: 'Withheld' } })).toEqual([...WHOLE, assistant('Withheld')]);
  expect(transcriptOf(LOOP, { output: { answer: 'Done' } })).toEqual(WHOLE);
});

test('a model call that ends in a request for tools has that as its last message', () => {
  const asking = { ...WORK[0], content: 'One moment' };
  expect(transcriptOf([model([ASKED], asking)], { output: 'One moment' })).toEqual([ASKED, asking]);
  expect(transcriptOf([model([ASKED], WORK[0])], { output: [WORK[0]] })).toEqual([ASKED, WORK[0]]);
});

test('with no content in its model calls, it is the input, the tools and the output', () => {
  const spans = [{ kind: 'LLM' }, tool('refund', 'Sent')];
  expect(outline(transcriptOf(spans))).toEqual([ASKED.content, 'refund', 'Sent', 'Done']);
  expect(conversationOf([{ kind: 'LLM' }]).showsWork).toBe(false);
});

test('a session has each turn once, though every trace repeats the ones before', () => {
  const thanks = [user('Thanks'), assistant('Welcome')];
  const second = conversationOf([model([SYSTEM, ASKED, DONE, thanks[0]], thanks[1])], {
    input: 'Thanks',
    output: 'Welcome',
  });
  const rating = conversationOf([], { input: undefined, output: undefined });
  expect(joinConversations([conversationOf(LOOP), second, rating])).toEqual([...WHOLE, ...thanks]);
});

test.each([
  ['the whole history', (count) => [SYSTEM, ASKED, ...WORK.slice(0, count)]],
  ["only the tools' results", (count) => (count > 0 ? [WORK[count - 1]] : [SYSTEM, ASKED])],
])('a session in which each model call is a trace has each step once, when a call has %s', (_, sent) => {
  const traces = [WORK[0], WORK[2], DONE].map((reply, step) =>
    conversationOf([model(sent(2 * step), reply)], { input: sent(2 * step), output: [reply] }),
  );
  expect(joinConversations(traces)).toEqual(WHOLE);
});

test("a failure that OpenInference keeps only in Anthropic's request is in the transcript", () => {
  const declined = { type: 'tool_result', tool_use_id: 'b', content: 'Declined', is_error: true };
  const attributes = {
    'openinference.span.kind': 'LLM',
    'input.value': JSON.stringify({ messages: [user([declined])] }),
    'llm.input_messages.0.message.role': 'tool',
    'llm.input_messages.0.message.tool_call_id': 'b',
    'llm.input_messages.0.message.content': 'Declined',
    'llm.output_messages.0.message.role': 'assistant',
    'llm.output_messages.0.message.content': 'Done',
  };
  const spans = [model([ASKED], WORK[2]), { kind: 'LLM', attributes }];
  expect(transcriptOf(spans)).toEqual([ASKED, WORK[2], { ...result('b', 'Declined'), failed: true }, DONE]);
});
