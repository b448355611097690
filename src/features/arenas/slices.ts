// What every job that calls models for an experiment does alike.
import { setMaxListeners } from 'node:events';
import type { Database } from '../../db/client.ts';
import type { JobRun } from '../../jobs/queue.ts';
import type { OutputInput } from '../../runner/run-tasks.ts';
import { recordOutputs } from '../experiments/record-outputs.ts';

/** A job hands over after this long, so that arenas and prompt runs take turns. */
export const SLICE_MS = 30_000;
const CHECK_EVERY_MS = 500;

export interface CallSignals {
  /** No more calls begin. */
  signal: AbortSignal;
  /** Those under way are broken off too. Only a worker that shuts down does that, since they are paid for. */
  abortSignal: AbortSignal;
}

export function whileCallsAreWanted<Value>(
  job: JobRun,
  isWanted: () => Promise<boolean>,
  work: (signals: CallSignals) => Promise<Value>,
): Promise<Value> {
  const stopping = new AbortController();
  const check = async (): Promise<void> => {
    if (!(await isWanted())) stopping.abort();
  };
  // A database that does not answer has stopped nothing.
  const checking = setInterval(() => check().catch(() => {}), CHECK_EVERY_MS);
  const abortSignal = AbortSignal.any([job.signal]);
  setMaxListeners(0, abortSignal);
  const signal = AbortSignal.any([job.signal, stopping.signal]);
  return work({ signal, abortSignal }).finally(() => clearInterval(checking));
}

export const saveOutputsTo = (db: Database) => (experimentId: number, outputs: OutputInput[]) =>
  db.$transaction((tx) =>
    recordOutputs(tx, experimentId, () => [outputs.map((output) => ({ ...output, place: output.itemKey }))]),
  );
