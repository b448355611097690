import { expect } from 'vitest';
import { Project } from '../support/project.ts';
import { newTraceId, send, span } from '../support/traces.ts';
import { api, expectAccessible, shows, test } from './support.ts';

const chat = (result, answer) => [
  { role: 'user', content: 'Refund <b>A101</b>' },
  { role: 'assistant', content: [{ type: 'tool_use', id: 'a', name: 'refund', input: { order: 'A101' } }] },
  { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'a', ...result }] },
  { role: 'assistant', content: answer },
];

test('a transcript is a conversation in the drawer, in a comparison and in a trace', async ({ page }) => {
  const project = await Project.create(api);
  const dataset = await project.dataset([{ key: 'leak', input: 'Get a refund.' }]);
  const evaluator = await project.evaluator('tools', 'tool_call_success');
  async function run(transcript) {
    const id = await project.experiment(dataset, [{ itemKey: 'leak', transcript }]);
    await project.score(id, [evaluator]);
    return id;
  }
  const refused = chat(
    { content: JSON.stringify({ log: 'x'.repeat(400), cause: 'Too late' }), is_error: true },
    'Sorry.',
  );
  const baseline = await run(chat({ content: 'Sent' }, 'Done.'));
  const candidate = await run(refused);
  const named = (name) => page.getByRole('list', { name, exact: true });

  await page.goto(`/p/${project.slug}/experiments/${candidate}?item=leak`);
  await shows(page, 'Conversation: 4 messages, 1 tool call');
  const messages = named('Conversation').getByRole('listitem');
  expect(await messages.allInnerTexts()).toEqual([
    expect.stringContaining('Refund <b>A101</b>'),
    expect.stringMatching(/refund\s+order: A101/),
    expect.stringMatching(/refund\s+Failed/),
    expect.stringContaining('Sorry.'),
  ]);
  expect(await messages.nth(2).innerText()).not.toContain('Too late');
  await messages.nth(2).locator('summary').click();
  await shows(messages.nth(2), '"cause": "Too late"');
  await expectAccessible(page);

  await page.setViewportSize({ width: 390, height: 900 });
  await page.goto(`/p/${project.slug}/compare?candidate=${candidate}&baseline=${baseline}`);
  await shows(named('Conversation before'), 'Sent');
  await shows(named('Conversation after'), 'Failed');
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBeLessThanOrEqual(390);

  const traceId = newTraceId();
  const said = {
    'gen_ai.operation.name': 'chat',
    'gen_ai.input.messages': JSON.stringify(refused.slice(0, 3)),
    'gen_ai.output.messages': JSON.stringify(refused.slice(3)),
  };
  await send(project, span(traceId, 1, 0), span(traceId, 2, 1, said));
  await page.goto(`/p/${project.slug}/traces/${traceId}`);
  await page.getByRole('tab', { name: 'Conversation' }).click();
  await expect.poll(() => messages.count()).toBe(4);
});
