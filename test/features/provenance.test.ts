import { createHash } from 'node:crypto';
import { expect } from 'vitest';
import { compareUrl, publicRemoteUrl } from '../../src/base/git-remote.ts';
import { test } from '../support/project.ts';

const [OLD, NEW] = ['a'.repeat(40), 'b'.repeat(40)];
const createConfig = (project, input) =>
  project.api.mutate('createAppConfig', { projectId: project.id, name: 'bot', ...input }, '{ id version contentHash }');
const point = (api, name, experimentId, fields = {}) =>
  api.mutate('setExperimentAlias', { name, experimentId, ...fields });
const listed = async (project, args) =>
  (await project.api.node(project.id, `experiments(${args}) { nodes { name } }`)).experiments.nodes
    .map(({ name }) => name)
    .join(' ');

test('app configs are versioned by name, hashed by content, and listed by latest', async ({ api, project }) => {
  const first = await createConfig(project, { model: { name: 'm', temperature: 0 } });
  const second = await createConfig(project, { model: { temperature: 0, name: 'm' } });
  await createConfig(project, { name: 'other' });

  const hash = createHash('sha256')
    .update('{"model":{"name":"m","temperature":0},"prompt":{},"retrieval":{}}')
    .digest('hex');
  expect([first, second]).toMatchObject([
    { version: 1, contentHash: hash },
    { version: 2, contentHash: hash },
  ]);
  expect((await createConfig(project, { model: { name: 'm', temperature: 0 }, reuse: true })).id).toBe(second.id);
  expect(
    await api.node(
      project.id,
      'latest: appConfigs(filter: {latest: true}) { nodes { name version } } bots: appConfigs(filter: {name: "bot"}) { totalCount }',
    ),
  ).toEqual({
    latest: {
      nodes: [
        { name: 'bot', version: 2 },
        { name: 'other', version: 1 },
      ],
    },
    bots: { totalCount: 2 },
  });
});

test("an experiment keeps a snapshot of its app config, whatever becomes of the alias or the caller's own config", async ({
  api,
  project,
}) => {
  const dataset = await project.dataset([{ input: 1 }]);
  const [first, second] = [
    await createConfig(project, { prompt: { text: 'one' } }),
    await createConfig(project, { prompt: { text: 'two' } }),
  ];
  const alias = await api.mutate('setAppConfigAlias', { name: 'candidate', appConfigId: first.id });
  const experiment = await project.experiment(dataset, [], {
    appConfigAlias: 'candidate',
    modelConfig: { mine: true },
  });
  expect((await api.mutate('setAppConfigAlias', { name: 'candidate', appConfigId: second.id })).id).toBe(alias.id);

  expect(await api.node(experiment, 'modelConfig appConfig { version }')).toEqual({
    appConfig: { version: 1 },
    modelConfig: {
      app_config_id: first.id,
      name: 'bot',
      version: 1,
      content_hash: first.contentHash,
      prompt: { text: 'one' },
      model: {},
      retrieval: {},
    },
  });
  await expect(api.act('deleteAppConfig', first.id)).rejects.toMatchObject({
    code: 'CONFLICT',
    message: expect.stringMatching(/1 experiment/),
  });
  await expect(api.act('deleteAppConfig', second.id)).rejects.toMatchObject({
    code: 'CONFLICT',
    message: expect.stringMatching(/1 app config alias/),
  });
  await expect(project.experiment(dataset, [], { appConfigAlias: 'candidate', appConfigId: first.id })).rejects.toThrow(
    /not both/,
  );
  await expect(project.experiment(dataset, [], { appConfigAlias: 'candidat' })).rejects.toThrow(
    /Did you mean "candidate"/,
  );
  await api.act('deleteAppConfigAlias', alias.id);
  await api.act('deleteAppConfig', second.id);
});

test('without an app config, the model config is free-form', async ({ api, project }) => {
  const experiment = await project.experiment(await project.dataset([{ input: 1 }]), [], {
    modelConfig: { any: ['thing'] },
  });
  expect(await api.node(experiment, 'modelConfig appConfig { id }')).toEqual({
    modelConfig: { any: ['thing'] },
    appConfig: null,
  });
});

test('parameters lock once the experiment has a run, or when it comes from an app config', async ({ api, project }) => {
  const { dataset, quality } = await project.yesNo(1);
  const log = (experimentId, parameters) => api.mutate('logParameters', { experimentId, parameters }, '{ parameters }');
  const experiment = await project.experiment(dataset, [{ itemKey: 'c0', output: 'yes' }], {
    parameters: { k: 1, seed: 7 },
  });
  expect(await log(experiment, { k: 2 })).toEqual({ parameters: { k: 2, seed: 7 } });
  await project.score(experiment, [quality]);

  await expect(log(experiment, { k: 3 })).rejects.toMatchObject({
    code: 'CONFLICT',
    message: expect.stringMatching(/has been scored/),
  });
  expect(await log(experiment, { k: 2 })).toEqual({ parameters: { k: 2, seed: 7 } });
  const configured = await project.experiment(dataset, [], { appConfigId: (await createConfig(project, {})).id });
  await expect(log(configured, { k: 1 })).rejects.toMatchObject({
    code: 'CONFLICT',
    message: expect.stringMatching(/app config/),
  });
});

