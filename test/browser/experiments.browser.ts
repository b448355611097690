import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect } from 'vitest';
import { folderWith } from '../support/files.ts';
import { startModel } from '../support/model.ts';
import { Project, range } from '../support/project.ts';
import { startTestServer } from '../support/server.ts';
import { button, isInSight, shows, test } from './support.ts';

const model = await startModel();
const folder = folderWith({
  'c.yaml': `
providers: [{ id: local, kind: openai_compatible, base_url: "${model.url}" }]
judge: { provider: local, model: m }
pricing: { models: { m: { input: 10, output: 0 } } }
plugins: [plugins]`,
  'plugins/asks.js': `import { z } from 'evalgraph/plugin';
    export default { kind: 'asks', version: '1', description: 'For a test.', uses: ['judge'],
      evaluate: ({ output }, { judge }) => judge({ instructions: 'Rate it.', data: { output }, schema: z.object({ score: z.number() }) }) };`,
  'rest.csv': 'id,output\nc1,yes\n',
});
const { url, api, close } = await startTestServer({ configFile: join(folder, 'c.yaml') });
afterAll(close);

const open = (page, project, path) => page.goto(`${url}/p/${project.slug}/${path}`);

async function exported(page, menu, item) {
  await button(page, menu).click();
  const waiting = page.waitForEvent('download');
  await page.getByRole('menuitem', { name: item, exact: true }).click();
  const download = await waiting;
  return { name: download.suggestedFilename(), rows: JSON.parse(readFileSync(await download.path(), 'utf8')) };
}

test('a scoring that scores nothing is warned of and named, and a configured evaluator gives results to search, sort and export', async ({
  page,
}) => {
  const project = await Project.create(api);
  const items = range(6).map((at) => ({
    key: `c${at}`,
    input: at,
    expectedOutput: 'yes',
    tags: [at < 2 ? 'easy' : 'hard'],
  }));
  const outputs = range(6).map((at) => ({
    itemKey: `c${at}`,
    output: at < 2 ? 'YES' : `no ${at % 2 ? 'odd' : 'even'}`,
    latencyMs: at,
  }));
  const id = await project.experiment(await project.dataset(items), outputs, { name: 'first' });
  await project.evaluator('taken', 'recall_at_k');
  const dialog = page.getByRole('dialog').last();

  await open(page, project, `experiments/${id}`);
  await button(page, 'Score').click();
  await dialog.getByRole('checkbox', { name: /^taken/ }).check();
  await shows(dialog, 'this would score nothing');
  expect(await isInSight(dialog.getByText('this would score nothing'))).toBe(true);
  await button(dialog, 'Score anyway').click();
  for (const text of [/^Scored nothing$/, /skipped every output: The (sample|item) has no/]) await shows(page, text);
  await page.getByRole('main').getByRole('link', { name: 'Experiments' }).click();
  await shows(page.getByRole('table'), 'Scored nothing');
  await page.getByRole('link', { name: 'first' }).click();

  await button(page, 'Score').click();
  await button(dialog, 'Configure exact_match').click();
  await dialog.getByLabel('case_sensitive').selectOption('false');
  await dialog.getByLabel('Metric name').fill('taken');
  await button(dialog, 'Use this evaluator').click();
  await shows(dialog, 'An evaluator is named taken already');
  await dialog.getByLabel('Metric name').fill('right');
  await button(dialog, 'Use this evaluator').click();
  await button(dialog, 'Start scoring').click();
  for (const text of ['2 of 6 passed', /^Completed$/]) await shows(page, text);

  const listed = () =>
    expect.poll(() => page.getByRole('table').getByText(/^c\d$/).allInnerTexts(), { timeout: 20_000 });
  await button(page, 'Failed').click();
  await page.getByLabel('Sort').selectOption('Slowest first');
  await page.getByRole('searchbox').fill('odd');
  await listed().toEqual(['c5', 'c3']);
  await page.reload();
  await listed().toEqual(['c5', 'c3']);
  expect((await exported(page, 'Export this view', 'Results as JSON')).rows.map((row) => row.id)).toEqual(['c5', 'c3']);
  await page.getByText('c5', { exact: true }).click();
  await dialog.waitFor();
  await page.goBack();
  await dialog.waitFor({ state: 'detached' });

  await page.getByRole('tab', { name: 'Outputs' }).click();
  await button(page, 'Latency').click();
  await listed().toEqual(['c3', 'c5']);
  expect((await exported(page, 'Export this view', 'Outputs as JSON')).rows.map((row) => row.id)).toEqual(['c3', 'c5']);

  await page.getByRole('tab', { name: 'Groups' }).click();
  await page
    .getByRole('row', { name: /^easy 2 1\.000/ })
    .getByRole('link')
    .click();
  await listed().toEqual(['c0', 'c1']);
});

test('a card says why poor scores pass', async ({ page }) => {
  const project = await Project.create(api);
  const dataset = await project.dataset([{ key: 'a', input: 'Capital?', expectedOutput: 'Canberra' }]);
  const id = await project.experiment(dataset, [{ itemKey: 'a', output: 'Cairo' }]);
  await project.score(id, [await project.evaluator('near', 'levenshtein')]);

  await open(page, project, `experiments/${id}`);

  for (const text of ['1 of 1 passed', 'No threshold is set']) await shows(page, text);
});

