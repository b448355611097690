import { piecesOf } from '../../base/lists.ts';
import type { Db, EvaluationRun, Experiment } from '../../db/client.ts';
import { rows, sql } from '../../db/sql.ts';
import { pluginsOf } from '../../evaluation/pin.ts';
import { type Job, jobType, WAITING_SLOTS } from '../../jobs/queue.ts';
import type { PositionAndTrial } from '../experiments/arrivals.ts';
import { activeRunsOf, pinOf } from './runs.ts';

/** The queue does about 200 jobs a second, so a job must carry many outputs; but progress should still move. */
const OUTPUTS_PER_CHUNK = { min: 10, max: 1_000 };
const CHUNKS_WANTED = 10;
/** A built-in evaluator that only computes scores this many in about the time that a job's own statements take. */
const MIN_FOR_BUILT_INS = 250;
/** Enough to fill every slot that waits for a model, however few the outputs. */
const JUDGE_CHUNKS_WANTED = 2 * WAITING_SLOTS;

/** The items with positions in (after, through], to be scored by some runs of one scoring. */
export interface Chunk {
  scoringId: number;
  runIds: number[];
  after: number;
  through: number;
  /** In a scoring that follows the tasks, the outputs in that range that have just arrived. */
  slots?: PositionAndTrial[];
  /** The job's priority. A project's scorings take turns: a new one's first chunk goes before an old one's hundredth. */
  turn: number;
  /** An early stop counts outputs in order and limits how many wait, so these go first come, first served. */
  paced?: boolean;
}

export const scoreChunkJob = jobType<Chunk>('score_chunk');
export const judgeChunkJob = jobType<Chunk>('judge_chunk');

export const runFlag = (runId: number): string => `run ${runId}`;
export const asksModels = ({ uses }: Pick<EvaluationRun, 'uses'>): boolean =>
  uses.includes('judge') || uses.includes('embed');

const isQuick = (run: EvaluationRun): boolean =>
  run.uses.length === 0 && pluginsOf(pinOf(run)).every(({ builtIn }) => builtIn);

export function queueChunks(db: Db, runs: EvaluationRun[], chunks: Chunk[]): Promise<void> {
  const jobs = chunks.map(
    (chunk): Job<Chunk> => ({
      payload: chunk,
      projectId: runs[0]?.projectId,
      priority: chunk.paced ? 0 : chunk.turn,
      flags: chunk.runIds.map(runFlag),
    }),
  );
  return (runs.some(asksModels) ? judgeChunkJob : scoreChunkJob).enqueue(db, jobs);
}

/** The last position of each chunk. */
async function chunkEnds(tx: Db, { id, itemCount, trials }: Experiment, outputs: number): Promise<number[]> {
  const ends = await rows<{ position: number }>(
    tx,
    sql`select position from (
          select position, row_number() over (order by position) as nth from experiment_item where experiment_id = ${id}
        ) numbered where nth % ${Math.ceil(outputs / trials)} = 0 or nth = ${itemCount} order by position`,
  );
  return ends.map(({ position }) => position);
}

/**
 * Runs that only compute share their chunks, so that outputs are read once. One that asks a model has its own, so that
 * it holds up no other, and so has a pairwise one, which fails alone if its baseline is deleted. So has a retry,
 * which leaves out the outputs that it has results for.
 */
function groupsOf(runs: EvaluationRun[], outputs: number): { group: EvaluationRun[]; size: number }[] {
  const isApart = (run: EvaluationRun): boolean => asksModels(run) || run.pairwise || run.retryOfId !== null;
  const groups = [runs.filter((run) => !isApart(run)), ...runs.filter(isApart).map((run) => [run])];
  return groups
    .filter(({ length }) => length > 0)
    .map((group) => {
      const min = group.every(isQuick) ? MIN_FOR_BUILT_INS : OUTPUTS_PER_CHUNK.min;
      const size = group.some(asksModels) ? outputs / JUDGE_CHUNKS_WANTED : Math.max(outputs / CHUNKS_WANTED, min);
      return { group, size: Math.min(size, OUTPUTS_PER_CHUNK.max) };
    });
}

/** Queues some outputs of a scoring that follows the tasks. */
export async function enqueueSlots(db: Db, scoringId: number, given: PositionAndTrial[]): Promise<void> {
  const runs = await activeRunsOf(db, scoringId);
  const paced =
    (await db.earlyStop.count({
      where: { scoringId, status: 'WATCHING', follows: true, experimentId: runs[0]?.experimentId ?? 0 },
    })) > 0;
  const sorted = given.toSorted(([a], [b]) => a - b);
  for (const { group, size } of groupsOf(runs, sorted.length)) {
    const runIds = group.map(({ id }) => id);
    const chunks = piecesOf(sorted, Math.max(Math.ceil(size), 1)).map((slots, turn) => {
      const through = Math.max(...slots.map(([position]) => position));
      return { scoringId, runIds, after: 0, through, slots, turn, paced };
    });
    await queueChunks(db, group, chunks);
  }
}

/** Queues every output of an experiment. */
export async function enqueueChunks(
  tx: Db,
  experiment: Experiment,
  scoringId: number,
  runs: EvaluationRun[],
): Promise<void> {
  for (const { group, size } of groupsOf(runs, experiment.itemCount * experiment.trials)) {
    const ends = await chunkEnds(tx, experiment, size);
    const runIds = group.map(({ id }) => id);
    await queueChunks(
      tx,
      group,
      ends.map((through, turn) => ({ scoringId, runIds, after: ends[turn - 1] ?? 0, through, turn })),
    );
  }
}
