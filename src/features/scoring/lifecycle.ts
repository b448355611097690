// How runs, scorings and experiments change status. Every function here works under the experiment's lock.

import { found } from '../../base/errors.ts';
import type { Database, Db, RunEvaluatorStep, Scoring, ScoringStatus } from '../../db/client.ts';
import { notify } from '../../db/notifications.ts';
import { jobType } from '../../jobs/queue.ts';
import { tryLockExperiment } from '../experiments/experiments.ts';
import { requestLook } from '../experiments/stopped.ts';
import { keepUsage } from '../experiments/usage.ts';
import { ACTIVE, doneOf, isActive } from './runs.ts';
import { summarise } from './summary.ts';

export const scoringTopic = (id: number): string => `scoring ${id}`;

export const evaluateRunsJob = jobType<{ scoringId: number }>('evaluate_runs');

type ScoringKey = Pick<Scoring, 'id' | 'experimentId'>;

function overallStatus(statuses: ScoringStatus[]): ScoringStatus {
  if (statuses.length > 0 && statuses.every((status) => status === 'QUEUED')) return 'QUEUED';
  if (statuses.some((status) => ACTIVE.includes(status))) return 'RUNNING';
  return (
    statuses.find((status) => status === 'CANCELLED') ?? statuses.find((status) => status === 'FAILED') ?? 'COMPLETED'
  );
}

/** Run evaluators start once every run is complete, and never see part of a scoring. */
async function advanceRunEvaluators(tx: Db, scoringId: number, runs: ScoringStatus): Promise<RunEvaluatorStep[]> {
  const all = await tx.runEvaluatorStep.findMany({ where: { scoringId }, orderBy: { name: 'asc' } });
  if (ACTIVE.includes(runs) || !all.some(({ status }) => status === 'QUEUED')) return all;
  const status = runs === 'COMPLETED' ? 'RUNNING' : runs;
  if (status === 'RUNNING') {
    const { projectId } = await tx.scoring.findUniqueOrThrow({ where: { id: scoringId } });
    await evaluateRunsJob.enqueue(tx, [{ payload: { scoringId }, projectId }]);
  }
  return tx.runEvaluatorStep.updateManyAndReturn({ where: { scoringId }, data: { status } });
}

/** Summarises the runs that have all their results, and brings the scoring and its experiment in line with its runs. */
export async function settleScoring(tx: Db, { id, experimentId }: ScoringKey): Promise<Scoring> {
  const runs = await tx.evaluationRun.findMany({ where: { scoringId: id }, orderBy: { id: 'asc' } });
  for (const run of runs) {
    if (!isActive(run) || doneOf(run) < run.total) continue;
    run.status = 'COMPLETED';
    const data = { ...(await summarise(tx, run)), status: run.status, finishedAt: new Date() };
    await tx.evaluationRun.update({ where: { id: run.id }, data });
  }
  let ofRuns = overallStatus(runs.map((run) => run.status));
  // A scoring that follows the tasks goes on until it is told that they have ended.
  if (ofRuns === 'COMPLETED' && (await tx.scoring.count({ where: { id, lastOutputAt: { not: null } } })) > 0)
    ofRuns = 'RUNNING';
  const steps = await advanceRunEvaluators(tx, id, ofRuns);
  const parts = [...runs, ...steps];
  const status = overallStatus([ofRuns, ...steps.map((step) => step.status)]);
  const failures = parts.flatMap(({ name, error }) => (error ? [`${name}: ${error}`] : []));
  const scoring = await tx.scoring.update({
    where: { id },
    data: {
      status,
      done: runs.reduce((sum, run) => sum + (run.source === 'SERVER' ? doneOf(run) : 0), 0),
      error: failures.join('\n') || null,
      ...(isActive({ status }) ? { finishedAt: null } : { finishedAt: new Date(), lastOutputAt: null }),
    },
  });
  if (status !== 'QUEUED' && status !== 'RUNNING' && !scoring.forComparison) {
    const others = await tx.scoring.count({ where: { experimentId, status: { in: ACTIVE }, forComparison: false } });
    if (others === 0) await tx.experiment.update({ where: { id: experimentId }, data: { status } });
    await keepUsage(tx, experimentId);
  }
  await requestLook(tx, scoring);
  await notify(tx, scoringTopic(id));
  return scoring;
}

/** Runs `change` on a scoring that is still going, and settles it. One that has ended, or is gone, is left alone. */
export function changeScoring(
  db: Database,
  key: ScoringKey,
  change: (tx: Db) => Promise<unknown>,
): Promise<Scoring | null> {
  return db.$transaction(async (tx) => {
    await tryLockExperiment(tx, key.experimentId);
    const scoring = await tx.scoring.findUnique({ where: { id: key.id } });
    if (!scoring || !isActive(scoring)) return scoring;
    await change(tx);
    return settleScoring(tx, key);
  });
}

export async function markRunning(db: Database, scoring: ScoringKey, runIds: number[]): Promise<void> {
  await changeScoring(db, scoring, async (tx) => {
    const startedAt = new Date();
    await tx.scoring.updateMany({ where: { id: scoring.id, startedAt: null }, data: { startedAt } });
    await tx.evaluationRun.updateMany({
      where: { id: { in: runIds }, status: 'QUEUED' },
      data: { status: 'RUNNING', startedAt },
    });
  });
}

export async function failRuns(db: Database, scoring: ScoringKey, runIds: number[], error: string): Promise<void> {
  const where = { id: { in: runIds }, status: { in: ACTIVE } };
  await changeScoring(db, scoring, (tx) =>
    tx.evaluationRun.updateMany({ where, data: { status: 'FAILED', error, finishedAt: new Date() } }),
  );
}

/** Running jobs notice within a second and stop their samples. Queued jobs find the runs cancelled and do nothing. */
export async function cancelScoring(db: Database, id: number): Promise<Scoring> {
  const scoring = found(await db.scoring.findUnique({ where: { id } }), 'scoring');
  const where = { scoringId: id, status: { in: ACTIVE } };
  const cancelled = await changeScoring(db, scoring, async (tx) => {
    await tx.scoring.update({ where: { id }, data: { lastOutputAt: null } });
    await tx.evaluationRun.updateMany({ where, data: { status: 'CANCELLED', finishedAt: new Date() } });
    await tx.runEvaluatorStep.updateMany({ where, data: { status: 'CANCELLED' } });
  });
  return found(cancelled, 'scoring');
}
