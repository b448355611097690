// What a prompt run is scored with.
import { badInput, limitExceeded } from '../../base/errors.ts';
import type { JsonObject } from '../../base/json.ts';
import { checkName } from '../../base/names.ts';
import { quoted } from '../../base/words.ts';
import type { Db, Evaluator, Experiment } from '../../db/client.ts';
import { holdRow } from '../../db/references.ts';
import type { Services } from '../../graphql/context.ts';
import { checkThreshold, MAX_METRICS } from '../evaluators/evaluators.ts';
import { metricsOf } from '../scoring/finish-stopped.ts';
import { type Metric, type PlannedRun, planAgainst, planRun, planRuns } from '../scoring/plan-runs.ts';
import { currentRuns } from '../scoring/runs.ts';
import type { PlannedEvaluator } from '../workflow/plan-scoring.ts';

export interface MetricChoice {
  evaluators: PlannedEvaluator[];
  metricsSetId?: number;
}

interface PlannedMetrics {
  runs: PlannedRun[];
  metricsSetId?: number;
}

/** One that has no id is used as it is and not saved, since a saved one of its name would gain a version. */
async function metricOf(tx: Db, projectId: number, given: PlannedEvaluator): Promise<Metric> {
  const { id, name, kind, config, threshold } = given;
  if (id === undefined)
    return {
      name: checkName(name),
      kind,
      config: config ?? {},
      threshold: checkThreshold(threshold),
      evaluatorId: null,
    };
  const saved = await holdRow<Evaluator>(tx, 'evaluator', id, projectId);
  return { ...saved, config: saved.config as JsonObject, evaluatorId: id };
}

async function planNamed(tx: Db, services: Services, experiment: Experiment, metrics: Metric[]): Promise<PlannedRun[]> {
  const runs: PlannedRun[] = [];
  for (const metric of metrics) {
    if (runs.some(({ name }) => name === metric.name))
      throw badInput(`Two evaluators are named ${quoted(metric.name)}.`);
    const run = await planRun(tx, services, experiment, metric);
    if (run.skipReason) throw badInput(`The evaluator ${quoted(run.name)} cannot run. ${run.skipReason}`);
    runs.push(run);
  }
  return runs;
}

/** Refuses metrics that would leave the calls paid for and unscored. */
async function against(tx: Db, planned: PlannedRun[], experiment: Experiment, baseline?: Experiment) {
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
  if (evaluators.length > MAX_METRICS) throw limitExceeded(`One scoring takes at most ${MAX_METRICS} evaluators.`);
  const metrics = await Promise.all(evaluators.map((given) => metricOf(tx, experiment.projectId, given)));
  if (baseline && metrics.length === 0 && metricsSetId === undefined) {
    const scored = (await currentRuns(tx, baseline.id)).filter((run) => run.source === 'SERVER' && !run.skipReason);
    metrics.push(...(await metricsOf(tx, scored)));
  }
  const named = await planNamed(tx, services, experiment, metrics);
  const except = named.map(({ name }) => name);
  const usesSet = metricsSetId !== undefined || named.length === 0;
  const { set, runs } = usesSet ? await planRuns(tx, services, experiment, { metricsSetId, except }) : { runs: [] };
  return { metricsSetId: set?.id, runs: await against(tx, [...runs, ...named], experiment, baseline) };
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
  return { metricsSetId: earlier.metricsSetId ?? undefined, runs: await against(tx, runs, experiment, baseline) };
}
