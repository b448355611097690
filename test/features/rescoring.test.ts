import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { connect } from '../../src/sdk/index.ts';
import { folderWith } from '../support/files.ts';
import { startModel } from '../support/model.ts';
import { range, testWith } from '../support/project.ts';

const model = await startModel();
const folder = folderWith({
  'evalgraph.yaml': `
providers: [{ id: lab, kind: openai_compatible, base_url: "${model.url}", retry: { attempts: 1 } }]
judge: { provider: lab, model: judge-1 }
plugins: [plugins]`,
  'plugins/all.js': `
    import { z } from 'evalgraph/plugin';
    const plugin = (kind, config, rest) => ({ kind, version: '1', description: 'For a test.', config: z.object(config), ...rest });
    export default [
      plugin('reaches', { bar: z.number(), skip: z.number().default(0) }, {
        evaluate: ({ input, output }, { config }) => (input < config.skip ? { skip: 'Not this one.' } : output >= config.bar) }),
      plugin('asks', { rubric: z.string() }, { uses: ['judge'],
        evaluate: ({ input }, { config, judge }) => judge({ instructions: config.rubric, data: { input }, schema: z.object({ score: z.number() }) }) }),
      plugin('passes', { times: z.number().default(1) }, {
        evaluateRun: (items, { config }) => config.times * items.filter(({ results }) => results.good.passed).length }),
    ];`,
});
const test = testWith({ configFile: join(folder, 'evalgraph.yaml'), apiKey: 'the-operators-key' }).extend({
  async client({ api, project }, use) {
    const client = await connect({ url: api.url, apiKey: 'the-operators-key', project: project.slug, quiet: true });
    await use(client);
    await client.close();
  },
  /** Runs an application whose every output is `output`. */
  run: ({ client }, use) =>
    use((name, output, evaluators, options = {}) => {
      const data = range(20).map((at) => ({ key: `c${at}`, input: at }));
      return client.runExperiment({
        name,
        data,
        task: () => output,
        evaluators,
        git: false,
        tracing: false,
        ...options,
      });
    }),
});

const good = (bar, more = '') => `good=reaches:bar=${bar}${more}`;
const AGAINST_MAIN = { baseline: 'main' };
const NO_FEWER = { baseline: 'main', policy: { experiment_metrics: { passes: { max_decrease: 0 } } } };
const rescoredOf = ({ check }) => check.rescored.map(({ experiment, metric }) => `${experiment.name} ${metric}`);
const scoringsOf = async (api, { id }) => (await api.node(id, 'scorings { totalCount }')).scorings.totalCount;

test('a baseline with another config is scored again, and every report says so', async ({ run }) => {
  await run('main', 5, [good(9)]);
  const result = await run('next', 5, [good(1)], AGAINST_MAIN);

  expect(result.passed).toBe(true);
  expect(result.comparison.metrics).toMatchObject([{ status: 'UNCHANGED', baselineMean: 1, candidateMean: 1 }]);
  expect(result.check.rescored).toMatchObject([{ metric: 'good', reason: 'it differs in config.bar (9 against 1)' }]);
  for (const report of [result.toString(), result.toMarkdown()]) expect(report).toMatch(/were\s+scored\s+again/);
});

test('a regression that only the new config can see fails the gate', async ({ run }) => {
  await run('main', 5, [good(9)]);
  const { passed, comparison } = await run('next', 2, [good(3)], AGAINST_MAIN);

  expect(passed).toBe(false);
  expect(comparison.metrics).toMatchObject([{ status: 'REGRESSION', delta: -1 }]);
});

test("one branch's evaluator changes nothing that the baseline is judged by elsewhere", async ({
  api,
  client,
  run,
}) => {
  const main = await run('main', 5, [good(9), 'passes'], { policy: 'good: {min: 0}', record: true });
  const state = () =>
    api.node(
      main.id,
      'status runs { id } experimentMetrics { name value } releaseDecisions { nodes { passed checks { reason } } }',
    );
  const before = await state();

  const loose = await run('loose', 5, [good(1), 'passes'], AGAINST_MAIN);
  const usual = await run('usual', 5, [good(9), 'passes'], AGAINST_MAIN);
  const again = await run('loose', 5, [good(1), 'passes'], AGAINST_MAIN);

  expect([loose, usual, again].map(rescoredOf)).toEqual([['main good', 'main passes'], [], []]);
  expect([loose, usual, again].map(({ comparison }) => comparison.experimentMetrics[0].baseline)).toEqual([20, 0, 20]);
  expect(again.check.notes.join()).toContain('config.bar (9 against 1)');
  expect(await state()).toEqual(before);
  expect((await client.check('main', { policy: 'good: {min: 0.5}' })).passed).toBe(false);
});

