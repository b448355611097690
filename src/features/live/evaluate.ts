// Runs a metrics set's evaluators that need no reference.
import { cleanText } from '../../base/clean.ts';
import { ExpectedError } from '../../base/errors.ts';
import { contentHash, type JsonObject } from '../../base/json.ts';
import type { LiveInteraction } from '../../db/client.ts';
import type { Services } from '../../graphql/context.ts';
import { responseCache } from '../../models/judging/cache.ts';
import { JudgingSession } from '../../models/judging/session.ts';
import type { Document, Sample, ToolCall } from '../../plugin/index.ts';
import { pinEvaluator, pinnedModels } from '../evaluators/pin.ts';
import type { Entry } from '../metrics-sets/entries.ts';
import type { ScoreDraft } from '../scores/scores.ts';
import { verdictOf } from '../scoring/results.ts';

export type Unscored = {
  name: string;
  /** UNAVAILABLE: the evaluator could not run at all. */
  status: 'SKIPPED' | 'UNAVAILABLE' | 'ERROR';
  reason: string;
  /** Trying later may help. */
  retryable?: boolean;
};

const amount = (value: unknown): number | undefined => (typeof value === 'number' ? value : undefined);

function sampleOf({ key, question, answer, history, documents, ...interaction }: LiveInteraction): Sample {
  const metadata = (interaction.metadata ?? {}) as JsonObject;
  return {
    key,
    trial: 1,
    tags: [],
    input: history ? ({ history, question } as JsonObject) : question,
    output: answer,
    documents: (documents as Document[] | null) ?? undefined,
    metadata,
    outputMetadata: metadata,
    latencyMs: amount(metadata.latency_ms),
    costUsd: amount(metadata.cost_usd),
    tokens: amount(metadata.total_tokens) === undefined ? undefined : { total: amount(metadata.total_tokens) },
    toolCalls: (interaction.toolCalls as ToolCall[] | null) ?? undefined,
  };
}

/** For each interaction, its score on one entry or why it has none. */
export async function evaluateEntry(
  services: Services,
  { name, kind, config, threshold }: Entry,
  interactions: LiveInteraction[],
  { projectId, freshSince, signal }: { projectId: number; freshSince?: Date; signal: AbortSignal },
): Promise<(ScoreDraft | Unscored)[]> {
  const { db, plugins, models } = services;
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

  const session = new JudgingSession(models, pinnedModels(services, pin), {
    cache: responseCache(db, projectId, freshSince),
  });
  const runKey = `live ${projectId} ${contentHash(pin.config)}`;
  const [outcomes = []] = await plugins.evaluate([{ kind, ...pin, session, runKey }], interactions.map(sampleOf), {
    signal,
  });
  return cleanText(outcomes).map((outcome, at): ScoreDraft | Unscored => {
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
      passed: verdictOf(outcome, threshold).passed,
      metadata: metrics ? { ...metadata, metrics } : metadata,
      judgeModel: pin.judgeModel,
      promptVersion: pin.promptVersion,
      ...{ name, kind, value, label, explanation, costUsd },
    };
  });
}
