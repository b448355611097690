// Runs an arena on the workers: it calls the models slice by slice, then waits for their outputs to be scored.

import { setTimeout as sleep } from 'node:timers/promises';
import { ExpectedError } from '../../base/errors.ts';
import type { Arena } from '../../db/client.ts';
import { causeOfFailure } from '../../db/failures.ts';
import type { Services } from '../../graphql/context.ts';
import { handle, type JobHandlers, type JobRun, MAX_ATTEMPTS } from '../../jobs/queue.ts';
import { storedAccount } from '../../models/judging/accounts.ts';
import { Budget } from '../../models/judging/budget.ts';
import { arenaCap } from '../../runner/arena/budgets.ts';
import { type ArenaSlot, callModels, type Ending, judgeHalted } from '../../runner/arena/calls.ts';
import { modelContestant, whyNoKey } from '../../runner/arena/contestants.ts';
import { DroppedModels } from '../../runner/arena/dropped-models.ts';
import { accountName, finishArena, lockArena, stopEntries } from './arenas.ts';
import { loadCells, type StoredCell } from './cells.ts';
import { checkDrops, type DropChanges } from './drops.ts';
import { matchFailure, startMatches } from './match-scorings.ts';
import { casesOf, type Plan, runArenaJob, type Slice } from './plan.ts';
import { awaitingJudges, awaitingResults, endScorings, scoringFailure, startScorings } from './scorings.ts';
import { type CallSignals, SLICE_MS, saveOutputsTo, whileCallsAreWanted } from './slices.ts';

/** A job that only waits for scoring hands over sooner, since the judges need job slots too. */
const WAIT_MS = 3_000;
const WAIT_POLL_MS = 100;

/** What the next job goes on with. Without it, the arena has ended. */
type Progress = { ending?: Ending; next?: Omit<Slice, 'id' | 'round'> };

async function comesTrue(condition: () => Promise<boolean>): Promise<boolean> {
  for (const deadline = Date.now() + WAIT_MS; !(await condition()); await sleep(WAIT_POLL_MS))
    if (Date.now() > deadline) return false;
  return true;
}

/** What is paid for gets a moment to be scored, but a stuck evaluator cannot hold up an arena that was stopped. */
async function stopScorings(services: Services, id: number): Promise<void> {
  if (!(await comesTrue(() => endScorings(services, id, 'finish')))) await endScorings(services, id, 'cancel');
}

const dropsNow = ({ db }: Services, id: number, when: { callsEnded: boolean }): Promise<DropChanges> =>
  db.$transaction(async (tx) => checkDrops(tx, await lockArena(tx, id), when));

/** Once every answer is scored, the dropped models that could win after all go on. */
async function confirmDrops(services: Services, { id, after, ending }: Slice): Promise<Progress> {
  const { db } = services;
  const scored = async () => (await awaitingResults(db, id)) === 0 || (await scoringFailure(db, id)) !== undefined;
  if (!(await comesTrue(scored))) return { next: { after, ending, confirming: true } };
  const { reinstated } = await dropsNow(services, id, { callsEnded: true });
  return { next: reinstated.length > 0 ? { after: 0, reinstated } : { after, ending } };
}

