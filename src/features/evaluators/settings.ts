// Whether two runs were scored in the same way. If they were not, their scores measure different things.

import { ExpectedError, orRefusal } from '../../base/errors.ts';
import { canonicalJson, type Json, type JsonObject } from '../../base/json.ts';
import { arenaConfigOf, isClientArenaConfig } from '../../evaluation/arena-config.ts';
import { BY_EVAL_TYPE, type ByEvalTypeConfig } from '../../evaluation/by-eval-type.ts';
import type { Pin, Runtime } from '../../evaluation/pin.ts';
import { chooseJudgeModels, type JudgeModels, recordOf } from '../../models/judging/judge-models.ts';
import type { Models } from '../../models/models.ts';

/** All that decides an evaluator's scores. A stored run has these fields, and so has a planned one. */
export interface Settings extends Partial<Pick<Pin, 'builtIn' | 'judgeModel' | 'embeddingModel' | 'promptVersion'>> {
  kind: string;
  config: unknown;
  pluginVersion?: string | null;
  sourceHash?: string | null;
  threshold?: number | null;
  /** For by_eval_type, the `Settings` of each kind that the items name. */
  parts?: unknown;
  /** Whether outputs were scored with their reasoning in them. Null where that makes no difference. */
  sawReasoning?: boolean | null;
  pairwise?: boolean;
}

/** A run that a client filled for an arena is read as the by_eval_type run that it amounts to. */
export function asEvaluator<Run extends Settings>(run: Run): Run {
  const given = run.config as Json;
  if (run.kind !== 'client' || !isClientArenaConfig(given)) return run;
  const scorers = Object.entries(given.scorers);
  const options = Object.fromEntries(scorers.map(([kind, scorer]) => [kind, scorer.options]));
  const parts = scorers.map(([kind, { version, model }]) => ({ kind, pluginVersion: version, judgeModel: model }));
  return { ...run, kind: BY_EVAL_TYPE, config: arenaConfigOf({ default: given.default, options }), parts };
}

/** Items that name a model of their own make a part of their own. */
function nameOfPart({ kind, ownModel }: Settings & { ownModel?: string }): string {
  return ownModel ? `${kind} with ${ownModel}` : kind;
}

/** Only the kinds that both runs used can differ, so that a run on other items still compares on the shared ones. */
function valuesOfParts(run: Settings, other: Settings): [string, unknown][] {
  const { options, ...config } = run.config as ByEvalTypeConfig;
  const values = (run.parts as Settings[]).flatMap((part): [string, unknown][] => {
    const name = nameOfPart(part);
    const counterpart = (other.parts as Settings[]).find((each) => nameOfPart(each) === name);
    if (!counterpart) return [];
    const sameConfig = canonicalJson(part.config) === canonicalJson(counterpart.config);
    return [
      [`${name} version`, part.pluginVersion],
      [
        `${name} code`,
        part.builtIn || !counterpart.sourceHash || counterpart.builtIn ? null : part.sourceHash?.slice(0, 12),
      ],
      [`${name} model`, part.judgeModel ?? part.embeddingModel],
      [`${name} options`, options?.[part.kind] ?? {}],
      [`${name} prompt version`, sameConfig ? part.promptVersion : null],
    ];
  });
  return [...Object.entries({ threshold: run.threshold, ...config }), ...values];
}

function namedValues(settings: Settings, other: Settings): Map<string, unknown> {
  if (settings.parts && other.parts) return new Map(valuesOfParts(settings, other));
  const config = Object.entries(settings.config as JsonObject).map(([key, value]) => [`config.${key}`, value] as const);
  return new Map<string, unknown>([
    ['version', settings.pluginVersion],
    // A built-in plugin's version changes whenever its scores do. Other authors may forget, so their code is compared too.
    ['code', settings.builtIn ? null : settings.sourceHash?.slice(0, 12)],
    ['threshold', settings.threshold],
    ['pairwise', Boolean(settings.pairwise)],
    ['judge', settings.judgeModel],
    ['embedding model', settings.embeddingModel],
    ...config,
  ]);
}

