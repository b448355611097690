// What is particular to runs that score an experiment against a baseline.
import { conflict } from '../../base/errors.ts';
import { quoted } from '../../base/words.ts';
import type { Db, EvaluationRun, Experiment } from '../../db/client.ts';
import { zeroFor } from '../../evaluation/evaluate.ts';
import { resultWithoutContest } from '../../evaluation/pairwise.ts';
import type { Result } from '../../plugin-host/types.ts';
import { loadBaselineSides, type PairKey } from '../experiments/baselines.ts';
import type { SlotKey } from '../experiments/outputs.ts';
import { findStopOfTasks, stoppedAfter } from '../experiments/stopped.ts';

type Place = Pick<SlotKey, 'position' | 'trial'>;

/** The baseline that a new pairwise run records, or why it cannot run. */
export async function pairingOf(
  db: Db,
  experiment: Experiment,
  baseline?: Experiment,
): Promise<{ baselineId: number } | { skipReason: string }> {
  const lacking = (why: string) => ({ skipReason: `It compares with a baseline, and ${why}.` });
  if (!baseline) return lacking('there is none');
  if (baseline.id === experiment.id) return lacking('this is the baseline');
  if (baseline.datasetId !== experiment.datasetId) return lacking(`${quoted(baseline.name)} is on another dataset`);
  // Each task that the baseline never ran would be a win.
  const stop = await findStopOfTasks(db, baseline);
  if (stop) return lacking(`${quoted(baseline.name)} ${stoppedAfter(stop, baseline)}, and must be finished first`);
  return { baselineId: baseline.id };
}

export const baselineDeleted = ({ name }: EvaluationRun): string =>
  `The baseline that ${quoted(name)} compares with has been deleted.`;

/** Throws an `ExpectedError` if the run's baseline has been deleted. */
export function pairKeysOf(run: EvaluationRun, places: Place[]): PairKey[] {
  const { experimentId, baselineId } = run;
  if (baselineId === null) throw conflict(baselineDeleted(run));
  return places.map(({ position, trial }) => ({ experimentId, baselineId, position, trial }));
}

/** For each output, the result that it gets whatever an evaluator says, if there is one. */
export async function settledResults(
  db: Db,
  run: EvaluationRun,
  outputs: (Place & { failure?: string })[],
): Promise<(Result | undefined)[]> {
  if (!run.pairwise) return outputs.map(({ failure }) => (failure === undefined ? undefined : zeroFor(failure)));
  const baselines = await loadBaselineSides(db, pairKeysOf(run, outputs), { answers: false });
  return outputs.map(({ failure }, at) => resultWithoutContest(failure, baselines[at]));
}

/** The results of outputs that failed or are missing. */
export async function resultsOfFailures(db: Db, run: EvaluationRun, outputs: (Place & { failure: string })[]) {
  const results = await settledResults(db, run, outputs);
  return outputs.flatMap(({ position, trial }, at) => {
    const result = results[at];
    return result ? { runId: run.id, position, trial, ...result } : [];
  });
}
