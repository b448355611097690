// Chat messages as OpenAI, Anthropic, Gemini, Bedrock, LangChain, Ragas and Inspect write them.
import { isObject, type Json, type JsonObject } from '../../base/json.ts';
import { readContent } from '../responses/content.ts';
import { joinTexts, objectOf, objectsOf, textOf } from '../responses/fields.ts';
import { readChatMessage } from '../responses/openai-chat.ts';
import { parseArguments } from '../responses/response.ts';
import { filled } from './tool.ts';

const ROLES = new Map(
  Object.entries({
    user: 'user',
    human: 'user',
    HumanMessage: 'user',
    assistant: 'assistant',
    ai: 'assistant',
    model: 'assistant',
    AIMessage: 'assistant',
    AIMessageChunk: 'assistant',
    system: 'system',
    developer: 'system',
    SystemMessage: 'system',
    tool: 'tool',
    ToolMessage: 'tool',
  }),
);

/** A message with one of the roles user, assistant, system and tool. Undefined for any other value. */
function asMessage(value: Json | undefined): JsonObject | undefined {
  const outer = objectOf(value);
  // LangChain may wrap the fields, and then names the class in its id.
  const message = objectOf(outer.kwargs ?? (outer.type && outer.data) ?? outer);
  const className = Array.isArray(outer.id) ? outer.id.at(-1) : undefined;
  const role = ROLES.get(textOf(message.role ?? message.type ?? className) ?? '');
  const content = message.content ?? message.parts;
  if (!role || (content === undefined && !message.tool_calls)) return undefined;
  // Gemini's and Bedrock's parts have no type.
  const typed = (part: Json): Json => (isObject(part) && 'text' in part ? { type: 'text', ...part } : part);
  return { ...message, role, content: Array.isArray(content) ? content.map(typed) : (content ?? null) };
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

/** Every call in a conversation, each with the result that answers its id. */
export function toolCallsIn(messages: JsonObject[]): JsonObject[] {
  const results = new Map(
    messages.flatMap((message) => (message.tool_call_id ? [[message.tool_call_id, message]] : [])),
  );
  return messages
    .flatMap((message) => objectsOf(message.tool_calls))
    .map((call) => {
      const called = objectOf(call.function);
      const result = call.id ? results.get(call.id) : undefined;
      const failed = Boolean(result?.error) || result?.status === 'error';
      return filled({
        name: call.name ?? called.name ?? call.function,
        arguments: call.args ?? call.arguments ?? parseArguments(called.arguments),
        result: objectOf(result?.error).message ?? readContent(result?.content).text,
        success: result && !failed,
      });
    });
}

export interface Reply {
  output: string;
  reasoning?: string;
  toolCalls: JsonObject[];
}

/** What the assistant said last in a message or a conversation, with the tools it called after the last question. */
export function replyIn(value: Json | undefined): Reply | undefined {
  const messages = asMessages(Array.isArray(value) ? value : [value ?? null]);
  const turn = messages?.slice(messages.findLastIndex(({ role }) => role === 'user') + 1) ?? [];
  const said = turn.filter(({ role }) => role === 'assistant').map(readChatMessage);
  if (said.length === 0) return undefined;
  const thoughts = said.map(({ reasoning }) => reasoning);
  return { output: said.at(-1)?.text ?? '', reasoning: joinTexts(thoughts, '\n\n'), toolCalls: toolCallsIn(turn) };
}
