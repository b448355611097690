import { createMetrics } from '../base/metrics.ts';
import { createDatabase } from '../db/client.ts';
import { throwExplained } from '../db/failures.ts';
import { createHeavyRead, DEFAULT_HEAVY_READ_TIMEOUT_MS } from '../db/heavy-reads.ts';
import { loadInstance } from '../db/instance.ts';
import { Notifications } from '../db/notifications.ts';
import type { Postgres } from '../db/postgres.ts';
import { Replica } from '../db/replica.ts';
import { outputTraces } from '../features/traces/traced-outputs.ts';
import type { Services } from '../graphql/context.ts';
import { Links } from '../graphql/links.ts';
import { startWorker, type Worker } from '../jobs/worker.ts';
import { Models } from '../models/models.ts';
import { SharedLimits } from '../models/shared-limits.ts';
import type { PluginHost } from '../plugin-host/host.ts';
import { createStatsPool } from '../stats/pool.ts';
import { publicUrlOf } from './access/origins.ts';
import type { Config } from './config.ts';
import { jobHandlersOf } from './jobs.ts';
import type { AppSettings } from './settings.ts';

/** Heavy reads get a quarter of the pool, so that ingest and other requests always find a connection. */
const heavyReadsAtOnce = ({ pool, embedded }: Postgres): number =>
  embedded ? 1 : Math.max(1, Math.floor(pool.options.max / 4));

export function openReplica(postgres: Postgres, settings: AppSettings): Replica | undefined {
  const { replicaUrl: url, maxReplicaLagMs: maxLagMs, log } = settings;
  if (!url) return undefined;
  const readTimeoutMs = settings.heavyReadTimeoutMs ?? DEFAULT_HEAVY_READ_TIMEOUT_MS;
  return new Replica(postgres, { url, connections: heavyReadsAtOnce(postgres), maxLagMs, readTimeoutMs, log });
}

export async function createServices(
  postgres: Postgres,
  replica: Replica | undefined,
  plugins: PluginHost,
  config: Config,
  { log, heavyReadTimeoutMs: timeoutMs, publicUrl }: AppSettings,
): Promise<Services> {
  const { pool, schema } = postgres;
  const db = createDatabase(pool, schema);
  const { linkSecret } = await loadInstance(db).catch(throwExplained);
  const models = new Models(config.models, undefined, new SharedLimits(db));
  models.onWarning = (message) => log.warn(message);
  return {
    db,
    heavyRead: createHeavyRead({ primary: db, replica, concurrency: heavyReadsAtOnce(postgres), timeoutMs }),
    plugins,
    log,
    models,
    rules: config.rules,
    publicUrl: publicUrlOf({ publicUrl })?.origin,
    traces: outputTraces,
    notifications: new Notifications(pool, log),
    links: new Links(linkSecret),
    stats: createStatsPool(),
    metrics: createMetrics(),
  };
}

export function startJobs(services: Services, postgres: Postgres, concurrency: number): Promise<Worker> {
  const { db, log, metrics } = services;
  const sweepsLater = services.ownWork !== undefined;
  return startWorker({ postgres, db, log, metrics, concurrency, sweepsLater, features: jobHandlersOf(services) }).catch(
    throwExplained,
  );
}
