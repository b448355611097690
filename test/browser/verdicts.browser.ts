import { expect } from 'vitest';
import { Project, range } from '../support/project.ts';
import { api, button, expectAccessible, shows, test } from './support.ts';

/** `main` points at "shipped", which "better-try" falls short of, though it beats "bad-try". */
async function tries() {
  const project = await Project.create(api);
  const { run, ...made } = await project.yesNo(40, (at) => ({ metadata: { page: `p${at % 4}` } }));
  const named = (name, wrong) => run(wrong, undefined, { name });
  const shipped = await named('shipped', 4);
  await api.mutate('setExperimentAlias', { name: 'main', experimentId: shipped });
  const bad = await named('bad-try', 30);
  const better = await named('better-try', 15);
  return { ...made, project, named, shipped, bad, better, home: `/p/${project.slug}` };
}

const mainOf = async ({ id }) =>
  (await api.node(id, 'experimentAlias(name: "main") { experiment { name } }')).experimentAlias.experiment.name;
const card = (page, name) => page.locator('section.card', { has: page.getByRole('heading', { name, exact: true }) });
const paramsOf = (page) => new URL(page.url()).searchParams;

test('a try is shown against main, and moving main on another check takes consent', async ({ page }) => {
  const { project, dataset, named, bad, home } = await tries();
  const dialog = page.getByRole('dialog');
  for (const _ of range(5)) await project.experiment(dataset);

  await page.goto(home);
  await shows(page, 'better-try is worse than shipped');
  await shows(card(page, 'Aliases'), 'shipped');
  await page.getByRole('navigation', { name: 'Project' }).getByRole('link', { name: 'Compare' }).click();
  for (const text of ['what the alias main points at', 'Gate failed']) await shows(page, text);
  expect(await page.getByLabel('Policy').locator('option').allTextContents()).toEqual(['No regression']);
  await button(page, 'Record…').click();
  await shows(dialog, 'moves no alias');
  await button(dialog, 'Close').click();

  await page.getByLabel('Baseline').selectOption(bad);
  for (const text of ['This is not the usual baseline', 'Gate passed']) await shows(page, text);
  await button(page, 'Record…').click();
  await dialog.getByLabel('Alias to move').fill('main');
  await shows(dialog, 'This check is against "bad-try", while "main" points at "shipped"');
  expect(await button(dialog, 'Record decision').isDisabled()).toBe(true);
  await dialog.getByLabel('Move main anyway').check();
  await api.mutate('setExperimentAlias', { name: 'main', experimentId: await named('hotfix', 0) });
  await button(dialog, 'Record decision').click();
  for (const text of ['has moved meanwhile', '"main" points at "hotfix"']) await shows(dialog, text);
  expect([await button(dialog, 'Record decision').isDisabled(), await mainOf(project)]).toEqual([true, 'hotfix']);
  await dialog.getByLabel('Move main anyway').check();
  await button(dialog, 'Record decision').click();
  await page.waitForURL(/decisions\//);
  for (const text of ['better-try may ship', 'may be worse than what it replaces', /^No regression$/])
    await shows(page, text);
  expect(await mainOf(project)).toBe('better-try');

  await page.goto(`${home}/aliases`);
  await page.getByRole('cell', { name: 'main' }).click();
  await shows(dialog, 'hotfix');
  await button(page, 'Move the alias main').click();
  const moving = page.getByRole('dialog', { name: 'Move the alias main' });
  await moving.getByLabel('Experiment').selectOption(bad);
  await shows(moving, 'main now points at better-try, and this moves it with no check');
  await button(moving, 'Move alias').click();
  await moving.waitFor({ state: 'detached' });
  expect(await mainOf(project)).toBe('bad-try');
  await button(page, 'Rename the alias main').click();
  await page.getByLabel('Name', { exact: true }).fill('live');
  await button(page, 'Save').click();
  await page.getByRole('cell', { name: 'live' }).click();
  await shows(dialog, 'hotfix');
  await button(page, 'Delete the alias live').click();
  await button(page, 'Delete').click();
  await shows(page, 'No aliases yet');
});

test('a decision keeps its checks, and a link keeps its policy', async ({ page }) => {
  const { project, bad, better, home } = await tries();
  const save = (source) => api.mutate('createReleasePolicy', { projectId: project.id, name: 'release', source });
  const { id: policyId } = await save('quality: {min: 0.9}');
  const input = { experimentId: better, baselineId: bad, policyId, note: 'Too low.' };
  await api.mutate('recordReleaseDecision', input, '{ decision { id } }');
  await save('quality: {min: 0.1}');

  await page.goto(home);
  await page.getByRole('link', { name: /^Blocked/ }).click();
  for (const text of ['better-try was blocked', 'release v1', 'quality.min', 'min: 0.9', 'Too low.'])
    await shows(page, text);
  await expectAccessible(page);
  await button(page, 'Change note').click();
  await page.getByRole('dialog').getByLabel('Note').fill('Try again next week.');
  await button(page, 'Save').click();
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  await shows(page, 'Try again next week.');

  await page.getByRole('link', { name: 'Check again in Compare' }).click();
  await shows(card(page, 'Release check'), 'Gate failed');
  await page.goto(`${home}/compare?candidate=${better}&baseline=${bad}`);
  await shows(page, 'Gate passed');
  expect([paramsOf(page).get('policy'), paramsOf(page).get('policyVersion')]).toEqual(['release', '2']);
  await page.goto(`${home}/compare?candidate=${better}&baseline=${bad}&policy=gone`);
  await shows(page, 'The policy “gone” is not there');

  await page.getByRole('link', { name: /Last recorded/ }).click();
  await page.getByRole('main').getByRole('link', { name: 'Decisions' }).click();
  await page.getByRole('cell', { name: 'Try again next week.' }).click();
  await button(page, 'Delete this decision').click();
  await button(page, 'Delete').click();
  await shows(page, 'No decisions yet');
});

test('Compare shows what its address names, or says that it is not there', async ({ page }) => {
  const { project, dataset, shipped, bad, better, home } = await tries();
  const pair = `${home}/compare?candidate=${better}&baseline=${shipped}`;
  const long = 'a_metric_with_a_very_long_name_that_has_no_spaces_in_it';
  for (const experimentId of [shipped, better]) {
    const results = range(40).map((at) => ({
      itemKey: `c${at}`,
      score: experimentId === better ? 0.5 + at / 1000 : 0.5,
    }));
    await api.mutate('recordResults', { experimentId, name: long, results });
  }
  await api.mutate('recordResults', { experimentId: better, name: 'alone', results: [{ itemKey: 'c0', score: 1 }] });

  await page.goto(`${pair}&case=c39`);
  await page.getByRole('heading', { name: 'c39' }).waitFor();
  const plot = card(page, 'Changes').locator('.forest');
  expect(await plot.getByRole('button').allTextContents()).toEqual(['quality', long]);
  await shows(page.locator('summary'), '1 metric could not be compared');
  await page.setViewportSize({ width: 1280, height: 720 });
  for (const size of ['16px', '24px']) {
    const faults = await plot.evaluate((table, fontSize) => {
      table.ownerDocument.documentElement.style.fontSize = fontSize;
      const boxes = (selector) => [...table.querySelectorAll(selector)].map((each) => each.getBoundingClientRect());
      const labels = boxes('text').sort((a, b) => a.left - b.left);
      const edge = table.parentElement.getBoundingClientRect().right;
      return {
        labelled: labels.filter(({ width }) => width > 0).length > 1,
        overprinted: labels.filter((label, at) => at > 0 && label.left < labels[at - 1].right).length,
        outside: boxes('td').filter(({ right }) => right > edge + 1).length,
      };
    }, size);
    expect(faults).toEqual({ labelled: true, overprinted: 0, outside: 0 });
  }
  await page.getByLabel('Cluster by').selectOption('page');
  await shows(plot, 'Too few items');
  await shows(page, 'Clustering by page makes each group one piece of evidence');

  await page.goto(`${pair}&case=nope`);
  await shows(page, 'The case “nope” is not in this comparison');
  expect(await page.getByText('Candidate: better-try').count()).toBe(0);
  await page.getByLabel('Search cases').fill('c12');
  await expect.poll(() => page.locator('.table-row').count()).toBe(1);
  const download = page.waitForEvent('download');
  await button(page, 'Export this view').click();
  await page.getByRole('menuitem', { name: 'Cases as JSONL' }).click();
  const file = (await (await (await download).createReadStream()).toArray()).join('');
  expect(
    file
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).id),
  ).toEqual(['c12']);

  await page.goto(`${home}/compare?among=${better}&among=${shipped}&among=${bad}&case=c20`);
  for (const text of [
    'better-try is worse than shipped',
    'bad-try is worse than shipped',
    'Holm-adjusted for the 3 tests',
  ])
    await shows(page, text);
  for (const [name, answer] of Object.entries({ 'Baseline: shipped': 'yes', 'better-try': 'yes', 'bad-try': 'no' }))
    expect(await page.getByRole('region', { name }).locator('.value-text').textContent()).toBe(answer);
  await expectAccessible(page);
  await button(page, 'Leave out bad-try').click();
  await shows(page, 'Release check');

  const gone = await project.experiment(dataset);
  await api.act('deleteExperiment', gone);
  await page.goto(`${home}/compare?candidate=${gone}`);
  await shows(page, 'The candidate is not there');
  await page.goto(`${home}/compare?candidate=${better}&baseline=${gone}`);
  await shows(page, 'The baseline is not there');
});
