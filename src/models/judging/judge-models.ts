// Chooses the models that an evaluator will ask, before it runs.

import { contentHash } from '../../base/content-hash.ts';
import { badInput } from '../../base/errors.ts';
import type { JsonObject } from '../../base/json.ts';
import type { Models } from '../models.ts';
import { labelOf, type Route, routeOf } from '../routes.ts';
import type { ModelChoice, ProviderSettings } from '../settings.ts';

export interface JudgeModels {
  judge?: Route;
  embed?: Route;
}

/** What a run or a score records of the models that it asked. */
export type ModelRecord = {
  judgeModel: string | null;
  embeddingModel: string | null;
  promptVersion: string | null;
};

const NOT_CONFIGURED = {
  judge:
    'No judge is configured. Name a model with --judge, under "judge:" in evalgraph.yaml, or as "model" in its config.',
  embed:
    'No embedding model is configured. Name one under "embedding:" in evalgraph.yaml, or as "model" in its config.',
};

const textAt = (config: JsonObject, key: string): string | undefined =>
  typeof config[key] === 'string' ? config[key] : undefined;

/**
 * Replaces the configured model by a named one. The configured address and key are kept only if both models have the
 * same provider, so that no key is sent to another company.
 */
export function withModel<Choice extends ModelChoice>(
  usual: Choice | undefined,
  named: Partial<ModelChoice> & { model: string },
  providers?: ProviderSettings[],
): Choice | ModelChoice {
  if (!usual) return named;
  const home = routeOf(usual, providers).provider.id;
  const pinned = usual.provider ?? usual.base_url ?? usual.api_base;
  const goesTo = named.provider ?? (pinned ? home : routeOf(named, providers).provider.id);
  if (goesTo !== home) return named;
  const providerGuessed = usual.providerGuessed ?? usual.provider === undefined;
  return { ...usual, model: named.model, provider: home, providerGuessed };
}

/** A config can only name a model and a provider. Addresses and keys are the operator's. */
function routeFor(models: Models, use: keyof JudgeModels, config: JsonObject): Route {
  const usual: ModelChoice | undefined = use === 'judge' ? models.settings.judge : models.settings.embedding;
  const model = textAt(config, 'model') ?? usual?.model;
  const provider = textAt(config, 'provider');
  if (model === undefined) throw badInput(NOT_CONFIGURED[use]);
  return models.route(withModel(usual, { model, provider }, models.settings.providers));
}

/** Throws `badInput` that says what is not configured. */
export function chooseJudgeModels(models: Models, uses: readonly string[], config: JsonObject): JudgeModels {
  const route = (use: keyof JudgeModels, named: JsonObject) =>
    uses.includes(use) ? routeFor(models, use, named) : undefined;
  // Where an evaluator uses both, its `model` is the judge.
  return { judge: route('judge', config), embed: route('embed', uses.includes('judge') ? {} : config) };
}

/**
 * The prompt version is a hash of the settings that shape a verdict, apart from the model, so nobody has to remember
 * to raise it. Stored baselines hold it, so the same settings must give the same hash in every release.
 */
export function recordOf(
  models: Models,
  { judge, embed }: JudgeModels,
  plugin: { version: string; config: JsonObject },
): ModelRecord {
  const { model: _, provider: __, ...config } = plugin.config;
  const { system, temperature: given } = models.settings.judge ?? {};
  // JSON would write an omitted temperature and the default one alike.
  const temperature = given === null ? 'omitted' : given;
  return {
    judgeModel: judge ? labelOf(judge) : null,
    embeddingModel: embed ? labelOf(embed) : null,
    promptVersion: judge
      ? `${plugin.version}+${contentHash([config, system, temperature, judge.versionedParams]).slice(0, 8)}`
      : null,
  };
}
