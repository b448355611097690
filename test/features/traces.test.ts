import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { OTLPTraceExporter as JsonExporter } from '@opentelemetry/exporter-trace-otlp-http';
import { OTLPTraceExporter as ProtobufExporter } from '@opentelemetry/exporter-trace-otlp-proto';
import { resourceFromAttributes } from '@opentelemetry/resources';
import { BatchSpanProcessor, NodeTracerProvider } from '@opentelemetry/sdk-trace-node';
import fc from 'fast-check';
import { describe, expect, onTestFinished } from 'vitest';
import { createLogger } from '../../src/base/log.ts';
import { openApp } from '../../src/server/app.ts';
import { createTestDatabase } from '../support/database.ts';
import { firstEvent } from '../support/events.ts';
import { folderWith } from '../support/files.ts';
import { Project, range, test } from '../support/project.ts';
import { countQueries, startTestServer } from '../support/server.ts';
import { exportOf, newTraceId, post, send, span, spanIdOf, traceOf } from '../support/traces.ts';

const call = (input, output, model = 'gpt-4o') => ({
  'gen_ai.request.model': model,
  'gen_ai.usage.input_tokens': input,
  'gen_ai.usage.output_tokens': output,
});
const kind = (name) => ({ 'openinference.span.kind': name });

describe('the endpoint', () => {
  test.for([
    ['protobuf', ProtobufExporter, 'none'],
    ['gzipped protobuf', ProtobufExporter, 'gzip'],
    ['JSON', JsonExporter, 'none'],
    ['gzipped JSON', JsonExporter, 'gzip'],
  ])("takes the official exporter's %s", async ([, Exporter, compression], { api, project }) => {
    const exporter = new Exporter({
      url: `${api.url}/v1/traces`,
      headers: { 'x-project-slug': project.slug },
      compression,
    });
    const resource = resourceFromAttributes({ 'deployment.environment.name': 'production' });
    const provider = new NodeTracerProvider({ resource, spanProcessors: [new BatchSpanProcessor(exporter)] });
    const attributes = {
      'input.value': 'Hi\0',
      zero: 0,
      no: false,
      empty: '',
      half: 0.5,
      big: 2 ** 40,
      less: -3,
      list: ['a', 'b'],
    };
    const linked = { traceId: newTraceId(), spanId: spanIdOf(7) };
    const links = [{ context: { ...linked, traceFlags: 1 }, attributes: { queue: 'slow' } }];
    const root = provider.getTracer('test').startSpan('answer', { attributes, links });
    root.addEvent('retry', { nth: 2 }).setStatus({ code: 2, message: 'Boom' }).end();
    await provider.shutdown();

    const fields =
      'name status environment input spans { nodes { spanId statusMessage attributes events { name attributes } links { traceId spanId attributes } } }';
    expect(await traceOf(project, root.spanContext().traceId, fields)).toEqual({
      ...{ name: 'answer', status: 'ERROR', environment: 'production', input: 'Hi\uFFFD' },
      spans: {
        nodes: [
          {
            spanId: root.spanContext().spanId,
            statusMessage: 'Boom',
            attributes: { ...attributes, 'input.value': 'Hi\uFFFD' },
            events: [{ name: 'retry', attributes: { nth: 2 } }],
            links: [{ ...linked, attributes: { queue: 'slow' } }],
          },
        ],
      },
    });
  });

  test('reports a bad span and keeps the others, whatever their keys', async ({ project }) => {
    const id = newTraceId();
    const odd = JSON.parse(
      '{"__proto__": "x", "constructor.prototype.polluted": 1, "llm.input_messages.999999999999.message.content": "last", "llm.input_messages.2.message.content": "first"}',
    );
    expect(await send(project, span(id, 1, 0, odd), span('AAECAwQFBgcICQoLDA0ODw==', 2), null)).toEqual({
      partialSuccess: { rejectedSpans: '2', errorMessage: expect.stringMatching(/spans\[1\]: traceId .* not base64/) },
    });
    const [stored] = (await traceOf(project, id, 'spans { nodes { attributes inputMessages { content } } }')).spans
      .nodes;
    expect([Object.keys(stored.attributes), stored.inputMessages, {}.polluted]).toEqual([
      Object.keys(odd),
      [{ content: 'first' }, { content: 'last' }],
      undefined,
    ]);
  });

  test("refuses in the request's own type, with the status that tells an exporter what to do", async ({ project }) => {
    const outcome = async (...args) => {
      const reply = await post(project, ...args);
      return [reply.status, reply.headers.get('content-type'), await reply.text()];
    };
    const protobuf = { 'content-type': 'application/x-protobuf' };
    expect(await outcome('', protobuf)).toEqual([200, 'application/x-protobuf', '']);
    expect(await outcome('\n\xff\xff', protobuf)).toEqual([
      400,
      'application/x-protobuf',
      expect.stringContaining('not an OTLP'),
    ]);
    expect(await outcome('{"resourceSpans": 3}')).toEqual([
      400,
      'application/json',
      expect.stringContaining('must be a list'),
    ]);
    expect(await outcome('{}', { 'content-encoding': 'gzip' })).toMatchObject({ 0: 400 });
    expect(await outcome(Buffer.from('0a00'.repeat(3e6), 'hex'), protobuf)).toMatchObject({ 0: 413 });
    expect(await outcome('{}', { 'content-type': 'text/plain' })).toMatchObject({ 0: 415 });
    expect(await outcome('{}', { 'x-project-slug': 'nowhere' })).toMatchObject({ 0: 404 });
    expect(await outcome(gzipSync(Buffer.alloc(200 * 2 ** 20)), { 'content-encoding': 'gzip' })).toEqual([
      413,
      'application/json',
      expect.stringContaining('32 MiB'),
    ]);
  });

  test("takes the project from the key, and no other project's", async () => {
    const server = await startTestServer({ apiKey: 'operator' });
    onTestFinished(server.close);
    const [project, other] = [await Project.create(server.api), await Project.create(server.api)];
    const keyFor = async (scope) =>
      (await server.api.mutate('createApiKey', { name: scope, scopes: [scope], projectId: project.id }, '{ secret }'))
        .secret;
    const id = newTraceId();
    const statusWith = async (key, headers = {}) =>
      (
        await fetch(`${server.url}/v1/traces`, {
          method: 'POST',
          body: exportOf([span(id, 1)]),
          headers: { 'content-type': 'application/json', authorization: `Bearer ${key}`, ...headers },
        })
      ).status;
    const ingest = await keyFor('INGEST');
    expect([
      await statusWith('wrong'),
      await statusWith(await keyFor('READ')),
      await statusWith(ingest, { 'x-project-slug': other.slug }),
      await statusWith('operator'),
      await statusWith(ingest),
    ]).toEqual([401, 403, 403, 400, 200]);
    expect([await traceOf(project, id, 'spanCount'), await traceOf(other, id, 'spanCount')]).toEqual([
      { spanCount: 1 },
      null,
    ]);
    expect(
      await server.api.as(ingest).mutate('submitLiveInteraction', { question: 'Q', answer: 'A' }, '{ judgeStatus }'),
    ).toEqual({ judgeStatus: 'PENDING' });
  });
});

