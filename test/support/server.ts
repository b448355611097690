import { createClient as createSseClient } from 'graphql-sse';
import { createClient } from 'graphql-ws';
import pg from 'pg';
import WebSocket from 'ws';
import { createLogger } from '../../src/base/log.ts';
import { startServer } from '../../src/server/serve.ts';
import { createTestDatabase } from './database.ts';

/** A GraphQL client for one server, with or without a key. */
export class Api {
  constructor(url, key?) {
    this.url = url;
    this.headers = key ? { authorization: `Bearer ${key}` } : {};
  }

  as(key) {
    return new Api(this.url, key);
  }

  /** The whole reply. A `File` anywhere in the variables makes it a multipart request. */
  async send(query, variables = {}) {
    const files = [];
    const paths = new Map([[variables, 'variables']]);
    const operations = JSON.stringify({ query, variables }, function (key, value) {
      if (value && typeof value === 'object' && paths.has(this)) paths.set(value, `${paths.get(this)}.${key}`);
      if (!(value instanceof File)) return value;
      files.push(value);
      return null;
    });
    const form = new FormData();
    form.set('operations', operations);
    form.set('map', JSON.stringify({ ...files.map((file) => [paths.get(file)]) }));
    for (const [at, file] of files.entries()) form.set(String(at), file);
    const json = { headers: { ...this.headers, 'content-type': 'application/json' }, body: operations };
    const reply = await fetch(`${this.url}/graphql`, {
      method: 'POST',
      ...(files.length > 0 ? { headers: this.headers, body: form } : json),
    });
    return reply.json();
  }

  /** The operation's one root field. Throws an error that carries `code`. */
  async request(query, variables?) {
    const { data, errors } = await this.send(query, variables);
    if (errors) throw Object.assign(new Error(errors[0].message), { code: errors[0].extensions?.code });
    return Object.values(data)[0];
  }

  mutate(name, input, selection = '{ id }') {
    const type = `${name[0].toUpperCase()}${name.slice(1)}Input`;
    return this.request(`mutation ($input: ${type}!) { ${name}(input: $input) ${selection} }`, { input });
  }

  /** For mutations that take only an id. */
  act(name, id, selection = '{ __typename }') {
    return this.request(`mutation ($id: ID!) { ${name}(id: $id) ${selection} }`, { id });
  }

  node(id, selection) {
    const [type] = Buffer.from(id, 'base64url').toString().split(':');
    return this.request(`query ($id: ID!) { node(id: $id) { ... on ${type} { ${selection} } } }`, { id });
  }

  /** The root field of each event, over graphql-ws. */
  async *subscribe(query, variables?) {
    const url = `${this.url.replace('http', 'ws')}/graphql`;
    const { cookie, ...connectionParams } = this.headers;
    const webSocketImpl = class extends WebSocket {
      constructor(address, protocol) {
        super(address, protocol, { headers: cookie && { cookie } });
      }
    };
    const socket = createClient({ url, webSocketImpl, retryAttempts: 0, connectionParams });
    try {
      for await (const { data, errors } of socket.iterate({ query, variables })) {
        if (errors) throw Object.assign(new Error(errors[0].message), { code: errors[0].extensions?.code });
        yield Object.values(data)[0];
      }
    } finally {
      await socket.dispose().catch(() => {});
    }
  }

  /** The same, over server-sent events. */
  async *subscribeOverSse(query, variables?) {
    const client = createSseClient({ url: `${this.url}/graphql`, headers: this.headers, retryAttempts: 0 });
    for await (const { data, errors } of client.iterate({ query, variables })) {
      if (errors) throw Object.assign(new Error(errors[0].message), { code: errors[0].extensions?.code });
      yield Object.values(data)[0];
    }
  }

  async download({ url }) {
    return fetch(new URL(url, this.url));
  }
}

/** A server in this process, on a free loopback port. It gets a fresh database unless given one. */
export async function startTestServer({ database, ...settings } = {}) {
  const own = database ? undefined : await createTestDatabase();
  const { databaseUrl, dataDir } = database ?? own;
  const server = await startServer({
    databaseUrl,
    dataDir,
    pluginFolders: [],
    worker: true,
    host: '127.0.0.1',
    port: 0,
    allowedOrigins: [],
    allowedHosts: [],
    log: createLogger(process.env.TEST_LOG_LEVEL ?? 'error'),
    ...settings,
  });
  async function close() {
    await server.close();
    await own?.drop();
  }
  const { url, token, services } = server;
  return { url, token, api: new Api(url, settings.apiKey), db: services.db, services, dataDir, close };
}

/**
 * How many statements on the product's tables the servers in this process send while `work` runs. It is the lower of
 * two runs, since a connection that opens or a job that runs meanwhile sends statements of its own.
 */
export const countQueries = async (work) => Math.min(await countOnce(work), await countOnce(work));

/** What the queue, a new connection and the heartbeat's sweeps send, whatever else is going on. */
const BACKGROUND =
  /graphile_worker|\bworker\b|^SET |set_config|"last_output_at" <|waiting_session|\bmonitor\b|stale_mark/;

async function countOnce(work) {
  const { query } = pg.Client.prototype;
  let count = 0;
  pg.Client.prototype.query = function (config, ...rest) {
    if (!BACKGROUND.test(config.text ?? config)) count++;
    return query.call(this, config, ...rest);
  };
  try {
    await work();
  } finally {
    pg.Client.prototype.query = query;
  }
  return count;
}
