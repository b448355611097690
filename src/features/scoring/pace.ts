import { jsonBytes } from '../../base/json-size.ts';
import { extended } from '../../base/objects.ts';
import type { EvaluationRun } from '../../db/client.ts';
import { MAX_BATCH_BYTES } from '../../db/sized-batches.ts';
import { ASSERTIONS } from '../../evaluation/assertions.ts';
import { BY_EVAL_TYPE } from '../../evaluation/by-eval-type.ts';
import { type Pin, pinnedModels, pluginsOf, type Runtime } from '../../evaluation/pin.ts';
import type { Subject } from '../../evaluation/sample.ts';
import { DEFAULT_CONCURRENCY } from '../../models/limiter.ts';
import { partsAskedFor } from '../../plugin-host/large-parts.ts';
import type { PluginInfo } from '../../plugin-host/types.ts';
import type { NewResult } from './results.ts';

const SLICE_MS = 1_000;
const FIRST_SLICE = 16;
/** Each slice costs some twenty statements, which take longer than a light evaluator needs for this many outputs. */
const FIRST_LIGHT_SLICE = 128;
const MAX_SLICE = 1_000;
/** The next outputs' parts may be far larger than those seen so far. */
const MAX_SLICE_WITH_PARTS = 64;
const REMEMBERED = 1_000;

const keyOf = (runs: EvaluationRun[]): string => runs.map(({ id }) => id).join();

/** A chunk this large keeps a few calls queued for each one that the provider runs, so the provider never idles. */
export function outputsToJudge(runtime: Runtime, pin: Pin): number {
  const routes = pluginsOf(pin).flatMap((plugin) => Object.values(pinnedModels(runtime, plugin)));
  const limits = routes.map((route) => route?.provider.rate_limit?.concurrency ?? DEFAULT_CONCURRENCY);
  return Math.max(...limits, FIRST_SLICE) / 2;
}

/** Spans and transcripts take much memory however quick the plugin is, so the largest that was read bounds the next slice. */
export class PartSizes {
  #largest = 0;

  get outputsThatFit(): number | undefined {
    if (this.#largest === 0) return undefined;
    return Math.min(Math.ceil(MAX_BATCH_BYTES / this.#largest), MAX_SLICE_WITH_PARTS);
  }

  watch(subject: Subject): Subject {
    const measured =
      <Part>(load?: () => Promise<Part>) =>
      async (): Promise<Part | undefined> => {
        const part = await load?.();
        if (part !== undefined) this.#largest = Math.max(this.#largest, jsonBytes(part));
        return part;
      };
    return extended(subject, {
      loadSpans: measured(subject.loadSpans),
      loadTranscript: measured(subject.loadTranscript),
      loadRawTranscript: measured(subject.loadRawTranscript),
    });
  }
}

/** A built-in plugin that reads no spans or transcripts. With two of them, each item says what is run and read. */
const isLight = ({ builtIn, kind, needs, reads }: PluginInfo): boolean =>
  builtIn &&
  ![ASSERTIONS, BY_EVAL_TYPE].includes(kind) &&
  reads !== 'by config' &&
  partsAskedFor(needs, reads).length === 0;

/** Learns how fast the runs of a scoring go on this worker. */
export class Pace {
  readonly #msPerOutput = new Map<string, number>();

  /** How many outputs these runs score in about a second. */
  async outputsFor({ plugins }: Pick<Runtime, 'plugins'>, runs: EvaluationRun[]): Promise<number> {
    const ms = this.#msPerOutput.get(keyOf(runs));
    if (ms !== undefined) return Math.min(Math.max(Math.floor(SLICE_MS / ms), 1), MAX_SLICE);
    const light = (await plugins.catalog()).plugins.filter(isLight).map(({ kind }) => kind);
    return runs.every(({ kind, uses }) => uses.length === 0 && light.includes(kind)) ? FIRST_LIGHT_SLICE : FIRST_SLICE;
  }

  record(runs: EvaluationRun[], results: NewResult[], atMost = MAX_SLICE): void {
    // Failed outputs cost no plugin any time, so they say nothing about the pace.
    const timed = results.filter(({ durationMs }) => durationMs != null);
    if (timed.length === 0 && this.#msPerOutput.has(keyOf(runs))) return;
    if (this.#msPerOutput.size >= REMEMBERED) this.#msPerOutput.clear();
    const total = timed.reduce((sum, { durationMs }) => sum + (durationMs ?? 0), 0);
    const ms = (total * runs.length) / Math.max(timed.length, 1);
    this.#msPerOutput.set(keyOf(runs), Math.max(ms, SLICE_MS / atMost));
  }
}
