// The same samples go down every path that scores, and must come back with the same results.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect } from 'vitest';
import { connect } from '../../src/sdk/index.ts';
import { commandFor } from '../support/cli.ts';
import { folderWith } from '../support/files.ts';
import { testWith } from '../support/project.ts';

const PLUGIN = `export default {
  kind: 'probe', version: '1', description: 'Does what the output says.',
  evaluate({ input, output }) {
    const explanation = input + ' gave ' + output;
    if (output === 'throw') throw new Error('on purpose');
    if (output === 'skip') return { skip: explanation };
    if (output === 'refuse') return { score: 0.9, passed: false, explanation };
    return { score: Number(output), explanation };
  },
};`;
const plugins = folderWith({ 'probe.mjs': PLUGIN });
const test = testWith({ pluginFolders: [plugins] });

/** Each application here answers with its input, as the model mock:echo does. */
const INPUTS = ['0', '0.3', '0.5', '1', 'refuse', 'skip', 'throw', '7'];
const items = INPUTS.map((input) => ({ key: `k${input}`, input }));
const scored = (input, score, passed) => ({ status: 'SCORED', score, passed, explanation: `${input} gave ${input}` });
const unscored = (status, explanation) => ({ status, score: null, passed: null, explanation });
const EXPECTED = {
  k0: scored('0', 0, false),
  'k0.3': scored('0.3', 0.3, false),
  'k0.5': scored('0.5', 0.5, true),
  k1: scored('1', 1, true),
  krefuse: scored('refuse', 0.9, false),
  kskip: unscored('SKIPPED', 'skip gave skip'),
  kthrow: unscored('ERROR', 'The evaluator threw Error: on purpose'),
  k7: unscored('ERROR', 'The evaluator returned the score 7. A score is a number from 0 to 1.'),
};
/** An arena's pass mark, as the threshold of the other paths. */
const threshold = 0.5;

const resultsOf = (project, runId) => project.results(runId, 'status score passed explanation');

async function arenaResults(project, id) {
  for await (const _ of project.api.subscribe(`subscription { arenaProgress(id: "${id}") { status } }`));
  const { entries } = await project.api.node(id, 'entries { experiment { run(name: "accuracy") { id source } } }');
  const { run } = entries[0].experiment;
  return [run.source, await resultsOf(project, run.id)];
}

test('an experiment', async ({ project }) => {
  const outputs = items.map(({ key, input }) => ({ itemKey: key, output: input }));
  const experiment = await project.experiment(await project.dataset(items), outputs);
  const runs = await project.score(experiment, [await project.evaluator('probe', 'probe', {}, { threshold })]);
  expect(await resultsOf(project, runs.probe.id)).toEqual(EXPECTED);
});

test("the SDK, with the server's evaluator and with its own", async ({ api, project }) => {
  const { default: probe } = await import(pathToFileURL(join(plugins, 'probe.mjs')).href);
  const client = await connect({ url: api.url, project: project.slug, quiet: true });
  const { id } = await client
    .runExperiment({
      ...{ name: 'echo', data: items, task: ({ input }) => input, git: false, tracing: false },
      evaluators: [
        { kind: 'probe', threshold },
        { name: 'own', evaluate: probe.evaluate, threshold },
      ],
    })
    .finally(() => client.close());
  const { runs } = await api.node(id, 'runs { id }');
  expect(await Promise.all(runs.map((run) => resultsOf(project, run.id)))).toEqual([EXPECTED, EXPECTED]);
});

test('an arena on the server', async ({ api, project }) => {
  const input = {
    datasetId: await project.dataset(items),
    name: 'a',
    models: [{ model: 'mock:echo' }],
    scorer: 'probe',
  };
  expect(await arenaResults(project, (await api.mutate('startArena', input)).id)).toEqual(['SERVER', EXPECTED]);
});

test('an arena on the command line', async ({ project }) => {
  const folder = folderWith({
    'config.yaml': JSON.stringify({ models: ['mock:echo'], scorers: { default: 'probe', paths: ['probe.mjs'] } }),
    'tests.yaml': JSON.stringify(items.map(({ key, input }) => ({ id: key, input }))),
    'probe.mjs': readFileSync(join(plugins, 'probe.mjs'), 'utf8'),
  });
  const { id } = (await commandFor(project, folder)('arena run --json')).json();
  expect(await arenaResults(project, id)).toEqual(['CLIENT', EXPECTED]);
});

test('live scoring', async ({ api, project }) => {
  const entries = [{ kind: 'probe', threshold }];
  const { id: metricsSetId } = await api.mutate('createMetricsSet', { projectId: project.id, name: 'live', entries });
  const results = {};
  for (const { key, input } of items) {
    const interaction = { projectId: project.id, metricsSetId, question: input, answer: input };
    const { id } = await api.mutate('submitLiveInteraction', interaction);
    await expect.poll(async () => (await api.node(id, 'judgeStatus')).judgeStatus).toMatch(/SCORED|ERROR/);
    const state = await api.node(id, 'scores { score: value passed explanation } unscored { status reason }');
    const [other] = state.unscored;
    results[key] = other ? unscored(other.status, other.reason) : { status: 'SCORED', ...state.scores[0] };
  }
  expect(results).toEqual(EXPECTED);
});
