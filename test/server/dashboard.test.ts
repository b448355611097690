import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { brotliCompressSync } from 'node:zlib';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { createLogger } from '../../src/base/log.ts';
import { sendError } from '../../src/server/http/replies.ts';
import { dashboardHandler } from '../../src/server/routes/dashboard.ts';
import { startTestServer } from '../support/server.ts';

const BUILD = {
  'index.html': '<title>Evalgraph</title>',
  'assets/app-1a2b.js': 'start();',
  'assets/app-1a2b.js.br': brotliCompressSync('start();'),
};

async function serving(files) {
  const folder = mkdtempSync(join(tmpdir(), 'evalgraph-web-'));
  mkdirSync(join(folder, 'assets'));
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  const handle = dashboardHandler(folder);
  const server = createServer((request, response) =>
    handle(request, response, new URL(`http://server${request.url}`)).catch((error) =>
      sendError(response, error, createLogger('silent')),
    ),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close().closeAllConnections();
    rmSync(folder, { recursive: true });
  });
  return (path, init?) => fetch(`http://127.0.0.1:${server.address().port}${path}`, init);
}

test.each(['/', '/p/demo/datasets/cases.v2?search=a'])('%s is the page, under a strict policy', async (path) => {
  const reply = await (await serving(BUILD))(path);

  expect(await reply.text()).toBe(BUILD['index.html']);
  expect(reply.headers.get('cache-control')).toBe('no-cache');
  expect(reply.headers.get('content-security-policy')).toMatch(/^default-src 'none'; script-src 'self';/);
  expect(reply.headers.get('content-security-policy')).not.toMatch(/unsafe|http|\*/);
});

test.each(['br', 'identity'])('an asset is kept for a year, and comes as %s if asked', async (encoding) => {
  const reply = await (await serving(BUILD))('/assets/app-1a2b.js', { headers: { 'accept-encoding': encoding } });

  expect(await reply.text()).toBe('start();');
  expect(reply.headers.get('content-encoding') ?? 'identity').toBe(encoding);
  expect(reply.headers.get('content-type')).toMatch('javascript');
  expect(reply.headers.get('cache-control')).toMatch('immutable');
});

test.each(['/assets/gone.js', '/assets/', '/assets/%E0'])('%s is a 404 that is not kept', async (path) => {
  const reply = await (await serving(BUILD))(path);

  expect([reply.status, reply.headers.get('cache-control')]).toEqual([404, 'no-store']);
});

test('a checkout that has not been built says how to build it', async () => {
  expect(await (await (await serving({}))('/')).text()).toMatch('npm run build');
});

test('an operation that is posted to the dashboard is pointed to the API', async () => {
  expect(await (await (await serving(BUILD))('/', { method: 'POST' })).text()).toMatch('/graphql');
});

describe('a server that needs a key', () => {
  let server;
  beforeAll(async () => {
    server = await startTestServer({ apiKey: 'a-key-for-tests' });
    return server.close;
  });

  test('serves the page without one', async () => {
    expect((await fetch(`${server.url}/p/demo`)).headers.get('content-security-policy')).toMatch("script-src 'self'");
  });

  test.each([
    ['/project/shop/traces/ab12', '/p/shop/traces/ab12'],
    ['/project/shop/experiments/results?baseline=eb52', '/p/shop/runs/eb52'],
    ['/project/shop/datasets/RGF0/runs/eb52', '/p/shop/runs/eb52'],
    ['/project/shop/datasets/RGF0/items/a%20b', '/p/shop/datasets/RGF0?item=a%20b'],
    ['/project/shop/prompts', '/p/shop'],
  ])("sends Langfuse's link %s to %s", async (link, page) => {
    expect((await fetch(server.url + link, { redirect: 'manual' })).headers.get('location')).toBe(page);
  });

  test("puts nothing of a link's query or variables into GraphiQL's page", async () => {
    const link = `${server.url}/graphql?query=LINKED-TEXT&variables=LINKED-TEXT`;

    const page = await (await fetch(link, { headers: { accept: 'text/html' } })).text();

    expect([page.includes('LINKED-TEXT'), page.includes("get('variables')")]).toEqual([false, true]);
  });
});
