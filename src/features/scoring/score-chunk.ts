import { groupBy } from '../../base/lists.ts';
import type { Database, EvaluationRun, Scoring } from '../../db/client.ts';
import { rows, sql } from '../../db/sql.ts';
import type { Services } from '../../graphql/context.ts';
import { tryLockExperiment } from '../experiments/experiments.ts';
import { type Case, readCases } from '../experiments/outputs.ts';
import { type Chunk, queueChunks } from './chunks.ts';
import { evaluateCases } from './evaluate-cases.ts';
import { failRuns, markRunning, settleScoring } from './lifecycle.ts';
import { outputsToJudge, type Pace } from './pace.ts';
import { addTallies, insertResults, type NewResult } from './results.ts';
import { ACTIVE } from './runs.ts';
import type { Judging } from './sessions.ts';

interface Work {
  scoring: Scoring;
  runs: EvaluationRun[];
  pace: Pace;
  /** For a run that asks a model. */
  judging?: Judging;
  signal: AbortSignal;
}

/** Rolls back results whose run was cancelled, failed or deleted while they were computed. */
class RunEnded extends Error {}

async function store(db: Database, work: Work, results: NewResult[], rest: Chunk | undefined): Promise<void> {
  const { scoring, runs } = work;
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
      if (rest) await queueChunks(tx, runs, [rest]);
    });
  } catch (error) {
    if (!(error instanceof RunEnded)) throw error;
    const wanted = results.filter(({ runId }) => !ended.includes(runId));
    if (wanted.length > 0) await store(db, work, wanted, rest);
  }
}

/** A retry starts with the good results of the run that it retries, and need not compute those again. */
async function withoutResults(db: Database, { id }: EvaluationRun, cases: Case[]): Promise<Case[]> {
  const stored = await rows<{ slot: string }>(
    db,
    sql`select position || ' ' || trial as slot from evaluation_result
        where run_id = ${id} and position between ${cases[0]?.position} and ${cases.at(-1)?.position}`,
  );
  const slots = new Set(stored.map(({ slot }) => slot));
  return cases.filter(({ position, trial }) => !slots.has(`${position} ${trial}`));
}

/**
 * Scores as much of a chunk as takes about a second, and queues the rest. So a slow plugin still shows
 * progress, can be cancelled, loses little in a crash and lets other scorings take their turn.
 */
export async function scoreChunk({ db, plugins, metrics }: Services, chunk: Chunk, work: Work): Promise<void> {
  const { scoring, runs, pace, judging, signal } = work;
  const experiment = await db.experiment.findUnique({ where: { id: scoring.experimentId } });
  if (!experiment) return;
  if (runs.some(({ status }) => status === 'QUEUED')) await markRunning(db, scoring, chunk.runIds);

  const outputs = judging ? outputsToJudge(judging.session.judgeModels) : pace.outputsFor(runs);
  const retry = runs.find(({ retryOfId }) => retryOfId !== null);
  const read = await readCases(db, experiment, { ...chunk, items: Math.ceil(outputs / experiment.trials) });
  const last = read.at(-1);
  if (!last) return;
  const cases = retry ? await withoutResults(db, retry, read) : read;
  const { results, halts } = await evaluateCases(plugins.forProject(scoring.projectId), runs, cases, {
    signal,
    session: judging?.session,
  }).finally(() => judging?.ledger.write());
  pace.record(runs, results);
  const more = halts.size < runs.length && last.position < chunk.through;
  await store(db, work, results, more ? { ...chunk, after: last.position, turn: chunk.turn + 1 } : undefined);
  for (const [status, { length }] of groupBy(results, ({ status }) => status)) metrics.results.inc({ status }, length);
  for (const [runId, reason] of halts) await failRuns(db, scoring, [runId], reason);
}