async function callSlice(
  services: Services,
  arena: Arena,
  { after, reinstated }: Slice,
  { signal, abortSignal }: CallSignals,
) {
  const { db, models } = services;
  const plan = arena.plan as Plan;
  const entries = await db.arenaEntry.findMany({ where: { arenaId: arena.id, stopReason: null } });
  const routed = plan.models
    .filter(({ key }) => entries.some((entry) => entry.key === key))
    .map((model) => ({ ...model, route: models.route(model) }));
  const keyless = routed.flatMap(({ key, route }) => {
    const reason = whyNoKey(route);
    return reason ? { key, reason } : [];
  });
  await stopEntries(db, arena.id, keyless);
  const contestants = routed
    .filter(({ route }) => !whyNoKey(route))
    .map(({ key, route, prompting }) => modelContestant(models, key, route, prompting));

  const deadline = Date.now() + SLICE_MS;
  const hasJudge = (await awaitingJudges(db, arena.id)) !== undefined;
  // Calls wait for the judges, or they could spend the whole budget on outputs that are then never scored.
  const judgesKeepUp = async (): Promise<boolean> =>
    !hasJudge || comesTrue(async () => ((await awaitingJudges(db, arena.id)) ?? 0) <= plan.concurrency);
  const dropped = new DroppedModels(
    entries.filter(({ dropReason }) => dropReason).map(({ key }) => key),
    async () => {
      // Quick models would otherwise run far ahead of the results that could drop them.
      await comesTrue(async () => (await awaitingResults(db, arena.id)) <= plan.concurrency);
      return (await dropsNow(services, arena.id, { callsEnded: false })).dropped;
    },
  );
  // A reinstated model gets no second try at a failed call, which the others did not get either.
  const isDue = ({ key, failed }: StoredCell): boolean =>
    !dropped.has(key) && (reinstated ? reinstated.includes(key) && failed === null : failed !== false);
  let next: number | undefined;
  async function* slots(): AsyncGenerator<ArenaSlot & { experimentId: number }> {
    for await (const items of casesOf(db, arena, after)) {
      const stored = await loadCells(
        db,
        items.map(({ position }) => ({ arenaId: arena.id, position })),
      );
      for (const [at, item] of items.entries()) {
        if (Date.now() > deadline || !(await judgesKeepUp())) {
          next = item.turn - 1;
          return;
        }
        const due = stored[at]?.filter(isDue) ?? [];
        for (const { key, experimentId, trial } of due) yield { key, experimentId, trial, item };
        if (arena.stopEarly && due.length > 0) await dropped.afterCase(item.turn);
      }
    }
  }

  const accountOf = (key?: string) => storedAccount(db, arena.projectId, accountName(arena.id, key));
  const ending = await callModels({
    ...plan,
    slots: slots(),
    contestants,
    budget: new Budget(accountOf(), arenaCap(plan.budgets)),
    accountOf,
    signal,
    abortSignal,
    saveOutputs: saveOutputsTo(db),
  });
  const goesOn = contestants.length > ending.stopped.length && !ending.stopReason && !signal.aborted;
  if (goesOn && next !== undefined) return { ending, next: { after: next, reinstated } };
  return { ending, next: { after, ending, confirming: arena.stopEarly && !ending.stopReason } };
}

async function runSlice(services: Services, arena: Arena, slice: Slice, job: JobRun): Promise<Progress> {
  const { db } = services;
  const { id, round, after, ending, matched } = slice;
  if (arena.status !== 'RUNNING') {
    await stopScorings(services, id);
    return { ending };
  }
  if (slice.confirming) return confirmDrops(services, slice);
  if (ending) {
    if (!(await comesTrue(() => endScorings(services, id, 'finish')))) return { next: { after, ending, matched } };
    const failure = await (matched ? matchFailure : scoringFailure)(db, id);
    const stopReason = ending.stopReason ?? (failure && judgeHalted(failure));
    if (stopReason || matched || arena.pairwise === null) return { ending: { ...ending, stopReason } };
    await db.$transaction(async (tx) => startMatches(tx, services, await lockArena(tx, id)));
    return { next: { after, ending, matched: true } };
  }
  if (arena.scoredRound !== round) {
    await stopScorings(services, id);
    await db.$transaction(async (tx) => {
      if ((await lockArena(tx, id)).scoredRound !== round) await startScorings(tx, services, arena);
    });
  }

  const isWanted = async (): Promise<boolean> =>
    (await db.arena.count({ where: { id, round, status: 'RUNNING' } })) > 0 && !(await scoringFailure(db, id));
  return whileCallsAreWanted(job, isWanted, (signals) => callSlice(services, arena, slice, signals));
}

export function arenaJobs(services: Services): JobHandlers {
  const { db, log, ownWork } = services;

  async function run(slice: Slice, job: JobRun): Promise<void> {
    const { id, round } = slice;
    const arena = await db.arena.findUnique({ where: { id, round } });
    if (!arena) return;
    const { projectId } = arena;
    if (ownWork && !ownWork.arenas.has(id))
      return runArenaJob.enqueue(db, [{ payload: slice, projectId, runAt: new Date(Date.now() + 2_000) }]);

    const { ending, next } = await runSlice(services, arena, slice, job).catch((error: unknown): Progress => {
      // A conflict means that another worker was given this job too.
      const refused = error instanceof ExpectedError && error.code !== 'CONFLICT';
      if (!refused && (job.signal.aborted || job.attempt < MAX_ATTEMPTS)) throw error;
      if (!refused) log.error({ err: error, arenaId: id }, 'giving up on an arena');
      const stopReason = refused ? error.message : `It failed ${job.attempt} times. ${causeOfFailure(error)}`;
      const failed = { stopReason, stopped: [] };
      return slice.ending ? { ending: failed } : { next: { after: slice.after, ending: failed } };
    });
    job.signal.throwIfAborted();
    await db.$transaction(async (tx) => {
      if (!(await tx.arena.count({ where: { id } })) || (await lockArena(tx, id)).round !== round) return;
      await stopEntries(tx, id, ending?.stopped ?? []);
      if (next) await runArenaJob.enqueue(tx, [{ payload: { id, round, ...next }, projectId }]);
      else await finishArena(tx, services.stats, id, ending?.stopReason);
    });
  }

  return { waitingHandlers: handle(runArenaJob, run) };
}
