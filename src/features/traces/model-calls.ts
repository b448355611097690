// Finds a trace's model calls, each once, however many spans report it.
import { groupBy } from '../../base/lists.ts';
import type { SpanKind } from '../../db/client.ts';
import type { Description } from './conventions/describe.ts';
import type { RawSpan } from './otlp/decode.ts';

export type SpanOutline = Description &
  Pick<RawSpan, 'spanId' | 'parentSpanId' | 'name' | 'status' | 'startMs' | 'durationMs'>;

export const endOf = ({ startMs, durationMs }: Pick<RawSpan, 'startMs' | 'durationMs'>): number => startMs + durationMs;

export type ParentOf = (span: SpanOutline) => SpanOutline | undefined;

/** A model call below one of these is a call of its own, even when a model call is above. */
export const SEPARATE: SpanKind[] = ['TOOL', 'AGENT', 'RETRIEVER', 'RERANKER', 'EMBEDDING', 'GUARDRAIL', 'EVALUATOR'];

const reportsUsage = ({ inputTokens, outputTokens, costUsd }: SpanOutline): boolean =>
  (inputTokens ?? outputTokens ?? costUsd) !== null;

/** Frameworks, clients and agents each repeat or add up the usage below them, so the innermost report is the call. */
function innermostCalls(spans: SpanOutline[], parentOf: ParentOf): SpanOutline[] {
  // A call that reports no usage still cost something, unless it is the same call as one around it.
  const silent = (span: SpanOutline): boolean => span.kind === 'LLM' && parentOf(span)?.kind !== 'LLM';
  const reporting = spans.filter((span) => reportsUsage(span) || silent(span));
  const aboveAny = new Set<SpanOutline>();
  const wrapping = new Set<SpanOutline>();
  for (const span of reporting.filter(reportsUsage)) {
    let separate = SEPARATE.includes(span.kind);
    for (let above = parentOf(span); above && above !== span; above = parentOf(above)) {
      if (aboveAny.has(above) && (separate || wrapping.has(above))) break;
      aboveAny.add(above);
      if (!separate) wrapping.add(above);
      separate ||= SEPARATE.includes(above.kind);
    }
  }
  // An agent's own total stands for the silent calls below it.
  const covered = (span: SpanOutline): boolean => {
    const above = parentOf(span);
    return !reportsUsage(span) && above !== undefined && reportsUsage(above) && !aboveAny.has(above);
  };
  return reporting
    .filter((span) => !covered(span))
    .filter((span) => !(span.kind === 'LLM' ? wrapping : aboveAny).has(span))
    .map((call) => {
      // A wrapper with the same counts is the same call, and may know its price.
      const above = parentOf(call);
      const same = above?.inputTokens === call.inputTokens && above.outputTokens === call.outputTokens;
      return call.costUsd === null && same ? { ...call, costUsd: above.costUsd } : call;
    });
}

/** How many calls with equal counts may be under way at once and still be paired. It keeps the work linear. */
const MAX_AT_ONCE = 200;

/**
 * Two tracers in one program, such as LangChain's and OpenAI's, each make a span for a call, and need not nest them.
 * Their spans overlap in time and have the same counts. The later to start is nearer to the provider, so it is kept.
 */
function withoutSecondTracer(calls: SpanOutline[]): SpanOutline[] {
  if (calls.every(({ facts }) => facts.tracer === calls[0]?.facts.tracer)) return calls;
  const alike = groupBy(calls, ({ inputTokens, outputTokens }) => `${inputTokens} ${outputTokens}`);
  return [...alike.values()].flatMap((group) => {
    const kept: { call: SpanOutline; tracers: (string | undefined)[] }[] = [];
    for (const call of group.sort((a, b) => a.startMs - b.startMs)) {
      const { tracer } = call.facts;
      const isSame = ({ call: other, tracers }: (typeof kept)[number]): boolean =>
        other.facts.tracer !== undefined && !tracers.includes(tracer) && endOf(other) > call.startMs;
      const same = tracer === undefined ? undefined : kept.slice(-MAX_AT_ONCE).find(isSame);
      if (same) {
        same.tracers.push(tracer);
        same.call = { ...call, costUsd: call.costUsd ?? same.call.costUsd };
      } else kept.push({ call, tracers: [tracer] });
    }
    return kept.map(({ call }) => call);
  });
}

export const modelCalls = (spans: SpanOutline[], parentOf: ParentOf): SpanOutline[] =>
  withoutSecondTracer(innermostCalls(spans, parentOf));
