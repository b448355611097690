import type { Logger } from '../base/log.ts';
import { createMetrics } from '../base/metrics.ts';
import { createDatabase } from '../db/client.ts';
import { throwExplained } from '../db/failures.ts';
import { loadInstance } from '../db/instance.ts';
import { Notifications } from '../db/notifications.ts';
import type { Postgres } from '../db/postgres.ts';
import type { Services } from '../graphql/context.ts';
import { Links } from '../graphql/links.ts';
import { startWorker, type Worker } from '../jobs/worker.ts';
import { Models } from '../models/models.ts';
import { SharedLimits } from '../models/shared-limits.ts';
import type { PluginHost } from '../plugin-host/host.ts';
import { createStatsPool } from '../stats/pool.ts';
import type { Config } from './config.ts';
import { jobHandlersOf } from './jobs.ts';

export async function createServices(
  { pool, schema }: Postgres,
  plugins: PluginHost,
  config: Config,
  log: Logger,
): Promise<Services> {
  const db = createDatabase(pool, schema);
  const { linkSecret } = await loadInstance(db).catch(throwExplained);
  const models = new Models(config.models, undefined, new SharedLimits(db));
  models.onWarning = (message) => log.warn(message);
  return {
    db,
    plugins,
    log,
    models,
    rules: config.rules,
    notifications: new Notifications(pool, log),
    links: new Links(linkSecret),
    stats: createStatsPool(),
    metrics: createMetrics(),
  };
}

export function startJobs(services: Services, postgres: Postgres, concurrency: number): Promise<Worker> {
  const { db, log, metrics } = services;
  return startWorker({ postgres, db, log, metrics, concurrency, features: jobHandlersOf(services) }).catch(
    throwExplained,
  );
}
