// Takes up runs that have errors or were cut off, keeping the results that they have.
import { conflict, found } from '../../base/errors.ts';
import type { JsonObject } from '../../base/json.ts';
import { quoted } from '../../base/words.ts';
import type { Db, EvaluationRun, Experiment, RunEvaluatorStep, Scoring } from '../../db/client.ts';
import { rows, sql } from '../../db/sql.ts';
import type { Services } from '../../graphql/context.ts';
import { settingDifferences } from '../evaluators/settings.ts';
import { lockWithBaseline } from '../experiments/baselines.ts';
import { type PlannedRun, planAgainst, planRun } from './plan-runs.ts';
import { checkCallsMade, countCallsLeft } from './prompt-calls.ts';
import { isActive } from './runs.ts';
import { insertScoring, type SpendingOptions } from './start-scoring.ts';

async function whyNotRetried(services: Services, run: EvaluationRun, again: PlannedRun): Promise<string | undefined> {
  if (run.source !== 'SERVER') return 'was not scored by the server.';
  if (isActive(run)) return 'is still being scored.';
  if (run.forComparison) return 'was made for a comparison. Check the candidate again, which retries its errors.';
  if (run.skipReason) return 'never ran. Score again.';
  if (run.pairwise && run.baselineId === null) return 'was against a baseline that has been deleted. Score again.';
  if (run.scored + run.skipped === run.total) return 'has no errors.';
  if (run.stale) return 'is stale, since outputs changed after it began. Score again.';
  if (again.skipReason) return `cannot run. ${again.skipReason}`;
  return (await settingDifferences(services, run, again)).length === 0
    ? undefined
    : 'was scored with other code or another model, so old and new results would not be alike. Score again: cached answers are free.';
}

interface Parts {
  runs: EvaluationRun[];
  steps: RunEvaluatorStep[];
}

/** Call it under the locks of both experiments. */
async function planRetry(
  tx: Db,
  services: Services,
  { experiment, baseline }: { experiment: Experiment; baseline?: Experiment },
  { runs, steps }: Parts,
): Promise<(PlannedRun & { retryOfId?: number })[]> {
  const planned: (PlannedRun & { retryOfId?: number })[] = [];
  for (const run of runs) {
    const alone = await planRun(tx, services, experiment, { ...run, config: run.config as JsonObject });
    const again = await planAgainst(tx, alone, experiment, baseline);
    const refusal = await whyNotRetried(services, run, again);
    if (refusal) throw conflict(`The run of ${quoted(run.name)} ${refusal}`);
    planned.push({ ...again, retryOfId: run.id });
  }
  for (const step of steps) {
    const metric = { ...step, config: step.config as JsonObject, threshold: null, evaluatorId: null };
    const again = await planRun(tx, services, experiment, metric);
    if (again.scope === 'RUN') planned.push(again);
    else if (runs.length === 0)
      throw conflict(`${quoted(step.name)} cannot run. ${again.skipReason ?? 'Score again.'}`);
  }
  return planned;
}

/** A new run that keeps the good results of an old one, and scores its errors and whatever it never reached. */
export async function retryErrors(services: Services, runId: number, options: SpendingOptions): Promise<Scoring> {
  await services.plugins.catalog();
  return services.db.$transaction(async (tx) => {
    const read = async () => found(await tx.evaluationRun.findUnique({ where: { id: runId } }), 'evaluation run');
    const { experimentId, baselineId } = await read();
    const locked = await lockWithBaseline(tx, experimentId, { baselineId: baselineId ?? undefined });
    const run = await read();
    // What was computed from the old results, or never could be, is computed again.
    const first = await tx.scoring.findFirst({
      where: { runs: { some: { id: run.id } } },
      include: { runEvaluations: true },
    });
    const planned = await planRetry(tx, services, locked, { runs: [run], steps: first?.runEvaluations ?? [] });
    return insertScoring(tx, services, locked.experiment, planned, { ...options, freshSince: first?.freshSince });
  });
}

/** A metric that was scored since is left out, so that its old settings do not take the place of the new ones. */
export async function unfinishedParts(db: Db, { id, experimentId, status, forComparison }: Scoring): Promise<Parts> {
  if (forComparison || (status !== 'CANCELLED' && status !== 'FAILED')) return { runs: [], steps: [] };
  if ((await countCallsLeft(db, experimentId)) > 0) return { runs: [], steps: [] };
  const runs = await rows<EvaluationRun>(
    db,
    sql`select * from evaluation_run run
        where scoring_id = ${id} and status in ('CANCELLED', 'FAILED') and not exists (
          select from evaluation_run later
          where (later.experiment_id, later.name) = (${experimentId}, run.name) and later.id > run.id
            and later.skip_reason is null and not later.for_comparison)
        order by id`,
  );
  const steps = await db.runEvaluatorStep.findMany({
    where: { scoring: { experimentId, forComparison: false, id: { gte: id } } },
    orderBy: { name: 'asc' },
  });
  const redone = steps.filter(({ scoringId }) => scoringId > id).map(({ name }) => name);
  return { runs, steps: steps.filter((step) => step.status !== 'COMPLETED' && !redone.includes(step.name)) };
}

export async function resumeScoring(services: Services, id: number, options: SpendingOptions): Promise<Scoring> {
  await services.plugins.catalog();
  return services.db.$transaction(async (tx) => {
    const read = async () => found(await tx.scoring.findUnique({ where: { id } }), 'scoring');
    const { experimentId, metricsSetId, freshSince } = await read();
    // All the pairwise runs of a scoring have one baseline.
    const pairwise = await tx.evaluationRun.findFirst({ where: { scoringId: id, baselineId: { not: null } } });
    const locked = await lockWithBaseline(tx, experimentId, { baselineId: pairwise?.baselineId ?? undefined });
    await checkCallsMade(tx, locked.experiment);
    const parts = await unfinishedParts(tx, await read());
    if (parts.runs.length + parts.steps.length === 0)
      throw conflict('This scoring has nothing to resume: it was not cut off, or its metrics have been scored since.');
    const planned = await planRetry(tx, services, locked, parts);
    const kept = { freshSince, metricsSetId: metricsSetId ?? undefined };
    return insertScoring(tx, services, locked.experiment, planned, { ...options, ...kept });
  });
}
