import { badInput, conflict, limitExceeded } from '../../base/errors.ts';
import { quoted } from '../../base/words.ts';
import type { Db, EvaluationRun, Experiment, Scoring } from '../../db/client.ts';
import { sql } from '../../db/sql.ts';
import { checkPriced } from '../../evaluation/pin.ts';
import type { Services } from '../../graphql/context.ts';
import { MAX_INT } from '../../graphql/global-id.ts';
import { lockWithBaseline, type NamedBaseline } from '../experiments/baselines.ts';
import { findStopOfTasks } from '../experiments/stopped.ts';
import { enqueueChunks, enqueueSlots } from './chunks.ts';
import { enqueueRecorded } from './following.ts';
import { settleScoring } from './lifecycle.ts';
import { type Choice, type PlannedRun, planAgainst, planRuns } from './plan-runs.ts';
import { checkCallsMade } from './prompt-calls.ts';
import { copyResults } from './results.ts';
import { isActive, pinOf } from './runs.ts';
import { countedPositions, slotsOf } from './stopped-runs.ts';

export interface SpendingOptions {
  maxCostUsd?: number | null;
  bypassCache?: boolean | null;
}

/** How a run evaluator ends when only some items were scored. */
export const NOT_COMPUTED = { status: 'COMPLETED', skipReason: 'The experiment stopped early.' } as const;

/** The lower of the caller's cap and the operator's. */
export function capOf({ rules }: Services, { maxCostUsd }: SpendingOptions): number | undefined {
  if (maxCostUsd != null && maxCostUsd < 0) throw badInput(`maxCostUsd is ${maxCostUsd}. It cannot be negative.`);
  const caps = [maxCostUsd, rules.maxRunUsd].filter((cap) => cap != null);
  return caps.length > 0 ? Math.min(...caps) : undefined;
}

/** People fill a manual run afterwards, so one that they have begun is kept. */
async function withoutBegunManual(tx: Db, experimentId: number, planned: PlannedRun[]): Promise<PlannedRun[]> {
  if (!planned.some(({ kind }) => kind === 'manual')) return planned;
  const begun = await tx.evaluationRun.findMany({ where: { experimentId, source: 'HUMAN' }, select: { name: true } });
  return planned.filter(({ kind, name }) => kind !== 'manual' || !begun.some((run) => run.name === name));
}

interface ScoringOptions extends SpendingOptions {
  metricsSetId?: number;
  /** Scores each output as it arrives, until `finishScoring`. */
  follow?: boolean | null;
  /** Plans to stop the scoring early. It hands out stored outputs itself, in its own order. */
  planStop?(tx: Db, experiment: Experiment, scoring: Scoring): Promise<void>;
  /** Spends from this account instead of one of its own. Whoever shares it has applied the operator's cap. */
  sharedAccount?: string;
  freshSince?: Date | null;
  /** Makes it a scoring for comparison. Its run evaluators read its own runs and, for other metrics, `otherRuns`. */
  comparison?: { otherRuns: EvaluationRun[] };
}

