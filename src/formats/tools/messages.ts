// What an export's conversation gives an item or an output: its prompt, its last answer and its tool calls.
import type { Json, JsonObject } from '../../base/json.ts';
import { langChainMessage } from '../messages/langchain-message.ts';
import type { ChatMessage } from '../messages/message.ts';
import { readContent } from '../messages/parts.ts';
import { readMessages, roleNamed } from '../messages/read.ts';
import { readableTranscript, resultsOf } from '../messages/transcript.ts';
import { joinTexts, objectOf, objectsOf, textOf } from '../responses/fields.ts';
import { filled } from './tool.ts';

const ROLES = ['user', 'assistant', 'system', 'tool'];

/** A message with one of those roles, and with all its other fields. Undefined for any other value. */
function asMessage(value: Json | undefined): JsonObject | undefined {
  const { parts, ...message } = langChainMessage(objectOf(value)) ?? objectOf(value);
  const named = roleNamed(textOf(message.role ?? message.type) ?? '');
  const role = named === 'developer' ? 'system' : named;
  const content = message.content ?? parts;
  if (!ROLES.includes(role) || (content === undefined && !message.tool_calls)) return undefined;
  return { ...message, role, content: content ?? null };
}

/** Undefined unless the value is a list of nothing but messages. */
export function asMessages(value: Json | undefined): JsonObject[] | undefined {
  if (!Array.isArray(value) || value.length === 0) return undefined;
  const messages = value.map(asMessage).filter((message) => message !== undefined);
  return messages.length === value.length ? messages : undefined;
}

/** One question as its text, and anything more as `{role, content}` turns, without ids that differ between runs. */
export function promptOf(messages: JsonObject[]): Json {
  const turns = messages.map(({ role = null, content = null }) => {
    const onlyText = objectsOf(content).every((part) => 'text' in part);
    return { role, content: onlyText ? (readContent(content).text ?? '') : content };
  });
  const [first] = turns;
  return turns.length === 1 && first?.role === 'user' && typeof first.content === 'string' ? first.content : turns;
}

function callsWithResults(messages: ChatMessage[]): JsonObject[] {
  const results = resultsOf(messages);
  return messages
    .flatMap(({ toolCalls }) => toolCalls ?? [])
    .map((requested) => {
      const { id, ...call } = requested;
      const result = results.get(requested);
      // The tools that write no ids have no way to mark a failure either.
      const success = result?.failed ? false : result && id ? true : undefined;
      return filled({ ...call, result: textOf(result?.content), success });
    });
}

/** Every call in a conversation, each with the result that answers its id. */
export const toolCallsIn = (messages: JsonObject[]): JsonObject[] => callsWithResults(readMessages(messages));

/** The messages, if there is more to them than a question and its answer. */
export function transcriptIn(value: Json | undefined): Json | undefined {
  const messages = (Array.isArray(value) && readableTranscript(value)) || [];
  const replies = messages.filter(({ role }) => role === 'assistant');
  return replies.length > 1 || replies.some(({ toolCalls }) => toolCalls) ? value : undefined;
}

export interface Reply {
  output: string;
  reasoning?: string;
  toolCalls: JsonObject[];
}

/** What the assistant said last in a message or a conversation, with the tools it called after the last question. */
export function replyIn(value: Json | undefined): Reply | undefined {
  const messages = readMessages(asMessages(Array.isArray(value) ? value : [value ?? null]) ?? []);
  const turn = messages.slice(messages.findLastIndex(({ role }) => role === 'user') + 1);
  const said = turn.filter(({ role }) => role === 'assistant');
  const last = said.at(-1);
  if (!last) return undefined;
  const thoughts = said.map(({ reasoning }) => reasoning);
  return { output: last.content, reasoning: joinTexts(thoughts, '\n\n'), toolCalls: callsWithResults(turn) };
}