describe('a trace', () => {
  const agent = (id) => [
    span(
      id,
      1,
      0,
      {
        ...kind('AGENT'),
        ...call(1300, 130),
        'input.value': '{"q": 1}',
        'input.mime_type': 'application/json',
        'user.id': 'u1',
        'tag.tags': ['beta'],
      },
      { ms: 900 },
    ),
    span(id, 2, 1, { ...call(1000, 100), 'gen_ai.operation.name': 'chat', 'gen_ai.conversation.id': 's1' }, { at: 10 }),
    span(id, 3, 2, call(1000, 100), { at: 11 }),
    span(
      id,
      4,
      1,
      {
        ...kind('LLM'),
        ...call(200, 20),
        'gen_ai.output.messages': '[{"role": "assistant", "parts": [{"type": "text", "content": "Done."}]}]',
      },
      { at: 200, ms: 600 },
    ),
    span(id, 5, 4, { ...kind('TOOL'), 'tool.name': 'search', 'input.value': 'cats' }, { at: 300 }),
    span(id, 6, 5, call(100, 10, 'house-model'), { at: 310 }),
    span(
      id,
      7,
      5,
      {
        ...kind('RETRIEVER'),
        'retrieval.documents.10.document.id': 7,
        'retrieval.documents.2.document.id': 'a',
        'retrieval.documents.2.document.content': 'Cats purr.',
      },
      { at: 320 },
    ),
  ];
  const SUMMARY =
    'name ended durationMs spanCount input output userId sessionId tags modelCalls unpricedCalls inputTokens outputTokens costUsd documents { id text } toolCalls { name arguments success }';

  test('counts each model call once, and is the same in any order, in any batches, sent any number of times', async ({
    project,
  }) => {
    const batches = fc.array(fc.shuffledSubarray(range(7)), { maxLength: 4 });
    const property = fc.asyncProperty(batches, fc.shuffledSubarray(range(7), { minLength: 7 }), async (some, all) => {
      const id = newTraceId();
      await Promise.all(
        [...some, ...all.map((at) => [at])].map((batch) => send(project, ...batch.map((at) => agent(id)[at]))),
      );
      expect(await traceOf(project, id, SUMMARY)).toEqual({
        ...{
          name: 'step 1',
          ended: true,
          durationMs: expect.closeTo(900, 2),
          spanCount: 7,
          input: { q: 1 },
          output: 'Done.',
          userId: 'u1',
          sessionId: 's1',
          tags: ['beta'],
        },
        ...{
          modelCalls: 3,
          unpricedCalls: 1,
          inputTokens: 1300,
          outputTokens: 130,
          costUsd: expect.closeTo(0.0042, 9),
        },
        documents: [
          { id: 'a', text: 'Cats purr.' },
          { id: '7', text: null },
        ],
        toolCalls: [{ name: 'search', arguments: 'cats', success: true }],
      });
    });
    await fc.assert(property, { seed: 5, numRuns: 8 });
  });

  test("has the last model call's answer, not a helper's, and a call without usage has no price", async ({
    project,
  }) => {
    const id = newTraceId();
    const says = (name, text) => ({ ...kind(name), 'output.value': text });
    await send(
      project,
      span(id, 1, 0, {}, { ms: 900 }),
      span(id, 2, 1),
      span(id, 3, 2, { ...says('LLM', 'A step.'), ...call(1000, 100) }),
      span(id, 4, 1, {}, { at: 200 }),
      span(id, 5, 4, says('LLM', 'The answer.'), { at: 200 }),
      span(id, 6, 1, says('GUARDRAIL', 'Safe.'), { at: 500 }),
    );
    expect(await traceOf(project, id, 'output modelCalls unpricedCalls')).toEqual({
      output: 'The answer.',
      modelCalls: 2,
      unpricedCalls: 1,
    });
  });

  test('links to traces of its own project, and keeps a span whose link is malformed', async ({ api, project }) => {
    const [id, own, foreign] = range(3).map(newTraceId);
    await send(await Project.create(api), span(foreign, 1));
    const links = [own, 'not hex', foreign].map((traceId) => ({ traceId, spanId: spanIdOf(1) }));
    await send(project, span(own, 1), span(id, 1, 0, {}, { links }));
    const { spans } = await traceOf(project, id, 'spans { nodes { links { trace { traceId } } } }');
    expect(spans.nodes).toEqual([{ links: [{ trace: { traceId: own } }, { trace: null }] }]);
  });

  test('that is large catches up with its later spans', async ({ project }) => {
    const id = newTraceId();
    await send(project, ...range(1000).map((at) => span(id, at + 2, 1)));
    await send(project, span(id, 1));
    await expect.poll(() => traceOf(project, id, 'ended spanCount')).toEqual({ ended: true, spanCount: 1001 });
  });

  test('whose spans are their own ancestors is still summed up', async ({ project }) => {
    const id = newTraceId();
    await send(project, span(id, 1, 2, call(5, 5)), span(id, 2, 1), span(id, 3, 3));
    expect(await traceOf(project, id, 'ended spanCount inputTokens')).toEqual({
      ended: false,
      spanCount: 3,
      inputTokens: 5,
    });
  });

  test('of 5,000 spans opens in as many queries as one of 2', async ({ api, project }) => {
    const queries = async (size) => {
      const id = newTraceId();
      await send(project, ...range(size).map((at) => span(id, at + 1, at + 5, { 'input.value': 'x' })));
      // The queries that index its words would be counted too.
      await expect
        .poll(() => api.node(project.id, 'searchIndex { pendingTraces }'))
        .toEqual({ searchIndex: { pendingTraces: 0 } });
      return countQueries(async () => {
        const { spans } = await traceOf(
          project,
          id,
          'spans(first: 10000) { nodes { name input scores { name } reviews { label } } }',
        );
        expect(spans.nodes).toHaveLength(size);
      });
    };
    expect(await queries(5000)).toBeLessThanOrEqual(await queries(2));
  });

  test('is whole when large exports that share it come at once, in any order', async ({ api, project }) => {
    const ids = range(200).map(newTraceId);
    const text = (traceId, n) => ({ 'input.value': `${traceId}\n"${n}"` });
    await send(project, ...ids.filter((_, at) => at % 3 === 0).map((id) => span(id, 1, 0, text(id, 1))));

    // Each is cut into statements at other traces, and mixes new traces with known ones.
    const replies = await Promise.all(
      [[1, 2], [3], [2, 4, 5]].map((numbers, at) => {
        const spans = ids.flatMap((id) => numbers.map((n) => span(id, n, n - 1, text(id, n))));
        return send(project, ...(at % 2 ? spans.toReversed() : spans));
      }),
    );

    expect(replies).toEqual([{}, {}, {}]);
    const found = await api.node(project.id, 'traces(first: 200) { nodes { traceId spanCount input } }');
    expect(found.traces.nodes.toSorted((a, b) => (a.traceId < b.traceId ? -1 : 1))).toEqual(
      ids.toSorted().map((traceId) => ({ traceId, spanCount: 5, input: `${traceId}\n"1"` })),
    );
  });
});

