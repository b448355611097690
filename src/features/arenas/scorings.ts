// The server scores an arena's experiments as it scores any other: each has a scoring that follows its outputs.
import { badInput } from '../../base/errors.ts';
import type { Arena, Db, EvaluationRun } from '../../db/client.ts';
import { firstRow, onlyRow, sql } from '../../db/sql.ts';
import { arenaConfigOf } from '../../evaluation/arena-config.ts';
import { BY_EVAL_TYPE } from '../../evaluation/by-eval-type.ts';
import { checkKeys } from '../../evaluation/pin.ts';
import type { Services } from '../../graphql/context.ts';
import { arenaCapUsd } from '../../runner/arena/budgets.ts';
import { ACCURACY } from '../../runner/arena/scorers.ts';
import { settingDifferences } from '../evaluators/settings.ts';
import { lockExperiment } from '../experiments/experiments.ts';
import { asksModels } from '../scoring/chunks.ts';
import { finishScoring } from '../scoring/following.ts';
import { cancelScoring } from '../scoring/lifecycle.ts';
import { planRun } from '../scoring/plan-runs.ts';
import { ACTIVE, isActive } from '../scoring/runs.ts';
import { insertScoring } from '../scoring/start-scoring.ts';
import { accountName } from './arenas.ts';
import { accuracyRunOf } from './measures.ts';
import type { Plan } from './plan.ts';

/** All of an arena's scorings spend from its one account. */
export function spendingOf({ id, plan, createdAt }: Arena) {
  const { budgets, bypassCache } = plan as Plan;
  return {
    sharedAccount: accountName(id),
    maxCostUsd: budgets.maxRunUsd == null ? null : arenaCapUsd(budgets.maxRunUsd),
    freshSince: bypassCache ? createdAt : null,
  };
}

/** Starts this round's scorings. Each keeps the good results of the round before, unless the scorers have changed. */
export async function startScorings(tx: Db, services: Services, arena: Arena): Promise<void> {
  const config = arenaConfigOf((arena.plan as Plan).scorers);
  const metric = { name: ACCURACY, kind: BY_EVAL_TYPE, config, threshold: null, evaluatorId: null };
  const options = { ...spendingOf(arena), follow: true };
  const where = { arenaId: arena.id, stopReason: null };
  for (const { experimentId } of await tx.arenaEntry.findMany({ where, orderBy: { experimentId: 'asc' } })) {
    const experiment = await lockExperiment(tx, experimentId);
    const planned = await planRun(tx, services, experiment, metric);
    if (planned.skipReason) throw badInput(planned.skipReason);
    checkKeys(services, planned.parts ?? []);
    const earlier = await firstRow<EvaluationRun>(
      tx,
      sql`select * from evaluation_run where id = ${accuracyRunOf(experimentId)}`,
    );
    const usable = earlier && (earlier.source !== 'SERVER' || !earlier.stale);
    const keep = usable && (await settingDifferences(services, earlier, planned)).length === 0;
    await insertScoring(tx, services, experiment, [{ ...planned, retryOfId: keep ? earlier.id : undefined }], options);
  }
  await tx.arena.update({ where: { id: arena.id }, data: { scoredRound: arena.round } });
}

/** The latest scoring of each model that is still being called. */
async function latestScorings(db: Db, arenaId: number) {
  const scorings = await db.scoring.findMany({
    where: {
      sharedAccount: accountName(arenaId),
      forComparison: false,
      experiment: { arenaEntry: { arenaId, stopReason: null } },
    },
    include: { runs: true, experiment: true },
    orderBy: { id: 'asc' },
  });
  return [...new Map(scorings.map((scoring) => [scoring.experimentId, scoring])).values()];
}

/** Why the outputs can no longer be scored, if that is so. */
export async function scoringFailure(db: Db, arenaId: number): Promise<string | undefined> {
  const runs = (await latestScorings(db, arenaId)).flatMap((scoring) => scoring.runs);
  const ended = runs.find(({ status }) => status === 'FAILED' || status === 'CANCELLED');
  return ended && (ended.error ?? 'Its scoring was cancelled.');
}

/** How many outputs wait for a judge. Undefined when the arena has no judge. */
export async function awaitingJudges(db: Db, arenaId: number): Promise<number | undefined> {
  const withJudge = (await latestScorings(db, arenaId)).filter(({ runs }) => runs.some(asksModels));
  if (withJudge.length === 0) return undefined;
  return withJudge
    .filter(isActive)
    .reduce((sum, { done, experiment }) => sum + experiment.outputCount - experiment.failedOutputCount - done, 0);
}

/** How many answers of the models that are still being called have no result yet. */
export async function awaitingResults(db: Db, arenaId: number): Promise<number> {
  const { count } = await onlyRow<{ count: number }>(
    db,
    sql`select count(*)::int from (
          select experiment_id, ${accuracyRunOf(sql`entry.experiment_id`)} as run_id from arena_entry entry
          where arena_id = ${arenaId} and stop_reason is null offset 0
        ) entry cross join lateral (
          select from output where experiment_id = entry.experiment_id and not failed and (
            select status from evaluation_result
            where (run_id, position, trial) = (entry.run_id, output.position, output.trial) and not outdated) is null
        ) waiting`,
  );
  return count;
}

/** Tells the scorings that no more outputs will come, or cancels them. Says whether all of them have ended. */
export async function endScorings({ db }: Services, arenaId: number, how: 'finish' | 'cancel'): Promise<boolean> {
  const active = await db.scoring.findMany({
    where: { sharedAccount: accountName(arenaId), experiment: { arenaEntry: { arenaId } }, status: { in: ACTIVE } },
    include: { experiment: true },
  });
  for (const { id, lastOutputAt, experiment } of active) {
    // A model that was never called should have no run, rather than one that is all zeros.
    if (how === 'cancel' || experiment.outputCount === 0) await cancelScoring(db, id);
    else if (lastOutputAt) await finishScoring(db, id);
  }
  return active.length === 0;
}
