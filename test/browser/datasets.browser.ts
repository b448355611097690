import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { folderWith } from '../support/files.ts';
import { Project } from '../support/project.ts';
import { newTraceId, send, span } from '../support/traces.ts';
import { api, button, isInSight, returnTo, shows, test } from './support.ts';

const itemsOf = async (id, fields = 'key expectedOutput') =>
  (await api.node(id, `version { items { nodes { ${fields} } } }`)).version.items.nodes;

test('a second import reuses the mapping, and one that would empty a field asks first', async ({ page }) => {
  const project = await Project.create(api);
  const dataset = await project.dataset();
  const path = join(folderWith(), 'sheet.csv');
  const dialog = page.getByRole('dialog');
  const expected = dialog.getByLabel('Expected output', { exact: true });
  async function choose(text) {
    writeFileSync(path, text);
    await dialog.getByLabel('File to import').setInputFiles(path);
  }
  async function submit() {
    await button(dialog, 'Import items').click();
    await dialog.waitFor({ state: 'detached' });
  }
  await page.setViewportSize({ width: 1280, height: 720 });
  await page.goto(`/p/${project.slug}/datasets/${dataset}`);

  await button(page, 'Import').click();
  await choose('id,question,Best Answer\na,Capital?,Paris\nb,,Seine');
  await shows(dialog.getByRole('alert'), 'row 3');
  expect(await isInSight(dialog.getByRole('alert'))).toBe(true);
  await expected.fill('Best Answer');
  await choose('id,question,Best Answer\na,Capital?,Paris\nb,River?,Seine');
  await shows(dialog.getByRole('table', { name: 'Preview' }), 'River?');
  expect(await dialog.getByRole('alert').count()).toBe(0);
  await submit();

  await button(page, 'Import').click();
  await choose('id,question,Best Answer\na,Capital?,Lyon\nb,River?,Seine');
  await shows(dialog, 'Read like the last import');
  expect(await expected.inputValue()).toBe('Best Answer');

  await choose('id,question,Top Answer\na,Capital?,Lyon\nb,River?,Seine');
  await shows(dialog, 'from "Best Answer", and this file has no such column');
  await shows(dialog, 'expectedOutput would be emptied in 2 existing items');
  expect(await button(dialog, 'Import items').isDisabled()).toBe(true);
  expect(await isInSight(dialog.getByLabel('Empty these fields'))).toBe(true);
  await dialog.getByLabel('Empty these fields').check();
  expect(await button(dialog, 'Import items').isEnabled()).toBe(true);
  await expected.fill('Top Answer');
  await submit();
  expect((await itemsOf(dataset)).map(({ expectedOutput }) => expectedOutput)).toEqual(['Lyon', 'Seine']);
});

test('an edit from a link to a frozen version leads to the version that holds it', async ({ page }) => {
  const project = await Project.create(api);
  const dataset = await project.dataset([{ key: 'a', input: 'Capital?', expectedOutput: 'Lyon', tags: ['hard'] }]);
  await project.experiment(dataset, [], { name: 'first-try' });
  const link = `/p/${project.slug}/datasets/${dataset}?version=1`;
  const drawer = page.getByRole('dialog', { name: 'a', exact: true });

  await page.goto(link);
  await page.getByText('Capital?').click();
  await drawer.getByRole('link', { name: 'first-try' }).waitFor();
  await button(drawer, 'Edit').click();
  await drawer.getByLabel('Expected output', { exact: true }).fill('Paris');
  await drawer.getByLabel('Tags').fill('');
  await drawer.getByText('Attach a file').click();
  await drawer
    .getByLabel('File to attach')
    .setInputFiles({ name: 'a.txt', mimeType: 'text/plain', buffer: Buffer.from('map') });
  await expect.poll(() => drawer.getByLabel('Input', { exact: true }).inputValue()).toContain('@@@');
  await button(drawer, 'Save item').click();
  await shows(drawer, 'tags would be emptied in 1 existing item');
  await button(drawer, 'Save item').click();
  await drawer.getByRole('link', { name: 'In version 2' }).waitFor();
  expect(page.url()).not.toContain('version=1');
  await button(drawer, 'Delete this file').click();
  await button(page, 'Delete').click();
  await shows(drawer, 'names a file that is not stored here');

  await page.goto(link);
  await shows(page, 'This is version 1, an old one');
  await button(page, 'Show the latest, version 2').click();
  await shows(page.getByRole('table'), 'Paris');
  await button(page, /^Delete the dataset/).click();
  await shows(page, 'It is used by 1 experiment');
});

