import { expect, test } from 'vitest';
import { SampleQuestions } from '../../src/models/judging/sample-questions.ts';
import { JudgingSession } from '../../src/models/judging/session.ts';
import { fewestTokensIn } from '../../src/models/providers/cut-prompts.ts';
import { completion } from '../support/model.ts';
import { provider, refusal, SCHEMA } from './provider.ts';

const transcript = JSON.stringify(Array(1_000).fill({ flight: 'HAT136', seats: 12 }));

/** Gives a function that asks one run's judge about another sample. */
async function judge(reply, settings) {
  const { models, route, bodies } = await provider(reply, settings);
  const session = new JudgingSession(models, { judge: route });
  const question = { type: 'judge', id: 0, instructions: 'Grade.', data: { goal: 'Fly', transcript }, schema: SCHEMA };
  return { bodies, ask: () => new SampleQuestions(session, 1).answer(question) };
}

const TOO_LONG = {
  failure: 'rejected',
  message: expect.stringMatching(/too long for the judge.*transcript, with 31,001 characters/),
};
const answered = (prompt_tokens, more = {}, finish = 'stop') => ({
  body: completion('{"score": 1}', { finish, usage: { prompt_tokens, completion_tokens: 20, ...more } }),
});

test.each([
  [
    400,
    'Your messages resulted in 9000 tokens (including 75 in the response_format schemas). The maximum context length is 8192.',
  ],
  [400, 'input length and `max_tokens` exceed context limit: 199000 + 4096 > 200000'],
  [400, "This model's maximum prompt length is 131072 but the request contains 537812 tokens."],
  [400, 'Please reduce the length of the messages or completion.'],
  [400, 'Your request exceeded model token limit: 262144'],
  [400, 'Range of input length should be [1, 30720]'],
  [422, 'Input validation error: `inputs` tokens + `max_new_tokens` must be <= 4096.'],
  [413, 'Payload Too Large'],
  [502, 'Upstream error: prompt is too long: 210000 tokens > 200000 maximum'],
])('%i %s costs its sample one call, and halts nothing', async (status, message) => {
  const { ask, bodies } = await judge(() => refusal(message, status));
  for (let sample = 0; sample < 11; sample++) await expect(ask()).rejects.toMatchObject(TOO_LONG);
  expect(bodies()).toHaveLength(11);
});

test("a rate limit in a long prompt's words is still retried", async () => {
  const { ask, bodies } = await judge(() => refusal('Too many tokens, please wait before trying again.', 503));
  await expect(ask()).rejects.toMatchObject({ failure: 'unavailable' });
  expect(bodies().length).toBeGreaterThan(1);
});

test.each(['llamacpp', 'openai_compatible', 'openai'])(
  'a %s server that cuts JSON without spaces is caught',
  async (kind) => {
    await expect((await judge(() => answered(4_096), { kind })).ask()).rejects.toMatchObject(TOO_LONG);
  },
);

test.each([
  ['a whole prompt', answered(14_000)],
  ['a count that leaves out cached tokens', answered(2_000, { prompt_tokens_details: { cached_tokens: 12_000 } })],
  ['a count that no context could explain', answered(50)],
])('%s is no cut', async (_, reply) => {
  expect(await (await judge(() => reply)).ask()).toEqual({ score: 1 });
});

test('a prompt that leaves no room for the verdict is not asked again, while a reply that runs on is', async () => {
  const full = await judge(() => answered(16_364, {}, 'length'));
  await expect(full.ask()).rejects.toMatchObject(TOO_LONG);
  expect(full.bodies()).toHaveLength(1);

  const wordy = await judge(() => answered(12_288, { completion_tokens: 4_096 }, 'length'));
  await expect(wordy.ask()).rejects.toThrow('It was asked twice');
});

test('text without spaces has a floor of tokens too', () => {
  expect(fewestTokensIn('退款已经办好了吗'.repeat(100))).toBe(180);
});

test.each([
  [{}, [{ id: 'context-compression', enabled: false }]],
  [{ plugins: [{ id: 'web' }] }, [{ id: 'web' }, { id: 'context-compression', enabled: false }]],
  [{ plugins: [{ id: 'context-compression' }] }, [{ id: 'context-compression' }]],
  [{ transforms: ['middle-out'] }, undefined],
])('OpenRouter is told not to compress a prompt, unless the params %j decide that', async (params, plugins) => {
  const { ask, bodies } = await provider(() => 'Hi', { kind: 'openrouter', params });
  await ask();
  expect(bodies()[0].plugins).toEqual(plugins);
});
