import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect } from 'vitest';
import { commandFor } from '../support/cli.ts';
import { folderWith } from '../support/files.ts';
import { startModel } from '../support/model.ts';
import { range, testWith } from '../support/project.ts';

const model = await startModel();
/** Each call costs a cent. */
const card = { input: 10, output: 0 };
const settings = {
  providers: [{ id: 'lab', kind: 'openai_compatible', base_url: model.url, retry: { attempts: 1 } }],
  judge: { provider: 'lab', model: 'judge' },
  pricing: { models: { judge: card, a: card } },
};
const test = testWith({ configFile: join(folderWith({ 'c.yaml': JSON.stringify(settings) }), 'c.yaml') });
const fine = { reason: 'Fine.', passed: true, score: 0.6 };
const judgeCalls = () => model.requests.filter(({ body }) => body.model === 'judge').length;
const answerOrJudge = ({ body }) => (body.model === 'judge' ? fine : 'yes');
const cases = (count, fields = {}) =>
  range(count).map((at) => ({ key: `t${at}`, input: `CASE-t${at}`, expectedOutput: 'yes', ...fields }));

async function ended(api, id) {
  for await (const _ of api.subscribe(`subscription { arenaProgress(id: "${id}") { status } }`));
  const fields = 'usage { calls judgeCostUsd } ranking { rankedCases standings { accuracy unscored } }';
  return api.node(id, `id status stopReason ${fields} entries { experiment { id } }`);
}
const serverArena = async (project, datasetId, input = {}) =>
  ended(
    project.api,
    (
      await project.api.mutate('startArena', {
        datasetId,
        name: 'a',
        models: [{ model: 'a', provider: 'lab' }],
        ...input,
      })
    ).id,
  );

test('each item is scored by the kind that it names, with its own params', async ({ project }) => {
  Object.assign(model, { requests: [], reply: () => fine });
  const typed = {
    near: ['numeric', { tolerance: 0.5 }, 'It is 3.2.', 3],
    pattern: ['regex', { pattern: '^it', case_sensitive: false }, 'It is.'],
    strict: ['llm_judge', { threshold: 0.8 }, 'So.'],
    byDefault: [undefined, undefined, 'Paris', 'Paris'],
    blank: ['', undefined, 'Paris', 'Paris'],
    padded: ['numeric ', undefined, '3', 3],
    mistyped: ['numerik', undefined, '3', 3],
    misconfigured: ['numeric', { tolerence: 1 }, '3', 3],
    nested: ['by_eval_type', undefined, '3', 3],
  };
  const entries = Object.entries(typed);
  const items = entries.map(([key, [evalType, params, , expectedOutput]]) => ({
    ...{ key, input: key, evalType, expectedOutput },
    metadata: params && { params },
  }));
  const outputs = entries.map(([itemKey, [, , output]]) => ({ itemKey, output }));
  const experiment = await project.experiment(await project.dataset(items), outputs);
  const config = { default: 'exact_match', options: { llm_judge: { rubric: 'Good?' } } };
  const { mixed } = await project.score(experiment, [await project.evaluator('mixed', 'by_eval_type', config)]);

  expect(await project.results(mixed.id, 'status score passed explanation metadata')).toMatchObject({
    near: { score: 1, metadata: { eval_type: 'numeric' } },
    pattern: { score: 1 },
    strict: { score: 0.6, passed: false, metadata: { model: 'lab/judge' } },
    byDefault: { score: 1, metadata: { eval_type: 'exact_match' } },
    blank: { score: 1, metadata: { eval_type: 'exact_match' } },
    padded: { score: 1, metadata: { eval_type: 'numeric' } },
    mistyped: { status: 'ERROR', explanation: expect.stringContaining('Did you mean "numeric"') },
    misconfigured: { status: 'ERROR', explanation: expect.stringContaining('tolerence') },
    nested: { status: 'ERROR' },
  });
  const { bare } = await project.score(experiment, [await project.evaluator('bare', 'by_eval_type')]);
  expect((await project.results(bare.id)).byDefault.status).toBe('SKIPPED');
});

