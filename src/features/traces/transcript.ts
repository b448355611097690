// The conversation that a trace holds: its main thread of model calls, with every tool call and the answer.
import { asText, canonicalJson, type Json } from '../../base/json.ts';
import { groupBy } from '../../base/lists.ts';
import { splitReasoning } from '../../base/reasoning.ts';
import { isOutputTool } from '../../formats/messages/agent-entries.ts';
import { messagesOfCall, messagesOfInput } from '../../formats/messages/exchange.ts';
import type { ChatMessage, RequestedCall } from '../../formats/messages/message.ts';
import { conversationIn } from '../../formats/messages/read.ts';
import { resultsOf } from '../../formats/messages/transcript.ts';
import { parsed } from '../../formats/messages/values.ts';
import { answerIn, questionIn } from './conversation.ts';
import { type Thread, type TimedMessage, threadsIn } from './threads.ts';
import { type TimedCall, type ToolSource, timedCallsIn } from './tool-calls.ts';

/** `history` is what came before the trace's question, such as a system prompt and earlier turns. */
export interface TraceConversation {
  history: ChatMessage[];
  turn: ChatMessage[];
  /** Whether it tells more than the trace's input and output do. */
  showsWork: boolean;
}

const callsIn = (messages: TimedMessage[]): RequestedCall[] =>
  messages.flatMap(({ message }) => message.toolCalls ?? []);

const plain = (value: Json): string => canonicalJson(parsed(asText(splitReasoning(value).output).trim()));

function gives(message: ChatMessage | undefined, answer: string): boolean {
  return message?.role === 'assistant' && plain(message.content) === plain(answer);
}

/** Other threads rewrite a query, choose a route or work for another agent, and their "user" is the program. */
function mainThread(threads: Thread[], question: string, answer: string): Thread | undefined {
  const ranked = threads.flatMap((thread) => {
    const { messages, opening } = thread;
    const own = messages.slice(opening);
    const asked = messages.some(({ message }) => message.role === 'user' && message.content.includes(question.trim()));
    const converses = own.some(({ message }) => message.role === 'user');
    const answers = gives(messages.at(-1)?.message, answer);
    const calls = callsIn(own).length;
    const eligible = converses || ((answers || calls > 0) && (asked || threads.length === 1));
    return eligible ? [{ thread, rank: [Number(asked || converses), calls, Number(answers), own.length] }] : [];
  });
  const difference = (a: number[], b: number[]): number => a.map((each, at) => each - (b[at] ?? 0)).find(Boolean) ?? 0;
  return ranked.sort((a, b) => difference(a.rank, b.rank)).at(-1)?.thread;
}

/** The tool call of the trace that each request in the messages stands for. */
function pairCalls(requests: RequestedCall[], calls: TimedCall[]): Map<RequestedCall, TimedCall> {
  const pairs = new Map<RequestedCall, TimedCall>();
  const left = new Set(calls);
  const pairings: ((call: RequestedCall) => string | undefined)[] = [
    ({ id, name }) => id && `${id} ${name}`,
    (call) => `${call.name} ${canonicalJson(call.arguments)}`,
    ({ name }) => name,
    ({ id }) => id,
  ];
  for (const keyOf of pairings) {
    const queues = groupBy([...left].reverse(), keyOf);
    for (const request of requests) {
      const key = pairs.has(request) ? undefined : keyOf(request);
      const call = key ? queues.get(key)?.pop() : undefined;
      if (!call) continue;
      pairs.set(request, call);
      left.delete(call);
    }
  }
  return pairs;
}

