import type { EvaluationRun } from '../../db/client.ts';
import { type Pin, pinnedModels, pluginsOf, type Runtime } from '../../evaluation/pin.ts';
import { DEFAULT_CONCURRENCY } from '../../models/limiter.ts';
import type { NewResult } from './results.ts';

const SLICE_MS = 1_000;
const FIRST_SLICE = 16;
const MAX_SLICE = 1_000;
const REMEMBERED = 1_000;

const keyOf = (runs: EvaluationRun[]): string => runs.map(({ id }) => id).join();

/** A chunk this large keeps a few calls queued for each one that the provider runs, so the provider never idles. */
export function outputsToJudge(runtime: Runtime, pin: Pin): number {
  const routes = pluginsOf(pin).flatMap((plugin) => Object.values(pinnedModels(runtime, plugin)));
  const limits = routes.map((route) => route?.provider.rate_limit?.concurrency ?? DEFAULT_CONCURRENCY);
  return Math.max(...limits, FIRST_SLICE) / 2;
}

/** Learns how fast the runs of a scoring go on this worker. */
export class Pace {
  readonly #msPerOutput = new Map<string, number>();

  /** How many outputs these runs score in about a second. */
  outputsFor(runs: EvaluationRun[]): number {
    const ms = this.#msPerOutput.get(keyOf(runs));
    return ms === undefined ? FIRST_SLICE : Math.min(Math.max(Math.floor(SLICE_MS / ms), 1), MAX_SLICE);
  }

  record(runs: EvaluationRun[], results: NewResult[]): void {
    // Failed outputs cost no plugin any time, so they say nothing about the pace.
    const timed = results.filter(({ durationMs }) => durationMs != null);
    if (timed.length === 0 && this.#msPerOutput.has(keyOf(runs))) return;
    if (this.#msPerOutput.size >= REMEMBERED) this.#msPerOutput.clear();
    const total = timed.reduce((sum, { durationMs }) => sum + (durationMs ?? 0), 0);
    this.#msPerOutput.set(keyOf(runs), (total * runs.length) / Math.max(timed.length, 1));
  }
}
