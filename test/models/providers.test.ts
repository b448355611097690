import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { withModel } from '../../src/models/judging/judge-models.ts';
import { Models } from '../../src/models/models.ts';
import { Prices } from '../../src/models/prices.ts';
import { labelOf, routeOf } from '../../src/models/routes.ts';
import { completion, startModel } from '../support/model.ts';
import { range } from '../support/project.ts';
import { KEY, messages, provider } from './provider.ts';

afterEach(() => vi.unstubAllEnvs());

describe('on the wire', () => {
  test('OpenAI: chat completions, with cached tokens inside the prompt count', async () => {
    const usage = { prompt_tokens: 1000, completion_tokens: 100, prompt_tokens_details: { cached_tokens: 400 } };
    const { server, ask } = await provider(() => ({ body: completion('Hi', { usage }) }), { kind: 'openai' }, 'gpt-4o');
    // 600 × $2.50 + 400 × $1.25 + 100 × $10, a million.
    expect(await ask()).toMatchObject({
      text: 'Hi',
      usage: { inputTokens: 1000, cacheReadTokens: 400 },
      costUsd: expect.closeTo(0.003, 9),
    });
    expect(server.requests).toMatchObject([
      {
        path: '/v1/chat/completions',
        headers: { authorization: `Bearer ${KEY}` },
        body: { model: 'gpt-4o', messages, max_tokens: 50, temperature: 0 },
      },
    ]);
  });

  test('Anthropic: messages, with cached tokens outside the input count', async () => {
    const usage = {
      input_tokens: 500,
      output_tokens: 100,
      cache_read_input_tokens: 400,
      cache_creation_input_tokens: 100,
    };
    const body = {
      type: 'message',
      id: 'm1',
      model: 'm',
      content: [{ type: 'text', text: 'Hi' }],
      stop_reason: 'max_tokens',
      usage,
    };
    const { server, ask } = await provider(() => ({ body }), { kind: 'anthropic' }, 'claude-sonnet-4-5');
    // 500 × $3 + 400 × $0.30 + 100 × $3.75 + 100 × $15, a million.
    expect(await ask()).toMatchObject({
      text: 'Hi',
      finish: 'length',
      usage: { inputTokens: 1000 },
      costUsd: expect.closeTo(0.003495, 9),
    });
    expect(server.requests).toMatchObject([
      {
        path: '/v1/messages',
        headers: { 'x-api-key': KEY, 'anthropic-version': '2023-06-01' },
        body: { system: [{ text: 'Be brief.' }], max_tokens: 50 },
      },
    ]);
  });

  test('Gemini: generateContent, with thoughts billed as output', async () => {
    const usageMetadata = {
      promptTokenCount: 1000,
      candidatesTokenCount: 60,
      thoughtsTokenCount: 40,
      cachedContentTokenCount: 400,
    };
    const body = {
      candidates: [{ content: { role: 'model', parts: [{ text: 'Hi' }] }, finishReason: 'STOP' }],
      usageMetadata,
    };
    const { server, ask } = await provider(() => ({ body }), { kind: 'gemini' }, 'gemini-2.5-flash');
    // 600 × $0.30 + 400 × $0.03 + 100 × $2.50, a million.
    expect(await ask()).toMatchObject({
      text: 'Hi',
      usage: { outputTokens: 100 },
      costUsd: expect.closeTo(0.000442, 9),
    });
    expect(server.requests).toMatchObject([
      {
        path: '/v1/models/gemini-2.5-flash:generateContent',
        headers: { 'x-goog-api-key': KEY },
        body: { generationConfig: { maxOutputTokens: 50 } },
      },
    ]);
  });

  test("a compatible server gets the operator's prefix, headers and parameters, and has no price", async () => {
    const settings = {
      model_prefix: 'team/',
      headers: { 'x-team': 'evals' },
      params: { top_p: 0.5, reasoning_effort: 'low' },
    };
    const { server, ask } = await provider(() => 'Hi', settings, 'gpt-4o');
    expect(await ask()).toMatchObject({ text: 'Hi', costUsd: null });
    expect(server.requests).toMatchObject([
      { headers: { 'x-team': 'evals' }, body: { model: 'team/gpt-4o', top_p: 0.5, reasoning_effort: 'low' } },
    ]);
  });

  test('a reply without usage has no cost, not a cost of 0', async () => {
    const { ask } = await provider(() => ({ body: completion('Hi', { usage: null }) }), { kind: 'openai' }, 'gpt-4o');
    expect(await ask()).toMatchObject({ text: 'Hi', costUsd: null });
  });

  test('embeddings', async () => {
    const body = { data: [{ embedding: [1, 0] }, { embedding: [0, 1] }], usage: { prompt_tokens: 1000 } };
    const { server, embed } = await provider(() => ({ body }), { kind: 'openai' }, 'text-embedding-3-small');
    expect(await embed(['a', 'b'])).toMatchObject({
      vectors: [
        [1, 0],
        [0, 1],
      ],
      costUsd: expect.closeTo(0.00002, 9),
    });
    expect(server.requests).toMatchObject([{ path: '/v1/embeddings', body: { input: ['a', 'b'] } }]);
  });

  test('the usual variable and a model name are enough', async () => {
    const server = await startModel(() => 'Hi');
    onTestFinished(server.close);
    const models = new Models({});
    const ask = () => models.chat(models.route({ model: 'gpt-4o-mini' }), { messages });
    vi.stubEnv('OPENAI_BASE_URL', server.url).stubEnv('OPENAI_API_KEY', '');
    await expect(ask()).rejects.toThrow('needs the variable OPENAI_API_KEY');
    vi.stubEnv('OPENAI_API_KEY', KEY);
    expect(await ask()).toMatchObject({ text: 'Hi' });
  });
});