test('pipelines that check at once share the work, and each records its decision', async ({ api, client, run }) => {
  const main = await run('main', 5, [good(1), 'passes']);
  const bars = { a: 2, b: 2, c: 3 };
  for (const [name, bar] of Object.entries(bars)) await run(name, 5, [good(bar), 'passes']);

  const checks = await Promise.all(Object.keys(bars).map((name) => client.check(name, { ...NO_FEWER, record: true })));

  expect(checks.map(({ passed }) => passed)).toEqual([true, true, true]);
  expect(await scoringsOf(api, main)).toBe(3);
});

test('an evaluator that comes to skip everything does not leave the gate', async ({ run }) => {
  await run('main', 5, [good(3), 'other=reaches:bar=0']);
  const { passed, check } = await run('next', 1, [good(3, ',skip=20'), 'other=reaches:bar=0'], AGAINST_MAIN);

  expect(passed).toBe(false);
  expect(check.checks.map(({ reason }) => reason).join()).toContain('skips all 20 outputs');
});

test('another kind of evaluator under the same name is not taken for an upgrade', async ({ run }) => {
  await run('main', 5, [good(1)]);
  const result = await run('next', 5, ['good=regex:pattern=.'], AGAINST_MAIN);

  expect([result.passed, rescoredOf(result)]).toEqual([false, []]);
  expect(result.check.notes.join()).toContain('another kind of evaluator');
});

test('a caller who may only read is told what to do, and can check once that is done', async ({
  api,
  project,
  client,
  run,
}) => {
  await run('main', 5, [good(1), 'passes']);
  const next = await run('next', 5, [good(2), 'passes']);
  const { secret } = await api.mutate('createApiKey', { name: 'reader', scopes: ['READ'] }, '{ secret }');
  const reader = await connect({ url: api.url, apiKey: secret, project: project.slug, quiet: true });

  for (const choice of [AGAINST_MAIN, NO_FEWER]) {
    const { check } = await reader.check('next', choice);
    expect(check.checks).toMatchObject([
      { status: 'UNAVAILABLE', reason: expect.stringContaining('a key that may write') },
    ]);
  }
  await expect(api.as(secret).mutate('rescore', { experimentId: next.id }, '{ __typename }')).rejects.toMatchObject({
    code: 'FORBIDDEN',
  });

  await client.check('next', AGAINST_MAIN);
  expect((await reader.check('next', NO_FEWER)).passed).toBe(true);
  await reader.close();
});

describe('a run evaluator', () => {
  test('is computed again from the new results, so its old figure cannot hide a drop', async ({ run }) => {
    await run('main', 5, [good(9), 'passes']);
    const { check } = await run('next', 2, [good(3), 'passes'], NO_FEWER);

    expect(check.checks).toMatchObject([{ status: 'FAILED', actual: 20 }]);
  });

  test('is computed again when only its own config differs', async ({ run }) => {
    await run('main', 5, [good(1), 'passes:times=2']);
    const result = await run('next', 5, [good(1), { kind: 'passes', config: { times: 1 } }], NO_FEWER);

    expect([result.passed, rescoredOf(result)]).toEqual([true, ['main passes']]);
  });
});

