// A trace for each item, with the task's own spans inside it.
import { context, ROOT_CONTEXT, SpanStatusCode, trace } from '@opentelemetry/api';
import { AsyncLocalStorageContextManager } from '@opentelemetry/context-async-hooks';
import { JsonTraceSerializer } from '@opentelemetry/otlp-transformer';
import { AlwaysOnSampler, BasicTracerProvider, type ReadableSpan } from '@opentelemetry/sdk-trace-base';
import { messageOf } from '../../base/errors.ts';
import type { Json } from '../../base/json.ts';
import type { TaskOutput } from '../../runner/attempt.ts';
import { Outbox } from '../../runner/outbox.ts';
import { notice } from '../notice.ts';
import type { Session } from '../session.ts';
import { spanProcessor, spanSinks } from '../span-processor.ts';

const provider = new BasicTracerProvider({ sampler: new AlwaysOnSampler(), spanProcessors: [spanProcessor] });
// Both do nothing where the program has set up its own.
context.setGlobalContextManager(new AsyncLocalStorageContextManager().enable());
trace.setGlobalTracerProvider(provider);

function contentAttributes(side: string, value: Json | undefined): Record<string, string> {
  if (value == null) return {};
  return typeof value === 'string'
    ? { [`${side}.value`]: value }
    : { [`${side}.value`]: JSON.stringify(value), [`${side}.mime_type`]: 'application/json' };
}

export class ItemTracer {
  readonly #name: string;
  readonly #traceIds: string[] = [];
  readonly #outbox: Outbox<ReadableSpan>;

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
  ): Promise<(TaskOutput & { traceId: string; spanId: string }) | undefined> {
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
    spanSinks.set(traceId, (ended) => this.#outbox.add(ended, JSON.stringify(ended.attributes).length));
    const output = await context.with(trace.setSpan(context.active(), span), run);
    const error = output ? output.error : 'It was interrupted.';
    span.setAttributes({
      ...contentAttributes('output', output?.output),
      ...(output?.documents && { 'retrieval.documents': JSON.stringify(output.documents) }),
    });
    span
      .setStatus(error === undefined ? { code: SpanStatusCode.OK } : { code: SpanStatusCode.ERROR, message: error })
      .end();
    return output && { ...output, traceId, spanId };
  }

  async close(): Promise<void> {
    await this.#outbox.flush();
    for (const traceId of this.#traceIds) spanSinks.delete(traceId);
  }
}
