// Flows that need a server with a config of their own.
import { join } from 'node:path';
import { afterAll, expect } from 'vitest';
import { folderWith } from '../support/files.ts';
import { startModel } from '../support/model.ts';
import { Project } from '../support/project.ts';
import { startTestServer } from '../support/server.ts';
import { newTraceId, send, span } from '../support/traces.ts';
import { button, expectAccessible, shows, test } from './support.ts';

const outside = await startModel();
const config = `
providers: [{ id: local, kind: openai_compatible, base_url: "${outside.url}" }]
judge: { provider: local, model: m }
plugins: [{ source: plugins, secrets: [UPKEEP_KEY] }]
webhooks: { allowed_hosts: ["${new URL(outside.url).host}"] }`;
const asks = `
  import { z } from 'evalgraph/plugin';
  export default { kind: 'asks', version: '1', description: 'For a test.', uses: ['judge'],
    evaluate: ({ output }, { judge }) => judge({ instructions: 'Rate it.', data: { output }, schema: z.object({ score: z.number() }) }) };`;
process.env.UPKEEP_KEY = 'a-made-up-key';
const keyed = `export default [
  { kind: 'greedy', version: '1', description: 'For a test.', secrets: ['OTHER_KEY'], evaluate: () => 1 },
  { kind: 'keyed', version: '1', description: 'For a test.', secrets: ['UPKEEP_KEY'], files: ['asks.js'],
    evaluate: ({ output }, { secrets }) => ({ score: 1, metrics: { length: output.length }, explanation: output + ' and ' + secrets.UPKEEP_KEY }) }];`;
const folder = folderWith({ 'c.yaml': config, 'plugins/asks.js': asks, 'plugins/keyed.js': keyed });
const { url, api, close } = await startTestServer({ configFile: join(folder, 'c.yaml') });
afterAll(close);

/** One second of silence: a header for 8,000 mono samples of 8 bits, and those. */
const WAV = Buffer.concat([
  Buffer.from('52494646641f000057415645666d74201000000001000100401f0000401f00000100080064617461401f0000', 'hex'),
  Buffer.alloc(8_000, 128),
]);

test("an item's picture is drawn and its sound can be played", async ({ page }) => {
  const project = await Project.create(api);
  async function upload(bytes, contentType) {
    const input = { projectId: project.id, file: new File([bytes], 'f'), contentType };
    return (await api.mutate('uploadMedia', input, '{ referenceString }')).referenceString;
  }
  const picture = await upload(await page.screenshot({ clip: { x: 0, y: 0, width: 40, height: 30 } }), 'image/png');
  const dataset = await project.dataset([{ key: 'both', input: { picture, sound: await upload(WAV, 'audio/wav') } }]);

  await page.goto(`${url}/p/${project.slug}/datasets/${dataset}`);
  await page.getByText('both', { exact: true }).click();

  await expect.poll(() => page.locator('img.media').evaluate((image) => image.naturalWidth)).toBe(40);
  await expect.poll(() => page.locator('audio').evaluate((sound) => sound.duration)).toBe(1);
});

test('a webhook is saved, shows its secret, and is called', async ({ page }) => {
  const project = await Project.create(api);
  Object.assign(outside, { reply: () => ({ status: 202 }), requests: [] });
  await page.goto(`${url}/p/${project.slug}/datasets/${await project.dataset()}?tab=remote`);

  await page.getByLabel('URL').fill(outside.url);
  await page.getByLabel('Payload').fill('{"branch": "main"}');
  await button(page, 'Save webhook').click();
  await shows(page, 'Copy the signing secret now');
  await button(page, 'Run now').click();

  await shows(page, 'HTTP 202');
  expect(outside.requests.map(({ body }) => body.payload)).toEqual([{ branch: 'main' }]);
});

test("a judge's errors are retried from the experiment's page", async ({ page }) => {
  const project = await Project.create(api);
  const dataset = await project.dataset([{ key: 'a', input: 'Why?' }]);
  const experiment = await project.experiment(dataset, [{ itemKey: 'a', output: 'Because.' }]);
  outside.reply = () => 'No verdict.';
  await project.score(experiment, [await project.evaluator('polite', 'asks')]);
  await page.goto(`${url}/p/${project.slug}/experiments/${experiment}`);

  outside.reply = () => ({ score: 1 });
  await button(page, 'Retry 1 error').click();

  await button(page, 'Retry 1 error').waitFor({ state: 'detached' });
  await expect
    .poll(() => api.node(experiment, 'runs { summary { mean errors } }'))
    .toEqual({ runs: [{ summary: { mean: 1, errors: 0 } }] });
});

