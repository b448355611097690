import { cleanText } from '../../base/clean.ts';
import type { JsonObject } from '../../base/json.ts';
import type { EvaluationRun } from '../../db/client.ts';
import type { JudgingSession } from '../../models/judging/session.ts';
import type { Sample } from '../../plugin/sample.ts';
import type { PluginHost } from '../../plugin-host/host.ts';
import { type Case, totalTokensOf } from '../experiments/outputs.ts';
import { type NewResult, type Verdict, verdictOf, verdictOfFailure } from './results.ts';

export function sampleOf(row: Case): Sample {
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

/** A judged result says by whom, so that it can be read without its run. */
function withJudge(verdict: Verdict, { judgeModel, embeddingModel, promptVersion }: EvaluationRun): Verdict {
  const model = judgeModel ?? embeddingModel;
  if (model === null || verdict.status === 'SKIPPED') return verdict;
  return {
    ...verdict,
    metadata: { ...verdict.metadata, model, ...(promptVersion && { prompt_version: promptVersion }) },
  };
}

/**
 * A result for each run and case, except where the run was halted. `halts` says why, by the run's id.
 * Plugins see only the outputs that the application did give.
 */
export async function evaluateCases(
  plugins: PluginHost,
  runs: EvaluationRun[],
  cases: Case[],
  { signal, session }: { signal: AbortSignal; session?: JudgingSession },
): Promise<{ results: NewResult[]; halts: Map<number, string> }> {
  const answered = cases.filter(({ failed }) => failed === false);
  const evaluations = runs.map(({ id, kind, config, sourceHash }) => ({
    runKey: `run ${id}`,
    kind,
    config: config as JsonObject,
    sourceHash,
    session,
  }));
  const outcomes = await plugins.evaluate(evaluations, answered.map(sampleOf), { signal });
  const results: NewResult[] = [];
  const halts = new Map<number, string>();
  for (const [nth, run] of runs.entries()) {
    let at = 0;
    for (const row of cases) {
      const outcome = row.failed === false ? outcomes[nth]?.[at++] : null;
      if (outcome === undefined) throw new Error('The plugin host gave fewer outcomes than samples.');
      if (outcome?.status === 'HALTED') halts.set(run.id, cleanText(outcome.explanation));
      else {
        const verdict = outcome ? withJudge(verdictOf(cleanText(outcome), run.threshold), run) : verdictOfFailure(row);
        results.push({ runId: run.id, position: row.position, trial: row.trial, ...verdict });
      }
    }
  }
  return { results, halts };
}