test('traces are filtered, counted over time and followed, and a score may come first', async ({ api, project }) => {
  const [good, bad] = [newTraceId(), newTraceId()];
  await api.mutate('recordScores', {
    projectId: project.id,
    scores: [{ name: 'thumbs', value: false, traceId: bad.toUpperCase(), spanId: spanIdOf(1) }],
  });
  await send(
    project,
    span(good, 1, 0, { ...call(1000, 100), 'user.id': 'ann' }),
    span(bad, 1, 0, {}, { ms: 300, status: { code: 2 } }),
  );
  const matching = async (filter) =>
    (await api.node(project.id, `traces(filter: ${filter}) { nodes { traceId } }`)).traces.nodes.map(
      ({ traceId }) => traceId,
    );
  expect(
    await Promise.all(
      [
        '{userId: "ann"}',
        '{status: [ERROR]}',
        '{score: {name: "thumbs", passed: false}}',
        `{from: "${new Date().toISOString()}"}`,
      ].map(matching),
    ),
  ).toEqual([[good], [bad], [bad], []]);

  const { traceStatistics } = await api.node(
    project.id,
    'traceStatistics(per: MINUTE) { count errors p95DurationMs costUsd }',
  );
  expect([traceStatistics.length, traceStatistics.filter(({ count }) => count > 0)]).toEqual([
    48,
    [{ count: 2, errors: 1, p95DurationMs: expect.closeTo(300, 2), costUsd: expect.closeTo(0.0035, 9) }],
  ]);

  const feed = api.subscribe(
    `subscription { traceReceived(projectId: "${project.id}", filter: {userId: "bo"}) { userId } }`,
  );
  const provoke = () => send(project, span(newTraceId(), 1), span(newTraceId(), 1, 0, { 'user.id': 'bo' }));
  expect(await firstEvent(feed, provoke)).toEqual({ userId: 'bo' });
  await feed.return();
});

