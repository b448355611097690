import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { contentOf, messagesOf } from '../../src/features/traces/conventions/content.ts';
import { describeSpan, statusOf } from '../../src/features/traces/conventions/describe.ts';
import { documentsOf } from '../../src/features/traces/conventions/documents.ts';
import { CONVENTIONS } from '../../src/features/traces/conventions/fields.ts';
import { answerIn, questionIn } from '../../src/features/traces/conversation.ts';
import { summarise } from '../../src/features/traces/summary.ts';
import { toolCallsIn } from '../../src/features/traces/tool-calls.ts';
import { readMessages } from '../../src/formats/messages/read.ts';
import { Prices } from '../../src/models/prices.ts';

const prices = await Prices.load({
  card: { input_usd_per_mtok: 1, cache_read_usd_per_mtok: 0.1, cache_write_usd_per_mtok: 1.25, output_usd_per_mtok: 2 },
});

const QUESTION = 'Capital of France?';
const THOUGHT = 'Maybe Lyon? No.';
const ATLAS = { name: 'atlas', arguments: { country: 'France' } };
const CHAT = { 'gen_ai.operation.name': 'chat', 'gen_ai.request.model': 'card' };
const USED = { ...CHAT, 'gen_ai.usage.input_tokens': 1000, 'gen_ai.usage.output_tokens': 100 };

/** Tracers write objects as JSON text. */
const written = (attributes) =>
  Object.fromEntries(
    Object.entries(attributes).map(([key, value]) => [key, typeof value === 'object' ? JSON.stringify(value) : value]),
  );

/** A span is its attributes, with its other fields under `span`. The first is the root, and the rest follow each other in it. */
function read(...given) {
  const spans = given.map(({ span: fields, ...attributes }, at) => {
    const span = {
      ...{ spanId: String(at), parentSpanId: at === 0 ? null : '0', name: `step ${at}`, status: 'UNSET' },
      ...{
        startMs: at * 10,
        durationMs: at === 0 ? 1000 : 5,
        attributes: written(attributes),
        resource: {},
        events: [],
      },
      ...fields,
    };
    return { ...span, ...statusOf(span), ...describeSpan(span, prices) };
  });
  const summary = summarise(spans);
  const input = summary.inputSpanId ? contentOf(spans[summary.inputSpanId], 'input') : undefined;
  const output = summary.outputSpanId ? contentOf(spans[summary.outputSpanId], 'output') : undefined;
  return {
    ...summary,
    kinds: spans.map(({ kind }) => kind),
    input,
    output,
    question: questionIn(input).question,
    answer: answerIn(output),
    documents: summary.documentsSpanId ? documentsOf(spans[summary.documentsSpanId]) : undefined,
    toolCalls: toolCallsIn(spans.toSorted((a, b) => a.startMs - b.startMs)),
  };
}

const text = (content) => ({ type: 'text', content });
const event = (name, attributes) => ({ name, attributes: written(attributes) });
const langChain = (type, kwargs) => ({ lc: 1, type: 'constructor', id: ['langchain_core', 'messages', type], kwargs });
const asJson = (input, output) => ({
  ...{ 'input.value': input, 'input.mime_type': 'application/json' },
  ...{ 'output.value': output, 'output.mime_type': 'application/json' },
});
const USER = { role: 'user', content: QUESTION };
const COMPLETION = { choices: [{ finish_reason: 'stop', message: { role: 'assistant', content: 'Paris' } }] };
const LLM = { 'openinference.span.kind': 'LLM' };

