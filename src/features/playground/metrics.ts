// What a prompt run is scored with.
import { badInput } from '../../base/errors.ts';
import { quoted } from '../../base/words.ts';
import type { Db, Experiment } from '../../db/client.ts';
import type { Services } from '../../graphql/context.ts';
import { metricsOf } from '../scoring/finish-stopped.ts';
import { type Metric, type PlannedRun, planAgainst, planNamedRun, planRuns } from '../scoring/plan-runs.ts';
import { currentRuns } from '../scoring/runs.ts';
import { metricsOfPlanned, type PlannedEvaluator } from '../workflow/plan-scoring.ts';

export interface MetricChoice {
  evaluators: PlannedEvaluator[];
  metricsSetId?: number;
}

interface PlannedMetrics {
  runs: PlannedRun[];
  metricsSetId?: number;
}

async function planNamed(tx: Db, services: Services, experiment: Experiment, metrics: Metric[]): Promise<PlannedRun[]> {
  const runs: PlannedRun[] = [];
  for (const metric of metrics) {
    if (runs.some(({ name }) => name === metric.name))
      throw badInput(`Two evaluators are named ${quoted(metric.name)}.`);
    runs.push(await planNamedRun(tx, services, experiment, metric));
  }
  return runs;
}

/** Gives pairwise runs their baseline, and refuses metrics that would leave the calls paid for and unscored. */
async function pairAndCheck(tx: Db, planned: PlannedRun[], experiment: Experiment, baseline?: Experiment) {
  const runs = await Promise.all(planned.map((run) => planAgainst(tx, run, experiment, baseline)));
  if (runs.some(({ skipReason, kind, scope }) => !skipReason && kind !== 'manual' && scope !== 'RUN')) return runs;
  const reasons = runs.flatMap(({ name, skipReason }) => (skipReason ? `\n${name}: ${skipReason}` : []));
  throw badInput(`Nothing would score the outputs. Choose an evaluator.${reasons.join('')}`);
}

/** With nothing named, a run is scored as its baseline was, so that the two can be compared; or else by the default set. */
export async function planMetrics(
  tx: Db,
  services: Services,
  experiment: Experiment,
  baseline: Experiment | undefined,
  { evaluators, metricsSetId }: MetricChoice,
): Promise<PlannedMetrics> {
  // A new evaluator is not saved, since a saved one of its name would gain a version.
  const metrics = await metricsOfPlanned(tx, experiment.projectId, evaluators);
  if (baseline && metrics.length === 0 && metricsSetId === undefined) {
    const scored = (await currentRuns(tx, baseline.id)).filter((run) => run.source === 'SERVER' && !run.skipReason);
    metrics.push(...(await metricsOf(tx, scored)));
  }
  const named = await planNamed(tx, services, experiment, metrics);
  const except = named.map(({ name }) => name);
  const usesSet = metricsSetId !== undefined || named.length === 0;
  const { set, runs } = usesSet ? await planRuns(tx, services, experiment, { metricsSetId, except }) : { runs: [] };
  return { metricsSetId: set?.id, runs: await pairAndCheck(tx, [...runs, ...named], experiment, baseline) };
}

/** The metrics of the scoring that was cut short, unless that has been deleted. */
export async function planMetricsAgain(
  tx: Db,
  services: Services,
  experiment: Experiment,
  baseline: Experiment | undefined,
  scoringId: number,
): Promise<PlannedMetrics> {
  const earlier = await tx.scoring.findUnique({
    where: { id: scoringId },
    include: { runs: { where: { source: 'SERVER', skipReason: null }, orderBy: { id: 'asc' } } },
  });
  if (!earlier?.runs.length) return planMetrics(tx, services, experiment, baseline, { evaluators: [] });
  const runs = await planNamed(tx, services, experiment, await metricsOf(tx, earlier.runs));
  return { metricsSetId: earlier.metricsSetId ?? undefined, runs: await pairAndCheck(tx, runs, experiment, baseline) };
}
