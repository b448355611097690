import { afterAll, expect } from 'vitest';
import { folderWith } from '../support/files.ts';
import { startModel } from '../support/model.ts';
import { signedIn } from '../support/people.ts';
import { Project } from '../support/project.ts';
import { startTestServer } from '../support/server.ts';
import { keyValues, newTraceId, send, span } from '../support/traces.ts';
import { button, shows, test } from './support.ts';

const model = await startModel();
const config = `providers: [{id: lab, kind: openai_compatible, base_url: "${model.url}"}]\njudge: {provider: lab, model: j}`;
const configFile = `${folderWith({ 'c.yaml': config })}/c.yaml`;
const server = await startTestServer({ apiKey: 'the-operators-key', threads: 1, configFile });
afterAll(server.close);

const DAY_MS = 86_400_000;
const eventually = (read) => expect.poll(read, { timeout: 20_000 });

async function enter(page, name) {
  const project = await Project.create(server.api);
  await page.context().addCookies([(await signedIn(server, project, 'EDITOR', { name })).cookie]);
  await page.setViewportSize({ width: 1280, height: 900 });
  return { project, open: (path) => page.goto(`${server.url}/p/${project.slug}/${path}`) };
}

async function remove(page, what) {
  await button(page, `Delete ${what}`).click();
  await button(page.getByRole('dialog', { name: `Delete ${what}?` }), 'Delete').click();
}

test('the first traces appear by themselves, with honest totals, and can be read and deleted', async ({ page }) => {
  const { project, open } = await enter(page, 'reader');
  await open('traces');
  await shows(page, 'No traces yet');
  await shows(page, 'authorization=Bearer%20KEY');

  const traceId = newTraceId();
  const call = { id: 'c', type: 'function', function: { name: 'refund', arguments: '{"order":"A1"}' } };
  const root = {
    'input.value': JSON.stringify({ temperature: 0.3, messages: [{ role: 'user', content: 'Refund <b>A1</b>' }] }),
    'output.value': JSON.stringify({ choices: [{ message: { role: 'assistant', tool_calls: [call] } }] }),
    ...{ 'openinference.span.kind': 'CHAIN', 'user.id': 'ada', 'session.id': 'chat-1' },
  };
  const thrown = { 'exception.stacktrace': 'Error: locked\n    at refund (shop.js:7)' };
  const events = [{ name: 'exception', timeUnixNano: `${Date.now()}000000`, attributes: keyValues(thrown) }];
  const llm = { 'openinference.span.kind': 'LLM', 'llm.model_name': 'unheard-of', 'llm.token_count.prompt': 9 };
  await send(
    project,
    span(traceId, 1, 0, root, { name: 'refunding', events, status: { code: 2 } }),
    span(traceId, 2, 1, { ...llm, 'llm.cost.total': 0.0007 }),
    span(traceId, 3, 1, llm),
    span(newTraceId(), 1, 0, { ...llm, 'llm.cost.total': 0.002 }, { at: -9 * 365 * DAY_MS }),
  );

  const row = page.getByRole('row').filter({ hasText: 'refunding' });
  await eventually(() => row.innerText()).toMatch(/\d\d:\d\d:\d\d.*Refund <b>A1<\/b>.*≥ \$0\.0007\s+ada\s+chat-1/s);
  await row.getByRole('img', { name: 'Error' }).waitFor();
  expect(await row.getByRole('link').evaluate((name) => name.scrollWidth - name.clientWidth)).toBe(0);
  expect(await page.getByRole('table').evaluate((table) => table.scrollWidth - table.clientWidth)).toBe(0);
  await shows(page.locator('[data-measure=count]'), /^2$/);
  await shows(page.locator('[data-measure=costUsd]'), '≥ $0.0027');
  await page.getByLabel('Time').selectOption('24h');
  await shows(page.locator('[data-measure=count]'), /^1$/);
  await button(page, 'Show how to send').click();
  await shows(page.getByRole('dialog'), 'with the ingest scope');
  await page.goBack();

  await row.click();
  await shows(page.getByRole('list', { name: 'Input' }), /^Refund <b>A1<\/b>$/);
  await shows(page.getByRole('list', { name: 'Output' }), 'order: A1');
  await shows(page, 'temperature: 0.3');
  await button(page, 'Show raw JSON').first().click();
  await shows(page, '"role":"user"');
  await page.getByRole('tab', { name: 'Events' }).click();
  expect(await page.getByText('Error: locked').innerText()).toBe(thrown['exception.stacktrace']);
  await page.evaluate("document.documentElement.style.fontSize = '24px'");
  await eventually(async () => (await page.getByRole('treeitem').first().boundingBox()).height).toBe(45);

  await remove(page, 'this trace');
  await eventually(() => page.getByRole('table').getByRole('link').allInnerTexts()).toEqual(['step 1']);
});

