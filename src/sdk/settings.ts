import { existsSync } from 'node:fs';
import { delimiter } from 'node:path';

export const CONFIG_FILE = 'evalgraph.yaml';

/** Each has a variable that stands in for it; docs/cli.md lists them. */
export interface StorageOptions {
  /** The folder of the embedded database. */
  dataDir?: string;
  /** A Postgres server of Evalgraph's own. DATABASE_URL is not read here, since in an application it is the application's. */
  databaseUrl?: string;
  /** Folders and packages of evaluators. */
  plugins?: string[];
  threads?: number;
  /** The path of evalgraph.yaml. */
  config?: string;
  /** The model that judges. */
  judge?: string;
}

const unlessBlank = (value: string | undefined): string | undefined => (value?.trim() ? value : undefined);

/** A variable that CI leaves empty is not set. */
export const variable = (name: string): string | undefined => unlessBlank(process.env[name]);

export function storageSettings({ dataDir, databaseUrl, plugins, threads, config, judge }: StorageOptions) {
  return {
    databaseUrl: unlessBlank(databaseUrl ?? variable('EVALGRAPH_DATABASE_URL')),
    dataDir: dataDir ?? variable('EVALGRAPH_DATA') ?? '.evalgraph',
    pluginFolders: plugins ?? variable('EVALGRAPH_PLUGINS')?.split(delimiter).filter(Boolean) ?? [],
    threads: threads ?? (Number(variable('EVALGRAPH_THREADS')) || undefined),
    configFile: config ?? variable('EVALGRAPH_CONFIG') ?? (existsSync(CONFIG_FILE) ? CONFIG_FILE : undefined),
    judge: judge ?? variable('EVALGRAPH_JUDGE'),
  };
}
