// Reads a project folder and checks all of it. Nothing here calls a model.

import { resolve } from 'node:path';
import { contentHash } from '../../base/content-hash.ts';
import { badInput, ExpectedError } from '../../base/errors.ts';
import type { JsonObject } from '../../base/json.ts';
import { createLogger } from '../../base/log.ts';
import type { Path } from '../../base/shape.ts';
import { didYouMean } from '../../base/suggest.ts';
import { quoted } from '../../base/words.ts';
import { clientArenaConfigOf } from '../../evaluation/arena-config.ts';
import { checkKeys, type Pin, type Runtime } from '../../evaluation/pin.ts';
import { MOCK_MODES } from '../../models/mock.ts';
import { Models } from '../../models/models.ts';
import { mergeParams } from '../../models/params.ts';
import { layerCards, loadCards } from '../../models/price-file.ts';
import type { Route } from '../../models/routes.ts';
import { createPluginHost, type PluginProblem } from '../../plugin-host/host.ts';
import type { Hooks } from '../../runner/arena/calls.ts';
import {
  type Contestant,
  cardOfRoute,
  type Estimate,
  estimateOf,
  modelContestant,
  whyNoKey,
} from '../../runner/arena/contestants.ts';
import { checkMatchedModels, pairwiseSettingsOf, pinMatches } from '../../runner/arena/matches.ts';
import { checkScorers } from '../../runner/arena/scorers.ts';
import type { SchemaType } from '../../sdk/graphql.ts';
import { pluginSettingsOf } from '../../server/plugin-settings.ts';
import { storageSettings } from '../options.ts';
import { type FileCase, loadCases, selectCases } from './case-files.ts';
import { type ArenaConfig, type EntryConfig, loadArenaConfig, unusedSettings, withoutSecrets } from './config.ts';
import { criteriaOf } from './criteria.ts';
import { loadHooks } from './hooks.ts';
import { scorerSources } from './scorer-sources.ts';
import { targetCall } from './targets.ts';
import { UserCode } from './user-code.ts';

const JUDGE_MAX_TOKENS = 512;

export interface Overrides {
  models?: string[];
  ids?: string[];
  tags?: string[];
  excludeTags?: string[];
  limit?: number;
  trials?: number;
  stopEarly?: boolean;
  allowExec?: boolean;
  plugins?: string[];
  /** The path of evalgraph.yaml, which may grant secrets to those plugins or isolate them. */
  config?: string;
  data?: string;
}

export interface Entrant {
  entry: SchemaType<'ArenaEntryInput'>;
  contestant: Contestant;
  estimate: Estimate;
}

export interface Prepared {
  config: ArenaConfig;
  cases: FileCase[];
  selected: FileCase[];
  entrants: Entrant[];
  criteria: SchemaType<'ArenaCriteriaInput'>;
  /** This process's own plugins and judge, which score the arena. */
  runtime: Runtime;
  scoring: JsonObject;
  /** The evaluator that compares the models two at a time, if one does. */
  matching?: Pin;
  hooks: Hooks;
  warnings: string[];
}

type Listed = { entry: EntryConfig; key: string; model: string; path: Path; isTarget: boolean };

/** The program and its script. Later words may be secrets. */
const programOf = (command: string | string[]): string =>
  [command]
    .flat()
    .join(' ')
    .split(/\s+/)
    .slice(0, 2)
    .filter((word) => !word.includes('='))
    .join(' ') || 'command';

function listEntries(config: ArenaConfig, only: string[] | undefined): Listed[] {
  const all = (['models', 'targets'] as const).flatMap((block) =>
    config[block].flatMap((entry, at) => {
      const path = [block, at];
      const { url, command } = entry;
      const target =
        entry.run ?? entry.target ?? entry.callable ?? (url && withoutSecrets(url)) ?? (command && programOf(command));
      const model = entry.model ?? entry.id ?? entry.name ?? (target && entry.key) ?? target;
      if (!model) throw badInput(`${config.placeOf(path)}: name a model, or a target with run, command or url.`);
      return entry.enabled === false
        ? []
        : { entry, model, key: entry.key ?? entry.id ?? model, path, isTarget: target !== undefined };
    }),
  );
  const keys = all.map(({ key }) => key);
  const twice = all.find(({ key }, at) => keys.indexOf(key) < at);
  const unknown = only?.find((key) => !keys.includes(key));
  if (twice)
    throw badInput(
      `${config.placeOf(twice.path)}: the key ${quoted(twice.key)} is used twice. Give each its own "key".`,
    );
  if (unknown) throw badInput(`There is no model ${quoted(unknown)}.${didYouMean(unknown, keys)}`);
  if (all.length === 0) throw badInput(`${config.placeOf(['models'])}: list at least one model under "models:".`);
  return all.filter(({ key }) => !only || only.includes(key));
}

const hashOfTarget = ({ run, target, callable, url, command }: EntryConfig): string =>
  contentHash([run, target, callable, url && withoutSecrets(url), command]).slice(0, 12);

