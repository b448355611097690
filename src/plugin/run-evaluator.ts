import type { StandardSchemaV1 } from '@standard-schema/spec';
import type { JsonObject } from '../base/json.ts';
import type { Need } from './evaluator.ts';
import type { Sample } from './sample.ts';

/** What one evaluator made of one output. */
export interface ItemResult {
  status: 'SCORED' | 'SKIPPED' | 'ERROR';
  score?: number;
  passed?: boolean;
  /** The score is 0 because the application gave no output. */
  missing: boolean;
  label?: string;
  metrics?: Record<string, number>;
  metadata?: JsonObject;
}

/** One item in one trial. Of the sample's other fields, it has those that the run evaluator `needs`. */
export type RunItem = Pick<Sample, 'key' | 'trial' | 'tags' | 'metadata'> &
  Partial<Pick<Sample, Need>> & {
    /** By metric name. */
    results: Record<string, ItemResult | undefined>;
  };

/** A number becomes the experiment metric of the evaluator's name, and each of `metrics` becomes `name.key`. */
export type RunVerdict = number | { value?: number; metrics?: Record<string, number> } | { skip: string };

export interface RunEvaluator<Config = JsonObject, Secret extends string = string> {
  kind: string;
  version: string;
  description: string;
  config?: StandardSchemaV1<unknown, Config>;
  /** The fields to load for each item. An item may still lack them. */
  needs?: readonly Need[];
  /** The time allowed for the whole experiment. 30,000 by default. */
  timeoutMs?: number;
  /** Names of environment variables, which the operator must grant. Their values arrive in the context. */
  secrets?: readonly Secret[];
  /** Other files that decide its scores, as paths, folders or globs from its own file. They count in its source hash. */
  files?: readonly string[];
  evaluateRun(
    items: RunItem[],
    context: { config: Config; signal: AbortSignal; secrets: Readonly<Record<Secret, string>> },
  ): RunVerdict | Promise<RunVerdict>;
}

/** For figures that are no mean of item scores. It runs after the other evaluators of its scoring. */
export function defineRunEvaluator<Config = Record<string, never>, const Secret extends string = string>(
  evaluator: RunEvaluator<Config, Secret>,
): RunEvaluator<Config, Secret> {
  return evaluator;
}