test.for(
  Object.entries({
    'OpenInference, with only the request and the response': { ...LLM, ...asJson({ messages: [USER] }, COMPLETION) },
    'OpenInference, with no MIME type on the response': { ...LLM, 'input.value': QUESTION, 'output.value': COMPLETION },
    'OpenInference, with no MIME type on the request': {
      ...LLM,
      'input.value': { messages: [USER] },
      'output.value': 'Paris',
    },
    'OpenInference, for Anthropic with thinking': {
      ...LLM,
      ...asJson(
        {
          system: 'Be brief.',
          messages: [
            {
              role: 'user',
              content: [
                { type: 'text', text: QUESTION },
                { type: 'image', source: {} },
              ],
            },
          ],
        },
        {
          role: 'assistant',
          stop_reason: 'end_turn',
          content: [
            { type: 'thinking', thinking: THOUGHT },
            { type: 'text', text: 'Paris' },
          ],
        },
      ),
    },
    'OpenInference, for a provider that is not known': {
      ...LLM,
      ...asJson({ utterance: QUESTION }, { reply: { words: 'Paris' } }),
      'llm.input_messages.0.message.role': 'user',
      'llm.input_messages.0.message.content': QUESTION,
      'llm.output_messages.0.message.role': 'assistant',
      'llm.output_messages.0.message.content': 'Paris',
    },
    "LangChain's model": {
      ...LLM,
      ...asJson(
        { messages: [[langChain('HumanMessage', { content: QUESTION })]] },
        { generations: [[{ text: 'Paris', message: langChain('AIMessageChunk', { content: 'Paris' }) }]] },
      ),
    },
    "LangGraph's state": asJson(
      { messages: [['user', QUESTION]] },
      {
        steps: 2,
        messages: [
          { type: 'human', content: QUESTION },
          { type: 'ai', data: { content: 'Paris' } },
        ],
      },
    ),
    'the AI SDK 4': {
      'ai.operationId': 'ai.generateText',
      'ai.prompt': { prompt: QUESTION },
      'ai.result.text': 'Paris',
    },
    "Traceloop's decorator on a function of several arguments": {
      'traceloop.span.kind': 'workflow',
      'traceloop.entity.input': { args: [QUESTION, 3], kwargs: { user: 'u1' } },
      'traceloop.entity.output': '"Paris"',
    },
    "Traceloop's earlier model calls": {
      'llm.request.type': 'chat',
      'gen_ai.prompt.0.role': 'user',
      'gen_ai.prompt.0.content': [
        { type: 'text', text: QUESTION },
        { type: 'image_url', image_url: { url: 'data:' } },
      ],
      'gen_ai.completion.0.role': 'reasoning',
      'gen_ai.completion.0.content': THOUGHT,
      'gen_ai.completion.1.role': 'assistant',
      'gen_ai.completion.1.content': 'Paris',
    },
    LangSmith: {
      'langsmith.span.kind': 'chain',
      'gen_ai.prompt': { input: QUESTION },
      'gen_ai.completion': { output: 'Paris' },
    },
    "Langfuse's generation": {
      'langfuse.observation.type': 'generation',
      'langfuse.observation.input': { messages: [USER] },
      'langfuse.observation.output': { role: 'assistant', content: 'Paris', reasoning_content: THOUGHT },
    },
    "Pydantic AI's run, with a history and a retry": {
      'pydantic_ai.new_message_index': 2,
      'pydantic_ai.all_messages': ['Hi', 'Hello', QUESTION, 'paris', 'Use a capital letter.', 'Paris'].map(
        (said, at) => ({
          role: at % 2 ? 'assistant' : 'user',
          parts: [text(said)],
        }),
      ),
      final_result: 'Paris',
    },
    "Pydantic AI's first format": {
      ...CHAT,
      events: [
        { ...USER, 'event.name': 'gen_ai.user.message' },
        { 'event.name': 'gen_ai.choice', ...COMPLETION.choices[0] },
      ],
    },
    'GenAI, with reasoning, a blob and a file': {
      'gen_ai.input.messages': [
        { role: 'user', parts: [text(QUESTION), { type: 'blob', content: 'AAAA' }, { type: 'uri', uri: 'a.png' }] },
      ],
      'gen_ai.output.messages': [
        { role: 'assistant', parts: [{ type: 'reasoning', content: THOUGHT }, text('Paris')] },
      ],
    },
    "GenAI, with all of an agent's steps in one message": {
      'gen_ai.input.messages': [{ role: 'user', parts: [text(QUESTION)] }],
      'gen_ai.output.messages': [
        {
          role: 'assistant',
          parts: [
            text('Let me look.'),
            { type: 'tool_call', ...ATLAS },
            { type: 'tool_call_response', response: 1 },
            text('Paris'),
          ],
        },
      ],
    },
    'span events for the prompt and the completion': {
      ...CHAT,
      span: {
        events: [
          event('gen_ai.content.prompt', { 'gen_ai.prompt': [USER] }),
          event('gen_ai.content.completion', { 'gen_ai.completion': [COMPLETION.choices[0].message] }),
        ],
      },
    },
    'a span event for each message, with its body in one attribute': {
      span: {
        events: [
          event('gen_ai.user.message', { 'gen_ai.event.content': { content: QUESTION } }),
          event('gen_ai.choice', { 'gen_ai.event.content': COMPLETION.choices[0] }),
        ],
      },
    },
    "a span event for each message, with Bedrock's parts": {
      span: {
        events: [
          event('gen_ai.user.message', { content: [{ text: QUESTION }, { image: { format: 'png' } }] }),
          event('gen_ai.choice', {
            message: [{ reasoningContent: { reasoningText: { text: THOUGHT } } }, { text: 'Paris' }],
          }),
        ],
      },
    },
    "a span event with the call's details": {
      span: {
        events: [
          event('gen_ai.client.inference.operation.details', {
            'gen_ai.input.messages': [{ role: 'user', parts: [text(QUESTION)] }],
            'gen_ai.output.messages': [{ role: 'assistant', parts: [text('Paris')] }],
          }),
        ],
      },
    },
  }),
)('the question and the answer are read from %s', ([, span]) => {
  expect(read(span)).toMatchObject({ question: QUESTION, output: 'Paris' });
});

