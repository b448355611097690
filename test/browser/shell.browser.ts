// What every page gets from the shared parts: guarded forms, drawers, places in lists and recovery from an outage.
import { afterAll, expect } from 'vitest';
import { createTestDatabase } from '../support/database.ts';
import { Project, range } from '../support/project.ts';
import { startTestServer } from '../support/server.ts';
import { newTraceId, send, span } from '../support/traces.ts';
import { test as base, button, shows } from './support.ts';

const test = base.extend({
  expectedErrors: 'ERR_CONNECTION_|ERR_EMPTY_RESPONSE|WebSocket connection',
  expectedStatuses: '503',
});

const settings = { database: await createTestDatabase(), threads: 1 };
let server = await startTestServer(settings);
afterAll(() => server.close().then(settings.database.drop));

const project = await Project.create(server.api);
const home = `${server.url}/p/${project.slug}`;
const link = (page, name) => page.getByRole('link', { name, exact: true });

/** Whether the page would have the browser ask before it closes the tab. */
const objectsToClosing = (page) => page.evaluate("!dispatchEvent(new Event('beforeunload', { cancelable: true }))");

test('an edited form asks before it is discarded, and an untouched or saved one does not', async ({ page }) => {
  const dialog = page.getByRole('dialog');
  const question = page.getByRole('alertdialog', { name: 'Discard your changes?' });
  const name = page.getByLabel('Name', { exact: true });
  await page.goto(`${home}/activity`);
  await link(page, 'Settings').click();
  await link(page, 'Policies').click();

  await button(page, 'New policy').click();
  await name.fill('undone');
  await name.fill('');
  expect(await objectsToClosing(page)).toBe(false);
  await page.keyboard.press('Escape');
  await dialog.waitFor({ state: 'detached' });

  await button(page, 'New policy').click();
  await name.fill('half-written');
  expect(await objectsToClosing(page)).toBe(true);
  for (const leave of [() => name.press('Escape'), () => button(page, 'Close').click()]) {
    await leave();
    await button(question, 'Keep editing').click();
    expect(await name.inputValue()).toBe('half-written');
  }
  await page.evaluate('history.back()');
  await button(question, 'Keep editing').press('Escape');
  await question.waitFor({ state: 'detached' });
  expect(page.url()).toBe(`${home}/settings/policies`);

  // A save that was refused has saved nothing.
  await page.getByLabel('Rules, in YAML').fill('{');
  await page.getByLabel('Name', { exact: true }).evaluate((input) => input.form.requestSubmit());
  await dialog.getByRole('alert').first().waitFor();
  await button(page, 'Close').click();
  await button(question, 'Discard').click();
  await dialog.waitFor({ state: 'detached' });

  await button(page, 'New policy').click();
  await name.fill('given-up');
  await page.evaluate('history.back()');
  await button(question, 'Discard').click();
  await page.waitForURL(/settings\/evaluators/);

  await page.goto(`${home}/datasets`);
  await button(page, 'New dataset').first().click();
  await name.fill('kept');
  await button(page, 'Create dataset').click();
  await page.getByRole('heading', { name: 'kept' }).waitFor();
  expect(await objectsToClosing(page)).toBe(false);
});

test('Back closes a drawer, and a list is as the reader left it', async ({ page }) => {
  const traces = range(320).map((at) => span(newTraceId(), 1, 0, {}, { at, name: `request ${at}` }));
  await send(project, ...traces);
  const list = `${home}/traces?search=request`;
  const table = page.getByRole('table', { name: 'Traces' });
  const scrolled = () => table.evaluate((element) => element.scrollTop);
  await page.goto(list);
  await expect.poll(() => table.evaluate((element) => void element.scrollTo(0, 10_000)).then(scrolled)).toBe(10_000);

  for (const comeBack of [() => page.goBack(), () => page.locator('.page-title a').click()]) {
    await table.getByText('request 65', { exact: true }).click();
    await page.getByRole('heading', { level: 1, name: 'request 65' }).waitFor();
    await comeBack();
    await expect.poll(scrolled).toBe(10_000);
    expect(page.url()).toBe(list);
  }

  await link(page, 'Activity').click();
  const drawer = page.getByRole('dialog');
  const entry = page.getByRole('table', { name: 'Activity' }).getByRole('row').nth(1);
  await entry.click();
  await drawer.waitFor();
  const shared = page.url();
  await page.goBack();
  await drawer.waitFor({ state: 'detached' });
  expect(page.url()).toBe(`${home}/activity`);
  // Closing it by hand leaves no step in the history.
  await entry.click();
  await button(drawer, 'Close').click();
  await page.waitForURL(`${home}/activity`);
  await page.goBack();
  await page.waitForURL(list);

  await page.goto(shared);
  await button(drawer, 'Close').click();
  await page.waitForURL(`${home}/activity`);
});

test('after an outage, a form, a failed list, a subscription and an unopened page all go on', async ({ page }) => {
  const [list, other] = [await page.context().newPage(), await page.context().newPage()];
  await page.goto(`${home}/settings/policies`);
  await button(page, 'New policy').click();
  await page.getByLabel('Name', { exact: true }).fill('patient');
  await list.goto(`${home}/traces`);
  await list.getByRole('searchbox').waitFor();
  await other.goto(`${home}/activity`);
  await other.getByRole('table').waitFor();

  await server.close();
  await button(page, 'Create policy').click();
  await list.getByRole('searchbox').fill('afterwards');
  await link(other, 'Monitors').click();
  for (const tab of [page, list]) await shows(tab, 'The server did not answer');
  await shows(other, 'Reconnecting');
  server = await startTestServer({ ...settings, port: Number(new URL(home).port) });

  await other.getByRole('heading', { name: 'Monitors' }).waitFor();
  await shows(page, 'The server is back');
  for (const tab of [page, list]) await expect.poll(() => tab.getByText(/did not answer|Reconnecting/).count()).toBe(0);
  await button(page, 'Create policy').click();
  await shows(page.getByRole('table'), 'patient');
  await expect
    .poll(async () => {
      await send(project, span(newTraceId(), 1, 0, {}, { name: 'afterwards' }));
      return button(list, 'Show new traces').count();
    })
    .toBe(1);
});

test('a request that is lost while the server is up is asked again', async ({ page }) => {
  await page.goto(`${home}/activity`);
  await page.getByRole('table').waitFor();
  const lose = (route) =>
    route.request().postData().includes('Activity') ? route.abort('connectionreset') : route.continue();
  await page.route('**/graphql', lose);

  await page.getByLabel('Action').selectOption('CREATED');
  await shows(page, 'The server did not answer');
  await page.unroute('**/graphql');

  await page.getByRole('table').waitFor();
});
