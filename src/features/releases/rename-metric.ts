import { conflict } from '../../base/errors.ts';
import { quoted } from '../../base/words.ts';
import type { Db, Experiment } from '../../db/client.ts';
import type { Caller } from '../../graphql/access.ts';
import { logActivity } from '../../graphql/activity.ts';
import { checkMetricName } from '../evaluators/evaluators.ts';
import { lockExperiment } from '../experiments/experiments.ts';
import { findStopInForce } from '../experiments/stopped.ts';
import { checkIdle, dropFigures } from '../scoring/remove-runs.ts';
import { checkUnused, runsOfMetric } from './delete-runs.ts';

/** Renames every run of one metric in one experiment, or none. */
export async function renameMetric(
  tx: Db,
  caller: Caller,
  experimentId: number,
  input: { name: string; newName: string },
): Promise<Experiment> {
  const { name } = input;
  const newName = checkMetricName(input.newName, 'newName');
  const experiment = await lockExperiment(tx, experimentId);
  const runs = await runsOfMetric(tx, experiment, name);
  if (newName === name) return experiment;
  if ((await tx.evaluationRun.count({ where: { experimentId, name: newName } })) > 0)
    throw conflict(`${quoted(experiment.name)} already has a metric named ${quoted(newName)}.`);
  if (runs.some(({ source }) => source === 'HUMAN'))
    throw conflict(`People's labels are recorded under the name ${quoted(name)}, so it cannot be changed.`);
  await checkUnused(tx, experiment, name, runs);
  await checkIdle(tx, experiment, runs);
  if (await findStopInForce(tx, experiment))
    throw conflict(`${quoted(experiment.name)} stopped early, for a verdict that names its metrics. Finish it first.`);

  await tx.evaluationRun.updateMany({ where: { experimentId, name }, data: { name: newName } });
  // A figure names the metrics that it read, so it could no longer be checked against them.
  await dropFigures(tx, experimentId, name, runs);
  for (const { id, projectId } of runs) {
    const entry = { projectId, type: 'EvaluationRun', id, name: newName };
    await logActivity(tx, caller, { ...entry, action: 'CHANGED', before: { name }, after: { name: newName } });
  }
  return experiment;
}
