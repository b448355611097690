import { afterAll, expect } from 'vitest';
import { parseGlobalID } from '../../src/base/global-id.ts';
import { signedIn } from '../support/people.ts';
import { Project } from '../support/project.ts';
import { startTestServer } from '../support/server.ts';
import { test as base, button, expectAccessible, returnTo, shows } from './support.ts';

const server = await startTestServer({ apiKey: 'the-operators-key', threads: 1 });
afterAll(server.close);
const { api, url, db } = server;

/** A new project, with the page signed in as an admin of the server. */
const test = base.extend({
  async project({ page }, use) {
    const project = await Project.create(api);
    const { user, cookie } = await signedIn(server, project, 'ADMIN');
    await api.mutate('updateUser', { email: user.email, isAdmin: true });
    await page.context().addCookies([cookie]);
    await use(Object.assign(project, { open: (path) => page.goto(`${url}/p/${project.slug}/${path}`) }));
  },
});

const field = (page, label) => page.getByLabel(label, { exact: true });
const closed = (page) => page.getByRole('dialog').waitFor({ state: 'detached' });
async function refused(page, submit, why) {
  await button(page, submit).click();
  await shows(page.getByRole('alert'), why);
}
async function discard(page) {
  await page.keyboard.press('Escape');
  await button(page, 'Discard').click();
  await closed(page);
}

test('a policy is not saved over a taken name, a newer version or an unseen warning', async ({ page, project }) => {
  await project.evaluator('quality', 'exact_match');
  const save = (source) => api.mutate('createReleasePolicy', { projectId: project.id, name: 'release', source });
  const latest = async (name) =>
    (await api.node(project.id, `releasePolicy(name: "${name}") { version source }`)).releasePolicy;
  await project.open('settings/policies');
  await button(page, 'New policy').click();
  await save('quality: {min: 0.8}');

  await field(page, 'Name').fill('release');
  await refused(page, 'Create policy', '"release" already exists');
  await field(page, 'Name').fill('nightly');
  await field(page, 'Rules, in YAML').fill('qualty: {min: 0.5}');
  await button(page, 'Create policy').click();
  await shows(page, 'Did you mean "quality"?');
  expect(await latest('nightly')).toBeNull();
  await button(page, 'Save all the same').click();
  await closed(page);

  await page.getByRole('row', { name: /^release/ }).click();
  await field(page, 'Rules, in YAML').fill('quality: {min: 0.1}');
  expect(Object.fromEntries(new URL(page.url()).searchParams)).toEqual({ policy: 'release', version: '1' });
  await save('quality: {min: 0.9}');
  await refused(page, 'Save as the next version', 'is at version 2 now');
  await shows(page.locator('ins'), '9');
  expect(await latest('release')).toEqual({ version: 2, source: 'quality: {min: 0.9}' });
  await page.getByLabel('Replace version 2 all the same').check();
  await button(page, 'Save as the next version').click();
  await closed(page);
  expect(await latest('release')).toEqual({ version: 3, source: 'quality: {min: 0.1}' });

  await page.getByRole('row', { name: /^release 3/ }).waitFor();
  expect(await page.getByRole('row', { name: /^release/ }).count()).toBe(1);
  await page.getByLabel('Show earlier versions').check();
  await page.getByRole('row', { name: /^release 1/ }).waitFor();
});

test('a saved evaluator is tried, joins a set and moves in it, and is marked once its plugin is gone', async ({
  page,
  project,
}) => {
  const evaluator = await project.evaluator('quality', 'exact_match');
  const set = await api.mutate('createMetricsSet', { projectId: project.id, name: 'live', entries: [{ kind: 'mrr' }] });
  await api.mutate('setLiveRule', { projectId: project.id, name: 'all', metricsSetId: set.id });
  const entries = async () => (await api.node(set.id, 'entries { name threshold }')).entries;
  const card = page.locator('.card', { hasText: 'live v1' });

  await project.open('settings/evaluators?evaluator=quality');
  await button(page, 'Try this version').click();
  for (const label of ['Output', 'Expected output']) await field(page, label).fill('Paris');
  await button(page, 'Try it').click();
  await shows(page.getByRole('region', { name: 'Verdict' }), 'exact_match');
  await project.open('settings/evaluators');
  await button(page, 'New evaluator').click();
  await field(page, 'Metric name').fill('quality');
  await refused(page, 'Create evaluator', '"quality" already exists');
  await discard(page);

  await page.getByRole('link', { name: 'Metrics sets' }).click();
  await button(page, 'New metrics set').click();
  await field(page, 'Name of the set').fill('live');
  await refused(page, 'Create set', '"live" already exists');
  await discard(page);
  await button(card, 'Add a saved evaluator').click();
  await button(page, 'Add').click();
  await button(card, 'Move quality up').click();
  await expect.poll(entries).toMatchObject([{ name: 'quality' }, { name: 'mrr' }]);

  // This is what a server finds after a restart without the plugin.
  await db.evaluator.update({ where: { id: Number(parseGlobalID(evaluator).id) }, data: { kind: 'gone' } });
  await db.metricsSetEntry.updateMany({ where: { name: 'quality' }, data: { kind: 'gone' } });
  await page.getByRole('link', { name: 'Evaluators' }).click();
  await shows(page.getByRole('row', { name: /^quality/ }), 'Cannot score');
  await page.getByRole('link', { name: 'Live rules' }).click();
  await shows(page.getByRole('row', { name: /^all/ }), 'Cannot score');
  await page.getByRole('link', { name: 'Metrics sets' }).click();
  await shows(card, 'quality: Its plugin is gone');
  await card.getByTitle('Edit quality').click();
  await field(page, 'Threshold').fill('0.4');
  await button(page, 'Save').click();
  await closed(page);
  expect((await entries())[0]).toEqual({ name: 'quality', threshold: 0.4 });
});

