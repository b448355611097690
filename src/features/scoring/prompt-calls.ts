// A prompt run's failed and missing calls say nothing about its prompt, so no other scoring may give them 0.
import { conflict } from '../../base/errors.ts';
import { counted, quoted } from '../../base/words.ts';
import type { Db, Experiment } from '../../db/client.ts';
import { firstRow, sql } from '../../db/sql.ts';

/** How many calls `resumePrompt` has left to make. It is 0 for any other experiment, and once the run has completed. */
export async function countCallsLeft(db: Db, experimentId: number): Promise<number> {
  const run = await firstRow<{ calls: number }>(
    db,
    sql`select item_count * trials - output_count + failed_output_count as calls
        from prompt_run join experiment on experiment.id = prompt_run.experiment_id
        where experiment.id = ${experimentId}
          and not exists (select from scoring where id = prompt_run.scoring_id and status = 'COMPLETED')`,
  );
  return run?.calls ?? 0;
}

export async function checkCallsMade(db: Db, { id, name }: Experiment): Promise<void> {
  const calls = await countCallsLeft(db, id);
  if (calls === 0) return;
  throw conflict(
    `${quoted(name)} is an unfinished prompt run, with no answer for ${counted(calls, 'call')}. Resume it first, in the playground or with "evalgraph prompt resume".`,
  );
}
