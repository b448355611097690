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

/** A program's run counts as completed from its first batch, so it takes the place of one only once it is full. */
const stopOfRuns = (experimentId: number | Sql): Sql => sql`(
  select max(run.early_stop_id) from evaluation_run run
  where run.experiment_id = ${experimentId} and run.early_stop_id is not null and not run.for_comparison
    and not exists (
      select from evaluation_run later
      where (later.experiment_id, later.name) = (run.experiment_id, run.name) and later.id > run.id
        and later.status = 'COMPLETED' and later.skip_reason is null and not later.for_comparison
        and later.scored + later.skipped + later.errors >= later.total))`;

/** Deleting the runs does not run the tasks that a stop left out. */
const stopOfTasksLeft = (experimentId: number | Sql): Sql => sql`(
  select stop.id from experiment stopped join early_stop stop on stop.id = stopped.early_stop_id
  where stopped.id = ${experimentId} and stop.status = 'STOPPED' and stop.follows and stop.closed_at is not null
    and stopped.output_count < stopped.item_count * stopped.trials
    and not exists (
      select from evaluation_run whole
      where whole.experiment_id = stopped.id and whole.source = 'SERVER' and whole.status = 'COMPLETED'
        and whole.early_stop_id is null and whole.skip_reason is null and not whole.for_comparison))`;

/** The id of the early stop that the experiment has not been finished since, or null. */
export const stopInForce = (experimentId: number | Sql): Sql =>
  sql`coalesce(${stopOfRuns(experimentId)}, ${stopOfTasksLeft(experimentId)})`;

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

/** The warnings of an export, which would otherwise look like that of a whole experiment. */
export function partialFile(experiment: Experiment, stop: EarlyStop | undefined): string[] {
  if (!stop) return [];
  const cause = `${experiment.name} is unfinished: it ${stoppedAfter(stop, experiment)}`;
  return [`This file is partial. ${cause}. ${howToFinish(experiment, stop)}`];
}
