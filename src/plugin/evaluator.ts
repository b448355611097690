import type { StandardSchemaV1 } from '@standard-schema/spec';
import type { JsonObject } from '../base/json.ts';
import type { Embed, Facility, Judge } from './models.ts';
import type { Sample } from './sample.ts';

/** The fields that a sample may lack. */
export type Need = { [Field in keyof Sample]-?: undefined extends Sample[Field] ? Field : never }[keyof Sample];

/** The fields that are loaded only for an evaluator that asks for them. */
export type LargePart = 'spans' | 'transcript';

/** A sample that has every field in `Needs`. */
export type SampleWith<Needs extends Need> = Sample & { [Field in Needs]-?: Exclude<Sample[Field], undefined> };

/** For each measure, which way it moves when the application improves. */
export type BetterWhen = Record<string, 'lower' | 'higher'>;

interface Details {
  /** A category, such as the predicted class. */
  label?: string;
  explanation?: string;
  /** Measures: other figures, on any scale. */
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

export interface EvaluatorContext<Config = JsonObject, Secret extends string = string> {
  /** Parsed by the evaluator's schema, with defaults filled in. */
  config: Config;
  /** The values of the secrets that the evaluator declares. */
  secrets: Readonly<Record<Secret, string>>;
  /** Fires when this sample's time is up. */
  signal: AbortSignal;
  /** Asks a model for a verdict. Needs `uses: ['judge']`. The sample's clock stops while it waits. */
  judge: Judge;
  /** Needs `uses: ['embed']`. */
  embed: Embed;
}

export interface Evaluator<Config = JsonObject, Needs extends Need = never, Secret extends string = string> {
  /** The name that users ask for, such as `word_limit`. */
  kind: string;
  /** Change it when scores change: runs of different versions are not compared. */
  version: string;
  description: string;
  /** Any Standard Schema: Zod, Valibot, ArkType… Without one, the evaluator takes no config. */
  config?: StandardSchemaV1<unknown, Config>;
  /** What is allowed but probably not meant, in whole sentences. Users see them when they set it up and when it runs. */
  configWarnings?(config: Config): string[];
  /**
   * A sample that lacks one of these is skipped, with that reason. With `baselineOutput` the evaluator is pairwise:
   * it scores 1 if `output` is the better answer, 0.5 for a tie and 0 if the baseline's is.
   */
  needs?: readonly Needs[];
  /** Large parts to load where they exist. Unlike with `needs`, a sample that lacks one is still scored. */
  reads?: readonly LargePart[] | ((config: Config) => readonly LargePart[]);
  /** Declared, so that a run records its model, and one that has none says so before it starts. */
  uses?: readonly Facility[] | ((config: Config) => readonly Facility[]);
  /** Such as `{ steps: 'lower' }`. Without it, a change in one of its `metrics` is called neither better nor worse. */
  betterWhen?: BetterWhen;
  /**
   * Keys of `metadata` and `outputMetadata` that decide how a sample is scored, such as a test case's own settings.
   * In live traffic the sender writes those objects, so there the evaluator is given them without these keys.
   */
  trustedKeys?: readonly string[];
  /** The time allowed for one sample. 30,000 by default. */
  timeoutMs?: number;
  /** Names of environment variables, which the operator must grant. Their values arrive in the context. */
  secrets?: readonly Secret[];
  /** Other files that decide its scores, as paths, folders or globs from its own file. They count in its source hash. */
  files?: readonly string[];
  evaluate(sample: SampleWith<Needs>, context: EvaluatorContext<Config, Secret>): Verdict | Promise<Verdict>;
}

/** Only adds types: a plain object works too. */
export function defineEvaluator<
  Config = Record<string, never>,
  const Needs extends Need = never,
  const Secret extends string = string,
>(evaluator: Evaluator<Config, Needs, Secret>): Evaluator<Config, Needs, Secret> {
  return evaluator;
}
