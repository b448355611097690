import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { folderWith } from '../support/files.ts';
import { startModel } from '../support/model.ts';
import { signedIn } from '../support/people.ts';
import { Project } from '../support/project.ts';
import { Queue, sendQuestions } from '../support/queues.ts';
import { startTestServer } from '../support/server.ts';
import { test as base, button, expectAccessible, shows } from './support.ts';

const test = base.extend({
  server: [
    // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's needs from its pattern.
    async ({}, use) => {
      const model = await startModel(() => ({ reason: 'It reads well.', passed: true, score: 1 }));
      const config = `providers: [{id: lab, kind: openai_compatible, base_url: "${model.url}"}]\njudge: {provider: lab, model: j}`;
      const configFile = join(folderWith({ 'c.yaml': config }), 'c.yaml');
      const server = await startTestServer({ apiKey: 'the-operators-key', configFile });
      await use(server);
      await server.close();
      model.close();
    },
    { scope: 'file' },
  ],
  project: async ({ server }, use) => use(await Project.create(server.api)),
  /** Opens a page of the project as a new person, in a browser of their own. */
  visit: ({ browser, server, project }, use) =>
    use(async (role, name, path) => {
      const context = await browser.newContext({ baseURL: server.url, viewport: { width: 1280, height: 800 } });
      const errors = [];
      context.on('weberror', (thrown) => errors.push(thrown.error().message));
      context.setDefaultTimeout(20_000);
      onTestFinished(() => context.close().then(() => expect(errors).toEqual([])));
      await context.addCookies([(await signedIn(server, project, role, { name })).cookie]);
      const page = await context.newPage();
      await page.goto(`/p/${project.slug}${path}`);
      return page;
    }),
});

const questionOn = (page) => page.getByText(/^Question \d\?$/).textContent();

async function answer(page, digit, reviewedAfter) {
  await page.getByRole('radio', { name: 'pass' }).waitFor();
  await page.keyboard.press(digit);
  await page.keyboard.press('Control+Enter');
  await shows(page, `${reviewedAfter} reviewed by you`);
}

test('two people share a blind queue, and an editor settles their disagreement', async ({ project, visit }) => {
  const traceIds = await sendQuestions(project, ['Question 1?', 'Question 2?']);
  const scores = traceIds.map((traceId) => ({ traceId, name: 'helpful', value: false, explanation: 'It is curt.' }));
  await project.api.mutate('recordScores', { projectId: project.id, scores });
  const editor = await visit('EDITOR', 'Editor', '/traces');
  await button(editor, 'Add to queue').click();
  await button(editor, 'New queue').click();
  await editor.getByLabel('Name', { exact: true }).fill('weekly');
  await editor.getByLabel("Judge's metric").fill('helpful');
  await expectAccessible(editor);
  await button(editor, 'Save queue').click();
  await button(editor, 'Add').click();
  await shows(editor, 'Added 2 of 2 traces');
  await editor.getByRole('link', { name: 'weekly' }).click();

  const a = await visit('REVIEWER', 'Reviewer A', '');
  await a.getByRole('link', { name: '2 items to review' }).click();
  const b = await visit('REVIEWER', 'Reviewer B', '/queues');
  await Promise.all([a, b].map((page) => page.getByRole('link', { name: 'Review 2' }).click()));
  const [firstOfA, firstOfB] = await Promise.all([a, b].map(questionOn));
  expect([firstOfA, firstOfB].sort()).toEqual(['Question 1?', 'Question 2?']);
  expect(await a.getByText('It is curt.').count()).toBe(0);
  await expectAccessible(a);
  await answer(a, '1', 1);
  await shows(a, 'Others have the remaining items open');

  await b.getByLabel('Note').fill('Half written');
  await b.reload();
  expect([await questionOn(b), await b.getByLabel('Note').inputValue()]).toEqual([firstOfB, 'Half written']);
  await answer(b, '1', 1);
  await shows(b, 'Nothing is left for you');

  await button(editor, 'Edit').click();
  await editor.getByLabel('Reviewers for each item').fill('2');
  await button(editor, 'Save queue').click();
  await shows(editor, '2 reviewers for each');
  await Promise.all([answer(a, '1', 2), answer(b, '2', 2)]);

  await editor.reload();
  await shows(editor, '1 to settle');
  await button(editor, 'To settle').click();
  await editor.getByRole('row', { name: /To settle/ }).click();
  const drawer = editor.getByRole('dialog');
  await drawer.getByRole('row', { name: /Tied pass fail/ }).waitFor();
  await shows(drawer, firstOfA);
  await expectAccessible(editor);
  await drawer.getByRole('radio', { name: 'fail' }).check();
  await button(drawer, 'Settle').click();

  await shows(editor, 'No item matches');
  await editor.getByRole('row', { name: 'People: fail 0 1' }).waitFor();
  await expectAccessible(editor);

  await button(editor, 'Promote').click();
  await editor.getByLabel('Dataset').selectOption('A new one');
  await editor.getByLabel('Its name').fill('regressions');
  await button(editor, 'Add to the dataset').click();
  await shows(editor, 'regressions, version 1: 1 added');
  await button(editor, 'Done').click();
  await button(editor, 'Promote').click();
  await editor.getByLabel('Dataset', { exact: true }).selectOption({ label: 'regressions' });
  await shows(editor.getByRole('dialog'), '1 item left out');
  await button(editor, 'Add to the dataset').click();
  await button(editor, 'Done').click();

  await button(editor, 'Test a judge').click();
  await editor.getByLabel('What a good answer is like').fill('It answers the question.');
  await button(editor, 'Test it').click();
  await editor.getByRole('link', { name: 'See the verdict' }).click();
  await shows(editor, 'agreement_on_failures');
  const changes = editor.locator('.card:has(.forest)');
  expect(await changes.evaluate((card) => card.scrollWidth - card.clientWidth)).toBe(0);
});

