import { expect } from 'vitest';
import { Project } from '../support/project.ts';
import { keyValues, newTraceId, send, span, spanIdOf } from '../support/traces.ts';
import { api, button, demo, expectAccessible, readProject, shows, test } from './support.ts';

const newProject = async (name) => ({ api, ...(await api.mutate('createProject', { name }, '{ id slug }')) });

test('a reviewer agrees, disagrees and promotes by keyboard', async ({ page }) => {
  const { id: projectId, slug } = await newProject('reviewing');
  await api.mutate('createDataset', { projectId, name: 'golden' });
  const turns = ['first', 'second'].map((name) => ({
    externalId: name,
    question: `The ${name}?`,
    answer: '<b>No</b>',
  }));
  await api.mutate('submitLiveInteractions', { projectId, interactions: turns });
  const judge = { kind: 'tone', model: 'simulated', promptVersion: '1' };
  for (const { externalId } of turns.toReversed()) {
    const scores = [{ interactionExternalId: externalId, name: 'polite', value: false, judge }];
    await api.mutate('recordScores', { projectId, scores });
  }

  await page.goto(`/p/${slug}/live`);
  await shows(page, '<b>No</b>');
  await page.keyboard.press('d');
  await shows(page, 'The second?');
  await page.keyboard.press('p');
  await page.getByLabel('Expected output').pressSequentially('A kind answer, and no shortcut');
  await expectAccessible(page);
  await button(page, 'Add to the dataset').press('Enter');
  await shows(page, 'Added to golden, version 1.');
  await page.keyboard.press('Enter');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  await page.keyboard.press('a');
  await shows(page, 'the end of the queue');

  const { reviews, dataset } = await readProject(
    slug,
    'reviews { nodes { verdict } } dataset(name: "golden") { version { items { nodes { input expectedOutput } } } }',
  );
  expect(reviews.nodes).toEqual([{ verdict: 'AGREE' }, { verdict: 'DISAGREE' }]);
  expect(dataset.version.items.nodes).toEqual([
    { input: 'The second?', expectedOutput: 'A kind answer, and no shortcut' },
  ]);
});

test('an audit cannot be skipped through, and each review moves its findings', async ({ page }) => {
  await page.goto('/p/demo/live/calibration');
  await page.getByRole('link', { name: 'Continue the audit' }).click();
  await shows(page, 'Judged by');

  expect(await button(page, /^Next/).isDisabled()).toBe(true);
  await page.keyboard.press('a');

  await shows(page, '61 of 80');
});

test("a span shows its model's reasoning apart from the answer, and leads to the spans that it links to", async ({
  page,
}) => {
  const project = await newProject('links');
  const request = newTraceId();
  const job = newTraceId();
  const parts = [
    { type: 'reasoning', content: 'Maybe Lyon? No.' },
    { type: 'text', content: 'Paris' },
  ];
  const links = [
    { traceId: request, spanId: spanIdOf(2), attributes: keyValues({ queue: 'slow' }) },
    { traceId: newTraceId(), spanId: spanIdOf(3) },
  ];
  await send(
    project,
    span(request, 1, 0, {}, { name: 'web request' }),
    span(request, 2, 1, { 'input.value': 'Queued here' }),
    span(job, 1, 0, { 'gen_ai.output.messages': [{ role: 'assistant', parts }] }, { links }),
  );

  await page.goto(`/p/${project.slug}/traces/${job}`);
  for (const text of [/^Reasoning/, 'Maybe Lyon? No.', /^Paris$/]) await shows(page, text);
  await page.getByRole('tab', { name: 'Links' }).click();
  await shows(page, 'which is not in this project');
  await expectAccessible(page);
  await page.getByRole('link', { name: 'web request' }).click();
  await shows(page, 'Queued here');
});