test("an application's own structured answer stays as it is", () => {
  const city = { city: 'Paris', reasoning: THOUGHT };
  const own = [
    { role: 'assistant', content: 'Paris' },
    { messages: [USER] },
    { type: 'ai' },
    { output: 'Paris' },
    city,
  ];
  for (const value of own) expect(read(asJson('?', value)).output).toEqual(value);
  expect(read({ ...LLM, ...asJson('?', city), 'llm.output_messages.0.message.content': city }).output).toEqual(city);
  expect(read({ 'ai.response.object': city }).output).toEqual(city);
  const state = { messages: [{ type: 'ai', content: 'Done.' }], structured_response: city };
  expect(read(asJson('?', state)).output).toEqual(city);
});

test('an answer that lists files as JSON is text, and not a list of blobs', () => {
  const content = '[{"type": "file", "name": "a.txt"}]';
  expect(read({ 'gen_ai.output.messages': [{ role: 'assistant', content }] }).output).toBe(content);
});

test('a reply that is all reasoning has no answer', () => {
  const parts = [{ type: 'reasoning', content: THOUGHT }];
  expect(read({ 'gen_ai.output.messages': [{ role: 'assistant', parts }] }).output).toBe('');
});

test.for(
  Object.entries({
    OpenAI: [
      {
        role: 'assistant',
        reasoning: THOUGHT,
        tool_calls: [{ id: 'c', function: { name: 'atlas', arguments: '{"country":"France"}' } }],
      },
      { role: 'tool', tool_call_id: 'c', content: 'Paris' },
    ],
    'the Responses API': [
      { type: 'reasoning', summary: [{ type: 'summary_text', text: THOUGHT }] },
      { type: 'function_call', id: 'fc', call_id: 'c', name: 'atlas', arguments: '{"country":"France"}' },
      { type: 'function_call_output', call_id: 'c', output: 'Paris' },
    ],
    Anthropic: [
      {
        role: 'assistant',
        content: [
          { type: 'thinking', thinking: THOUGHT },
          { type: 'tool_use', id: 'c', name: 'atlas', input: ATLAS.arguments },
        ],
      },
      {
        role: 'user',
        content: [{ type: 'tool_result', tool_use_id: 'c', content: [{ type: 'text', text: 'Paris' }] }],
      },
    ],
    Gemini: [
      {
        role: 'model',
        parts: [{ thought: true, text: THOUGHT }, { functionCall: { id: 'c', name: 'atlas', args: ATLAS.arguments } }],
      },
      { role: 'user', parts: [{ functionResponse: { id: 'c', response: 'Paris' } }] },
    ],
    'the AI SDK': [
      {
        role: 'assistant',
        content: [
          { type: 'reasoning', text: THOUGHT },
          { type: 'tool-call', toolCallId: 'c', toolName: 'atlas', input: ATLAS.arguments },
        ],
      },
      { role: 'tool', content: [{ type: 'tool-result', toolCallId: 'c', output: { type: 'text', value: 'Paris' } }] },
    ],
    LangChain: [
      langChain('AIMessage', {
        content: [{ type: 'tool_use', id: 'c', name: 'atlas', input: ATLAS.arguments }],
        tool_calls: [{ id: 'c', name: 'atlas', args: ATLAS.arguments }],
        additional_kwargs: { reasoning_content: THOUGHT },
      }),
      langChain('ToolMessage', { content: 'Paris', tool_call_id: 'c' }),
    ],
  }),
)("%s's messages are read into the common shape, which is read as itself", ([, messages]) => {
  const common = [
    { role: 'assistant', content: '', reasoning: THOUGHT, toolCalls: [{ id: 'c', ...ATLAS }] },
    { role: 'tool', content: 'Paris', toolCallId: 'c' },
  ];
  expect(readMessages(messages)).toEqual(common);
  expect(readMessages(common)).toEqual(common);
});

