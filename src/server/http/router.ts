import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import cors from 'cors';
import { messageOf, notFound } from '../../base/errors.ts';
import { packageVersion } from '../../base/package.ts';
import type { Services } from '../../graphql/context.ts';
import { DOWNLOAD_PATH, UPLOAD_PATH } from '../../graphql/links.ts';
import { createAuthenticator } from '../access/authenticate.ts';
import { createOriginGuard } from '../access/origins.ts';
import { checkSignOn } from '../access/sign-on-checks.ts';
import type { App } from '../app.ts';
import { createGraphql, graphqlHandler, MAX_BODY_BYTES } from '../graphql/http.ts';
import { createGraphqlSockets } from '../graphql/websocket.ts';
import { SubscriptionLimits } from '../limits/subscription-limits.ts';
import { dashboardHandler, isDashboardPath } from '../routes/dashboard.ts';
import { downloadHandler } from '../routes/downloads.ts';
import { langfuseHandler, uploadHandler } from '../routes/langfuse.ts';
import { langfuseLinkHandler } from '../routes/langfuse-links.ts';
import { metricsHandler } from '../routes/metrics.ts';
import { otlpHandler, projectByHeader } from '../routes/otlp.ts';
import type { ServerSettings } from '../settings.ts';
import { releaseBody } from './bodies.ts';
import { type Handler, sendError, sendJson } from './replies.ts';

const HEALTH_TIMEOUT_MS = 3_000;

export interface Routes {
  request(request: IncomingMessage, response: ServerResponse): Promise<void>;
  upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): void;
  closeSockets(): void;
}

function healthHandler({ db }: Services, embedded: boolean): Handler {
  return async (_, response) => {
    const answer = db.$executeRaw`select`.then(
      () => true,
      () => false,
    );
    // The embedded database answers one transaction at a time, so a slow answer only means that it is busy.
    const ok = await Promise.race([answer, sleep(HEALTH_TIMEOUT_MS, embedded, { ref: false })]);
    sendJson(response, ok ? 200 : 503, { status: ok ? 'ok' : 'the database does not answer', version: packageVersion });
  };
}

function lazily(load: () => Promise<Handler>): Handler {
  let handler: Promise<Handler> | undefined;
  return async (...given) => {
    handler ??= load();
    return (await handler)(...given);
  };
}

/** It allows any origin, because the origin guard has already refused the others. It answers preflights itself. */
const addCorsHeaders = cors({ origin: true, methods: 'GET, POST', maxAge: 600 });

export async function createRoutes(
  { services, embedded }: App,
  settings: ServerSettings,
  ownerToken: string,
): Promise<Routes> {
  const authenticate = await createAuthenticator(services.db, settings, ownerToken);
  if (!settings.private) checkSignOn(services);
  const { log } = services;
  const guard = createOriginGuard(settings);
  const yoga = createGraphql(services, MAX_BODY_BYTES);
  const subscriptions = new SubscriptionLimits(settings.maxSubscriptions);
  const sockets = createGraphqlSockets(yoga, authenticate, subscriptions, log);
  const health = healthHandler(services, embedded);
  const dashboard = dashboardHandler();
  const otlp = otlpHandler(services);
  /** A path that ends in "/" takes everything below it. */
  const handlers: [path: string, handler: Handler][] = [
    ['/graphql', graphqlHandler(services, yoga, authenticate, subscriptions)],
    ['/auth/', lazily(async () => (await import('../routes/sign-in.ts')).signInHandler(services, authenticate))],
    ['/v1/traces', otlp(projectByHeader(services, authenticate))],
    ['/v1/logs', otlp(projectByHeader(services, authenticate), 'logs')],
    ['/api/public/', langfuseHandler(services, authenticate, otlp)],
    ['/project/', langfuseLinkHandler],
    ['/metrics', metricsHandler(services, authenticate)],
    [UPLOAD_PATH, uploadHandler(services)],
    [DOWNLOAD_PATH, downloadHandler(services)],
  ];

  async function route(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const url = URL.parse(`http://server${request.url}`) ?? new URL('http://server/?');
    const { pathname } = url;
    response.setHeader('x-content-type-options', 'nosniff');
    response.once('finish', () => services.metrics.responses.inc({ status: response.statusCode }));
    // Health probes skip the host check, since they use whatever name the platform gives the machine.
    if (pathname === '/health') return health(request, response, url);
    guard(request.headers);
    addCorsHeaders(request, response, () => {});
    if (response.writableEnded) return;
    if (isDashboardPath(pathname)) return dashboard(request, response, url);
    const [, handler] =
      handlers.find(([path]) => (path.endsWith('/') ? pathname.startsWith(path) : pathname === path)) ?? [];
    if (!handler) throw notFound('Nothing is served at this path. The API is at /graphql.');
    await handler(request, response, url);
  }

  return {
    request: (request, response) =>
      route(request, response)
        .catch((error: unknown) => sendError(response, error, log))
        .finally(() => releaseBody(request)),
    upgrade(request, socket, head) {
      try {
        guard(request.headers);
        if (request.url?.split('?')[0] !== '/graphql') throw notFound('Subscriptions are at /graphql.');
        sockets.upgrade(request, socket, head);
      } catch (error) {
        socket.on('error', () => {});
        socket.end(
          `HTTP/1.1 403 Forbidden\r\nConnection: close\r\nContent-Type: text/plain\r\n\r\n${messageOf(error)}`,
        );
      }
    },
    closeSockets: sockets.close,
  };
}
