// Runs that a program or people fill, instead of a plugin.
import { conflict } from '../../base/errors.ts';
import { canonicalJson, checkObject, type Json } from '../../base/json.ts';
import { quoted } from '../../base/words.ts';
import type { Db, EvaluationRun, Experiment } from '../../db/client.ts';
import { sql } from '../../db/sql.ts';
import { checkMetricName, checkThreshold } from '../evaluators/evaluators.ts';
import { copyResults } from './results.ts';

export interface ClientRunInput {
  name: string;
  source: 'CLIENT' | 'HUMAN';
  version?: string | null;
  config?: Json;
  threshold?: number | null;
  /** Starts over instead of adding to the metric's latest run. */
  newRun?: boolean | null;
  /** Fills a run that is only used to compare the experiment with one that was scored in this way. */
  forComparison?: boolean | null;
}

export async function isServersMetric(tx: Db, { id, projectId }: Experiment, name: string): Promise<boolean> {
  const uses =
    (await tx.evaluator.count({ where: { projectId, name, kind: { not: 'manual' } } })) +
    (await tx.metricsSetEntry.count({
      where: { name, enabled: true, kind: { not: 'manual' }, metricsSet: { experiments: { some: { id } } } },
    })) +
    (await tx.evaluationRun.count({ where: { projectId, name, source: 'SERVER', skipReason: null } }));
  return uses > 0;
}

/** The run that takes a batch of results. Call it under the experiment's lock. */
export async function openClientRun(tx: Db, experiment: Experiment, input: ClientRunInput): Promise<EvaluationRun> {
  const { id: experimentId, projectId } = experiment;
  const name = checkMetricName(input.name);
  const forComparison = Boolean(input.forComparison);
  const known = await tx.evaluationRun.findMany({
    where: { experimentId, name, source: { not: 'SERVER' } },
    orderBy: { id: 'desc' },
  });
  // Pipelines with different versions of an evaluator may each be filling a run for comparison.
  const given = canonicalJson([input.source, input.version, input.config ?? {}, input.threshold]);
  const latest = known.find((run) =>
    forComparison
      ? run.forComparison && canonicalJson([run.source, run.pluginVersion, run.config, run.threshold]) === given
      : !run.forComparison,
  );
  if (known.length === 0 && (await isServersMetric(tx, experiment, name)))
    throw conflict(`${quoted(name)} is the name of a metric that the server scores. Give these results another.`);
  const previous = input.newRun ? null : latest;
  const settings = {
    forComparison,
    source: input.source,
    kind: input.source === 'HUMAN' ? 'manual' : 'client',
    pluginVersion: input.version ?? previous?.pluginVersion ?? null,
    config: checkObject(input.config, 'config') ?? previous?.config ?? {},
    threshold: checkThreshold(input.threshold) ?? previous?.threshold ?? null,
  };
  if (previous && canonicalJson({ ...previous, ...settings }) !== canonicalJson(previous)) {
    throw conflict(
      `The run of ${quoted(name)} began with another source, version, config or threshold. Pass newRun to start over.`,
    );
  }
  if (previous && !previous.stale) return previous;

  const total = experiment.itemCount * experiment.trials;
  const run = await tx.evaluationRun.create({
    data: { projectId, experimentId, name, ...settings, total, status: 'COMPLETED', startedAt: new Date() },
  });
  if (!previous) return run;
  // The stale run stays as a record; its successor inherits what is still true.
  await copyResults(tx, previous.id, run.id, sql`not outdated`);
  return tx.evaluationRun.findUniqueOrThrow({ where: { id: run.id } });
}
