import type { Logger } from '../base/log.ts';
import type { Metrics } from '../base/metrics.ts';
import type { Database, Role } from '../db/client.ts';
import type { HeavyRead } from '../db/heavy-reads.ts';
import type { Notifications } from '../db/notifications.ts';
import type { OutputTraces } from '../evaluation/sample.ts';
import type { Models } from '../models/models.ts';
import type { PluginHost } from '../plugin-host/host.ts';
import type { StatsPool } from '../stats/pool.ts';
import type { Caller } from './access.ts';
import type { Links } from './links.ts';
import { createQueryBatcher, type QueryBatcher } from './query-batcher.ts';

/** An OpenID Connect provider, as evalgraph.yaml gives it. */
export interface SignOnProvider {
  id: string;
  name?: string;
  issuer: string;
  client_id: string;
  client_secret_env?: string;
  /** It may speak only for addresses in these. */
  allowed_domains?: string[];
  /** Someone without an account or an invitation gets an account. */
  auto_join?: boolean;
  /** An address counts as verified when the provider does not say. */
  trust_email?: boolean;
  /** What a new account gets, by a project's slug or "*". */
  roles?: Record<string, Role>;
}

/** The operator's decisions, which no caller can change. */
export interface Rules {
  /** The most that one scoring may spend on models. */
  maxRunUsd?: number;
  /** The most that each project's live scoring may spend on models in a day of UTC. */
  maxLiveUsdPerDay?: number;
  /** Evaluators may run the code in outputs. */
  allowExec: boolean;
  traceRetentionDays?: number;
  webhooks?: { allowed_hosts: string[]; timeout_s?: number };
  signIn?: { session_days?: number; password?: boolean; trusted_proxies?: number; providers?: SignOnProvider[] };
}

/** What a process has one of. */
export interface Services {
  db: Database;
  /** For every read whose cost grows with traffic, such as a grouping or a search. */
  heavyRead: HeavyRead;
  notifications: Notifications;
  links: Links;
  plugins: PluginHost;
  models: Models;
  rules: Rules;
  /** The origin at which people reach the server, if the operator has said. */
  publicUrl?: string;
  /** Traces are a later feature than outputs and scoring, which reach them through this. */
  traces: OutputTraces;
  /**
   * Set in a process that serves one command or script: the work that it started itself. It leaves others' work
   * alone where that calls a model or runs code, because its config and keys are not the ones meant for that work.
   */
  ownWork?: { scorings: Set<number>; arenas: Set<number> };
  /** Set in an API that runs no jobs. Only the workers are sure to have the providers' keys and the plugins' secrets. */
  leavesJobs?: boolean;
  stats: StatsPool;
  metrics: Metrics;
  log: Logger;
}

export interface Context extends Services {
  caller: Caller;
  batch: QueryBatcher;
}

export const createContext = (services: Services, caller: Caller): Context => ({
  ...services,
  caller,
  links: services.links.heldBy(caller),
  batch: createQueryBatcher(services.db),
});
