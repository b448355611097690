// Calls a prompt's model on the workers, slice by slice, with the runner that arenas use.
import { ExpectedError } from '../../base/errors.ts';
import { counted, quoted } from '../../base/words.ts';
import type { Db, Experiment, PromptRun } from '../../db/client.ts';
import { causeOfFailure } from '../../db/failures.ts';
import { firstRow, sql } from '../../db/sql.ts';
import type { Services } from '../../graphql/context.ts';
import { handle, type JobHandlers, type JobRun, MAX_ATTEMPTS } from '../../jobs/queue.ts';
import { storedAccount } from '../../models/judging/accounts.ts';
import { Budget } from '../../models/judging/budget.ts';
import { arenaCap } from '../../runner/arena/budgets.ts';
import { type ArenaSlot, callModels } from '../../runner/arena/calls.ts';
import { modelContestant, whyNoKey } from '../../runner/arena/contestants.ts';
import { SLICE_MS, saveOutputsTo, whileCallsAreWanted } from '../arenas/slices.ts';
import { joinItem } from '../experiments/outputs.ts';
import { finishScoring } from '../scoring/following.ts';
import { changeScoring } from '../scoring/lifecycle.ts';
import { ACTIVE } from '../scoring/runs.ts';
import { tryHandlers } from '../tries/on-a-worker.ts';
import { accountName, itemsOf, MODEL_KEY, promptOf, runPromptJob, type Slice } from './prompt-runs.ts';
import { promptTry } from './try-prompt.ts';

type Run = PromptRun & { experiment: Experiment };

/** With neither, every call has been made. */
type Progress = { next?: number; failure?: string };

const isFollowing = async (db: Db, id: number): Promise<boolean> =>
  (await db.scoring.count({ where: { id, status: { in: ACTIVE }, lastOutputAt: { not: null } } })) > 0;

/** Gives the trials that the item at one of these positions still needs. */
async function dueSlots(db: Db, experiment: Experiment, { keepFailures }: Slice, positions: number[]) {
  const made = await db.output.findMany({
    where: { experimentId: experiment.id, position: { in: positions }, ...(!keepFailures && { failed: false }) },
    select: { position: true, trial: true },
  });
  const done = new Set(made.map(({ position, trial }) => `${position} ${trial}`));
  const trials = Array.from({ length: experiment.trials }, (_, at) => at + 1);
  return (position: number): number[] => trials.filter((trial) => !done.has(`${position} ${trial}`));
}

async function callSlice(services: Services, run: Run, slice: Slice, job: JobRun): Promise<Progress> {
  const { db, models } = services;
  const { experiment, experimentId, concurrency } = run;
  const { route, prompting } = promptOf(services, experiment);
  const failure = whyNoKey(route);
  if (failure) return { failure };

  const deadline = Date.now() + SLICE_MS;
  let next: number | undefined;
  async function* slots(): AsyncGenerator<ArenaSlot & { experimentId: number }> {
    for await (const items of itemsOf(db, experiment, slice.after)) {
      const positions = items.map(({ position }) => position);
      const trialsDue = await dueSlots(db, experiment, slice, positions);
      for (const item of items) {
        if (Date.now() > deadline) {
          next = item.position - 1;
          return;
        }
        for (const trial of trialsDue(item.position)) yield { key: MODEL_KEY, experimentId, trial, item };
      }
    }
  }

  const accountOf = (key?: string) => storedAccount(db, experiment.projectId, accountName(experimentId, key));
  const budgets = { maxRunUsd: run.maxCostUsd };
  const { stopReason, stopped } = await whileCallsAreWanted(
    job,
    () => isFollowing(db, slice.scoringId),
    (signals) =>
      callModels({
        ...signals,
        slots: slots(),
        contestants: [modelContestant(models, MODEL_KEY, route, prompting)],
        concurrency,
        budgets,
        budget: new Budget(accountOf(), arenaCap(budgets, 'The run')),
        accountOf,
        saveOutputs: saveOutputsTo(db),
      }),
  );
  return { next, failure: stopReason ?? stopped[0]?.reason };
}

async function describeFailedCalls(db: Db, experimentId: number): Promise<string | undefined> {
  const experiment = await db.experiment.findUnique({ where: { id: experimentId } });
  if (!experiment?.failedOutputCount) return undefined;
  const first = await firstRow<{ key: string; error: string }>(
    db,
    sql`select item.key, failure.error from (
          select position, error from output where experiment_id = ${experimentId} and failed order by position limit 1
        ) failure cross join lateral (
          select * from experiment_item where (experiment_id, position) = (${experimentId}, failure.position) limit 1
        ) covered ${joinItem(experiment.datasetId)}`,
  );
  const share = `${experiment.failedOutputCount} of ${counted(experiment.outputCount, 'call')}`;
  return first && `${share} failed. On ${quoted(first.key)}: ${first.error}`;
}

/** The scoring fails with it, so a call that a provider refused never counts as a wrong answer. */
async function failRun(services: Services, { experimentId, scoringId }: Slice, error: string): Promise<void> {
  await changeScoring(services.db, { id: scoringId, experimentId }, async (tx) => {
    const where = { scoringId, status: { in: ACTIVE } };
    await tx.evaluationRun.updateMany({ where, data: { status: 'FAILED', error, finishedAt: new Date() } });
    await tx.scoring.update({ where: { id: scoringId }, data: { lastOutputAt: null } });
    await tx.promptRun.update({ where: { experimentId }, data: { error } });
  });
}

export function promptJobs(services: Services): JobHandlers {
  const { db, log, ownWork } = services;

  async function work(slice: Slice, job: JobRun): Promise<void> {
    const { experimentId, scoringId } = slice;
    const run = await db.promptRun.findUnique({ where: { experimentId, scoringId }, include: { experiment: true } });
    if (!run || !(await isFollowing(db, scoringId))) return;
    const { projectId } = run.experiment;
    if (ownWork && !ownWork.scorings.has(scoringId))
      return runPromptJob.enqueue(db, [{ payload: slice, projectId, runAt: new Date(Date.now() + 2_000) }]);

    const { next, failure } = await callSlice(services, run, slice, job).catch((error: unknown): Progress => {
      // A conflict means that another worker was given this job too.
      if (error instanceof ExpectedError && error.code !== 'CONFLICT') return { failure: error.message };
      if (job.signal.aborted || job.attempt < MAX_ATTEMPTS) throw error;
      log.error({ err: error, experimentId }, 'giving up on a prompt run');
      return { failure: `It failed ${job.attempt} times. ${causeOfFailure(error)}` };
    });
    job.signal.throwIfAborted();
    if (!(await isFollowing(db, scoringId))) return;
    if (failure) return failRun(services, slice, failure);
    if (next !== undefined) return runPromptJob.enqueue(db, [{ payload: { ...slice, after: next }, projectId }]);
    const failedCalls = slice.keepFailures ? undefined : await describeFailedCalls(db, experimentId);
    if (failedCalls) await failRun(services, slice, failedCalls);
    else await finishScoring(db, scoringId);
  }

  return { waitingHandlers: { ...handle(runPromptJob, work), ...tryHandlers(services, promptTry) } };
}
