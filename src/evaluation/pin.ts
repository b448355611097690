// Fixes all that decides a plugin's scores when work is planned, and holds the worker to it.

import { badInput, conflict } from '../base/errors.ts';
import { canonicalJson, type JsonObject } from '../base/json.ts';
import { didYouMean } from '../base/suggest.ts';
import { quoted } from '../base/words.ts';
import { credentialsOf } from '../models/credentials.ts';
import { chooseJudgeModels, type JudgeModels, type ModelRecord, recordOf } from '../models/judging/judge-models.ts';
import type { Models } from '../models/models.ts';
import { labelOf } from '../models/routes.ts';
import type { BetterWhen } from '../plugin/index.ts';
import type { PluginHost } from '../plugin-host/host.ts';
import { modelsForItems } from './assertions.ts';
import { isPairwise } from './pairwise.ts';
import type { TestCase } from './sample.ts';

/** What a process needs in order to run evaluators. */
export interface Runtime {
  plugins: PluginHost;
  models: Models;
  rules: { allowExec: boolean };
}

export type Pin = ModelRecord & {
  kind: string;
  pluginVersion: string;
  sourceHash: string;
  builtIn: boolean;
  config: JsonObject;
  uses: string[];
  /** It decides no score, but a run must be readable after its plugin has gone. */
  betterWhen?: BetterWhen;
  /** It needs a baseline's output. */
  pairwise?: boolean;
  /** For `by_eval_type`: a pin for each kind that the items name. */
  parts?: Pin[];
  /** For such a part: the model that its items name in their own params, if they do. */
  ownModel?: string;
};

function modelsFor({ models, rules }: Runtime, uses: string[], config: JsonObject): JudgeModels {
  if (uses.includes('exec') && !rules.allowExec) {
    throw badInput(
      'It runs the code in outputs, which is off. The operator can allow it with "code_exec: {enabled: true}" in evalgraph.yaml, and "arena run" with --allow-exec.',
    );
  }
  return chooseJudgeModels(models, uses, config);
}

/** Throws an `ExpectedError` that says why the plugin cannot run. */
export async function pinPlugin(
  runtime: Runtime,
  kind: string,
  given: JsonObject,
  items: Pick<TestCase, 'metadata'>[] = [],
): Promise<Pin & { scope: 'ITEM' | 'RUN' }> {
  const { plugins, models } = runtime;
  const { plugins: loaded, problems } = await plugins.catalog();
  const plugin = loaded.find((candidate) => candidate.kind === kind);
  if (!plugin) {
    const problem = problems.find((candidate) => candidate.kind === kind);
    if (problem) throw badInput(problem.message);
    const kinds = loaded.map((other) => other.kind);
    throw badInput(`The plugin ${quoted(kind)} is not loaded.${didYouMean(kind, kinds)}`);
  }
  const { version, sourceHash, builtIn, scope, betterWhen } = plugin;
  const { config, uses: declared } = await plugins.configure(kind, given);
  const uses = [...new Set([...declared, ...modelsForItems(kind, config, items)])];
  const record = recordOf(models, modelsFor(runtime, uses, config), { version, config });
  const pin = { kind, pluginVersion: version, sourceHash, builtIn, scope, config, uses, betterWhen, ...record };
  return isPairwise(plugin) ? { ...pin, pairwise: true } : pin;
}

/** The pins of the plugins that do the scoring: an evaluator's parts if it has any, or else its own. */
export const pluginsOf = (pin: Pin): Pin[] => pin.parts ?? [pin];

/** The models of a pinned plugin. Throws an `ExpectedError` if this process would ask others. */
export function pinnedModels(runtime: Runtime, pin: Pin): JudgeModels {
  const { judgeModel, embeddingModel, promptVersion, config } = pin;
  const chosen = modelsFor(runtime, pin.uses, config);
  const mine = recordOf(runtime.models, chosen, { version: pin.pluginVersion, config });
  if (canonicalJson(mine) === canonicalJson({ judgeModel, embeddingModel, promptVersion })) return chosen;
  throw conflict(
    `It began with ${judgeModel ?? embeddingModel}, and this process has another model or other settings for it. Give every process the same config, then score again.`,
  );
}

/** Throws an `ExpectedError` unless each model that the evaluator asks has a price, as a spend cap needs. */
export async function checkPriced(runtime: Runtime, pin: Pin, name: string): Promise<void> {
  for (const [use, route] of pluginsOf(pin).flatMap((part) => Object.entries(pinnedModels(runtime, part)))) {
    if (!route || (await runtime.models.isPriced(route, use === 'judge'))) continue;
    throw badInput(
      `The spend cap cannot hold for ${quoted(name)}, since ${labelOf(route)} has no known price. Give it one under "pricing:" in the config file.`,
    );
  }
}

/** Throws an `ExpectedError` if this process lacks the key for a model that one of these plugins asks. */
export function checkKeys(runtime: Runtime, pins: Pin[]): void {
  for (const route of pins.flatMap((pin) => Object.values(pinnedModels(runtime, pin))))
    if (route) credentialsOf(route.provider);
}