/** Entries share their providers' limits but not their prices, since two entries for one model may have two cards. */
async function entrantOf(
  code: UserCode,
  shared: Models,
  { entry, key, model, path, isTarget }: Listed,
  cases: FileCase[],
): Promise<Entrant> {
  const { config } = code;
  const { defaults, budgets, run, placeOf } = config;
  const models = shared.withCards(layerCards(shared.settings.cards ?? {}, entry.card ? { [model]: entry.card } : {}));
  const params = mergeParams(defaults.params, entry.params);
  const prompting = {
    system: defaults.system,
    maxTokens: 'max_tokens' in params ? undefined : defaults.max_tokens,
    temperature: 'temperature' in params ? undefined : defaults.temperature,
  };
  let route: Route | undefined;
  try {
    route = isTarget ? undefined : models.route({ ...entry, model, params });
  } catch (error) {
    throw error instanceof ExpectedError ? badInput(`${placeOf(path)}: ${error.message}`) : error;
  }
  if (route?.protocol === 'mock' && !MOCK_MODES.includes(String(params.mode ?? 'oracle')))
    throw badInput(`${placeOf(path)}: a mock's mode is one of: ${MOCK_MODES.join(', ')}.`);
  const contestant = route
    ? modelContestant(models, key, route, prompting)
    : { key, prompting, call: await targetCall(code, path, key, { ...entry, model }, models) };
  const skipReason = route && whyNoKey(route);
  const capped = budgets.on_exceed === 'stop' && (budgets.max_run_usd ?? budgets.max_model_usd) !== undefined;
  if (route && capped && !skipReason && !(await models.isPriced(route)))
    throw badInput(
      `${placeOf(path)}: no budget can hold for ${quoted(key)}, which has no known price. Give it a card.`,
    );
  const card = route ? await cardOfRoute(models, route) : (await models.prices()).cardOf({ model });
  return {
    entry: {
      key,
      model,
      provider: route?.provider.id,
      label: entry.label ?? card?.display_name,
      params,
      setup: JSON.parse(
        JSON.stringify({ ...prompting, hooks: config.hooks, target: isTarget ? hashOfTarget(entry) : undefined }),
      ),
      card,
      skipReason,
    },
    contestant,
    estimate: await estimateOf(models, { key, prompting, route }, skipReason ? [] : cases, run.trials),
  };
}

const notLoaded = ({ file, message }: PluginProblem): string => `${file} did not load: ${message}`;

async function pinPairwise(
  config: ArenaConfig,
  runtime: Runtime,
  models: number,
  capped: boolean,
): Promise<Pin | undefined> {
  if (!config.pairwise) return undefined;
  const { kind, ...options } = config.pairwise;
  try {
    checkMatchedModels(models);
    return await pinMatches(runtime, pairwiseSettingsOf({ kind, config: options as JsonObject }), capped);
  } catch (error) {
    throw error instanceof ExpectedError ? badInput(`${config.placeOf(['pairwise'])}: ${error.message}`) : error;
  }
}

export async function withArena<Result>(
  folder: string,
  overrides: Overrides,
  work: (prepared: Prepared) => Promise<Result>,
): Promise<Result> {
  const config = await loadArenaConfig(folder);
  const { run, tests, judge } = config;
  run.trials = overrides.trials ?? run.trials;
  run.stop_early = overrides.stopEarly ?? run.stop_early;
  const criteria = criteriaOf(config);
  const listed = listEntries(config, overrides.models);
  const warnings = unusedSettings(config);
  const cases = await loadCases(config, (warning) => warnings.length < 10 && warnings.push(warning));
  const selected = selectCases(cases, {
    ...tests,
    ids: overrides.ids ?? tests.ids,
    tags: overrides.tags ?? tests.tags,
    exclude_tags: overrides.excludeTags ?? tests.exclude_tags,
    limit: overrides.limit ?? tests.limit,
  });
  const settings = {
    providers: config.providers?.map((provider) =>
      typeof provider.verify_tls === 'string'
        ? { ...provider, verify_tls: resolve(config.folder, provider.verify_tls) }
        : provider,
    ),
    judge: judge?.model ? { max_tokens: JUDGE_MAX_TOKENS, ...judge, model: judge.model } : undefined,
    cards: await loadCards(config.pricing, config.folder),
  };
  const models = new Models(settings, {
    timeout_s: run.timeout_s,
    attempts: run.retries + 1,
    backoff_s: run.retry_backoff_s,
    concurrency: run.concurrency,
  });
  const { folders, files, searchedFiles } = scorerSources(config);
  const pluginSettings = await pluginSettingsOf(storageSettings(overrides));
  const plugins = createPluginHost({
    ...pluginSettings,
    folders: [...(overrides.plugins ?? []), ...folders],
    files,
    log: createLogger('error'),
  });
  const code = new UserCode(config, pluginSettings.configured);
  try {
    const entrants: Entrant[] = [];
    for (const one of listed) entrants.push(await entrantOf(code, models, one, selected));
    const { problems } = await plugins.catalog();
    const fatal = problems.find(({ file }) => !searchedFiles.includes(file));
    if (fatal) throw badInput(notLoaded(fatal));
    warnings.push(...problems.map(notLoaded));
    const runtime = { plugins, models, rules: { allowExec: Boolean(overrides.allowExec) } };
    const capped = config.budgets.on_exceed === 'stop' && config.budgets.max_run_usd !== undefined;
    const matching = await pinPairwise(config, runtime, entrants.length, capped);
    const pins = await checkScorers(
      runtime,
      { scorers: config.scorers, capped, pairwise: Boolean(matching) },
      selected,
      ({ place }) => place,
    ).catch((error: unknown) => {
      throw error instanceof ExpectedError ? badInput([...problems.map(notLoaded), error.message].join('\n')) : error;
    });
    checkKeys(runtime, pins);
    return await work({
      config,
      cases,
      selected,
      entrants,
      criteria,
      runtime,
      scoring: clientArenaConfigOf(config.scorers, pins),
      matching,
      hooks: await loadHooks(code),
      warnings,
    });
  } finally {
    await Promise.all([plugins.close(), code.close()]);
  }
}