test('the list of traces makes a queue of spans, and adds to the queue that sent the editor there', async ({
  project,
  visit,
}) => {
  await sendQuestions(project, ['Question 1?']);
  const weekly = await Queue.create(project, 'TRACE', { name: 'weekly' });
  const page = await visit('EDITOR', 'Editor', '/traces');

  await button(page, 'Add to queue').click();
  await button(page, 'New queue').click();
  await page.getByLabel('Name', { exact: true }).fill('steps');
  await page.getByLabel('What it holds').selectOption('SPAN');
  await button(page, 'Save queue').click();
  await page.getByLabel('Kind of span').selectOption('Any');
  await button(page, 'Add').click();
  await shows(page, 'Added 1 of 1 span to steps');

  await page.goto(`/p/${project.slug}/queues/${weekly.id}`);
  await page.getByRole('link', { name: 'Find traces to add' }).click();
  await button(page, 'Add to queue').click();
  await button(page, 'Add').click();
  await shows(page, 'Added 1 of 1 trace to weekly');
});

test('a pair is skipped, taken back, reviewed and corrected', async ({ project, visit }) => {
  const dataset = await project.dataset([{ key: 'a', input: 'Question 1?' }]);
  const baselineId = await project.experiment(dataset, [{ itemKey: 'a', output: 'The old answer.' }]);
  const experimentId = await project.experiment(dataset, [{ itemKey: 'a', output: 'The new answer.' }]);
  const queue = await Queue.create(project, 'PAIR');
  await queue.add({ experimentId, baselineId });
  const page = await visit('REVIEWER', 'Reviewer A', `/queues/${queue.id}/review`);
  const saved = async () => (await queue.items('reviews { answers }'))[0].reviews.map(({ answers }) => answers.better);
  await shows(page, 'The new answer.');

  await page.keyboard.press('s');
  await button(page, 'Review the 1 that you skipped').click();
  await page.getByRole('radio', { name: 'tie' }).check();
  await button(page, 'Save and go on').click();
  await shows(page, 'Nothing is left for you');
  expect(await saved()).toEqual(['tie']);

  await page.keyboard.press('k');
  await page.getByRole('radio', { name: 'B', exact: true }).check();
  await button(page, 'Save the change').click();
  await expect.poll(saved).toEqual(['B']);
});
