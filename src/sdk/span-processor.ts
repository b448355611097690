// Has no imports at run time, so that programs which do not trace load no OpenTelemetry.
import type { Context, Span } from '@opentelemetry/api';
import type { ReadableSpan, SpanProcessor } from '@opentelemetry/sdk-trace-base';

/** @internal */
export interface SpanSink {
  onStart(span: ReadableSpan): void;
  onEnd(span: ReadableSpan): void;
}

/**
 * Where the spans of each running item's trace go.
 * @internal
 */
export const spanSinks = new Map<string, SpanSink>();

/** OpenTelemetry's `SpanProcessor`, said with the types of its API, since users need not have its SDK. */
export interface TaskSpanProcessor {
  onStart(span: Pick<Span, 'spanContext'>, parentContext: Context): void;
  onEnd(span: Pick<Span, 'spanContext'>): void;
  forceFlush(): Promise<void>;
  shutdown(): Promise<void>;
}

/**
 * For a program that sets up OpenTelemetry itself: among its span processors, this sends the spans that tasks make
 * to their items' traces. It ignores all others.
 */
export const spanProcessor: TaskSpanProcessor = {
  onStart: (span: ReadableSpan) => spanSinks.get(span.spanContext().traceId)?.onStart(span),
  onEnd: (span: ReadableSpan) => spanSinks.get(span.spanContext().traceId)?.onEnd(span),
  forceFlush: async () => {},
  shutdown: async () => {},
} satisfies SpanProcessor;
