import type { JsonObject } from '../base/json.ts';
import type { JudgingSession } from '../models/judging/session.ts';
import type { Facility, RunItem, Sample } from '../plugin/index.ts';

export interface PluginInfo {
  kind: string;
  version: string;
  description: string;
  /** Covers the plugin's file and the local files it imports, wherever their folder is. */
  sourceHash: string;
  file: string;
  builtIn: boolean;
  /** A RUN evaluator gives figures about a whole experiment. */
  scope: 'ITEM' | 'RUN';
  needs: string[];
  /** With its default config. */
  uses: Facility[];
  /** JSON Schema, when the plugin has a config schema that can be written as one. */
  configSchema: JsonObject | null;
  timeoutMs: number;
}

export interface PluginProblem {
  file: string;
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

export interface PluginHost {
  readonly threads: number;
  /** The same host, whose work counts as that project's when projects take turns on the threads. */
  forProject(projectId: number): PluginHost;
  catalog(): Promise<Catalog>;
  /** The config with its defaults filled in. Throws `badInput` for an unknown kind, an unknown key or a wrong value. */
  resolveConfig(kind: string, config: JsonObject): Promise<JsonObject>;
  /** The same, with what the evaluator uses under that config and what it warns of. */
  configure(kind: string, config: JsonObject): Promise<{ config: JsonObject; uses: Facility[]; warnings: string[] }>;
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