test.for([
  { 'ai.telemetry.metadata.userId': 'u1', 'ai.telemetry.metadata.sessionId': 's1' },
  { 'ai.settings.context.userId': 'u1', 'ai.settings.context.sessionId': 's1' },
  { 'traceloop.association.properties.user_id': 'u1', 'traceloop.association.properties.session_id': 's1' },
  { 'langsmith.metadata.user_id': 'u1', 'langsmith.metadata.thread_id': 's1', 'langsmith.trace.session_id': 'project' },
  { metadata: { user_id: 'other', conversation_id: 's1' }, 'user.id': 'u1' },
])('the user and the session are read from %o', (span) => {
  expect(read(span)).toMatchObject({ userId: 'u1', sessionId: 's1' });
});

test("LangSmith's prompt template is no model call and no answer, and its retriever has documents", () => {
  const run = (kind, operation, completion) => ({
    'langsmith.span.kind': kind,
    'langsmith.span.tags': 'seq:step:1, beta',
    'gen_ai.operation.name': operation,
    'gen_ai.completion': completion,
  });
  const trace = read(
    {},
    run('retriever', 'embeddings', { documents: [{ page_content: 'Text.', metadata: { id: 'd1' } }] }),
    { ...USED, ...run('llm', 'chat', COMPLETION) },
    run('prompt', 'chat', { output: 'A prompt.' }),
  );
  expect(trace).toMatchObject({
    ...{ kinds: ['SPAN', 'RETRIEVER', 'LLM', 'PROMPT'], modelCalls: 1, unpricedCalls: 0 },
    ...{ output: 'Paris', documents: [{ id: 'd1', text: 'Text.' }], tags: ['beta'] },
  });
});

