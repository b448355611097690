import type { Logger } from '../base/log.ts';
import type { Waiting } from '../db/connect.ts';

/** What any process that opens the database needs. */
export interface AppSettings extends Waiting {
  /** A Postgres server. Without it, an embedded one runs in `dataDir`. */
  databaseUrl?: string;
  /** A streaming replica of that server, for heavy reads. */
  replicaUrl?: string;
  /** Heavy reads go to the primary while the replica is further behind than this. */
  maxReplicaLagMs?: number;
  /** The longest that a heavy read may take. */
  heavyReadTimeoutMs?: number;
  dataDir: string;
  pluginFolders: string[];
  /** Reloads the plugins when their files change. */
  watch?: boolean;
  /** The path of evalgraph.yaml, which names providers, the judge and the operator's other settings. */
  configFile?: string;
  /** The model to judge with, in place of the one in the config. */
  judge?: string;
  /** How many threads run plugins. The default is one for each core. */
  threads?: number;
  /** How many database connections to keep. The default is enough for this process's jobs and ten requests. */
  poolSize?: number;
  /** Postgres ends a transaction that this process leaves idle for so long. */
  idleTransactionMs?: number;
  /** False leaves jobs to other processes. */
  worker: boolean;
  /** Runs the jobs on a thread of their own, where there is a Postgres server and connections enough for two threads. */
  jobThread?: boolean;
  /** True for a server that one CLI command starts for itself. It takes no other callers and publishes no address. */
  private?: boolean;
  /** The address at which people reach the dashboard, if it is behind a proxy or signs them on through a provider. */
  publicUrl?: string;
  log: Logger;
}

export interface ServerSettings extends AppSettings {
  host: string;
  /** 0 takes a free port. */
  port: number;
  /** Serves /metrics and no API, as a worker does. */
  metricsOnly?: boolean;
  /** A key with every scope. Setting it closes the server to callers without a key. */
  apiKey?: string;
  /** Web origins, besides the server's own, whose pages may call it. */
  allowedOrigins: string[];
  /** Names, besides localhost and addresses, by which it may be reached. */
  allowedHosts: string[];
  /** How many subscriptions this process holds at once. */
  maxSubscriptions?: number;
}
