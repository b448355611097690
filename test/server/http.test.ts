import { once } from 'node:events';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { createClient } from 'graphql-sse';
import { beforeAll, describe, expect } from 'vitest';
import WebSocket from 'ws';
import { createLogger } from '../../src/base/log.ts';
import { packageVersion } from '../../src/base/package.ts';
import { createDatabase } from '../../src/db/client.ts';
import { openPostgres } from '../../src/db/postgres.ts';
import { MIB } from '../../src/formats/limits.ts';
import { createAuthenticator } from '../../src/server/access/authenticate.ts';
import { createOriginGuard } from '../../src/server/access/origins.ts';
import { readAddress } from '../../src/server/address-file.ts';
import { MAX_BODY_BYTES } from '../../src/server/graphql/http.ts';
import { createTestDatabase } from '../support/database.ts';
import { folderWith } from '../support/files.ts';
import { Project, testWith } from '../support/project.ts';
import { startTestServer } from '../support/server.ts';

const KEY = 'a-key-for-tests';
const DASHBOARD = 'https://dashboard.example';
const QUERY = '{ projects { totalCount } }';
const PROGRESS = 'subscription ($id: ID!) { scoringProgress(id: $id) { status } }';
const HEADERS = { authorization: `Bearer ${KEY}`, 'content-type': 'application/json' };
const test = testWith({ apiKey: KEY, allowedOrigins: [`${DASHBOARD}/`], allowedHosts: ['Evals.Example'] });

/** Unlike fetch, it sends the Host and Content-Length that it is given. */
async function send(
  { url },
  { path = '/graphql', method = 'POST', headers, body = JSON.stringify({ query: QUERY }) } = {},
) {
  const sending = request(url + path, { method, headers: { ...HEADERS, ...headers }, agent: false });
  const [reply] = await once(sending.end(method === 'POST' ? body : undefined), 'response');
  return { status: reply.statusCode, headers: reply.headers, body: await text(reply) };
}
const codeOf = ({ body }) => JSON.parse(body).errors[0].extensions.code;
const overSse = ({ url, headers }, id) =>
  createClient({ url: `${url}/graphql`, headers, retryAttempts: 0 }).iterate({ query: PROGRESS, variables: { id } });

async function startScoring(project, kind) {
  const experimentId = await project.experiment(await project.dataset([{ key: 'a' }]), [{ itemKey: 'a', output: 1 }]);
  const evaluatorIds = [await project.evaluator('metric', kind)];
  return (await project.api.mutate('startScoring', { experimentId, evaluatorIds })).id;
}

describe('with a key set', () => {
  test('HTTP needs it, or the owner’s token', async ({ server, api }) => {
    for (const authorization of ['', 'Bearer wrong', KEY]) {
      const reply = await send(server, { headers: { authorization } });
      expect([reply.status, codeOf(reply), reply.headers['www-authenticate']]).toEqual([
        401,
        'UNAUTHENTICATED',
        'Bearer',
      ]);
    }
    for (const key of [KEY, server.token]) expect(await api.as(key).request(QUERY)).toHaveProperty('totalCount');
  });

  test('WebSocket and SSE need it too', async ({ api, project }) => {
    const id = await startScoring(project, 'exact_match');
    await project.finish(id);
    for (const stranger of [api.as(), api.as('wrong')]) {
      await expect(stranger.subscribe(PROGRESS, { id }).next()).rejects.toMatchObject({ code: 4403 });
      await expect(overSse(stranger, id).next()).rejects.toThrow(/401/);
    }
    const events = [];
    for await (const event of api.subscribe(PROGRESS, { id })) events.push(event);
    for await (const { data } of overSse(api, id)) events.push(data.scoringProgress);
    expect(events).toEqual([{ status: 'COMPLETED' }, { status: 'COMPLETED' }]);
  });

  test('a subscription to nothing is NOT_FOUND on both', async ({ api }) => {
    const id = Buffer.from('Scoring:999999').toString('base64url');
    await expect(api.subscribe(PROGRESS, { id }).next()).rejects.toMatchObject({ code: 'NOT_FOUND' });
    expect((await overSse(api, id).next()).value.errors[0].extensions.code).toBe('NOT_FOUND');
  });

  test('/health and GraphiQL do not need it, and GraphiQL loads no script or style from elsewhere', async ({
    server,
  }) => {
    const health = await send(server, {
      method: 'GET',
      path: '/health',
      headers: { authorization: '', host: 'pod-7' },
    });
    expect(JSON.parse(health.body)).toEqual({ status: 'ok', version: packageVersion });
    const { body } = await send(server, { method: 'GET', headers: { authorization: '', accept: 'text/html' } });
    expect(body.includes('query Overview')).toBe(true);
    expect(body.match(/<(script|link)[^>]{0,200}(src|href)="(https?:)?\/\/[^"]*/g)).toBeNull();
  });
});

