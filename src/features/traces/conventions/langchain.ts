// LangChain's and LangGraph's own objects, which every tracer of theirs records as it finds them.
import { isObject, type Json, type JsonObject } from '../../../base/json.ts';
import { langChainMessage } from '../../../formats/messages/langchain-message.ts';
import { readMessages } from '../../../formats/messages/read.ts';

/** The messages of a model's result, or a lone message from a model or a tool. */
export function langChainReply(value: Json | undefined): Json[] | undefined {
  if (!isObject(value)) return undefined;
  const role = langChainMessage(value)?.role;
  if (role === 'assistant' || role === 'tool') return [value];
  // There is a list of choices for each prompt.
  const [choices] = Array.isArray(value.generations) ? value.generations : [];
  const [choice] = Array.isArray(choices) ? choices : [];
  const reply = isObject(choice) ? (choice.message ?? choice.text) : undefined;
  return reply == null ? undefined : [reply];
}

/** The same value, with LangChain's messages in the common shape. */
export function withPlainMessages(value: Json): Json {
  const list = isObject(value) ? value.messages : value;
  const entries = Array.isArray(list) ? list.flat() : [];
  if (!entries.some((entry) => isObject(entry) && langChainMessage(entry))) return value;
  return isObject(value) ? { ...value, messages: readMessages(entries) } : readMessages(entries);
}

const ANSWER_KEYS = ['answer', 'output', 'response', 'text'];

/** A graph returns its whole state. Its answer is the last message, unless the state has a place for one. */
export function finalState(state: JsonObject): Json {
  const plain = withPlainMessages(state);
  if (plain === state || !isObject(plain) || !Array.isArray(plain.messages)) return state;
  const structured = state.structured_response ?? state.structuredResponse;
  if (structured != null) return structured;
  if (ANSWER_KEYS.some((key) => state[key] != null)) return plain;
  const last = plain.messages.at(-1);
  // A tool may end the run with its own result.
  const answers = isObject(last) && (last.role === 'assistant' || last.role === 'tool') && !last.toolCalls;
  return answers ? (last.content ?? '') : plain;
}
