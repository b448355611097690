// An input or an output as messages for a person to read, with whatever those messages leave out.
import { isObject, type Json, type JsonObject } from '../../base/json.ts';
import { readProviderResponse } from '../provider-responses.ts';
import { messagesOfCall, messagesOfInput } from './exchange.ts';
import { type ChatMessage, isBlank } from './message.ts';
import { areParts, callOf } from './parts.ts';
import { conversationIn, readMessages } from './read.ts';
import { withToolNames } from './transcript.ts';
import { parsed } from './values.ts';

/** As the schema gives it, or as it is read from a value. */
export interface DisplayedMessage {
  role: string;
  content: string;
  reasoning?: string | null;
  toolName?: string | null;
  failed?: boolean;
  toolCalls?: { name: string; arguments?: Json }[];
}

const CALL_KEYS = new Set(['id', 'type', 'index', 'function', 'name', 'arguments', 'result', 'success', '__typename']);

const isCall = (entry: Json): entry is JsonObject =>
  isObject(entry) &&
  ('arguments' in entry || isObject(entry.function)) &&
  callOf(entry).name !== '' &&
  Object.keys(entry).every((key) => CALL_KEYS.has(key));

function messagesOfListedCall(entry: JsonObject): ChatMessage[] {
  const { id, ...call } = callOf(entry);
  const success = typeof entry.success === 'boolean' ? entry.success : undefined;
  return messagesOfCall({ ...call, result: entry.result ?? undefined, success }, id);
}

function read(value: Json | undefined): ChatMessage[] {
  const response = readProviderResponse(value);
  if (response) {
    const { text = '', reasoning, toolCalls } = response;
    return [{ role: 'assistant', content: text, reasoning, ...(toolCalls.length > 0 && { toolCalls }) }];
  }
  if (typeof value !== 'object' || value === null) return [];
  if (conversationIn(value)) return messagesOfInput(value);
  if (!Array.isArray(value)) return [];
  if (value.every(isCall)) return value.flatMap(messagesOfListedCall);
  // Bare parts do not say who spoke, unless they call a tool.
  const reply = areParts(value) ? readMessages([{ role: 'assistant', content: value }]) : [];
  return reply.some(({ toolCalls }) => toolCalls) ? reply : [];
}

/** The messages in a chat, a model's request or response, or a list of tool calls. Undefined for any other value. */
export function messagesToDisplay(value: Json | undefined): ChatMessage[] | undefined {
  const messages = read(parsed(value));
  return messages.every(isBlank) ? undefined : withToolNames(messages);
}

/** Fields that only say what a part is, or tie a result to its call. */
const STRUCTURE = /^(type|index|id|\w*(call|use)_?id|is_?error|success|__typename)$/i;
/** Fields from which a message's text, reasoning, calls and results are read. */
const CONTENT =
  /^(\d+|content|text|thinking|reasoning\w*|refusal|arg(ument)?s|input|output|response|result|value|(tool_?)?name|system|instructions|question|query|prompt)$/i;

const spelling = (value: Json | undefined): string => {
  const given = parsed(value);
  return typeof given === 'string' ? given : JSON.stringify(given ?? null);
};

/** What the messages do not show of the value, by path: images, further choices, tools, settings and usage. */
export function fieldsLeftOut(value: Json | undefined, messages: DisplayedMessage[]): JsonObject {
  const said = messages.flatMap(({ content, reasoning }) => [content, reasoning ?? '']);
  const calls = messages.flatMap(({ toolCalls }) => toolCalls ?? []);
  const names = messages.map(({ toolName }) => toolName);
  const shown = new Set([...said, ...names, ...calls.flatMap((call) => [call.name, call.arguments])].map(spelling));
  const isShown = (node: Json): boolean =>
    shown.has(spelling(node)) || (typeof node === 'string' && said.some((text) => text.includes(node)));

  const left: [string, Json][] = [];
  function visit(node: Json, path: string[]): void {
    const key = path.at(-1) ?? '';
    // A later choice may repeat the words of the first, which is the only one that is shown.
    const isAlternative = /^(choices|candidates)\.[1-9]/.test(path.join('.'));
    if (node === null || node === '') return;
    if (!isAlternative && (path.length === 0 || CONTENT.test(key)) && isShown(node)) return;
    if (typeof node === 'object') for (const [name, inner] of Object.entries(node)) visit(inner, [...path, name]);
    else if (key !== 'role' && !(path.length > 1 && STRUCTURE.test(key) && isOfMessages(path)))
      left.push([path.join('.') || 'value', node]);
  }
  visit(parsed(value) ?? null, []);
  return Object.fromEntries(left);
}

const isOfMessages = ([top = '']: string[]): boolean =>
  /^(\d+|messages|history|input|output|contents?|choices|candidates|parts|tool_?calls)$/i.test(top);

/** An application that only called tools has an empty answer, which would hide what it did. */
export const answerOrCalls = (output: { answer?: Json; toolCalls?: Json } | null | undefined): Json | undefined =>
  output?.answer === '' && Array.isArray(output.toolCalls) && output.toolCalls.length > 0
    ? output.toolCalls
    : output?.answer;