test('an earlier audit can still be opened', async ({ page }) => {
  const { id: projectId, slug } = await Project.create(api);
  const judge = { kind: 'tone', model: 'simulated', promptVersion: '1' };
  for (const externalId of ['a', 'b', 'c']) {
    await api.mutate('submitLiveInteractions', {
      projectId,
      interactions: [{ externalId, question: '?', answer: '!' }],
    });
    const scores = [{ interactionExternalId: externalId, name: 'polite', value: true, judge }];
    await api.mutate('recordScores', { projectId, scores });
  }
  for (const size of [2, 3]) await api.mutate('createAudit', { projectId, judge, size });

  await page.goto(`${url}/p/${slug}/live/calibration`);
  await page
    .getByRole('row', { name: /0 of 2/ })
    .getByRole('link')
    .click();

  await shows(page, '0 of 2, drawn from 3');
});

test('a baseline that was scored differently is scored again from the compare page', async ({ page }) => {
  const project = await Project.create(api);
  const { run } = await project.yesNo(20);
  const baseline = await run(0);
  const candidate = await run(10);
  await project.score(candidate, [await project.evaluator('quality', 'exact_match', { case_sensitive: false })]);

  await page.goto(`${url}/p/${project.slug}/compare?${new URLSearchParams({ candidate, baseline })}`);
  await shows(page, 'config.case_sensitive (true against false)');
  // The refresh that the click starts is answered as before the scoring, and only once that has ended.
  const compare = page.waitForResponse((response) => /query Compare\b/.test(response.request().postData()));
  await page.reload();
  const outdated = await (await compare).json();
  let held = false;
  await page.route('**/graphql', async (route) => {
    if (held || !/query Compare\b/.test(route.request().postData())) return route.continue();
    held = true;
    await button(page, 'Score again').waitFor({ state: 'detached' });
    await route.fulfill({ json: outdated });
  });
  await button(page, 'Score again').click();

  await shows(page, 'is worse than');
  await shows(page, 'were scored again');
});

test('the Score dialog offers the evaluators that fit when the metrics set does not', async ({ page }) => {
  const project = await Project.create(api);
  const dataset = await project.dataset([
    { key: 'a', input: 'Capital?', evalType: 'regex', metadata: { params: { pattern: 'P' } } },
  ]);
  const experiment = await project.experiment(dataset, [{ itemKey: 'a', output: 'Paris' }]);

  await page.goto(`${url}/p/${project.slug}/experiments/${experiment}`);
  await button(page, 'Score').click();
  await page.getByRole('checkbox', { name: /^by_eval_type/ }).check();
  await button(page, 'Start scoring').click();

  await expect
    .poll(async () => (await api.node(experiment, 'runs { name summary { mean } }')).runs, { timeout: 20_000 })
    .toEqual([{ name: 'by_eval_type', summary: { mean: 1 } }]);
});

test('a scoring that waits for outputs says so, and can be finished', async ({ page }) => {
  const project = await Project.create(api);
  const dataset = await project.dataset(['a', 'b'].map((key) => ({ key, input: key, expectedOutput: 'yes' })));
  const experimentId = await project.experiment(dataset, [{ itemKey: 'a', output: 'yes' }]);
  const evaluatorIds = [await project.evaluator('right', 'exact_match')];
  const { id } = await api.mutate('startScoring', { experimentId, evaluatorIds, follow: true });

  await page.goto(`${url}/p/${project.slug}/experiments/${experimentId}`);
  await shows(page, 'Waiting for outputs');
  await button(page, 'Finish').click();

  await page.getByText('Waiting for outputs').waitFor({ state: 'detached' });
  expect((await project.finish(id)).right.summary).toMatchObject({ mean: 0.5, missing: 1 });
});