describe('failures', () => {
  const anthropic = (type, message) => ({ type: 'error', error: { type, message } });
  test.each([
    ['openai', 400, { error: { message: 'Too long', code: 'context_length_exceeded' } }, 'rejected', 1, 'Too long'],
    ['openai', 401, { error: { message: `Incorrect API key provided: ${KEY}` } }, 'setup', 1, 'provided: [redacted]'],
    ['openai', 404, undefined, 'setup', 1, 'no such model'],
    ['openai', 429, { error: { message: 'Quota', code: 'insufficient_quota' } }, 'setup', 1, 'no credit left'],
    ['openai', 429, undefined, 'unavailable', 4, 'limiting the rate'],
    ['openai', 200, { nonsense: true }, 'unavailable', 4, 'gpt'],
    ['anthropic', 529, anthropic('overloaded_error', 'Overloaded'), 'unavailable', 4, 'Overloaded'],
    [
      'anthropic',
      400,
      anthropic('invalid_request_error', 'Your credit balance is too low'),
      'setup',
      1,
      'no credit left',
    ],
    [
      'gemini',
      400,
      {
        error: { code: 400, message: 'Bad key', status: 'INVALID_ARGUMENT', details: [{ reason: 'API_KEY_INVALID' }] },
      },
      'setup',
      1,
      'refused the API key',
    ],
    ['openai_compatible', 403, { error: { message: 'Flagged by moderation' } }, 'rejected', 1, 'Flagged'],
    ['openai_compatible', 400, { error: { message: 'Invalid model name passed in' } }, 'setup', 1, 'no such model'],
    ['openai_compatible', 503, undefined, 'unavailable', 4, 'HTTP 503'],
    ['openai_compatible', 307, undefined, 'setup', 1, 'base_url'],
  ])('%s answers %i: %j', async (kind, status, body, failure, calls, words) => {
    const { server, ask } = await provider(
      () => ({ status, body, headers: { location: '/elsewhere' } }),
      { kind },
      'gpt',
    );
    await expect(ask()).rejects.toMatchObject({ failure, attempts: calls, message: expect.stringContaining(words) });
    expect(server.requests).toHaveLength(calls);
  });

  test('Retry-After is obeyed', async () => {
    const { server, ask } = await provider((_, nth) =>
      nth === 1 ? { status: 429, headers: { 'retry-after': '0.4' } } : 'Hi',
    );
    expect(await ask()).toMatchObject({ text: 'Hi', attempts: 2 });
    expect(server.requests[1].at - server.requests[0].at).toBeGreaterThan(390);
  });

  test('a call that hangs is given up and tried again', async () => {
    const { ask } = await provider(() => new Promise(() => {}), {
      timeout_s: 0.05,
      retry: { attempts: 2, backoff_s: 0 },
    });
    await expect(ask()).rejects.toMatchObject({
      attempts: 2,
      message: expect.stringContaining('did not answer within 0.05 s'),
    });
  });
});

