import type { Db, Experiment } from '../../db/client.ts';
import { jobType } from '../../jobs/queue.ts';
import { requestLook } from './stopped.ts';

export type PositionAndTrial = [position: number, trial: number];

export const outputsArrivedJob = jobType<{ scoringId: number; slots: PositionAndTrial[] }>('outputs_arrived');

/** Hands outputs that have just succeeded to the scorings that follow their experiment. Call it under its lock. */
export async function announceOutputs(tx: Db, experiment: Experiment, slots: PositionAndTrial[]): Promise<void> {
  const following = await tx.scoring.updateManyAndReturn({
    where: { experimentId: experiment.id, lastOutputAt: { not: null } },
    data: { lastOutputAt: new Date() },
    select: { id: true, projectId: true },
  });
  const jobs = following.map(({ id, projectId }) => ({ payload: { scoringId: id, slots }, projectId }));
  if (slots.length > 0) await outputsArrivedJob.enqueue(tx, jobs);
  // A failed output is not scored yet, but counts towards stopping early.
  await requestLook(tx, experiment);
}