test('live rules and monitors keep what someone else has saved meanwhile', async ({ page, project }) => {
  const projectId = project.id;
  await project.open('settings/live-rules');
  await button(page, 'New live rule').click();
  await api.mutate('setLiveRule', { projectId, name: 'all' });
  await field(page, 'Name').fill('all');
  await refused(page, 'Save rule', '"all" already exists');
  await discard(page);

  await page.getByRole('row', { name: /^all/ }).click();
  await field(page, 'Environment').fill('staging');
  await api.mutate('setLiveRule', { projectId, name: 'all', samplingRate: 0.5 });
  await refused(page, 'Save rule', 'was changed after you opened it');
  await discard(page);
  await page.getByRole('row', { name: /^all.*50/ }).click();
  await page.getByText('More conditions').click();
  await field(page, 'Trace status').selectOption('ERROR');
  await page.getByLabel('All of these tags').fill('beta, paid');
  await page.getByLabel('Shortest trace').fill('250');
  await button(page, 'Save rule').click();
  await closed(page);
  expect((await api.node(projectId, 'liveRules { samplingRate filter }')).liveRules).toEqual([
    { samplingRate: 0.5, filter: { status: ['ERROR'], tags: ['beta', 'paid'], minDurationMs: 250 } },
  ]);

  await project.open('monitors');
  await button(page, 'New monitor').first().click();
  await api.mutate('setMonitor', { projectId, name: 'watch', figure: 'ERROR_RATE', bound: 0.1 }, '{ secret }');
  await field(page, 'Name').fill('watch');
  await field(page, 'What it watches').selectOption('PASS_RATE');
  await field(page, 'Score name').fill('groundednes');
  await page.getByLabel('Lowest pass rate').fill('90');
  await button(page, 'Save monitor').click();
  await shows(page, 'Did you mean "groundedness"?');
  await refused(page, 'Save all the same', '"watch" already exists');
});

test('a project named in Japanese is made, given members, renamed and deleted', async ({ page, project: _ }) => {
  await page.goto(`${url}/people`);
  await button(page, 'New account').click();
  await field(page, 'Email').fill('new@example.com');
  await button(page, 'Create account').click();
  await button(page, 'Create a reset link').waitFor();

  await page.goto(url);
  await button(page, 'New project').click();
  await field(page, 'Name').fill('日本語');
  await button(page, 'Create project').click();
  await page.waitForURL(/\/p\/project-/);
  const slug = page.url().split('/').at(-1);
  const read = () => api.request(`{ project(slug: "${slug}") { id name } }`);
  const { id } = await read();

  await page.goto(`${url}/p/${slug}/settings/members`);
  await shows(page, 'No members yet');
  const { user } = await signedIn(server, { id }, 'EDITOR');
  await returnTo(page);
  await shows(page.getByRole('table'), user.email);
  await button(page, 'Add someone who has an account').click();
  await field(page, 'Email').fill(user.email);
  await refused(page, 'Add', 'is a member already');
  await field(page, 'Email').fill('new@example.com');
  await button(page, 'Add').click();
  await shows(page.getByRole('table'), 'new@example.com');

  const projectId = Number(parseGlobalID(id).id);
  await db.modelResponse.create({ data: { projectId, key: 'k', response: 'r', createdAt: new Date() } });
  await page.getByRole('link', { name: 'Project', exact: true }).click();
  await button(page, 'Rename the project').waitFor();
  await expectAccessible(page);
  await button(page, 'Clear the model cache').click();
  await button(page, 'Clear').click();
  await shows(page, 'The cache was cleared.');
  expect(await db.modelResponse.count({ where: { projectId } })).toBe(0);
  await button(page, 'Rename the project').click();
  await field(page, 'Name').fill('Ελληνικά');
  await button(page, 'Save').click();
  await shows(page.getByTitle('Switch project'), 'Ελληνικά');

  await button(page, 'Delete the project').click();
  expect(await button(page, 'Delete for good').isDisabled()).toBe(true);
  await page.getByLabel('to confirm').fill(slug);
  await button(page, 'Delete for good').click();
  await page.getByRole('heading', { name: 'Projects' }).waitFor();
  expect(await read()).toBeNull();
});