describe('the access rule', () => {
  let db;
  beforeAll(async () => {
    const database = await createTestDatabase();
    const postgres = await openPostgres({ ...database, log: createLogger('silent') });
    db = createDatabase(postgres.pool);
    return () => postgres.close().then(database.drop);
  });
  const authenticator = (settings) => createAuthenticator(db, settings, 'token');

  test.for(['0.0.0.0', '::', '', '192.0.2.1', '127.example'])('refuses to serve on %j without a key', async (host) => {
    for (const apiKey of [undefined, '', ' \n']) {
      await expect(authenticator({ host, apiKey })).rejects.toThrow(/needs a key.*EVALGRAPH_API_KEY/);
    }
  });

  test.for(['127.0.0.1', 'localhost', '::1'])('leaves %s open, whatever credentials come', async (host) => {
    expect((await (await authenticator({ host }))('Bearer anything')).scopes).toContain('ADMIN');
  });

  test('lets only its owner into a private server', async () => {
    const authenticate = await authenticator({ host: '127.0.0.1', private: true });
    await expect(authenticate(undefined)).rejects.toMatchObject({ code: 'UNAUTHENTICATED' });
    expect((await authenticate('bearer token')).scopes).toContain('ADMIN');
  });

  test('takes a key that was set with its file’s last line break', async () => {
    const authenticate = await authenticator({ host: '127.0.0.1', apiKey: `${KEY}\n` });
    expect((await authenticate(`Bearer ${KEY}`)).scopes).toContain('ADMIN');
  });
});

describe('origins and hosts', () => {
  test('only its own and the allowed ones get an answer', async ({ server }) => {
    const statusOf = async (headers) => (await send(server, { headers })).status;
    const allowed = [
      { origin: server.url },
      { origin: DASHBOARD },
      { host: 'localhost:1' },
      { host: 'evals.example:8443' },
    ];
    const refused = [
      { origin: 'null' },
      { origin: `${DASHBOARD}.test` },
      { origin: 'http://127.0.0.1:1' },
      { host: 'other.example', origin: 'http://other.example' },
    ];
    expect(await Promise.all(allowed.map(statusOf))).toEqual([200, 200, 200, 200]);
    expect(await Promise.all(refused.map(statusOf))).toEqual([403, 403, 403, 403]);
  });

  test('only an allowed origin gets CORS headers, and its preflight needs no key', async ({ server }) => {
    const preflight = (origin) =>
      send(server, {
        method: 'OPTIONS',
        headers: { origin, authorization: '', 'access-control-request-headers': 'authorization' },
      });
    expect(await preflight(DASHBOARD)).toMatchObject({
      status: 204,
      headers: { 'access-control-allow-origin': DASHBOARD, 'access-control-allow-headers': 'authorization' },
    });
    expect((await send(server, { headers: { origin: DASHBOARD } })).headers['access-control-allow-origin']).toBe(
      DASHBOARD,
    );
    expect((await preflight('https://other.example')).headers).not.toHaveProperty('access-control-allow-origin');
  });

  test.for([{ origin: 'https://other.example' }, { host: 'other.example' }])(
    'a WebSocket with %j is refused',
    async (headers, { server }) => {
      const socket = new WebSocket(`${server.url}/graphql`, 'graphql-transport-ws', { headers });
      await expect(once(socket, 'open')).rejects.toThrow(/403/);
    },
  );

  test('a setting that could never match is refused at start', () => {
    const guard = (settings) => () => createOriginGuard({ allowedOrigins: [], allowedHosts: [], ...settings });
    for (const origin of ['localhost:3000', 'https://*.example', 'httpss://a.example']) {
      expect(guard({ allowedOrigins: [origin] })).toThrow(/is not an origin/);
    }
    for (const host of ['https://a.example', '*.example'])
      expect(guard({ allowedHosts: [host] })).toThrow(/is not a host name/);
  });
});

