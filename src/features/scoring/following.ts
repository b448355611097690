// Scorings that follow an experiment's tasks. Each output is scored when it arrives. A failed or missing one gets its 0
// and an abandoned one its ERROR only when the scoring is finished, because until then its task may still be tried again.
import { found } from '../../base/errors.ts';
import type { Database, Db, EvaluationRun, Scoring } from '../../db/client.ts';
import { rows, sql } from '../../db/sql.ts';
import { failureOf } from '../../evaluation/sample.ts';
import { abandonmentOf } from '../../evaluation/simulation.ts';
import type { PositionAndTrial } from '../experiments/arrivals.ts';
import { abandoned, joinSlots, type Slot } from '../experiments/outputs.ts';
import { enqueueSlots } from './chunks.ts';
import { cancelScoring, changeScoring } from './lifecycle.ts';
import { baselineDeleted, resultsOfFailures } from './pairwise-runs.ts';
import { addTallies, insertResults, type NewResult } from './results.ts';
import { activeRunsOf } from './runs.ts';

const ABANDONED_AFTER_MS = 24 * 3_600_000;

/** Queues the outputs that were there before the scoring began. */
export async function enqueueRecorded(tx: Db, { id, experimentId }: Scoring): Promise<void> {
  const recorded = await rows<{ position: number; trial: number }>(
    tx,
    sql`select position, trial from output o where experiment_id = ${experimentId} and not failed and not ${abandoned}`,
  );
  const slots = recorded.map(({ position, trial }): PositionAndTrial => [position, trial]);
  await enqueueSlots(tx, id, slots);
}

/** A slot whose output failed, is missing or was abandoned. */
export type Unanswered = Pick<Slot, 'position' | 'trial' | 'failed' | 'error' | 'simulation'>;

export async function resultsOfUnanswered(db: Db, run: EvaluationRun, slots: Unanswered[]): Promise<NewResult[]> {
  const failures = slots
    .filter(({ failed }) => failed !== false)
    .map((slot) => ({ ...slot, failure: failureOf(slot.failed === null ? null : slot) }));
  const errors = slots
    .filter(({ failed }) => failed === false)
    .map(
      ({ position, trial, simulation }): NewResult => ({
        runId: run.id,
        position,
        trial,
        status: 'ERROR',
        explanation: abandonmentOf(simulation?.reason),
      }),
    );
  return [...(await resultsOfFailures(db, run, failures)), ...errors];
}

/** Says that no more outputs will come. The scoring completes once those that came are scored. Safe to repeat. */
export async function finishScoring(db: Database, id: number): Promise<Scoring> {
  const scoring = found(await db.scoring.findUnique({ where: { id } }), 'scoring');
  const { experimentId } = scoring;
  const finished = await changeScoring(db, scoring, async (tx) => {
    const where = { id, lastOutputAt: { not: null } };
    if ((await tx.scoring.updateMany({ where, data: { lastOutputAt: null } })).count === 0) return;
    // Trials that were added meanwhile have made the run stale, and are no part of its total.
    for (const run of await activeRunsOf(tx, id)) {
      if (run.pairwise && run.baselineId === null) {
        const failed = { status: 'FAILED', error: baselineDeleted(run), finishedAt: new Date() } as const;
        await tx.evaluationRun.update({ where: { id: run.id }, data: failed });
        continue;
      }
      const trials = sql`(select ${run.total} / item_count from experiment where id = ${experimentId})`;
      const lacking = await rows<Unanswered>(
        tx,
        sql`select covered.position, trial.trial, o.failed, o.error, o.simulation
            from experiment_item covered ${joinSlots(trials)}
            where covered.experiment_id = ${experimentId} and (o.failed is not false or ${abandoned})`,
      );
      await addTallies(tx, await insertResults(tx, await resultsOfUnanswered(tx, run, lacking)));
    }
  });
  return found(finished, 'scoring');
}

/** A program that was killed never finishes its scoring, which would otherwise seem to run for ever. */
export async function cancelAbandoned(db: Database): Promise<void> {
  const where = { lastOutputAt: { lt: new Date(Date.now() - ABANDONED_AFTER_MS) } };
  for (const { id } of await db.scoring.findMany({ where, select: { id: true } })) await cancelScoring(db, id);
}
