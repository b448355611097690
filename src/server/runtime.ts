// What it takes to run plugins without a database: for a command whose own plugins score on another's server.
import { createLogger } from '../base/log.ts';
import type { Runtime } from '../evaluation/pin.ts';
import { Models } from '../models/models.ts';
import { createPluginHost } from '../plugin-host/host.ts';
import { loadConfig } from './config.ts';
import { privatePathsOf } from './private-paths.ts';
import type { AppSettings } from './settings.ts';

export type RuntimeSettings = Pick<
  AppSettings,
  'pluginFolders' | 'threads' | 'configFile' | 'judge' | 'dataDir' | 'databaseUrl'
>;

/** Loads only the plugins that were named. The config's entries still grant them secrets, or isolate them. */
export async function openRuntime(settings: RuntimeSettings): Promise<Runtime & { rules: { maxRunUsd?: number } }> {
  const { models, rules, pluginSources } = await loadConfig(settings.configFile, settings.judge);
  const plugins = createPluginHost({
    folders: settings.pluginFolders,
    configured: pluginSources,
    threads: settings.threads,
    privatePaths: privatePathsOf(settings),
    log: createLogger('error'),
  });
  return { plugins, models: new Models(models), rules };
}
