// Reads messages, however they are written, into the common shape.
import { asText, canonicalJson, isObject, type Json, type JsonObject } from '../../base/json.ts';
import { errorOf } from '../responses/fields.ts';
import { readChatMessage } from '../responses/openai-chat.ts';
import { langChainMessage } from './langchain-message.ts';
import { type ChatMessage, isBlank, type RequestedCall } from './message.ts';
import { areParts, callOf, isItem, joinParts, linkOf, type Part, readPart, resultText } from './parts.ts';
import { asList, asName, asObject, parsed } from './values.ts';

const ROLES = new Map([
  ['human', 'user'],
  ['ai', 'assistant'],
  ['model', 'assistant'],
  ['function', 'tool'],
]);

/** The common name of a role. */
export const roleNamed = (name: string): string => ROLES.get(name.toLowerCase()) ?? name.toLowerCase();

/** LangChain takes a message as a role and a text. */
const isPair = (entry: Json): entry is [string, Json] =>
  Array.isArray(entry) && entry.length === 2 && /^(system|user|human|assistant|ai)$/.test(asName(entry[0]) ?? '');

function fieldsOf(entry: Json, role: string): JsonObject {
  if (isPair(entry)) return { role: entry[0], content: entry[1] };
  const given = parsed(entry);
  if (!isObject(given) || (typeof entry === 'string' && !given.role)) return { role, content: entry };
  return isItem(given) ? { role: 'assistant', parts: [given] } : (langChainMessage(given) ?? given);
}

function contentParts(content: Json | undefined, role: string): Part[] {
  if (content == null) return [];
  if (Array.isArray(content)) return content.map(readPart);
  // An attribute cannot hold a list of parts, so tracers write it as JSON.
  const written = asList(content);
  return areParts(written, role === 'user') ? written.map(readPart) : [{ text: asText(content) }];
}

/** LangChain has a call both among a message's parts and in its list, and keeps apart those that it could not parse. */
function callsOf(fields: JsonObject, parts: Part[]): RequestedCall[] {
  const entries = [
    ...asList(fields.tool_calls ?? fields.toolCalls),
    ...asList(fields.invalid_tool_calls),
    fields.function_call ?? null,
  ];
  const listed = entries.map(asObject).map(callOf);
  const keyOf = (call: RequestedCall): string => `${call.id} ${call.name} ${canonicalJson(call.arguments)}`;
  const seen = new Set(listed.map(keyOf));
  // Traceloop repeats a call among the parts too.
  const isNew = (call: RequestedCall): boolean =>
    !call.id || (!seen.has(keyOf(call)) && Boolean(seen.add(keyOf(call))));
  const others = parts.flatMap(({ call }) => call ?? []).filter(isNew);
  return [...listed, ...others].filter(({ name }) => name);
}

function toolMessage(fields: JsonObject, content: string): ChatMessage {
  const id = asName(fields.tool_call_id ?? fields.toolCallId);
  // Inspect keeps a tool's error beside its content.
  const error = errorOf(fields.error);
  const failed = fields.status === 'error' || fields.failed === true || fields.is_error === true || error !== undefined;
  return {
    role: 'tool',
    content: error ?? content,
    ...linkOf(id, fields.toolName ?? fields.tool_name ?? fields.name),
    ...(failed && { failed }),
  };
}

function spokenMessage(role: string, parts: Part[], fields: JsonObject): ChatMessage {
  const said = joinParts(parts, role === 'assistant' ? '' : '\n');
  // OpenAI's shape keeps a refusal and the reasoning beside the content.
  const beside = readChatMessage({ ...fields, content: null, tool_calls: null });
  const content = said.text ?? beside.text ?? '';
  const reasoning = said.reasoning ?? beside.reasoning;
  const toolCalls = callsOf(fields, parts);
  return { role, content, ...(reasoning && { reasoning }), ...(toolCalls.length > 0 && { toolCalls }) };
}

/**
 * Tools' results become messages of their own. Anthropic and Pydantic AI file them under the user, and the AI SDK
 * puts all of an agent's steps in one message.
 */
function readMessage(entry: Json, usualRole: string): ChatMessage[] {
  const fields = fieldsOf(entry, usualRole);
  const role = roleNamed(asName(fields.role) ?? usualRole);
  const parts = [...contentParts(fields.content, role), ...asList(fields.parts).map(readPart)];
  if (!parts.some(({ result }) => result)) {
    const message = spokenMessage(role, parts, fields);
    if (role !== 'tool') return [message];
    return [toolMessage(fields, fields.content == null ? message.content : resultText(fields.content))];
  }
  const messages: ChatMessage[] = [];
  const spoken: Part[] = [];
  const endTurn = (): void => {
    const message = spokenMessage(role, spoken.splice(0), messages.length === 0 ? fields : {});
    if (!isBlank(message)) messages.push(message);
  };
  for (const part of parts) {
    if (!part.result) {
      spoken.push(part);
      continue;
    }
    endTurn();
    messages.push(part.result);
  }
  endTurn();
  return messages;
}

/** The Responses API lists one turn's reasoning, text and calls as separate items. */
function continues(last: ChatMessage, next: ChatMessage): boolean {
  return last.role === 'assistant' && next.role === 'assistant' && !(last.content && next.content);
}

/** `usualRole` is that of an entry which has none, such as bare text. */
export function readMessages(entries: Json[], usualRole = 'user'): ChatMessage[] {
  const messages: ChatMessage[] = [];
  for (const next of entries.flatMap((entry) => readMessage(entry, usualRole))) {
    const last = messages.at(-1);
    if (!last || !continues(last, next)) {
      messages.push(next);
      continue;
    }
    last.content ||= next.content;
    if (next.reasoning) last.reasoning = last.reasoning ? `${last.reasoning}\n\n${next.reasoning}` : next.reasoning;
    for (const call of next.toolCalls ?? []) {
      last.toolCalls ??= [];
      last.toolCalls.push(call);
    }
  }
  return messages;
}

export function isMessage(entry: Json): boolean {
  if (!isObject(entry)) return isPair(entry);
  const says = ['content', 'parts', 'tool_calls', 'toolCalls', 'function_call', 'refusal'].some((key) => key in entry);
  return (typeof entry.role === 'string' && says) || isItem(entry) || langChainMessage(entry) !== undefined;
}

/** The messages in a list of them, a lone one, or a request to a model. Undefined for any other value. */
export function conversationIn(value: Json | undefined): ChatMessage[] | undefined {
  const request = isObject(value) ? value : {};
  const { messages, history, input, contents } = request;
  const given = isObject(value) ? (isMessage(value) ? [value] : (messages ?? history ?? input ?? contents)) : value;
  if (typeof messages === 'string') return readMessages([messages]);
  // LangChain has a list of messages for each prompt.
  const entries = [given ?? []].flat().flatMap((entry) => (Array.isArray(entry) && !isPair(entry) ? entry : [entry]));
  if (!entries.some(isMessage) && !(Array.isArray(messages) && messages.length > 0)) return undefined;
  const system = request.instructions ?? request.system;
  return readMessages(system ? [{ role: 'system', content: system }, ...entries] : entries);
}