test('a waterfall of 5,000 spans draws only those in sight, and is walked by keyboard', async ({ page }) => {
  const [project, traceId] = [await newProject('waterfall'), newTraceId()];
  const parentOf = (id) => (id === 1 ? 0 : id % 50 === 2 ? 1 : id - ((id - 2) % 50));
  const spans = Array.from({ length: 5_000 }, (_, at) =>
    span(traceId, at + 1, parentOf(at + 1), { 'input.value': `input ${at + 1}` }, { at, ms: at ? 50 : 5_050 }),
  );
  await send(project, ...spans);

  await page.goto(`/p/${project.slug}/traces/${traceId}`);
  await shows(page, '5,000 spans');
  await page.getByRole('tree').press('End');

  await shows(page, 'input 5000');
  expect(await page.getByRole('treeitem').count()).toBeLessThan(60);
  await page.getByRole('tree').press('Home');
  await shows(page, /^input 1$/);
  await page.getByRole('tree').press('ArrowLeft');
  await expect.poll(() => page.getByRole('treeitem').count()).toBe(1);
});

test("an edit does not overwrite a colleague's", async ({ page }) => {
  const { id: projectId, slug } = await newProject('editing');
  const { id: datasetId } = await api.mutate('createDataset', { projectId, name: 'shared' });
  const write = (input) => api.mutate('upsertDatasetItems', { datasetId, items: [{ key: 'a', input }] }, '{ forked }');
  await write('as it was');
  await page.goto(`/p/${slug}/datasets/${datasetId}`);
  await page.getByText('as it was').click();
  await button(page, 'Edit').click();
  await page.getByLabel('Input', { exact: true }).fill('mine');

  await write('theirs');
  await button(page, 'Save item').click();

  await shows(page.getByRole('alert'), 'has changed since it was read');
  expect(await page.getByLabel('Input', { exact: true }).inputValue()).toBe('mine');
});

test("an evaluator's form comes from its config schema", async ({ page }) => {
  const { slug } = await newProject('forms');
  await page.goto(`/p/${slug}/settings/evaluators`);
  await button(page, 'New evaluator').click();
  await page.getByLabel('Kind').selectOption('hit_at_k');
  await page.getByLabel('k', { exact: true }).fill('0');
  await button(page, 'Create evaluator').click();
  await page.getByRole('alert').waitFor();
  await expectAccessible(page);

  await page.getByLabel('k', { exact: true }).fill('3');
  await button(page, 'Create evaluator').click();

  await shows(page.getByRole('table'), 'k: 3');
});

test('metrics sets, app configs, policies and live rules are saved from their forms', async ({ page }) => {
  const { slug } = await newProject('settings');
  async function create(path, noun, submit) {
    await page.goto(`/p/${slug}/settings/${path}`);
    await button(page, `New ${noun}`).click();
    await page.getByLabel(/^Name/).fill(`my-${path}`);
    await button(page, submit).click();
    await shows(page.getByRole('main'), `my-${path}`);
  }
  await create('policies', 'policy', 'Create policy');
  await create('live-rules', 'live rule', 'Save rule');
  await create('app-configs', 'app config', 'Create app config');
  await create('metrics-sets', 'metrics set', 'Create set');

  await page.getByTitle('Edit hit_at_k').click();
  await page.getByLabel('k', { exact: true }).fill('7');
  await button(page, 'Save').click();

  await shows(page, 'k: 7');
});