describe('a judge', () => {
  const judged = (rubric) => [`good=asks:rubric=${rubric}`];

  test('scores the baseline again only when asked to', async ({ client, run }) => {
    model.reply = () => ({ score: 1 });
    await run('main', 5, judged('Old'));
    await run('next', 5, judged('New'), { bypassCache: true });
    const asked = model.requests.length;

    const refused = await client.check('next', { ...AGAINST_MAIN, bypassCache: true });
    expect(refused.check.checks[0].reason).toContain('--rescore-judges');
    expect([refused.passed, model.requests.length]).toEqual([false, asked]);

    const allowed = await client.check('next', { ...AGAINST_MAIN, bypassCache: true, rescoreJudges: true });
    expect([allowed.passed, model.requests.length]).toEqual([true, asked + 20]);
  });

  test('whose errors block the gate is asked again for those alone', async ({ client, run }) => {
    model.reply = () => ({ score: 1 });
    await run('main', 5, judged('Old'));
    await run('next', 5, judged('New'));
    const choice = { ...AGAINST_MAIN, bypassCache: true, rescoreJudges: true };

    model.reply = ({ body }) => (JSON.stringify(body.messages).includes('\\n17\\n') ? 'No verdict.' : { score: 1 });
    const first = await client.check('next', choice);
    expect(first.passed).toBe(false);
    expect(first.check.notes.join()).toContain('left 1 error');

    model.reply = () => ({ score: 1 });
    const asked = model.requests.length;
    expect([(await client.check('next', choice)).passed, model.requests.length]).toEqual([true, asked + 1]);
  });

  test('that gives the baseline nothing but errors does not leave the gate', async ({ client, run }) => {
    model.reply = () => ({ score: 1 });
    await run('main', 5, [...judged('Old'), 'other=reaches:bar=0']);
    await run('next', 5, [...judged('New'), 'other=reaches:bar=0']);
    const choice = { ...AGAINST_MAIN, bypassCache: true, rescoreJudges: true };

    model.reply = () => 'No verdict.';
    expect((await client.check('next', choice)).passed).toBe(false);
    model.reply = () => ({ score: 1 });
    expect((await client.check('next', choice)).passed).toBe(true);
  });

  test('that cannot be reached is no verdict, and the baseline keeps its status', async ({ api, client, run }) => {
    model.reply = () => ({ score: 1 });
    const main = await run('main', 5, judged('Old'));
    await run('next', 5, judged('New'));

    model.reply = () => ({ status: 401 });
    const check = client.check('next', { ...AGAINST_MAIN, bypassCache: true, rescoreJudges: true });
    await expect(check).rejects.toMatchObject({ code: 'SCORING_FAILED' });
    expect(await api.node(main.id, 'status')).toEqual({ status: 'COMPLETED' });
  });
});

describe('a local evaluator', () => {
  const local = (bar) => ({ name: 'good', version: String(bar), evaluate: ({ output }) => output >= bar });
  const passes = (items) => items.filter(({ results }) => results.good.passed).length;

  test('scores the baseline in the program, and so does a local run evaluator', async ({ client, run }) => {
    await run('main', 5, [local(9)], { runEvaluators: [passes] });
    const options = { ...NO_FEWER, runEvaluators: [passes] };

    const worse = await run('worse', 2, [local(3)], options);
    expect(rescoredOf(worse)).toEqual(['main good']);
    expect(worse.comparison.metrics).toMatchObject([{ status: 'REGRESSION' }]);
    expect(worse.check.checks).toMatchObject([{ status: 'FAILED', actual: 20 }]);

    expect((await run('usual', 9, [local(9)], options)).check.checks).toMatchObject([
      { status: 'PASSED', actual: -20 },
    ]);
    expect(await client.experiment('main')).toMatchObject({
      metrics: { good: { mean: 0 } },
      experimentMetrics: { passes: 0 },
    });
  });

  test("leaves a figure unavailable until its program has computed the baseline's again", async ({ client, run }) => {
    await run('main', 5, [good(9)], { runEvaluators: [passes] });
    await run('next', 2, [good(3)], { runEvaluators: [passes] });

    const { check } = await client.check('next', NO_FEWER);
    expect(check.checks).toMatchObject([{ status: 'UNAVAILABLE', reason: expect.stringContaining('runExperiment') }]);
  });

  test("comes before the server's run evaluator that reads it", async ({ run }) => {
    await run('main', 5, [local(9), 'passes']);
    const result = await run('next', 2, [local(3), 'passes'], NO_FEWER);

    expect(rescoredOf(result)).toEqual(['main good', 'main passes']);
    expect(result.check.checks).toMatchObject([{ status: 'FAILED', actual: 20 }]);
  });

  test('that stopped half-way is not compared, and the next run finishes it', async ({ api, client, run }) => {
    const main = await run('main', 5, [local(9)]);
    await run('next', 5, [local(3)]);
    const results = [{ itemKey: 'c0', passed: true }];
    await api.mutate('recordResults', {
      experimentId: main.id,
      name: 'good',
      version: '3',
      forComparison: true,
      results,
    });

    const { check } = await client.check('next', { ...AGAINST_MAIN, policy: 'regression: {}\nmin_coverage: 0.01' });
    expect(check.checks).toMatchObject([{ status: 'UNAVAILABLE', reason: expect.stringContaining('runExperiment') }]);
    expect((await run('next', 5, [local(3)], AGAINST_MAIN)).comparison.metrics).toMatchObject([{ pairs: 20 }]);
  });
});
