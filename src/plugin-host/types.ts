import type { JsonObject } from '../base/json.ts';
import type { Sample } from '../plugin/sample.ts';

export interface PluginInfo {
  kind: string;
  version: string;
  description: string;
  /** Covers the plugin's file and the local files it imports, wherever their folder is. */
  sourceHash: string;
  file: string;
  builtIn: boolean;
  needs: string[];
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
}

export type Outcome =
  | {
      status: 'SCORED';
      score: number;
      passed?: boolean;
      label?: string;
      explanation?: string;
      metrics?: Record<string, number>;
      metadata?: JsonObject;
      durationMs: number;
    }
  | { status: 'SKIPPED' | 'ERROR'; explanation: string; durationMs: number };

export interface PluginHost {
  readonly threads: number;
  catalog(): Promise<Catalog>;
  /** The config with its defaults filled in. Throws `badInput` for an unknown kind, an unknown key or a wrong value. */
  resolveConfig(kind: string, config: JsonObject): Promise<JsonObject>;
  /**
   * `outcomes[e][s]` for evaluation `e` and sample `s`.
   * Rejects only when aborted or closed, or when the host cannot start: never for a plugin's fault.
   */
  evaluate(evaluations: Evaluation[], samples: Sample[], options?: { signal?: AbortSignal }): Promise<Outcome[][]>;
  close(): Promise<void>;
}