const reasoningOf = ({ sawReasoning }: Settings): string => (sawReasoning ? 'scored with the answer' : 'split off');

function literalDifferences(a: Settings, b: Settings): string[] {
  const shown = (value: unknown): string => canonicalJson(value).slice(0, 60).toWellFormed();
  const differing = (name: string, first: unknown, second: unknown): string[] =>
    canonicalJson(first) === canonicalJson(second) ? [] : [`${name} (${shown(first)} against ${shown(second)})`];
  if (a.kind !== b.kind) return differing('kind', a.kind, b.kind);
  const first = namedValues(a, b);
  const second = namedValues(b, a);
  const names = new Set([...first.keys(), ...second.keys()]);
  const differences = [...names].flatMap((name) => differing(name, first.get(name), second.get(name)));
  if (a.sawReasoning != null && b.sawReasoning != null)
    differences.push(...differing('reasoning', reasoningOf(a), reasoningOf(b)));
  // The prompt version is a hash of the version and the config too, so it only adds something when those agree.
  return differences.length > 0 ? differences : differing('prompt version', a.promptVersion, b.promptVersion);
}

async function unlessRefused<Value>(attempt: () => Value | Promise<Value>): Promise<Value | undefined> {
  const value = await orRefusal(attempt);
  return value instanceof ExpectedError ? undefined : value;
}

/**
 * The prompt version that a run would have had with its defaults written out. The stored hash also covers the
 * operator's settings for the judge, so it is replaced only if this process can reproduce it.
 */
async function promptVersionWith(
  models: Models,
  run: Settings,
  filled: JsonObject,
): Promise<Settings['promptVersion']> {
  const { promptVersion, judgeModel } = run;
  if (!promptVersion || !judgeModel) return promptVersion;
  const stored = run.config as JsonObject;
  const hash = (judgeModels: JudgeModels, config: JsonObject): string | null =>
    recordOf(models, judgeModels, { version: run.pluginVersion ?? '', config }).promptVersion;
  const choices = [
    await unlessRefused(() => chooseJudgeModels(models, ['judge'], stored)),
    // A process that only checks may have no judge of its own.
    await unlessRefused(() => ({ judge: models.route({ model: judgeModel }) })),
  ];
  const judgeModels = choices.find((known) => known && hash(known, stored) === promptVersion);
  return judgeModels ? hash(judgeModels, filled) : promptVersion;
}

/** A stored config with today's defaults filled in, or as it is if the plugin refuses it. */
export async function filledConfig(plugins: Runtime['plugins'], stored: Settings): Promise<JsonObject> {
  const config = stored.config as JsonObject;
  return (await unlessRefused(() => plugins.resolveConfig(stored.kind, config))) ?? config;
}

async function withDefaults({ plugins, models }: Runtime, run: Settings): Promise<Settings> {
  const config = await filledConfig(plugins, run);
  return { ...run, config, promptVersion: await promptVersionWith(models, run, config) };
}

/** Each setting that differs, in words. A config key that one side lacks counts as being at its default. */
export async function settingDifferences(runtime: Runtime, first: Settings, second: Settings): Promise<string[]> {
  const a = asEvaluator(first);
  const b = asEvaluator(second);
  const differences = literalDifferences(a, b);
  if (a.kind !== b.kind || a.parts || canonicalJson(a.config) === canonicalJson(b.config)) return differences;
  const installed = (await runtime.plugins.catalog()).plugins.find(({ kind }) => kind === a.kind);
  // Another version may have other defaults, so it cannot show that two runs are alike.
  if (!installed || (a.pluginVersion === b.pluginVersion && a.pluginVersion !== installed.version)) return differences;
  return literalDifferences(await withDefaults(runtime, a), await withDefaults(runtime, b));
}

/** The first of `runs` that was scored as `wanted` was. */
export async function firstAlike<Run extends Settings>(
  runtime: Runtime,
  runs: Run[],
  wanted: Settings,
): Promise<Run | undefined> {
  for (const run of runs) if ((await settingDifferences(runtime, run, wanted)).length === 0) return run;
  return undefined;
}
