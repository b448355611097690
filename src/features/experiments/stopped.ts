// What the features before `stopping` must know of experiments that stop early.
import { quoted } from '../../base/words.ts';
import type { Db, EarlyStop, Experiment } from '../../db/client.ts';
import { firstRow, type Sql, sql } from '../../db/sql.ts';
import { jobType } from '../../jobs/queue.ts';

export const lookJob = jobType<{ earlyStopId: number }>('look_early');

/** Has the results so far looked at, if they may stop the experiment. Call it under the experiment's lock. */
export async function requestLook(tx: Db, owner: { projectId: number; earlyStopId: number | null }): Promise<void> {
  const { projectId, earlyStopId } = owner;
  if (earlyStopId === null || (await tx.earlyStop.count({ where: { id: earlyStopId, status: 'WATCHING' } })) === 0)
    return;
  await lookJob.enqueue(tx, [{ payload: { earlyStopId }, projectId, key: `early stop ${earlyStopId}` }]);
}

/** The id of the early stop that cut short a run which is still the experiment's current one, or null. */
export const stopInForce = (experimentId: number | Sql): Sql => sql`(
  select max(run.early_stop_id) from evaluation_run run
  where run.experiment_id = ${experimentId} and run.early_stop_id is not null and not run.for_comparison
    and not exists (
      select from evaluation_run later
      where (later.experiment_id, later.name) = (run.experiment_id, run.name) and later.id > run.id
        and later.status = 'COMPLETED' and later.skip_reason is null and not later.for_comparison))`;

export async function findStopInForce(db: Db, { id, earlyStopId }: Experiment): Promise<EarlyStop | undefined> {
  if (earlyStopId === null) return undefined;
  return firstRow<EarlyStop>(db, sql`select * from early_stop where id = ${stopInForce(id)}`);
}

const lacksOutputs = ({ outputCount, itemCount, trials }: Experiment): boolean => outputCount < itemCount * trials;

/** The early stop because of which some tasks were never run, if any. Their outputs must not score 0. */
export async function findStopOfTasks(db: Db, experiment: Experiment): Promise<EarlyStop | undefined> {
  const stop = lacksOutputs(experiment) ? await findStopInForce(db, experiment) : undefined;
  return stop?.follows ? stop : undefined;
}

/** An arena drops a model by its own ranking, so that stop has no policy and no verdict. */
export const isArenaDrop = ({ policy }: Pick<EarlyStop, 'policy'>): boolean => policy === '';

export function howToFinish(experiment: Experiment, stop: Pick<EarlyStop, 'follows' | 'policy'>): string {
  const start = `To finish ${quoted(experiment.name)},`;
  if (isArenaDrop(stop)) return `${start} resume its arena without stopping early.`;
  return stop.follows && lacksOutputs(experiment)
    ? `${start} run it again with resume and without stopping early.`
    : `${start} score it again without stopping early.`;
}

export const stoppedAfter = ({ counted }: Pick<EarlyStop, 'counted'>, { itemCount }: Experiment): string =>
  `stopped early, after ${counted.toLocaleString('en-US')} of ${itemCount.toLocaleString('en-US')} items`;
