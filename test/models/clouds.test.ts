import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { credentialsOf } from '../../src/models/credentials.ts';
import { CLOSED_SCHEMA, claudeReply, geminiReply, KEY, provider, responsesReply, SCHEMA } from './provider.ts';

// Whatever the code under test does, neither credential chain may find this machine's account or ask a metadata server.
beforeEach(() => {
  for (const name of Object.keys(process.env)) if (/^(AWS|GOOGLE|AZURE)_/.test(name)) vi.stubEnv(name, undefined);
  vi.stubEnv('AWS_EC2_METADATA_DISABLED', 'true')
    .stubEnv('AWS_CONFIG_FILE', '/nonexistent')
    .stubEnv('AWS_SHARED_CREDENTIALS_FILE', '/nonexistent')
    .stubEnv('METADATA_SERVER_DETECTION', 'none')
    .stubEnv('GOOGLE_APPLICATION_CREDENTIALS', '/nonexistent');
});
afterEach(() => vi.unstubAllEnvs());

const NO_KEY = { api_key_env: undefined };

test.each([
  [{}, '/v1/openai/v1/chat/completions'],
  [{ api_version: '2024-10-21' }, '/v1/openai/deployments/gpt-4o/chat/completions?api-version=2024-10-21'],
  [{ api: 'responses' }, '/v1/openai/v1/responses'],
])('Azure with %j is called at %s', async (settings, path) => {
  const reply = () => (settings.api ? responsesReply() : 'Hi');
  const { ask, server } = await provider(reply, { kind: 'azure', ...settings }, 'azure/gpt-4o');
  expect(await ask()).toMatchObject({ text: 'Hi', costUsd: expect.closeTo(0.0035, 9) });
  expect(server.requests).toMatchObject([{ path, headers: { 'api-key': KEY }, body: { model: 'gpt-4o' } }]);
});

test('Azure takes a token in place of a key', async () => {
  const { ask, server } = await provider(() => 'Hi', {
    kind: 'azure',
    ...NO_KEY,
    headers: { Authorization: 'Bearer t' },
  });
  await ask();
  expect(server.requests[0].headers.authorization).toBe('Bearer t');
  expect(server.requests[0].headers).not.toHaveProperty('api-key');
});

const CLAUDE = 'us.anthropic.claude-sonnet-4-5-20250929-v1:0';
const converseReply = () => ({
  body: {
    output: { message: { role: 'assistant', content: [{ text: 'Hi' }] } },
    stopReason: 'end_turn',
    usage: { inputTokens: 1000, outputTokens: 100, totalTokens: 1100 },
  },
});
const BEDROCK = { kind: 'bedrock', region: 'eu-west-1' };

test("Bedrock gets a signed request with the model's own parameters", async () => {
  vi.stubEnv('AWS_ACCESS_KEY_ID', 'AKIDEXAMPLE').stubEnv('AWS_SECRET_ACCESS_KEY', 'secret');
  const thinking = { type: 'enabled', budget_tokens: 2000 };
  const { ask, server } = await provider(converseReply, { ...BEDROCK, ...NO_KEY, params: { thinking } }, CLAUDE);
  const { text, costUsd } = await ask({ schema: SCHEMA });
  expect([text, costUsd > 0]).toEqual(['Hi', true]);
  const [{ path, headers, body }] = server.requests;
  expect(path).toBe(`/v1/model/${encodeURIComponent(CLAUDE)}/converse`);
  expect(headers.authorization).toMatch(/^AWS4-HMAC-SHA256 Credential=AKIDEXAMPLE\/\d+\/eu-west-1\/bedrock\//);
  expect(body.inferenceConfig).toEqual({ maxTokens: 2050 });
  expect(body.additionalModelRequestFields).toMatchObject({
    thinking,
    output_config: { format: { schema: CLOSED_SCHEMA } },
  });
});

test('Bedrock takes an API key, and embeds', async () => {
  const reply = () => ({ body: { embedding: [1, 0], inputTextTokenCount: 3 } });
  const settings = { ...BEDROCK, params: { dimensions: 256, temperature: 0 } };
  const { embed, server } = await provider(reply, settings, 'amazon.titan-embed-text-v2:0');
  expect((await embed(['a'])).vectors).toEqual([[1, 0]]);
  expect(server.requests[0].headers.authorization).toBe(`Bearer ${KEY}`);
  expect(server.requests[0].body).toEqual({ inputText: 'a', dimensions: 256 });
});

const VERTEX = { kind: 'vertex', project: 'my-project' };
const TOKEN = { ...NO_KEY, headers: { authorization: 'Bearer t' } };

test.each([
  ['gemini-2.5-flash', {}, geminiReply(), '/v1/models/gemini-2.5-flash:generateContent', { 'x-goog-api-key': KEY }],
  ['gemini-2.5-flash', TOKEN, geminiReply(), '/v1/models/gemini-2.5-flash:generateContent', TOKEN.headers],
  ['claude-haiku-4-5@20251001', TOKEN, claudeReply(), '/v1/claude-haiku-4-5@20251001:rawPredict', TOKEN.headers],
])('Vertex serves %s with %j', async (model, settings, reply, path, headers) => {
  const { ask, server } = await provider(() => reply, { ...VERTEX, ...settings }, `vertex/${model}`);
  const { text, costUsd } = await ask();
  expect([text, costUsd > 0]).toEqual(['Hi', true]);
  expect(server.requests).toMatchObject([{ path, headers }]);
});

test.each([BEDROCK, VERTEX])('$kind without credentials fails at once', async (settings) => {
  const { ask, server } = await provider(() => 'Hi', { ...settings, ...NO_KEY });
  await expect(ask()).rejects.toMatchObject({ failure: 'setup', message: expect.stringContaining('no usable cred') });
  expect(server.requests).toEqual([]);
});

test.each([
  ['azure', 'AZURE_OPENAI_API_KEY'],
  ['bedrock', 'AWS_REGION'],
  ['vertex', 'GOOGLE_CLOUD_PROJECT'],
])('%s says that it needs %s', (kind, variable) => {
  expect(() => credentialsOf({ id: kind, kind })).toThrow(variable);
});

test('OpenRouter reports its cost, so a model that the table lacks can have a cap', async () => {
  const { ask, models, route, bodies } = await provider(() => 'Hi', { kind: 'openrouter' }, 'openrouter/acme/new');
  await ask();
  expect([bodies()[0].model, await models.isPriced(route)]).toEqual(['acme/new', true]);
});
