import { expect } from 'vitest';
import { connect } from '../../src/sdk/index.ts';
import { commandFor } from '../support/cli.ts';
import { folderWith } from '../support/files.ts';
import { range, testWith } from '../support/project.ts';

const ITEMS = 120;
const test = testWith({});

test('the commands say that a scoring is unfinished, and score with no evaluator finishes it', async ({
  api,
  project,
}) => {
  const dataset = await project.dataset(
    range(ITEMS).map((at) => ({ key: `c${at}`, input: at, expectedOutput: 'yes' })),
  );
  const answering = (name, answer) =>
    project.experiment(
      dataset,
      range(ITEMS).map((at) => ({ itemKey: `c${at}`, output: answer(at) })),
      { name },
    );
  const baselineId = await answering('old', () => 'yes');
  const experimentId = await answering('new', (at) => (at % 4 ? 'no' : 'yes'));
  const evaluators = [
    { name: 'right', kind: 'classification', config: { labels: ['yes', 'no'] } },
    { name: 'macro_f1', kind: 'macro_f1', config: { metric: 'right' } },
  ];
  const score = async (input) => project.finish((await api.mutate('scoreExperiment', { evaluators, ...input })).id);
  await score({ experimentId: baselineId });
  await score({ experimentId, stopEarly: { policy: 'regression: {}', baselineId, seed: 1 } });
  const read = () =>
    api.node(experimentId, 'stoppedEarly runs { name summary { scored mean } } experimentMetrics { name }');
  expect(await read()).toMatchObject({ stoppedEarly: true, experimentMetrics: [] });
  const evalgraph = commandFor(project, folderWith({}));

  const [exported, listed, compared, badSeed] = await Promise.all(
    ['export results new', 'list experiments', 'compare new old', 'score new --stop-early --seed 2147483648'].map(
      (line) => evalgraph(line),
    ),
  );
  const files = await api.node(
    experimentId,
    `results: exportResults(format: JSON, metric: "right") { url fileName warnings }
     listed: exportResults(format: JSON, metric: "right", filter: { status: [SCORED, SKIPPED, ERROR] }) { url }
     outputs: exportOutputs(format: JSON) { fileName warnings }
     comparison(baselineId: "${baselineId}") { metric(name: "right") { exportItems(format: JSON) { warnings } } }`,
  );
  const warnings = [expect.stringMatching(/^This file is partial.* after \d+ of 120 items/)];
  expect(files).toMatchObject({
    results: { fileName: 'new-results-partial.json', warnings },
    outputs: { fileName: 'new-outputs.json', warnings: [] },
    comparison: { metric: { exportItems: { warnings } } },
  });
  expect(await (await api.download(files.results)).json()).toHaveLength(120);
  expect(await (await api.download(files.listed)).json()).toHaveLength((await read()).runs[0].summary.scored);
  const finished = await evalgraph('score new');

  expect(exported.stderr).toContain('new is unfinished');
  expect(listed.stdout).toMatch(/stopped early, \d+ of 120/);
  expect(compared.stdout).toMatch(/\n\d+ of 120 paired items/);
  expect(badSeed.stderr).toContain('from 0 to 2147483647');
  expect(finished.code).toBe(0);
  expect(finished.stderr).not.toContain('unfinished');
  expect(await read()).toEqual({
    stoppedEarly: false,
    runs: [{ name: 'right', summary: { scored: ITEMS, mean: 0.25 } }],
    experimentMetrics: expect.arrayContaining([{ name: 'macro_f1' }]),
  });
});

test("the SDK's score refuses stopEarly, which it could only ignore", async ({ api, project }) => {
  const client = await connect({ url: api.url, project: project.slug, quiet: true });
  await expect(client.score('new', { stopEarly: true } as object)).rejects.toThrow('no gate to stop for');
  await client.close();
});

test("an arena's report gives the seed that repeats its drops", async ({ api, project }) => {
  const datasetId = await project.dataset(range(60).map((at) => ({ key: `c${at}`, input: at, expectedOutput: 'yes' })));
  const models = [100, 0].map((accuracy) => ({ model: `mock:at-${accuracy}`, mock: { mode: 'flaky', accuracy } }));
  const { id } = await api.mutate('startArena', { datasetId, name: 'drops', models, stopEarly: true, seed: 7 });
  await expect.poll(async () => (await api.node(id, 'status')).status).toBe('COMPLETED');
  expect((await api.node(id, 'report { text }')).report.text).toContain('in the order of seed 7');
});
