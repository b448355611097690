// Ends the runs of an experiment whose verdict is settled.
import { found } from '../../base/errors.ts';
import type { Database, Db, EarlyStop, EvaluationRun, Experiment } from '../../db/client.ts';
import { notify } from '../../db/notifications.ts';
import { type Sql, sql } from '../../db/sql.ts';
import { lockExperiment } from '../experiments/experiments.ts';
import type { SettledVerdict } from '../releases/stopped.ts';
import { resultsOfUnanswered } from '../scoring/following.ts';
import { settleScoring } from '../scoring/lifecycle.ts';
import { insertResults } from '../scoring/results.ts';
import { ACTIVE, doneOf, isActive } from '../scoring/runs.ts';
import { NOT_COMPUTED } from '../scoring/start-scoring.ts';
import { countedPositions } from '../scoring/stopped-runs.ts';
import { summarise } from '../scoring/summary.ts';
import { loadFailedOutputs } from './counting.ts';
import { earlyStopTopic, runToEnd } from './pacing.ts';

/**
 * Leaves a run with the results of the items that counted. The others are of the items that happened to finish first,
 * and would bias its mean. A judge's answers to those stay in the cache.
 */
export async function cutShort(tx: Db, stop: EarlyStop, { trials }: Experiment, run: EvaluationRun): Promise<void> {
  const positions = countedPositions(stop);
  const isCounted = new Set(positions);
  const failures = (await loadFailedOutputs(tx, stop)).filter(({ position }) => isCounted.has(position));
  await insertResults(tx, await resultsOfUnanswered(tx, run, failures));
  await tx.$executeRaw`
    delete from evaluation_result where run_id = ${run.id} and position not in (select unnest(${positions}::int[]))`;
  const count = (condition: Sql): Sql => sql`count(*) filter (where ${condition})`;
  await tx.$executeRaw`
    update evaluation_run set (scored, skipped, errors, missing) = (
      select ${count(sql`status = 'SCORED'`)}, ${count(sql`status = 'SKIPPED'`)}, ${count(sql`status = 'ERROR'`)},
             ${count(sql`missing`)}
      from evaluation_result where run_id = ${run.id})
    where id = ${run.id}`;
  const total = positions.length * trials;
  const cut = { earlyStopId: stop.id, total, notRun: run.total - total };
  const summary = await summarise(tx, { ...run, ...cut });
  await tx.evaluationRun.update({
    where: { id: run.id },
    data: { ...cut, ...summary, status: 'COMPLETED', finishedAt: new Date() },
  });
}

/** Estimates from the pace and the prices so far. */
function savingsOf({ createdAt, follows }: EarlyStop, runs: EvaluationRun[]): SettledVerdict['saved'] {
  const sum = (term: (run: EvaluationRun) => number): number => runs.reduce((total, run) => total + term(run), 0);
  const left = (run: EvaluationRun): number => run.total - doneOf(run);
  const timesMore = (run: EvaluationRun): number => left(run) / Math.max(doneOf(run), 1);
  const hasJudge = runs.some(({ modelCalls }) => modelCalls > 0);
  const elapsed = Math.max(Date.now() - createdAt.getTime(), 0) / 1000;
  const isPriced = hasJudge && runs.every((run) => run.unpricedCalls === 0);
  return {
    results: sum(left),
    judgeCostUsd: isPriced ? sum((run) => run.costUsd * timesMore(run)) : null,
    // With no task and no judge, the time so far was mostly start-up, which would not be spent again.
    seconds: follows || hasJudge ? elapsed * Math.max(...runs.map(timesMore)) : null,
  };
}

/** Call it under the experiment's lock. A program's own runs wait for `finishEarlyStop`, since results may be on their way. */
export async function stopNow(
  tx: Db,
  { id, scoringId }: EarlyStop,
  experiment: Experiment,
  runs: EvaluationRun[],
  { counted, ...verdict }: Omit<SettledVerdict, 'saved'> & { counted: number },
): Promise<void> {
  const closedAt = runs.every(({ source }) => source === 'SERVER') ? new Date() : null;
  const saved = savingsOf(await tx.earlyStop.findUniqueOrThrow({ where: { id } }), runs);
  const stop = await tx.earlyStop.update({
    where: { id },
    data: { status: 'STOPPED', counted, notes: [], verdict: { ...verdict, saved } as object, closedAt },
  });
  for (const run of runs.filter(isActive)) await cutShort(tx, stop, experiment, run);
  if (scoringId !== null) {
    const { _sum } = await tx.evaluationRun.aggregate({
      where: { scoringId, source: 'SERVER' },
      _sum: { total: true },
    });
    await tx.scoring.update({ where: { id: scoringId }, data: { lastOutputAt: null, total: _sum.total ?? 0 } });
    await tx.runEvaluatorStep.updateMany({ where: { scoringId, status: { in: ACTIVE } }, data: NOT_COMPUTED });
    await settleScoring(tx, { id: scoringId, experimentId: experiment.id });
  }
  await notify(tx, earlyStopTopic(experiment.id));
}

/** Says that the program has sent all that it will. Safe to repeat. */
export function finishEarlyStop(db: Database, experimentId: number): Promise<Experiment> {
  return db.$transaction(async (tx) => {
    const experiment = await lockExperiment(tx, experimentId);
    const where = { id: experiment.earlyStopId ?? 0 };
    const stop = found(await tx.earlyStop.findUnique({ where }), 'early stop');
    if (stop.status === 'WATCHING') await runToEnd(tx, stop, experiment);
    if (stop.status !== 'STOPPED' || stop.closedAt) return experiment;
    const own = await tx.evaluationRun.findMany({ where: { id: { in: stop.runIds }, source: 'CLIENT' } });
    for (const run of own) if (doneOf(run) < run.total) await cutShort(tx, stop, experiment, run);
    await tx.earlyStop.updateMany({ where, data: { closedAt: new Date() } });
    return experiment;
  });
}
