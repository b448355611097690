// Which evaluators could score an experiment, going by a sample of its outputs. Nothing is stored, and no model is asked.
import { ExpectedError, orRefusal } from '../../base/errors.ts';
import type { JsonObject } from '../../base/json.ts';
import type { Db, Experiment } from '../../db/client.ts';
import { rows, sql } from '../../db/sql.ts';
import { BY_EVAL_TYPE } from '../../evaluation/by-eval-type.ts';
import { pinPlugin, type Runtime } from '../../evaluation/pin.ts';
import { wholeConversation } from '../../formats/messages/exchange.ts';
import type { Services } from '../../graphql/context.ts';
import type { Sample } from '../../plugin/sample.ts';
import { skipFor } from '../../plugin-host/evaluation.ts';
import type { PluginInfo } from '../../plugin-host/types.ts';
import { readCases, subjectOfCase } from '../experiments/outputs.ts';
import { defaultSet } from '../metrics-sets/default-set.ts';
import { entriesOf } from '../metrics-sets/entries.ts';

export const OUTPUTS_SAMPLED = 50;
const TRYING_MS = 10_000;

/** These do not skip an output that records no tool calls, since that must not go unseen. But they do not fit it. */
const CHECKS_OF_CALLS = ['forbidden_tools', 'tool_schema', 'tool_loops', 'step_limit'];

export interface FitContext {
  experiment: Experiment;
  runtime: Runtime;
  samples: Sample[];
}

export interface FittingKind {
  kind: PluginInfo;
  /** How many of the sampled outputs it could score. */
  outputs: number;
  requiredConfig: string[];
  obstacle?: string;
  /** Why it would not score the first output that it leaves out. */
  whyNot?: string;
}

type Reach = Pick<FittingKind, 'outputs' | 'whyNot'>;

/** The sample is spread over the dataset, which may be sorted by kind of item, and is the same each time. */
async function sampleOutputs(db: Db, experiment: Experiment): Promise<Sample[]> {
  const chosen = await rows<{ position: number }>(
    db,
    sql`select position from output where experiment_id = ${experiment.id} and trial = 1 and not failed
        order by hashint4(position) limit ${OUTPUTS_SAMPLED}`,
  );
  const range = { after: 0, items: OUTPUTS_SAMPLED, positions: chosen.map(({ position }) => position) };
  // A suggestion is not worth reading large transcripts for, so each is the one that its output implies.
  return (await readCases(db, { ...experiment, trials: 1 }, range))
    .map((row) => subjectOfCase(row).sample)
    .map((sample) => ({ ...sample, transcript: wholeConversation(sample) }));
}

export async function fitContextOf(services: Services, experiment: Experiment): Promise<FitContext> {
  const { db, plugins, models, rules } = services;
  const runtime = { plugins: plugins.forProject(experiment.projectId), models, rules };
  return { experiment, runtime, samples: await sampleOutputs(db, experiment) };
}

/** Some evaluators skip for reasons that `needs` cannot state, such as a missing metadata field. */
async function tryOn({ plugins }: Runtime, kind: string, config: JsonObject, samples: Sample[]): Promise<Reach> {
  const signal = AbortSignal.timeout(TRYING_MS);
  try {
    const results = await plugins.evaluate([{ kind, config }], samples, { signal });
    const unscored = results.flat().filter(({ status }) => status !== 'SCORED');
    return { outputs: samples.length - unscored.length, ...(unscored[0] && { whyNot: unscored[0].explanation }) };
  } catch (error) {
    if (signal.aborted) return { outputs: samples.length };
    throw error;
  }
}

function whyIneligible(plugin: PluginInfo, config: JsonObject, sample: Sample): string | undefined {
  if (plugin.kind === BY_EVAL_TYPE) return sample.evalType || config.default ? undefined : 'The item has no eval type.';
  if (CHECKS_OF_CALLS.includes(plugin.kind))
    return sample.toolCalls === undefined ? 'The output records no tool calls.' : undefined;
  return skipFor(plugin, sample)?.explanation;
}

export async function fitOf(
  { runtime, samples }: FitContext,
  plugin: PluginInfo,
  config: JsonObject,
): Promise<FittingKind> {
  const { kind, builtIn, scope, configSchema } = plugin;
  const reasons = samples.map((sample) => whyIneligible(plugin, config, sample));
  const eligible = samples.filter((_, at) => reasons[at] === undefined);
  const requiredConfig = ((configSchema?.required ?? []) as string[]).filter((key) => !(key in config));
  const fit = { kind: plugin, outputs: eligible.length, requiredConfig, whyNot: reasons.find(Boolean) };
  if (eligible.length === 0 || requiredConfig.length > 0) return fit;
  const pin = await orRefusal(() => pinPlugin(runtime, kind, config));
  if (pin instanceof ExpectedError) return { ...fit, obstacle: pin.message };
  // A user's plugin may have effects, so it runs only when somebody names it.
  const harmless = builtIn && pin.uses.length === 0 && scope === 'ITEM' && kind !== BY_EVAL_TYPE;
  return harmless ? { ...fit, ...(await tryOn(runtime, kind, pin.config, eligible)) } : fit;
}

/** `by_eval_type` comes first, since the items ask for it. Then come those that fit the most outputs. */
export async function fittingKinds(context: FitContext): Promise<FittingKind[]> {
  const { plugins } = await context.runtime.plugins.catalog();
  const fits = await Promise.all(
    plugins.filter(({ scope }) => scope === 'ITEM').map((plugin) => fitOf(context, plugin, {})),
  );
  const asked = ({ kind }: FittingKind): number => Number(kind.kind === BY_EVAL_TYPE);
  return fits
    .filter(({ outputs }) => outputs > 0)
    .sort((a, b) => asked(b) - asked(a) || b.outputs - a.outputs || a.kind.kind.localeCompare(b.kind.kind));
}

/** Whether a scoring that names no evaluator would score any of the sampled outputs. */
export async function metricsSetApplies({ db }: Services, context: FitContext): Promise<boolean> {
  const { experiment, runtime } = context;
  const setId = experiment.metricsSetId ?? (await defaultSet(db, experiment.projectId)).id;
  const { plugins } = await runtime.plugins.catalog();
  for (const { kind, config, enabled } of await entriesOf(db, setId)) {
    const plugin = plugins.find((loaded) => loaded.kind === kind);
    if (!enabled || !plugin) continue;
    // People score the one, and the other may have a default for items that name no type.
    if (kind === 'manual' || (kind === BY_EVAL_TYPE && config.default)) return true;
    const { outputs, obstacle } = await fitOf(context, plugin, config);
    if (outputs > 0 && !obstacle) return true;
  }
  return false;
}
