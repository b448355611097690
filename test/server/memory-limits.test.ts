import { request as httpRequest } from 'node:http';
import { gzipSync } from 'node:zlib';
import { expect, onTestFinished, test, vi } from 'vitest';
import { jsonValueCount } from '../../src/base/json-size.ts';
import { MIB } from '../../src/formats/limits.ts';
import { graphql } from '../../src/sdk/graphql.ts';
import { paginate } from '../../src/sdk/paging.ts';
import { Transport } from '../../src/sdk/transport.ts';
import { Lease, MemoryBudget, ServerBusy } from '../../src/server/limits/memory-budget.ts';
import { createTestDatabase } from '../support/database.ts';
import { spawnServer } from '../support/process.ts';
import { Project, range } from '../support/project.ts';

const HEAP_MIB = 256;
const JSON_TYPE = { 'content-type': 'application/json' };
const TOO_LARGE = {
  code: 'LIMIT_EXCEEDED',
  message: expect.stringMatching(/over the limit of \d+ MiB.*smaller pages/),
};
const aliases = (count, field) =>
  range(count)
    .map((at) => `a${at}: ${field}`)
    .join(' ');

async function experimentOf(project, count, bytes) {
  const id = await project.experiment(await project.dataset(range(count).map((at) => ({ key: `k${at}`, input: at }))));
  const outputs = range(count).map((at) => ({ itemKey: `k${at}`, output: 'x'.repeat(bytes) }));
  const step = Math.floor((8 * MIB) / bytes);
  for (let at = 0; at < count; at += step) await project.record(id, outputs.slice(at, at + step));
  return id;
}

