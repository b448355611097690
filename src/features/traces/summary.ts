// A trace, summed up from whichever of its spans have arrived.
import { groupBy } from '../../base/lists.ts';
import type { SpanKind, Trace } from '../../db/client.ts';
import { MAX_INT } from '../../graphql/global-id.ts';
import { type Binding, type Description, type Facts, label, type Requests } from './conventions/describe.ts';
import type { RawSpan } from './otlp/decode.ts';

export type SpanOutline = Description &
  Pick<RawSpan, 'spanId' | 'parentSpanId' | 'name' | 'status' | 'startMs' | 'durationMs'>;
export type Summary = Omit<
  Trace,
  | 'id'
  | 'projectId'
  | 'traceId'
  | 'bindingStatus'
  | 'bindingError'
  | 'experimentId'
  | 'liveNote'
  | 'updatedAt'
  | 'requests'
> & { requests: Requests | null };

type ParentOf = (span: SpanOutline) => SpanOutline | undefined;

/** A model call below one of these is a call of its own, even when a model call is above. */
const SEPARATE: SpanKind[] = ['TOOL', 'AGENT', 'RETRIEVER', 'RERANKER', 'EMBEDDING', 'GUARDRAIL', 'EVALUATOR'];

const reportsUsage = ({ inputTokens, outputTokens, costUsd }: SpanOutline): boolean =>
  (inputTokens ?? outputTokens ?? costUsd) !== null;

/** Frameworks, clients and agents each repeat or add up the usage below them, so the innermost report is the call. */
function modelCalls(spans: SpanOutline[], parentOf: ParentOf): SpanOutline[] {
  // A call that reports no usage still cost something, unless it is the same call as one around it.
  const silent = (span: SpanOutline): boolean => span.kind === 'LLM' && parentOf(span)?.kind !== 'LLM';
  const reporting = spans.filter((span) => reportsUsage(span) || silent(span));
  const [aboveAny, wrapping] = [new Set<SpanOutline>(), new Set<SpanOutline>()];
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

/** Roots first, then each level by time. The order in which spans arrived plays no part. */
function topDown(spans: SpanOutline[], parentOf: ParentOf): SpanOutline[] {
  const byTime = spans.toSorted(
    (a, b) => a.startMs - b.startMs || b.durationMs - a.durationMs || (a.spanId < b.spanId ? -1 : 1),
  );
  const children = groupBy(byTime, parentOf);
  const ordered = new Set(byTime.filter(({ parentSpanId }) => parentSpanId === null));
  const descend = (): void => {
    for (const span of ordered) for (const child of children.get(span) ?? []) ordered.add(child);
  };
  descend();
  for (const orphan of children.get(undefined) ?? []) ordered.add(orphan);
  descend();
  // Whatever is left is its own ancestor.
  return [...new Set([...ordered, ...byTime])];
}

function sum(calls: SpanOutline[], field: 'inputTokens' | 'outputTokens' | 'costUsd'): number | null {
  const known = calls.flatMap((call) => call[field] ?? []);
  return known.length > 0
    ? Math.min(
        known.reduce((total, value) => total + value),
        MAX_INT,
      )
    : null;
}

/** What these take and give is not the application's question and answer, unless they are all there is. */
const HELPERS: SpanKind[] = SEPARATE.filter((kind) => kind !== 'AGENT');

const mergeBindings = (bindings: Binding[]): Binding =>
  bindings.reduce((sum, { experiment, itemKey, trial }) => ({
    experiment: sum.experiment ?? experiment,
    itemKey: sum.itemKey ?? itemKey,
    trial: sum.trial ?? trial,
  }));

const endOf = ({ startMs, durationMs }: SpanOutline): number => startMs + durationMs;

export function summarise(spans: SpanOutline[]): Summary {
  const byId = new Map(spans.map((span) => [span.spanId, span]));
  const parentOf: ParentOf = ({ parentSpanId }) => byId.get(parentSpanId ?? '');
  const ordered = topDown(spans, parentOf);
  const fact = <Name extends keyof Facts>(name: Name): Facts[Name] =>
    ordered.find(({ facts }) => facts[name] !== undefined)?.facts[name];
  const lastEnding = (candidates: SpanOutline[]) => candidates.toSorted((a, b) => endOf(b) - endOf(a))[0];
  const [top, calls] = [ordered[0], modelCalls(ordered, parentOf)];
  const startMs = spans.reduce((earliest, span) => Math.min(earliest, span.startMs), Infinity);
  const speaking = ordered.filter((span) => span === top || !HELPERS.includes(span.kind));
  // Of the spans that answer with none above them that does, the last: an agent's earlier model calls are only steps.
  const below = new Set<SpanOutline | undefined>();
  const outermost = ordered.filter((span) => {
    const [hidden, helper] = [below.has(parentOf(span)), span !== top && HELPERS.includes(span.kind)];
    if (hidden || helper || span.facts.hasOutput) below.add(span);
    return span.facts.hasOutput && !hidden && !helper;
  });
  const asked = ordered.flatMap(({ facts }) => facts.binding ?? []);
  const requests = {
    binding: asked.length > 0 ? mergeBindings(asked) : undefined,
    live: fact('live'),
    langfuseRun: fact('langfuseRun'),
  };
  return {
    name: fact('traceName') ?? label(top?.name ?? ''),
    status: (['ERROR', 'OK'] as const).find((status) => spans.some((span) => span.status === status)) ?? 'UNSET',
    startTime: new Date(startMs),
    durationMs: spans.reduce((longest, span) => Math.max(longest, span.startMs - startMs + span.durationMs), 0),
    spanCount: spans.length,
    rootSpanId: top?.parentSpanId === null ? top.spanId : null,
    inputSpanId: speaking.find(({ facts }) => facts.hasInput)?.spanId ?? null,
    outputSpanId: lastEnding(outermost)?.spanId ?? null,
    documentsSpanId: lastEnding(ordered.filter(({ facts }) => facts.hasDocuments))?.spanId ?? null,
    environment: fact('environment') ?? null,
    release: fact('release') ?? null,
    userId: fact('userId') ?? null,
    sessionId: fact('sessionId') ?? null,
    tags: [...new Set(ordered.flatMap(({ facts }) => facts.tags ?? []))],
    metadata: fact('metadata') ?? null,
    modelCalls: calls.length,
    unpricedCalls: calls.filter(({ costUsd }) => costUsd === null).length,
    inputTokens: sum(calls, 'inputTokens'),
    outputTokens: sum(calls, 'outputTokens'),
    costUsd: sum(calls, 'costUsd'),
    requests: Object.values(requests).some(Boolean) ? requests : null,
  };
}
