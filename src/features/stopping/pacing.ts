// Keeps tasks and judges from running far ahead of the results, since what they do past the stop is paid for in vain.
import type { Db, EarlyStop, Experiment } from '../../db/client.ts';
import { notify } from '../../db/notifications.ts';
import { enqueueSlots } from '../scoring/chunks.ts';
import { slotsOf } from '../scoring/stopped-runs.ts';

const LEAD = { outputs: 32, share: 0.25 };

export const earlyStopTopic = (experimentId: number): string => `early stop ${experimentId}`;

/** Queues the stored outputs that the allowance newly covers. Where there are tasks, the client keeps to it instead. */
async function raiseAllowance(tx: Db, stop: EarlyStop, { trials }: Experiment, items: number): Promise<void> {
  const due = stop.positions.slice(Math.ceil(stop.allowance / trials), items);
  if (due.length > 0) {
    if (!stop.follows && stop.scoringId !== null) await enqueueSlots(tx, stop.scoringId, slotsOf(due, trials));
    const allowance = Math.min(items, stop.positions.length) * trials;
    await tx.earlyStop.updateMany({ where: { id: stop.id }, data: { allowance } });
  }
  await notify(tx, earlyStopTopic(stop.experimentId));
}

/** Allows somewhat more than the `done` outputs. Call it under the experiment's lock, with `stop` as it is there. */
export function allowMore(tx: Db, stop: EarlyStop, experiment: Experiment, done: number): Promise<void> {
  const outputs = done + Math.max(LEAD.outputs, LEAD.share * done);
  return raiseAllowance(tx, stop, experiment, Math.ceil(outputs / experiment.trials));
}

/** Gives up stopping, and allows all that is left. Call it under the experiment's lock. */
export async function runToEnd(tx: Db, stop: EarlyStop, experiment: Experiment, notes?: string[]): Promise<void> {
  await tx.earlyStop.updateMany({
    where: { id: stop.id },
    data: { status: 'NOT_STOPPED', notes, closedAt: new Date() },
  });
  await raiseAllowance(tx, stop, experiment, stop.positions.length);
}
