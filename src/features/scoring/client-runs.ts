// Runs that a program or people fill, instead of a plugin.

import { conflict } from '../../base/errors.ts';
import { canonicalJson, checkObject, type Json } from '../../base/json.ts';
import { quoted } from '../../base/words.ts';
import type { Db, EvaluationRun, Experiment } from '../../db/client.ts';
import { sql } from '../../db/sql.ts';
import { BY_EVAL_TYPE } from '../../evaluation/by-eval-type.ts';
import type { BetterWhen } from '../../plugin/index.ts';
import { checkMetricName, checkThreshold } from '../evaluators/evaluators.ts';
import type { NamedBaseline } from '../experiments/baselines.ts';
import { howToFinish, stoppedAfter } from '../experiments/stopped.ts';
import { pairingOf } from './pairwise-runs.ts';
import { copyResults } from './results.ts';
import { isByCallersPlugin, pinOf } from './runs.ts';
import { loadStopOf } from './stopped-runs.ts';

export interface ClientRunInput extends NamedBaseline {
  name: string;
  source: 'CLIENT' | 'HUMAN';
  version?: string | null;
  config?: Json;
  threshold?: number | null;
  betterWhen?: BetterWhen;
  /** Starts over instead of adding to the metric's latest run. */
  newRun?: boolean | null;
  /** Fills a run that is only used to compare the experiment with one that was scored in this way. */
  forComparison?: boolean | null;
  /** The results are of each output's answer, without its reasoning. */
  reasoningSplit?: boolean | null;
  /** The results say how each output did against the baseline's. */
  pairwise?: boolean | null;
}

/** A caller's plugin counts on the experiment that it scored. An arena's runs do not, because nobody chose their name. */
export async function isServersMetric(tx: Db, { id, projectId }: Experiment, name: string): Promise<boolean> {
  const uses =
    (await tx.evaluator.count({ where: { projectId, name, kind: { not: 'manual' } } })) +
    (await tx.metricsSetEntry.count({
      where: { name, enabled: true, kind: { not: 'manual' }, metricsSet: { experiments: { some: { id } } } },
    })) +
    (await tx.evaluationRun.count({
      where: { projectId, name, source: 'SERVER', skipReason: null, scoring: { sharedAccount: null } },
    }));
  if (uses > 0) return true;
  const own = await tx.evaluationRun.findMany({
    where: { experimentId: id, name, forComparison: false, status: 'COMPLETED' },
  });
  return own.some(isByCallersPlugin);
}

/**
 * People score the `manual` items of a by_eval_type run. Their results go into a run of their own, which begins as a
 * copy of the server's, so that the server's stays as it was.
 */
async function runForPeople(tx: Db, experiment: Experiment, name: string): Promise<EvaluationRun | undefined> {
  const experimentId = experiment.id;
  const latest = await tx.evaluationRun.findFirst({
    // A caller's plugin may have left a run unfinished.
    where: { experimentId, name, forComparison: false, OR: [{ source: 'SERVER' }, { status: 'COMPLETED' }] },
    orderBy: { id: 'desc' },
  });
  if (latest?.kind !== BY_EVAL_TYPE) return undefined;
  const isOpenToPeople =
    latest.source === 'SERVER' ? pinOf(latest).parts?.some(({ kind }) => kind === 'manual') : !latest.stale;
  if (!isOpenToPeople) return undefined;
  // A copy of a run that was cut short would pass for a whole one.
  const stop = await loadStopOf(tx, latest);
  if (stop)
    throw conflict(
      `${quoted(experiment.name)} ${stoppedAfter(stop, experiment)}, so people cannot add to ${quoted(name)} yet. ${howToFinish(experiment, stop)}`,
    );
  if (latest.source !== 'SERVER') return latest;
  if (latest.status !== 'COMPLETED' || latest.stale)
    throw conflict(`The server has not finished scoring ${quoted(name)}. Record people's results once it has.`);
  const { projectId, kind, pluginVersion, sourceHash, builtIn, threshold, total, sawReasoning } = latest;
  const { config, parts } = pinOf(latest);
  const settings = { kind, pluginVersion, sourceHash, builtIn, threshold, config, parts, sawReasoning };
  const { id } = await tx.evaluationRun.create({
    data: {
      projectId,
      experimentId,
      name,
      ...settings,
      total,
      source: 'CLIENT',
      status: 'COMPLETED',
      startedAt: new Date(),
    },
  });
  await copyResults(tx, latest.id, id, sql`true`);
  return tx.evaluationRun.findUniqueOrThrow({ where: { id } });
}