describe('a request', () => {
  test('that is malformed is the client’s error', async ({ server }) => {
    const form = { 'content-type': 'multipart/form-data; boundary=x' };
    const part = (name, value) => `--x\r\nContent-Disposition: form-data; name="${name}"\r\n\r\n${value}\r\n`;
    for (const options of [
      { body: '{"query":' },
      { body: 'null' },
      { body: '{}' },
      { headers: form, body: 'junk' },
      { headers: form, body: `${part('operations', '{')}--x--\r\n` },
      { headers: form, body: `${part('operations', '{"query":"{a}"}')}${part('map', '{"0":1}')}--x--\r\n` },
      { method: 'GET', path: '/graphql?query={a}&variables={' },
      { method: 'GET', path: '/elsewhere' },
    ]) {
      const reply = await send(server, options);
      expect.soft(codeOf(reply), JSON.stringify(options)).toMatch(/^(BAD_|NOT_FOUND)/);
    }
  });

  test('cannot mutate by GET', async ({ server }) => {
    const query = encodeURIComponent('mutation { createProject(input: { name: "x" }) { id } }');
    expect((await send(server, { method: 'GET', path: `/graphql?query=${query}` })).status).toBe(405);
  });

  test('that declares too long a body is refused before it is read', async ({ server }) => {
    for (const [type, length] of [
      ['application/json', MAX_BODY_BYTES + 1],
      ['multipart/form-data; boundary=x', 514 * MIB],
    ]) {
      const reply = await send(server, { headers: { 'content-type': type, 'content-length': length } });
      expect([reply.status, codeOf(reply)]).toEqual([413, 'LIMIT_EXCEEDED']);
    }
  });

  test('that hides its length meets the same limit', async ({ server }) => {
    const headers = { 'transfer-encoding': 'chunked', connection: 'keep-alive' };
    const reply = await send(server, { headers, body: Buffer.alloc(MAX_BODY_BYTES + 1, ' ') });
    expect([reply.status, codeOf(reply)]).toEqual([413, 'LIMIT_EXCEEDED']);
  });

  test('with a file may have long variables too', async ({ api, project }) => {
    const description = 'x'.repeat(2 * MIB);
    const outputsFile = { file: new File(['id,output\na,1\n'], 'outputs.csv') };
    const id = await project.experiment(await project.dataset([{ key: 'a' }]), [], { description, outputsFile });
    expect((await api.node(id, 'description')).description).toHaveLength(2 * MIB);
  });
});

test('shutting down breaks open subscriptions, so that none reads as complete, and frees the port', async ({
  onTestFinished,
}) => {
  const plugin = `export default { kind: 'endless', version: '1', description: 'Never answers.', timeoutMs: 100000,
    evaluate: () => new Promise(() => {}) };`;
  const server = await startTestServer({ pluginFolders: [folderWith({ 'endless.js': plugin })], threads: 1 });
  onTestFinished(server.close);
  const id = await startScoring(await Project.create(server.api), 'endless');
  const streams = [server.api.subscribe(PROGRESS, { id }), overSse(server.api, id)];
  await Promise.all(streams.map((stream) => stream.next()));
  const endings = Promise.allSettled(
    streams.map(async (stream) => {
      for await (const _ of stream);
    }),
  );
  expect((await readAddress(server.dataDir))?.url).toBe(process.env.DATABASE_URL ? undefined : server.url);

  await server.close();

  expect(await endings).toMatchObject([{ reason: { code: 1001 } }, { status: 'rejected' }]);
  await expect(send(server)).rejects.toMatchObject({ code: 'ECONNREFUSED' });
});
