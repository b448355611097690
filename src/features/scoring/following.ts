// Scorings that follow an experiment's tasks. Each output is scored when it arrives. A failed or missing one gets its 0
// only when the scoring is finished, because until then its task may still be tried again.
import { found } from '../../base/errors.ts';
import type { Database, Db, Scoring } from '../../db/client.ts';
import { rows, sql } from '../../db/sql.ts';
import { zeroFor } from '../../evaluation/evaluate.ts';
import { failureOf } from '../../evaluation/sample.ts';
import type { PositionAndTrial } from '../experiments/arrivals.ts';
import { joinSlots } from '../experiments/outputs.ts';
import { enqueueSlots } from './chunks.ts';
import { cancelScoring, changeScoring } from './lifecycle.ts';
import { addTallies, insertResults } from './results.ts';
import { activeRunsOf } from './runs.ts';

const ABANDONED_AFTER_MS = 24 * 3_600_000;

/** Queues the outputs that were there before the scoring began. */
export async function enqueueRecorded(tx: Db, { id, experimentId }: Scoring): Promise<void> {
  const recorded = await rows<{ position: number; trial: number }>(
    tx,
    sql`select position, trial from output where experiment_id = ${experimentId} and not failed`,
  );
  const slots = recorded.map(({ position, trial }): PositionAndTrial => [position, trial]);
  await enqueueSlots(tx, id, slots);
}

/** Says that no more outputs will come. The scoring completes once those that came are scored. Safe to repeat. */
export async function finishScoring(db: Database, id: number): Promise<Scoring> {
  const scoring = found(await db.scoring.findUnique({ where: { id } }), 'scoring');
  const { experimentId } = scoring;
  const finished = await changeScoring(db, scoring, async (tx) => {
    const where = { id, lastOutputAt: { not: null } };
    if ((await tx.scoring.updateMany({ where, data: { lastOutputAt: null } })).count === 0) return;
    // Trials that were added meanwhile have made the run stale, and are no part of its total.
    for (const { id: runId, total } of await activeRunsOf(tx, id)) {
      const trials = sql`(select ${total} / item_count from experiment where id = ${experimentId})`;
      const lacking = await rows<{ position: number; trial: number; failed: boolean | null; error: string | null }>(
        tx,
        sql`select covered.position, trial.trial, o.failed, o.error from experiment_item covered ${joinSlots(trials)}
            where covered.experiment_id = ${experimentId} and o.failed is not false`,
      );
      const zeros = lacking.map(({ position, trial, failed, error }) => {
        const failure = failureOf(failed === null ? null : { error });
        return { runId, position, trial, ...zeroFor(failure) };
      });
      await addTallies(tx, await insertResults(tx, zeros));
    }
  });
  return found(finished, 'scoring');
}

/** A program that was killed never finishes its scoring, which would otherwise seem to run for ever. */
export async function cancelAbandoned(db: Database): Promise<void> {
  const where = { lastOutputAt: { lt: new Date(Date.now() - ABANDONED_AFTER_MS) } };
  for (const { id } of await db.scoring.findMany({ where, select: { id: true } })) await cancelScoring(db, id);
}