test('items are sorted, exported, copied, archived and restored, and the dataset renamed and deleted', async ({
  page,
}) => {
  const project = await Project.create(api);
  const inputs = { a: 'ripe pear', b: 'leek', c: 'ripe apple' };
  const dataset = await project.dataset(
    Object.entries(inputs).map(([key, input]) => ({ key, input })),
    { name: 'staging' },
  );
  const dialog = page.getByRole('dialog');
  const listed = () =>
    page
      .getByRole('table')
      .getByRole('checkbox')
      .evaluateAll((boxes) => boxes.map((box) => box.ariaLabel));
  await page.goto(`/p/${project.slug}/datasets/${dataset}`);

  await page.getByLabel('Search items').fill('ripe');
  await button(page, 'Input').click();
  await expect.poll(listed).toEqual(['Select c', 'Select a']);
  await button(page, 'Export').click();
  const download = page.waitForEvent('download');
  await page.getByRole('menuitem', { name: /shown.* as JSON$/ }).click();
  expect(JSON.parse(readFileSync(await (await download).path(), 'utf8')).map(({ id }) => id)).toEqual(['c', 'a']);

  await page.getByLabel('Select c').check();
  await button(page, 'Copy selected').click();
  await dialog.getByLabel('Its name').fill('golden');
  await button(dialog, 'Copy items').click();
  await shows(dialog, 'golden: 1 added');
  await button(dialog, 'Done').click();
  await button(page, 'Archive selected').click();
  await expect.poll(listed).toEqual(['Select a']);
  await page.getByLabel('Archived').check();
  await page.getByLabel('Select c').check();
  await button(page, 'Restore selected').click();
  await shows(page, 'No item matches');

  await button(page, 'Rename the dataset staging').click();
  await dialog.getByLabel('Name').fill('drafts');
  await button(dialog, 'Save').click();
  await button(page, 'Delete the dataset drafts').click();
  await shows(dialog, 'Its 3 items, any archived ones and 1 version go with it');
  await button(dialog, 'Delete').click();
  await page.getByRole('link', { name: 'golden' }).waitFor();
  expect(await api.node(dataset, 'name')).toBeNull();
});

test("a chat's third turn is promoted with its history, and then shows as a test case", async ({ page }) => {
  const project = await Project.create(api);
  const dataset = await project.dataset([], { name: 'golden' });
  const ids = [0, 1, 2].map(newTraceId);
  const turn = (at) => ({ 'input.value': `Q${at}`, 'output.value': `A${at}`, 'session.id': 'chat' });
  await send(project, ...ids.map((id, at) => span(id, 1, 0, turn(at), { at: at * 1000 })));
  const dialog = page.getByRole('dialog');
  await page.goto(`/p/${project.slug}/traces/${ids[2]}`);

  await button(page, 'Promote').click();
  await dialog.getByLabel('Expected output').fill('The corrected answer');
  await dialog.getByLabel('Tags').fill('refund');
  await button(dialog, 'Add to the dataset').click();
  await button(dialog, 'Done').click();
  const [{ input }] = await itemsOf(dataset, 'input');
  expect([...input.history.map(({ content }) => content), input.question]).toEqual(['Q0', 'A0', 'Q1', 'A1', 'Q2']);

  await button(page, 'Promote').click();
  for (const text of ['already a test case in golden', 'The corrected answer', 'refund']) await shows(dialog, text);
  expect(await button(dialog, 'Add to the dataset').isDisabled()).toBe(true);
  await dialog.getByRole('link', { name: 'Open the test case' }).click();
  await shows(page.getByRole('dialog', { name: `trace:${ids[2]}` }), 'The corrected answer');
});

test('a form that is sent just as its page is redrawn closes without asking to discard it', async ({ page }) => {
  const project = await Project.create(api);
  await page.goto(`/p/${project.slug}/datasets/${await project.dataset([{ input: 'First' }])}`);
  await button(page, 'Add item').click();
  await page.getByRole('dialog').getByRole('textbox', { name: 'Input' }).fill('Second');
  // An observer is called after React has changed the page, and before it has run the effects of that change.
  await page.locator('[role=dialog] form').evaluate((form) => {
    const observer = new MutationObserver(() => form.requestSubmit());
    observer.observe(document.querySelector('.switcher'), { characterData: true, childList: true, subtree: true });
  });

  await api.mutate('updateProject', { id: project.id, name: `${project.slug} renamed` });
  await returnTo(page);

  await shows(page.locator('[role=table]'), 'Second');
  await expect.poll(() => page.locator('[role=dialog], [role=alertdialog]').count(), { timeout: 20_000 }).toBe(0);
});

test('a list that was still loading when an item was saved shows that item', async ({ page }) => {
  const project = await Project.create(api);
  const dataset = await project.dataset([{ input: 'First' }]);
  let release;
  await page.route('**/graphql', async (route) => {
    if (release || !route.request().postData().includes('query DatasetItems(')) return route.continue();
    const response = await route.fetch();
    release = () => route.fulfill({ response });
  });
  await page.goto(`/p/${project.slug}/datasets/${dataset}`);
  await expect.poll(() => release).toBeDefined();

  await button(page, 'Add item').click();
  await page.getByRole('dialog').getByRole('textbox', { name: 'Input' }).fill('Second');
  await button(page, 'Save item').click();
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  await release();

  await shows(page.getByRole('table', { name: 'Items' }), 'Second');
});
