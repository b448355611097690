import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { packagePath } from '../../src/base/package.ts';
import { range, test } from '../support/project.ts';
import { send, span } from '../support/traces.ts';
import { sendTurns } from '../support/turns.ts';

const sectionOf = (title) =>
  readFileSync(packagePath('docs/graphql.md'), 'utf8')
    .split(/^## /m)
    .find((section) => section.startsWith(title));

const operationsIn = (section) => [...section.matchAll(/```graphql\n(.*?)```/gs)].map(([, text]) => text);

/** Fields aliased as `somethingId` become variables of the operations that follow. */
function collectIds(value, variables) {
  for (const [key, entry] of Object.entries(value ?? {})) {
    if (typeof entry === 'object') collectIds(entry, variables);
    else if (key.endsWith('Id')) variables[key] = entry;
  }
}

test("the API guide's operations run in order and end in a passed gate", async ({ api }) => {
  const variables = {};
  const replies = [];
  for (const operation of operationsIn(sectionOf('From test cases to a verdict'))) {
    if (operation.startsWith('subscription')) {
      for await (const event of api.subscribe(operation, variables)) replies.push(event);
      continue;
    }
    const { data, errors } = await api.send(operation, variables);
    expect(errors).toBeUndefined();
    collectIds(data, variables);
    replies.push(data);
  }
  expect(replies).toContainEqual(expect.objectContaining({ status: 'COMPLETED', done: 1 }));
  expect(replies.find((reply) => reply.node?.releaseCheck).node.releaseCheck.passed).toBe(true);
});

/** Two releases in production, of which the second is worse, and two experiments. */
async function fill(project) {
  const turns = range(40).map((at) => ({
    release: at < 20 ? 'v1' : 'v2',
    user: at < 2 ? 'ada' : `user-${at}`,
    session: at < 2 ? 'chat-7' : undefined,
    at,
    input: ['My Kettle leaks.', 'Since Monday.'][at] ?? `Question ${at}`,
    model: at < 2 ? 'large' : 'small',
    cost: at < 2 ? 2 : 0.0625,
    attributes: { metadata: JSON.stringify({ plan: at === 39 ? 'pro' : 'free' }) },
    scores: { helpful: at < 24 },
  }));
  const [traceId] = await sendTurns(project, turns);
  const call = (id, name, fields) =>
    span(traceId, id, 1, { 'openinference.span.kind': 'TOOL', 'tool.name': name }, { name, ...fields });
  await send(project, call(2, 'lookup'), call(3, 'refund', { status: { code: 2 } }));

  const { dataset, run } = await project.yesNo(4, (at) => ({ metadata: { topic: at % 2 ? 'billing' : 'delivery' } }));
  await run(1);
  await run(2, undefined, { name: 'rerank-v2' });
  return { slug: project.slug, projectId: project.id, datasetId: dataset, from: new Date(Date.now() - 86_400_000) };
}

const nodes = (...entries) => ({ nodes: entries });

const ANSWERS = {
  'Score by day': { traceGroups: nodes({ count: 40, score: { mean: expect.closeTo(0.6), count: 40 } }) },
  'Cost by user or model': {
    users: { nodes: expect.arrayContaining([{ keys: ['ada'], costUsd: 4, costIsPartial: false }]) },
    models: nodes({ keys: ['large'], costUsd: 4 }, { keys: ['small'], costUsd: 2.375 }),
  },
  'Spans by tool': { spanGroups: nodes({ keys: ['refund'], errorRate: 1 }, { keys: ['lookup'], errorRate: 0 }) },
  'The worst items across experiments': {
    resultGroups: nodes(
      { item: { key: 'c0' }, experimentCount: 2, score: { mean: 0 } },
      { item: { key: 'c1' }, score: { mean: 0.5 } },
    ),
  },
  'The failures of one slice': {
    experiment: { runs: [{ results: nodes({ item: { key: 'c1' } }) }] },
    traces: nodes({ input: 'Question 39' }),
  },
  'A conversation by its words': { traces: nodes({ sessionId: 'chat-7', input: 'My Kettle leaks.' }) },
  'A session': { session: { costUsd: 4, traces: nodes({ input: 'My Kettle leaks.' }, { input: 'Since Monday.' }) } },
  'Values for a picker': { users: ['ada'], plans: ['free', 'pro'], scoreNames: ['helpful'] },
  'A monitor': { setMonitor: { monitor: { name: 'helpful answers' } } },
  'Two releases': { productionComparison: { headline: expect.stringMatching(/^v2 is worse than v1 on helpful/) } },
};

test('each recipe answers its question', async ({ api, project }) => {
  const variables = await fill(project);
  const pending = async () => (await api.node(project.id, 'searchIndex { pendingTraces }')).searchIndex.pendingTraces;
  await expect.poll(pending, { timeout: 30_000 }).toBe(0);

  const recipes = [...sectionOf('Recipes').matchAll(/^### (.*)\n+```graphql\n([^`]*)/gm)];
  expect(recipes.map(([, title]) => title)).toEqual(Object.keys(ANSWERS));
  for (const [, title, operation] of recipes) {
    const { data, errors } = await api.send(operation, variables);
    expect.soft(errors, title).toBeUndefined();
    expect.soft(data?.project ?? data, title).toMatchObject(ANSWERS[title]);
  }
});
