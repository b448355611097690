import type { Database, EvaluationRun, Scoring } from '../../db/client.ts';
import type { Services } from '../../graphql/context.ts';
import { tryLockExperiment } from '../experiments/experiments.ts';
import { readCases } from '../experiments/outputs.ts';
import { type Chunk, chunkJob, scoreChunkJob } from './chunks.ts';
import { evaluateCases } from './evaluate-cases.ts';
import { markRunning, settleScoring } from './lifecycle.ts';
import type { Pace } from './pace.ts';
import { addTallies, insertResults, type NewResult } from './results.ts';
import { ACTIVE } from './runs.ts';

/** Rolls back results whose run was cancelled, failed or deleted while they were computed. */
class RunEnded extends Error {}

async function store(db: Database, scoring: Scoring, results: NewResult[], rest: Chunk | undefined): Promise<void> {
  const runIds = [...new Set(results.map(({ runId }) => runId))];
  let ended: number[] = [];
  try {
    await db.$transaction(async (tx) => {
      // The slow insert comes before the lock, so that chunks overlap.
      const tallies = await insertResults(tx, results);
      await tryLockExperiment(tx, scoring.experimentId);
      const active = await tx.evaluationRun.findMany({
        where: { id: { in: runIds }, status: { in: ACTIVE } },
        select: { id: true },
      });
      ended = runIds.filter((id) => !active.some((run) => run.id === id));
      if (ended.length > 0) throw new RunEnded();
      await addTallies(tx, tallies);
      await settleScoring(tx, scoring);
      if (rest) await scoreChunkJob.enqueue(tx, [chunkJob(rest)]);
    });
  } catch (error) {
    if (!(error instanceof RunEnded)) throw error;
    const wanted = results.filter(({ runId }) => !ended.includes(runId));
    if (wanted.length > 0) await store(db, scoring, wanted, rest);
  }
}

/**
 * Scores as much of a chunk as takes about a second, and queues the rest. So a slow plugin still shows
 * progress, can be cancelled, loses little in a crash and lets other scorings take their turn.
 */
export async function scoreChunk(
  { db, plugins }: Services,
  chunk: Chunk,
  work: { scoring: Scoring; runs: EvaluationRun[]; pace: Pace; signal: AbortSignal },
): Promise<void> {
  const { scoring, runs, pace, signal } = work;
  const experiment = await db.experiment.findUnique({ where: { id: scoring.experimentId } });
  if (!experiment) return;
  if (runs.some(({ status }) => status === 'QUEUED')) await markRunning(db, scoring, chunk.runIds);

  const items = Math.ceil(pace.outputsFor(runs) / experiment.trials);
  const cases = await readCases(db, experiment, { ...chunk, items });
  const last = cases.at(-1);
  if (!last) return;
  const results = await evaluateCases(plugins, runs, cases, signal);
  pace.record(runs, results);
  const rest = last.position < chunk.through ? { ...chunk, after: last.position, turn: chunk.turn + 1 } : undefined;
  await store(db, scoring, results, rest);
}
