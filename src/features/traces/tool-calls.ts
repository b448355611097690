// A trace's tool calls, from the spans of its tools and from what its models asked for.
import { canonicalJson, isObject, type Json } from '../../base/json.ts';
import { groupBy } from '../../base/lists.ts';
import { isOutputTool } from '../../formats/messages/agent-entries.ts';
import { langChainMessage } from '../../formats/messages/langchain-message.ts';
import type { ChatMessage } from '../../formats/messages/message.ts';
import { asName, parsed } from '../../formats/messages/values.ts';
import type { ToolCall } from '../../plugin/index.ts';
import { contentOf, messagesOf, recordedValue } from './conventions/content.ts';
import type { Facts } from './conventions/describe.ts';
import { readFields } from './conventions/fields.ts';
import type { Recorded } from './conventions/genai-events.ts';
import { endOf, type SpanOutline } from './model-calls.ts';

export type ToolSource = Recorded &
  Pick<SpanOutline, 'spanId' | 'parentSpanId' | 'name' | 'kind' | 'status' | 'startMs' | 'durationMs'> & {
    facts: Pick<Facts, 'tracer'>;
  };

type Found = ToolCall & { id?: string; span: ToolSource };

const namesItsTool = ({ attributes }: ToolSource): boolean => readFields(attributes).values.toolName !== undefined;

const isSame = (a: Json | undefined, b: Json | undefined): boolean => canonicalJson(a) === canonicalJson(b);

function executedCall(span: ToolSource): Found {
  const { toolName, toolCallId } = readFields(span.attributes).values;
  // LangChain's tools return a message, and report a handled error there.
  const output = recordedValue(span.attributes, 'output');
  const message = isObject(output) ? langChainMessage(output) : undefined;
  return {
    span,
    id: asName(toolCallId ?? message?.tool_call_id),
    name: asName(toolName ?? span.attributes['traceloop.entity.name']) ?? span.name,
    arguments: contentOf(span, 'input'),
    result: message || output === undefined ? parsed(contentOf(span, 'output')) : output,
    success: span.status !== 'ERROR' && message?.status !== 'error',
  };
}

/** A tool that is traced by its framework and by a decorator has two spans, one inside the other. */
function executedCalls(spans: ToolSource[]): Found[] {
  const calls = new Map(spans.map((span) => [span.spanId, executedCall(span)]));
  return [...calls.values()].filter((call) => {
    const outer = calls.get(call.span.parentSpanId ?? '');
    if (!outer || outer === call || outer.name !== call.name) return true;
    return !(
      (call.id && call.id === outer.id) ||
      isSame(call.arguments, outer.arguments) ||
      (call.result !== undefined && isSame(call.result, outer.result))
    );
  });
}

/** A model is shown the results of its calls at the end of its next input. */
function addResults(waiting: Found[], input: ChatMessage[]): Found[] {
  const results = input
    .slice(input.findLastIndex(({ role }) => role === 'assistant') + 1)
    .filter(({ role }) => role === 'tool');
  if (results.length === 0) return waiting;
  const byId = groupBy(results, ({ toolCallId }) => toolCallId);
  // Some providers have no ids, and some tracers record the wrong one.
  const byPlace = results.length === waiting.length && !waiting.some(({ id }) => id && byId.has(id));
  return waiting.filter((call, at) => {
    const result = byPlace ? results[at] : call.id ? byId.get(call.id)?.shift() : undefined;
    if (result) Object.assign(call, { result: parsed(result.content), ...(result.failed && { success: false }) });
    return !result;
  });
}

/** Bounds the work for a trace whose calls are never answered. */
const MAX_WAITING = 1_000;

function requestedCalls(spans: ToolSource[]): Found[] {
  const calls: Found[] = [];
  let waiting: Found[] = [];
  for (const span of spans) {
    const isEarlier = (call: Found): boolean => endOf(call.span) <= span.startMs || !isSameModelCall(call.span, span);
    const earlier = waiting.filter(isEarlier);
    const alongside = waiting.filter((call) => !isEarlier(call));
    const unanswered = earlier.length > 0 ? addResults(earlier, messagesOf(span, 'input')) : [];
    const asked = messagesOf(span, 'output')
      .flatMap(({ toolCalls }) => toolCalls ?? [])
      .filter(({ name }) => !isOutputTool(name))
      .filter((call) => !alongside.some((other) => other.name === call.name && isSame(other.arguments, call.arguments)))
      .map((call) => ({ ...call, span }));
    for (const call of asked) calls.push(call);
    waiting = [...unanswered, ...alongside, ...asked].slice(-MAX_WAITING);
  }
  return calls;
}

/** For spans that overlap in time. */
const isSameModelCall = (a: ToolSource, b: ToolSource): boolean =>
  a.spanId === b.parentSpanId || b.spanId === a.parentSpanId || a.facts.tracer !== b.facts.tracer;

/** From the surest way to pair a request with a tool's span to the least sure: a span may name its tool otherwise. */
const PAIRINGS: ((call: Found) => string | undefined)[] = [
  ({ id, name }) => id && `${id} ${name}`,
  (call) => `${call.name} ${canonicalJson(call.arguments)}`,
  ({ name }) => name,
  ({ id }) => id,
  ({ arguments: given }) => (isObject(given) && Object.keys(given).length > 0 ? canonicalJson(given) : undefined),
  ({ span }) => (span.kind === 'TOOL' && namesItsTool(span) ? undefined : 'any'),
];

/** The requests that no tool's span stands for. */
function unexecuted(requested: Found[], executed: Found[]): Found[] {
  const requests = new Set(requested);
  const spans = new Set(executed);
  for (const keyOf of PAIRINGS) {
    const queues = groupBy([...requests].reverse(), keyOf);
    for (const call of spans) {
      const key = keyOf(call);
      const queue = key ? queues.get(key) : undefined;
      const request = queue?.at(-1);
      // A tool cannot run before the model that asks for it has started.
      if (!request || request.span.startMs > call.span.startMs) continue;
      queue?.pop();
      requests.delete(request);
      spans.delete(call);
      // OpenInference records the value of a lone argument without its name.
      if (request.name === call.name && !isObject(call.arguments)) {
        const given = parsed(call.arguments);
        call.arguments = isObject(given) ? given : (request.arguments ?? given);
      }
    }
  }
  return [...requests];
}

export type TimedCall = ToolCall & { id?: string; atMs: number };

/** `spans` are a trace's tools and model calls, by start time. A call that has no span of its own has no `success`. */
export function timedCallsIn(spans: ToolSource[]): TimedCall[] {
  const executed = executedCalls(spans.filter(({ kind }) => kind === 'TOOL'));
  const requested = unexecuted(requestedCalls(spans.filter(({ kind }) => kind === 'LLM')), executed);
  return [...requested, ...executed]
    .map(({ span, ...call }) => ({ ...call, atMs: span.kind === 'TOOL' ? span.startMs : endOf(span) }))
    .sort((a, b) => a.atMs - b.atMs);
}

export const toolCallsIn = (spans: ToolSource[]): ToolCall[] =>
  timedCallsIn(spans).map(({ id: _, atMs: __, ...call }) => call);
