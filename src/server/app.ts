import { badInput } from '../base/errors.ts';
import { openPostgres } from '../db/postgres.ts';
import type { Services } from '../graphql/context.ts';
import { createPluginHost, type PluginHost } from '../plugin-host/host.ts';
import { defaultThreads } from '../plugin-host/limits.ts';
import { withdrawAddress } from './address-file.ts';
import type { Config } from './config.ts';
import { privatePathsOf } from './private-paths.ts';
import type { AppSettings } from './settings.ts';

const NO_CONFIG: Config = { models: {}, rules: { allowExec: false }, pluginSources: [] };

/** Each of two threads holds connections for LISTEN, and needs some besides. */
const MIN_POOL_FOR_TWO_THREADS = 12;

export interface App {
  services: Services;
  embedded: boolean;
  close(): Promise<void>;
}

function openPlugins(settings: AppSettings, { rules, pluginSources }: Config): PluginHost {
  const { log } = settings;
  if (!settings.private && rules.maxRunUsd !== undefined && rules.maxLiveUsdPerDay === undefined)
    log.warn('budgets.max_run_usd does not cap live scoring. Set budgets.max_live_usd_per_day to cap that too.');
  return createPluginHost({
    folders: [...pluginSources, ...settings.pluginFolders],
    privatePaths: privatePathsOf(settings),
    scores: settings.worker,
    threads: settings.threads,
    log,
  });
}

/** Opens the database, the pools and, if asked, the worker. */
export async function openApp(settings: AppSettings): Promise<App> {
  const { log } = settings;
  if (!settings.worker && !settings.databaseUrl) {
    throw badInput(
      'The embedded database serves one process, which must run the jobs. Set DATABASE_URL to run workers apart.',
    );
  }
  if (settings.replicaUrl && !settings.databaseUrl)
    throw badInput('The embedded database has no replica. Set DATABASE_URL too, or unset DATABASE_REPLICA_URL.');
  const { configFile, judge } = settings;
  // Most commands have no config, and need not wait for its parser to load.
  const config = configFile || judge ? await (await import('./config.ts')).loadConfig(configFile, judge) : NO_CONFIG;
  const { threads = defaultThreads() } = settings;
  // One more job than threads, so that a chunk is read or stored while the others are scored.
  const concurrency = threads + 1;
  const { poolSize = concurrency + 16 } = settings;
  const apart = settings.jobThread && settings.worker && settings.databaseUrl && poolSize >= MIN_POOL_FOR_TWO_THREADS;
  const jobThread = apart ? (await import('./job-thread/start.ts')).startJobThread(threads) : undefined;
  const jobThreadPoolSize = jobThread ? Math.ceil(poolSize / 2) : 0;
  const plugins = jobThread?.plugins ?? openPlugins(settings, config);
  const closers: (() => Promise<unknown>)[] = [() => plugins.close()];
  let closing: Promise<void> | undefined;
  const closeAll = async (): Promise<void> => {
    for (const close of closers.reverse())
      await close().catch((error: unknown) => log.warn({ err: error }, 'unclean close'));
  };
  const close = (): Promise<void> => (closing ??= closeAll());

  try {
    // The plugin process and the embedded database boot while this thread loads the rest.
    const opening = openPostgres({ ...settings, poolSize: poolSize - jobThreadPoolSize });
    const [postgres, { createServices, openReplica, startJobs }] = await Promise.all([
      opening,
      import('./services.ts'),
    ]);
    closers.push(() => postgres.close());
    // Whatever address is there was left by a server that was killed.
    if (postgres.embedded) await withdrawAddress(settings.dataDir);
    const replica = openReplica(postgres, settings);
    if (replica) closers.push(() => replica.close());
    const services = await createServices(postgres, replica, plugins, config, settings);
    services.leavesJobs = !settings.worker || jobThread !== undefined;
    if (settings.private) {
      services.ownWork = { scorings: new Set(), arenas: new Set() };
      // A command's own server logs only errors, and its user should still see these.
      services.models.onWarning = (message) => console.warn(`note: ${message}`);
    }
    closers.push(() =>
      Promise.all([services.notifications.close(), services.stats.close(), services.db.$disconnect()]),
    );
    if (jobThread) {
      await jobThread.open({ ...settings, jobThread: false, poolSize: jobThreadPoolSize });
      services.metrics.ofJobs = jobThread.metrics;
    } else {
      if (settings.watch) closers.push(await (await import('../plugin-host/watch.ts')).reloadOnChange(plugins, log));
      if (settings.worker) closers.push((await startJobs(services, postgres, concurrency)).stop);
    }
    return { services, embedded: postgres.embedded, close };
  } catch (error) {
    await close();
    throw error;
  }
}
