// Brings a run's results in line with people's labels, without changing the evidence of a recorded decision.
import { groupBy } from '../../base/lists.ts';
import { type Db, type EvaluationRun, jsonColumn } from '../../db/client.ts';
import { recordSet, rowForEach, type Sql, sql } from '../../db/sql.ts';
import { countDecisionsOn } from '../releases/delete-runs.ts';
import { verdictOf } from '../releases/stopped.ts';
import { carryLabels } from '../scoring/client-runs.ts';
import { contentOf } from '../scoring/record-results.ts';
import { dropFigures } from '../scoring/remove-runs.ts';
import { addTallies, copyResults, insertResults, type StoredResult } from '../scoring/results.ts';
import { summarise } from '../scoring/summary.ts';
import { recordedBy, resultOfLabels } from './labels.ts';

export type Place = { position: number; trial: number };

export const placeKey = ({ position, trial }: { position: number | null; trial: number | null }): string =>
  `${position}:${trial}`;

/** The labels of these outputs, oldest first, by `placeKey`. */
export async function labelsAt(tx: Db, runId: number, places: Place[]) {
  const reviews = await tx.review.findMany({
    where: { runId, position: { in: places.map(({ position }) => position) } },
    orderBy: { id: 'asc' },
  });
  return groupBy(reviews.filter(recordedBy), placeKey);
}

async function successorOf(tx: Db, run: EvaluationRun): Promise<EvaluationRun> {
  const { projectId, experimentId, evaluatorId, name, source, kind, pluginVersion, sourceHash, builtIn, uses } = run;
  const { threshold, sawReasoning, pairwise, baselineId, stale } = run;
  const successor = await tx.evaluationRun.create({
    data: {
      ...{ projectId, experimentId, evaluatorId, name, source, kind, pluginVersion, sourceHash, builtIn, uses },
      ...{ threshold, sawReasoning, pairwise, baselineId, stale },
      total: run.total + run.notRun,
      config: run.config ?? {},
      parts: jsonColumn(run.parts),
      betterWhen: jsonColumn(run.betterWhen),
      status: 'COMPLETED',
      startedAt: new Date(),
    },
  });
  await copyResults(tx, run.id, successor.id, sql`true`);
  await carryLabels(tx, run.id, successor.id);
  return successor;
}

async function isLatest(tx: Db, { id, experimentId, name }: EvaluationRun): Promise<boolean> {
  const later = { experimentId, name, forComparison: false, id: { gt: id } };
  return (await tx.evaluationRun.count({ where: later })) === 0;
}

/** A release decision and an early stop's verdict each name the runs that they rest on, and trust them not to change. */
async function isEvidence(tx: Db, { id, experimentId, earlyStopId }: EvaluationRun): Promise<boolean> {
  if (earlyStopId !== null || (await countDecisionsOn(tx, experimentId, [id])) > 0) return true;
  const stops = await tx.earlyStop.findMany({
    where: { OR: [{ experimentId }, { baselineId: experimentId }] },
    select: { verdict: true },
  });
  return stops.some((stop) => verdictOf(stop)?.runIds.includes(id));
}

const isAmong = (places: Place[]): Sql =>
  sql`(position, trial) in (select position, trial from ${recordSet(places, 'p', 'position int, trial int')})`;

async function removeResults(tx: Db, runId: number, places: Place[]): Promise<void> {
  await tx.$executeRaw`
    with removed as (
      delete from evaluation_result where run_id = ${runId} and ${isAmong(places)}
      returning status)
    update evaluation_run set
      scored = scored - (select count(*) from removed where status = 'SCORED'),
      skipped = skipped - (select count(*) from removed where status = 'SKIPPED'),
      errors = errors - (select count(*) from removed where status = 'ERROR')
    where id = ${runId}`;
}

/**
 * Gives these outputs the results that their labels resolve to, and returns the run that now holds them. A run that a
 * verdict rests on stays as it is, and a copy takes its place. Call it under the experiment's lock.
 */
export async function reviseResults(tx: Db, run: EvaluationRun, places: Place[]): Promise<EvaluationRun> {
  const labels = await labelsAt(tx, run.id, places);
  const standing = await rowForEach<StoredResult>(
    tx,
    places,
    'position int, trial int',
    sql`select * from evaluation_result where (run_id, position, trial) = (${run.id}, k.position, k.trial)`,
  );
  const changes = places.flatMap(({ position, trial }, at) => {
    const result = resultOfLabels(labels.get(placeKey({ position, trial })) ?? [], run);
    const before = standing[at];
    return (result && contentOf(result)) === (before && contentOf(before)) ? [] : [{ position, trial, result }];
  });
  if (changes.length === 0) return run;

  const latest = await isLatest(tx, run);
  const decided = await isEvidence(tx, run);
  if (decided && !latest) return run;
  if (latest) await dropFigures(tx, run.experimentId, run.name, [run]);
  const revised = decided ? await successorOf(tx, run) : run;
  const runId = revised.id;
  const outdated = await tx.evaluationResult.findMany({
    where: { runId: run.id, outdated: true },
    select: { position: true, trial: true },
  });
  await removeResults(tx, runId, changes);
  const results = changes.flatMap(({ result, ...place }) => (result ? { ...result, ...place, runId } : []));
  await addTallies(tx, await insertResults(tx, results));
  // Labels of an output that has changed since stay out of date, however they are revised.
  await tx.$executeRaw`update evaluation_result set outdated = true where run_id = ${runId} and ${isAmong(outdated)}`;
  // A new `finishedAt` also tells a check that is under way that what it read has changed.
  return tx.evaluationRun.update({
    where: { id: runId },
    data: { ...(await summarise(tx, revised)), finishedAt: new Date() },
  });
}