describe('limits', () => {
  test('no more calls are in flight than the concurrency allows', async () => {
    const { server, ask } = await provider(() => ({ body: completion('Hi'), delayMs: 50 }), {
      rate_limit: { concurrency: 3 },
    });
    await Promise.all(range(12).map(ask));
    expect(server.mostInFlight).toBe(3);
  });

  test('requests are spread out to the rate', async () => {
    const { ask } = await provider(() => 'Hi', { rate_limit: { rpm: 600, burst: 2 } });
    const started = performance.now();
    await Promise.all(range(6).map(ask));
    expect(performance.now() - started).toBeGreaterThan(390);
  });

  test('tokens that a reply used hold back the next request', async () => {
    const { server, ask } = await provider(() => 'Hi', { rate_limit: { tpm: 6400 } });
    await ask();
    await ask();
    expect(server.requests[1].at - server.requests[0].at).toBeGreaterThan(250);
  });
});

test.each([
  ['claude-haiku-4-5', 'anthropic/claude-haiku-4-5', 'claude-haiku-4-5'],
  ['o3-mini', 'openai/o3-mini', 'o3-mini'],
  ['ollama/qwen3:8b', 'ollama/qwen3:8b', 'qwen3:8b'],
  ['llama3.2', 'local/llama3.2', 'llama3.2'],
  ['mock:echo', 'mock/mock:echo', 'mock:echo'],
])('the name %s finds its provider', (model, label, wireModel) => {
  expect([labelOf(routeOf({ model })), routeOf({ model }).wireModel]).toEqual([label, wireModel]);
});

test("an operator's card overrides the table field by field, and looser names find it", async () => {
  const prices = await Prices.load({
    'gpt-4o': { input_usd_per_mtok: 1 },
    house: { input_usd_per_mtok: 2, output_usd_per_mtok: 4, cache_read_usd_per_mtok: 0 },
  });
  const usage = { inputTokens: 1e6, outputTokens: 1e6, cacheReadTokens: 5e5 };
  expect(['gpt-4o', 'acme/house-20260101', 'unheard-of'].map((model) => prices.costOf({ model }, usage))).toEqual([
    11,
    5,
    null,
  ]);
});

test("another model never takes the usual judge's key to another provider, nor its own key to the judge's address", () => {
  const gateway = { model: 'gpt-4o', base_url: 'http://127.0.0.1:9/v1' };
  expect(routeOf(withModel(gateway, { model: 'claude-haiku-4-5' })).provider.kind).toBe('openai');
  expect(withModel({ model: 'gpt-4o', api_key_env: 'TEAM_KEY' }, { model: 'claude-haiku-4-5' })).toEqual({
    model: 'claude-haiku-4-5',
  });
});

test('an open model is free only on this machine', () => {
  const kindAt = (base_url) => routeOf({ model: 'deepseek-chat', base_url }).provider.kind;
  expect([kindAt('http://127.0.0.1:9/v1'), kindAt('https://models.example.com/v1')]).toEqual([
    'local',
    'openai_compatible',
  ]);
});
