// Takes runs out of an experiment, and leaves it as if they had never been scored.
import { conflict } from '../../base/errors.ts';
import { groupBy } from '../../base/lists.ts';
import { quoted } from '../../base/words.ts';
import type { Db, EvaluationRun, Experiment, ExperimentMetric } from '../../db/client.ts';
import type { MetricSource } from '../../plugin-host/types.ts';
import { settleScoring } from './lifecycle.ts';
import { ACTIVE, currentRuns } from './runs.ts';

/** A scoring under way may be writing these runs, or may be about to compute a figure from them. */
export async function checkIdle(tx: Db, { id, name }: Experiment, runs: EvaluationRun[]): Promise<void> {
  const using = [
    { runs: { some: { id: { in: runs.map((run) => run.id) } } } },
    { runEvaluations: { some: { status: { in: ACTIVE } } } },
  ];
  if ((await tx.scoring.count({ where: { experimentId: id, status: { in: ACTIVE }, OR: using } })) > 0)
    throw conflict(`${quoted(name)} is still being scored. Wait for the scoring to end, or cancel it.`);
}

/** Whether a figure was computed after `successor` had taken the place of the metric's earlier runs. */
async function wasComputedAfter(tx: Db, figure: ExperimentMetric, successor: EvaluationRun): Promise<boolean> {
  const { experimentId, computedBy } = figure;
  const scoring = await tx.scoring.findFirst({
    where: {
      experimentId,
      forComparison: false,
      runEvaluations: { some: { name: computedBy as string, status: 'COMPLETED' } },
    },
    orderBy: { id: 'desc' },
  });
  if (!scoring) return false;
  return scoring.id === successor.scoringId || (successor.finishedAt ?? successor.createdAt) < scoring.createdAt;
}

/** Drops the run evaluators' figures that may rest on removed runs, so that no gate reads a figure without its evidence. */
export async function dropFigures(
  tx: Db,
  experimentId: number,
  metric: string,
  removed: EvaluationRun[],
): Promise<void> {
  const readable = removed.filter(({ status, skipReason }) => status === 'COMPLETED' && !skipReason);
  if (readable.length === 0) return;
  const successor = (await currentRuns(tx, experimentId)).find(
    ({ id, name, skipReason }) => name === metric && !skipReason && readable.every((run) => run.id < id),
  );
  for (const figure of await tx.experimentMetric.findMany({ where: { experimentId, computedBy: { not: null } } })) {
    // A figure that does not list its sources may have read any metric.
    const sources = figure.sources as MetricSource[] | null;
    if (sources?.every((source) => source.metric !== metric)) continue;
    if (successor && (await wasComputedAfter(tx, figure, successor))) continue;
    await tx.experimentMetric.deleteMany({ where: { experimentId, name: figure.name } });
  }
}

/** A scoring counts only the runs that it still has, and goes when nothing is left of it. */
async function recountScoring(tx: Db, id: number, removed: EvaluationRun[]): Promise<void> {
  const { _count: left, ...scoring } = await tx.scoring.findUniqueOrThrow({
    where: { id },
    include: { _count: { select: { runs: true, runEvaluations: true } } },
  });
  if (left.runs + left.runEvaluations === 0) {
    await tx.scoring.delete({ where: { id } });
    return;
  }
  await settleScoring(tx, scoring);
  const results = removed.reduce((sum, run) => sum + (run.source === 'SERVER' ? run.total : 0), 0);
  await tx.scoring.update({ where: { id }, data: { total: scoring.total - results, finishedAt: scoring.finishedAt } });
}

async function statusOf(tx: Db, experimentId: number): Promise<Experiment['status']> {
  const own = { experimentId, forComparison: false };
  if ((await tx.scoring.count({ where: { ...own, status: { in: ACTIVE } } })) > 0) return 'RUNNING';
  if ((await tx.evaluationRun.count({ where: own })) === 0) return 'CREATED';
  const last = await tx.scoring.findFirst({ where: own, orderBy: { finishedAt: 'desc' } });
  return last?.status === 'FAILED' || last?.status === 'CANCELLED' ? last.status : 'COMPLETED';
}

/** Call it under the experiment's lock. */
export async function removeRuns(tx: Db, experiment: Experiment, runs: EvaluationRun[]): Promise<void> {
  const { id } = experiment;
  await checkIdle(tx, experiment, runs);
  await tx.evaluationRun.deleteMany({ where: { id: { in: runs.map((run) => run.id) } } });
  for (const [metric, removed] of groupBy(runs, ({ name }) => name)) await dropFigures(tx, id, metric, removed);
  for (const [scoringId, removed] of groupBy(runs, (run) => run.scoringId))
    if (scoringId !== null) await recountScoring(tx, scoringId, removed);
  await tx.experiment.update({ where: { id }, data: { status: await statusOf(tx, id) } });
}
