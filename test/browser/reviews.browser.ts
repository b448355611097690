import { afterAll, expect } from 'vitest';
import { signedIn } from '../support/people.ts';
import { Project, range } from '../support/project.ts';
import { startTestServer } from '../support/server.ts';
import { newTraceId, send, span, spanIdOf } from '../support/traces.ts';
import { button, api as demoApi, expectAccessible, shows, test } from './support.ts';

const server = await startTestServer({ apiKey: 'the-operators-key', threads: 1 });
afterAll(server.close);

const judge = { kind: 'llm_judge', model: 'simulated', promptVersion: '1' };

/** Failed answers to "Question 1?" and so on, which the queue gives in that order. */
async function fail({ api, id: projectId }, count) {
  const names = range(count).map((at) => `${count - at}`);
  const interactions = names.map((name) => ({ externalId: name, question: `Question ${name}?`, answer: 'No.' }));
  await api.mutate('submitLiveInteractions', { projectId, interactions });
  for (const interactionExternalId of names)
    await api.mutate('recordScores', {
      projectId,
      scores: [{ interactionExternalId, name: 'polite', value: false, judge }],
    });
}

async function open(page, project, name, role) {
  await page.context().addCookies([(await signedIn(server, project, role, { name })).cookie]);
  await page.goto(`${server.url}/p/${project.slug}/live`);
}

const counter = (page) => page.getByRole('status').locator('strong');

test('two people review at once, differ on a second look, and an editor settles it', async ({ browser, page: a }) => {
  const project = await Project.create(server.api);
  await fail(project, 3);
  const b = await browser.newPage();

  await open(a, project, 'reviewer-a', 'REVIEWER');
  await shows(a, 'Question 1?');
  await open(b, project, 'editor-b', 'EDITOR');
  await shows(b, 'Question 2?');
  expect(await button(a, /^Promote/).count()).toBe(0);
  await a.keyboard.press('Tab');
  await a.keyboard.type('Rude, and wrong.');
  await a.keyboard.press('Escape');
  await a.keyboard.press('a');
  await shows(a, 'Question 3?');
  await b.keyboard.press('a');
  await shows(b, 'Other reviewers have 1 score open');

  await button(b, 'Second opinions').click();
  await shows(b, 'Question 1?');
  expect(await b.getByText('Rude, and wrong.').count()).toBe(0);
  await b.keyboard.press('e');
  await b.keyboard.type('Short, but polite.');
  await b.keyboard.press('Escape');
  await b.keyboard.press('d');
  await shows(b, 'the end of the queue');
  await b.getByRole('link', { name: 'Calibration and audits' }).click();
  await b.getByRole('heading', { name: 'polite' }).waitFor();
  await shows(b, 'Krippendorff’s alpha');
  await b.getByRole('link', { name: 'See the ties' }).click();
  for (const text of ['Rude, and wrong.', 'Corrected: Short, but polite.']) await shows(b, text);
  await b.keyboard.press('d');
  await shows(b, 'the end of the queue');
  await b.close();

  await a.getByRole('link', { name: 'My reviews' }).click();
  await shows(a, 'Settled');
  await expectAccessible(a);
  await button(a, 'Change the review by reviewer-a').click();
  await a.getByLabel('Comment').fill('Only curt.');
  await button(a, 'Save review').click();
  await shows(a.getByRole('listitem'), 'Only curt.');
  await button(a, 'Withdraw the review by reviewer-a').click();
  await button(a.getByRole('dialog'), 'Withdraw').click();
  await shows(a, 'You have reviewed nothing yet');
  const { reviews } = await server.api.node(project.id, 'reviews { nodes { reviewer verdict settles } }');
  expect(reviews.nodes).toEqual([
    { reviewer: 'editor-b', verdict: 'DISAGREE', settles: true },
    { reviewer: 'editor-b', verdict: 'DISAGREE', settles: false },
    { reviewer: 'editor-b', verdict: 'AGREE', settles: false },
  ]);
});

test('the queue keeps its count, and a draft through a reload, and says when a skipped score has gone to another', async ({
  page,
}) => {
  const project = await Project.create(demoApi);
  await fail(project, 27);
  await page.goto(`/p/${project.slug}/live`);
  await shows(counter(page), /^1 of 27$/);

  await page.keyboard.press('c');
  await page.keyboard.type('A draft, with j and k in it');
  await page.reload();
  await shows(counter(page), /^1 of 27$/);
  await page.keyboard.press('j');
  await shows(counter(page), /^2 of 27$/);
  await demoApi.mutate('takeReviewTurn', { projectId: project.id, reviewer: 'another' }, '{ key }');
  await page.keyboard.press('k');
  await shows(page, 'Another reviewer has this one now');
  expect(await page.getByLabel('Comment').inputValue()).toBe('A draft, with j and k in it');

  for (const place of range(27)) {
    await shows(counter(page), new RegExp(`^${place + 1} of 27$`));
    await page.keyboard.press('a');
  }
  await shows(page, 'the end of the queue');
  expect(await page.evaluate('JSON.stringify(sessionStorage)')).not.toContain('A draft');
  const { reviews } = await demoApi.node(project.id, 'reviews { totalCount nodes { comment } }');
  expect([reviews.totalCount, reviews.nodes.at(-1).comment]).toEqual([27, 'A draft, with j and k in it']);
});

test('an empty queue shows scores as they arrive, each with the span or session that was judged', async ({ page }) => {
  const project = await Project.create(demoApi);
  const [first, second] = [newTraceId(), newTraceId()];
  const turn = (input) => ({ 'input.value': input, 'output.value': 'Perhaps.', 'session.id': 'chat' });
  await send(
    project,
    span(first, 1, 0, turn('The first turn?')),
    span(first, 2, 1, { 'input.value': 'A search', 'output.value': 'No hits' }, { name: 'lookup' }),
    span(second, 1, 0, turn('The second turn?'), { at: 1_000 }),
  );
  const score = (subject) =>
    demoApi.mutate('recordScores', {
      projectId: project.id,
      scores: [{ ...subject, name: 'useful', value: false, judge }],
    });
  await page.goto(`/p/${project.slug}/live`);
  await shows(page, 'Nothing waits for review');

  await score({ traceId: first, spanId: spanIdOf(2) });
  for (const text of ['The span lookup', 'A search', 'No hits']) await shows(page, text);
  expect(await page.getByText('The first turn?').count()).toBe(0);

  await score({ sessionId: 'chat' });
  await page.keyboard.press('a');
  for (const text of ['The session chat', 'The first turn?', 'The second turn?']) await shows(page, text);
  await expectAccessible(page);
});