test('a cancelled scoring says how far it got, and resumes under a cap without asking again', async ({ page }) => {
  const project = await Project.create(api);
  const dataset = await project.dataset(range(4).map((at) => ({ key: `c${at}`, input: at })));
  const id = await project.experiment(
    dataset,
    range(4).map((at) => ({ itemKey: `c${at}`, output: `CASE-c${at}` })),
  );
  model.reply = ({ name }) => (name === 'c3' ? new Promise(() => {}) : { score: 1 });
  const evaluatorIds = [await project.evaluator('polite', 'asks')];
  await api.mutate('startScoring', { experimentId: id, evaluatorIds, maxCostUsd: 5 });

  await open(page, project, `experiments/${id}`);
  await shows(page, '3 of 4 results');
  await button(page, 'Cancel').click();
  await shows(page, 'Scoring cancelled after 3 of 4 results');
  Object.assign(model, { reply: () => ({ score: 1 }), requests: [] });
  await button(page, 'Resume').click();
  await button(page, 'Continue').click();

  await shows(page, '4 of 4 passed');
  expect(model.requests.map(({ name }) => name)).toEqual(['c3']);
  expect(await button(page, 'Resume').count()).toBe(0);
  expect((await api.node(id, 'scorings { nodes { maxCostUsd } }')).scorings.nodes).toEqual([
    { maxCostUsd: 5 },
    { maxCostUsd: 5 },
  ]);
});

test('experiments are found, compared, described, renamed and deleted', async ({ page }) => {
  const project = await Project.create(api);
  const { dataset, run } = await project.yesNo(4);
  const main = await run(0, undefined, { name: 'shipped', git: { commit: 'abc1234', branch: 'trunk' } });
  await api.mutate('setExperimentAlias', { name: 'main', experimentId: main });
  const [worse, better] = [await run(3, undefined, { name: 'try-1' }), await run(2, undefined, { name: 'try-2' })];
  const draft = await project.experiment(dataset, [{ itemKey: 'c0', output: 'yes' }], { name: 'draft' });
  const dialog = page.getByRole('dialog');
  const listed = () =>
    expect.poll(() => page.getByRole('table').getByRole('link').allInnerTexts(), { timeout: 20_000 });
  async function save(opener, fields, submit = 'Save') {
    await button(page, opener).click();
    for (const [label, text] of Object.entries(fields)) await dialog.getByLabel(label, { exact: true }).fill(text);
    await button(dialog, submit).click();
    await dialog.waitFor({ state: 'detached' });
  }

  await open(page, project, 'experiments');
  await save('More filters', { Branch: 'trunk' }, 'Apply');
  await listed().toEqual(['shipped']);
  await button(page, 'Branch: trunk').click();
  await page.getByRole('searchbox').fill('try');
  await listed().toEqual(['try-2', 'try-1']);
  for (const name of ['try-1', 'try-2']) await page.getByLabel(`Compare ${name}`).check();
  await button(page, 'Compare these 2').click();
  await page.waitForURL(/compare/);
  expect(new URL(page.url()).searchParams.get('baseline')).not.toBe(worse);

  await open(page, project, `experiments/${draft}?tab=setup`);
  await button(page, 'Score').click();
  await shows(dialog, 'The evaluators that scored shipped are ticked');
  expect(await dialog.getByRole('checkbox', { name: /^quality/ }).isChecked()).toBe(true);
  await button(dialog, 'Close').click();
  await save('Add parameters', { Parameters: '{"temperature": 0.25}' });
  await save('Log a metric', { Name: 'index_mb', Value: '12.5' });
  await button(page, 'Edit baseline and metadata').click();
  await dialog.getByLabel('Baseline').selectOption(main);
  await button(dialog, 'Save').click();
  await page.getByRole('tab', { name: 'Outputs' }).click();
  await button(page, 'Add outputs').click();
  await dialog.getByLabel('Outputs file').setInputFiles(join(folder, 'rest.csv'));
  expect(await isInSight(dialog.getByText('Unchanged', { exact: true }))).toBe(true);
  await button(dialog, 'Add outputs').click();
  await save('Rename the experiment draft', { Name: 'final' });
  expect(
    await api.node(draft, 'name outputCount parameters baseline { name } experimentMetrics { name value }'),
  ).toEqual({
    name: 'final',
    outputCount: 2,
    parameters: { temperature: 0.25 },
    baseline: { name: 'shipped' },
    experimentMetrics: [{ name: 'index_mb', value: 12.5 }],
  });

  await page.getByRole('link', { name: 'shipped' }).click();
  await button(page, 'Delete the experiment shipped').click();
  for (const text of ['Gates against main would have no baseline', 'It is the baseline of final'])
    await shows(dialog, text);
  expect(await button(dialog, 'Delete').isDisabled()).toBe(true);

  await open(page, project, `experiments/${better}?tab=runs`);
  await save('Rename the metric quality', { Name: 'right' });
  await page.getByRole('heading', { name: 'right' }).waitFor();
  const report = page.waitForEvent('download');
  await button(page, 'Export the report as Markdown').click();
  expect(readFileSync(await (await report).path(), 'utf8')).toContain('right');
  await button(page, 'Delete the experiment try-2').click();
  await shows(dialog, 'Its 4 outputs and 1 run go with it');
  await button(dialog, 'Delete').click();
  await listed().toEqual(['final', 'try-1', 'shipped']);
});
