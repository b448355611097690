import { ExpectedError, orRefusal } from '../base/errors.ts';
import type { JsonObject } from '../base/json.ts';
import { quoted } from '../base/words.ts';
import type { PluginHost } from '../plugin-host/host.ts';
import { BY_EVAL_TYPE, type ByEvalTypeConfig, choiceFor } from './by-eval-type.ts';

/** An evaluator, a metrics set's entry or a run. */
interface Configured {
  kind: string;
  config: unknown;
  /** The plugins that a `by_eval_type` run pinned. */
  parts?: unknown;
}

function partsOf({ config, parts }: Configured): Configured[] {
  if (Array.isArray(parts)) return parts;
  const given = (config ?? {}) as ByEvalTypeConfig;
  return Object.keys(given.options ?? {}).flatMap((evalType) => choiceFor(given, { evalType }) ?? []);
}

/** The kinds that a `by_eval_type` config hands items to. */
function kindsOfParts({ kind, config }: Configured): string[] {
  if (kind !== BY_EVAL_TYPE) return [];
  const given = (config ?? {}) as ByEvalTypeConfig;
  return [...Object.keys(given.options ?? {}), given.default ?? []].flat();
}

/** Why a saved metric can no longer score, such as that its plugin is gone. Null if it can. */
export async function configProblem(plugins: PluginHost, metric: Configured): Promise<string | null> {
  const configured = await orRefusal(() => plugins.configure(metric.kind, (metric.config ?? {}) as JsonObject));
  const isRefused = configured instanceof ExpectedError;
  const { plugins: loaded, problems } = await plugins.catalog();
  const suspects = isRefused ? [metric.kind] : kindsOfParts(metric);
  const gone = suspects.find((named) => ![...loaded, ...problems].some(({ kind }) => kind === named));
  if (gone !== undefined) return `Its plugin is gone: this server has not loaded the kind ${quoted(gone)}.`;
  return isRefused ? configured.message : null;
}

/** What the plugin says of a config that it accepts. A config that it refuses has an error instead, and no warnings. */
export async function configWarnings(plugins: PluginHost, metric: Configured): Promise<string[]> {
  const configured = await orRefusal(() => plugins.configure(metric.kind, (metric.config ?? {}) as JsonObject));
  if (configured instanceof ExpectedError) return [];
  if (metric.kind !== BY_EVAL_TYPE) return configured.warnings;
  const warnings = new Set<string>();
  for (const part of partsOf(metric).filter(({ kind }) => kind !== BY_EVAL_TYPE))
    for (const warning of await configWarnings(plugins, part)) warnings.add(`${part.kind}: ${warning}`);
  return [...warnings];
}