describe('tokens', () => {
  const usage = (span) => {
    const { inputTokens, outputTokens, costUsd } = read(span);
    return [inputTokens, outputTokens, Math.round(costUsd * 1e6)];
  };
  const langfuse = (details) => ({ ...CHAT, 'langfuse.observation.usage_details': details });

  test.for([
    'gen_ai.usage.cache_read.input_tokens',
    'gen_ai.usage.cache_read_input_tokens',
    'gen_ai.usage.cache_read_tokens',
    'gen_ai.usage.cached_tokens',
    'gen_ai.usage.input_tokens.cached',
    'gen_ai.usage.details.cache_read_tokens',
    'gen_ai.usage.prompt_tokens_details.cached_tokens',
    'llm.token_count.prompt_details.cache_read',
    'llm.usage.cache_read_input_tokens',
    'ai.usage.cachedInputTokens',
  ])('%s is read from the cache', (key) => {
    expect(usage({ ...USED, [key]: 800, 'ai.usage.inputTokenDetails.noCacheTokens': 900 })).toEqual([1000, 100, 480]);
  });

  test.for([
    'gen_ai.usage.cache_creation.input_tokens',
    'gen_ai.usage.cache_creation_input_tokens',
    'gen_ai.usage.details.cache_write_tokens',
    'llm.token_count.prompt_details.cache_write',
    'ai.usage.inputTokenDetails.cacheWriteTokens',
  ])('%s is written to the cache', (key) => {
    expect(usage({ ...USED, [key]: 800 })).toEqual([1000, 100, 1400]);
  });

  test.for([
    'gen_ai.usage.reasoning_tokens',
    'gen_ai.usage.reasoning.output_tokens',
    'gen_ai.usage.details.thoughts_tokens',
    'llm.token_count.completion_details.reasoning',
    'ai.usage.reasoningTokens',
  ])('%s is within the output, unless the total or its size shows that it is not', (key) => {
    expect(usage({ ...USED, [key]: 60, 'llm.usage.total_tokens': 1100 })).toEqual([1000, 100, 1200]);
    expect(usage({ ...USED, [key]: 60, 'llm.usage.total_tokens': 1160 })).toEqual([1000, 160, 1320]);
    expect(usage({ ...USED, [key]: 900 })).toEqual([1000, 1000, 3000]);
  });

  test.for([
    { ...USED, 'gen_ai.usage.input_tokens': 200, 'gen_ai.usage.cache_read_input_tokens': 800 },
    { ...USED, 'gen_ai.usage.input_token_details': "{'audio': None, 'cache_read': 800}" },
    {
      ...USED,
      'output.value': { ...COMPLETION, usage: { prompt_tokens: 1000, prompt_tokens_details: { cached_tokens: 800 } } },
    },
    langfuse({ input: 200, input_cached_tokens: 800, output: 40, output_reasoning_tokens: 60 }),
    langfuse({ input: 200, cache_read_input_tokens: 800, output: 100, total: 1100 }),
    langfuse({ input: 150, input_audio: 50, input_cache_read: 800, output: 100 }),
    langfuse({ input: 1000, input_cached_tokens: 800, output: 100, output_reasoning: 60, total: 1100 }),
    langfuse({ input_tokens: 200, cache_read_input_tokens: 800, output_tokens: 100 }),
    langfuse({ prompt_tokens: 1000, completion_tokens: 100, prompt_tokens_details: { cached_tokens: 800 } }),
  ])('one call is counted alike however its parts are given: %#', (span) => {
    expect(usage(span)).toEqual([1000, 100, 480]);
  });

  test('a reported cost is its total, or else the sum of its parts', () => {
    const costs = [
      { 'operation.cost': 0.5 },
      { 'llm.cost.prompt': 0.25, 'llm.cost.prompt_details.cache_read': 0.1, 'llm.cost.completion': 0.25 },
      { 'langfuse.observation.cost_details': { input: 0.25, output: 0.25 } },
      { 'langfuse.observation.cost_details': { input: 0.25, total: 0.5 } },
    ];
    expect(costs.map((cost) => read({ ...USED, ...cost }).costUsd)).toEqual([0.5, 0.5, 0.5, 0.5]);
  });

  test('two tracers that each report a call count it once, and calls side by side count apart', () => {
    const calls = (...spans) =>
      read({}, ...spans.map(([scope, startMs]) => ({ ...USED, span: { scope, startMs } }))).modelCalls;
    expect(calls(['langchain', 1], ['openai', 2])).toBe(1);
    expect(calls(['langchain', 1], ['langchain', 1], ['openai', 2], ['openai', 2])).toBe(2);
    expect(calls(['openai', 1], ['openai', 2])).toBe(2);
    expect(calls(['langchain', 1], ['openai', 20])).toBe(2);
  });
});

