// What a trace keeps of its model calls, so that it can be grouped by model without its spans.
import { groupBy } from '../../base/lists.ts';
import { MAX_INT } from '../../graphql/global-id.ts';
import type { SpanOutline } from './model-calls.ts';

export type Usage = {
  modelCalls: number;
  unpricedCalls: number;
  inputTokens: number | null;
  outputTokens: number | null;
  costUsd: number | null;
};

export type ModelUsage = {
  models: string[];
  /** The calls that name no model are under null. */
  modelUsage: (Usage & { model: string | null })[];
  /** By span id. A span that is not here is no call, or repeats one. */
  callCosts: Record<string, number | null>;
};

function sum(calls: SpanOutline[], field: 'inputTokens' | 'outputTokens' | 'costUsd'): number | null {
  let total: number | null = null;
  for (const { [field]: value } of calls) if (value !== null) total = (total ?? 0) + value;
  return total === null ? null : Math.min(total, MAX_INT);
}

export const usageOf = (calls: SpanOutline[]): Usage => ({
  modelCalls: calls.length,
  unpricedCalls: calls.filter(({ costUsd }) => costUsd === null).length,
  inputTokens: sum(calls, 'inputTokens'),
  outputTokens: sum(calls, 'outputTokens'),
  costUsd: sum(calls, 'costUsd'),
});

export function modelUsageOf(calls: SpanOutline[]): ModelUsage {
  const byModel = [...groupBy(calls, ({ model }) => model)];
  // V8 would make a hidden class for each new key of an ordinary object, and no span id comes twice.
  const callCosts: ModelUsage['callCosts'] = Object.create(null);
  for (const { spanId, costUsd } of calls) callCosts[spanId] = costUsd;
  return {
    models: byModel.flatMap(([model]) => model ?? []).sort(),
    modelUsage: byModel.map(([model, own]) => ({ model, ...usageOf(own) })),
    callCosts,
  };
}
