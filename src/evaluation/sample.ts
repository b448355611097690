// How evaluators see what they score. Every sample is made here, whatever its subject is.
import type { Json, JsonObject } from '../base/json.ts';
import { splitReasoning } from '../base/reasoning.ts';
import type { Document, Sample, ToolCall } from '../plugin/sample.ts';

/** What the application was asked: a dataset item, or the same parts of a trace or an interaction. */
export interface TestCase {
  key: string;
  input?: Json;
  expectedOutput?: Json;
  context?: Json;
  metadata?: Json;
  tags?: string[];
  evalType?: string | null;
}

/** What the application did. Null and absent mean the same. */
export interface OutputContent {
  output?: Json;
  documents?: Document[] | null;
  toolCalls?: ToolCall[] | null;
  latencyMs?: number | null;
  inputTokens?: number | null;
  outputTokens?: number | null;
  totalTokens?: number | null;
  costUsd?: number | null;
  attempts?: number | null;
  error?: string | null;
  metadata?: JsonObject | null;
  traceId?: string | null;
  spanId?: string | null;
}

/** One thing to score. */
export interface Subject {
  sample: Sample;
  /** Set when the application gave nothing to score. It explains the 0 that every evaluator then gives. */
  failure?: string;
  /** Set when the subject could not be read. Every evaluator then gives this error. */
  error?: string;
  /** Spans are large, so they are read only for an evaluator that needs them. Throws an `ExpectedError` unless it can give all. */
  loadSpans?(): Promise<Sample['spans']>;
}

const ERROR_SHOWN = 1_000;

export const hasFailed = ({ error, output, documents, toolCalls }: OutputContent): boolean =>
  error != null || (output == null && documents == null && toolCalls == null);

/** Unknown while either part is, because a total that is too low would pass a limit. */
export function totalTokensOf({ inputTokens, outputTokens, totalTokens }: OutputContent): number | null {
  return totalTokens ?? (inputTokens == null || outputTokens == null ? null : inputTokens + outputTokens);
}

/** Explains the 0 of an output that failed. Pass null for one that was never recorded. */
export function failureOf(output: Pick<OutputContent, 'error'> | null): string {
  if (output === null) return 'No output was recorded.';
  return `The application failed: ${output.error?.slice(0, ERROR_SHOWN).toWellFormed() ?? 'it returned nothing.'}`;
}

/** Pass null for an output that was never recorded. */
export function subjectOf(testCase: TestCase, recorded: OutputContent | null, trial = 1): Subject {
  const output = recorded ?? {};
  const tokens = {
    input: output.inputTokens ?? undefined,
    output: output.outputTokens ?? undefined,
    total: totalTokensOf(output) ?? undefined,
  };
  const sample: Sample = {
    key: testCase.key,
    trial,
    input: testCase.input ?? undefined,
    expectedOutput: testCase.expectedOutput ?? undefined,
    context: testCase.context ?? undefined,
    metadata: (testCase.metadata ?? {}) as JsonObject,
    tags: testCase.tags ?? [],
    evalType: testCase.evalType ?? undefined,
    ...splitReasoning(output.output, output.metadata),
    outputMetadata: output.metadata ?? {},
    documents: output.documents ?? undefined,
    toolCalls: output.toolCalls ?? undefined,
    latencyMs: output.latencyMs ?? undefined,
    tokens: Object.values(tokens).some((count) => count !== undefined) ? tokens : undefined,
    costUsd: output.costUsd ?? undefined,
  };
  return { sample, failure: hasFailed(output) ? failureOf(recorded) : undefined };
}

/**
 * For a trace, a span, a session or an interaction. Tracers are often set to record no content, so an absent answer is
 * the application's failure only when it reported an error.
 */
export function liveSubjectOf(testCase: TestCase, output: OutputContent): Subject {
  const { sample, failure } = subjectOf(testCase, output);
  return { sample, failure: output.error != null && output.output == null ? failure : undefined };
}
