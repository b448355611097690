import { afterAll, expect, onTestFinished } from 'vitest';
import { folderWith } from '../support/files.ts';
import { startModel } from '../support/model.ts';
import { Project, range } from '../support/project.ts';
import { startTestServer } from '../support/server.ts';
import { button, shows, test } from './support.ts';

const model = await startModel();
const folder = folderWith({
  'evalgraph.yaml': `
providers: [{ id: lab, kind: openai_compatible, base_url: "${model.url}", retry: { attempts: 1 } }]
pricing: { models: { small: { input: 1, output: 1 }, large: { input: 9, output: 9 } } }`,
});
const server = await startTestServer({ threads: 1, configFile: `${folder}/evalgraph.yaml` });
afterAll(server.close);
const { api } = server;

const lastWord = ({ body }) => body.messages.at(-1).content.split(' ').at(-1);
const field = (scope, label) => scope.getByLabel(label, { exact: true });

/** Twelve items that each expect their own word, and a model that says the last word it is given. */
async function setUp(page) {
  const project = await Project.create(api);
  const items = range(12).map((at) => ({ key: `c${at}`, input: { word: `w${at}` }, expectedOutput: `w${at}` }));
  await project.dataset(items, { name: 'words' });
  Object.assign(model, { reply: lastWord, requests: [] });
  await page.setViewportSize({ width: 1280, height: 900 });
  return { project, home: `${server.url}/p/${project.slug}` };
}

/** The model answers for the first two items, and for the others once the function that this gives is called. */
function holdAnswers() {
  let release;
  const held = new Promise((resolve) => {
    release = resolve;
  });
  model.reply = async (request) => {
    if (!['w0', 'w1'].includes(lastWord(request))) await held;
    return lastWord(request);
  };
  onTestFinished(() => release());
  return release;
}

test('a prompt is tried, run, stopped, resumed, edited, judged against its first run and saved', async ({ page }) => {
  const { project, home } = await setUp(page);
  await page.goto(`${home}/playground`);
  await shows(page, 'Name a model first');
  for (const name of ['Try', 'Run']) expect(await button(page, name).isDisabled()).toBe(true);
  await field(page, 'Model').fill('small');
  await field(page, 'Provider').fill('lab');
  await field(page, 'Message 2').fill('Say {{wrod}}');
  await shows(page, 'Did you mean "word"?');
  await field(page, 'Message 2').fill('Say ');
  await button(page, '{{word}}').click();
  await shows(page, 'Say w0');

  model.reply = () => ({ status: 401 });
  await button(page, 'Try').click();
  await shows(page.getByRole('alert'), '401');
  await field(page, 'Message 1').fill('Be brief.');
  await page.getByRole('alert').filter({ hasText: '401' }).waitFor({ state: 'detached' });
  await field(page, 'Message 1').fill('');
  const release = holdAnswers();
  await button(page, 'Try').click();
  await shows(page.getByRole('region', { name: 'Answer' }), 'w0');

  await button(page, 'Estimate').click();
  await shows(page, '12 calls of lab/small, about $');
  await button(page, 'Run').click();
  await expect.poll(() => page.getByLabel('Calls made').getAttribute('value'), { timeout: 20_000 }).toBe('2');
  await button(page, 'Stop').click();
  await shows(page, 'An unfinished run has no verdict');
  release();
  await page.goto(`${home}/experiments/${new URL(page.url()).searchParams.get('run')}`);
  await page.getByRole('link', { name: 'Resume it in the playground' }).click();
  await button(page, 'Resume').click();
  await shows(page, 'This run had no baseline');

  await page.reload();
  expect(await field(page, 'Message 2').inputValue()).toBe('Say {{word}}');
  await field(page, 'Message 2').fill('Say {{word}} please');
  await button(page, 'Run').click();
  await shows(page.getByRole('region', { name: 'Verdict' }), 'prompt-2 is worse than prompt-1');
  await page.getByText('c0', { exact: true }).first().waitFor();

  await page.getByRole('table', { name: 'Runs' }).getByText('prompt-1').last().click();
  await page.getByRole('heading', { name: 'prompt-1', exact: true }).waitFor();
  await button(page, 'Edit its prompt').click();
  await button(page, 'Save as app config').click();
  await field(page.getByRole('dialog'), 'Name').fill('bot');
  await button(page.getByRole('dialog'), 'Save').click();
  await shows(page, 'Saved as bot v1');
  expect((await api.node(project.id, 'appConfig(name: "bot") { prompt model }')).appConfig).toEqual({
    prompt: { messages: [{ role: 'user', content: 'Say {{word}}' }] },
    model: { model: 'small', provider: 'lab' },
  });
});

