import type { Db } from '../../db/client.ts';
import { recordSet } from '../../db/sql.ts';

/** A server's run has a result for every output, the missing ones too, so any change outdates it. */
export async function outdateServerRuns(tx: Db, experimentId: number): Promise<void> {
  const where = { experimentId, source: 'SERVER', skipReason: null, stale: false } as const;
  await tx.evaluationRun.updateMany({ where, data: { stale: true } });
  await tx.experimentMetric.deleteMany({ where: { experimentId, computedBy: { not: null } } });
}

/** A client's run grows as outputs come, so only a change to an output that it has judged outdates it. */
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
  await tx.$executeRaw`
    with outdated as (
      update evaluation_result set outdated = true where ctid = any (array(
        select (select ctid from evaluation_result where (run_id, position, trial) = (run.id, k.position, k.trial))
        from evaluation_run run, ${slots} where experiment_id = ${experimentId} and source <> 'SERVER'))
      returning run_id)
    update evaluation_run set stale = true where id in (select run_id from outdated)`;
}
