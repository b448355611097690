// Keeps rollups up to date. Answers are right without this job, only slower.
import type { Database, Db } from '../../../db/client.ts';
import { firstRow, sql } from '../../../db/sql.ts';
import type { Services } from '../../../graphql/context.ts';
import { handle, type JobHandlers, jobType } from '../../../jobs/queue.ts';
import { fillModelUsage } from '../released-traces.ts';
import { BLOCK_LIMITS, rebuildBlocks } from './build.ts';
import { dueQuarters, mergeMarks, projectsWithDueMarks, takeMarks } from './marks.ts';
import { tracesIn } from './ranges.ts';

const EVERY_MS = 10_000;
/** Few enough that one transaction is short, since the embedded database does nothing else meanwhile. */
const QUARTERS_AT_ONCE = 16;

const rollUpJob = jobType<{ projectId: number }>('roll_up', ({ projectId }) => `roll up ${projectId}`);

const enqueue = (db: Db, projectIds: number[]): Promise<void> =>
  rollUpJob.enqueue(
    db,
    projectIds.map((projectId) => ({ payload: { projectId }, projectId, key: `roll up ${projectId}` })),
  );

/** A job can run twice at once. The project's row is taken first, as deleting the project does. */
function whileLocked(db: Database, projectId: number, work: (tx: Db) => Promise<void>): Promise<void> {
  return db.$transaction(async (tx) => {
    const locked = await firstRow(
      tx,
      sql`insert into rollup_lock select id from project where id = ${projectId} for key share
          on conflict (project_id) do update set project_id = excluded.project_id returning project_id`,
    );
    if (locked) await work(tx);
    else await tx.staleMark.deleteMany({ where: { projectId } });
  });
}

/** Does some of a project's stale quarters, and says whether there may be more. */
export async function rollUp(db: Database, projectId: number, limits = BLOCK_LIMITS): Promise<boolean> {
  await whileLocked(db, projectId, (tx) => mergeMarks(tx, projectId));
  const quarters = await dueQuarters(db, projectId, QUARTERS_AT_ONCE);
  if (quarters.length === 0) return false;
  if (await fillModelUsage(db, projectId, tracesIn(quarters, sql`project_id = ${projectId} and model_usage is null`)))
    return true;
  await whileLocked(db, projectId, async (tx) => {
    await takeMarks(tx, projectId, quarters);
    await rebuildBlocks(tx, projectId, quarters, limits);
  });
  return quarters.length === QUARTERS_AT_ONCE;
}

export function rollupJobs({ db, ownWork }: Services): JobHandlers {
  let nextAt = Date.now() + EVERY_MS;
  return {
    handlers: handle(rollUpJob, async ({ projectId }) => {
      if (await rollUp(db, projectId)) await enqueue(db, [projectId]);
    }),
    async sweep() {
      // A command's own server would keep the command waiting.
      if (ownWork || Date.now() < nextAt) return;
      nextAt = Date.now() + EVERY_MS;
      await enqueue(db, await projectsWithDueMarks(db));
    },
  };
}
