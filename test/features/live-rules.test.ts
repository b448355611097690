import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { scoreQuietSessions } from '../../src/features/live/from-sessions.ts';
import { captureTraces } from '../../src/features/live/from-traces.ts';
import { retentionJobs } from '../../src/features/traces/retention.ts';
import { createTestDatabase } from '../support/database.ts';
import { folderWith } from '../support/files.ts';
import { startModel } from '../support/model.ts';
import { Project, range, testWith } from '../support/project.ts';
import { startTestServer } from '../support/server.ts';
import { newTraceId, send, span, spanIdOf, traceOf } from '../support/traces.ts';

const model = await startModel(() => ({
  parts: [{ part: 'A refund', needs_tool: true, reason: 'The order was locked.', verdict: 'unmet', turn: 4 }],
}));
const folder = folderWith({
  'c.yaml': `
providers: [{id: lab, kind: openai_compatible, base_url: "${model.url}"}]
judge: {provider: lab, model: j}
plugins: [plugins]`,
  'plugins/echo.js': `
    const echo = { version: '1', description: 'Shows its sample.', evaluate: (sample) => ({ score: 1, explanation: JSON.stringify(sample) }) };
    export default [{ ...echo, kind: 'echo' }, { ...echo, kind: 'trusting', trustedKeys: ['strictness'] }];`,
});
const configFile = join(folder, 'c.yaml');
const test = testWith({ configFile }).extend({ db: ({ server }, use) => use(server.db) });
const eventually = (read) => expect.poll(read, { timeout: 20_000 });

async function ruleSetter({ api, id: projectId }, entries = [{ kind: 'echo' }]) {
  const set = await api.mutate('createMetricsSet', { projectId, name: 'live', entries });
  return (rule) => api.mutate('setLiveRule', { projectId, name: 'rule', metricsSetId: set.id, ...rule });
}

/** The samples that the project's interactions were last scored on. */
async function scored({ api, id }, filter = '{}') {
  const { liveInteractions } = await api.node(
    id,
    `liveInteractions(filter: ${filter}) { nodes { spanId sessionId span { name } results { explanation } } }`,
  );
  return liveInteractions.nodes
    .flatMap(({ results, ...rest }) => results.map(({ explanation }) => ({ ...rest, ...JSON.parse(explanation) })))
    .sort((a, b) => `${a.spanId}`.localeCompare(`${b.spanId}`));
}

const kind = (name) => ({ 'openinference.span.kind': name });
const said = (input, output) => ({ 'input.value': input, 'output.value': output });
const turn = (sessionId, question, { at = 0, id = newTraceId(), ...attributes } = {}) =>
  span(id, 1, 0, { ...said(question, 'Yes.'), 'session.id': sessionId, ...attributes }, { at });
const rowIdOf = async (db, { slug }) => (await db.project.findUnique({ where: { slug } })).id;

/** Moves a project's past back, as if this many seconds had gone by. */
async function wait(db, projectId, seconds) {
  await db.$executeRaw`update trace set updated_at = updated_at - ${seconds}::int * interval '1 s' where project_id = ${projectId}`;
  await db.$executeRaw`update waiting_session set due_at = due_at - ${seconds}::int * interval '1 s' where project_id = ${projectId}`;
  await Promise.all([scoreQuietSessions(db), scoreQuietSessions(db)]);
}

/** Runs the job for all of a project's traces once more, as a worker may. */
async function settleAgain(db, projectId) {
  const ids = (await db.trace.findMany({ where: { projectId } })).map(({ id }) => id);
  await captureTraces(db, projectId, ids, []);
}

const roundsOf = async (db, projectId) =>
  (await db.liveInteraction.findMany({ where: { projectId }, orderBy: { spanId: 'asc' } })).map(({ round }) => round);

test('a rule scores the spans that it chooses, late ones too, and again only those that gain a span', async ({
  db,
  project,
}) => {
  const setRule = await ruleSetter(project);
  await setRule({ subject: 'SPAN', filter: { environment: 'prod' }, spanFilter: { kind: ['AGENT'], search: 'PLAN' } });
  const id = newTraceId();
  const other = newTraceId();
  const planner = (traceId, number, input) =>
    span(traceId, number, 1, { ...kind('AGENT'), ...said(input, 'Done.') }, { name: 'planner' });
  await send(
    project,
    span(id, 1, 0, { ...said('Hi', 'Bye'), 'deployment.environment': 'prod' }),
    planner(id, 2, 'First'),
    planner(id, 3, 'Second'),
    span(id, 4, 1, kind('AGENT'), { name: 'writer' }),
    span(id, 5, 1, kind('TOOL'), { name: 'plan' }),
    span(other, 1, 0),
    planner(other, 2, 'Elsewhere'),
  );
  await eventually(() => scored(project)).toMatchObject([
    { spanId: spanIdOf(2), input: 'First', span: { name: 'planner' } },
    { spanId: spanIdOf(3), input: 'Second' },
  ]);

  await send(project, planner(id, 6, 'Late'), span(id, 7, 3, { ...kind('TOOL'), 'tool.name': 'search' }));

  await eventually(() => scored(project)).toMatchObject([
    { input: 'First' },
    { toolCalls: [{ name: 'search' }] },
    { input: 'Late' },
  ]);
  const projectId = await rowIdOf(db, project);
  await settleAgain(db, projectId);
  expect(await roundsOf(db, projectId)).toEqual([1, 2, 1]);
  expect(await traceOf(project, id, 'whyNotScored')).toEqual({ whyNotScored: 'No live rule scores whole traces.' });
});

