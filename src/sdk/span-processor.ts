// Has no imports at run time, so that programs which do not trace load no OpenTelemetry.
import type { ReadableSpan, SpanProcessor } from '@opentelemetry/sdk-trace-base';

export interface SpanSink {
  onStart(span: ReadableSpan): void;
  onEnd(span: ReadableSpan): void;
}

/** Where the spans of each running item's trace go. */
export const spanSinks = new Map<string, SpanSink>();

/**
 * For a program that sets up OpenTelemetry itself: among its span processors, this sends the spans that tasks make
 * to their items' traces. It ignores all others.
 */
export const spanProcessor: SpanProcessor = {
  onStart: (span) => spanSinks.get(span.spanContext().traceId)?.onStart(span),
  onEnd: (span) => spanSinks.get(span.spanContext().traceId)?.onEnd(span),
  forceFlush: async () => {},
  shutdown: async () => {},
};
