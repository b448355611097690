// The evaluator that scores each item with the plugin that the item names. plugins/by-eval-type.ts has its config.
import { badInput, ExpectedError, orRefusal } from '../base/errors.ts';
import { canonicalJson, isObject, type JsonObject } from '../base/json.ts';
import { groupBy } from '../base/lists.ts';
import type { Sample } from '../plugin/sample.ts';
import type { Halted, Result } from '../plugin-host/types.ts';
import { ASSERTIONS } from './assertions.ts';
import { passes, type ReadyEvaluator } from './evaluate.ts';
import { type Pin, pinPlugin, type Runtime } from './pin.ts';
import type { TestCase } from './sample.ts';

export const BY_EVAL_TYPE = 'by_eval_type';

export type ByEvalTypeConfig = {
  default?: string;
  options?: Record<string, JsonObject>;
  pass_mark?: number;
  recorded_verdicts?: boolean;
};

export type TypedItem = Pick<TestCase, 'evalType' | 'metadata'>;
type Choice = { kind: string; config: JsonObject };

/** Items with an `eval_type` come from Agent Arena's format, which spells a few options in its own way. */
const SPELLINGS: Record<string, (options: JsonObject) => JsonObject> = {
  regex: ({ case_sensitive: sensitive, ...rest }) =>
    sensitive === undefined ? rest : { ...rest, ignore_case: !sensitive },
  numeric: ({ tolerance, ...rest }) => (tolerance === undefined ? rest : { abs_tol: tolerance, ...rest }),
  llm_judge: ({ threshold, ...rest }) => (threshold === undefined ? rest : { pass_score: threshold, ...rest }),
};

/** A blank `evalType`, as an empty cell gives, names no kind. */
const kindOf = (config: ByEvalTypeConfig, { evalType }: TypedItem): string | undefined =>
  evalType?.trim() || config.default;

/** The plugin that an item asks for, with the item's `params` laid over that plugin's options. */
export function choiceFor(config: ByEvalTypeConfig, item: TypedItem): Choice | undefined {
  const kind = kindOf(config, item);
  if (kind === undefined) return undefined;
  const { metadata } = item;
  const params = isObject(metadata) && isObject(metadata.params) ? metadata.params : {};
  const options = { ...config.options?.[kind], ...params };
  return { kind, config: (Object.hasOwn(SPELLINGS, kind) && SPELLINGS[kind]?.(options)) || options };
}

/** Throws an `ExpectedError` that says why an item cannot be scored in this way. */
export async function pinChoice(runtime: Runtime, { kind, config }: Choice, items: TypedItem[] = []): Promise<Pin> {
  if (kind === BY_EVAL_TYPE) throw badInput(`An item's eval_type must name another kind than ${BY_EVAL_TYPE}.`);
  const { scope, ...pin } = await pinPlugin(runtime, kind, config, items);
  if (scope === 'RUN') throw badInput(`${kind} scores whole experiments, not single items.`);
  if (pin.pairwise) throw badInput(`${kind} compares two answers, so it must be a metric of its own.`);
  return pin;
}

/** A pin for each kind that the items name, and for each model that one asks. A kind that cannot run has none. */
export async function pinParts(runtime: Runtime, config: ByEvalTypeConfig, items: TypedItem[]): Promise<Pin[]> {
  const parts = new Map<string, Pin>();
  const asserting = items.filter((item) => kindOf(config, item) === ASSERTIONS);
  for (const item of items) {
    const choice = choiceFor(config, item);
    if (!choice) continue;
    const { model } = choice.config;
    const ownModel = model === config.options?.[choice.kind]?.model ? undefined : String(model);
    const key = canonicalJson([choice.kind, ownModel]);
    const pin = parts.get(key) ?? (await orRefusal(() => pinChoice(runtime, choice, asserting)));
    if (!(pin instanceof ExpectedError)) parts.set(key, { ...pin, ownModel });
  }
  return [...parts.values()];
}

/** The verdict that an arena's post_process hook recorded with the output. It takes the place of any plugin. */
function recordedVerdict(config: ByEvalTypeConfig, { outputMetadata: { verdict } }: Sample): Result | undefined {
  if (!config.recorded_verdicts || !isObject(verdict) || verdict.status !== 'SCORED') return undefined;
  return typeof verdict.score === 'number' && verdict.score >= 0 && verdict.score <= 1
    ? (verdict as Result)
    : { status: 'ERROR', explanation: "The verdict in the output's metadata has no score from 0 to 1." };
}

function withEvidence(config: ByEvalTypeConfig, sample: Sample, result: Result | Halted, kind?: string): typeof result {
  if (result.status !== 'SCORED') return result;
  const recorded = config.recorded_verdicts && sample.outputMetadata.metrics;
  const { costUsd, metrics } = result;
  return {
    ...result,
    passed: result.passed ?? (config.pass_mark === undefined ? undefined : passes(result, config.pass_mark)),
    metrics: isObject(recorded) ? { ...(recorded as Record<string, number>), ...metrics } : metrics,
    metadata: {
      ...result.metadata,
      ...(kind && { eval_type: kind }),
      ...(costUsd !== undefined && { judge_cost_usd: costUsd }),
    },
  };
}

export function runByEvalType(
  runtime: Runtime,
  pin: Pin,
  runnerOf: (plugin: Pin) => ReadyEvaluator['run'],
): ReadyEvaluator['run'] {
  const config: ByEvalTypeConfig = pin.config;

  async function runChoice(choice: Choice | undefined, samples: Sample[], signal?: AbortSignal) {
    const all = (status: 'SKIPPED' | 'ERROR', explanation: string): Result[] =>
      samples.map(() => ({ status, explanation }));
    if (!choice) return all('SKIPPED', 'The item has no eval_type, and the config has no default.');
    if (choice.kind === 'manual') return all('ERROR', 'It waits for a person to score it.');
    const part = await orRefusal(() => pinChoice(runtime, choice, samples));
    if (part instanceof ExpectedError) return all('ERROR', `Its eval_type cannot run. ${part.message}`);
    // The plugin may have been reloaded since the run began, and the run keeps to the code that it recorded.
    const { sourceHash } = pin.parts?.find(({ kind }) => kind === part.kind) ?? part;
    return runnerOf({ ...part, sourceHash })(samples, signal);
  }

  return async (samples, signal) => {
    const results = new Map<Sample, Result | Halted | undefined>();
    for (const sample of samples) {
      const verdict = recordedVerdict(config, sample);
      if (verdict) results.set(sample, withEvidence(config, sample, verdict));
    }
    const unscored = samples.filter((sample) => !results.has(sample));
    const groups = groupBy(unscored, (sample) => canonicalJson(choiceFor(config, sample)));
    await Promise.all(
      [...groups.values()].map(async (group) => {
        const choice = group[0] && choiceFor(config, group[0]);
        const given = await runChoice(choice, group, signal);
        for (const [at, sample] of group.entries())
          results.set(sample, given[at] && withEvidence(config, sample, given[at], choice?.kind));
      }),
    );
    return samples.flatMap((sample) => results.get(sample) ?? []);
  };
}
