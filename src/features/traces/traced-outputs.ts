// What an experiment's output gains from the trace that it names.
import { setTimeout as sleep } from 'node:timers/promises';
import { conflict } from '../../base/errors.ts';
import { piecesOf } from '../../base/lists.ts';
import type { Db } from '../../db/client.ts';
import { hasFailed, type OutputContent, type OutputTraces, totalTokensOf } from '../../evaluation/sample.ts';
import type { ChatMessage } from '../../formats/messages/message.ts';
import { readableTranscript } from '../../formats/messages/transcript.ts';
import { findTraces, loadEnds } from './contents.ts';
import { messagesOf } from './conventions/content.ts';
import { modelCalls, type SpanOutline } from './model-calls.ts';
import { loadWork, type Source, sourceOfSpan, spansOf, type WorkSpan } from './sources.ts';
import { toolCallsIn } from './tool-calls.ts';
import { conversationOfTrace, joinConversations } from './transcript.ts';

/** OpenTelemetry's exporters send their spans every 5 seconds, so a trace often arrives after its output. */
const WAIT_FOR_TRACE_MS = 10_000;
const POLL_MS = 250;
const TRACES_AT_ONCE = 10;
/** Evalgraph's SDK and Langfuse's both give an experiment's traces this environment. */
export const EXPERIMENT_ENVIRONMENT = 'sdk-experiment';

/** The output's own span and those below it or, if it names none, its whole trace. Undefined until that has ended. */
async function sourceOf(db: Db, projectId: number, { traceId, spanId }: OutputContent): Promise<Source | undefined> {
  const [trace] = await findTraces(db, [{ projectId, traceId: traceId ?? null }]);
  if (!trace) return undefined;
  // A span is sent when it ends, so those below it have normally arrived before it.
  if (spanId) return (await sourceOfSpan(db, trace, spanId.toLowerCase()))[0];
  return trace.rootSpanId ? trace : undefined;
}

/** Undefined if it has not arrived in time. */
async function awaitSource(
  db: Db,
  projectId: number,
  output: OutputContent,
  recordedAt: Date | null,
): Promise<Source | undefined> {
  for (;;) {
    const source = await sourceOf(db, projectId, output);
    const isLate = !recordedAt || Date.now() >= recordedAt.getTime() + WAIT_FOR_TRACE_MS;
    if (isLate || (source && !awaitsSpans(source, output))) return source;
    await sleep(POLL_MS);
  }
}

/** The SDK sends a task's own span at once. Spans that it could not count come later, through the program's exporter. */
const awaitsSpans = (source: Source, { spanCount }: OutputContent): boolean =>
  spanCount == null ? source.environment === EXPERIMENT_ENVIRONMENT : source.spanCount < spanCount;

const notArrived = (traceId: string): Error =>
  conflict(
    `The spans of its trace ${traceId} have not arrived, or were deleted. Send them, then retry the run's errors.`,
  );

/** Unknown if any call does not say, because a total that is too low would pass a limit. */
function usageOf(spans: SpanOutline[]): Pick<OutputContent, 'inputTokens' | 'outputTokens' | 'costUsd'> {
  const byId = new Map(spans.map((span) => [span.spanId, span]));
  const calls = modelCalls(spans, ({ parentSpanId }) => byId.get(parentSpanId ?? ''));
  const total = (amountOf: (call: SpanOutline) => number | null): number | undefined => {
    const known = calls.flatMap((call) => amountOf(call) ?? []);
    return known.length > 0 && known.length === calls.length ? known.reduce((sum, amount) => sum + amount) : undefined;
  };
  return {
    inputTokens: total(({ inputTokens }) => inputTokens),
    outputTokens: total(({ kind, outputTokens }) => outputTokens ?? (kind === 'EMBEDDING' ? 0 : null)),
    costUsd: total(({ costUsd }) => costUsd),
  };
}