test('the label is the short commit, marked if dirty, unless the caller gives one; credentials are never stored', async ({
  api,
  project,
}) => {
  const dataset = await project.dataset([{ input: 1 }]);
  const made = async (fields) =>
    api.node(await project.experiment(dataset, [], fields), 'versionLabel git { commit branch dirty remoteUrl }');
  const git = { commit: OLD, branch: 'main', dirty: true, remoteUrl: 'https://user:token@github.com/acme/bot.git' };

  expect(await made({ git })).toEqual({
    versionLabel: 'aaaaaaa-dirty',
    git: { ...git, remoteUrl: 'https://github.com/acme/bot.git' },
  });
  expect((await made({ git: { commit: OLD } })).versionLabel).toBe('aaaaaaa');
  expect((await made({ git, versionLabel: 'v1.4.0' })).versionLabel).toBe('v1.4.0');
  expect(await made({})).toEqual({ versionLabel: null, git: null });
  await expect(made({ git: { commit: 'HEAD' } })).rejects.toThrow(/git.commit/);
});

test.for([
  ['git@github.com:acme/bot.git', 'ssh://github.com/acme/bot.git', 'https://github.com/acme/bot/compare/a...b'],
  [
    'https://x:p@ss/word@gitlab.example.com:8443/g/sub/bot?token=t',
    'https://gitlab.example.com:8443/g/sub/bot',
    'https://gitlab.example.com:8443/g/sub/bot/-/compare/a...b',
  ],
  [
    'ssh://git@gitlab.com:2222/g/bot.git/',
    'ssh://gitlab.com:2222/g/bot.git/',
    'https://gitlab.com/g/bot/-/compare/a...b',
  ],
  ['https://git.example.com/bot.git', 'https://git.example.com/bot.git', undefined],
  ['/home/someone/bot', undefined, undefined],
  ['file:///home/someone/bot', undefined, undefined],
  ['C:\\repos\\bot', undefined, undefined],
])('the remote %s is kept as %s', ([remote, kept, link]) => {
  expect(publicRemoteUrl(remote)).toBe(kept);
  expect(compareUrl(kept ?? '', 'a', 'b')).toBe(link);
});

test('a comparison shows what differed and links the code diff', async ({ api, project }) => {
  const { dataset, run } = await project.yesNo(5);
  const setup = async (commit, temperature, parameters) => ({
    appConfigId: (await createConfig(project, { model: { name: 'm', temperature } })).id,
    git: { commit, remoteUrl: 'git@github.com:acme/bot.git' },
    parameters,
    versionLabel: 'same',
  });
  const baselineId = await run(0, undefined, await setup(OLD, 0, { k: 5 }));
  await project.upsert(dataset, [{ key: 'new', input: 'new' }]);
  const candidate = await run(0, undefined, { baselineId, ...(await setup(NEW, 1, { k: 5, rerank: true })) });
  await api.mutate('logExperimentMetrics', { experimentId: baselineId, metrics: [{ name: 'f1', value: 0.5 }] });
  await api.mutate('logExperimentMetrics', {
    experimentId: candidate,
    metrics: [
      { name: 'f1', value: 0 },
      { name: 'f1', value: 0.75 },
    ],
  });

  const { comparison } = await api.node(
    candidate,
    'comparison { codeDiffUrl differences { path baseline candidate } experimentMetrics { name delta } }',
  );
  expect(await api.node(candidate, 'experimentMetrics { name value }')).toEqual({
    experimentMetrics: [{ name: 'f1', value: 0.75 }],
  });
  expect(comparison.differences.map(Object.values)).toEqual([
    ['datasetVersion', 1, 2],
    ['appConfig', 'bot v1', 'bot v2'],
    ['modelConfig.model.temperature', 0, 1],
    ['parameters.rerank', null, true],
    ['git.commit', OLD, NEW],
  ]);
  expect(comparison).toMatchObject({
    codeDiffUrl: `https://github.com/acme/bot/compare/${OLD}...${NEW}`,
    experimentMetrics: [{ name: 'f1', delta: 0.25 }],
  });
});

test('a commit that only one side recorded is no difference', async ({ api, project }) => {
  const { run } = await project.yesNo(5);
  const candidate = await run(0, undefined, { baselineId: await run(0), git: { commit: NEW, branch: 'next' } });

  expect(await api.node(candidate, 'comparison { differences { path } }')).toEqual({ comparison: { differences: [] } });
});

