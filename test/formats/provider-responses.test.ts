import { expect, test } from 'vitest';
import { readProviderResponse } from '../../src/formats/provider-responses.ts';

const SAID = {
  text: 'Oslo',
  reasoning: 'Not Bergen.',
  toolCalls: [{ id: 'c1', name: 'atlas', arguments: { land: 'NO' } }],
  tokens: { input: 100, output: 30, total: 130, cacheRead: 80 },
  error: undefined,
};

test.each(
  Object.entries({
    'OpenAI chat': {
      choices: [
        {
          message: {
            content: 'Oslo',
            reasoning_content: 'Not Bergen.',
            tool_calls: [{ id: 'c1', type: 'function', function: { name: 'atlas', arguments: '{"land":"NO"}' } }],
          },
        },
      ],
      usage: { prompt_tokens: 100, completion_tokens: 30, prompt_tokens_details: { cached_tokens: 80 } },
    },
    'OpenAI Responses': {
      object: 'response',
      status: 'completed',
      error: null,
      output: [
        { type: 'reasoning', summary: [{ type: 'summary_text', text: 'Not Bergen.' }] },
        { type: 'message', phase: 'commentary', content: [{ type: 'output_text', text: 'Let me look.' }] },
        { type: 'function_call', id: 'fc', call_id: 'c1', name: 'atlas', arguments: '{"land":"NO"}' },
        { type: 'message', content: [{ type: 'output_text', text: 'Oslo' }] },
      ],
      usage: { input_tokens: 100, output_tokens: 30, input_tokens_details: { cached_tokens: 80 } },
    },
    Anthropic: {
      role: 'assistant',
      stop_reason: 'tool_use',
      content: [
        { type: 'thinking', thinking: 'Not Bergen.', signature: 'x' },
        { type: 'text', text: 'Os' },
        { type: 'text', text: 'lo' },
        { type: 'tool_use', id: 'c1', name: 'atlas', input: { land: 'NO' } },
      ],
      usage: { input_tokens: 15, cache_read_input_tokens: 80, cache_creation_input_tokens: 5, output_tokens: 30 },
    },
    Gemini: {
      candidates: [
        {
          content: {
            parts: [
              { text: 'Not Bergen.', thought: true },
              { text: 'Oslo' },
              { functionCall: { id: 'c1', name: 'atlas', args: { land: 'NO' } } },
            ],
          },
          finishReason: 'STOP',
        },
      ],
      usageMetadata: {
        promptTokenCount: 100,
        cachedContentTokenCount: 80,
        candidatesTokenCount: 10,
        thoughtsTokenCount: 20,
      },
    },
    Bedrock: {
      output: {
        message: {
          content: [
            { reasoningContent: { reasoningText: { text: 'Not Bergen.' } } },
            { text: 'Oslo' },
            { toolUse: { toolUseId: 'c1', name: 'atlas', input: { land: 'NO' } } },
          ],
        },
      },
      stopReason: 'tool_use',
      usage: { inputTokens: 20, cacheReadInputTokens: 80, outputTokens: 30, totalTokens: 130 },
    },
  }),
)('%s gives its answer, reasoning, tool calls and tokens', (_, response) => {
  expect(readProviderResponse(response)).toMatchObject(SAID);
});

test("Gemini's Python SDK writes snake case, with null for what is absent", () => {
  const parts = [{ text: 'Oslo', thought: null, function_call: null }];
  const response = { candidates: [{ content: { parts } }], usage_metadata: { prompt_token_count: 7 } };

  expect(readProviderResponse(response)).toMatchObject({ text: 'Oslo', toolCalls: [], tokens: { input: 7 } });
});

test.each([
  [{ choices: [{ message: { content: 'Os' }, finish_reason: 'error' }] }, /stopped with an error/],
  [{ choices: [{ message: { content: null }, finish_reason: 'content_filter' }] }, /content filter/],
  [{ object: 'response', status: 'failed', output: [], error: { message: 'Overloaded' } }, /^Overloaded$/],
  [{ type: 'error', error: { type: 'overloaded_error', message: 'Overloaded' } }, /^Overloaded$/],
  [{ promptFeedback: { blockReason: 'SAFETY' } }, /blocked the prompt/],
  [{ candidates: [{ finishReason: 'RECITATION' }], usageMetadata: {} }, /RECITATION/],
])('a failed or withheld call is an error: %j', (response, error) => {
  expect(readProviderResponse(response).error).toMatch(error);
});

test.each([
  'Oslo',
  { choices: ['Oslo', 'Bergen'] },
  { choices: [{ text: 'Oslo' }] },
  { candidates: [{ name: 'Ada', content: 'CV' }] },
  { output: ['a'] },
  { role: 'assistant', content: [] },
  { error: { message: 'No such order' } },
])("an application's own answer is not taken for a response: %j", (value) => {
  expect(readProviderResponse(value)).toBeUndefined();
});
