// Runs one entry of a metrics set on live subjects, which have no expected output.

import { contentHash } from '../../base/content-hash.ts';
import { ExpectedError, orRefusal } from '../../base/errors.ts';
import type { JsonObject } from '../../base/json.ts';
import { evaluate } from '../../evaluation/evaluate.ts';
import { pinEvaluator, readyEvaluator } from '../../evaluation/evaluators.ts';
import { isPairwise } from '../../evaluation/pairwise.ts';
import { checkPriced, type Pin, pluginsOf } from '../../evaluation/pin.ts';
import type { Subject } from '../../evaluation/sample.ts';
import type { Services } from '../../graphql/context.ts';
import type { SessionOptions } from '../../models/judging/session.ts';
import type { PluginInfo } from '../../plugin-host/types.ts';
import type { Entry } from '../metrics-sets/entries.ts';
import { type LiveResult, UNAVAILABLE } from './results.ts';

export interface LiveOptions extends SessionOptions {
  projectId: number;
  signal: AbortSignal;
}

/** In live traffic the sender writes the metadata, and must not choose how it is scored, which model is paid or what code runs. */
export function withoutTrustedKeys(subjects: Subject[], plugins: PluginInfo[], pin: Pin): Subject[] {
  const kinds = [pin.kind, ...pluginsOf(pin).map((part) => part.kind)];
  const keys = plugins.flatMap((known) => (kinds.includes(known.kind) && known.trustedKeys) || []);
  if (keys.length === 0) return subjects;
  const others = (metadata: JsonObject): JsonObject =>
    Object.fromEntries(Object.entries(metadata).filter(([key]) => !keys.includes(key)));
  return subjects.map(({ sample, ...subject }) => ({
    ...subject,
    sample: { ...sample, metadata: others(sample.metadata), outputMetadata: others(sample.outputMetadata) },
  }));
}

/** Gives a result for each subject. */
export async function evaluateEntry(
  services: Services,
  { name, kind, config, threshold }: Entry,
  subjects: Subject[],
  { projectId, signal, ...session }: LiveOptions,
): Promise<LiveResult[]> {
  const forAll = (status: 'SKIPPED' | 'ERROR', explanation: string, label?: string): LiveResult[] =>
    subjects.map(() => ({ name, kind, status, explanation, label }));
  const { plugins } = await services.plugins.catalog();
  const plugin = plugins.find((known) => known.kind === kind);
  if (plugin?.needs.includes('expectedOutput'))
    return forAll('SKIPPED', 'It needs an expected output, which live traffic lacks.');
  if (plugin && isPairwise(plugin)) return forAll('SKIPPED', 'It compares with a baseline, which live traffic lacks.');
  if (plugin?.scope === 'RUN') return forAll('SKIPPED', 'It scores whole experiments.');
  const pin = await orRefusal(async () => {
    const pinned = await pinEvaluator(services, kind, config);
    if (services.rules.maxLiveUsdPerDay !== undefined) await checkPriced(services, pinned, name);
    return pinned;
  });
  if (pin instanceof ExpectedError) return forAll('ERROR', pin.message, UNAVAILABLE);

  const runKey = `live ${projectId} ${contentHash(pin.config)}`;
  const evaluator = readyEvaluator(services, pin, { ...session, threshold, runKey });
  const [results = []] = await evaluate([evaluator], withoutTrustedKeys(subjects, plugins, pin), signal);
  return results.map((result): LiveResult => {
    if (result.status !== 'SCORED') {
      const { status, explanation, retryable } = result;
      return { name, kind, status: status === 'HALTED' ? 'ERROR' : status, explanation, retryable };
    }
    const { status, score: value, passed, label, explanation, metrics, metadata, costUsd, missing } = result;
    return {
      name,
      kind,
      status,
      value,
      passed,
      label,
      explanation,
      costUsd,
      metadata: metrics ? { ...metadata, metrics } : metadata,
      // The 0 of an application that failed is no judge's verdict, so calibration must not count it.
      ...(!missing && { judgeModel: pin.judgeModel, promptVersion: pin.promptVersion }),
    };
  });
}
