// Has no imports at run time, so that programs which do not trace load no OpenTelemetry.
import type { ReadableSpan, SpanProcessor } from '@opentelemetry/sdk-trace-base';

/** Where the spans of each running item's trace go. */
export const spanSinks = new Map<string, (span: ReadableSpan) => void>();

/**
 * For a program that sets up OpenTelemetry itself: among its span processors, this sends the spans that tasks make
 * to their items' traces. It ignores all others.
 */
export const spanProcessor: SpanProcessor = {
  onStart() {},
  onEnd: (span) => spanSinks.get(span.spanContext().traceId)?.(span),
  forceFlush: async () => {},
  shutdown: async () => {},
};
