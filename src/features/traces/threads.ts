// Follows the conversations in a trace's model calls. Each call of an agent repeats the one before it and adds to it.
import { canonicalJson } from '../../base/json.ts';
import { groupBy } from '../../base/lists.ts';
import { type ChatMessage, isBlank } from '../../formats/messages/message.ts';
import { messagesOf } from './conventions/content.ts';
import { endOf, SEPARATE } from './model-calls.ts';
import type { ToolSource } from './tool-calls.ts';

/** A message, with when the model call that first showed it began. */
export type TimedMessage = { message: ChatMessage; atMs: number };

/** One conversation with a model. Its first `opening` messages are what its first call was sent. */
export type Thread = { messages: TimedMessage[]; opening: number };

type Reply = { span: ToolSource; messages: ChatMessage[] };

/** From the surest way to know a reply when it is sent back to the model, to the least sure. */
function keysOf({ content, toolCalls }: ChatMessage): string[] {
  if (!toolCalls) return [`said ${content.trim()}`];
  const names = toolCalls.map(({ name }) => name);
  return [`ids ${toolCalls.map(({ id }) => id)} ${names}`, `names ${names}`].flatMap((key) => [
    `${key} ${canonicalJson(toolCalls.map((call) => call.arguments))}`,
    key,
  ]);
}

/** What a tool, a retriever or a guardrail asks of a model is its own affair, and no part of the conversation. */
function speakingSpans(spans: ToolSource[]): ToolSource[] {
  const ids = new Set(spans.map(({ spanId }) => spanId));
  const children = groupBy(spans, ({ parentSpanId }) => parentSpanId);
  const reached = new Set(spans.filter(({ parentSpanId }) => !ids.has(parentSpanId ?? '')));
  for (const span of reached)
    for (const child of children.get(span.spanId) ?? [])
      if (child.kind === 'AGENT' || !SEPARATE.includes(child.kind)) reached.add(child);
  return spans.filter((span) => span.kind === 'LLM' && reached.has(span));
}

/** Each model call that replied, once: a framework and a client may each make a span for it. */
function repliesIn(spans: ToolSource[]): Reply[] {
  const replies = speakingSpans(spans)
    .map((span) => ({ span, messages: messagesOf(span, 'output').filter((message) => !isBlank(message)) }))
    .filter(({ messages }) => messages.length > 0);
  const wrappers = new Set(replies.map(({ span }) => span.parentSpanId));
  const latest = new Map<string, ToolSource>();
  return replies.filter(({ span, messages }) => {
    if (wrappers.has(span.spanId)) return false;
    const said = canonicalJson(messages.map(({ content, toolCalls }) => [content, toolCalls?.map(({ name }) => name)]));
    const same = latest.get(said);
    if (same && endOf(same) > span.startMs && same.facts.tracer !== span.facts.tracer) return false;
    latest.set(said, span);
    return true;
  });
}

/** Some tracers record the id of a call's item where its result has the id of the call. Then they are paired in order. */
function linkedTo(reply: ChatMessage | undefined, added: ChatMessage[]): ChatMessage[] {
  const ids = (reply?.toolCalls ?? []).map(({ id }) => id);
  const results = added.filter(({ role }) => role === 'tool');
  if (results.length !== ids.length || results.some(({ toolCallId }) => ids.includes(toolCallId))) return added;
  const idOf = new Map(results.map((result, at) => [result, ids[at]]));
  return added.map((message) => (idOf.get(message) ? { ...message, toolCallId: idOf.get(message) } : message));
}

/**
 * `spans` are by start time. A call continues the thread whose last reply is the last that it was sent, so a history
 * that was shortened on the way, or handed to another agent, is still one thread.
 */
export function threadsIn(spans: ToolSource[]): Thread[] {
  const threads: Thread[] = [];
  const byLastReply = new Map<string, { thread: Thread; length: number }>();

  function continuedBy(input: ChatMessage[], lastReply: ChatMessage | undefined): Thread | undefined {
    // Where the provider keeps the history, a call is sent only the tools' results.
    if (!lastReply)
      return input.some(({ role }) => role === 'tool')
        ? threads.findLast(({ messages }) => messages.at(-1)?.message.toolCalls)
        : undefined;
    return keysOf(lastReply)
      .map((key) => byLastReply.get(key))
      .find((found) => found && found.length === found.thread.messages.length)?.thread;
  }

  for (const { span, messages: reply } of repliesIn(spans)) {
    const input = messagesOf(span, 'input');
    const lastReplyAt = input.findLastIndex(({ role }) => role === 'assistant');
    const continued = continuedBy(input, input[lastReplyAt]);
    const thread = continued ?? { messages: [], opening: input.length };
    if (!continued) threads.push(thread);
    const since = input.slice(lastReplyAt + 1).filter(({ role }) => role !== 'system');
    const added = continued ? linkedTo(continued.messages.at(-1)?.message, since) : input;
    for (const message of [...added, ...reply]) thread.messages.push({ message, atMs: span.startMs });
    const last = reply.findLast(({ role }) => role === 'assistant');
    for (const key of last ? keysOf(last) : []) byLastReply.set(key, { thread, length: thread.messages.length });
  }
  return threads;
}
