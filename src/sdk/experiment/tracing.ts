// A trace for each item, with the task's own spans inside it.
import { setTimeout as sleep } from 'node:timers/promises';
import { context, ROOT_CONTEXT, SpanStatusCode, trace } from '@opentelemetry/api';
import { AsyncLocalStorageContextManager } from '@opentelemetry/context-async-hooks';
import { JsonTraceSerializer } from '@opentelemetry/otlp-transformer';
import { AlwaysOnSampler, BasicTracerProvider, type ReadableSpan } from '@opentelemetry/sdk-trace-base';
import { messageOf } from '../../base/errors.ts';
import type { Json } from '../../base/json.ts';
import { quoted } from '../../base/words.ts';
import type { TaskOutput } from '../../runner/attempt.ts';
import { Outbox } from '../../runner/outbox.ts';
import { notice } from '../notice.ts';
import type { Session } from '../session.ts';
import { spanProcessor, spanSinks } from '../span-processor.ts';

const provider = new BasicTracerProvider({ sampler: new AlwaysOnSampler(), spanProcessors: [spanProcessor] });
// Both do nothing where the program has set up its own.
context.setGlobalContextManager(new AsyncLocalStorageContextManager().enable());
/** Where the program has its own provider, only a span that comes through `spanProcessor` shows that they all do. */
let hearsSpans = trace.setGlobalTracerProvider(provider);

function contentAttributes(side: string, value: Json | undefined): Record<string, string> {
  if (value == null) return {};
  return typeof value === 'string'
    ? { [`${side}.value`]: value }
    : { [`${side}.value`]: JSON.stringify(value), [`${side}.mime_type`]: 'application/json' };
}

/** A stream's span may end a moment after the task has its answer. */
const WAIT_FOR_SPANS_MS = 2_000;
const POLL_MS = 10;

export class ItemTracer {
  readonly #name: string;
  readonly #traceIds: string[] = [];
  readonly #outbox: Outbox<ReadableSpan>;
  /** The names of spans that were waited for in vain, so that no other item waits for them. */
  readonly #neverEnding = new Set<string>();

  constructor({ api, slug }: Session, name: string) {
    this.#name = name;
    this.#outbox = new Outbox((spans) =>
      api
        .exportTraces(slug, JsonTraceSerializer.serializeRequest(spans) ?? new Uint8Array())
        .catch((error: unknown) => {
          // Outputs matter more than their traces, so the run goes on.
          notice(`warning: ${spans.length} spans were not stored. ${messageOf(error)}`);
        }),
    );
  }

  async trace(
    item: { key: string; input: Json },
    run: () => Promise<TaskOutput | undefined>,
  ): Promise<(TaskOutput & { traceId: string; spanId: string; spanCount?: number }) | undefined> {
    await this.#outbox.ready();
    const attributes = {
      'openinference.span.kind': 'CHAIN',
      'deployment.environment.name': 'sdk-experiment',
      metadata: JSON.stringify({ item_key: item.key }),
      ...contentAttributes('input', item.input),
    };
    const span = provider.getTracer('evalgraph').startSpan(this.#name, { attributes }, ROOT_CONTEXT);
    const { traceId, spanId } = span.spanContext();
    this.#traceIds.push(traceId);
    const open = new Set<ReadableSpan>();
    let spanCount = 1;
    spanSinks.set(traceId, {
      onStart(started) {
        hearsSpans = true;
        spanCount++;
        open.add(started);
      },
      onEnd: (ended) => {
        open.delete(ended);
        this.#outbox.add(ended, JSON.stringify(ended.attributes).length);
      },
    });
    const output = await context.with(trace.setSpan(context.active(), span), run);
    const error = output ? output.error : 'It was interrupted.';
    span.setAttributes({
      ...contentAttributes('output', output?.output),
      ...(output?.documents && { 'retrieval.documents': JSON.stringify(output.documents) }),
    });
    span
      .setStatus(error === undefined ? { code: SpanStatusCode.OK } : { code: SpanStatusCode.ERROR, message: error })
      .end();
    if (!output) return undefined;
    // The server completes the output from its spans, so they go first.
    if (spanCount > 1) {
      if (error === undefined) await this.#waitUntilEnded(open);
      await this.#outbox.sent();
    }
    return { ...output, traceId, spanId, spanCount: hearsSpans ? spanCount : undefined };
  }

  async #waitUntilEnded(open: Set<ReadableSpan>): Promise<void> {
    const awaited = (): string[] => [...open].map(({ name }) => name).filter((name) => !this.#neverEnding.has(name));
    const deadline = performance.now() + WAIT_FOR_SPANS_MS;
    while (awaited().length > 0 && performance.now() < deadline) await sleep(POLL_MS);
    const [name, ...others] = awaited();
    if (name === undefined) return;
    if (this.#neverEnding.size === 0)
      notice(
        `warning: The span ${quoted(name)} had not ended when its task did. An output with an open span gets no tool calls, transcript, tokens or cost from its trace.`,
      );
    for (const each of [name, ...others]) this.#neverEnding.add(each);
  }

  async close(): Promise<void> {
    await this.#outbox.flush();
    for (const traceId of this.#traceIds) spanSinks.delete(traceId);
  }
}
