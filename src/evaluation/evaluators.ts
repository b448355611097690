// From a kind and a config to an evaluator that the core can run.
import { canonicalJson, type JsonObject } from '../base/json.ts';
import { JudgingSession, type SessionOptions } from '../models/judging/session.ts';
import type { Halted, Result } from '../plugin-host/types.ts';
import { partsAskedBy } from './asked-parts.ts';
import { ASSERTIONS } from './assertions.ts';
import { BY_EVAL_TYPE, pinParts, runByEvalType, type TypedItem } from './by-eval-type.ts';
import type { ReadyEvaluator } from './evaluate.ts';
import { type Pin, pinnedModels, pinPlugin, pluginsOf, type Runtime } from './pin.ts';

/**
 * Throws an `ExpectedError` that says why the evaluator cannot run.
 * `readItems` gives the items that will be scored. Only `by_eval_type` and `assertions` depend on them.
 */
export async function pinEvaluator(
  runtime: Runtime,
  kind: string,
  config: JsonObject,
  readItems: () => Promise<TypedItem[]> = async () => [{}],
): Promise<Pin & { scope: 'ITEM' | 'RUN' }> {
  const pin = await pinPlugin(runtime, kind, config, kind === ASSERTIONS ? await readItems() : []);
  if (kind !== BY_EVAL_TYPE) return pin;
  const parts = await pinParts(runtime, pin.config, await readItems());
  return { ...pin, parts, uses: [...new Set(parts.flatMap(({ uses }) => uses))] };
}

export interface RunOptions extends SessionOptions {
  threshold: number | null;
  /** Names the run, which is halted as a whole if its samples keep timing out or crashing. */
  runKey?: string;
}

/** A result names the model that was asked, so that it can be read without its run. */
function withModel(result: Result | Halted, { judgeModel, embeddingModel, promptVersion }: Pin): Result | Halted {
  const model = judgeModel ?? embeddingModel;
  if (model === null || result.status === 'SKIPPED' || result.status === 'HALTED') return result;
  const metadata = { ...result.metadata, model, ...(promptVersion && { prompt_version: promptVersion }) };
  return { ...result, metadata };
}

/**
 * Keep it for the whole run, so that its samples notice an outage together.
 * Throws an `ExpectedError` if this process is not set up as the pin records.
 */
export function readyEvaluator(runtime: Runtime, pin: Pin, options: RunOptions): ReadyEvaluator {
  const { threshold, runKey } = options;
  const sessions = new Map<string, JudgingSession>();

  function sessionFor(plugin: Pin): JudgingSession {
    const key = canonicalJson([plugin.judgeModel, plugin.embeddingModel]);
    const models = pinnedModels(runtime, plugin);
    const session = sessions.get(key) ?? new JudgingSession(runtime.models, models, options);
    sessions.set(key, session);
    return session;
  }

  function runnerOf(plugin: Pin): ReadyEvaluator['run'] {
    const { kind, config, sourceHash } = plugin;
    const evaluation = { kind, config, sourceHash, runKey, session: sessionFor(plugin) };
    return async (samples, signal) =>
      (await runtime.plugins.evaluate([evaluation], samples, { signal }))
        .flat()
        .map((result) => withModel(result, plugin));
  }

  for (const plugin of pluginsOf(pin)) sessionFor(plugin);
  return {
    threshold,
    pairwise: pin.pairwise,
    partsFor: partsAskedBy(runtime, pin),
    run: pin.parts ? runByEvalType(runtime, pin, runnerOf) : runnerOf(pin),
  };
}