describe('binding', () => {
  const bindingOf = (project, id) =>
    expect.poll(async () => (await traceOf(project, id, 'binding { status error }')).binding);

  test("a trace becomes an item's output once its root has ended", async ({ api, project }) => {
    const experiment = await project.experiment(await project.dataset([{ key: 'a' }]), [], { trials: 2 });
    const id = newTraceId();
    const asks = { 'opengrade.experiment_id': experiment, 'opengrade.dataset_item_id': 'a', 'opengrade.repeat': 1 };
    await send(project, span(id, 2, 1, { ...asks, ...call(1000, 100), 'retrieval.documents': '[{"id": "d1"}]' }));
    await bindingOf(project, id).toEqual({ status: 'PENDING', error: null });
    await send(project, span(id, 1, 0, { 'output.value': 'Paris' }));
    await bindingOf(project, id).toEqual({ status: 'BOUND', error: null });
    expect(
      (await api.node(experiment, 'outputs { nodes { status output inputTokens documents { id } trace { traceId } } }'))
        .outputs.nodes,
    ).toMatchObject([
      { status: 'MISSING' },
      { output: 'Paris', inputTokens: 1000, documents: [{ id: 'd1' }], trace: { traceId: id } },
    ]);
  });

  test("a provider's response gives its answer with the reasoning apart, or else its failure", async ({
    api,
    project,
  }) => {
    const experiment = await project.experiment(await project.dataset([{ key: 'stop' }, { key: 'error' }]));
    for (const key of ['stop', 'error']) {
      const id = newTraceId();
      const choice = { finish_reason: key, message: { content: 'Paris', reasoning_content: 'Lyon? No.' } };
      const asks = { 'evalgraph.experiment_id': experiment, 'evalgraph.item_key': key };
      await send(
        project,
        span(id, 1, 0, { ...asks, ...kind('LLM'), 'output.value': JSON.stringify({ choices: [choice] }) }),
      );
      await bindingOf(project, id).toMatchObject({ status: 'BOUND' });
    }
    expect((await api.node(experiment, 'outputs { nodes { output metadata error } }')).outputs.nodes).toMatchObject([
      { output: 'Paris', metadata: { reasoning: 'Lyon? No.' }, error: null },
      { error: 'The provider stopped with an error.' },
    ]);
  });

  test("a late span of an earlier attempt does not take a retry's output back", async ({ api, project }) => {
    const [experiment, first, retry] = [
      await project.experiment(await project.dataset([{ key: 'a' }])),
      newTraceId(),
      newTraceId(),
    ];
    for (const [at, id] of [first, retry].entries()) {
      await send(
        project,
        span(id, 1, 0, { 'evalgraph.experiment_id': experiment, 'output.value': id }, { at }),
        span(id, 2, 1, { 'evalgraph.item_key': 'a' }, { at }),
      );
      await bindingOf(project, id).toMatchObject({ status: 'BOUND' });
    }
    await send(project, span(first, 3, 1));
    await bindingOf(project, first).toMatchObject({ error: expect.stringContaining('A later trace') });
    expect((await api.node(experiment, 'outputs { nodes { output } }')).outputs.nodes).toEqual([{ output: retry }]);
  });

  test('one that fails says why on its trace, and costs no other', async ({ api, project }) => {
    await project.experiment(await project.dataset([{ key: 'a' }]), [], { name: 'mine' });
    const elsewhere = await Project.create(api);
    const foreign = await elsewhere.experiment(await elsewhere.dataset([{ key: 'a' }]));
    const cases = [
      ['mine', 'a', null],
      ['mine', 'b', 'has no item "b"'],
      [foreign, 'a', 'has no experiment'],
      ['mine', '', 'no item'],
    ].map((row) => [newTraceId(), ...row]);
    await send(
      project,
      ...cases.map(([id, experiment, key]) =>
        span(id, 1, 0, { 'evalgraph.experiment_id': experiment, 'evalgraph.item_key': key, 'output.value': 'x' }),
      ),
    );
    for (const [id, , , error] of cases)
      await bindingOf(project, id).toEqual(
        error ? { status: 'FAILED', error: expect.stringContaining(error) } : { status: 'BOUND', error },
      );
  });
});

