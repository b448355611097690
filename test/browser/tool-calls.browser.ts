import { expect } from 'vitest';
import { Project } from '../support/project.ts';
import { api, expectAccessible, shows, test } from './support.ts';

test('expected calls stand beside actual ones, and the simulated user apart from the application', async ({ page }) => {
  const project = await Project.create(api);
  const refund = (amount) => ({ name: 'refund', arguments: { order: '<b>A101</b>', amount } });
  const expected = ['get_order', refund(80), 'send_mail'];
  const dataset = await project.dataset([
    { key: 'leak', input: 'Get a refund.', metadata: { expected_tool_calls: expected } },
  ]);
  const evaluator = await project.evaluator('tool_calls', 'tool_calls');
  const simulation = { endedBy: 'GOAL_REACHED', reason: 'I was paid.', turns: 3, model: 'actor', costUsd: 0.25 };
  async function run(toolCalls) {
    const id = await project.experiment(dataset, [
      { itemKey: 'leak', output: 'Done.', costUsd: 0.5, toolCalls, simulation },
    ]);
    await project.score(id, [evaluator]);
    return id;
  }
  const baseline = await run([{ name: 'get_order' }, refund(80), { name: 'send_mail' }]);
  const candidate = await run([{ name: 'get_order' }, { name: 'search', arguments: { q: 'policy' } }, refund(8)]);

  await page.goto(`/p/${project.slug}/experiments/${candidate}`);
  await shows(page, 'goal reached (1)');
  await shows(page, '$0.25');
  await page.getByText('leak', { exact: true }).click();

  const table = page.getByRole('table', { name: 'Expected and actual tool calls' });
  await expect.poll(() => table.locator('.badge').allInnerTexts()).toEqual(['Matched', 'Extra', 'Differs', 'Missing']);
  const marked = await table.locator('.first-difference').innerText();
  expect(marked).toContain('First difference: amount is 8, and should be 80');
  expect(marked).toContain('<b>A101</b>');
  await shows(page, 'I was paid.');
  await expectAccessible(page);

  await page.goto(`/p/${project.slug}/compare?candidate=${candidate}&baseline=${baseline}`);
  await expect.poll(() => table.count()).toBe(2);
  expect(await table.locator('.first-difference').count()).toBe(1);
});
