import { conflict, limitExceeded, Problems } from '../../base/errors.ts';
import { canonicalJson, checkObject, type Json, type JsonObject } from '../../base/json.ts';
import { listed, quoted } from '../../base/words.ts';
import type { Database, Db, Experiment } from '../../db/client.ts';
import { recordSet } from '../../db/sql.ts';
import { originOfVersion } from '../../evaluation/figure-origin.ts';
import type { MetricSource } from '../../plugin-host/types.ts';
import { lockExperiment } from './experiments.ts';

export const MAX_LOGGED_METRICS = 1_000;
const METRIC_NAME = /^[\p{L}\p{N}_.\-/@ ]{1,200}$/u;

/** Adds or replaces parameters by key. Once they are locked, only the same values again are accepted. */
export function logParameters(db: Database, id: number, given: Json | undefined): Promise<Experiment> {
  const parameters = checkObject(given, 'parameters') ?? {};
  return db.$transaction(async (tx) => {
    const experiment = await lockExperiment(tx, id);
    const old = new Map(Object.entries(experiment.parameters as JsonObject));
    const changed = Object.keys(parameters).filter(
      (key) => !old.has(key) || canonicalJson(old.get(key)) !== canonicalJson(parameters[key]),
    );
    if (changed.length === 0) return experiment;
    const scored = (await tx.evaluationRun.count({ where: { experimentId: id } })) > 0;
    if (scored || experiment.appConfigId !== null) {
      const cause = scored ? 'it has been scored' : 'it was made from an app config';
      const keys = listed(changed.slice(0, 10).map((key) => quoted(key)));
      throw conflict(
        `The parameters of ${quoted(experiment.name)} are locked because ${cause}, so ${keys} cannot be set. Make a new experiment.`,
      );
    }
    return tx.experiment.update({ where: { id }, data: { parameters: { ...Object.fromEntries(old), ...parameters } } });
  });
}

/** A run evaluator may give fewer figures than before, and a gate must not read the rest. */
async function deleteFiguresOf(tx: Db, experimentId: number, evaluator: string): Promise<void> {
  const earlier = (await tx.experimentMetric.findMany({ where: { experimentId } })).filter(
    ({ computedBy, version }) => (computedBy ?? originOfVersion(version)?.name) === evaluator,
  );
  await tx.experimentMetric.deleteMany({ where: { experimentId, name: { in: earlier.map(({ name }) => name) } } });
}

/** A value replaces any earlier one of the same name. Call it in a transaction. */
export async function logMetrics(
  tx: Db,
  id: number,
  metrics: { name: string; value: number }[],
  {
    computedBy,
    sources,
    version,
  }: { computedBy?: string; sources?: MetricSource[] | null; version?: string | null } = {},
): Promise<Experiment> {
  const problems = new Problems();
  for (const [at, { name }] of metrics.entries()) {
    if (METRIC_NAME.test(name)) continue;
    problems.add(
      `metrics[${at}]`,
      `${quoted(name)} will not do as a name. Use up to 200 letters, digits, spaces and _ . - / @`,
    );
  }
  for (const [at, { scored, unscored }] of (sources ?? []).entries()) {
    if (scored < 0 || unscored < 0) problems.add(`sources[${at}]`, 'scored and unscored cannot be negative.');
  }
  problems.throwIfAny();
  const experiment = await lockExperiment(tx, id);
  const evaluator = computedBy ?? originOfVersion(version)?.name;
  if (evaluator !== undefined) await deleteFiguresOf(tx, id, evaluator);
  const latest = [...new Map(metrics.map(({ name, value }) => [name, { name, value }])).values()];
  await tx.$executeRaw`
    insert into experiment_metric (experiment_id, computed_by, sources, version, name, value)
    select ${id}, ${computedBy ?? null}::text, ${sources ? JSON.stringify(sources) : null}::text::jsonb, ${version ?? null}::text, name, value
    from ${recordSet(latest, 'm', 'name text, value float8')}
    on conflict (experiment_id, name) do update
    set value = excluded.value, computed_by = excluded.computed_by, sources = excluded.sources, version = excluded.version`;
  if ((await tx.experimentMetric.count({ where: { experimentId: id } })) > MAX_LOGGED_METRICS) {
    throw limitExceeded(`An experiment holds at most ${MAX_LOGGED_METRICS} logged metrics.`);
  }
  return experiment;
}
