import { badInput, conflict, limitExceeded, notFound } from '../../base/errors.ts';
import type { JsonObject } from '../../base/json.ts';
import { quoted } from '../../base/words.ts';
import type { Db, Experiment, Scoring } from '../../db/client.ts';
import type { Services } from '../../graphql/context.ts';
import { MAX_INT } from '../../graphql/global-id.ts';
import type { PluginInfo } from '../../plugin-host/host.ts';
import { lockExperiment } from '../experiments/experiments.ts';
import { enqueueChunks } from './chunks.ts';

export const MAX_RUNS = 100;

async function planRuns(tx: Db, { projectId }: Experiment, evaluatorIds: number[], plugins: PluginInfo[]) {
  if (evaluatorIds.length === 0) throw badInput('evaluatorIds is empty. Name at least one evaluator.');
  if (evaluatorIds.length > MAX_RUNS) throw limitExceeded(`One scoring takes at most ${MAX_RUNS} evaluators.`);
  const evaluators = await tx.evaluator.findMany({ where: { projectId, id: { in: evaluatorIds } } });
  const names = new Set<string>();
  return evaluatorIds.map((id, at) => {
    const evaluator = evaluators.find((candidate) => candidate.id === id);
    if (!evaluator) throw notFound(`evaluatorIds[${at}]: the experiment's project has no evaluator with this id.`);
    const { name, kind, threshold } = evaluator;
    if (names.has(name)) throw badInput(`evaluatorIds[${at}]: the metric ${quoted(name)} is named twice.`);
    names.add(name);
    const plugin = plugins.find((candidate) => candidate.kind === kind);
    if (!plugin) throw badInput(`Evaluator ${quoted(name)} needs the plugin ${quoted(kind)}, which is not loaded.`);
    const code = { pluginVersion: plugin.version, sourceHash: plugin.sourceHash };
    return { evaluatorId: id, name, kind, threshold, config: evaluator.config as JsonObject, ...code };
  });
}

/** Adds a run for each evaluator and queues the work, in one transaction. Earlier runs stay as they are. */
export async function startScoring(
  { db, plugins }: Services,
  experimentId: number,
  evaluatorIds: number[],
): Promise<Scoring> {
  const catalog = await plugins.catalog();
  return db.$transaction(async (tx) => {
    const experiment = await lockExperiment(tx, experimentId);
    if (experiment.outputCount === 0)
      throw conflict(`Experiment ${quoted(experiment.name)} has no outputs to score yet.`);
    const planned = await planRuns(tx, experiment, evaluatorIds, catalog.plugins);
    const owner = { projectId: experiment.projectId, experimentId };
    const total = experiment.itemCount * experiment.trials;
    if (total * planned.length > MAX_INT) throw limitExceeded(`One scoring makes at most ${MAX_INT} results.`);
    const scoring = await tx.scoring.create({ data: { ...owner, total: total * planned.length } });
    const runs = await tx.evaluationRun.createManyAndReturn({
      data: planned.map((run) => ({ ...run, ...owner, scoringId: scoring.id, total })),
      select: { id: true },
    });
    await tx.experiment.update({ where: { id: experimentId }, data: { status: 'RUNNING' } });
    await enqueueChunks(
      tx,
      experiment,
      scoring.id,
      runs.map(({ id }) => id),
    );
    return scoring;
  });
}
