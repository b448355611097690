import { expect } from 'vitest';
import { Project, range } from '../support/project.ts';
import { api, button, expectAccessible, shows, test } from './support.ts';

test('a scoring stops early, and its experiment says so wherever it shows', async ({ page }) => {
  const project = await Project.create(api);
  const keys = range(150).map((at) => `c${at}`);
  const datasetId = await project.dataset(keys.map((key) => ({ key, input: 'Well?', expectedOutput: 'yes' })));
  const answering = (name, answer) =>
    project.experiment(
      datasetId,
      keys.map((itemKey, at) => ({ itemKey, output: answer(at) })),
      { name },
    );
  const main = await answering('main', () => 'yes');
  const other = await answering('other', () => 'no');
  const next = await answering('next', (at) => (at % 5 ? 'no' : 'yes'));
  const evaluatorId = await project.evaluator('right', 'exact_match');
  for (const experimentId of [main, other]) {
    await api.mutate('startScoring', { experimentId, evaluatorIds: [evaluatorId] });
    await expect.poll(async () => (await api.node(experimentId, 'status')).status).toBe('COMPLETED');
  }
  const home = `/p/${project.slug}`;

  await page.goto(`${home}/experiments/${next}`);
  await button(page, 'Score').click();
  const dialog = page.getByRole('dialog');
  await dialog.getByLabel(/^right/).check();
  await dialog.getByLabel('Baseline').selectOption(main);
  await dialog.getByLabel('Stop early').selectOption({ index: 1 });
  await button(dialog, 'Start scoring').click();
  for (const text of [/after \d+ of 150 items/, /\d+ of 150 scored · stopped early/, 'score it again'])
    await shows(page, text);
  await expectAccessible(page);

  await button(page, 'Export this view').click();
  const download = page.waitForEvent('download');
  await page.getByRole('menuitem', { name: 'Results as CSV' }).click();
  expect((await download).suggestedFilename()).toBe('next-results-partial.csv');
  await shows(dialog, /This file is partial.* of 150 items/);
  await button(dialog, 'Close').click();

  await page.getByRole('link', { name: /See its verdict/ }).click();
  for (const text of ['allowing for the early stop', /\d+ of the 150 paired/, 'Gate failed']) await shows(page, text);
  await button(page, 'Swap the two').click();
  await shows(page, 'cannot be a baseline');

  await page.goto(`${home}/experiments`);
  for (const text of ['Stopped early', /^\d+ of 150$/]) await shows(page, text);
  await page.goto(home);
  for (const text of [/^Stopped early$/, 'next against main']) await shows(page, text);

  await page.goto(`${home}/experiments/${next}`);
  await button(page, 'Score every item').click();
  await shows(page, '150 of 150 scored');
  expect(await api.node(next, 'stoppedEarly runs { name }')).toEqual({
    stoppedEarly: false,
    runs: [{ name: 'right' }],
  });

  const models = [95, 20].map((accuracy) => ({ model: `mock:at-${accuracy}`, mock: { mode: 'flaky', accuracy } }));
  const { id } = await api.mutate('startArena', { datasetId, name: 'drops', models, stopEarly: true, concurrency: 2 });
  await expect.poll(async () => (await api.node(id, 'status')).status).toBe('COMPLETED');
  await page.goto(`${home}/arenas/${id}`);
  await shows(page, /was dropped after \d+ cases/);
  await page.getByLabel('Weight of cost').fill('50');
  await shows(page, 'which might win here');
});