describe('tool calls', () => {
  const asks = (calls, results = []) => ({
    ...CHAT,
    'gen_ai.input.messages': results.map((result) => ({
      role: 'tool',
      parts: [{ type: 'tool_call_response', ...result }],
    })),
    'gen_ai.output.messages': [{ role: 'assistant', parts: calls.map((call) => ({ type: 'tool_call', ...call })) }],
  });
  const runs = (name, given, span = {}) => ({
    'gen_ai.operation.name': 'execute_tool',
    'gen_ai.tool.name': name,
    'gen_ai.tool.call.arguments': given,
    span,
  });

  test('with no spans of their own get their results from the next model call, though ids repeat', () => {
    const { toolCalls } = read(
      {},
      asks([
        { id: '0', name: 'a' },
        { id: '1', name: 'b' },
      ]),
      asks(
        [{ id: '0', name: 'a' }],
        [
          { id: '1', response: 'B', is_error: true },
          { id: '0', response: 'first A' },
        ],
      ),
      asks([], [{ id: '0', response: 'second A' }]),
    );
    expect(toolCalls).toEqual([
      { name: 'a', result: 'first A' },
      { name: 'b', result: 'B', success: false },
      { name: 'a', result: 'second A' },
    ]);
  });

  test('are listed once if both asked for and run, and still listed if only asked for', () => {
    const asked = asks([ATLAS, { name: 'delete_account' }]);
    expect(read({}, asked, runs('atlas', 'France', { status: 'ERROR' })).toolCalls).toEqual([
      { name: 'delete_account' },
      { ...ATLAS, success: false },
    ]);
  });

  test('are paired with a span of another name only by their arguments, or if it names no tool', () => {
    const names = (...spans) => read({}, ...spans).toolCalls.map(({ name }) => name);
    expect(names(asks([ATLAS]), runs('look_up', ATLAS.arguments))).toEqual(['look_up']);
    expect(names(asks([{ name: 'transfer' }]), { 'openinference.span.kind': 'TOOL' })).toEqual(['step 2']);
    expect(names(asks([{ name: 'delete_account' }]), runs('audit', {}))).toEqual(['delete_account', 'audit']);
  });

  test('are listed once if two spans tell of the request, or of the run', () => {
    const inside = { parentSpanId: '1', startMs: 11, durationMs: 2 };
    expect(read({}, asks([ATLAS]), { ...asks([ATLAS]), span: inside }).toolCalls).toEqual([ATLAS]);
    expect(read({}, runs('atlas', { a: 1 }), runs('atlas', { a: 1 }, inside)).toolCalls).toHaveLength(1);
    expect(read({}, runs('atlas', { a: 1 }), runs('atlas', { a: 2 }, inside)).toolCalls).toHaveLength(2);
    expect(read({}, asks([ATLAS]), asks([ATLAS])).toolCalls).toHaveLength(2);
  });

  test("leave out Pydantic AI's way to give a structured answer", () => {
    expect(read(asks([{ name: 'final_result', arguments: { city: 'Paris' } }])).toolCalls).toEqual([]);
  });
});

test('no value under any known attribute stops a span from being stored or read', () => {
  const keys = CONVENTIONS.flatMap(({ keys, prefixes = {} }) => [
    ...Object.values(keys).flat(),
    ...Object.values(prefixes)
      .flat()
      .flatMap((prefix) => [`${prefix}.0.content`, `${prefix}.input_tokens`]),
  ]);
  const words = fc.constantFrom(
    ...`role content parts type text tool_calls function messages generations kwargs args lc id data summary input output
    user assistant tool ai reasoning tool_call tool-result value documents message system prompt __proto__`.split(
      /\s+/,
    ),
  );
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      words,
      fc.constantFrom(null, 0, 1e9, true, ''),
      fc.array(tie('value'), { maxLength: 3 }),
      fc.dictionary(words, tie('value'), { maxKeys: 5 }),
    ),
  }));
  const spans = fc.dictionary(fc.constantFrom(...keys, 'events'), value, { maxKeys: 8 });
  const property = fc.property(spans, fc.constantFrom('LLM', 'TOOL', 'RETRIEVER'), value, (attributes, kind, body) => {
    const events = ['gen_ai.choice', 'gen_ai.tool.message'].map((name) => ({ name, attributes: { body } }));
    const trace = read({ ...attributes, 'langsmith.span.kind': kind, ...asJson(body, body), span: { events } });
    const messages = ['input', 'output'].flatMap((side) => messagesOf({ attributes, events }, side));
    expect(trace.inputTokens ?? 0).toBeLessThan(2 ** 31);
    for (const { role, content } of messages) expect([typeof role, typeof content]).toEqual(['string', 'string']);
    read(attributes);
  });
  fc.assert(property, { seed: 14, numRuns: 500 });
});

describe("Langfuse's level", () => {
  const level = (name) => ({ 'langfuse.observation.level': name, 'langfuse.observation.status_message': 'No stock' });

  test.each([
    ['ERROR', 'UNSET', 'ERROR'],
    ['ERROR', 'OK', 'ERROR'],
    ['WARNING', 'UNSET', 'UNSET'],
    ['DEFAULT', 'ERROR', 'ERROR'],
  ])('%s on a span whose status is %s makes the trace %s', (name, status, expected) => {
    expect(read({}, { ...level(name), span: { status } }).status).toBe(expected);
  });

  test('ERROR fails a tool call, and gives its message to a span that has none', () => {
    expect(read({}, { ...level('ERROR'), 'langfuse.observation.type': 'tool' }).toolCalls).toMatchObject([
      { success: false },
    ]);
    const messageOf = (statusMessage) => statusOf({ attributes: level('ERROR'), statusMessage }).statusMessage;
    expect([messageOf(null), messageOf('Timed out')]).toEqual(['No stock', 'Timed out']);
  });
});
