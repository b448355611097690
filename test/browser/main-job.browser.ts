import { expect } from 'vitest';
import { button, expectAccessible, shows, test } from './support.ts';

const NUMBERS = Array.from({ length: 24 }, (_, at) => at + 1);
const file = (name, lines) => ({ name, mimeType: 'text/csv', buffer: Buffer.from(lines.join('\n')) });
const CASES = file('cases.csv', [
  'id,question,expected_answer',
  ...NUMBERS.map((n) => `n${n},Twice ${n}?,is ${2 * n}`),
]);
const outputs = (name, answer) =>
  file(`${name}.csv`, ['id,what it said', ...NUMBERS.map((n) => `n${n},is ${answer(n)}`)]);

test('files become a verdict: import, score with live progress, compare', async ({ page }) => {
  const dialog = page.getByRole('dialog');
  const open = (name) => page.getByRole('navigation', { name: 'Project' }).getByRole('link', { name }).click();
  async function submit(label) {
    await expectAccessible(page);
    await button(dialog, label).click();
    await dialog.waitFor({ state: 'detached' });
  }
  async function create(noun, name) {
    await button(page, `New ${noun}`).first().click();
    await dialog.getByLabel('Name', { exact: true }).fill(name);
    await submit(`Create ${noun}`);
  }
  async function score(outputsFile) {
    await open('Experiments');
    await button(page, 'New experiment').first().click();
    await dialog.getByLabel('Outputs file').setInputFiles(outputsFile);
    await dialog.getByRole('alert').waitFor();
    await dialog.getByLabel('Output', { exact: true }).fill('what it said');
    await shows(dialog, 'Missing');
    await submit('Create experiment');
    await button(page, 'Score').first().click();
    await dialog.getByRole('checkbox', { name: /slow_match/ }).check();
    await submit('Start scoring');
    const progress = page.getByRole('progressbar', { name: 'Scoring progress' });
    await progress.and(page.locator(':not([value="0"], [value="24"])')).waitFor();
    await progress.waitFor({ state: 'detached' });
  }

  await page.goto('/');
  await create('project', 'doubling');
  await open('Settings');
  await button(page, 'New evaluator').click();
  await dialog.getByLabel('Kind').selectOption('slow_match');
  await submit('Create evaluator');

  await open('Datasets');
  await create('dataset', 'sums');
  await button(page, 'Import').first().click();
  await dialog.getByLabel('File to import').setInputFiles(CASES);
  await shows(dialog.getByRole('table', { name: 'Preview' }), 'Twice 1?');
  await submit('Import items');
  await shows(page, 'Twice 2?');

  await score(outputs('before', (n) => 2 * n));
  await score(outputs('after', (n) => (n % 2 ? 2 * n : n)));
  await open('Compare');

  await shows(page, /after is worse than before/);
  expect(page.url()).toMatch(/baseline=/);
  await expectAccessible(page);
});
