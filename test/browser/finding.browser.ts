import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { Project } from '../support/project.ts';
import { newTraceId, send, span } from '../support/traces.ts';
import { api, button, expectAccessible, shows, test } from './support.ts';

const SESSION = 'chat/7 50%.html';

const turn = (name, at, input, model, cost, plan) =>
  span(
    newTraceId(),
    1,
    0,
    {
      ...{ 'openinference.span.kind': 'LLM', 'llm.model_name': model, 'llm.cost.total': cost, 'user.id': 'ada' },
      ...{ 'input.value': input, 'output.value': `About ${name}.`, 'session.id': plan === 'pro' ? SESSION : 'other' },
      metadata: JSON.stringify({ plan }),
    },
    { name, at },
  );

test('traces are searched, filtered, sorted and exported, and lead to their session', async ({ page }) => {
  const project = await Project.create(api);
  const spans = [
    turn('first', 0, 'My blue <b>kettle</b> leaks', 'small', 0.5, 'pro'),
    turn('second', 1_000, 'The KETTLE still leaks', 'large', 0.25, 'pro'),
    turn('third', 2_000, 'Where is my parcel?', 'small', 0.125, 'free'),
  ];
  await send(project, ...spans);
  const scores = spans.map(({ traceId }, at) => ({ traceId, name: 'helpful', value: [1, 0, 0.5][at] }));
  await api.mutate('recordScores', {
    projectId: project.id,
    scores: [
      ...scores,
      { sessionId: SESSION, name: 'resolved', value: false },
      { traceId: spans[1].traceId, name: 'safe', value: false },
    ],
  });
  const listed = () =>
    expect.poll(() => page.getByRole('table').getByRole('link').allInnerTexts(), { timeout: 20_000 });

  await page.goto(`/p/${project.slug}/traces`);
  await page.getByLabel('Sort by score').selectOption('helpful');
  await listed().toEqual(['second', 'third', 'first']);
  await page.getByRole('searchbox').fill('kettle');
  await listed().toEqual(['second', 'first']);
  await button(page, 'Cost').click();
  await listed().toEqual(['first', 'second']);

  await button(page, 'Export').click();
  const download = page.waitForEvent('download');
  await page.getByRole('menuitem', { name: 'This view as JSON', exact: true }).click();
  const exported = JSON.parse(readFileSync(await (await download).path(), 'utf8'));
  expect(exported.map(({ name }) => name)).toEqual(['first', 'second']);

  await page.getByRole('searchbox').fill('');
  await listed().toHaveLength(3);
  await button(page, 'More filters').click();
  await page.getByLabel('Model').fill('small');
  await page.getByLabel('Metadata key').fill('plan');
  await page.locator('option[value="free"]').waitFor({ state: 'attached' });
  await page.getByLabel('Metadata value').fill('pro');
  await expectAccessible(page);
  await button(page, 'Apply').click();
  await listed().toEqual(['first']);
  await page.getByLabel('Time').selectOption('between');
  await page.getByLabel('Before', { exact: true }).fill('2020-01-01T00:00');
  await shows(page, 'No trace meets these filters');
  await page.getByLabel('From', { exact: true }).fill('2021-01-01T00:00');
  await shows(page, 'This range ends before it begins');

  await page.goto(`/p/${project.slug}/sessions?search=leaks`);
  await listed().toEqual([SESSION]);
  await shows(page.getByRole('table'), '1 failed');
  await expectAccessible(page);
  await page.getByRole('link', { name: SESSION }).click();
  await shows(page.getByRole('list', { name: 'Conversation' }), 'My blue <b>kettle</b> leaks');
  await page.reload();
  for (const text of ['About second.', '$0.75', 'resolved 0', 'helpful: mean 0.500 of 2 scores'])
    await shows(page, text);
  await expectAccessible(page);
});