test('two runs differ only by the options of kinds that their items name', async ({ project }) => {
  const dataset = await project.dataset(cases(6, { evalType: 'contains' }));
  async function scoredWith(options) {
    const experiment = await project.experiment(
      dataset,
      range(6).map((at) => ({ itemKey: `t${at}`, output: 'yes' })),
    );
    await project.score(experiment, [await project.evaluator('mixed', 'by_eval_type', { options })]);
    return experiment;
  }
  const baseline = await scoredWith({});
  const statusOf = async (options) => (await project.compare(await scoredWith(options), baseline)).mixed.status;
  expect(await statusOf({ numeric: { abs_tol: 1 } })).toBe('UNCHANGED');
  expect(await statusOf({ contains: { mode: 'any' } })).toBe('CONFIG_MISMATCH');
});

describe('an arena on the server', () => {
  test('shares its budget with its judge, keeps pace with it, and resumes without paying twice', async ({
    api,
    project,
  }) => {
    Object.assign(model, { requests: [], reply: answerOrJudge });
    const input = { scorer: 'llm_judge', concurrency: 1, budgets: { maxRunUsd: 0.095 } };
    const stopped = await serverArena(project, await project.dataset(cases(12)), input);
    expect(stopped).toMatchObject({
      status: 'STOPPED',
      stopReason: expect.stringContaining('over its budget of $0.095'),
    });
    expect(model.requests.length).toBeLessThanOrEqual(13);
    expect(stopped.ranking.rankedCases).toBeGreaterThanOrEqual(3);

    await api.mutate('resumeArena', { id: stopped.id, budgets: {} });
    expect(await ended(api, stopped.id)).toMatchObject({ status: 'COMPLETED', usage: { calls: 12 } });
    expect([judgeCalls(), model.requests.length]).toEqual([12, 24]);
  });

  test('keeps the run that it is ranked by from being deleted', async ({ api, project }) => {
    Object.assign(model, { requests: [], reply: () => 'yes' });
    const { entries } = await serverArena(project, await project.dataset(cases(1)));
    const input = { experimentId: entries[0].experiment.id, name: 'accuracy' };
    await expect(api.mutate('deleteMetricRuns', input)).rejects.toThrow('Delete the arena instead.');
  });

  test('lets people fill in its manual cases, and leaves the name "accuracy" free for others', async ({
    api,
    project,
  }) => {
    Object.assign(model, { requests: [], reply: () => 'yes' });
    const dataset = await project.dataset([...cases(1), { key: 'essay', input: 'Why?', evalType: 'manual' }]);
    const { id, entries, ranking } = await serverArena(project, dataset);
    expect(ranking.standings).toEqual([{ accuracy: 1, unscored: 1 }]);
    const record = (experimentId, itemKey) =>
      api.mutate('recordResults', { experimentId, name: 'accuracy', results: [{ itemKey, score: 0.5 }] });

    await record(entries[0].experiment.id, 'essay');
    await expect(record(entries[0].experiment.id, 't0')).rejects.toMatchObject({ code: 'CONFLICT' });
    await api.mutate('finishArena', { id });
    expect((await ended(api, id)).ranking.standings).toEqual([{ accuracy: 0.75, unscored: 0 }]);
    await expect(
      record(await project.experiment(dataset, [{ itemKey: 't0', output: 'x' }]), 't0'),
    ).resolves.toBeDefined();
  });

  test('is compared with an arena that a client scored, which is scored again if its scorer was older', async ({
    api,
    project,
  }) => {
    Object.assign(model, { requests: [], reply: () => 'Yes!' });
    const datasetId = await project.dataset(cases(6));
    const candidate = (await serverArena(project, datasetId)).entries[0].experiment.id;
    async function clientArena(version) {
      const scoring = { default: 'exact_match', scorers: { exact_match: { version, options: {}, model: null } } };
      const input = { datasetId, name: 'old', entries: [{ key: 'a', model: 'a' }], scoring };
      const { id } = (await api.mutate('createArena', input, '{ entries { experiment { id } } }')).entries[0]
        .experiment;
      await project.record(
        id,
        range(6).map((at) => ({ itemKey: `t${at}`, output: 'Yes!' })),
      );
      const results = range(6).map((at) => ({ itemKey: `t${at}`, score: 1 }));
      await api.mutate('recordResults', { experimentId: id, name: 'accuracy', results });
      return id;
    }
    const statusAgainst = async (baseline) => (await project.compare(candidate, baseline)).accuracy.status;
    const kinds = await api.request('{ evaluatorKinds { kind version } }');
    expect(await statusAgainst(await clientArena(kinds.find(({ kind }) => kind === 'exact_match').version))).toBe(
      'UNCHANGED',
    );

    const older = await clientArena('0.0.1');
    expect(await statusAgainst(older)).toBe('CONFIG_MISMATCH');
    await api.mutate('rescore', { experimentId: candidate, baselineId: older }, '{ __typename }');
    await expect.poll(() => statusAgainst(older)).toBe('UNCHANGED');
  });
});

