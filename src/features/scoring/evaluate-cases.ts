import { cleanText } from '../../base/clean.ts';
import type { JsonObject } from '../../base/json.ts';
import type { EvaluationRun } from '../../db/client.ts';
import type { Sample } from '../../plugin/sample.ts';
import type { PluginHost } from '../../plugin-host/host.ts';
import { type Case, totalTokensOf } from '../experiments/outputs.ts';
import { type NewResult, verdictOf, verdictOfFailure } from './results.ts';

function sampleOf(row: Case): Sample {
  const tokens = {
    input: row.inputTokens ?? undefined,
    output: row.outputTokens ?? undefined,
    total: totalTokensOf(row) ?? undefined,
  };
  return {
    key: row.key,
    trial: row.trial,
    input: row.input ?? undefined,
    expectedOutput: row.expectedOutput ?? undefined,
    context: row.context ?? undefined,
    metadata: row.itemMetadata ?? {},
    tags: row.tags,
    output: row.output ?? undefined,
    outputMetadata: row.metadata ?? {},
    documents: row.documents ?? undefined,
    toolCalls: row.toolCalls ?? undefined,
    latencyMs: row.latencyMs ?? undefined,
    tokens: Object.values(tokens).some((count) => count !== undefined) ? tokens : undefined,
    costUsd: row.costUsd ?? undefined,
  };
}

/** A result for each run and case. Plugins see only the outputs that the application did give. */
export async function evaluateCases(
  plugins: PluginHost,
  runs: EvaluationRun[],
  cases: Case[],
  signal: AbortSignal,
): Promise<NewResult[]> {
  const answered = cases.filter(({ failed }) => failed === false);
  const evaluations = runs.map(({ kind, config }) => ({ kind, config: config as JsonObject }));
  const outcomes = await plugins.evaluate(evaluations, answered.map(sampleOf), { signal });
  return runs.flatMap(({ id: runId, threshold }, nth) => {
    let at = 0;
    return cases.map((row) => {
      const outcome = row.failed === false ? outcomes[nth]?.[at++] : null;
      if (outcome === undefined) throw new Error('The plugin host gave fewer outcomes than samples.');
      if (outcome?.status === 'HALTED') throw new Error(outcome.explanation);
      const verdict = outcome ? verdictOf(cleanText(outcome), threshold) : verdictOfFailure(row);
      return { runId, position: row.position, trial: row.trial, ...verdict };
    });
  });
}