test('retention removes old traces and nothing else', async () => {
  const database = await createTestDatabase();
  onTestFinished(database.drop);
  const server = await startTestServer({ database });
  const [project, old, recent] = [await Project.create(server.api), newTraceId(), newTraceId()];
  await send(project, span(old, 1, 0, { 'input.value': 'Q' }), span(recent, 1));
  await server.api.mutate('recordScores', {
    projectId: project.id,
    scores: [{ name: 'stars', value: 4, traceId: old }],
  });
  await server.api.mutate('reviewTrace', { id: (await traceOf(project, old, 'id')).id, label: 'odd' });
  await server.api.mutate(
    'promoteTraces',
    { datasetId: await project.dataset(), promotions: [{ traceId: old, expectedOutput: 'A' }] },
    '{ created }',
  );
  await server.close();

  const open = (settings) =>
    openApp({ ...database, pluginFolders: [], worker: true, log: createLogger('error'), ...settings });
  const before = await open();
  await before.services.db.trace.updateMany({
    where: { traceId: old },
    data: { updatedAt: new Date(Date.now() - 8 * 86_400_000) },
  });
  await before.close();
  const app = await open({ configFile: join(folderWith({ 'c.yaml': 'traces: {retention_days: 7}' }), 'c.yaml') });
  onTestFinished(app.close);
  const { db } = app.services;
  await expect.poll(() => db.trace.findMany({ select: { traceId: true } })).toEqual([{ traceId: recent }]);
  expect([
    await db.span.count(),
    await db.score.count(),
    await db.review.count(),
    await db.itemRevision.count(),
  ]).toEqual([1, 1, 1, 1]);
});
