import { readFileSync } from 'node:fs';
import { afterAll, expect } from 'vitest';
import { packagePath } from '../../src/base/package.ts';
import { folderWith } from '../support/files.ts';
import { startModel } from '../support/model.ts';
import { oneOfEach } from '../support/one-of-each.ts';
import { giveRole, signedIn } from '../support/people.ts';
import { Project } from '../support/project.ts';
import { startTestServer } from '../support/server.ts';
import { button, returnTo, shows, test } from './support.ts';

const { url: webhook } = await startModel();
const folder = folderWith({ 'c.yaml': `webhooks: { allowed_hosts: ["${new URL(webhook).host}"] }` });
const server = await startTestServer({ apiKey: 'the-operators-key', threads: 1, configFile: `${folder}/c.yaml` });
afterAll(server.close);

const project = await Project.create(server.api);
const ids = await oneOfEach(project, webhook);
const home = `${server.url}/p/${project.slug}`;
const { traceId } = await server.api.node(ids.Trace, 'traceId');
const candidate = await project.experiment(ids.Dataset, [{ itemKey: 'c0', output: 'no' }]);
await project.score(candidate, [ids.Evaluator]);

/** The address of each route that needs more than its path. */
const FILLED = {
  'datasets/:id': `datasets/${ids.Dataset}`,
  'experiments/:id': `experiments/${ids.Experiment}`,
  compare: `compare?baseline=${ids.Experiment}&candidate=${candidate}`,
  'decisions/:id': `decisions/${ids.ReleaseDecision}`,
  'arenas/:id': `arenas/${ids.Arena}`,
  'traces/:traceId': `traces/${traceId}`,
  'runs/:runId': 'runs/none',
  'queues/:id': `queues/${ids.ReviewQueue}`,
  'queues/:id/review': `queues/${ids.ReviewQueue}/review`,
  'monitors/:id': `monitors/${ids.Monitor}`,
  'live/audits/:id': `live/audits/${ids.Audit}`,
};

/** Every route under a project, read from the source so that a new page is visited too. */
const [, underProject] = readFileSync(packagePath('src/web/routes.tsx'), 'utf8').split("path: 'p/:slug'");
const ROUTES = ['', ...[...underProject.matchAll(/path: '([^'*]+)'/g)].map(([, path]) => FILLED[path] ?? path)];

/** The controls that change nothing in the project. "Model" takes a grouping out of the analytics. */
const HARMLESS = /^(Close|Leave |Export|Show |Compare|Swap|More filters|Reset$|Model$|Try again|Sign out)/;

/** The names of the controls on the page, or in its dialog, that might change something. */
async function otherControls(page) {
  await expect.poll(() => page.getByLabel('Loading').count()).toBe(0);
  // Sorting a column and choosing which run or span to look at are buttons too.
  const views = '[role=columnheader] *, [role=tab], .run > button, .segmented *, .forest *, [role=tree] *';
  const controls = page.locator(
    `:is(main, [role=dialog]) :is(button, input[type=file], td input, th input):not(${views}):enabled`,
  );
  const names = await controls.evaluateAll((all) =>
    all.map((one) => one.ariaLabel || one.textContent.trim() || one.title || one.outerHTML),
  );
  return names.filter((name) => !HARMLESS.test(name));
}

/** Looks at a page, at each of its tabs, and at what the first row of each opens. */
async function controlsAt(page, route) {
  await page.goto(`${home}/${route}`);
  await page.getByRole('main').locator('h1, .empty').first().waitFor();
  const found = await otherControls(page);
  const tabs = await page.getByRole('tab').all();
  for (const tab of tabs.length > 0 ? tabs : [undefined]) {
    await tab?.click();
    found.push(...(await otherControls(page)));
    const row = page.locator('.table-row[tabindex]').first();
    if (!(await row.isVisible())) continue;
    await row.press('Enter');
    found.push(...(await otherControls(page)));
    await page.keyboard.press('Escape');
  }
  return [...new Set(found)].map((name) => `/${route.split(/[/?]/)[0]}: ${name}`);
}

async function signIn(page, role) {
  const person = await signedIn(server, project, role);
  await page.context().addCookies([person.cookie]);
  return person;
}

test('no page offers a viewer a change, or asks for what a viewer may not read', { timeout: 300_000 }, async ({
  page,
}) => {
  expect(ROUTES.filter((route) => route.includes(':'))).toEqual([]);
  await signIn(page, 'VIEWER');
  const found = [];
  page.on('response', async (response) => {
    const text = response.url().endsWith('/graphql') ? await response.text().catch(() => '') : '';
    if (text.includes('"FORBIDDEN"')) found.push(text);
  });

  for (const route of ROUTES) found.push(...(await controlsAt(page, route)));

  expect(found).toEqual([]);
});

test('the same search finds what an editor is offered, and nothing that takes an admin', async ({ page }) => {
  await signIn(page, 'EDITOR');

  expect(await controlsAt(page, 'settings/policies')).toEqual([
    '/settings: New policy',
    '/settings: Delete release, version 1',
    '/settings: Save as the next version',
  ]);
  expect(await controlsAt(page, 'settings/members')).toEqual([]);
  expect(await controlsAt(page, 'settings/keys')).toEqual([]);
  await page.goto(server.url);
  await shows(page, project.slug);
  expect(await otherControls(page)).toEqual([]);
  expect(await page.getByRole('link', { name: 'People' }).count()).toBe(0);
});

test('a role that is lowered, taken away and given back shows on the open page, which keeps its form', async ({
  page,
}) => {
  const editor = await signIn(page, 'EDITOR');
  await page.goto(`${home}/datasets/${ids.Dataset}`);
  await button(page, 'Add item').click();
  const input = page.getByRole('dialog').getByRole('textbox', { name: 'Input' });
  await input.fill('Half a question');

  await giveRole(server, editor.user, project, 'VIEWER');
  await button(page, 'Save item').click();
  await shows(page, 'Your role has changed');
  expect([await button(page, 'Save item').count(), await input.inputValue()]).toEqual([0, 'Half a question']);

  await server.api.mutate('removeMember', { projectId: project.id, email: editor.email }, '');
  await returnTo(page);
  await page.getByRole('link', { name: 'See your projects' }).waitFor();
  expect(await page.locator('[role=dialog], .backdrop, [role=table]').filter({ visible: true }).count()).toBe(0);

  await giveRole(server, editor.user, project, 'EDITOR');
  await returnTo(page);
  await button(page, 'Save item').click();
  await shows(page.getByRole('table', { name: 'Items' }), 'Half a question');
});
