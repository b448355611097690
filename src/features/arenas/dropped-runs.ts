// A dropped model's experiment is one that stopped early, so its other cases score no zeros and it is no baseline.
import type { Arena, Db, EvaluationRun, Experiment } from '../../db/client.ts';
import { firstRow, sql } from '../../db/sql.ts';
import { lockExperiment } from '../experiments/experiments.ts';
import { cutShort } from '../stopping/stop.ts';
import { runOrderOf } from './case-order.ts';
import { accuracyRunOf, type Measures } from './measures.ts';

async function markStopped(tx: Db, arena: Arena, experiment: Experiment, run: EvaluationRun, counted: number) {
  const { id: experimentId } = experiment;
  const now = new Date();
  const stop = await tx.earlyStop.create({
    data: {
      ...(await runOrderOf(tx, arena)),
      ...{ experimentId, runIds: [run.id], seed: arena.shuffleSeed ?? 0, counted },
      ...{ status: 'STOPPED', policy: '', follows: true, notes: [], createdAt: now, closedAt: now },
    },
  });
  await tx.experiment.update({ where: { id: experimentId }, data: { earlyStopId: stop.id } });
  await cutShort(tx, stop, experiment, run);
}

/** A client goes on filling the run that it has. The server starts a new one, which takes the place of the old. */
async function reopenRun(tx: Db, { id, experimentId, total, notRun }: EvaluationRun): Promise<void> {
  await tx.evaluationRun.update({ where: { id }, data: { earlyStopId: null, total: total + notRun, notRun: 0 } });
  await tx.experiment.update({ where: { id: experimentId }, data: { earlyStopId: null } });
}

/** Marks the models that are dropped in `measures`, and unmarks the others. Call it under the arena's lock. */
export async function markDroppedRuns(tx: Db, arena: Arena, measures?: Measures): Promise<void> {
  if (arena.shuffleSeed === null) return;
  const entries = await tx.arenaEntry.findMany({ where: { arenaId: arena.id }, orderBy: { experimentId: 'asc' } });
  for (const { key, experimentId } of entries) {
    const experiment = await lockExperiment(tx, experimentId);
    const run = await firstRow<EvaluationRun>(
      tx,
      sql`select * from evaluation_run where id = ${accuracyRunOf(experimentId)} and status = 'COMPLETED'`,
    );
    const drop = measures?.entries.find((entry) => entry.key === key)?.drop;
    if (drop && run?.earlyStopId === null) await markStopped(tx, arena, experiment, run, drop.afterCases);
    if (!drop && run?.source === 'CLIENT' && run.earlyStopId !== null) await reopenRun(tx, run);
  }
}
