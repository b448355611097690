import { expect } from 'vitest';
import { Project, range } from '../support/project.ts';
import { api, button, expectAccessible, shows, test } from './support.ts';

test('wins, ties and losses show on an experiment, a comparison and an arena', async ({ page }) => {
  const project = await Project.create(api);
  const datasetId = await project.dataset(range(12).map((at) => ({ key: `c${at}`, input: `Question ${at}?` })));
  const answering = (name, answer) =>
    project.experiment(
      datasetId,
      range(12).map((at) => ({ itemKey: `c${at}`, output: answer(at) })),
      { name },
    );
  const main = await answering('main', () => 'Middling.');
  const terse = await answering('terse', () => 'No.');
  const next = await answering('next', (at) => (at < 2 ? 'Brief.' : at < 5 ? 'Middling.' : 'A much fuller answer.'));
  await project.evaluator('fuller', 'longer');
  const home = `/p/${project.slug}`;

  await page.goto(`${home}/experiments/${next}`);
  await button(page, 'Score').click();
  const dialog = page.getByRole('dialog');
  await dialog.getByLabel(/^fuller/).check();
  await dialog.getByLabel('Baseline').selectOption(main);
  await button(dialog, 'Start scoring').click();
  for (const text of ['Win rate against main', '7 wins', '3 ties', '2 losses']) await shows(page, text);
  await expectAccessible(page);

  await page.goto(`${home}/compare?candidate=${next}&baseline=${main}`);
  await shows(page, 'Cases that lost');
  await shows(page, 'Middling');
  await expectAccessible(page);

  await page.goto(`${home}/compare?candidate=${next}&baseline=${terse}`);
  await shows(page, 'The two have not been compared head to head');
  expect(await page.getByText('7 wins').count()).toBe(0);
  await button(page, 'Score again').click();
  await shows(page, '12 wins');

  const models = ['A long answer.', 'Shorter.', 'Echo'].map((text, at) => ({
    key: `model-${at}`,
    model: 'mock',
    mock: { mode: text === 'Echo' ? 'echo' : 'fixed', text },
  }));
  const { id } = await api.mutate('startArena', { datasetId, name: 'open', models, pairwise: { kind: 'longer' } });
  await expect.poll(async () => (await api.node(id, 'status')).status).toBe('COMPLETED');
  await page.goto(`${home}/arenas/${id}`);
  await page.getByRole('table', { name: 'Head to head' }).waitFor();
  await expectAccessible(page);
  await page.getByTitle('model-0 against model-1').click();
  await shows(dialog, 'model-0 wins');
});

test("measures and pass^k show on a run's card, in a comparison and in its headline", async ({ page }) => {
  const project = await Project.create(api);
  const datasetId = await project.dataset(range(6).map((at) => ({ key: `c${at}`, input: `Task ${at}` })));
  const limit = await project.evaluator('limit', 'step_limit', { max_steps: 10 });
  async function taking(name, steps) {
    const made = { output: 'Done.', toolCalls: range(steps).map(() => ({ name: 'look' })) };
    const outputs = range(6).flatMap((at) => [1, 2].map((trial) => ({ itemKey: `c${at}`, trial, ...made })));
    const experiment = await project.experiment(datasetId, outputs, { name, trials: 2 });
    await project.score(experiment, [limit]);
    return experiment;
  }
  const quick = await taking('quick', 2);
  const slow = await taking('slow', 9);
  const home = `/p/${project.slug}`;

  await page.goto(`${home}/experiments/${slow}`);
  for (const text of ['pass^2 1.000 · pass@2 1.000', 'steps: mean 9, p95 9']) await shows(page, text);

  await page.goto(`${home}/compare?candidate=${slow}&baseline=${quick}`);
  await shows(page.getByRole('region', { name: 'Verdict' }), "slow is worse than quick on limit's steps (2 to 9)");
  await shows(page, /Gate passed: .*; worse but not gated: limit's steps/);
  const row = page.getByRole('table', { name: 'Measures' }).getByRole('row', { name: /limit: steps/ });
  expect(await row.getByRole('cell').allTextContents()).toEqual(['2', '9', '+7 [+7, +7]', '6', 'Regression']);
  const mean = row.getByRole('cell').first();
  expect(await mean.evaluate((cell) => getComputedStyle(cell).overflowWrap)).toBe('normal');
  await expectAccessible(page);

  await page.goto(home);
  await shows(page, 'Regression');
});
