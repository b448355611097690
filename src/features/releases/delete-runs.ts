// Deleting runs belongs with releases, because a recorded decision keeps the runs that it rests on.

import { conflict, found, notFound } from '../../base/errors.ts';
import { didYouMean } from '../../base/suggest.ts';
import { counted, quoted } from '../../base/words.ts';
import type { Db, EvaluationRun, Experiment } from '../../db/client.ts';
import { onlyRow, sql } from '../../db/sql.ts';
import type { Caller } from '../../graphql/access.ts';
import { logActivity } from '../../graphql/activity.ts';
import { lockExperiment } from '../experiments/experiments.ts';
import { removeRuns } from '../scoring/remove-runs.ts';

/** How many recorded decisions rest on any of these runs of an experiment. */
export async function countDecisionsOn(tx: Db, experimentId: number, runIds: number[]): Promise<number> {
  const { decisions } = await onlyRow<{ decisions: number }>(
    tx,
    sql`select count(*)::int as decisions from release_decision
        where (experiment_id = ${experimentId} or baseline_id = ${experimentId}) and exists (
          select from json_array_elements_text(evidence -> 'runIds') run(id) where run.id::int = any (${runIds}::int[]))`,
  );
  return decisions;
}

/**
 * A decision is recorded under the same lock, on both of its experiments, and only if their runs are still those that
 * it checked. So either it is committed and counted here, or it is refused afterwards.
 */
export async function checkUnused(
  tx: Db,
  experiment: Experiment,
  metric: string,
  runs: EvaluationRun[],
): Promise<void> {
  const subject = `${quoted(metric)} in ${quoted(experiment.name)}`;
  const ids = runs.map(({ id }) => id);
  const decisions = await countDecisionsOn(tx, experiment.id, ids);
  if (decisions > 0) {
    throw conflict(
      `A run of ${subject} is used by ${counted(decisions, 'release decision')}. Have an admin delete those first, or stop gating the metric with regression.exclude.`,
    );
  }
  const ofArena = {
    id: { in: ids },
    experiment: { arenaEntry: { isNot: null } },
    OR: [{ source: 'CLIENT' as const }, { scoring: { sharedAccount: { not: null } } }],
  };
  if ((await tx.evaluationRun.count({ where: ofArena })) > 0)
    throw conflict(`An arena keeps the results of ${subject}. Delete the arena instead.`);
}

/** A run is deleted with its scores, so the activity log keeps what they came to. */
export async function describeRun({ experimentId: id, mean, passRate }: EvaluationRun, tx: Db) {
  const experiment = await tx.experiment.findUnique({ where: { id } });
  return { before: { experiment: experiment?.name, mean, passRate } };
}

export async function deleteRun(tx: Db, id: number): Promise<void> {
  const read = async (): Promise<EvaluationRun> =>
    found(await tx.evaluationRun.findUnique({ where: { id } }), 'evaluation run');
  const experiment = await lockExperiment(tx, (await read()).experimentId);
  // It may have changed or gone while the lock was awaited.
  const run = await read();
  await checkUnused(tx, experiment, run.name, [run]);
  await removeRuns(tx, experiment, [run]);
}

export async function runsOfMetric(tx: Db, experiment: Experiment, metric: string): Promise<EvaluationRun[]> {
  const all = await tx.evaluationRun.findMany({ where: { experimentId: experiment.id }, orderBy: { id: 'asc' } });
  const runs = all.filter(({ name }) => name === metric);
  if (runs.length > 0) return runs;
  const names = all.map(({ name }) => name);
  throw notFound(`${quoted(experiment.name)} has no run of ${quoted(metric)}.${didYouMean(metric, names)}`);
}

/** Deletes every run of one metric, or none. */
export async function deleteMetricRuns(
  tx: Db,
  caller: Caller,
  experimentId: number,
  metric: string,
): Promise<Experiment> {
  const experiment = await lockExperiment(tx, experimentId);
  const runs = await runsOfMetric(tx, experiment, metric);
  await checkUnused(tx, experiment, metric, runs);
  await removeRuns(tx, experiment, runs);
  for (const run of runs) {
    const entry = { projectId: run.projectId, type: 'EvaluationRun', id: run.id, name: metric };
    await logActivity(tx, caller, { ...entry, action: 'DELETED', ...(await describeRun(run, tx)) });
  }
  return tx.experiment.findUniqueOrThrow({ where: { id: experimentId } });
}
