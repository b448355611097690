import { afterEach, describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { outputSchemaOf } from '../../src/models/providers/output-schema.ts';
import { refusedParams } from '../../src/models/providers/refusals.ts';
import { routeOf } from '../../src/models/routes.ts';
import { modelContestant } from '../../src/runner/arena/contestants.ts';
import { completion } from '../support/model.ts';
import { range } from '../support/project.ts';
import {
  CLOSED_SCHEMA,
  claudeReply,
  geminiReply,
  messages,
  provider,
  refusal,
  responsesReply,
  SCHEMA,
} from './provider.ts';

afterEach(() => vi.unstubAllEnvs());

const NO_MAX_TOKENS =
  "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.";
const NO_TEMPERATURE =
  "Unsupported value: 'temperature' does not support 0 with this model. Only the default (1) value is supported.";

describe('a parameter that the provider refuses', () => {
  test('is renamed or dropped for every call, without using up a retry', async () => {
    const reasoningModel = ({ body }) =>
      'max_tokens' in body ? refusal(NO_MAX_TOKENS) : 'temperature' in body ? refusal(NO_TEMPERATURE) : 'Hi';
    const { ask, bodies, warnings } = await provider(reasoningModel, { retry: { attempts: 1 } }, 'judge-prod');

    const replies = await Promise.all(range(36).map(ask));

    expect(replies).toMatchObject(Array(36).fill({ text: 'Hi', attempts: 1, droppedParams: ['temperature'] }));
    expect(bodies().at(-1).max_completion_tokens).toBe(50);
    // Only the eight calls that were in flight meet the two refusals.
    expect(bodies().length).toBeLessThanOrEqual(36 + 2 * 8);
    expect(warnings).toEqual([expect.stringContaining('does not take temperature')]);
  });

  test.each([
    [NO_MAX_TOKENS, ['max_tokens']],
    [NO_TEMPERATURE, ['temperature']],
    ['`temperature` is deprecated for this model.', ['temperature']],
    ['`temperature` may only be set to 1 when thinking is enabled.', ['temperature']],
    ['`temperature` and `top_p` cannot both be specified for this model.', ['top_p']],
    ["UnsupportedParamsError: azure does not support parameters: ['top_p', 'seed'], for model=o3", ['top_p', 'seed']],
    ['Unrecognized request argument supplied: top_k', ['top_k']],
    ['Invalid JSON payload received. Unknown name "seed": Cannot find field.', ['seed']],
    ["property 'top_k' is unsupported", ['top_k']],
    ["This model doesn't support the stopSequences field.", ['stop']],
    ['Malformed input request: #: extraneous key [top_k] is not permitted', ['top_k']],
    ['max_tokens is too large: 9000. This model supports at most 4096 completion tokens.', []],
    ["Invalid 'temperature': decimal above maximum value. Expected a value <= 2, but got 3 instead.", []],
    ['Images are not supported. The request was {"temperature": 0, "seed": 1}', []],
  ])('%s', (message, names) => {
    const http = { statusCode: 400, responseBody: JSON.stringify({ error: { message } }) };
    expect(refusedParams(http, ['temperature', 'max_tokens', 'top_p', 'top_k', 'seed', 'stop'])).toEqual(names);
  });

  test('ends in an error when the provider goes on refusing', async () => {
    const { ask, bodies } = await provider(() => refusal(`${NO_MAX_TOKENS} ${NO_TEMPERATURE}`));
    await expect(ask()).rejects.toMatchObject({ failure: 'rejected' });
    expect(bodies()).toHaveLength(4);
  });

  test("is the user's to correct when it is not a known one, such as a mistyped name", async () => {
    const { ask } = await provider(() => refusal("Unknown parameter: 'efort'."), { params: { efort: 'low' } });
    await expect(ask()).rejects.toThrow("Unknown parameter: 'efort'");
  });

  test("is recorded with an arena's output, beside the model's reasoning", async () => {
    const settings = { kind: 'anthropic', params: { thinking: { type: 'adaptive' }, temperature: 0.5 } };
    const { models, route } = await provider(() => claudeReply(), settings);
    expect(await modelContestant(models, 'm', route, {}).call({ messages }, {}, {})).toMatchObject({
      output: 'Hi',
      metadata: { reasoning: 'Hmm.', dropped_params: ['temperature'] },
    });
  });

  test('is reported too when the SDK knows to leave it out', async () => {
    const { ask } = await provider(() => 'Hi', { kind: 'openai' }, 'o3');
    expect(await ask()).toMatchObject({ droppedParams: ['temperature'] });
  });
});

describe('params', () => {
  test('a null leaves any parameter out', async () => {
    const { ask, bodies } = await provider(() => 'Hi', { params: { temperature: null, seed: null, user: null } });
    await ask({ seed: 1, maxTokens: null });
    expect(Object.keys(bodies()[0])).toEqual(['model', 'messages']);
  });

  test('top_k is sent, and max_completion_tokens replaces max_tokens', async () => {
    const { ask, bodies } = await provider(() => 'Hi', { params: { top_k: 20, max_completion_tokens: 900 } });
    await ask();
    expect(bodies()[0]).toMatchObject({ top_k: 20, max_completion_tokens: 900 });
    expect(bodies()[0]).not.toHaveProperty('max_tokens');
  });

  test("nested ones are merged with the provider's, and with what the SDK writes", async () => {
    const profile = { id: 'p', kind: 'vllm', params: { a: { b: 1, list: [1] } } };
    const { params } = routeOf({ provider: 'p', model: 'm', params: { a: { c: 2, list: [2] } } }, [profile]);
    expect(params).toEqual({ a: { b: 1, c: 2, list: [2] } });

    const generationConfig = { thinkingConfig: { thinkingBudget: 0 } };
    const { ask, bodies } = await provider(() => geminiReply(), { kind: 'gemini', params: { generationConfig } });
    await ask();
    expect(bodies()[0].generationConfig).toEqual({ ...generationConfig, maxOutputTokens: 50, temperature: 0 });
  });

  test('an embedding request carries no chat parameter', async () => {
    const params = { temperature: 0.2, max_tokens: 9, reasoning_effort: 'low', dimensions: 2 };
    const { embed, bodies } = await provider(() => ({ body: { data: [{ embedding: [1, 0] }] } }), { params });
    await embed(['a']);
    expect(bodies()).toEqual([{ model: 'm', input: ['a'], encoding_format: 'float', dimensions: 2 }]);
  });

  test('Claude thinks with room for its answer, no temperature and no forced tool', async () => {
    const thinking = { type: 'enabled', budget_tokens: 8000 };
    const settings = { kind: 'anthropic', params: { thinking, top_k: 5 } };
    const { ask, bodies } = await provider(() => claudeReply(), settings, 'claude-sonnet-4-20250514');
    expect(await ask({ schema: SCHEMA })).toMatchObject({ text: 'Hi', droppedParams: ['top_k', 'temperature'] });
    expect(bodies()[0]).toMatchObject({ thinking, max_tokens: 8050, output_config: { format: { schema: SCHEMA } } });
    expect(['temperature', 'top_k', 'tool_choice'].filter((key) => key in bodies()[0])).toEqual([]);
  });
});

describe('structured output', () => {
  const enforced = (bodies) => bodies().map((body) => 'response_format' in body);

  test.each([
    ['openai_compatible', () => 'Hi', { response_format: { json_schema: { strict: true, schema: CLOSED_SCHEMA } } }],
    ['openai', () => 'Hi', { response_format: { json_schema: { strict: true, schema: CLOSED_SCHEMA } } }],
    ['anthropic', () => claudeReply(), { output_config: { format: { schema: CLOSED_SCHEMA } } }],
    ['gemini', () => geminiReply(), { generationConfig: { responseSchema: SCHEMA } }],
  ])('is asked of %s', async (kind, reply, body) => {
    const { ask, bodies } = await provider(reply, { kind });
    await ask({ schema: SCHEMA });
    expect(bodies()).toMatchObject([body]);
  });

  test.each([
    refusal("Invalid parameter: 'response_format' of type 'json_schema' is not supported with this model."),
    refusal('This response_format type is unavailable now'),
    refusal('Failed to parse grammar', 500),
    refusal('Bad request'),
  ])('is given up for a server that answers %j', async (refused) => {
    const { ask, bodies } = await provider(({ body }) => (body.response_format ? refused : 'Hi'));
    expect(await ask({ schema: SCHEMA })).toMatchObject({ text: 'Hi', attempts: 1 });
    await ask({ schema: SCHEMA });
    expect(enforced(bodies)).toEqual([true, false, false]);
  });

  test('is not blamed for a refusal while another request gets through with it', async () => {
    const { ask, bodies } = await provider(({ name }) =>
      name ? refusal('Bad request') : { body: completion('Hi'), delayMs: 100 },
    );
    const bad = { schema: SCHEMA, messages: [{ role: 'user', content: 'CASE-bad' }] };
    const outcomes = await Promise.allSettled([ask({ schema: SCHEMA }), ask(bad)]);
    expect(outcomes.map(({ status }) => status)).toEqual(['fulfilled', 'rejected']);
    expect(enforced(bodies)).toEqual([true, true]);
  });

  test('sits out the retry after an unexplained 500, and is asked for again', async () => {
    const { ask, bodies } = await provider((_, nth) => (nth === 1 ? { status: 500 } : 'Hi'));
    await ask({ schema: SCHEMA });
    await ask({ schema: SCHEMA });
    expect(enforced(bodies)).toEqual([true, false, true]);
  });

  test.each([
    [{ structured_output: false }, undefined],
    [{ params: { response_format: { type: 'json_object' } } }, { type: 'json_object' }],
  ])('gives way to the setting %j', async (settings, format) => {
    const { ask, bodies } = await provider(() => 'Hi', settings);
    await ask({ schema: SCHEMA });
    expect(bodies()[0].response_format).toEqual(format);
  });

  test('is strict only without optional keys, and is not asked for a schema that servers would empty', () => {
    const of = (shape) => outputSchemaOf(z.toJSONSchema(z.object(shape), { io: 'input' }));
    expect(of({ list: z.array(z.object({ n: z.int() })) })).toMatchObject({
      strict: true,
      schema: { properties: { list: { items: { additionalProperties: false } } } },
    });
    expect(of({ note: z.string().optional() }).strict).toBe(false);
    expect(of({ scores: z.record(z.string(), z.number()) })).toBeUndefined();
    expect(of({ anything: z.unknown() })).toBeUndefined();
  });
});

describe('the Responses API', () => {
  test('is used for a model that has no other, and stores nothing', async () => {
    const onlyResponses = refusal('This model is only supported in v1/responses and not in v1/chat/completions.', 404);
    const { ask, server } = await provider(
      ({ path }) => (path === '/v1/responses' ? responsesReply() : onlyResponses),
      { kind: 'openai', params: { reasoning_effort: 'high' } },
      'gpt-5-pro',
    );
    expect(await ask({ schema: SCHEMA })).toMatchObject({ text: 'Hi', usage: { inputTokens: 1000 } });
    await ask();
    expect(server.requests.map(({ path }) => path)).toEqual(['/v1/chat/completions', '/v1/responses', '/v1/responses']);
    expect(server.requests[1].body).toMatchObject({
      store: false,
      max_output_tokens: 50,
      reasoning: { effort: 'high' },
      text: { format: { schema: CLOSED_SCHEMA } },
    });
  });

  test('can be chosen for any compatible server', async () => {
    const { ask, server } = await provider(() => responsesReply(), { api: 'responses' });
    await ask();
    expect(server.requests).toMatchObject([{ path: '/v1/responses' }]);
  });
});

describe('a text that is too long to embed', () => {
  const texts = ['word '.repeat(900)];
  const counting = (tokens) => () => ({ body: { data: [{ embedding: [1, 0] }], usage: { prompt_tokens: tokens } } });

  test("is not sent again after llama.cpp's 500", async () => {
    const message = 'input (902 tokens) is too large to process. increase the physical batch size';
    const { embed, server } = await provider(() => refusal(message, 500));
    await expect(embed(texts)).rejects.toThrow('too long');
    expect(server.requests).toHaveLength(1);
  });

  test('is caught by its count of tokens if the server cuts it', async () => {
    const { embed } = await provider(counting(512));
    await expect(embed(texts)).rejects.toThrow('it read 512 tokens of 900 words');
  });

  test.each([0, 1, 902])('is not suspected from a count of %i', async (tokens) => {
    const { embed } = await provider(counting(tokens));
    expect(await embed(texts)).toMatchObject({ vectors: [[1, 0]] });
  });
});

describe('Ollama', () => {
  const native = (more) => ({
    body: { message: { content: 'Hi' }, done: true, done_reason: 'stop', prompt_eval_count: 2048, ...more },
  });
  const compatible = { body: { ...completion('From half a prompt'), system_fingerprint: 'fp_ollama' } };
  const long = { messages: [{ role: 'user', content: 'word '.repeat(5000) }] };
  const paths = (server) => server.requests.map(({ path }) => path);

  test('is told not to cut prompts, and takes a context length and a schema', async () => {
    const params = { num_ctx: 8192, top_k: 5, keep_alive: '1h', reasoning_effort: 'none' };
    const { ask, server } = await provider(() => native(), { kind: 'ollama', params });
    expect(await ask({ schema: SCHEMA })).toMatchObject({ text: 'Hi', costUsd: 0 });
    expect(server.requests).toMatchObject([
      {
        path: '/api/chat',
        body: {
          ...{ truncate: false, shift: false, stream: false, keep_alive: '1h', think: false, format: CLOSED_SCHEMA },
          options: { num_ctx: 8192, top_k: 5, num_predict: 50, temperature: 0 },
        },
      },
    ]);
  });

  test.each([400, 500])('refuses a long prompt with %i, which is not retried and names the remedy', async (status) => {
    const body = { error: 'the input length exceeds the context length' };
    const { ask, embed, bodies } = await provider(() => ({ status, body }), { kind: 'ollama' });
    await expect(ask({ ...long, schema: SCHEMA })).rejects.toThrow(/too long.*num_ctx/);
    await expect(embed(['long'])).rejects.toThrow('too long');
    expect(bodies()).toMatchObject([{ truncate: false }, { truncate: false, input: ['long'] }]);
  });

  test('is recognised behind another kind, and its first answer is not used', async () => {
    const { ask, server } = await provider(({ path }) => (path === '/api/chat' ? native() : compatible));
    expect(await ask()).toMatchObject({ text: 'Hi' });
    await ask();
    expect(paths(server)).toEqual(['/v1/chat/completions', '/api/chat', '/api/chat']);
  });

  test('is caught by its count of tokens if it cuts the prompt all the same', async () => {
    const { ask } = await provider(() => native(), { kind: 'ollama' });
    await expect(ask(long)).rejects.toThrow('it read 2048 tokens of at least 5000');
  });

  test('still answers behind a proxy that has only /v1, but a missing model is a missing model', async () => {
    const proxied = await provider(({ path }) => (path === '/api/chat' ? { status: 404 } : compatible), {
      kind: 'ollama',
    });
    await proxied.ask();
    await expect(proxied.ask(long)).rejects.toThrow('cut the prompt short');
    expect(paths(proxied.server)).toEqual(['/api/chat', '/v1/chat/completions', '/v1/chat/completions']);

    const missing = await provider(() => ({ status: 404, body: { error: "model 'm' not found" } }), { kind: 'ollama' });
    await expect(missing.ask()).rejects.toMatchObject({ failure: 'setup' });
    expect(paths(missing.server)).toEqual(['/api/chat']);
  });
});