test('an app config is edited as text, compared, given an alias, and never replaced by "New"', async ({ page }) => {
  const { project, home } = await setUp(page);
  const content = {
    prompt: { system: 'Be "brief".\nAlways.', shots: [1] },
    model: { name: 'small' },
    retrieval: { k: 3 },
  };
  const { id: appConfigId } = await api.mutate('createAppConfig', { projectId: project.id, name: 'bot', ...content });
  await api.mutate('setAppConfigAlias', { name: 'live', appConfigId });
  const drawer = page.getByRole('dialog');

  await page.goto(`${home}/settings/app-configs?config=bot`);
  expect(await field(drawer, 'System').inputValue()).toBe(content.prompt.system);
  await field(drawer, 'System').fill('Be "kind".\nAlways.');
  await button(drawer, 'Save as the next version').click();
  await drawer.waitFor({ state: 'detached' });
  const { appConfig } = await api.node(project.id, 'appConfig(name: "bot") { prompt model retrieval }');
  expect(appConfig).toEqual({ ...content, prompt: { system: 'Be "kind".\nAlways.', shots: [1] } });

  await page.goto(`${home}/settings/app-configs?config=bot&version=2`);
  await drawer.getByLabel('Compare with').selectOption(appConfigId);
  await shows(drawer, 'prompt.system');
  expect(await drawer.locator('del, ins').allTextContents()).toEqual(['brief', 'kind']);
  await field(drawer, 'Alias').fill('live');
  await shows(drawer, 'This moves it from bot v1');
  await button(drawer, 'Point it at this version').click();
  await button(drawer, 'Delete the alias live').click();
  await button(page.getByRole('dialog', { name: 'Delete the alias live?' }), 'Delete').click();
  await button(page, 'Delete the alias live').waitFor({ state: 'detached' });
  await page.getByRole('link', { name: 'Open in the playground' }).click();
  await shows(page, 'Loaded bot v2');
  expect(await field(page, 'Message 1').inputValue()).toBe('Be "kind".\nAlways.');

  await page.goto(`${home}/settings/app-configs`);
  await button(page, 'New app config').click();
  await field(drawer, 'Name').fill('bot');
  await button(drawer, 'Create app config').click();
  await shows(drawer, 'already exists');
});

test('an arena is estimated, started, watched, stopped, resumed, constrained, renamed and deleted', async ({
  page,
}) => {
  const { home } = await setUp(page);
  const dialog = page.getByRole('dialog');
  const passed = () => page.getByRole('table', { name: 'Cases by model' }).getByText('Passed').count();
  const release = holdAnswers();
  await page.goto(`${home}/arenas`);
  await button(page, 'New arena').click();
  await field(dialog, 'Name').fill('sizes');
  for (const [at, name] of ['small', 'large'].entries()) {
    await field(dialog, 'Model').nth(at).fill(name);
    await field(dialog, 'Provider').nth(at).fill('lab');
  }
  await field(dialog, 'User message').fill('Say {{word}}');
  await field(dialog, 'Calls at once').fill('2');
  await button(dialog, 'Estimate the cost').click();
  await shows(dialog.getByRole('row', { name: /In all/ }), '24');
  expect(model.requests).toEqual([]);

  // No call ends before the grid has been drawn, so that it has to fill by itself.
  const answer = model.reply;
  const verdict = page.getByRole('region', { name: 'Verdict' });
  const drawn = Promise.all([
    shows(page.getByRole('table', { name: 'Cases by model' }), 'Not run'),
    shows(verdict, 'Waiting for the first results'),
    shows(page, 'No results to plot'),
  ]);
  model.reply = (request) => drawn.then(() => answer(request));
  await button(dialog, 'Start the arena').click();
  await drawn;
  await expect.poll(passed, { timeout: 20_000 }).toBe(4);

  await button(page, 'Stop the arena sizes').click();
  await button(dialog, 'Stop').click();
  await shows(page, 'It was stopped from the dashboard');
  await shows(verdict, 'The arena has not finished');
  release();
  await button(page, 'Resume').click();
  await button(dialog, 'Resume').click();
  await shows(page, 'Completed');
  await shows(page, '24 of 24');
  expect(model.requests).toHaveLength(24);
  await verdict.getByText('The arena has not finished').waitFor({ state: 'detached' });

  const lastColumn = page.getByRole('table', { name: 'Leaderboard' }).getByRole('columnheader', { name: 'Latency' });
  for (const fontSize of ['16px', '24px']) {
    await page.evaluate(`document.documentElement.style.fontSize = '${fontSize}'`);
    const beyondCard = (cell) =>
      cell.getBoundingClientRect().right - cell.closest('.card').getBoundingClientRect().right;
    expect(await lastColumn.evaluate(beyondCard)).toBeLessThan(0);
  }

  await button(page, 'Change the constraints').click();
  await dialog.getByLabel('Most USD per 1,000 calls').fill('5');
  await button(dialog, 'Save').click();
  await shows(page.getByRole('row', { name: /large/ }), 'Disqualified');
  await button(page, 'Rename the arena sizes').click();
  await field(dialog, 'Name').fill('prices');
  await button(dialog, 'Save').click();
  await button(page, 'Delete the arena prices').click();
  await button(dialog, 'Delete').click();
  await shows(page, 'No arena yet');
});
