import type { Logger } from '../base/log.ts';
import type { Database } from '../db/client.ts';
import type { Hints } from '../db/hints.ts';
import type { PluginHost } from '../plugin-host/host.ts';
import type { StatsPool } from '../stats/pool.ts';
import type { Caller } from './access.ts';
import type { Links } from './links.ts';
import { createQueryBatcher, type QueryBatcher } from './query-batcher.ts';

/** What a process has one of. */
export interface Services {
  db: Database;
  hints: Hints;
  links: Links;
  plugins: PluginHost;
  stats: StatsPool;
  log: Logger;
}

export interface Context extends Services {
  caller: Caller;
  batch: QueryBatcher;
}

export const createContext = (services: Services, caller: Caller): Context => ({
  ...services,
  caller,
  batch: createQueryBatcher(services.db),
});
