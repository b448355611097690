import type { Db, Experiment } from '../../db/client.ts';
import { rows, sql } from '../../db/sql.ts';
import { type Job, jobType } from '../../jobs/queue.ts';

/** The queue does about 200 jobs a second, so a job must carry many outputs; but progress should still move. */
const OUTPUTS_PER_CHUNK = { min: 10, max: 1_000 };
const CHUNKS_WANTED = 10;

/** The items with positions in (after, through], to be scored by some runs of one scoring. */
export interface Chunk {
  scoringId: number;
  runIds: number[];
  after: number;
  through: number;
  /** Scorings take turns: a new one's first chunk goes before an old one's hundredth. */
  turn: number;
}

export const scoreChunkJob = jobType<Chunk>('score_chunk');

export const runFlag = (runId: number): string => `run ${runId}`;

export const chunkJob = (chunk: Chunk): Job<Chunk> => ({
  payload: chunk,
  priority: chunk.turn,
  flags: chunk.runIds.map(runFlag),
});

export async function enqueueChunks(
  tx: Db,
  experiment: Experiment,
  scoringId: number,
  runIds: number[],
): Promise<void> {
  const { id, itemCount, trials } = experiment;
  const outputs = Math.min(
    Math.max((itemCount * trials) / CHUNKS_WANTED, OUTPUTS_PER_CHUNK.min),
    OUTPUTS_PER_CHUNK.max,
  );
  const ends = await rows<{ position: number }>(
    tx,
    sql`select position from (
          select position, row_number() over (order by position) as nth from experiment_item where experiment_id = ${id}
        ) numbered where nth % ${Math.ceil(outputs / trials)} = 0 or nth = ${itemCount} order by position`,
  );
  const jobs = ends.map(({ position }, turn) =>
    chunkJob({ scoringId, runIds, after: ends[turn - 1]?.position ?? 0, through: position, turn }),
  );
  await scoreChunkJob.enqueue(tx, jobs);
}
