import { badInput, conflict, ExpectedError, limitExceeded, orRefusal } from '../../base/errors.ts';
import type { JsonObject } from '../../base/json.ts';
import { quoted } from '../../base/words.ts';
import type { Db, Evaluator, Experiment, MetricsSet } from '../../db/client.ts';
import { holdRow } from '../../db/references.ts';
import { rows, sql } from '../../db/sql.ts';
import { ASSERTIONS, TYPE_PATTERN } from '../../evaluation/assertions.ts';
import type { TypedItem } from '../../evaluation/by-eval-type.ts';
import { pinEvaluator } from '../../evaluation/evaluators.ts';
import { isPairwise } from '../../evaluation/pairwise.ts';
import type { Pin, Runtime } from '../../evaluation/pin.ts';
import { MAX_METRICS } from '../evaluators/evaluators.ts';
import { joinItem } from '../experiments/outputs.ts';
import { ensureDefaultSet } from '../metrics-sets/default-set.ts';
import { entriesOf } from '../metrics-sets/entries.ts';
import { labelOf } from '../metrics-sets/metrics-sets.ts';
import { pairingOf } from './pairwise-runs.ts';

export interface Choice {
  evaluatorIds?: number[];
  metricsSetId?: number;
  /** Entries of the set to leave out, because the caller scores them. */
  except?: string[] | null;
}

export interface Metric {
  name: string;
  kind: string;
  config: JsonObject;
  threshold: number | null;
  evaluatorId: number | null;
}

export type PlannedRun = Metric &
  Partial<Pin> & { scope?: 'ITEM' | 'RUN'; skipReason?: string; sawReasoning?: false; baselineId?: number };

export function checkMetricCount(named: unknown[]): void {
  if (named.length > MAX_METRICS) throw limitExceeded(`One scoring takes at most ${MAX_METRICS} evaluators.`);
}

/** One item for each way in which the experiment's items ask to be scored. */
export const typedItemsOf = (db: Db, { id, datasetId }: Experiment): Promise<TypedItem[]> =>
  rows(
    db,
    sql`select distinct on (eval_type, (metadata -> 'params')::text, assertion_types) eval_type, metadata
        from experiment_item covered ${joinItem(datasetId)}
        cross join lateral (
          select array(select distinct regexp_matches(metadata ->> 'assert', ${TYPE_PATTERN}, 'g')::text order by 1) as assertion_types
        ) asserted
        where experiment_id = ${id}
        order by eval_type, (metadata -> 'params')::text, assertion_types, covered.position`,
  );

async function hasAssertions(db: Db, { id, datasetId }: Experiment): Promise<boolean> {
  const found = await rows(
    db,
    sql`select from experiment_item covered ${joinItem(datasetId)}
        where experiment_id = ${id} and metadata ->> 'assert' ~ ${TYPE_PATTERN} limit 1`,
  );
  return found.length > 0;
}

/** Items with assertions say how to score them, so a scoring that names no metrics checks those too. */
async function ownAssertions(db: Db, experiment: Experiment, entries: Metric[]): Promise<Metric[]> {
  const listed = entries.some(({ name, kind }) => name === ASSERTIONS || kind === ASSERTIONS);
  if (listed || !(await hasAssertions(db, experiment))) return [];
  return [{ name: ASSERTIONS, kind: ASSERTIONS, config: {}, threshold: null, evaluatorId: null }];
}

/** Fixes the code, the full config and the models that a metric will be scored with, or says why it cannot be. */
export async function planRun(db: Db, runtime: Runtime, experiment: Experiment, given: Metric): Promise<PlannedRun> {
  const { name, kind, config, threshold, evaluatorId } = given;
  const metric = { name, kind, config, threshold, evaluatorId };
  const ofProject = { ...runtime, plugins: runtime.plugins.forProject(experiment.projectId) };
  const pin = await orRefusal(() => pinEvaluator(ofProject, kind, config, () => typedItemsOf(db, experiment)));
  if (!(pin instanceof ExpectedError)) return { ...metric, ...pin, sawReasoning: false };
  const { plugins } = await runtime.plugins.catalog();
  const pairwise = plugins.some((plugin) => plugin.kind === kind && isPairwise(plugin));
  return { ...metric, pairwise, skipReason: pin.message };
}

/** Gives a pairwise run its baseline. Having none is no error, since a pipeline's first run has none. */
export async function planAgainst(
  db: Db,
  planned: PlannedRun,
  experiment: Experiment,
  baseline?: Experiment,
): Promise<PlannedRun> {
  if (!planned.pairwise || planned.skipReason) return planned;
  const pairing = await pairingOf(db, experiment, baseline);
  if ('baselineId' in pairing) return { ...planned, ...pairing };
  const { name, kind, config, threshold, evaluatorId, pairwise } = planned;
  return { name, kind, config, threshold, evaluatorId, pairwise, ...pairing };
}

export async function savedMetric(tx: Db, projectId: number, id: number): Promise<Metric> {
  const evaluator = await holdRow<Evaluator>(tx, 'evaluator', id, projectId);
  return { ...evaluator, config: evaluator.config as JsonObject, evaluatorId: id };
}

/** Whoever names an evaluator wants it run, so one that cannot be is an error. */
export async function planNamedRun(
  db: Db,
  runtime: Runtime,
  experiment: Experiment,
  metric: Metric,
): Promise<PlannedRun> {
  const run = await planRun(db, runtime, experiment, metric);
  if (run.skipReason) throw badInput(`The evaluator ${quoted(run.name)} cannot run. ${run.skipReason}`);
  return run;
}

async function planEvaluators(tx: Db, runtime: Runtime, experiment: Experiment, ids: number[]): Promise<PlannedRun[]> {
  checkMetricCount(ids);
  const runs: PlannedRun[] = [];
  for (const [at, id] of ids.entries()) {
    const metric = await savedMetric(tx, experiment.projectId, id);
    if (runs.some(({ name }) => name === metric.name))
      throw badInput(`evaluatorIds[${at}]: the metric ${quoted(metric.name)} is named twice.`);
    runs.push(await planNamedRun(tx, runtime, experiment, metric));
  }
  return runs;
}

/** The runs of a scoring: the set's enabled entries, then the named evaluators, which replace entries of the same name. */
export async function planRuns(
  tx: Db,
  runtime: Runtime,
  experiment: Experiment,
  { evaluatorIds, metricsSetId, except }: Choice,
): Promise<{ set?: MetricsSet; runs: PlannedRun[] }> {
  const { projectId, metricsSetId: pinned } = experiment;
  const named = await planEvaluators(tx, runtime, experiment, evaluatorIds ?? []);
  if (evaluatorIds && metricsSetId === undefined) {
    if (named.length === 0)
      throw badInput('evaluatorIds is empty. Name an evaluator, or leave it out to use a metrics set.');
    return { runs: named };
  }
  const setId = metricsSetId ?? pinned ?? (await ensureDefaultSet(tx, projectId)).id;
  const set = await holdRow<MetricsSet>(tx, 'metrics_set', setId, projectId);
  const listed = await entriesOf(tx, set.id);
  const entries = [
    ...(metricsSetId === undefined && pinned === null ? await ownAssertions(tx, experiment, listed) : []),
    ...listed.filter(
      ({ name, enabled }) => enabled && !except?.includes(name) && !named.some((run) => run.name === name),
    ),
  ];
  const runs = [...(await Promise.all(entries.map((entry) => planRun(tx, runtime, experiment, entry)))), ...named];
  if (runs.length === 0 && !except?.length)
    throw conflict(`The metrics set ${quoted(labelOf(set))} has no enabled entry.`);
  return { set, runs };
}
