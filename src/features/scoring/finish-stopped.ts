// Scores every item on the metrics of a scoring that stopped early.
import type { JsonObject } from '../../base/json.ts';
import type { Db, EvaluationRun, Experiment, Scoring } from '../../db/client.ts';
import type { Services } from '../../graphql/context.ts';
import { lockWithBaseline, type NamedBaseline } from '../experiments/baselines.ts';
import { findStopOfTasks } from '../experiments/stopped.ts';
import { type Metric, planAgainst, planRun } from './plan-runs.ts';
import { currentRuns } from './runs.ts';
import { insertScoring } from './start-scoring.ts';

/** None if tasks were left out, since those must be run first. */
export async function runsCutShort(db: Db, experiment: Experiment): Promise<EvaluationRun[]> {
  if (experiment.earlyStopId === null || (await findStopOfTasks(db, experiment))) return [];
  const runs = await currentRuns(db, experiment.id);
  return runs.filter(({ source, earlyStopId }) => source === 'SERVER' && earlyStopId !== null);
}

/** The runs' metrics, and the run evaluators of their scorings. */
export async function metricsOf(db: Db, runs: EvaluationRun[]): Promise<Metric[]> {
  const steps = await db.runEvaluatorStep.findMany({
    where: { scoringId: { in: runs.flatMap(({ scoringId }) => scoringId ?? []) } },
    orderBy: { scoringId: 'asc' },
  });
  const all = [...runs, ...steps.map((step) => ({ ...step, threshold: null, evaluatorId: null }))];
  const byName = new Map(all.map((metric) => [metric.name, { ...metric, config: metric.config as JsonObject }]));
  return [...byName.values()];
}

/** A pairwise metric keeps its baseline unless another is named. */
export async function scoreAgain(
  services: Services,
  experimentId: number,
  runs: EvaluationRun[],
  options: NamedBaseline & Parameters<typeof insertScoring>[4],
): Promise<Scoring> {
  const isNamed = options.baselineId !== undefined || options.baselineAlias != null;
  const named = isNamed ? options : { baselineId: runs.find(({ pairwise }) => pairwise)?.baselineId ?? undefined };
  // The plugins may still be loading, and no lock should be held meanwhile.
  await services.plugins.catalog();
  return services.db.$transaction(async (tx) => {
    const { experiment, baseline } = await lockWithBaseline(tx, experimentId, named);
    const planned = await Promise.all(
      (await metricsOf(tx, runs)).map(async (metric) =>
        planAgainst(tx, await planRun(tx, services, experiment, metric), experiment, baseline),
      ),
    );
    return insertScoring(tx, services, experiment, planned, options);
  });
}