/** Call it under the experiment's lock. */
export async function insertScoring(
  tx: Db,
  services: Services,
  experiment: Experiment,
  planned: (PlannedRun & { retryOfId?: number })[],
  options: ScoringOptions,
): Promise<Scoring> {
  const { comparison, follow, sharedAccount, planStop } = options;
  const owner = { projectId: experiment.projectId, experimentId: experiment.id, forComparison: Boolean(comparison) };
  if (!follow) await checkCallsMade(tx, experiment);
  // Tasks that were never run have not failed, so only the items that counted are scored.
  const stop = follow ? undefined : await findStopOfTasks(tx, experiment);
  const outputs = (stop?.counted ?? experiment.itemCount) * experiment.trials;
  const cut = stop && {
    earlyStopId: stop.id,
    total: outputs,
    notRun: experiment.itemCount * experiment.trials - outputs,
  };
  const perItem = planned.filter(({ scope }) => scope !== 'RUN');
  const total = outputs * perItem.filter(({ skipReason, kind }) => !skipReason && kind !== 'manual').length;
  if (total > MAX_INT) throw limitExceeded(`One scoring makes at most ${MAX_INT} results.`);

  const spending = {
    sharedAccount,
    maxCostUsd: sharedAccount ? options.maxCostUsd : capOf(services, options),
    freshSince: options.bypassCache ? new Date() : options.freshSince,
  };
  const scoring = await tx.scoring.create({
    data: {
      ...owner,
      ...spending,
      metricsSetId: options.metricsSetId,
      total,
      lastOutputAt: follow ? new Date() : null,
    },
  });
  services.ownWork?.scorings.add(scoring.id);
  const ended = { status: 'COMPLETED', finishedAt: new Date() } as const;
  const runs = await tx.evaluationRun.createManyAndReturn({
    data: perItem.map(({ scope: _, ...run }) => ({
      ...run,
      ...owner,
      scoringId: scoring.id,
      total: experiment.itemCount * experiment.trials,
      // People's run is kept when the experiment is finished, so it is of all items from the start.
      ...(!run.skipReason && run.kind !== 'manual' && cut),
      ...(run.skipReason
        ? { ...ended, total: 0 }
        : run.kind === 'manual' && { ...ended, source: 'HUMAN' as const, sourceHash: null }),
    })),
  });
  const others = comparison?.otherRuns.filter(({ name }) => !runs.some((run) => run.name === name));
  const runIds = others ? [...others, ...runs].map(({ id }) => id) : [];
  for (const { name, kind, config, pluginVersion = '', sourceHash = '' } of planned.filter(
    ({ scope }) => scope === 'RUN',
  )) {
    await tx.runEvaluatorStep.create({
      data: { scoringId: scoring.id, name, kind, config, pluginVersion, sourceHash, runIds, ...(stop && NOT_COMPUTED) },
    });
  }
  // A scoring that follows the tasks gives failed outputs their zeros at its end, since their tasks may be retried.
  const wanted = stop ? sql`position = any (${countedPositions(stop)}::int[])` : sql`true`;
  const kept = sql`status <> 'ERROR' and not outdated and not (missing and ${Boolean(follow)}) and ${wanted}`;
  for (const run of runs.filter(isActive)) {
    if (scoring.maxCostUsd !== null) await checkPriced(services, pinOf(run), run.name);
    if (run.retryOfId) await copyResults(tx, run.retryOfId, run.id, kept);
  }
  if (!comparison) await tx.experiment.update({ where: { id: experiment.id }, data: { status: 'RUNNING' } });
  await planStop?.(tx, experiment, scoring);
  if (follow) await enqueueRecorded(tx, scoring);
  else if (stop) await enqueueSlots(tx, scoring.id, slotsOf(countedPositions(stop), experiment.trials));
  else if (!planStop) await enqueueChunks(tx, experiment, scoring.id, runs.filter(isActive));
  return total === 0 || planned.some(({ retryOfId }) => retryOfId) ? settleScoring(tx, scoring) : scoring;
}

/** Adds a run for each metric and queues the work, in one transaction. Earlier runs stay as they are. */
export async function startScoring(
  services: Services,
  experimentId: number,
  choice: Choice & NamedBaseline & SpendingOptions & Pick<ScoringOptions, 'follow' | 'planStop'>,
): Promise<Scoring> {
  // The plugins may still be loading, and no lock should be held meanwhile.
  await services.plugins.catalog();
  return services.db.$transaction(async (tx) => {
    const { experiment, baseline } = await lockWithBaseline(tx, experimentId, choice);
    if (experiment.outputCount === 0 && !choice.follow)
      throw conflict(`Experiment ${quoted(experiment.name)} has no outputs to score yet.`);
    const { set, runs } = await planRuns(tx, services, experiment, choice);
    const planned = await Promise.all(runs.map((run) => planAgainst(tx, run, experiment, baseline)));
    return insertScoring(tx, services, experiment, await withoutBegunManual(tx, experimentId, planned), {
      ...choice,
      metricsSetId: set?.id,
    });
  });
}
