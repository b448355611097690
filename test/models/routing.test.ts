import { once } from 'node:events';
import { createServer } from 'node:http';
import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { credentialsOf } from '../../src/models/credentials.ts';
import { chooseJudgeModels } from '../../src/models/judging/judge-models.ts';
import { Models } from '../../src/models/models.ts';
import { labelOf, routeOf } from '../../src/models/routes.ts';
import { completion, startModel } from '../support/model.ts';
import { KEY, messages, provider } from './provider.ts';

beforeEach(() => void vi.stubEnv('OPENAI_BASE_URL', undefined).stubEnv('OPENAI_API_KEY', KEY));
afterEach(() => vi.unstubAllEnvs());

test.each([
  ['gpt-oss:20b', 'ollama', 'gpt-oss:20b'],
  ['granite3.3:8b', 'ollama', 'granite3.3:8b'],
  ['hf.co/acme/model:Q4_K_M', 'ollama', 'hf.co/acme/model:Q4_K_M'],
  ['ft:gpt-4o-mini:acme::abc', 'openai', 'ft:gpt-4o-mini:acme::abc'],
  ['us.anthropic.claude-haiku-4-5-20251001-v1:0', 'bedrock', 'us.anthropic.claude-haiku-4-5-20251001-v1:0'],
  ['azure/judge-prod', 'azure', 'judge-prod'],
  ['vertex_ai/gemini-2.5-pro', 'vertex', 'gemini-2.5-pro'],
  ['openrouter/openai/gpt-oss-20b:free', 'openrouter', 'openai/gpt-oss-20b:free'],
  ['openrouter/auto', 'openrouter', 'openrouter/auto'],
])('%s goes to %s', (model, kind, wireModel) => {
  expect(routeOf({ model })).toMatchObject({ provider: { kind }, wireModel });
});

test('a name that reached a server in 0.1.0 keeps its provider and its label', () => {
  const base_url = 'http://127.0.0.1:9/v1';
  const proxy = [{ id: 'proxy', kind: 'litellm', base_url }];
  expect(routeOf({ model: 'azure/gpt-4o' }, proxy)).toMatchObject({ provider: proxy[0], wireModel: 'azure/gpt-4o' });
  expect(labelOf(routeOf({ model: 'gpt-oss:20b', base_url }))).toBe('openai/gpt-oss:20b');
  expect(labelOf(routeOf({ model: 'gpt-oss:20b' }, [{ id: 'box', kind: 'openai', base_url }]))).toBe('box/gpt-oss:20b');
  expect(labelOf(routeOf({ model: 'granite3.3:8b', base_url }))).toBe('local/granite3.3:8b');
});

test.each([
  ['openai_compatible', 'kimi-k2'],
  ['litellm', 'moonshot/kimi-k2'],
])('the key and headers of a block of the kind %s go to no other address unless it is named', (kind, model) => {
  const secrets = { api_key_env: 'FIRST_KEY', headers: { 'x-token': 'secret' } };
  const providers = [{ id: 'first', kind, base_url: 'https://first.example/v1', ...secrets }];
  const at = (base_url, more) => routeOf({ model, base_url, ...more }, providers).provider;

  expect(at('https://second.example/v1')).toMatchObject({ api_key_env: undefined, headers: undefined });
  expect(at('https://first.example/v2')).toMatchObject(secrets);
  expect(at('https://second.example/v1', { provider: 'first' })).toMatchObject(secrets);
});

describe('a custom base_url', () => {
  async function judgeAt(settingsOf, { config = {}, reply = () => 'Hi' } = {}) {
    const server = await startModel(reply);
    onTestFinished(server.close);
    const models = new Models(settingsOf(server.url));
    const warnings = [];
    models.onWarning = (warning) => warnings.push(warning);
    const { costUsd } = await models.chat(chooseJudgeModels(models, ['judge'], config).judge, { messages });
    return { key: server.requests[0].headers.authorization, priced: costUsd !== null, warnings };
  }
  const model = 'gpt-4o';
  const byName = (base_url) => ({ judge: { model, base_url } });
  const withheld = { key: undefined, priced: false, warnings: [] };
  const granted = { key: `Bearer ${KEY}`, priced: true, warnings: [] };

  test("gets neither OpenAI's key nor its prices from a model's name, an evaluator's config or another block", async () => {
    expect(await judgeAt(byName)).toEqual(withheld);
    expect(await judgeAt(byName, { config: { provider: 'openai' } })).toEqual(withheld);
    const providers = [{ id: 'main', kind: 'openai', api_key_env: 'OPENAI_API_KEY' }];
    expect(await judgeAt((url) => ({ ...byName(url), providers }))).toEqual(withheld);
  });

  test('says what to set when it wants a key, and gets both once that is set', async () => {
    await expect(judgeAt(byName, { reply: () => ({ status: 401 }) })).rejects.toThrow('"api_key_env: OPENAI_API_KEY"');
    expect(await judgeAt((base_url) => ({ judge: { model, base_url, api_key_env: 'OPENAI_API_KEY' } }))).toEqual(
      granted,
    );
  });

  test('gets both, as in 0.1.0, where the user wrote the kind, with a warning', async () => {
    const settings = (base_url) => ({ providers: [{ id: 'gateway', kind: 'openai', base_url }], judge: { model } });
    expect(await judgeAt(settings)).toEqual({
      ...granted,
      warnings: [expect.stringContaining('sends OPENAI_API_KEY')],
    });
  });

  test("that is OpenAI's own gets the key", () => {
    expect(credentialsOf(routeOf({ model, base_url: 'https://eu.api.openai.com/v1' }).provider).apiKey).toBe(KEY);
  });
});

describe('proxy variables', () => {
  // This spelling of loopback is not recognised as one, so it stands for a remote host.
  const REMOTE = '[::ffff:7f00:1]';

  async function startProxy() {
    const seen = [];
    const proxy = createServer((request, response) => {
      seen.push(request.url);
      response.end(JSON.stringify(completion('By proxy')));
    }).on('connect', (request, socket) => {
      seen.push(`CONNECT ${request.url}`);
      socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    });
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => proxy.close().closeAllConnections());
    for (const name of ['http_proxy', 'https_proxy', 'no_proxy', 'NO_PROXY']) vi.stubEnv(name, undefined);
    const address = `127.0.0.1:${proxy.address().port}`;
    vi.stubEnv('HTTPS_PROXY', `http://${address}`).stubEnv('HTTP_PROXY', address);
    const { server, models } = await provider(() => 'Directly', { retry: { attempts: 1 } });
    const { port } = new URL(server.url);
    const ask = (origin) =>
      models.chat(models.route({ provider: 'p', model: 'm', base_url: `${origin}:${port}/v1` }), { messages }).then(
        ({ text }) => text,
        ({ failure }) => failure,
      );
    return { seen, ask, port };
  }

  test('are obeyed', async () => {
    const { seen, ask, port } = await startProxy();
    expect([await ask(`http://${REMOTE}`), await ask(`https://${REMOTE}`)]).toEqual(['By proxy', 'unavailable']);
    expect(seen).toEqual([`http://${REMOTE}:${port}/v1/chat/completions`, `CONNECT ${REMOTE}:${port}`]);
  });

  test('do not apply to this machine, nor to a host in NO_PROXY', async () => {
    const { seen, ask } = await startProxy();
    expect(await ask('http://127.0.0.1')).toBe('Directly');
    vi.stubEnv('NO_PROXY', `example.com,${REMOTE}`);
    await ask(`http://${REMOTE}`);
    expect(seen).toEqual([]);
  });
});