/** Where the task counts other tokens than the trace does, the trace's cost is not that of the same calls. */
function withUsage<Output extends OutputContent>(output: Output, spans: SpanOutline[]): Output {
  const traced = usageOf(spans);
  const { inputTokens, outputTokens, totalTokens, costUsd } = output;
  if ((inputTokens ?? outputTokens ?? totalTokens) == null)
    return { ...output, ...traced, costUsd: costUsd ?? traced.costUsd };
  const agrees = totalTokensOf(output) !== null && totalTokensOf(output) === totalTokensOf(traced);
  return agrees ? { ...output, costUsd: costUsd ?? traced.costUsd } : output;
}

/** Whether the longer conversation has every word of the shorter, in order. */
function includesAll(longer: ChatMessage[], shorter: ChatMessage[]): boolean {
  let at = 0;
  for (const { role, content } of longer) if (role === shorter[at]?.role && content === shorter[at]?.content) at++;
  return at === shorter.length;
}

function withWork<Output extends OutputContent>(output: Output, spans: WorkSpan[], traced?: ChatMessage[]): Output {
  const given = output.transcript == null ? [] : readableTranscript(output.transcript);
  if (!given || given.some(({ toolCalls }) => toolCalls)) return output;
  const calls = toolCallsIn(spans);
  // No call in the trace means that none was made only if the trace shows what the model replied.
  const known = calls.length > 0 || spans.some((span) => span.kind === 'LLM' && messagesOf(span, 'output').length > 0);
  // Tool calls count as something to score, so they would hide that the task returned nothing.
  const isEmpty = output.error == null && given.length === 0 && hasFailed(output);
  // A tracer's odd role must not get the output refused.
  const tellsMore =
    traced && readableTranscript(traced) && (given.length === 0 || (calls.length > 0 && includesAll(traced, given)));
  // An empty list may be only what a simulation's turns showed, or the calls of an agent's last step.
  const reported = output.toolCalls?.length === 0 && calls.length > 0 ? undefined : output.toolCalls;
  return {
    ...output,
    toolCalls: reported ?? (known && !isEmpty ? calls : undefined),
    transcript: tellsMore && !isEmpty ? traced : output.transcript,
  };
}

/** The conversation of each source, where it tells more than the input and the output do. */
async function readWork(db: Db, sources: Source[]): Promise<{ spans: WorkSpan[]; transcript?: ChatMessage[] }[]> {
  const ends = await loadEnds(db, sources);
  return (await loadWork(db, sources)).map((spans, at) => {
    const conversation = conversationOfTrace(spans, ends[at] ?? {});
    return { spans, transcript: conversation.showsWork ? joinConversations([conversation]) : undefined };
  });
}

export const outputTraces: OutputTraces = {
  async spansOf(db, projectId, output, recordedAt) {
    if (output.traceId == null) return undefined;
    const source = await awaitSource(db, projectId, output, recordedAt);
    if (!source) throw notArrived(output.traceId);
    return spansOf(db, [source]);
  },

  async transcriptOf(db, projectId, output, recordedAt) {
    const { traceId, spanCount } = output;
    if (traceId == null || spanCount === 1) return undefined;
    const source = await awaitSource(db, projectId, output, recordedAt);
    if (spanCount != null && (!source || source.spanCount < spanCount)) throw notArrived(traceId);
    // An id from another tool's file may name a trace that was never sent here.
    return source && (await readWork(db, [source]))[0]?.transcript;
  },

  async fill(db, projectId, outputs) {
    const filled = new Map<OutputContent, (typeof outputs)[number]>();
    const traced = outputs.filter(({ traceId, spanCount }) => traceId != null && spanCount != null && spanCount > 1);
    for (const some of piecesOf(traced, TRACES_AT_ONCE)) {
      const found = await Promise.all(
        some.map(async (output) => ({ output, source: await sourceOf(db, projectId, output) })),
      );
      const whole = found.flatMap(({ output, source }) =>
        source && source.spanCount >= (output.spanCount ?? 0) ? [{ output, source }] : [],
      );
      const work = await readWork(
        db,
        whole.map(({ source }) => source),
      );
      for (const [at, { output }] of whole.entries()) {
        const { spans = [], transcript } = work[at] ?? {};
        filled.set(output, withWork(withUsage(output, spans), spans, transcript));
      }
    }
    return outputs.map((output) => filled.get(output) ?? output);
  },
};
