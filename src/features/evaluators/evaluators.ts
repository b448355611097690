import { badInput } from '../../base/errors.ts';
import type { VersionGuard } from '../../base/guards.ts';
import { canonicalJson, checkObject, type Json, type JsonObject } from '../../base/json.ts';
import { checkName } from '../../base/names.ts';
import { quoted } from '../../base/words.ts';
import type { Database, Evaluator } from '../../db/client.ts';
import type { PluginHost } from '../../plugin-host/host.ts';
import { nextVersion } from '../projects/next-version.ts';
import { filledConfig } from './settings.ts';

/** A release policy has a block for each metric beside these blocks of its own. */
export const POLICY_BLOCKS = ['regression', 'min_coverage', 'cluster_by', 'experiment_metrics', 'groups', 'critical'];

/** In one set, and in one scoring. */
export const MAX_METRICS = 100;

export function checkMetricName(typed: string, field = 'name'): string {
  const name = checkName(typed, field);
  if (POLICY_BLOCKS.includes(name)) {
    throw badInput(`${field} cannot be ${quoted(name)}, which has its own meaning in a release policy.`);
  }
  return name;
}

export function checkThreshold(threshold: number | null | undefined, field = 'threshold'): number | null {
  if (threshold == null || (threshold >= 0 && threshold <= 1)) return threshold ?? null;
  throw badInput(`${field} is ${threshold}. Like a score, it must be from 0 to 1.`);
}

export interface EvaluatorInput {
  name: string;
  kind: string;
  config?: Json;
  threshold?: number | null;
  description?: string | null;
}

type Definition = Pick<Evaluator, 'name' | 'kind' | 'threshold' | 'description'> & { config: JsonObject };

async function checkDefinition(plugins: PluginHost, input: EvaluatorInput): Promise<Definition> {
  return {
    name: checkMetricName(input.name),
    kind: input.kind,
    config: await plugins.resolveConfig(input.kind, checkObject(input.config, 'config') ?? {}),
    threshold: checkThreshold(input.threshold),
    description: input.description ?? null,
  };
}

/** A config key that the plugin gained after the evaluator was saved counts as being at its default. */
async function scoresAlike(plugins: PluginHost, saved: Evaluator, wanted: Definition): Promise<boolean> {
  if (saved.kind !== wanted.kind || saved.threshold !== wanted.threshold) return false;
  const config = canonicalJson(wanted.config);
  return canonicalJson(saved.config) === config || canonicalJson(await filledConfig(plugins, saved)) === config;
}

/** With `reuse`, the latest version of the name is given back when it already scores this way. */
export async function createEvaluator(
  { db, plugins }: { db: Database; plugins: PluginHost },
  projectId: number,
  input: EvaluatorInput & VersionGuard & { reuse?: boolean | null },
): Promise<Evaluator> {
  const definition = await checkDefinition(plugins.forProject(projectId), input);
  return db.$transaction(async (tx) => {
    const version = await nextVersion(tx, 'evaluator', projectId, definition.name, input);
    const latest =
      input.reuse &&
      (await tx.evaluator.findFirst({ where: { projectId, name: definition.name, version: version - 1 } }));
    return latest && (await scoresAlike(plugins, latest, definition))
      ? latest
      : tx.evaluator.create({ data: { ...definition, projectId, version } });
  });
}
