// What the host needs from a way of running plugins, such as threads for TypeScript or processes for Python.
import type { JsonObject } from '../base/json.ts';
import type { JobOptions } from './job.ts';
import type { Sandbox } from './launch.ts';
import type { Answer, Configured, Description, Resumption, Step, Waiting } from './protocol.ts';

export class HostClosed extends Error {
  constructor() {
    super('The plugin host is closed.');
  }
}

/** Runs one evaluator. A call rejects only when it is aborted or the host is closed, never for the plugin's fault. */
export interface PluginRunner {
  configure(config: JsonObject, options: JobOptions): Promise<Answer<Configured>>;
  /**
   * Gives a step for each item, and passes each to `onStep` as it arrives. An item is the JSON of a `Sample`, whose
   * value is a `Result`; for a run evaluator, it is the JSON of all `RunItem`s, whose value is a `RunResult`.
   */
  evaluate<Value>(config: JsonObject, items: string[], options: JobOptions): Promise<Step<Value>[]>;
  /** Gives the replies of models to an item that waits for them. */
  resume<Value>(parked: Waiting, resumption: Omit<Resumption, 'ticket'>, options: JobOptions): Promise<Step<Value>>;
  /** Runs `work` once all that was passed here before it has ended. Items that keep losing their process use it. */
  oneAtATime<Value>(work: () => Promise<Value>): Promise<Value>;
}

/** What the host settles for an evaluator after reading its declarations. */
export interface Provisions {
  /** The values of the secrets that it declares, for `context.secrets`. They never go in an environment or an argument. */
  secrets: Record<string, string>;
  /**
   * Set when the plugin declares files, and new whenever they change. The copy of the plugin that described it may
   * have read them before they were hashed, so only a copy that is started after this call may score.
   */
  filesStamp?: string;
}

export interface PluginFile {
  path: string;
  /** Set for a file of an isolated source. Every process that reads or runs the file must be launched in it. */
  sandbox?: Sandbox;
}

export interface LoadedFile {
  /** Covers the file and the local code that it imports. The host adds the files that its evaluators declare. */
  hash: string;
  /** The paths of that code, to watch. */
  codeFiles: string[];
  evaluators: Description[];
  runnerOf(evaluator: Description, provisions: Provisions): PluginRunner;
}

export type Loaded = LoadedFile | { problem: string };

export interface PluginLoader {
  handles(path: string): boolean;
  /** One entry for each file, in order. A reload calls it again, and the runners from earlier calls stay in use. */
  load(files: PluginFile[]): Promise<Loaded[]>;
  close(): Promise<void>;
}
