// Which metrics a caller scores itself, because it has the plugin and this server lacks it or has other code for it.
import { found } from '../../base/errors.ts';
import type { JsonObject } from '../../base/json.ts';
import type { Database, Db, EvaluationRun, Experiment, ExperimentMetric, MetricsSet } from '../../db/client.ts';
import { holdRow } from '../../db/references.ts';
import { BY_EVAL_TYPE, choiceFor } from '../../evaluation/by-eval-type.ts';
import { originOfVersion } from '../../evaluation/figure-origin.ts';
import { pluginsOf } from '../../evaluation/pin.ts';
import type { Services } from '../../graphql/context.ts';
import { type ComputedFigures, loadComputedFigures, ownEvaluationOf, sourcesOf } from '../comparisons/figures.ts';
import { ensureDefaultSet } from '../metrics-sets/default-set.ts';
import { entriesOf } from '../metrics-sets/entries.ts';
import { typedItemsOf } from '../scoring/plan-runs.ts';
import { currentRuns, isByCallersPlugin, pinOf } from '../scoring/runs.ts';
import type { PlannedEvaluator } from './plan-scoring.ts';

export interface CallersPlugin {
  kind: string;
  sourceHash: string;
}

/** The server keeps a kind whose code it has too, since its keys and its threads are the ones meant for scoring. */
export async function kindsToRunLocally({ plugins }: Services, own: CallersPlugin[]): Promise<string[]> {
  const { plugins: installed } = await plugins.catalog();
  return own
    .filter(
      ({ kind, sourceHash }) => !installed.some((known) => known.kind === kind && known.sourceHash === sourceHash),
    )
    .map(({ kind }) => kind);
}

async function kindsUsedBy(db: Db, experiment: Experiment, { kind, config }: PlannedEvaluator): Promise<string[]> {
  if (kind !== BY_EVAL_TYPE) return [kind];
  return (await typedItemsOf(db, experiment)).flatMap((item) => choiceFor(config ?? {}, item)?.kind ?? []);
}

/** Those of a scoring's metrics that need one of these kinds, the entries of the set that it would use among them. */
export function localMetricsOf(
  db: Database,
  experimentId: number,
  { evaluators, metricsSetId, kinds }: { evaluators: PlannedEvaluator[]; metricsSetId?: number; kinds: string[] },
): Promise<{ local: PlannedEvaluator[]; othersRemain: boolean }> {
  return db.$transaction(async (tx) => {
    const experiment = found(await tx.experiment.findUnique({ where: { id: experimentId } }), 'experiment');
    const { projectId, metricsSetId: pinned } = experiment;
    for (const { id } of evaluators) if (id !== undefined) await holdRow(tx, 'evaluator', id, projectId);
    const metrics = [...evaluators];
    if (metricsSetId !== undefined || evaluators.length === 0) {
      const setId = metricsSetId ?? pinned ?? (await ensureDefaultSet(tx, projectId)).id;
      const set = await holdRow<MetricsSet>(tx, 'metrics_set', setId, projectId);
      for (const { name, kind, config, threshold, enabled } of await entriesOf(tx, set.id))
        if (enabled && !evaluators.some((named) => named.name === name))
          metrics.push({ name, kind, config, threshold });
    }
    const local: PlannedEvaluator[] = [];
    for (const metric of metrics)
      if ((await kindsUsedBy(tx, experiment, metric)).some((kind) => kinds.includes(kind))) local.push(metric);
    return { local, othersRemain: local.length === 0 || local.length < metrics.length };
  });
}

export interface PluginMetric {
  evaluator: PlannedEvaluator;
  /** Its current run, or its figures, were not made by this caller's code. */
  outdated: boolean;
  /** The figures that were computed from it, and that the caller's plugins do not answer for. */
  readBy: string[];
}

/** What made a run or some figures. */
interface Maker {
  evaluator: PlannedEvaluator;
  plugins: CallersPlugin[];
  byCaller: boolean;
}

const makerOfRun = (run: EvaluationRun): Maker => ({
  evaluator: { name: run.name, kind: run.kind, config: run.config as JsonObject, threshold: run.threshold },
  plugins: pluginsOf(pinOf(run)),
  byCaller: isByCallersPlugin(run),
});

function makerOfFigure({ computedBy, version }: ExperimentMetric, computed: ComputedFigures[]): Maker | undefined {
  const byCaller = computedBy === null;
  const origin = byCaller ? originOfVersion(version) : ownEvaluationOf(computed, computedBy);
  if (!origin) return undefined;
  const { name, kind, config } = origin;
  return { evaluator: { name, kind, config: config as JsonObject }, plugins: [origin], byCaller };
}

/** The metrics and run evaluators of a scored experiment that the caller's plugins are to answer for. */
export async function pluginMetricsOf(
  services: Services,
  experimentId: number,
  own: CallersPlugin[],
): Promise<PluginMetric[]> {
  const { db } = services;
  const local = await kindsToRunLocally(services, own);
  const hashOf = new Map(own.map(({ kind, sourceHash }) => [kind, sourceHash]));
  const usesOwn = ({ plugins, byCaller }: Maker): boolean =>
    plugins.some(({ kind }) => (byCaller ? hashOf.has(kind) : local.includes(kind)));
  const hasOtherCode = ({ plugins }: Maker): boolean =>
    plugins.some(({ kind, sourceHash }) => hashOf.has(kind) && hashOf.get(kind) !== sourceHash);

  const computed = await loadComputedFigures(db, services, experimentId, ['COMPLETED']);
  const ofOwnFigures = new Map<string, Maker>();
  const otherFigures: ExperimentMetric[] = [];
  for (const figure of await db.experimentMetric.findMany({ where: { experimentId }, orderBy: { name: 'asc' } })) {
    const maker = makerOfFigure(figure, computed);
    if (maker && usesOwn(maker)) ofOwnFigures.set(maker.evaluator.name, maker);
    else otherFigures.push(figure);
  }
  const ofOwnRuns = (await currentRuns(db, experimentId)).map(makerOfRun).filter(usesOwn);
  return [...ofOwnRuns, ...ofOwnFigures.values()].map((maker) => ({
    evaluator: maker.evaluator,
    // A run that lacked a baseline is the rescoring plan's to mend.
    outdated: !maker.byCaller || hasOtherCode(maker),
    readBy: otherFigures.filter((figure) => sourcesOf(figure)?.includes(maker.evaluator.name)).map(({ name }) => name),
  }));
}
