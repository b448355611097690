import { notFound } from '../../base/errors.ts';
import { createAuthenticator } from '../access/authenticate.ts';
import { createOriginGuard } from '../access/origins.ts';
import type { App } from '../app.ts';
import { metricsHandler } from '../routes/metrics.ts';
import type { ServerSettings } from '../settings.ts';
import { sendError } from './replies.ts';
import type { Routes } from './router.ts';

/** A worker serves its metrics and nothing else, under the same rules of access as the API. */
export async function createRoutes({ services }: App, settings: ServerSettings, ownerToken: string): Promise<Routes> {
  const metrics = metricsHandler(services, await createAuthenticator(services.db, settings, ownerToken));
  const guard = createOriginGuard(settings);
  return {
    async request(request, response) {
      try {
        guard(request.headers);
        const url = URL.parse(`http://server${request.url}`);
        if (url?.pathname !== '/metrics') throw notFound('A worker serves only /metrics.');
        await metrics(request, response, url);
      } catch (error) {
        sendError(response, error, services.log);
      }
    },
    upgrade: (_, socket) => socket.destroy(),
    closeSockets() {},
  };
}
