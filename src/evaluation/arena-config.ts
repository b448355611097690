// Agent Arena's defaults, translated into a config of by_eval_type. Nothing else knows that arenas differ.
import { isObject, type Json, type JsonObject } from '../base/json.ts';
import type { ByEvalTypeConfig } from './by-eval-type.ts';
import type { Pin } from './pin.ts';

export type ScorerSettings = { default?: string | null; options?: Record<string, JsonObject> | null };

const DEFAULT_KIND = 'exact_match';
const PASS_MARK = 0.5;
const DEFAULT_OPTIONS: Record<string, JsonObject> = {
  exact_match: { case_sensitive: false, strip_punctuation: true, collapse_whitespace: true, any_of: true },
  contains: { case_sensitive: false, mode: 'all' },
  regex: { ignore_case: true },
  llm_judge: {
    rubric: 'The output answers the input correctly and completely, and agrees with the reference if there is one.',
  },
};

export function arenaConfigOf(settings: ScorerSettings): Required<ByEvalTypeConfig> {
  const given = settings.options ?? {};
  const kinds = [...new Set([...Object.keys(DEFAULT_OPTIONS), ...Object.keys(given)])];
  return {
    default: settings.default ?? DEFAULT_KIND,
    options: Object.fromEntries(kinds.map((kind) => [kind, { ...DEFAULT_OPTIONS[kind], ...given[kind] }])),
    pass_mark: PASS_MARK,
    recorded_verdicts: true,
  };
}

/** The config of the run that a client fills for an arena: the version, options and model of each scorer. */
export type ClientArenaConfig = {
  default: string;
  scorers: Record<string, { version: string; options: JsonObject; model: string | null }>;
};

export function clientArenaConfigOf(settings: ScorerSettings, pins: Pin[]): ClientArenaConfig {
  const scorers = pins.map(({ kind, pluginVersion: version, judgeModel, embeddingModel }) => [
    kind,
    { version, options: settings.options?.[kind] ?? {}, model: judgeModel ?? embeddingModel },
  ]);
  return { default: settings.default ?? DEFAULT_KIND, scorers: Object.fromEntries(scorers) };
}

export const isClientArenaConfig = (config: Json): config is ClientArenaConfig =>
  isObject(config) &&
  typeof config.default === 'string' &&
  isObject(config.scorers) &&
  Object.values(config.scorers).every((scorer) => isObject(scorer) && isObject(scorer.options));
