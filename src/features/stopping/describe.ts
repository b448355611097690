// An early stop as clients see it.
import { counted, dollars, listed } from '../../base/words.ts';
import type { Db, EarlyStop, Experiment } from '../../db/client.ts';
import { onlyRow, sql } from '../../db/sql.ts';
import { RISK } from '../../stats/settle.ts';
import { howToFinish, isArenaDrop, stopInForce, stoppedAfter } from '../experiments/stopped.ts';
import { type Usage, usageOf } from '../experiments/usage.ts';
import { verdictOf } from '../releases/stopped.ts';
import { doneOf } from '../scoring/runs.ts';

interface Savings {
  savedTasks: number;
  savedResults: number;
  savedCostUsd: number | null;
  savedSeconds: number | null;
}

export interface EarlyStopState extends Savings, Pick<EarlyStop, 'seed' | 'allowance' | 'notes' | 'policy'> {
  status: EarlyStop['status'] | 'FINISHED';
  baselineId: number | null;
  itemsCounted: number;
  itemCount: number;
  passed: boolean | null;
  summary: string | null;
}

const NOTHING_SAVED: Savings = { savedTasks: 0, savedResults: 0, savedCostUsd: null, savedSeconds: null };

function duration(seconds: number): string {
  if (seconds < 90) return counted(Math.round(seconds), 'second');
  return seconds < 5_400 ? counted(Math.round(seconds / 60), 'minute') : counted(Math.round(seconds / 3_600), 'hour');
}

function savingsText({ savedTasks, savedResults, savedCostUsd, savedSeconds }: Savings): string {
  const work = [savedTasks > 0 && counted(savedTasks, 'task'), counted(savedResults, 'evaluation')];
  const worth = [savedCostUsd ? dollars(savedCostUsd) : '', (savedSeconds ?? 0) >= 1 && duration(savedSeconds ?? 0)];
  const phrase = (parts: (string | false)[]): string => listed(parts.flatMap((part) => part || []));
  return `That saved ${phrase(work)}${worth.some(Boolean) ? `, or about ${phrase(worth)}` : ''}.`;
}

async function loadSavings(db: Db, experiment: Experiment, stop: Pick<EarlyStop, 'follows' | 'verdict'>) {
  const savedTasks = stop.follows ? experiment.itemCount * experiment.trials - experiment.outputCount : 0;
  const { results = savedTasks, judgeCostUsd = null, seconds = null } = verdictOf(stop)?.saved ?? {};
  const meanCostUsd = savedTasks > 0 ? (await onlyRow<Usage>(db, usageOf(experiment.id))).meanCostUsd : null;
  const isPriced = meanCostUsd !== null || judgeCostUsd !== null;
  const savedCostUsd = isPriced ? (meanCostUsd ?? 0) * savedTasks + (judgeCostUsd ?? 0) : null;
  return { savedTasks, savedResults: results, savedCostUsd, savedSeconds: seconds };
}

async function loadStop(db: Db, id: number) {
  return db.earlyStop.findUnique({ where: { id }, omit: { positions: true, weights: true, unitLengths: true } });
}

/** A scoring of stored outputs that has every result will not stop, though its last look may still be in the queue. */
async function statusOf(db: Db, stop: Pick<EarlyStop, 'status' | 'follows' | 'runIds'>): Promise<EarlyStop['status']> {
  if (stop.status !== 'WATCHING' || stop.follows) return stop.status;
  const runs = await db.evaluationRun.findMany({ where: { id: { in: stop.runIds } } });
  // A run that was cut short means that it has stopped since `stop` was read.
  return runs.every((run) => run.earlyStopId === null && doneOf(run) === run.total) ? 'NOT_STOPPED' : 'WATCHING';
}

/** The stop that is under way, or else the one that the experiment's scores were cut short by, or else its latest. */
export async function describeEarlyStop(db: Db, experiment: Experiment): Promise<EarlyStopState | null> {
  const latest = experiment.earlyStopId === null ? null : await loadStop(db, experiment.earlyStopId);
  if (!latest) return null;
  const { inForce } = latest.closedAt
    ? await onlyRow<{ inForce: number | null }>(db, sql`select ${stopInForce(experiment.id)} as in_force`)
    : { inForce: null };
  const stop = (latest.status === 'STOPPED' && inForce !== null && (await loadStop(db, inForce))) || latest;
  const { seed, allowance, notes, policy, baselineId, counted: itemsCounted } = stop;
  const state = { seed, allowance, notes, policy, baselineId, itemsCounted, itemCount: experiment.itemCount };
  const isFinished = stop.status === 'STOPPED' && stop.closedAt !== null && inForce === null;
  if (stop.status !== 'STOPPED' || isFinished) {
    const status = isFinished ? 'FINISHED' : await statusOf(db, stop);
    return { ...state, ...NOTHING_SAVED, status, passed: null, summary: null };
  }

  const savings = await loadSavings(db, experiment, stop);
  const why = isArenaDrop(stop)
    ? 'because it could no longer win its arena'
    : `with at most a ${100 * RISK}% chance that the scores of all would give the other verdict`;
  const summary = [
    `It ${stoppedAfter(stop, experiment)} in the order of seed ${seed}, ${why}.`,
    savingsText(savings),
    'Its intervals allow for the stopping.',
    howToFinish(experiment, stop),
  ].join(' ');
  return { ...state, ...savings, status: 'STOPPED', passed: verdictOf(stop)?.passed ?? null, summary };
}
