import type { JsonObject } from '../base/json.ts';
import type { JudgingSession } from '../models/judging/session.ts';
import type { BetterWhen, Facility, LargePart, RunItem, Sample } from '../plugin/index.ts';

/** What the host knows of a plugin without asking it. */
export interface Provenance {
  /** Covers the plugin's file, the local files it imports and the files it declares, wherever their folder is. */
  sourceHash: string;
  file: string;
  builtIn: boolean;
  /** The folder or package, as the operator named it. Null for a built-in. */
  source: string | null;
  isolated: boolean;
  /** False only in a sandbox that was not granted the network. */
  network: boolean;
}

export interface PluginInfo extends Provenance {
  kind: string;
  version: string;
  description: string;
  /** A RUN evaluator gives figures about a whole experiment. */
  scope: 'ITEM' | 'RUN';
  needs: string[];
  /** The large parts that it takes where they exist. Where that depends on the config, `configure` tells. */
  reads?: LargePart[] | 'by config';
  betterWhen?: BetterWhen;
  /** The keys of metadata that it must not be given from live traffic. */
  trustedKeys?: string[];
  /** Its code has the word in it, so it may look for a file's column of that name in `outputMetadata`. */
  namesTranscript?: boolean;
  /** With its default config. */
  uses: Facility[];
  /** JSON Schema, when the plugin has a config schema that can be written as one. */
  configSchema: JsonObject | null;
  timeoutMs: number;
  /** The names of the secrets that it declares. */
  secrets: string[];
  /** The paths and globs that it declares. */
  files: string[];
}

export interface PluginProblem {
  file: string;
  /** Set when the file loaded, but this evaluator in it cannot run. */
  kind?: string;
  message: string;
}

export interface Catalog {
  plugins: PluginInfo[];
  problems: PluginProblem[];
}

export interface Evaluation {
  kind: string;
  config: JsonObject;
  /** Asks for the plugin as it was then. The latest unless given. */
  sourceHash?: string | null;
  /** Answers its calls to `judge()` and `embed()`. */
  session?: JudgingSession;
  /** Calls with the same key are one run, which is halted as a whole if its samples keep timing out or crashing. */
  runKey?: string;
}

/** What an evaluator made of one sample. The evaluation core sets `passed` on every scored one. */
export type Result =
  | {
      status: 'SCORED';
      score: number;
      passed?: boolean;
      label?: string;
      explanation?: string;
      metrics?: Record<string, number>;
      metadata?: JsonObject;
      durationMs?: number;
      /** The score is 0 because the application gave no output. */
      missing?: boolean;
      /** What its calls to models cost, if it made any. Null when one has no price. */
      costUsd?: number | null;
    }
  | {
      status: 'SKIPPED' | 'ERROR';
      explanation: string;
      metadata?: JsonObject;
      durationMs?: number;
      /** A provider was unavailable, so trying later may help. */
      retryable?: boolean;
    };

/** The sample has no result, and neither would any other: the provider is down, the money is spent, or samples keep stalling. */
export interface Halted {
  status: 'HALTED';
  retryable?: boolean;
  explanation: string;
}

/** A metric that a run evaluator read. `unscored` counts the outputs with an evaluator error or no result. */
export type MetricSource = { metric: string; scored: number; unscored: number };

export type RunResult =
  | { status: 'SCORED'; value?: number; metrics?: Record<string, number>; sources?: MetricSource[] }
  | { status: 'SKIPPED' | 'ERROR'; explanation: string };

/** A config with its defaults filled in, and what the evaluator uses, reads and warns of under it. */
export interface Configuration {
  config: JsonObject;
  uses: Facility[];
  reads?: LargePart[];
  warnings: string[];
}

export interface PluginHost {
  readonly threads: number;
  /** The same host, whose work counts as that project's when projects take turns on the threads. */
  forProject(projectId: number): PluginHost;
  catalog(): Promise<Catalog>;
  /** The config with its defaults filled in. Throws `badInput` for an unknown kind, an unknown key or a wrong value. */
  resolveConfig(kind: string, config: JsonObject): Promise<JsonObject>;
  /** The same, with all that follows from the config. It asks the latest plugin unless given a source hash. */
  configure(kind: string, config: JsonObject, sourceHash?: string): Promise<Configuration>;
  /** Every plugin that it can still run, those from before a reload too. */
  versions(): Promise<PluginInfo[]>;
  /** Reads the plugins again. Work that names an earlier source hash goes on with that code. */
  reload(): Promise<void>;
  /** The folders and files whose change calls for a reload. */
  sources(): Promise<string[]>;
  /**
   * `results[e][s]` for evaluation `e` and sample `s`.
   * Rejects only when aborted or closed, or when the host cannot start: never for a plugin's fault.
   */
  evaluate(
    evaluations: Evaluation[],
    samples: Sample[],
    options?: { signal?: AbortSignal },
  ): Promise<(Result | Halted)[][]>;
  evaluateRun(evaluation: Evaluation, items: RunItem[], signal?: AbortSignal): Promise<RunResult>;
  close(): Promise<void>;
}
