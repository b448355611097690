import type { Db } from '../../db/client.ts';
import { recordSet } from '../../db/sql.ts';

/**
 * A server's run has a result for every output, the missing ones too, so any change outdates it.
 * A run that follows the tasks expects new outputs, and only a change to one that had succeeded outdates it.
 * So does one that stopped its tasks early, since some were still under way.
 */
export async function outdateServerRuns(tx: Db, experimentId: number, { onlyArrivals = false } = {}): Promise<void> {
  const scoring = onlyArrivals ? { lastOutputAt: null } : undefined;
  const where = { experimentId, source: 'SERVER', skipReason: null, stale: false, scoring } as const;
  const ofTasks = onlyArrivals
    ? { OR: [{ earlyStopId: null }, { experiment: { earlyStops: { none: { follows: true } } } }] }
    : {};
  await tx.evaluationRun.updateMany({ where: { ...where, ...ofTasks }, data: { stale: true } });
  // So does the run of a plugin that a caller had.
  const ofPlugins = {
    experimentId,
    source: 'CLIENT',
    sourceHash: { not: null },
    builtIn: false,
    stale: false,
  } as const;
  await tx.evaluationRun.updateMany({ where: { ...ofPlugins, skipReason: null }, data: { stale: true } });
  const byRunEvaluators = [{ computedBy: { not: null } }, { version: { not: null } }];
  await tx.experimentMetric.deleteMany({ where: { experimentId, OR: byRunEvaluators } });
}

/**
 * A client's run grows as outputs come, so only a change to an output that it has scored outdates it.
 * The zero for a failed output came from no evaluator, so it is deleted once the output succeeds.
 */
export async function outdateClientResults(
  tx: Db,
  experimentId: number,
  revised: { position: number; trial: number }[],
): Promise<void> {
  if (revised.length === 0) return;
  const slots = recordSet(
    revised.map(({ position, trial }) => ({ position, trial })),
    'k',
    'position int, trial int',
  );
  // A run that was cut short is outdated by any change to an output that it counted, even to a failed one.
  await tx.$executeRaw`
    update evaluation_run run set stale = true
    where experiment_id = ${experimentId} and early_stop_id is not null and exists (
      select from ${slots}, lateral (
        select from evaluation_result where (run_id, position, trial) = (run.id, k.position, k.trial) limit 1) result)`;
  await tx.$executeRaw`
    with touched as (
      select result.*, (select failed from output where (experiment_id, position, trial) = (run.experiment_id, k.position, k.trial))
      from evaluation_run run, ${slots}, lateral (
        select ctid as address, missing from evaluation_result where (run_id, position, trial) = (run.id, k.position, k.trial) limit 1
      ) result where experiment_id = ${experimentId} and source <> 'SERVER'
    ), outdated as (
      update evaluation_result set outdated = true where ctid = any (array(select address from touched where not missing)) returning run_id
    ), mended as (
      delete from evaluation_result where ctid = any (array(select address from touched where missing and not failed)) returning run_id
    ), changes as (
      select run_id, bool_or(outdates) as outdates, count(*) filter (where not outdates) as zeros
      from (select run_id, true as outdates from outdated union all select run_id, false from mended) change group by run_id
    )
    update evaluation_run set stale = stale or outdates, scored = scored - zeros, missing = missing - zeros
    from changes where id = run_id`;
}

/** A pairwise run rests on its baseline's outputs too. The successor of a client's run inherits none of its results. */
export async function outdateRunsAgainst(tx: Db, baselineId: number): Promise<void> {
  await tx.$executeRaw`
    with runs as (update evaluation_run set stale = true where baseline_id = ${baselineId} returning id, source)
    update evaluation_result set outdated = true
    where run_id = any (array(select id from runs where source <> 'SERVER')) and not outdated`;
}
