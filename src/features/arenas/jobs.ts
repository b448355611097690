import { setMaxListeners } from 'node:events';
import { cleanText } from '../../base/clean.ts';
import { ExpectedError } from '../../base/errors.ts';
import type { Arena } from '../../db/client.ts';
import { causeOfFailure } from '../../db/failures.ts';
import { rows } from '../../db/sql.ts';
import type { Services } from '../../graphql/context.ts';
import { handle, type JobHandlers, type JobRun } from '../../jobs/queue.ts';
import { type Contestant, modelContestant, whyNoKey } from '../../runner/arena/contestants.ts';
import { dueCells } from '../../runner/arena/due.ts';
import { type Cell, type Ending, type Game, play } from '../../runner/arena/play.ts';
import { Purse } from '../../runner/arena/purse.ts';
import { ACCURACY, saverTo } from '../../runner/arena/saver.ts';
import { recordOutputs } from '../experiments/record-outputs.ts';
import { recordResults } from '../scoring/record-results.ts';
import { finishArena, lockArena, type Spend, spendOf, stopEntries } from './arenas.ts';
import { loadCells } from './cells.ts';
import { casesOf, type Plan, playArenaJob, scorersOf } from './plan.ts';

/** A job hands over after this long, so that arenas take turns. */
const SLICE_MS = 30_000;
const LOOK_EVERY_MS = 500;
/** After an arena is stopped, each output that it has paid for gets this long to be scored. */
const SCORING_GRACE_MS = 3_000;
const MAX_ATTEMPTS = 6;

type Slice = { id: number; round: number; after: number };

/** Gives where to go on from, if there is more. */
async function playSlice(
  services: Services,
  arena: Arena,
  after: number,
  signals: Pick<Game, 'signal' | 'windDown' | 'scoringGraceMs'>,
): Promise<Ending & { next?: number }> {
  const { db, models } = services;
  const [plan, entries] = [
    arena.plan as Plan,
    await db.arenaEntry.findMany({ where: { arenaId: arena.id, stopReason: null } }),
  ];
  const experimentOf = new Map(entries.map(({ key, experimentId }) => [key, experimentId]));
  const [contestants, skipped]: [Contestant[], Ending['stopped']] = [[], []];
  for (const planned of plan.models.filter(({ key }) => experimentOf.has(key))) {
    const route = models.route(planned);
    const reason = whyNoKey(route);
    if (reason) skipped.push({ key: planned.key, reason });
    else contestants.push(modelContestant(models, planned.key, route, planned.prompting));
  }
  await stopEntries(db, arena.id, skipped);

  const deadline = Date.now() + SLICE_MS;
  let next: number | undefined;
  async function* cells(): AsyncGenerator<Cell> {
    for await (const items of casesOf(db, arena, after)) {
      const stored = await loadCells(
        db,
        items.map(({ position }) => ({ arenaId: arena.id, position })),
      );
      for (const [at, item] of items.entries()) {
        const states = stored[at]
          ?.filter(({ key }) => experimentOf.has(key))
          .map((cell) => ({ ...cell, output: cell.failed === false ? cell : null, resultStatus: cell.result?.status }));
        yield* dueCells(item, states ?? []);
        if (Date.now() < deadline) continue;
        next = item.position;
        return;
      }
    }
  }
  const placed = <Entry>(key: string, records: Entry[]) =>
    cleanText(records).map((record) => ({ ...record, place: key }));
  const saver = saverTo({
    outputs: (key, outputs) =>
      db.$transaction((tx) => recordOutputs(tx, experimentOf.get(key) ?? 0, () => [placed(key, outputs)])),
    results: (key, results) =>
      db.$transaction((tx) =>
        recordResults(tx, experimentOf.get(key) ?? 0, { name: ACCURACY, source: 'CLIENT' }, placed(key, results)),
      ),
  });
  const spent = await rows<Spend>(db, spendOf(arena.id));
  const purse = new Purse(plan.budgets, spent);
  const scorers = scorersOf(services, arena.projectId, plan, true, `arena ${arena.id} ${arena.round}`);
  const ending = await play({ ...plan, ...saver, cells: cells(), contestants, scorers, purse, ...signals }).finally(
    saver.flush,
  );
  return { ...ending, next: contestants.length > ending.stopped.length ? next : undefined };
}

export function arenaJobs(services: Services): JobHandlers {
  const { db, log, ownWork } = services;

  async function run(slice: Slice, job: JobRun): Promise<void> {
    const { id, round } = slice;
    const current = () => db.arena.findUnique({ where: { id, round, status: 'RUNNING' } });
    const arena = await current();
    if (!arena) return;
    if (ownWork && !ownWork.arenas.has(id))
      return playArenaJob.enqueue(db, [
        { payload: slice, projectId: arena.projectId, runAt: new Date(Date.now() + 2_000) },
      ]);

    const unwanted = new AbortController();
    const looking = setInterval(
      () =>
        current().then(
          (still) => still ?? unwanted.abort(),
          () => {},
        ),
      LOOK_EVERY_MS,
    );
    const signal = AbortSignal.any([job.signal]);
    setMaxListeners(0, signal);
    const ending = await playSlice(services, arena, slice.after, {
      signal,
      windDown: unwanted.signal,
      scoringGraceMs: SCORING_GRACE_MS,
    })
      .catch((error: unknown): Ending & { next?: number } => {
        // A conflict means that another worker was given this job too.
        if (error instanceof ExpectedError && error.code !== 'CONFLICT')
          return { stopReason: error.message, stopped: [] };
        if (job.signal.aborted || job.attempt < MAX_ATTEMPTS) throw error;
        log.error({ err: error, arenaId: id }, 'giving up on an arena');
        return { stopReason: `It failed ${job.attempt} times. ${causeOfFailure(error)}`, stopped: [] };
      })
      .finally(() => clearInterval(looking));
    job.signal.throwIfAborted();
    await db.$transaction(async (tx) => {
      if (!(await tx.arena.count({ where: { id } }))) return;
      const now = await lockArena(tx, id);
      if (now.round !== round) return;
      await stopEntries(tx, id, ending.stopped);
      if (now.status === 'RUNNING' && ending.next && !ending.stopReason)
        await playArenaJob.enqueue(tx, [{ payload: { id, round, after: ending.next }, projectId: arena.projectId }]);
      else await finishArena(tx, id, ending.stopReason);
    });
  }

  return { waitingHandlers: handle(playArenaJob, run) };
}