/** People's labels go with their results to the run that takes over, so that later labels are resolved with them. */
export async function carryLabels(tx: Db, fromRunId: number, toRunId: number): Promise<void> {
  await tx.$executeRaw`
    update review set run_id = ${toRunId}, subject = concat_ws(':', 'result', ${toRunId}::int, position, trial)
    where run_id = ${fromRunId} and recorded is not null and exists (
      select from evaluation_result result
      where (result.run_id, result.position, result.trial) = (${toRunId}, review.position, review.trial))`;
}

/** The run that takes a batch of results. Call it under the locks of the experiment and of any baseline. */
export async function openClientRun(
  tx: Db,
  experiment: Experiment,
  input: ClientRunInput,
  baseline?: Experiment,
): Promise<EvaluationRun> {
  const { id: experimentId, projectId } = experiment;
  const name = checkMetricName(input.name);
  const forComparison = Boolean(input.forComparison);
  const pairing = input.pairwise ? { pairwise: true, ...(await pairingOf(tx, experiment, baseline)) } : undefined;
  const forPeople = input.newRun || forComparison || pairing ? undefined : await runForPeople(tx, experiment, name);
  if (forPeople) return forPeople;
  const recorded = await tx.evaluationRun.findMany({
    where: { experimentId, name, source: { not: 'SERVER' } },
    orderBy: { id: 'desc' },
  });
  const known = recorded.filter((run) => !isByCallersPlugin(run));
  // Pipelines with different versions of an evaluator may each be filling a run for comparison.
  const given = canonicalJson([input.source, input.version, input.config ?? {}, input.threshold]);
  const latest = known.find((run) =>
    forComparison
      ? run.forComparison &&
        run.baselineId === (baseline?.id ?? null) &&
        !(input.reasoningSplit && run.sawReasoning) &&
        canonicalJson([run.source, run.pluginVersion, run.config, run.threshold]) === given
      : !run.forComparison,
  );
  if (known.length === 0 && (await isServersMetric(tx, experiment, name)))
    throw conflict(
      `${quoted(name)} is the name of a metric that the server or a plugin scores. Give these results another.`,
    );
  // A run that had no baseline holds nothing to add to.
  const previous = input.newRun || (pairing && latest?.skipReason) ? null : latest;
  const settings = {
    forComparison,
    source: input.source,
    kind: input.source === 'HUMAN' ? 'manual' : 'client',
    pluginVersion: input.version ?? previous?.pluginVersion ?? null,
    config: checkObject(input.config, 'config') ?? previous?.config ?? {},
    threshold: checkThreshold(input.threshold) ?? previous?.threshold ?? null,
    pairwise: previous?.pairwise ?? false,
    baselineId: pairing ? null : (previous?.baselineId ?? null),
    ...pairing,
  };
  if (previous && canonicalJson({ ...previous, ...settings }) !== canonicalJson(previous)) {
    throw conflict(
      `The run of ${quoted(name)} began with another source, version, config${settings.pairwise ? ', baseline' : ''} or threshold. Pass newRun to start over.`,
    );
  }
  if (previous && !previous.stale && previous.earlyStopId === null) return previous;

  const total = 'skipReason' in settings ? 0 : experiment.itemCount * experiment.trials;
  const run = await tx.evaluationRun.create({
    data: {
      projectId,
      experimentId,
      name,
      ...settings,
      sawReasoning: previous?.sawReasoning,
      betterWhen: input.betterWhen ?? previous?.betterWhen ?? undefined,
      total,
      status: 'COMPLETED',
      startedAt: new Date(),
    },
  });
  if (!previous) return run;
  // A run that is stale or was cut short stays as a record; its successor inherits what is still true.
  await copyResults(tx, previous.id, run.id, sql`not outdated`);
  await carryLabels(tx, previous.id, run.id);
  return tx.evaluationRun.findUniqueOrThrow({ where: { id: run.id } });
}
