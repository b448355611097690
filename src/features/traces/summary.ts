// A trace, summed up from whichever of its spans have arrived.
import { groupBy } from '../../base/lists.ts';
import type { SpanKind, Trace } from '../../db/client.ts';
import { type Binding, type Facts, label, type Requests } from './conventions/describe.ts';
import { endOf, modelCalls, type ParentOf, SEPARATE, type SpanOutline } from './model-calls.ts';
import { type ModelUsage, modelUsageOf, usageOf } from './model-usage.ts';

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
  | 'logCharacters'
  | 'sessionIncomplete'
  | 'requests'
  | keyof ModelUsage
> &
  ModelUsage & { requests: Requests | null };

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

/** What these take and give is not the application's question and answer, unless they are all there is. */
const HELPERS: SpanKind[] = SEPARATE.filter((kind) => kind !== 'AGENT');

const mergeBindings = (bindings: Binding[]): Binding =>
  bindings.reduce((sum, { experiment, itemKey, trial }) => ({
    experiment: sum.experiment ?? experiment,
    itemKey: sum.itemKey ?? itemKey,
    trial: sum.trial ?? trial,
  }));

export function summarise(spans: SpanOutline[]): Summary {
  const byId = new Map(spans.map((span) => [span.spanId, span]));
  const parentOf: ParentOf = ({ parentSpanId }) => byId.get(parentSpanId ?? '');
  const ordered = topDown(spans, parentOf);
  const fact = <Name extends keyof Facts>(name: Name): Facts[Name] =>
    ordered.find(({ facts }) => facts[name] !== undefined)?.facts[name];
  const lastEnding = (candidates: SpanOutline[]) => candidates.toSorted((a, b) => endOf(b) - endOf(a))[0];
  const top = ordered[0];
  const calls = modelCalls(ordered, parentOf);
  const startMs = spans.reduce((earliest, span) => Math.min(earliest, span.startMs), Infinity);
  const speaking = ordered.filter((span) => span === top || !HELPERS.includes(span.kind));
  // Of the spans that answer with none above them that does, the last: an agent's earlier model calls are only steps.
  const below = new Set<SpanOutline | undefined>();
  const outermost = ordered.filter((span) => {
    const hidden = below.has(parentOf(span)) || (span !== top && HELPERS.includes(span.kind));
    // A template's output is a prompt, and no answer.
    const answers = span.facts.hasOutput && (span.kind !== 'PROMPT' || spans.length === 1);
    if (hidden || answers) below.add(span);
    return answers && !hidden;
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
    ...usageOf(calls),
    ...modelUsageOf(calls),
    requests: Object.values(requests).some(Boolean) ? requests : null,
  };
}
