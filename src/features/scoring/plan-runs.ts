import { badInput, conflict, ExpectedError, limitExceeded } from '../../base/errors.ts';
import type { JsonObject } from '../../base/json.ts';
import { quoted } from '../../base/words.ts';
import type { Db, Evaluator, Experiment, MetricsSet } from '../../db/client.ts';
import { holdRow } from '../../db/references.ts';
import { MAX_METRICS } from '../evaluators/evaluators.ts';
import { type Pin, pinEvaluator, type Runtime } from '../evaluators/pin.ts';
import { ensureDefaultSet } from '../metrics-sets/default-set.ts';
import { entriesOf } from '../metrics-sets/entries.ts';
import { labelOf } from '../metrics-sets/metrics-sets.ts';

export interface Choice {
  evaluatorIds?: number[];
  metricsSetId?: number;
}

export interface Metric {
  name: string;
  kind: string;
  config: JsonObject;
  threshold: number | null;
  evaluatorId: number | null;
}

export type PlannedRun = Metric & Partial<Pin> & { scope?: 'ITEM' | 'RUN'; skipReason?: string };

/** Fixes the code, the full config and the models that a metric will be scored with, or says why it cannot be. */
export async function planRun(
  runtime: Runtime,
  { name, kind, config, threshold, evaluatorId }: Metric,
): Promise<PlannedRun> {
  const metric = { name, kind, config, threshold, evaluatorId };
  try {
    return { ...metric, ...(await pinEvaluator(runtime, kind, config)) };
  } catch (error) {
    if (!(error instanceof ExpectedError)) throw error;
    return { ...metric, skipReason: error.message };
  }
}

/** Whoever names an evaluator wants it run, so one that cannot be is an error. */
async function planEvaluators(tx: Db, runtime: Runtime, projectId: number, ids: number[]): Promise<PlannedRun[]> {
  if (ids.length > MAX_METRICS) throw limitExceeded(`One scoring takes at most ${MAX_METRICS} evaluators.`);
  const runs: PlannedRun[] = [];
  for (const [at, id] of ids.entries()) {
    const evaluator = await holdRow<Evaluator>(tx, 'evaluator', id, projectId);
    const run = await planRun(runtime, { ...evaluator, config: evaluator.config as JsonObject, evaluatorId: id });
    if (runs.some(({ name }) => name === run.name))
      throw badInput(`evaluatorIds[${at}]: the metric ${quoted(run.name)} is named twice.`);
    if (run.skipReason) throw badInput(`The evaluator ${quoted(run.name)} cannot run. ${run.skipReason}`);
    runs.push(run);
  }
  return runs;
}

/** The runs of a scoring: the set's enabled entries, then the named evaluators, which take the place of namesakes. */
export async function planRuns(
  tx: Db,
  runtime: Runtime,
  { projectId, metricsSetId: pinned }: Experiment,
  { evaluatorIds, metricsSetId }: Choice,
): Promise<{ set?: MetricsSet; runs: PlannedRun[] }> {
  const named = await planEvaluators(tx, runtime, projectId, evaluatorIds ?? []);
  if (evaluatorIds && metricsSetId === undefined) {
    if (named.length === 0)
      throw badInput('evaluatorIds is empty. Name an evaluator, or leave it out to use a metrics set.');
    return { runs: named };
  }
  const setId = metricsSetId ?? pinned ?? (await ensureDefaultSet(tx, projectId)).id;
  const set = await holdRow<MetricsSet>(tx, 'metrics_set', setId, projectId);
  const entries = (await entriesOf(tx, set.id)).filter(
    ({ name, enabled }) => enabled && !named.some((run) => run.name === name),
  );
  const runs = [...(await Promise.all(entries.map((entry) => planRun(runtime, entry)))), ...named];
  if (runs.length === 0) throw conflict(`The metrics set ${quoted(labelOf(set))} has no enabled entry.`);
  return { set, runs };
}