test('lists of live traffic show an error beside the scores that passed', async ({ page }) => {
  const project = await Project.create(api);
  const traceId = newTraceId();
  await send(project, span(traceId, 1, 0, { 'input.value': 'Open?', 'output.value': 'No.' }));
  const entries = [
    { name: 'quick', kind: 'latency', config: { max_ms: 500 } },
    { name: 'very_quick', kind: 'latency', config: { max_ms: 5 } },
    { name: 'polite', kind: 'asks' },
  ];
  const set = await api.mutate('createMetricsSet', { projectId: project.id, name: 'live', entries });
  outside.reply = () => 'No verdict.';
  await api.mutate('scoreLive', { projectId: project.id, metricsSetId: set.id, traceIds: [traceId] });

  await page.goto(`${url}/p/${project.slug}/live/interactions`);
  // A row has room for two badges, and counts the rest.
  const passedIn = (name) => page.getByRole('row', { name }).getByTitle('quick 1', { exact: true }).waitFor();
  await passedIn(/Trace.*1 error.*very_quick 0.*\+1/);
  await page.getByText('Open?').click();
  await shows(page.getByRole('dialog'), '1 error');
  await page.goto(`${url}/p/${project.slug}/traces`);
  await passedIn(/1 error.*very_quick 0.*\+1/);
});

test('a run that is all errors says so first, and reasoning is folded beneath its answer', async ({ page }) => {
  const project = await Project.create(api);
  const dataset = await project.dataset([{ key: 'norway', input: 'Which capital?', expectedOutput: 'Oslo' }]);
  const experiment = await project.experiment(dataset, [
    { itemKey: 'norway', output: '<think>Could be Oslo. No.</think>Bergen' },
  ]);
  await project.score(experiment, [await project.evaluator('sums', 'numeric')]);

  await page.goto(`${url}/p/${project.slug}/experiments/${experiment}`);
  await shows(page.getByRole('alert'), /^sums gave no score, only 1 error\..*expected_pattern/);
  await page.getByText('norway', { exact: true }).click();

  const drawer = page.getByRole('dialog');
  await drawer.getByText('Bergen', { exact: true }).waitFor();
  expect(await drawer.getByText('Could be Oslo. No.').isVisible()).toBe(false);
  await drawer.getByText(/^Reasoning/).click();
  await shows(drawer, 'Could be Oslo. No.');
});

test('a new experiment is named after the file that was chosen last', async ({ page }) => {
  const project = await Project.create(api);
  await project.dataset([{ key: 'a', input: 'Why?' }]);
  await page.goto(`${url}/p/${project.slug}/experiments`);
  await button(page, 'New experiment').first().click();

  for (const name of ['old', 'new']) {
    const file = { name: `${name}.csv`, mimeType: 'text/csv', buffer: Buffer.from('id,output\na,So.') };
    await page.getByLabel('Outputs file').setInputFiles(file);
    await expect.poll(() => page.getByLabel('Name', { exact: true }).inputValue()).toBe(name);
  }
});

test('plugins are listed, and tried on a typed sample and on a stored output', async ({ page }) => {
  const project = await Project.create(api);
  const dataset = await project.dataset([{ key: 'capital', input: 'Capital of France?', expectedOutput: 'Paris' }]);
  const experiment = await project.experiment(dataset, [{ itemKey: 'capital', output: 'Lyon' }]);
  const verdict = page.getByRole('region', { name: 'Verdict' });

  await page.goto(`${url}/p/${project.slug}/settings/plugins`);
  await shows(page, 'greedy needs the secret OTHER_KEY, which its source is not granted');
  await shows(page.getByRole('row', { name: /^keyed/ }), 'UPKEEP_KEY');
  await expectAccessible(page);
  await page.getByLabel('Search plugins').fill('KEYED');
  await expect.poll(() => button(page, /^Try /).count(), { timeout: 20_000 }).toBe(1);
  await button(page, 'Try keyed').click();
  await page.getByLabel('Output', { exact: true }).fill('<b>Hello</b>');
  await button(page, 'Try it').click();
  await shows(verdict, '<b>Hello</b> and [secret UPKEEP_KEY]');
  await page.getByLabel('Output', { exact: true }).fill('Another');
  await verdict.waitFor({ state: 'detached' });

  await page.goto(`${url}/p/${project.slug}/experiments/${experiment}?item=capital`);
  await button(page, 'Try an evaluator').click();
  await button(page, 'Try it').click();
  await shows(verdict, 'Expected "Paris", got "Lyon".');
  expect(await api.node(experiment, 'runs { id }')).toEqual({ runs: [] });
});