test(`a server with a heap of ${HEAP_MIB} MiB refuses what it cannot hold, and serves the rest`, {
  timeout: 480_000,
}, async () => {
  const database = await createTestDatabase();
  onTestFinished(database.drop);
  const { api } = await spawnServer(database, ['--threads', '1'], { NODE_OPTIONS: `--max-old-space-size=${HEAP_MIB}` });
  const sdk = new Transport(api.url);
  onTestFinished(() => sdk.close());
  const project = await Project.create(api);
  const wide = await experimentOf(project, 300, 20_000);
  const heavy = await experimentOf(project, 24, MIB);
  const onWide = (selection) => `{ node(id: "${wide}") { ... on Experiment { ${selection} } } }`;
  const post = (path, body, headers = {}) =>
    fetch(api.url + path, { method: 'POST', headers: { ...JSON_TYPE, ...headers }, body });

  const outputs = 'outputs(first: 300) { nodes { output } }';
  const longName = 'n'.repeat(100_000);
  const tooLarge = {
    nesting: onWide(`outputs(first: 300) { nodes { experiment { ${outputs} } } }`),
    'aliases of a page': onWide(aliases(300, outputs)),
    'aliases of a field': onWide(`outputs(first: 300) { nodes { ${aliases(1000, 'output')} } }`),
    'aliases of a loaded field':
      onWide(`outputs(first: 300) { nodes { item { key } ...F } }`) +
      `fragment F on Output { ${aliases(1000, 'item { key }')} }`,
    'long names': onWide(`outputs(first: 300) { nodes { ${longName}: __typename } }`),
    introspection: `{ __schema { ${aliases(100, 'types { ...T }')} } } fragment T on __Type { ${aliases(1000, 'description')} }`,
    'huge rows': `{ node(id: "${heavy}") { ... on Experiment { outputs { nodes { status } } } } }`,
  };
  for (const [name, query] of Object.entries(tooLarge))
    await expect(api.request(query), name).rejects.toMatchObject(TOO_LARGE);

  // Over a WebSocket and as server-sent events, for a query and for a subscription's event.
  const scoring = await api.mutate('startScoring', {
    experimentId: wide,
    evaluatorIds: [await project.evaluator('same', 'exact_match')],
  });
  await project.finish(scoring.id);
  const event = `subscription { scoringProgress(id: "${scoring.id}") { experiment { ${aliases(20, outputs)} } } }`;
  for (const query of [tooLarge['aliases of a field'], event]) {
    await expect(api.subscribe(query).next()).rejects.toMatchObject(TOO_LARGE);
    const stream = await post('/graphql', JSON.stringify({ query }), { accept: 'text/event-stream' });
    expect(await stream.text()).toMatch(/LIMIT_EXCEEDED.*event: complete/s);
  }

  // A mutation whose reply is refused says that it was applied, and the next does not run.
  const rename = (name, selection) =>
    `${name}: updateExperiment(input: { id: "${wide}", name: "${name}" }) { ${selection} }`;
  const { errors } = await api.send(`mutation { ${rename('one', aliases(20, outputs))} ${rename('two', 'id')} }`);
  expect(errors).toMatchObject([
    { message: expect.stringContaining('one succeeded'), extensions: { applied: ['one'] } },
  ]);
  expect(await api.node(wide, 'name')).toEqual({ name: 'one' });

  // The SDK's pages and an export both get through rows that one page cannot hold.
  const Page = graphql(`query ($id: ID!, $first: Int = 1000, $after: String) {
    node(id: $id) { ... on Experiment { outputs(first: $first, after: $after) { nodes { output } pageInfo { hasNextPage endCursor } } } } }`);
  const sizes = [];
  for await (const { output } of paginate(
    async (after, first) => (await sdk.request(Page, { id: heavy, after, first })).node.outputs,
  ))
    sizes.push(output.length);
  expect(sizes).toEqual(Array(24).fill(MIB));
  const { exportOutputs } = await api.node(heavy, 'exportOutputs(format: JSONL) { url }');
  const lines = (await (await api.download(exportOutputs)).text()).trim().split('\n');
  expect(lines.map((line) => JSON.parse(line).id)).toEqual(range(24).map((at) => `k${at}`));

  // Each of these fits alone. Together they are more than the heap.
  const padding = 'x'.repeat(10 * MIB);
  const padded = JSON.stringify({ query: '{ __typename }', variables: { padding } });
  const traces = gzipSync(JSON.stringify({ resourceSpans: [], padding }));
  const form = new FormData();
  form.set('operations', padded);
  const score = JSON.stringify({ name: 'n', value: 1, traceId: 'a'.repeat(32), padding });
  const large = {
    reply: () => post('/graphql', JSON.stringify({ query: onWide(aliases(2, outputs)) })),
    json: () => post('/graphql', padded),
    form: () => fetch(`${api.url}/graphql`, { method: 'POST', body: form }),
    traces: () => post('/v1/traces', traces, { 'content-encoding': 'gzip', 'x-project-slug': project.slug }),
    langfuse: () => post('/api/public/scores', score, { authorization: `Basic ${btoa(`${project.slug}:any`)}` }),
  };
  const statusOf = async (send) => {
    const response = await send();
    await response.arrayBuffer();
    return response.status;
  };
  const statuses = await Promise.all(range(6).flatMap(() => Object.values(large).map(statusOf)));
  expect(statuses.filter((status) => status !== 200 && status !== 429)).toEqual([]);
  expect(statuses).toContain(200);

  // A sender that stalls holds most of the budget. It is itself refused if the export gets there first.
  let stalled;
  async function statusBehindStalled() {
    stalled?.destroy();
    stalled = httpRequest(`${api.url}/graphql`, { method: 'POST', headers: JSON_TYPE }).on('error', () => {});
    await new Promise((resolve) => stalled.write(' '.repeat(15 * MIB), resolve));
    await api.request('{ __typename }');
    return [await statusOf(large.traces), stalled.res?.statusCode];
  }
  await expect.poll(statusBehindStalled).toEqual([429, undefined]);
  for (const [name, send] of Object.entries(large)) {
    const response = await send();
    expect([response.status, response.headers.get('retry-after')], name).toEqual([429, '1']);
    expect(await response.text(), name).toContain('Try again in a moment');
  }
  expect(await api.node(wide, 'outputs(first: 5) { totalCount }')).toEqual({ outputs: { totalCount: 300 } });
  const waiting = sdk.request(graphql(`query { __typename }`), { padding });
  await expect(api.request('{ __typename }', { padding })).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED' });
  stalled.destroy();
  expect(await waiting).toEqual({ __typename: 'Query' });

  // Nothing above has kept its memory.
  for (const [name, send] of Object.entries(large))
    await expect.poll(() => statusOf(send), { message: name, timeout: 10_000 }).toBe(200);
});

test('a slow client is disconnected only when it is late and its memory is needed', () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const budget = new MemoryBudget(10 * MIB);
  const slow = new Lease(budget);
  const disconnect = vi.fn();
  slow.resize(8 * MIB);
  slow.waitForClient(disconnect);

  vi.advanceTimersByTime(11_000);
  expect(() => new Lease(budget).resize(4 * MIB)).toThrow(ServerBusy);
  vi.advanceTimersByTime(1_000);
  new Lease(budget).resize(2 * MIB);
  new Lease(budget).resize(MIB);
  expect(disconnect).not.toHaveBeenCalled();

  new Lease(budget).resize(4 * MIB);
  expect(disconnect).toHaveBeenCalledOnce();
  expect(budget.used).toBe(7 * MIB);
});

test('values are counted outside strings, however those end', () => {
  expect(jsonValueCount(JSON.stringify(['a,"[', 'b\\', { c: '\\",' }]))).toBe(4);
});
