// What a scoring would come to, going by a sample of the outputs. Nothing is stored, and no model is asked.
import { type Db, type Experiment, rolledBack } from '../../db/client.ts';
import type { Services } from '../../graphql/context.ts';
import { findBaseline } from '../experiments/baselines.ts';
import { type FitContext, fitContextOf, fitOf } from '../scoring/evaluator-fit.ts';
import { type PlannedRun, planAgainst, planRun, planRuns } from '../scoring/plan-runs.ts';
import { metricsOfPlanned, type PlannedEvaluator } from './plan-scoring.ts';

export interface MetricPreview {
  name: string;
  sampledOutputs: number;
  /** Null where it cannot be told. */
  outputs: number | null;
  whyNot?: string;
}

interface PreviewInput {
  evaluators: PlannedEvaluator[];
  metricsSetId?: number;
  baselineId?: number;
}

async function planAll(tx: Db, services: Services, experiment: Experiment, input: PreviewInput): Promise<PlannedRun[]> {
  const { evaluators, metricsSetId } = input;
  const usesSet = metricsSetId !== undefined || evaluators.length === 0;
  const except = evaluators.map(({ name }) => name);
  const runs = usesSet ? (await planRuns(tx, services, experiment, { metricsSetId, except })).runs : [];
  for (const metric of await metricsOfPlanned(tx, experiment.projectId, evaluators))
    runs.push(await planRun(tx, services, experiment, metric));
  const baseline = await findBaseline(tx, experiment, input);
  return Promise.all(runs.map((run) => planAgainst(tx, run, experiment, baseline)));
}

async function previewOf(context: FitContext, run: PlannedRun): Promise<MetricPreview> {
  const { name, kind, config, skipReason } = run;
  const preview = { name, sampledOutputs: context.samples.length };
  if (skipReason) return { ...preview, outputs: 0, whyNot: skipReason };
  const plugin = (await context.runtime.plugins.catalog()).plugins.find((loaded) => loaded.kind === kind);
  // People, whole runs and baselines' answers are no part of the sample.
  if (!plugin || kind === 'manual' || run.scope === 'RUN' || run.pairwise || context.samples.length === 0)
    return { ...preview, outputs: null };
  const { outputs, whyNot } = await fitOf(context, plugin, config);
  return { ...preview, outputs, whyNot };
}

export async function previewScoring(
  services: Services,
  experiment: Experiment,
  input: PreviewInput,
): Promise<MetricPreview[]> {
  // The plugins may still be loading, and no lock should be held meanwhile.
  await services.plugins.catalog();
  const runs = await rolledBack(services.db, (tx) => planAll(tx, services, experiment, input));
  const context = await fitContextOf(services, experiment);
  return Promise.all(runs.map((run) => previewOf(context, run)));
}
