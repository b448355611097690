// Serves GET /metrics for Prometheus.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Plugin } from 'graphql-yoga';
import { collectDefaultMetrics, Gauge, Registry } from 'prom-client';
import { requireScope } from '../../graphql/access.ts';
import type { Services } from '../../graphql/context.ts';
import { type Depth, JOB_STATES, queueDepth } from '../../jobs/depth.ts';
import type { Authenticate } from '../access/authenticate.ts';
import type { Handler } from '../http/replies.ts';

const DATABASE_TIMEOUT_MS = 3_000;

/** In an outage the queue's figures are left out, since a zero would read as an empty queue. */
function queueMetrics(depths: Depth[] | undefined): Registry {
  const registry = new Registry();
  const gauge = (name: string, help: string, ...labelNames: string[]): Gauge =>
    new Gauge({ name: `evalgraph_${name}`, help, labelNames, registers: [registry] });
  gauge('database_up', 'Whether the database answered this scrape.').set(Number(Boolean(depths)));
  if (!depths) return registry;
  const byState = new Map(depths.map((depth) => [depth.state, depth]));
  const jobs = gauge('queue_jobs', 'Jobs in the queue that all processes share.', 'state');
  for (const state of JOB_STATES) jobs.set({ state }, byState.get(state)?.jobs ?? 0);
  gauge('queue_wait_seconds', 'How long the oldest ready job has waited.').set(byState.get('ready')?.seconds ?? 0);
  return registry;
}

/** Errors have their codes only once the result is about to be sent. */
export const countErrors = ({ metrics }: Services): Plugin => ({
  onResultProcess({ result }) {
    const error = 'errors' in result ? result.errors?.[0] : undefined;
    if (error) metrics.operationErrors.inc({ code: String(error.extensions.code ?? 'BAD_USER_INPUT') });
  },
});

export function metricsHandler({ db, metrics }: Services, authenticate: Authenticate): Handler {
  let watchingProcess = false;
  return async (request, response) => {
    const caller = await authenticate(request.headers.authorization, request);
    requireScope(caller, 'READ', 'Reading metrics', null);
    // Watching the event loop has a cost, so it starts only at the first scrape.
    if (!watchingProcess) collectDefaultMetrics({ register: metrics.registry });
    watchingProcess = true;
    const depths = await Promise.race([
      queueDepth(db).catch(() => undefined),
      sleep(DATABASE_TIMEOUT_MS, undefined, { ref: false }),
    ]);
    const all = Registry.merge([queueMetrics(depths), metrics.registry]);
    const text = (await Promise.all([all.metrics(), metrics.ofJobs()])).join('\n');
    response.writeHead(200, { 'content-type': all.contentType }).end(text);
  };
}
