import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type Server as HttpServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Services } from '../graphql/context.ts';
import { publishAddress, type ServerAddress, withdrawAddress } from './address-file.ts';
import { type App, openApp } from './app.ts';
import type { Routes } from './http/router.ts';
import type { ServerSettings } from './settings.ts';

const DRAIN_MS = 10_000;

export interface Server extends ServerAddress {
  services: Services;
  /** Lets requests finish, hands running jobs back to the queue and closes the database. */
  close(): Promise<void>;
}

async function listen(server: HttpServer, { host, port }: ServerSettings): Promise<string> {
  await once(server.listen(port, host), 'listening').catch((error: NodeJS.ErrnoException) => {
    const cause = error.code === 'EADDRINUSE' ? 'it is in use. Choose another with --port' : error.message;
    throw new Error(`Cannot listen on port ${port} of ${host}: ${cause}.`);
  });
  const reachable = { '0.0.0.0': '127.0.0.1', '::': '::1' }[host] ?? host;
  return `http://${reachable.includes(':') ? `[${reachable}]` : reachable}:${(server.address() as AddressInfo).port}`;
}

function createHttpServer(routes: Routes): { server: HttpServer; drain(): Promise<void> } {
  const open = new Set<ServerResponse>();
  // The timeout is longer than those of proxies and clients, so the server never closes a connection they still use.
  const server = createServer({ keepAliveTimeout: 75_000 }, (request, response) => {
    open.add(response);
    response.once('close', () => open.delete(response));
    void routes.request(request, response);
  }).on('upgrade', routes.upgrade);

  async function drain(): Promise<void> {
    server.close();
    routes.closeSockets();
    // Event streams are broken off so that their clients reconnect. A clean end would look like completion.
    for (const response of open) if (response.req.headers.accept?.includes('text/event-stream')) response.destroy();
    for (const deadline = Date.now() + DRAIN_MS; open.size > 0 && Date.now() < deadline; ) await sleep(20);
    server.closeAllConnections();
  }
  return { server, drain };
}

/** Opens an app unless it is given one, and closes it either way. */
export async function startServer(settings: ServerSettings, opened?: App): Promise<Server> {
  const token = randomBytes(32).toString('base64url');
  const routes = settings.metricsOnly ? import('./http/worker-router.ts') : import('./http/router.ts');
  const [app, { createRoutes }] = await Promise.all([opened ?? openApp(settings), routes]);
  try {
    const { server, drain } = createHttpServer(await createRoutes(app, settings, token));
    const url = await listen(server, settings);
    if (app.embedded && !settings.private) await publishAddress(settings.dataDir, { url, token });

    let closing: Promise<void> | undefined;
    const shutDown = async (): Promise<void> => {
      if (app.embedded) await withdrawAddress(settings.dataDir);
      await drain();
      await app.close();
    };
    return { url, token, services: app.services, close: () => (closing ??= shutDown()) };
  } catch (error) {
    await app.close();
    throw error;
  }
}