test('a session is scored once it is quiet, once, and again when it goes on', async ({ db, project }) => {
  const setRule = await ruleSetter(project);
  await setRule({ subject: 'SESSION', filter: { release: 'new' }, quietSeconds: 600 });
  const projectId = await rowIdOf(db, project);
  const first = newTraceId();
  const waiting = () => eventually(() => traceOf(project, first, 'sessionDueAt')).not.toEqual({ sessionDueAt: null });
  // A score can name only 255 characters of a session's id.
  const chat = 'chat'.repeat(70);
  await send(project, turn(chat, 'Sunday?', { id: first, 'langfuse.release': 'new' }), turn('old', 'Hi'));
  await waiting();

  // A turn that is under way has no root yet, and still keeps the session from being quiet.
  await wait(db, projectId, 400);
  const second = newTraceId();
  await send(project, span(second, 2, 1, { 'session.id': chat }, { at: 1_000 }));
  await wait(db, projectId, 400);
  expect(await roundsOf(db, projectId)).toEqual([]);

  await send(project, turn(chat, 'Monday?', { id: second, at: 1_000 }));
  await settleAgain(db, projectId);
  await wait(db, projectId, 601);
  await eventually(() => scored(project, '{ subject: [SESSION] }')).toMatchObject([
    { sessionId: chat, input: { question: 'Monday?', history: [{ content: 'Sunday?' }, { content: 'Yes.' }] } },
  ]);
  await settleAgain(db, projectId);
  await wait(db, projectId, 0);
  expect(await roundsOf(db, projectId)).toEqual([1]);

  // This turn does not meet the filter, but its session does.
  await send(project, turn(chat, 'Tuesday?', { at: 2_000 }));
  await waiting();
  await wait(db, projectId, 30);
  await setRule({ subject: 'SESSION', filter: { release: 'new' }, quietSeconds: 20 });
  await eventually(() => scored(project)).toMatchObject([{ input: { question: 'Tuesday?' } }]);
  expect(await roundsOf(db, projectId)).toEqual([2]);
});

test("a judge is shown a session's turns and tool results in order, and no copy that has lost that order", async ({
  db,
  project,
}) => {
  const { api, id } = project;
  await (await ruleSetter(project, [{ kind: 'goal_reached' }]))({ subject: 'SESSION', quietSeconds: 60 });
  const projectId = await rowIdOf(db, project);
  const second = newTraceId();
  const tool = { ...kind('TOOL'), 'tool.name': 'refund', 'output.value': 'Locked' };
  await send(
    project,
    turn('chat', 'Can you help?'),
    turn('chat', 'Refund it.', { id: second, at: 1_000 }),
    span(second, 2, 1, tool, { at: 1_010, ms: 10, status: { code: 2 } }),
  );
  await settleAgain(db, projectId);
  await wait(db, projectId, 61);

  const read = async () =>
    (await api.node(id, 'liveInteractions { nodes { id results { status explanation } } }')).liveInteractions.nodes;
  const resultIs = (status, words) =>
    eventually(read).toMatchObject([{ results: [{ status, explanation: expect.stringContaining(words) }] }]);
  await resultIs('SCORED', 'Turn 4 (calls refund): The order was locked.');
  const [, shown] = /<transcript-\w+>(.*)<\/transcript/s.exec(model.requests[0].body.messages[1].content);
  expect(JSON.parse(shown)).toMatchObject([
    { role: 'user', content: 'Can you help?' },
    { role: 'assistant', content: 'Yes.' },
    { role: 'user', content: 'Refund it.' },
    { tool_calls: [{ name: 'refund' }] },
    { role: 'tool', tool: 'refund', failed: true, content: 'Locked' },
    { role: 'assistant', content: 'Yes.' },
  ]);

  await db.trace.deleteMany({ where: { projectId } });
  await api.mutate('rescoreLiveInteractions', { ids: [(await read())[0].id] });
  await resultIs('ERROR', 'in which turn each tool was called');
});