test('a refused key, a junk reply and a skip show beside a pass, and can be tried again', async ({ page }) => {
  const { project, open } = await enter(page, 'mender');
  const { api, id: projectId } = project;
  const entries = [
    { name: 'latency', kind: 'latency', config: { max_ms: 5_000 } },
    { name: 'polite', kind: 'llm_judge', config: { rubric: 'Is it polite?' } },
    { kind: 'groundedness' },
  ];
  const set = await api.mutate('createMetricsSet', { projectId, name: 'live', entries });
  model.reply = () => ({ status: 401, body: { error: { message: 'This key is revoked' } } });
  const traceId = newTraceId();
  await send(project, span(traceId, 1, 0, { 'input.value': 'Open?', 'output.value': 'No.', 'session.id': 'chat' }));
  await api.mutate('scoreLive', { projectId, metricsSetId: set.id, traceIds: [traceId] });
  async function retry(label) {
    await button(page, label).click();
    await button(page, 'Start scoring').click();
  }

  for (const path of [
    `traces/${traceId}`,
    'live/interactions?show=unscored',
    'sessions',
    'sessions/transcript?id=chat',
    'traces',
  ]) {
    await open(path);
    for (const text of ['This key is revoked', 'The sample has no documents']) await shows(page, text);
  }
  await shows(page.getByRole('table'), '1 error');

  model.reply = () => 'Lovely weather.';
  await retry('Score the 1 with errors again');
  await shows(page, /polite: .*(JSON|reply)/);
  await eventually(() => page.getByText('This key is revoked').count()).toBe(0);

  model.reply = () => ({ reason: 'So it seems.', passed: true, score: 1 });
  await retry('Score the 1 with errors again');
  await eventually(() => page.getByRole('table').innerText()).toMatch(/1 skipped.*latency\s+1.*\+1/s);
  await shows(page, 'Some evaluators were skipped');

  await open('live/interactions?show=unscored');
  await button(page, 'Score it again').waitFor();
  await page.getByText('Open?').click();
  await remove(page, 'this interaction');
  await shows(page, 'No interaction meets these filters');
});

test('a monitor whose traffic has stopped says so in the list and on its page', async ({ page }) => {
  const { project, open } = await enter(page, 'watcher');
  const watch = { projectId: project.id, name: 'quiet', figure: 'ERROR_RATE', bound: 0.1 };
  await server.api.mutate('setMonitor', watch, '{ secret }');
  const lastTrafficAt = JSON.stringify({ lastTrafficAt: Date.now() - 2.5 * 3_600_000 });
  await server.db.$executeRaw`update monitor set progress = progress::jsonb || ${lastTrafficAt}::text::jsonb`;

  await open('monitors');
  for (const text of [/^Traffic has stopped$/, '2 h ago']) await shows(page, text);
  await page.getByRole('link', { name: 'quiet' }).click();
  for (const text of ['History', /^Traffic has stopped$/, '2 h ago']) await shows(page, text);
  await shows(page, 'A visit is a run of traces from one user');
});
