import { once } from 'node:events';
import { getIntrospectionQuery, parse } from 'graphql';
import { createClient as sseClient } from 'graphql-sse';
import { createClient as socketClient } from 'graphql-ws';
import { describe, expect, onTestFinished } from 'vitest';
import WebSocket from 'ws';
import { measureQuery } from '../../src/graphql/query-cost.ts';
import { MAX_FAILED_SIGN_INS } from '../../src/server/access/failed-sign-ins.ts';
import { MAX_PER_CONNECTION } from '../../src/server/limits/subscription-limits.ts';
import { schema } from '../../src/server/schema.ts';
import { range, testWith } from '../support/project.ts';

const test = testWith({ apiKey: 'a-key-for-tests', maxSubscriptions: MAX_PER_CONNECTION + 1 });
const PING = '{ __typename }';

function clientOf(transport, { url, headers }) {
  const client =
    transport === 'SSE'
      ? sseClient({ url: `${url}/graphql`, headers, retryAttempts: 0 })
      : socketClient({
          url: `${url.replace('http', 'ws')}/graphql`,
          webSocketImpl: WebSocket,
          retryAttempts: 0,
          connectionParams: headers,
        });
  onTestFinished(() => client.dispose());
  return client;
}

/** The errors of an operation's first reply. */
async function errorsOver(client, query, variables?) {
  try {
    for await (const { errors } of client.iterate({ query, variables })) return errors;
  } catch (errors) {
    return errors;
  }
}

const refusal = (words) => [{ message: expect.stringContaining(words), extensions: { code: 'LIMIT_EXCEEDED' } }];

describe('the cost of a query', () => {
  const costOf = (query, variableValues?) => measureQuery({ schema, document: parse(query), variableValues }).cost;

  test.for([
    ['{ projects(first: 5) { nodes { id name } } }', 1 + 5 * 3],
    ['{ projects { edges { node { id } } } }', 1 + 100 * 3],
    ['query ($n: Int) { projects(first: $n) { nodes { id } } }', 1 + 7 * 2, { n: 7 }],
    ['query ($n: Int = 9) { projects(first: $n) { nodes { id } } }', 1 + 9 * 2],
    ['query ($n: Int = 9) { projects(first: $n) { nodes { id } } }', 1 + 100 * 2, { n: null }],
    ['{ projects(first: -5) { nodes { id } } }', 1 + 2],
    ['{ a: taskTypes { __typename } b: taskTypes { __typename } }', 2 * (1 + 10)],
    ['{ node(id: "") { ...P } } fragment P on Project { datasets(first: 3) { totalCount } }', 2 + 3],
  ])('%s is %i', ([query, cost, variables]) => {
    expect(costOf(query, variables)).toBe(cost);
  });

  test('is found without expanding fragments that double at each step', () => {
    const steps = range(50).map((at) => `fragment F${at} on Query { ...F${at + 1} ...F${at + 1} }`);
    expect(costOf(`{ ...F0 } ${steps.join(' ')} fragment F50 on Query { __typename }`)).toBe(2 ** 50);
  });

  test('allows introspection, and 1,000 items each with outputs and results', async ({ api, project }) => {
    const outputs = 'history { nodes { output latencyMs results { status score passed explanation } } }';
    const selection = `version { items(first: 1000) { nodes { key input ${outputs} } } }`;
    expect((await api.node(await project.dataset([{ key: 'a' }]), selection)).version.items.nodes).toHaveLength(1);
    expect((await api.request(getIntrospectionQuery())).queryType.name).toBe('Query');
  });
});

describe.for(['HTTP', 'WebSocket', 'SSE'])('over %s', (transport) => {
  const errorsOf = async (api, query, variables?) =>
    transport === 'HTTP'
      ? (await api.send(query, variables)).errors
      : errorsOver(clientOf(transport, api), query, variables);

  test('the same query passes or is refused by the page size in its variables', async ({ api }) => {
    const query =
      'query ($n: Int) { projects(first: $n) { nodes { datasets(first: $n) { nodes { versions(first: $n) { totalCount } } } } } }';
    expect(await errorsOf(api, query, { n: 10 })).toBeUndefined();
    expect(await errorsOf(api, query, { n: 1000 })).toMatchObject(refusal('give each a smaller "first"'));
  });

  test('depth counts through fragments', async ({ api }) => {
    const steps = range(9).map(
      (at) => `fragment P${at} on Project { datasets(first: 1) { nodes { project { ...P${at + 1} } } } }`,
    );
    const query = `{ project(slug: "a") { ...P0 } } ${steps.join(' ')} fragment P9 on Project { id }`;
    expect(await errorsOf(api, query)).toMatchObject(refusal('29 fields deep'));
  });

  test('a subscription has a cost too', async ({ api, project }) => {
    const spans = 'traces(first: 1000) { nodes { spans(first: 10000) { nodes { name } } } }';
    const query = `subscription { traceReceived(projectId: "${project.id}") { project { ${spans} } } }`;
    expect(await errorsOf(api, query)).toMatchObject(refusal('could return'));
  });
});

test('subscriptions are limited for a connection and for the process, and ended ones make room', async ({
  api,
  project,
}) => {
  const query = `subscription { traceReceived(projectId: "${project.id}") { id } }`;
  const [full, other] = [clientOf('WebSocket', api), clientOf('WebSocket', api)];
  const held = range(MAX_PER_CONNECTION).map(() => full.iterate({ query }));
  expect(await errorsOver(full, query)).toMatchObject(refusal('A connection holds at most 100'));

  const stream = await fetch(`${api.url}/graphql?${new URLSearchParams({ query })}`, {
    headers: { ...api.headers, accept: 'text/event-stream' },
  });
  expect(await errorsOver(other, query)).toMatchObject(refusal('limit of 101 subscriptions'));
  expect(await errorsOver(clientOf('SSE', api), query)).toMatchObject(refusal('limit of 101 subscriptions'));
  expect(await api.request(PING)).toBe('Query');

  await stream.body.cancel();
  await expect.poll(() => errorsOver(other, PING)).toBeUndefined();
  await held[0].return();
  await expect.poll(() => errorsOver(full, PING)).toBeUndefined();
});

test('a WebSocket message that is too large closes its connection with that reason', async ({ api }) => {
  const socket = new WebSocket(`${api.url.replace('http', 'ws')}/graphql`, 'graphql-transport-ws');
  await once(socket, 'open');
  socket.send(' '.repeat(5 * 2 ** 20));
  expect((await once(socket, 'close'))[0]).toBe(1009);
});

test('an address that keeps sending wrong keys is told to wait, while valid keys from it still work', async ({
  api,
}) => {
  const { secret } = await api.mutate('createApiKey', { name: 'unused so far', scopes: ['READ'] }, '{ secret }');
  const post = (path, authorization = 'Bearer wrong') =>
    fetch(api.url + path, { method: 'POST', headers: { authorization, 'content-type': 'application/json' } });
  await expect(api.as('wrong').subscribe(PING).next()).rejects.toMatchObject({ code: 4403 });
  for (const _ of range(MAX_FAILED_SIGN_INS - 1)) expect((await post('/graphql')).status).toBe(401);

  for (const reply of [
    await post('/graphql'),
    await post('/v1/traces'),
    await post('/api/public/scores', `Basic ${btoa('project:wrong')}`),
  ]) {
    expect(reply.status).toBe(429);
    expect(Number(reply.headers.get('retry-after'))).toBeGreaterThan(0);
    expect(await reply.text()).toContain('wrong keys came from this address');
  }
  expect([await api.request(PING), await api.as(secret).request(PING)]).toEqual(['Query', 'Query']);
});