describe('an arena on the command line', () => {
  function command(project, config, count) {
    const tests = cases(count).map(({ key, input }) => ({ id: key, input, reference: 'yes' }));
    const models = [{ model: 'a', provider: 'lab' }];
    const folder = folderWith({
      'config.yaml': JSON.stringify({ project: 'local', ...settings, models, ...config }),
      'tests.yaml': JSON.stringify(tests),
    });
    return async (flags = '') => (await commandFor(project, folder)(`arena run --json ${flags}`.trim())).json();
  }

  test("pays its judge once for an answer, and the server's judge does not trust that answer", async ({ project }) => {
    Object.assign(model, { requests: [], reply: answerOrJudge });
    const run = command(
      project,
      { scorers: { default: 'llm_judge' }, judge: { ...settings.judge, max_tokens: 4096 } },
      2,
    );
    await run();
    const again = await run();
    expect([again.rankings[0].accuracy, judgeCalls()]).toEqual([0.6, 2]);
    await run('--no-cache');
    expect(judgeCalls()).toBe(4);
    await serverArena(project, await project.dataset(cases(2)), { scorer: 'llm_judge' });
    expect(judgeCalls()).toBe(6);
  });

  test('is run by one command at a time, so two that resume it pay for each call once', async ({ project }) => {
    Object.assign(model, { requests: [], reply: () => 'yes' });
    await command(project, { budgets: { max_run_usd: 0.005 }, run: { concurrency: 1 } }, 6)();
    model.reply = () => sleep(400, 'yes');
    const run = command(project, { run: { concurrency: 1 } }, 6);
    const both = await Promise.all([run('--resume'), run('--resume')]);
    expect([both.map(({ status }) => status), model.requests.length]).toEqual([['COMPLETED', 'COMPLETED'], 6]);
  });

  test('has a lease that others are refused until it is given up or runs out', async ({ api, project }) => {
    const input = { datasetId: await project.dataset(cases(1)), name: 'x', entries: [{ key: 'a', model: 'a' }] };
    const { id } = await api.mutate('createArena', input);
    const lease = (holder, seconds) =>
      api.mutate('leaseArena', { id, holder, seconds }).then(
        () => 'held',
        ({ code }) => code,
      );
    expect([await lease('one', 600), await lease('two', 600), await lease('one', 1)]).toEqual([
      'held',
      'CONFLICT',
      'held',
    ]);
    await expect.poll(() => lease('two', 600)).toBe('held');
    expect(await lease('one', 600)).toBe('CONFLICT');
  });
});