test('sessions are sampled whole, and a rule that is switched off scores none that wait', async ({ db, project }) => {
  const setRule = await ruleSetter(project);
  await setRule({ subject: 'SESSION', samplingRate: 0.5 });
  const projectId = await rowIdOf(db, project);
  await send(project, ...range(60).map((at) => turn(`chat ${at % 20}`, 'Hi')));
  await settleAgain(db, projectId);

  const { traces } = await project.api.node(
    project.id,
    'traces(first: 60) { nodes { sessionId liveNote sessionDueAt } }',
  );
  const sessionsWhere = (holds) => new Set(traces.nodes.filter(holds).map(({ sessionId }) => sessionId));
  const taken = sessionsWhere(({ sessionDueAt }) => sessionDueAt);
  const left = sessionsWhere(({ liveNote }) =>
    liveNote.includes('Its session matches the rule "rule", but is outside'),
  );
  expect(taken.size + left.size).toBe(20);
  expect(Math.min(taken.size, left.size)).toBeGreaterThan(4);

  await setRule({ subject: 'SESSION', enabled: false });
  await wait(db, projectId, 1_801);
  await eventually(() => db.waitingSession.count({ where: { projectId } })).toBe(0);
  expect(await roundsOf(db, projectId)).toEqual([]);
});

test('a session whose start retention has removed is an error, and one that is all gone is dropped', async ({
  db,
  project,
}) => {
  await (await ruleSetter(project))({ subject: 'SESSION', quietSeconds: 604_800 });
  const projectId = await rowIdOf(db, project);
  await send(project, turn('long', 'Sunday?'), turn('gone', 'Hi'));
  await settleAgain(db, projectId);
  await wait(db, projectId, 2 * 86_400);
  await send(project, turn('long', 'Monday?', { at: 1_000 }));

  await retentionJobs({ db, rules: { traceRetentionDays: 1 } }).sweep();
  await wait(db, projectId, 604_801);

  const read = () => project.api.node(project.id, 'liveInteractions { nodes { sessionId errorMessage } }');
  await eventually(async () => (await read()).liveInteractions.nodes).toEqual([
    { sessionId: 'long', errorMessage: expect.stringContaining("Retention has removed some of the session's traces") },
  ]);
});

test.runIf(process.env.DATABASE_URL)(
  'a session that waits across a restart is scored by one of two servers',
  async () => {
    const database = await createTestDatabase();
    const before = await startTestServer({ database, configFile, worker: false });
    const project = await Project.create(before.api);
    await (await ruleSetter(project))({ subject: 'SESSION', quietSeconds: 1 });
    await send(project, turn('chat', 'Sunday?'));
    await settleAgain(before.db, await rowIdOf(before.db, project));
    await before.close();

    const servers = await Promise.all(range(2).map(() => startTestServer({ database, configFile })));
    onTestFinished(() => Promise.all(servers.map((server) => server.close())).then(database.drop));

    const [{ api, db }] = servers;
    await eventually(() => scored({ api, id: project.id })).toMatchObject([{ input: 'Sunday?' }]);
    await eventually(() => db.waitingSession.count()).toBe(0);
    expect(await roundsOf(db, await rowIdOf(db, project))).toEqual([1]);
  },
);

test('a rule whose settings do not fit its subject is refused', async ({ project }) => {
  const setRule = await ruleSetter(project);
  for (const [rule, message] of [
    [{ subject: 'SPAN' }, 'must say which ones'],
    [{ subject: 'SPAN', spanFilter: { kind: [] } }, 'spanFilter.kind is empty'],
    [{ spanFilter: { name: 'plan' } }, "this rule's subject is TRACE"],
    [{ quietSeconds: 60 }, 'quietSeconds is for sessions'],
    [{ subject: 'SESSION', quietSeconds: 0 }, 'from 1 to 604800'],
  ])
    await expect(setRule(rule)).rejects.toThrow(message);
});

test("a sender's metadata lacks the keys that an evaluator trusts, also inside by_eval_type", async ({ project }) => {
  const { api, id: projectId } = project;
  const entries = [{ kind: 'by_eval_type', config: { default: 'trusting' } }, { kind: 'echo' }, { kind: 'trusting' }];
  const set = await api.mutate('createMetricsSet', { projectId, name: 'live', entries });
  const metadata = { strictness: 0, params: {}, topic: 'hours' };
  await api.mutate('submitLiveInteraction', { projectId, metricsSetId: set.id, question: '?', answer: '!', metadata });

  await eventually(async () =>
    (await scored(project)).map((sample) => [sample.metadata, sample.outputMetadata]),
  ).toEqual([{ topic: 'hours' }, metadata, { params: {}, topic: 'hours' }].map((seen) => [seen, seen]));
});