test('rules for spans and sessions are set in the form, and their scores lead to what was judged', async ({ page }) => {
  const project = await newProject('sessions');
  const { id: projectId, slug } = project;
  await api.mutate('createMetricsSet', { projectId, name: 'tools', entries: [{ kind: 'tool_call_success' }] });
  async function addRule(name, subject, fill) {
    await button(page, 'New live rule').click();
    await page.getByLabel('Name', { exact: true }).fill(name);
    await page.getByLabel('What it scores').selectOption(subject);
    await page.getByLabel('Sample, in percent').fill('100');
    await page.getByLabel('Metrics set').selectOption({ label: 'tools v1' });
    await fill();
    await expectAccessible(page);
    await button(page, 'Save rule').click();
    await page.getByRole('dialog').waitFor({ state: 'detached' });
  }
  await page.goto(`/p/${slug}/settings/live-rules`);
  await addRule('steps', 'SPAN', () => page.getByLabel('Span kind').selectOption('TOOL'));
  await addRule('chats', 'SESSION', () => page.getByLabel('Quiet time').fill('0.02'));
  await shows(page, 'Sessions, after 1 s of quiet');

  const [first, second] = [newTraceId(), newTraceId()];
  const said = (input, output) => ({ 'input.value': input, 'output.value': output, 'session.id': 'chat-7' });
  const tool = { 'openinference.span.kind': 'TOOL', 'tool.name': 'refund', 'output.value': 'The order is locked' };
  await send(
    project,
    span(first, 1, 0, said('My kettle leaks.', 'Which order is it?')),
    span(second, 1, 0, said('Order 7.', 'It is refunded.'), { at: 1_000 }),
    span(second, 2, 1, tool, { at: 1_010, ms: 20, name: 'refund', status: { code: 2 } }),
  );

  await page.goto(`/p/${slug}/traces?sessionId=chat-7`);
  await shows(page, 'See what was judged');
  await expectAccessible(page);
  await page.getByRole('link', { name: 'See what was judged' }).click();
  await shows(page.getByRole('dialog'), 'My kettle leaks.');
  await shows(page.getByRole('dialog'), 'The order is locked');
  await page.keyboard.press('Escape');
  await page.getByLabel('Subject').selectOption('SPAN');
  await shows(page, 'Span refund');
  await page.goto(`/p/${slug}/traces/${second}`);
  await shows(page, 'The span “refund”');
});

test('the custom dashboard follows live traffic from another origin', async ({ page }) => {
  const { id: projectId, slug } = await newProject('custom');
  await page.goto(`${demo.otherOrigin}/dashboard.html`);
  await page.getByLabel('Server').fill(demo.url);
  await page.getByLabel('Project').fill(slug);
  await button(page, 'Connect').click();
  await shows(page, 'Live.');

  // The protocol does not say when a subscription has begun.
  await expect
    .poll(async () => {
      await api.mutate('submitLiveInteraction', { projectId, question: 'Open on Sunday?', answer: 'Yes.' });
      return page.getByText('Open on Sunday?').count();
    })
    .toBeGreaterThan(0);
  await expectAccessible(page);
});

test('a trace is scored from its page, which gives the reason for each skip', async ({ page }) => {
  const project = await newProject('on-request');
  const traceId = newTraceId();
  await send(project, span(traceId, 1, 0, { 'input.value': 'Open?', 'output.value': 'No.', 'session.id': 'chat' }));

  await page.goto(`/p/${project.slug}/traces/${traceId}`);
  await button(page, 'Score trace').click();
  await button(page, 'Start scoring').click();

  await shows(page, 'The sample has no documents');
  await expectAccessible(page);
  await page.goto(`/p/${project.slug}/live/interactions`);
  await shows(page, 'Live scoring has spent');
  await page.getByText('Open?').click();
  await shows(page, 'The sample has no documents');
});

test("an experiment's results are audited from its page", async ({ page }) => {
  const project = await Project.create(api);
  const experimentId = await (await project.yesNo(3)).run(1);

  await page.goto(`/p/${project.slug}/experiments/${experimentId}`);
  await button(page, /^Audit$/).click();
  await button(page, 'Draw the sample').click();
  await shows(page, /^The judge (passed|failed) it/);
  await page.keyboard.press('a');

  await shows(page, '1 of 3, drawn from 3');
  await expectAccessible(page);

  await button(page, 'Delete this audit').click();
  await button(page.getByRole('dialog'), 'Delete').click();
  await page.waitForURL(/experiments/);
  expect((await readProject(project.slug, 'audits { totalCount }')).audits.totalCount).toBe(0);
});