/** Adds what only the tools' spans know: results that no model was shown, failures, and calls made outside the thread. */
function withEveryCall(timed: TimedMessage[], calls: TimedCall[]): ChatMessage[] {
  const pairs = pairCalls(callsIn(timed), calls);
  const results = resultsOf(timed.map(({ message }) => message));
  const failed = new Set(
    [...pairs].flatMap(([request, { success }]) => (success === false && results.get(request)) || []),
  );
  const paired = new Set(pairs.values());
  const others = calls.filter((call) => !paired.has(call)).reverse();
  const messages: ChatMessage[] = [];
  const addOthersBefore = (atMs: number): void => {
    for (let call = others.at(-1); call && call.atMs < atMs; call = others.at(-1)) {
      messages.push(...messagesOfCall(call, call.id ?? `call-${messages.length + 1}`));
      others.pop();
    }
  };
  for (const { message, atMs } of timed) {
    if (message.role === 'assistant') addOthersBefore(atMs);
    messages.push(failed.has(message) ? { ...message, failed: true } : message);
    for (const request of message.toolCalls ?? []) {
      const call = results.has(request) ? undefined : pairs.get(request);
      if (call) messages.push(...messagesOfCall(call, request.id).slice(1));
    }
  }
  addOthersBefore(Number.POSITIVE_INFINITY);
  return messages;
}

/** Pydantic AI has the model give its answer as a call, which is no use of a tool. */
function withoutOutputTools({ message, atMs }: TimedMessage): TimedMessage {
  const given = message.toolCalls?.find(({ name }) => isOutputTool(name));
  if (!given) return { message, atMs };
  const { toolCalls: all = [], ...said } = message;
  const toolCalls = all.filter(({ name }) => !isOutputTool(name));
  const content = [said.content, asText(given.arguments)].filter(Boolean).join('\n\n');
  return { message: { ...said, content, ...(toolCalls.length > 0 && { toolCalls }) }, atMs };
}

/** `spans` are by start time. Only those of tools and model calls need their attributes and events. */
export function conversationOfTrace(
  spans: ToolSource[],
  { input, output }: { input?: Json; output?: Json },
): TraceConversation {
  // A model call's span may end in a request for tools, which is no answer.
  const answer = conversationIn(output)?.at(-1)?.toolCalls ? '' : asText(splitReasoning(answerIn(output)).output);
  const thread = mainThread(threadsIn(spans), questionIn(input).question, answer);
  const asked = messagesOfInput(input).map((message) => ({ message, atMs: 0 }));
  const timed = thread?.messages.map(withoutOutputTools) ?? asked;
  const opening = timed.slice(0, thread?.opening);
  const start = Math.max(
    opening.findLastIndex(({ message }) => message.role === 'user'),
    0,
  );
  const calls = timedCallsIn(spans);
  const turn = withEveryCall(timed.slice(start), calls);
  // The application may have changed or replaced what the model said. A tool may also run after the answer.
  const said = turn.findLast(({ role, content }) => role === 'assistant' && content);
  if (answer && !gives(said, answer)) turn.push({ role: 'assistant', content: answer });
  const history = timed.slice(0, start).map(({ message }) => message);
  return { history, turn, showsWork: thread !== undefined || calls.length > 0 };
}

/** A trace that brings the results of the calls on which the one before ended repeats the turn up to those calls. */
function newPartOf(turn: ChatMessage[], before: ChatMessage | undefined): ChatMessage[] {
  if (!before?.toolCalls) return turn;
  const callsOf = ({ toolCalls = [] }: ChatMessage): string =>
    canonicalJson(toolCalls.map(({ id, name }) => [id ?? null, name]));
  const awaited = callsOf(before);
  return turn.slice(
    turn.findLastIndex((message, at) => turn[at + 1]?.role === 'tool' && callsOf(message) === awaited) + 1,
  );
}

/** A session's traces, oldest first. Each repeats the turns before it, so only the first one's history is kept. */
export function joinConversations(conversations: TraceConversation[]): ChatMessage[] {
  const messages = [...(conversations.find(({ turn }) => turn.length > 0)?.history ?? [])];
  let last: ChatMessage | undefined;
  for (const { turn } of conversations) {
    for (const message of newPartOf(turn, last)) messages.push(message);
    last = turn.at(-1) ?? last;
  }
  return messages;
}
