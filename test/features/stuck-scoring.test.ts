import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { folderWith } from '../support/files.ts';
import { startModel } from '../support/model.ts';
import { Project, range, testWith } from '../support/project.ts';

const model = await startModel();
const plugin = (kind, fields) => `{ kind: '${kind}', version: '1', description: 'For a test.', ${fields} }`;
const folder = folderWith({
  'c.yaml': `providers: [{id: lab, kind: openai_compatible, base_url: "${model.url}"}]\njudge: {provider: lab, model: j}`,
  'plugins/stuck.js': `import { appendFileSync } from 'node:fs';
    import { z } from 'evalgraph/plugin';
    const config = z.object({ file: z.string() });
    const hang = (_, { config, signal }) => new Promise((done) => {
      appendFileSync(config.file, 'started ');
      signal.onabort = () => done(appendFileSync(config.file, 'stopped ') ?? 1);
    });
    const ask = (judge) => judge({ instructions: 'Rate it.', data: {}, schema: z.object({ score: z.number() }) });
    export default [
      ${plugin('stuck', 'config, timeoutMs: 3600000, evaluate: hang')},
      ${plugin('stuck_run', 'config, timeoutMs: 3600000, evaluateRun: hang')},
      ${plugin('stuck_later', "config, uses: ['judge'], timeoutMs: 3600000, evaluate: (sample, context) => ask(context.judge).then(() => hang(sample, context))")},
      ${plugin('hasty', 'config, timeoutMs: 100, evaluate: hang')},
      ${plugin('asks', "uses: ['judge'], evaluate: async (_, { judge }) => (await ask(judge)).score")},
    ];`,
});
const test = testWith({ threads: 1, configFile: join(folder, 'c.yaml'), pluginFolders: [join(folder, 'plugins')] });

/** The config of an evaluator that hangs, and a way to wait for what it reports. */
function hanging() {
  const file = join(folderWith(), 'events');
  const events = () => (existsSync(file) ? readFileSync(file, 'utf8') : '');
  return { config: { file }, until: (event) => expect.poll(events, { timeout: 60_000 }).toContain(event) };
}

async function experimentOf(project, count) {
  const dataset = await project.dataset(range(count).map((at) => ({ key: `${at}`, input: at, expectedOutput: 'x' })));
  return project.experiment(
    dataset,
    range(count).map((at) => ({ itemKey: `${at}`, output: 'x' })),
  );
}

async function startStuck(project, kind, count = 100) {
  const { config, until } = hanging();
  const experimentId = await experimentOf(project, count);
  const evaluatorIds = [await project.evaluator('stuck', kind, config)];
  const { id } = await project.api.mutate('startScoring', { experimentId, evaluatorIds });
  await until('started');
  return { id, experimentId, until };
}

test.for([
  ['stuck', 'cancelScoring'],
  ['stuck', 'deleteExperiment'],
  ['stuck', 'deleteProject'],
  ['stuck_run', 'cancelScoring'],
  ['stuck_later', 'cancelScoring'],
])('a sample of %s is stopped by %s', async ([kind, action], { api, project }) => {
  model.reply = () => ({ score: 1 });
  const { id, experimentId, until } = await startStuck(project, kind, 2);

  await api.act(action, { cancelScoring: id, deleteExperiment: experimentId, deleteProject: project.id }[action]);

  await until('stopped');
});

test('live scoring is stopped when its project is deleted', async ({ api, project }) => {
  const { config, until } = hanging();
  const projectId = project.id;
  const set = await api.mutate('createMetricsSet', { projectId, name: 'live', entries: [{ kind: 'stuck', config }] });
  await api.mutate('submitLiveInteraction', { projectId, metricsSetId: set.id, question: 'Open?', answer: 'No.' });
  await until('started');

  await api.act('deleteProject', projectId);

  await until('stopped');
});

test("an arena's scorer is stopped when the arena is deleted", async ({ api, project }) => {
  model.reply = () => 'x';
  const { config, until } = hanging();
  const { id } = await api.mutate('startArena', {
    datasetId: await project.dataset([{ key: 'a', input: 'Open?', expectedOutput: 'x' }]),
    name: 'stuck',
    models: [{ model: 'a', provider: 'lab' }],
    scorer: 'stuck',
    scorerOptions: { stuck: config },
  });
  await until('started');

  await api.act('deleteArena', id);

  await until('stopped');
});

test('a project scores while another is stuck with more jobs than there are slots', async ({ api, project }) => {
  const stuck = await startStuck(await Project.create(api), 'stuck');
  onTestFinished(() => api.act('cancelScoring', stuck.id));

  const runs = await project.score(await experimentOf(project, 100), [await project.evaluator('same', 'exact_match')]);

  expect(runs.same.summary).toMatchObject({ scored: 100, mean: 1 });
});

test('a judged sample whose thread another project has taken is finished in another', async ({ api, project }) => {
  let answer: (reply) => void;
  const reply = new Promise((resolve) => {
    answer = resolve;
  });
  const other = await Project.create(api);
  // Any earlier test's sample must have left the regular thread, so that the judged one is parked there.
  await other.score(await experimentOf(other, 1), [await other.evaluator('same', 'exact_match')]);
  Object.assign(model, { requests: [], reply: () => reply });
  const scoring = project.score(await experimentOf(project, 1), [await project.evaluator('asks', 'asks')]);
  await expect.poll(() => model.requests.length).toBe(1);
  const stuck = await startStuck(other, 'stuck');
  onTestFinished(() => api.act('cancelScoring', stuck.id));

  answer({ score: 1 });

  expect((await scoring).asks.summary).toMatchObject({ scored: 1, mean: 1 });
  expect(model.requests).toHaveLength(1);
});

test('a run that keeps timing out fails early with the reason, and its sibling completes', async ({ project }) => {
  const evaluators = [
    await project.evaluator('hasty', 'hasty', hanging().config),
    await project.evaluator('same', 'exact_match'),
  ];

  const { hasty, same } = await project.score(await experimentOf(project, 200), evaluators);

  expect(hasty).toMatchObject({ status: 'FAILED', error: expect.stringMatching(/within 100 ms.*timeoutMs/) });
  expect(Object.values(await project.results(hasty.id)).filter(({ status }) => status !== 'ERROR')).toEqual([]);
  expect(same).toMatchObject({ status: 'COMPLETED', summary: { scored: 200, mean: 1 } });
});