test("an alias's history holds every real move, and outlives the alias and its experiments", async ({
  api,
  project,
}) => {
  const { run } = await project.yesNo(1);
  const [first, second] = [await run(0, undefined, { name: 'first' }), await run(0, undefined, { name: 'second' })];
  const alias = await point(api, 'main', first);
  await point(api, 'main', first);
  await point(api, 'main', second, { note: 'faster' });
  await expect(api.act('deleteExperiment', second)).rejects.toMatchObject({
    code: 'CONFLICT',
    message: expect.stringMatching(/1 experiment alias/),
  });
  await api.act('deleteExperiment', first);
  await api.act('deleteExperimentAlias', alias.id);

  const { experimentAliasHistory } = await api.node(
    project.id,
    'experimentAliasHistory(name: "main") { nodes { experiment { id } experimentName previousName note } }',
  );
  expect(experimentAliasHistory.nodes.map(Object.values)).toEqual([
    [null, null, 'second', null],
    [{ id: second }, 'second', 'first', 'faster'],
    [null, 'first', null, null],
  ]);
});

test('an alias moves to another dataset only by force, and only from where the caller expects', async ({
  api,
  project,
}) => {
  const [{ run }, elsewhere] = [await project.yesNo(1), await (await project.yesNo(1)).run(0)];
  const [first, second] = [await run(0), await run(0)];
  await point(api, 'main', first, { expectedExperimentId: null });

  await expect(point(api, 'main', second, { expectedExperimentId: null })).rejects.toThrow(/has moved meanwhile/);
  await expect(point(api, 'main', elsewhere)).rejects.toMatchObject({
    code: 'CONFLICT',
    message: expect.stringMatching(/another dataset.*alias set --force/),
  });
  await point(api, 'main', elsewhere, { force: true });
  expect(await api.node(elsewhere, 'aliases { name }')).toEqual({ aliases: [{ name: 'main' }] });
});

test('experiments filter and sort, a metric has a trend, and an item a history', async ({ api, project }) => {
  const { dataset, run } = await project.yesNo(4);
  await run(2, undefined, {
    name: 'half',
    git: { commit: OLD, branch: 'main' },
    parameters: { k: 5, deep: { on: true } },
  });
  await run(0, undefined, { name: 'all', git: { commit: NEW, branch: 'fix' }, description: '100% right' });
  await project.experiment(dataset, [], { name: 'unscored' });
  await run(4, undefined, { name: 'none', git: { commit: OLD, branch: 'main' } });

  expect(await listed(project, 'orderBy: {field: METRIC, metric: "quality"}')).toBe('all half none unscored');
  expect(await listed(project, 'orderBy: {field: METRIC, metric: "quality", direction: ASC}')).toBe(
    'none half all unscored',
  );
  expect(await listed(project, 'orderBy: {field: NAME, direction: ASC}')).toBe('all half none unscored');
  expect(await listed(project, 'filter: {branch: "main", commit: "AAA"}')).toBe('none half');
  expect(await listed(project, 'filter: {parameters: {deep: {on: true}}}')).toBe('half');
  expect(await listed(project, 'filter: {search: "%"}')).toBe('all');
  expect(
    await listed(project, `filter: {status: [CREATED], datasetId: "${dataset}", from: "2020-01-01T00:00:00Z"}`),
  ).toBe('unscored');

  const { trend } = await api.node(
    project.id,
    'trend(metric: "quality", filter: {branch: "main"}) { nodes { experiment { name } summary { mean } } }',
  );
  expect(trend.nodes.map(({ experiment, summary }) => [experiment.name, summary.mean])).toEqual([
    ['none', 0],
    ['half', 0.5],
  ]);
  const { version } = await api.node(
    dataset,
    'version { item(key: "c2") { history { nodes { experiment { name } output results { score } } } } }',
  );
  expect(
    version.item.history.nodes.map(({ experiment, output, results }) => [experiment.name, output, results[0]?.score]),
  ).toEqual([
    ['none', 'no', 0],
    ['unscored', null, undefined],
    ['all', 'yes', 1],
    ['half', 'yes', 1],
  ]);
});

test("a program's figure is compared only with one that the same version of its code computed", async ({ project }) => {
  const { api } = project;
  const { run } = await project.yesNo(2);
  const logged = async (value, version) => {
    const experimentId = await run(0);
    await api.mutate('logExperimentMetrics', { experimentId, metrics: [{ name: 'f1', value }], version });
    return experimentId;
  };
  const baseline = await logged(0.1, 'old');
  const candidate = await logged(0.5, 'new');
  const plan = `rescoringPlan(baselineId: "${baseline}") { baselineMetricsOutdated baselineRuns { id } }`;
  const { rescoringPlan } = await api.node(candidate, plan);
  const runIds = rescoringPlan.baselineRuns.map(({ id }) => id);
  const record = (value, version) =>
    api.mutate('recordBaselineMetrics', { experimentId: baseline, runIds, metrics: [{ name: 'f1', value, version }] });
  const passes = async (id) => (await project.gate(id, 'experiment_metrics: {f1: {max_decrease: 0}}', baseline)).passed;

  expect([rescoringPlan.baselineMetricsOutdated, await passes(candidate)]).toEqual([true, false]);
  await record(0.5, 'new');
  await record(0.9, 'of another branch');
  expect([await passes(candidate), await passes(await logged(0.1, 'old'))]).toEqual([true, true]);
});
