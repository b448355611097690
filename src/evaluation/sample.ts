// How evaluators see what they score. Every sample is made here, whatever its subject is.
import { badInput } from '../base/errors.ts';
import type { Json, JsonObject } from '../base/json.ts';
import { splitReasoning } from '../base/reasoning.ts';
import type { Db } from '../db/client.ts';
import type { ChatMessage } from '../formats/messages/message.ts';
import { isTranscript, readTranscript, withOutcome } from '../formats/messages/transcript.ts';
import { BadValue } from '../formats/record.ts';
import type { Document, Sample, Simulation, ToolCall } from '../plugin/sample.ts';
import { abandonmentOf, isAbandoned } from './simulation.ts';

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
  /** The conversation as it was recorded, in any shape that `readTranscript` takes. */
  transcript?: Json;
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
  /** How many spans the task began. With fewer, its trace is not whole. */
  spanCount?: number | null;
  simulation?: Simulation | null;
}

export type OutputStatus = 'OK' | 'FAILED' | 'MISSING' | 'ABANDONED';

/** What a baseline did on the same item. */
export interface BaselineSide {
  /** Without its reasoning. */
  answer?: Json;
  /** Set when it gave nothing to score. */
  failure?: string;
  /** Set when what it would have answered is not known. */
  error?: string;
}

/** Reads the traces that outputs name. With `recordedAt`, a trace that may still be on its way is waited for. */
export interface OutputTraces {
  spansOf(db: Db, projectId: number, output: OutputContent, recordedAt: Date | null): Promise<Sample['spans']>;
  /** Undefined where the trace tells no more than the input and the output do. */
  transcriptOf(
    db: Db,
    projectId: number,
    output: OutputContent,
    recordedAt: Date | null,
  ): Promise<Sample['transcript']>;
  /** Gives each output whose spans have all arrived the tool calls, transcript, tokens and cost that it lacks. */
  fill<Output extends OutputContent>(db: Db, projectId: number, outputs: Output[]): Promise<Output[]>;
}

/** One thing to score. */
export interface Subject {
  sample: Sample;
  /** Set when the application gave nothing to score. It explains the 0 that every evaluator then gives. */
  failure?: string;
  /** Only pairwise evaluators read it. They skip a subject without one. */
  baseline?: BaselineSide;
  /** Set when the subject could not be read. Every evaluator then gives this error. */
  error?: string;
  /** Spans are large, so they are read only for an evaluator that needs them. Throws an `ExpectedError` unless it can give all. */
  loadSpans?(): Promise<Sample['spans']>;
  /** The same for the conversation, if one was recorded. The core adds what it leaves out, or makes one. */
  loadTranscript?(): Promise<ChatMessage[] | undefined>;
  /** The stored transcript as it was sent. */
  loadRawTranscript?(): Promise<Json | undefined>;
}

const ERROR_SHOWN = 1_000;

export const hasFailed = ({ error, output, documents, toolCalls, simulation }: OutputContent): boolean =>
  !isAbandoned({ simulation }) && (error != null || (output == null && documents == null && toolCalls == null));

/** Unknown while either part is, because a total that is too low would pass a limit. */
export function totalTokensOf({ inputTokens, outputTokens, totalTokens }: OutputContent): number | null {
  return totalTokens ?? (inputTokens == null || outputTokens == null ? null : inputTokens + outputTokens);
}

/** Explains the 0 of an output that failed. Pass null for one that was never recorded. */
export function failureOf(output: Pick<OutputContent, 'error'> | null): string {
  if (output === null) return 'No output was recorded.';
  return `The application failed: ${output.error?.slice(0, ERROR_SHOWN).toWellFormed() ?? 'it returned nothing.'}`;
}

/** Adds the answer and the tool calls that follow from its transcript. Throws `BadValue` if that cannot be read. */
export function withTranscriptRead<Content extends OutputContent>(content: Content): Content {
  if (content.transcript == null) return content;
  const whole = withOutcome(content, readTranscript(content.transcript));
  // A simulation writes the transcript itself, so one with no calls does not show that the application made none.
  if (content.simulation && !content.toolCalls && whole.toolCalls?.length === 0) whole.toolCalls = undefined;
  // What an application said before it failed is no answer.
  return content.error == null ? whole : { ...whole, output: content.output };
}

/** Before outputs had transcripts, a file's column of that name went to their metadata. */
export function recordedTranscript({ transcript, metadata }: OutputContent): ChatMessage[] | undefined {
  const recorded = transcript ?? (isTranscript(metadata?.transcript) ? metadata?.transcript : undefined);
  if (recorded == null) return undefined;
  try {
    return readTranscript(recorded);
  } catch (error) {
    throw error instanceof BadValue ? badInput(`The output's transcript ${error.message}`) : error;
  }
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
    simulation: output.simulation ?? undefined,
  };
  if (isAbandoned(output)) return { sample, error: abandonmentOf(output.simulation?.reason) };
  const failure = hasFailed(output) ? failureOf(recorded) : undefined;
  return { sample, failure, loadTranscript: async () => recordedTranscript(output) };
}

/**
 * For a trace, a span, a session or an interaction. Tracers are often set to record no content, so an absent answer is
 * the application's failure only when it reported an error.
 */
export function liveSubjectOf(testCase: TestCase, output: OutputContent): Subject {
  const { failure, ...subject } = subjectOf(testCase, output);
  return { ...subject, failure: output.error != null && output.output == null ? failure : undefined };
}
