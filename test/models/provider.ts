import { onTestFinished, vi } from 'vitest';
import { Models } from '../../src/models/models.ts';
import { startModel } from '../support/model.ts';

export const KEY = 'sk-very-secret-123';
export const messages = [
  { role: 'system', content: 'Be brief.' },
  { role: 'user', content: 'Hello' },
];

/** A stand-in on loopback, configured as the provider "p". */
export async function provider(reply, settings = {}, model = 'm') {
  vi.stubEnv('TEST_KEY', KEY);
  const server = await startModel(reply);
  onTestFinished(server.close);
  const profile = {
    id: 'p',
    kind: 'openai_compatible',
    base_url: server.url,
    api_key_env: 'TEST_KEY',
    retry: { backoff_s: 0.01 },
    ...settings,
  };
  const models = new Models({ providers: [profile] });
  const warnings = [];
  models.onWarning = (warning) => warnings.push(warning);
  const route = models.route({ provider: 'p', model });
  return {
    server,
    models,
    route,
    warnings,
    bodies: () => server.requests.map(({ body }) => body),
    ask: (request = {}) =>
      models.chat(route, { messages, maxTokens: 50, temperature: 0, ...(typeof request === 'object' && request) }),
    embed: (texts) => models.embed(route, texts),
  };
}

export const refusal = (message, status = 400) => ({ status, body: { error: { message } } });

export const claudeReply = (text = 'Hi') => ({
  body: {
    type: 'message',
    id: 'm1',
    model: 'm',
    content: [
      { type: 'thinking', thinking: 'Hmm.', signature: 's' },
      { type: 'text', text },
    ],
    stop_reason: 'end_turn',
    usage: { input_tokens: 1000, output_tokens: 100 },
  },
});

export const geminiReply = (finishReason = 'STOP') => ({
  body: {
    candidates: [{ content: { role: 'model', parts: [{ text: 'Hi' }] }, finishReason }],
    usageMetadata: { promptTokenCount: 1000, candidatesTokenCount: 100 },
  },
});

export const responsesReply = (more = {}) => ({
  body: {
    id: 'r1',
    created_at: 1,
    model: 'm',
    status: 'completed',
    error: null,
    output: [
      { type: 'message', id: 'm1', role: 'assistant', content: [{ type: 'output_text', text: 'Hi', annotations: [] }] },
    ],
    usage: { input_tokens: 1000, output_tokens: 100 },
    ...more,
  },
});

export const SCHEMA = { type: 'object', properties: { score: { type: 'number' } }, required: ['score'] };
export const CLOSED_SCHEMA = { ...SCHEMA, additionalProperties: false };
