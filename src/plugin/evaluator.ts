import type { StandardSchemaV1 } from '@standard-schema/spec';
import type { JsonObject } from '../base/json.ts';
import type { Embed, Facility, Judge } from './models.ts';
import type { Sample } from './sample.ts';

/** The fields that a sample may lack. */
export type Need = { [Field in keyof Sample]-?: undefined extends Sample[Field] ? Field : never }[keyof Sample];

/** A sample that has every field in `Needs`. */
export type SampleWith<Needs extends Need> = Sample & { [Field in Needs]-?: Exclude<Sample[Field], undefined> };

interface Details {
  /** A category, such as the predicted class. */
  label?: string;
  explanation?: string;
  /** Other figures, on any scale. */
  metrics?: Record<string, number>;
  metadata?: JsonObject;
}

/** Scores run from 0 to 1, and higher is better. `passed` alone scores 1 or 0. */
export type Verdict =
  | boolean
  | number
  | (Details & { score: number; passed?: boolean })
  | (Details & { score?: number; passed: boolean })
  | { skip: string };

export interface EvaluatorContext<Config = JsonObject> {
  /** Parsed by the evaluator's schema, with defaults filled in. */
  config: Config;
  /** Fires when this sample's time is up. */
  signal: AbortSignal;
  /** Asks a model for a verdict. Needs `uses: ['judge']`. The sample's clock stops while it waits. */
  judge: Judge;
  /** Needs `uses: ['embed']`. */
  embed: Embed;
}

export interface Evaluator<Config = JsonObject, Needs extends Need = never> {
  /** The name that users ask for, such as `word_limit`. */
  kind: string;
  /** Change it when scores change: runs of different versions are not compared. */
  version: string;
  description: string;
  /** Any Standard Schema: Zod, Valibot, ArkType… Without one, the evaluator takes no config. */
  config?: StandardSchemaV1<unknown, Config>;
  /** What is allowed but probably not meant, in whole sentences. Users see them when they set it up and when it runs. */
  configWarnings?(config: Config): string[];
  /** A sample that lacks one of these is skipped, with that reason. */
  needs?: readonly Needs[];
  /** Declared, so that a run records its model, and one that has none says so before it starts. */
  uses?: readonly Facility[] | ((config: Config) => readonly Facility[]);
  /** The time allowed for one sample. 30,000 by default. */
  timeoutMs?: number;
  evaluate(sample: SampleWith<Needs>, context: EvaluatorContext<Config>): Verdict | Promise<Verdict>;
}

/** Only adds types: a plain object works too. */
export function defineEvaluator<Config = Record<string, never>, const Needs extends Need = never>(
  evaluator: Evaluator<Config, Needs>,
): Evaluator<Config, Needs> {
  return evaluator;
}
