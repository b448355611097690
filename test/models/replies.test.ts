import { afterEach, describe, expect, test, vi } from 'vitest';
import { httpError } from '../../src/models/failures.ts';
import { Outage } from '../../src/models/outage.ts';
import { completion } from '../support/model.ts';
import { range } from '../support/project.ts';
import { geminiReply, messages, provider, responsesReply } from './provider.ts';

afterEach(() => vi.unstubAllEnvs());

describe('a reply with the status 200', () => {
  const half = (finish, more) => {
    const body = completion('The moderation answer is', { finish });
    Object.assign(body.choices[0], more);
    return { body };
  };

  test.each([
    ['finish_reason error', {}, half('error'), 'unavailable', 'ended with "error"'],
    ["the same in OpenAI's protocol", { kind: 'openai' }, half('error'), 'unavailable', 'ended with "error"'],
    ['an abort', {}, half('abort'), 'unavailable', 'abort'],
    ['an error in its choice', {}, half(null, { error: { code: 502, message: 'Lost' } }), 'unavailable', 'Lost'],
    ['a refusal in its choice', {}, half('error', { error: { code: 400, message: 'No' } }), 'rejected', 'No'],
    ['only an error', {}, { body: { error: { code: 402, message: 'Pay' } } }, 'setup', 'no credit'],
    ['nothing in it', {}, { body: completion(null, { finish: null }) }, 'unavailable', 'neither text'],
    ["Gemini's OTHER", { kind: 'gemini' }, geminiReply('OTHER'), 'unavailable', 'OTHER'],
    [
      'a failed response',
      { api: 'responses' },
      responsesReply({ status: 'failed', error: { code: 'server_error', message: 'Oops' } }),
      'unavailable',
      'Oops',
    ],
  ])('and %s is a failed call', async (_, settings, reply, failure, words) => {
    const { ask } = await provider(() => reply, settings);
    await expect(ask()).rejects.toMatchObject({ failure, message: expect.stringContaining(words) });
  });

  test.each([
    ['eos', 'stop'],
    [null, 'stop'],
    ['model_length', 'length'],
  ])('and the finish reason %s is an answer', async (raw, finish) => {
    const { ask } = await provider(() => ({ body: { ...completion('Hi', { finish: raw }), error: null } }));
    expect(await ask()).toMatchObject({ text: 'Hi', finish });
  });
});

const errorOf = (statusCode, message) =>
  httpError('It', Object.assign(new Error(message), { statusCode, responseBody: JSON.stringify({ message }) }), []);

test.each([
  [429, 'Request too large for gpt-4o on tokens per min (TPM): Limit 30000, Requested 342389.', 'rejected'],
  [429, 'Rate limit reached for gpt-4o on requests per day (RPD): Limit 200, Used 200', 'setup'],
  [429, 'quotaId: GenerateRequestsPerDayPerProjectPerModel-FreeTier', 'setup'],
  [429, 'Rate limit exceeded: free-models-per-day', 'setup'],
  [429, 'quotaId: GenerateContentInputTokensPerModelPerMinute-FreeTier', 'unavailable'],
  [429, 'Too many tokens, please wait before trying again.', 'unavailable'],
  [400, 'acme/x is not a valid model ID', 'setup'],
  [400, 'The provided model identifier is invalid.', 'setup'],
  [400, 'Invocation of model ID x with on-demand throughput isn’t supported.', 'setup'],
  [400, 'Invalid model output', 'rejected'],
])('%i %s', (status, message, failure) => {
  expect(errorOf(status, message).failure).toBe(failure);
});

describe('calls that are all refused alike', () => {
  const stopsAt = (messageOf, outage = new Outage()) =>
    range(40).findIndex((at) => outage.failed(errorOf(400, messageOf(at)))) + 1;

  test('stop at the tenth, whatever their request ids', () => {
    expect(stopsAt((at) => `Bad setting (request req_a${at}f)`)).toBe(10);
  });

  test('go on if their prompts are the cause, or the settings have worked', () => {
    expect(stopsAt(() => "This model's maximum context length is 8192 tokens.")).toBe(0);
    expect(stopsAt(() => 'The prompt triggered the content management policy.')).toBe(0);
    for (const evidence of ['succeeded', 'foundInCache']) {
      const outage = new Outage();
      outage[evidence]();
      expect(stopsAt(() => 'Bad request', outage)).toBe(0);
    }
  });
});

describe('a cost that the provider reports', () => {
  const reply = (more, headers) => () => ({
    headers,
    body: completion('Hi', { usage: { prompt_tokens: 1000, completion_tokens: 100, ...more } }),
  });

  test.each([
    [{ cost: 0.5 }, {}, 0.5],
    [{ cost: 0 }, {}, 0],
    [{ cost: 0.5, is_byok: false, cost_details: { upstream_inference_cost: 0.5 } }, {}, 0.5],
    [{ cost: 0.25, is_byok: true, cost_details: { upstream_inference_cost: 5 } }, {}, 5.25],
    [{}, { 'x-litellm-response-cost': '2.5e-05' }, 0.000025],
    [{}, { 'x-litellm-response-cost': '0.0' }, null],
  ])('%j %j', async (usage, headers, costUsd) => {
    const { ask } = await provider(reply(usage, headers));
    expect((await ask()).costUsd).toBe(costUsd);
  });

  test("gives way to the operator's card", async () => {
    const { models, route } = await provider(reply({ cost: 0.5 }));
    const priced = models.withCards({ m: { input_usd_per_mtok: 1, output_usd_per_mtok: 0 } });
    expect((await priced.chat(route, { messages })).costUsd).toBe(0.001);
  });
});
