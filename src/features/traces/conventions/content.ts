// What a span says, whichever convention it is written in.
import { canonicalJson, isObject, type Json, type JsonObject } from '../../../base/json.ts';
import { type ChatMessage, isBlank } from '../../../formats/messages/message.ts';
import { conversationIn, readMessages } from '../../../formats/messages/read.ts';
import { parsed } from '../../../formats/messages/values.ts';
import { readProviderResponse } from '../../../formats/provider-responses.ts';
import { decoded } from './attributes.ts';
import type { Side } from './convention.ts';
import { CONVENTIONS, namedKind } from './fields.ts';
import { attributesWithEvents, type Recorded } from './genai-events.ts';
import { finalState, langChainReply, withPlainMessages } from './langchain.ts';

export function recordedValue(attributes: JsonObject, side: Side): Json | undefined {
  for (const convention of CONVENTIONS) {
    const value = convention.value?.(attributes, side);
    if (value != null) return value;
  }
  return undefined;
}

function recordedMessages(attributes: JsonObject, side: Side): ChatMessage[] {
  for (const convention of CONVENTIONS) {
    const messages = convention.messages?.(attributes, side);
    if (messages?.length) return messages;
  }
  return [];
}

/** The model's reply, if the value is a provider's or LangChain's wrapping of one. */
function replyIn(value: Json | undefined, isModelCall: boolean): ChatMessage[] | undefined {
  // OpenInference does not always say that its output.value is JSON.
  const response = readProviderResponse(isModelCall ? parsed(value) : value);
  if (response) {
    const { text = '', reasoning, toolCalls } = response;
    return [
      { role: 'assistant', content: text, ...(reasoning && { reasoning }), ...(toolCalls.length > 0 && { toolCalls }) },
    ];
  }
  const reply = langChainReply(value);
  if (reply) return readMessages(reply, 'assistant');
  // An application may return messages of its own, and they stay as they are.
  const messages = isModelCall ? conversationIn(value) : undefined;
  return messages?.every(({ role }) => role === 'assistant') ? messages : undefined;
}

/** What a model was sent or what it replied, in one shape for every convention. */
export function messagesOf(span: Recorded, side: Side): ChatMessage[] {
  const attributes = attributesWithEvents(span);
  const kind = namedKind(attributes);
  const value = recordedValue(attributes, side);
  // OpenInference gives a LangChain chain the role of its first message, without the text.
  const recorded = recordedMessages(attributes, side);
  if (!recorded.every(isBlank)) return recorded;
  if (kind === 'TOOL') return [];
  if (side === 'output') return replyIn(value, kind === 'LLM') ?? recorded;
  return (kind === 'LLM' || recorded.length > 0 ? conversationIn(value) : undefined) ?? recorded;
}

/**
 * The text that follows the last tool result, since text is what evaluators compare. Several choices, or calls with
 * no text, stay a list of messages.
 */
function answerOf(messages: ChatMessage[]): Json {
  const spoken = messages.filter(({ content, toolCalls }) => content || toolCalls);
  const [last, ...others] = spoken.slice(spoken.slice(0, -1).findLastIndex(({ role }) => role === 'tool') + 1);
  if (others.length === 0 && (last?.content || !last?.toolCalls)) return last?.content ?? '';
  return spoken.map(({ reasoning: _, ...message }) => message);
}

function outputOf(attributes: JsonObject): Json | undefined {
  const value = recordedValue(attributes, 'output');
  const isModelCall = namedKind(attributes) === 'LLM';
  const reply = replyIn(value, isModelCall);
  if (reply) return answerOf(reply);
  const messages = recordedMessages(attributes, 'output');
  if (messages.length === 0) return isObject(value) ? finalState(value) : value;
  const answer = answerOf(messages);
  if (value === undefined) return answer;
  // Beside messages, an object is either the structured answer itself or a response of a provider that is not known here.
  const isEnvelope =
    isModelCall && typeof value === 'object' && canonicalJson(value) !== canonicalJson(decoded(answer));
  return isEnvelope ? answer : value;
}

function inputOf(attributes: JsonObject): Json | undefined {
  const value = recordedValue(attributes, 'input');
  const isModelCall = namedKind(attributes) === 'LLM';
  const request = isModelCall ? parsed(value) : undefined;
  if (request !== undefined && conversationIn(request)) return withPlainMessages(request);
  // A model's request in a shape that is not known here is told by its messages.
  const messages = value === undefined || isObject(request) ? recordedMessages(attributes, 'input') : [];
  if (messages.length > 0) return messages;
  return value === undefined ? undefined : withPlainMessages(value);
}

export const contentOf = (span: Recorded, side: Side): Json | undefined =>
  (side === 'input' ? inputOf : outputOf)(attributesWithEvents(span));

/** Why a call failed, where a span's output is a provider's response that says so. */
export const responseErrorOf = (span: Recorded): string | undefined =>
  readProviderResponse(parsed(recordedValue(attributesWithEvents(span), 'output')))?.error;

/** What the model thought on the way to a span's output. */
export const reasoningOf = (span: Recorded): string | undefined =>
  messagesOf(span, 'output')
    .flatMap(({ reasoning }) => reasoning ?? [])
    .join('\n\n') || undefined;
