// The job that looks at the results so far, and either stops the experiment or lets it go on.

import { ExpectedError } from '../../base/errors.ts';
import { canonicalJson } from '../../base/json.ts';
import type { Db, EarlyStop, EvaluationRun, Experiment } from '../../db/client.ts';
import type { Services } from '../../graphql/context.ts';
import { handle, type JobHandlers } from '../../jobs/queue.ts';
import { tryLockExperiment } from '../experiments/experiments.ts';
import { findStopInForce, lookJob } from '../experiments/stopped.ts';
import { withRunsRead } from '../releases/runs-read.ts';
import { runsOfBothSides, stampOf } from '../releases/stopped.ts';
import { doneOf } from '../scoring/runs.ts';
import { assess } from './assess.ts';
import { countItems, type FailedOutput, loadFailedOutputs } from './counting.ts';
import { allowMore, runToEnd } from './pacing.ts';
import { loadEvidence } from './sample.ts';
import { stopNow } from './stop.ts';

/** A look reads every result, so the next waits for this share more. */
const GROWTH_BETWEEN_LOOKS = 1.05;

interface Watched {
  stop: EarlyStop;
  experiment: Experiment;
  runs: EvaluationRun[];
}

async function loadWatched(db: Db, id: number): Promise<Watched | undefined> {
  const found = await db.earlyStop.findUnique({ where: { id, status: 'WATCHING' }, include: { experiment: true } });
  if (!found) return undefined;
  const { experiment, ...stop } = found;
  return { stop, experiment, runs: await db.evaluationRun.findMany({ where: { id: { in: stop.runIds } } }) };
}

/** Runs `change` on the plan as it is under the experiment's lock, unless it has ended meanwhile. */
function whileWatching({ db }: Services, { stop }: Watched, change: (tx: Db, now: Watched) => Promise<void>) {
  return db.$transaction(async (tx) => {
    await tryLockExperiment(tx, stop.experimentId);
    const now = await loadWatched(tx, stop.id);
    if (now) await change(tx, now);
  });
}

const isSound = ({ stop, runs }: Watched): boolean =>
  runs.length === stop.runIds.length &&
  runs.every(({ status, stale }) => !stale && status !== 'FAILED' && status !== 'CANCELLED');

/** The outputs that every run is done with, wherever they are in the order. So a slow task holds up no other. */
function outputsDone({ stop, runs }: Watched, failures: FailedOutput[]): number {
  if (!stop.follows) return Math.min(...runs.map(doneOf));
  return Math.min(...runs.map((run) => doneOf(run) - run.missing)) + failures.length;
}

async function lookAtResults(services: Services, watched: Watched, failures: FailedOutput[], done: number) {
  const { db } = services;
  const { stop, experiment: candidate } = watched;
  const baseline = stop.baselineId === null ? null : await db.experiment.findUnique({ where: { id: stop.baselineId } });
  if (stop.baselineId !== null && (!baseline || (await findStopInForce(db, baseline))))
    throw new ExpectedError('CONFLICT', 'Its baseline was deleted or stopped early meanwhile.');
  const evidence = await loadEvidence(services, stop, { candidate, baseline }, watched.runs);
  const counted = await countItems(db, stop, candidate, evidence.runs, failures);
  const { passed, obstacles, ...findings } = await assess({ ...evidence, stop, counted });

  const positions = new Set(stop.positions.slice(0, counted.items));
  const failedAmongCounted = (outputs: FailedOutput[]): string =>
    canonicalJson(outputs.flatMap(({ position, trial }) => (positions.has(position) ? [[position, trial]] : [])));
  await whileWatching(services, watched, async (tx, now) => {
    const hasAll = counted.items === stop.positions.length || now.runs.every((run) => doneOf(run) === run.total);
    if (hasAll || !isSound(now)) return runToEnd(tx, now.stop, now.experiment, obstacles);
    const isSettled = passed !== undefined && counted.items > 0;
    // A task that was tried again meanwhile has changed what was counted.
    if (isSettled && failedAmongCounted(await loadFailedOutputs(tx, stop)) === failedAmongCounted(failures)) {
      const read = runsOfBothSides(withRunsRead(evidence)).filter(({ stale }) => !stale);
      const runIds = read.map(({ id }) => id);
      const others = read.filter(({ id }) => !stop.runIds.includes(id));
      const stamps = Object.fromEntries(others.map((run) => [run.id, stampOf(run)]));
      const outputCount = stop.follows ? undefined : candidate.outputCount;
      const verdict = { ...findings, passed, runIds, stamps, outputCount, counted: counted.items };
      return stopNow(tx, now.stop, now.experiment, now.runs, verdict);
    }
    const progress = { lookedAt: done, counted: Math.max(counted.items, now.stop.counted), notes: obstacles };
    await tx.earlyStop.updateMany({ where: { id: stop.id }, data: progress });
    // The queue does not keep the order, so stored outputs wait for those before them.
    await allowMore(tx, now.stop, now.experiment, stop.follows ? done : counted.finished * candidate.trials);
  });
}

async function look(services: Services, watched: Watched): Promise<void> {
  const { stop } = watched;
  if (!isSound(watched)) throw new ExpectedError('CONFLICT', 'A run was cancelled, failed or went stale.');
  // These are read before the results, so that a task which succeeds in between is not counted with its old 0.
  const failures = stop.follows ? await loadFailedOutputs(services.db, stop) : [];
  const done = outputsDone(watched, failures);
  if (done >= Math.min(stop.lookedAt * GROWTH_BETWEEN_LOOKS, stop.allowance))
    return lookAtResults(services, watched, failures, done);
  if (stop.follows) await whileWatching(services, watched, (tx, now) => allowMore(tx, now.stop, now.experiment, done));
}

export const stoppingJobs = (services: Services): JobHandlers => ({
  handlers: handle(lookJob, async ({ earlyStopId }, { attempt }) => {
    const watched = await loadWatched(services.db, earlyStopId);
    if (!watched) return;
    await look(services, watched).catch((error: unknown) => {
      const isExpected = error instanceof ExpectedError;
      if (!isExpected && attempt === 1) throw error;
      // Tasks and judges wait for this job, and the full run is always a right answer.
      if (!isExpected) services.log.error({ err: error, earlyStopId }, 'giving up on stopping early');
      const note = `It could not stop early. ${isExpected ? error.message : "The server's log says why."}`;
      return whileWatching(services, watched, (tx, now) => runToEnd(tx, now.stop, now.experiment, [note]));
    });
  }),
});
