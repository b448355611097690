import { giveWay } from '../../base/foreground.ts';
import { groupBy } from '../../base/lists.ts';
import { extended } from '../../base/objects.ts';
import type { Database, EvaluationRun, Scoring } from '../../db/client.ts';
import { inSizedBatches } from '../../db/sized-batches.ts';
import { rows, sql } from '../../db/sql.ts';
import { evaluate } from '../../evaluation/evaluate.ts';
import type { Services } from '../../graphql/context.ts';
import { loadBaselineSides } from '../experiments/baselines.ts';
import { tryLockExperiment } from '../experiments/experiments.ts';
import { type Case, readCases } from '../experiments/outputs.ts';
import { storedSubject } from '../experiments/stored-subjects.ts';
import type { ActiveRun } from './active-runs.ts';
import { asksModels, type Chunk, queueChunks } from './chunks.ts';
import { failRuns, markRunning, settleScoring } from './lifecycle.ts';
import { outputsToJudge, type Pace, PartSizes } from './pace.ts';
import { pairKeysOf } from './pairwise-runs.ts';
import { addTallies, insertResults, type NewResult } from './results.ts';
import { ACTIVE, pinOf } from './runs.ts';

interface Work {
  scoring: Scoring;
  active: ActiveRun[];
  pace: Pace;
  signal: AbortSignal;
}

/** Fewer outputs than this hold the thread too briefly for a request to notice. */
const BULK_OUTPUTS = 200;

/** Rolls back results whose run was cancelled, failed or deleted while they were computed. */
class RunEnded extends Error {}

async function store(db: Database, work: Work, results: NewResult[], rest: Chunk | undefined): Promise<void> {
  const { scoring } = work;
  const runs = work.active.map(({ run }) => run);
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

/** A result for each run and case, except where the run was halted. `halts` says why, by the run's id. */
async function evaluateCases({ db, traces }: Services, { scoring, active, signal }: Work, cases: Case[]) {
  const stores = { db, traces, projectId: scoring.projectId };
  const parts = new PartSizes();
  // A pairwise run has its chunks to itself.
  const pairwise = active.find(({ run }) => run.pairwise)?.run;
  const baselines = pairwise ? await loadBaselineSides(db, pairKeysOf(pairwise, cases), { answers: true }) : [];
  const subjects = cases.map((row, at) =>
    extended(parts.watch(storedSubject(stores, row)), { baseline: baselines[at] }),
  );
  const evaluators = active.map(({ evaluator }) => evaluator);
  const paying = active.filter(({ run }) => asksModels(run));
  const byRun = await evaluate(evaluators, subjects, signal).finally(() =>
    Promise.all(paying.map(({ budget }) => budget.store())),
  );
  const results: NewResult[] = [];
  const halts = new Map<number, string>();
  for (const [nth, { run }] of active.entries()) {
    for (const [at, { position, trial }] of cases.entries()) {
      const result = byRun[nth]?.[at];
      if (result?.status === 'HALTED') halts.set(run.id, result.explanation);
      else if (result) results.push({ runId: run.id, position, trial, ...result });
    }
  }
  return { results, halts, parts };
}

/**
 * Scores as much of a chunk as takes about a second, and queues the rest. So a slow plugin still shows
 * progress, can be cancelled, loses little in a crash and lets other scorings take their turn.
 */
export async function scoreChunk(services: Services, chunk: Chunk, work: Work): Promise<void> {
  const { db, metrics } = services;
  const { scoring, pace } = work;
  const runs = work.active.map(({ run }) => run);
  const experiment = await db.experiment.findUnique({ where: { id: scoring.experimentId } });
  if (!experiment) return;
  if (runs.some(({ status }) => status === 'QUEUED')) await markRunning(db, scoring, chunk.runIds);

  const withModel = runs.find(asksModels);
  const outputs = withModel ? outputsToJudge(services, pinOf(withModel)) : await pace.outputsFor(services, runs);
  const items = Math.ceil(outputs / experiment.trials);
  const positions = chunk.slots?.map(([position]) => position);
  const batches = inSizedBatches<Case>(db, items, (from, _, size) =>
    readCases(from, experiment, { ...chunk, items: size, positions }),
  );
  if (outputs >= BULK_OUTPUTS) await giveWay();
  const { done, value: read } = await batches.next();
  const last = done ? undefined : read.at(-1);
  if (done || !last) return;
  const slots = chunk.slots && new Set(chunk.slots.map(String));
  const due = slots ? read.filter(({ position, trial }) => slots.has(`${position},${trial}`)) : read;
  const retry = runs.find(({ retryOfId }) => retryOfId !== null);
  const unscored = retry ? await withoutResults(db, retry, due) : due;
  const isBulk = unscored.length >= BULK_OUTPUTS;
  if (isBulk) await giveWay();
  const { results, halts, parts } = await evaluateCases(services, work, unscored);
  if (isBulk) await giveWay();
  pace.record(runs, results, parts.outputsThatFit);
  const more = halts.size < runs.length && last.position < chunk.through;
  await store(db, work, results, more ? { ...chunk, after: last.position, turn: chunk.turn + 1 } : undefined);
  for (const [status, { length }] of groupBy(results, ({ status }) => status)) metrics.results.inc({ status }, length);
  for (const [runId, reason] of halts) await failRuns(db, scoring, [runId], reason);
}
