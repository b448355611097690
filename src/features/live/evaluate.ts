// Runs a metrics set's evaluators that need no reference.

import { ExpectedError } from '../../base/errors.ts';
import { contentHash, type JsonObject } from '../../base/json.ts';
import type { LiveInteraction } from '../../db/client.ts';
import { evaluate } from '../../evaluation/evaluate.ts';
import { pinEvaluator, readyEvaluator } from '../../evaluation/evaluators.ts';
import { type Subject, subjectOf } from '../../evaluation/sample.ts';
import type { Services } from '../../graphql/context.ts';
import { responseCache } from '../../models/judging/cache.ts';
import { storedResponses } from '../../models/judging/stored-responses.ts';
import type { Document, ToolCall } from '../../plugin/index.ts';
import type { Entry } from '../metrics-sets/entries.ts';
import type { ScoreDraft } from '../scores/scores.ts';

export type Unscored = {
  name: string;
  /** UNAVAILABLE: the evaluator could not run at all. */
  status: 'SKIPPED' | 'UNAVAILABLE' | 'ERROR';
  reason: string;
  /** Trying later may help. */
  retryable?: boolean;
};

const amount = (value: unknown): number | undefined => (typeof value === 'number' ? value : undefined);

function subjectOfInteraction({ key, question, answer, history, documents, ...interaction }: LiveInteraction): Subject {
  const metadata = (interaction.metadata ?? {}) as JsonObject;
  return subjectOf(
    { key, input: history ? ({ history, question } as JsonObject) : question, metadata },
    {
      output: answer,
      documents: documents as Document[] | null,
      toolCalls: interaction.toolCalls as ToolCall[] | null,
      latencyMs: amount(metadata.latency_ms),
      costUsd: amount(metadata.cost_usd),
      totalTokens: amount(metadata.total_tokens),
      metadata,
    },
  );
}

/** For each interaction, its score on one entry or why it has none. */
export async function evaluateEntry(
  services: Services,
  { name, kind, config, threshold }: Entry,
  interactions: LiveInteraction[],
  { projectId, freshSince, signal }: { projectId: number; freshSince?: Date; signal: AbortSignal },
): Promise<(ScoreDraft | Unscored)[]> {
  const { db, plugins } = services;
  const none = (status: Unscored['status'], reason: string): Unscored[] =>
    interactions.map(() => ({ name, status, reason }));
  const plugin = (await plugins.catalog()).plugins.find((known) => known.kind === kind);
  if (plugin?.needs.includes('expectedOutput'))
    return none('SKIPPED', 'It needs an expected output, which live traffic lacks.');
  if (plugin?.scope === 'RUN') return none('SKIPPED', 'It judges whole experiments.');
  const pin = await pinEvaluator(services, kind, config).catch((error: unknown) =>
    error instanceof ExpectedError ? error : Promise.reject(error),
  );
  if (pin instanceof ExpectedError) return none('UNAVAILABLE', pin.message);

  const cache = responseCache(storedResponses(db, projectId, freshSince));
  const evaluator = readyEvaluator(services, pin, {
    threshold,
    cache,
    runKey: `live ${projectId} ${contentHash(pin.config)}`,
  });
  const [results = []] = await evaluate([evaluator], interactions.map(subjectOfInteraction), signal);
  return results.map((outcome, at): ScoreDraft | Unscored => {
    if (outcome.status === 'HALTED')
      return { name, status: 'ERROR', reason: outcome.explanation, retryable: outcome.retryable };
    if (outcome.status !== 'SCORED')
      return { name, status: outcome.status, reason: outcome.explanation, retryable: outcome.retryable };
    const { question, answer, history, documents } = interactions[at] ?? {};
    const { score: value, label, explanation, metrics, metadata, costUsd } = outcome;
    return {
      place: name,
      interactionKey: interactions[at]?.key,
      traceId: interactions[at]?.traceId,
      subjectHash: contentHash([question, answer, history, documents]),
      source: 'EVALUATOR',
      type: 'NUMERIC',
      passed: outcome.passed,
      metadata: metrics ? { ...metadata, metrics } : metadata,
      judgeModel: pin.judgeModel,
      promptVersion: pin.promptVersion,
      ...{ name, kind, value, label, explanation, costUsd },
    };
  });
}
