import type { Logger } from '../base/log.ts';
import type { PluginHost } from './types.ts';

export type { Catalog, Evaluation, Outcome, PluginHost, PluginInfo, PluginProblem } from './types.ts';

export interface PluginHostOptions {
  folders: string[];
  threads?: number;
  log: Logger;
}

export declare function createPluginHost(options: PluginHostOptions): PluginHost;
