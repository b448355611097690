import { ProtobufLogsSerializer } from '@opentelemetry/otlp-transformer';
import { resourceFromAttributes } from '@opentelemetry/resources';
import fc from 'fast-check';
import { expect, onTestFinished } from 'vitest';
import { createLogger } from '../../src/base/log.ts';
import { openApp } from '../../src/server/app.ts';
import { createTestDatabase } from '../support/database.ts';
import { Project, range, test } from '../support/project.ts';
import { startTestServer } from '../support/server.ts';
import { logRecord, newTraceId, post, send, sendLogs, span, spanIdOf, traceOf } from '../support/traces.ts';

const CHAT = { 'gen_ai.operation.name': 'chat', 'gen_ai.request.model': 'gpt-4o' };
const USED = { 'gen_ai.usage.input_tokens': 1000, 'gen_ai.usage.output_tokens': 100 };
const asked = (id, content, at = 0) => logRecord(id, 2, 'gen_ai.user.message', { content }, { at });
const answered = (id) => logRecord(id, 2, 'gen_ai.choice', { message: { content: 'Paris' } }, { at: 50 });

test('logs and spans give the same trace in any order, at once, and sent any number of times', async ({ project }) => {
  const exports = (id) => [
    () => send(project, span(id, 1)),
    () => send(project, span(id, 2, 1, { ...CHAT, ...USED })),
    () => sendLogs(project, asked(id, 'Hello?'), asked(id, 'Hello?')),
    () => sendLogs(project, asked(id, 'Capital of France?', 1), answered(id)),
  ];
  const orders = [fc.shuffledSubarray(range(4), { minLength: 4 }), fc.shuffledSubarray(range(4)), fc.boolean()];
  const property = fc.asyncProperty(...orders, async (all, again, atOnce) => {
    const id = newTraceId();
    const sends = [...all, ...again].map((at) => exports(id)[at]);
    if (atOnce) await Promise.all(sends.map((sendOne) => sendOne()));
    else for (const sendOne of sends) await sendOne();
    expect(await traceOf(project, id, 'name spanCount modelCalls inputTokens input output')).toEqual({
      ...{ name: 'step 1', spanCount: 2, modelCalls: 1, inputTokens: 1000, output: 'Paris' },
      input: ['Hello?', 'Hello?', 'Capital of France?'].map((content) => ({ role: 'user', content })),
    });
  });
  await fc.assert(property, { seed: 14, numRuns: 10 });
});

test('a trace is not shown before it has a span', async ({ api, project }) => {
  const id = newTraceId();
  await sendLogs(project, answered(id));
  expect(await api.node(project.id, `traces { totalCount } trace(traceId: "${id}") { name }`)).toEqual({
    traces: { totalCount: 0 },
    trace: null,
  });
});

test('logs that come after the root still reach live scoring', async ({ project }) => {
  const id = newTraceId();
  await send(project, span(id, 1, 0, { 'evalgraph.live': true }), span(id, 2, 1, CHAT));
  await expect.poll(async () => (await traceOf(project, id, 'whyNotScored')).whyNotScored).toContain('no input');
  await sendLogs(project, asked(id, 'Capital of France?'), answered(id));
  await expect
    .poll(() => traceOf(project, id, 'liveInteraction { question answer }'))
    .toEqual({ liveInteraction: { question: 'Capital of France?', answer: 'Paris' } });
});

test("protobuf is read, with the event's name in an attribute and the tokens in the log alone", async ({ project }) => {
  const id = newTraceId();
  await send(project, span(id, 1, 0, CHAT));
  const body = ProtobufLogsSerializer.serializeRequest([
    {
      ...{
        hrTime: [1, 0],
        hrTimeObserved: [1, 0],
        resource: resourceFromAttributes({}),
        instrumentationScope: { name: 'app' },
      },
      spanContext: { traceId: id, spanId: spanIdOf(1), traceFlags: 1 },
      attributes: { ...USED, 'event.name': 'gen_ai.client.inference.operation.details' },
    },
  ]);
  const reply = await post(project, body, { 'content-type': 'application/x-protobuf' }, 'logs');
  expect([reply.status, await reply.text()]).toEqual([200, '']);
  expect(await traceOf(project, id, 'unpricedCalls costUsd')).toEqual({
    unpricedCalls: 0,
    costUsd: expect.closeTo(0.0035, 9),
  });
});

test('other logs are dropped, a GenAI event without a span is refused alone, and a wrong export is named', async ({
  project,
}) => {
  const id = newTraceId();
  await send(project, span(id, 2));
  expect(await sendLogs(project, logRecord(id, 2, '', 'Listening.'), answered(''), answered(id))).toEqual({
    partialSuccess: { rejectedLogRecords: '1', errorMessage: expect.stringMatching(/logRecords\[1\]: .* no span/) },
  });
  expect(await traceOf(project, id, 'spans { nodes { events { name } } }')).toEqual({
    spans: { nodes: [{ events: [{ name: 'gen_ai.choice' }] }] },
  });
  const reply = await post(project, '{"resourceSpans": []}', {}, 'logs');
  expect([reply.status, await reply.text()]).toEqual([400, expect.stringContaining('in place of resourceLogs')]);
});

test("logs do not reach another project's trace of the same id", async ({ api, project }) => {
  const id = newTraceId();
  await send(project, span(id, 2));
  await sendLogs(await Project.create(api), answered(id));
  expect(await traceOf(project, id, 'output')).toEqual({ output: null });
});

test('logs whose span has not come in a day are removed', async () => {
  const database = await createTestDatabase();
  onTestFinished(database.drop);
  const server = await startTestServer({ database });
  const project = await Project.create(server.api);
  const [old, recent, nameless] = range(3).map(newTraceId);
  await sendLogs(project, answered(old), answered(recent));
  await send(project, span(nameless, 1, 0, {}, { name: '' }));
  await server.close();

  const open = () => openApp({ ...database, pluginFolders: [], worker: true, log: createLogger('error') });
  const before = await open();
  const data = { startTime: new Date(Date.now() - 2 * 86_400_000) };
  await before.services.db.trace.updateMany({ where: { traceId: { not: recent } }, data });
  await before.close();
  const app = await open();
  onTestFinished(app.close);
  const { db } = app.services;
  const kept = async () => (await db.trace.findMany({ orderBy: { id: 'asc' } })).map(({ traceId }) => traceId);
  await expect.poll(kept).toEqual([recent, nameless]);
  expect(await db.waitingLog.count()).toBe(1);
});
