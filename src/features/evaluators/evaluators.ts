import { badInput, conflict, found } from '../../base/errors.ts';
import { canonicalJson, checkObject, type Json, type JsonObject } from '../../base/json.ts';
import { checkName } from '../../base/names.ts';
import { counted, quoted } from '../../base/words.ts';
import type { Database, Db, Evaluator } from '../../db/client.ts';
import type { PluginHost } from '../../plugin-host/host.ts';
import { lockProject } from '../projects/projects.ts';

/** A release policy has a block for each metric beside these blocks of its own. */
const POLICY_BLOCKS = ['regression', 'min_coverage', 'experiment_metrics', 'groups', 'critical'];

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

export function latestEvaluator(db: Db, projectId: number, name: string): Promise<Evaluator | null> {
  return db.evaluator.findFirst({ where: { projectId, name }, orderBy: { version: 'desc' } });
}

const scoresAlike = (a: Evaluator, b: Definition): boolean =>
  canonicalJson([a.kind, a.config, a.threshold]) === canonicalJson([b.kind, b.config, b.threshold]);

/** With `reuse`, the latest version of the name is given back when it already scores this way. */
export async function createEvaluator(
  { db, plugins }: { db: Database; plugins: PluginHost },
  projectId: number,
  input: EvaluatorInput & { reuse?: boolean | null },
): Promise<Evaluator> {
  const definition = await checkDefinition(plugins, input);
  return db.$transaction(async (tx) => {
    await lockProject(tx, projectId);
    const latest = await latestEvaluator(tx, projectId, definition.name);
    if (input.reuse && latest && scoresAlike(latest, definition)) return latest;
    return tx.evaluator.create({ data: { ...definition, projectId, version: (latest?.version ?? 0) + 1 } });
  });
}

export async function deleteEvaluator(db: Database, id: number): Promise<void> {
  await db.$transaction(async (tx) => {
    await tx.$executeRaw`select from evaluator where id = ${id} for update`;
    const { name, version } = found(await tx.evaluator.findUnique({ where: { id } }), 'evaluator');
    const runs = await tx.evaluationRun.count({ where: { evaluatorId: id } });
    if (runs > 0) throw conflict(`Version ${version} of evaluator ${quoted(name)} is kept by ${counted(runs, 'run')}.`);
    await tx.evaluator.delete({ where: { id } });
  });
}
