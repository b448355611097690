import { readFileSync } from 'node:fs';
import { afterEach, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { contentHash } from '../../src/base/content-hash.ts';
import { packagePath } from '../../src/base/package.ts';
import { Halt } from '../../src/models/failures.ts';
import { chooseJudgeModels, recordOf } from '../../src/models/judging/judge-models.ts';
import { SampleQuestions } from '../../src/models/judging/sample-questions.ts';
import { JudgingSession } from '../../src/models/judging/session.ts';
import { Models } from '../../src/models/models.ts';
import { jsonSchemaOf } from '../../src/plugin-host/thread/config.ts';
import { completion } from '../support/model.ts';
import { range } from '../support/project.ts';
import { provider, refusal } from './provider.ts';

afterEach(() => vi.unstubAllEnvs());

// The question of the evaluator "judged" in test/releases/keep.ts.
const schema = jsonSchemaOf(z.object({ score: z.number() }));
const question = { type: 'judge', id: 0, instructions: 'Grade.', data: { output: 'yes' }, schema };

function judging(settings, options) {
  const models = new Models(settings);
  const judgeModels = chooseJudgeModels(models, ['judge'], {});
  const session = new JudgingSession(models, judgeModels, options);
  async function ask() {
    const questions = new SampleQuestions(session, 1);
    return questions.answer(question).finally(() => questions.close());
  }
  return { ask, record: recordOf(models, judgeModels, { version: '1', config: {} }) };
}

async function judgeOn(reply, judge = {}) {
  const { models, bodies } = await provider(reply);
  return { bodies, ...judging({ ...models.settings, judge: { provider: 'p', model: 'm', ...judge } }) };
}

test.each([true, false])(
  'with structured_output %s, a judge keeps the prompt version and the cached verdict that 0.1.0 stored',
  async (structured_output) => {
    const rows = readFileSync(packagePath('test/releases/0.1.0/rows.sql'), 'utf8');
    const [, key, response] = /"model_response".*\n\s*\('1', '(\w+)', '([^']+)'/.exec(rows);
    const [, promptVersion] = /'lab\/judge-1', NULL, '(1\+\w+)'/.exec(rows);
    const [origin] = /http:\/\/127\.0\.0\.1:\d+/.exec(rows);
    const { ask, record } = judging(
      {
        providers: [{ id: 'lab', kind: 'openai_compatible', base_url: `${origin}/v1` }],
        judge: { provider: 'lab', model: 'judge-1', structured_output },
      },
      {
        cache: { get: async (asked) => (asked === key ? response : undefined) },
        budget: { add() {}, check: () => Promise.reject(new Error('The verdict was not found in the cache.')) },
      },
    );

    expect(record).toMatchObject({ judgeModel: 'lab/judge-1', promptVersion });
    expect(await ask()).toEqual({ score: 0.5 });
  },
);

test('merging nested params leaves the prompt version as 0.1.0 computed it', () => {
  const providers = [{ id: 'lab', kind: 'vllm', params: { options: { a: 1 } } }];
  const judge = { provider: 'lab', model: 'm', params: { options: { b: 2 } } };
  const released = `1+${contentHash([{}, null, null, { options: { b: 2 } }]).slice(0, 8)}`;
  expect(judging({ providers, judge }).record.promptVersion).toBe(released);
});

test('a judge whose enforced reply is blank is asked again without the schema', async () => {
  const { ask, bodies } = await judgeOn(({ body }) => (body.response_format ? ' ' : { score: 1 }));
  expect(await ask()).toEqual({ score: 1 });
  expect(bodies().map((body) => 'response_format' in body)).toEqual([true, false]);
});

test('a judge can go without its temperature, its limit and its schema', async () => {
  const { ask, bodies } = await judgeOn(() => ({ score: 1 }), {
    temperature: null,
    max_tokens: null,
    structured_output: false,
  });
  await ask();
  expect(Object.keys(bodies()[0])).toEqual(['model', 'messages']);
});

test('a judge that never gives a usable verdict halts the run', async () => {
  const { ask, bodies } = await judgeOn(() => ({ body: completion('I would rather not.') }));
  const errors = [];
  for (const _ of range(60)) errors.push(await ask().catch((error) => error));
  expect(errors.findIndex((error) => error instanceof Halt)).toBe(50);
  expect(errors.at(-1).message).toContain('no usable verdict in 50 questions');
  expect(bodies()).toHaveLength(100);
});

test('a run whose calls are all refused alike halts, and makes no more', async () => {
  const { ask, bodies } = await judgeOn(() => refusal("Unknown parameter: 'efort'."), { structured_output: false });
  const errors = [];
  for (const _ of range(36)) errors.push(await ask().catch((error) => error));
  expect(errors.findIndex((error) => error instanceof Halt)).toBe(9);
  expect(errors.at(-1).message).toMatch(/refused alike.*efort/);
  expect(bodies()).toHaveLength(10);
});
