import { expect } from 'vitest';
import { api, button, expectAccessible, readProject, shows, test } from './support.ts';

test('a monitor is made, edited, paused and deleted', async ({ page }) => {
  await api.mutate('createProject', { name: 'watched' });
  const monitors = async () => (await readProject('watched', 'monitors { bound filter falseAlarmsPerYear }')).monitors;
  await page.goto('/p/watched/monitors');
  await button(page, 'New monitor').click();
  await page.getByLabel('Name', { exact: true }).fill('errors');
  await page.getByLabel('Compared with').selectOption('The last 7 days');
  await button(page, 'Save monitor').click();
  await shows(page, 'The earlier period has 0 visits');
  await page.getByLabel('Compared with').selectOption('A fixed bound');
  await page.getByLabel('Highest error rate').fill('7');
  await page.getByText('Which traces, and more').click();
  await page.getByLabel('Environment').fill('production');
  await expectAccessible(page);
  await button(page, 'Save monitor').click();

  await shows(page, 'Too little data');
  await page.getByRole('link', { name: 'errors' }).click();
  await shows(page, 'The error rate should be at most 7%.');
  expect(await page.getByRole('link', { name: 'Its worst traces' }).getAttribute('href')).toBe(
    '/p/watched/traces?environment=production&show=errors&range=24h',
  );
  await expectAccessible(page);
  await button(page, 'Edit').click();
  await page.getByLabel('False alarms a year').fill('4');
  await button(page, 'Save monitor').click();
  await shows(page, 'At most 4');
  expect(await monitors()).toEqual([{ bound: 0.07, filter: { environment: 'production' }, falseAlarmsPerYear: 4 }]);

  await button(page, 'Pause').click();
  await button(page, 'Resume').click();
  await shows(page, 'Too little data');
  await button(page, 'Delete errors').click();
  await button(page.getByRole('dialog'), 'Delete').click();
  await shows(page, 'No monitors yet');
});
