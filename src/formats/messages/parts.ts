// One part of a message, as the GenAI conventions, the AI SDK, LangChain or a provider's API writes it.
import { asText, isObject, type Json, type JsonObject } from '../../base/json.ts';
import { joinTexts, textOf } from '../responses/fields.ts';
import { parseArguments } from '../responses/response.ts';
import type { ChatMessage, RequestedCall } from './message.ts';
import { asName, asObject, parsed } from './values.ts';

/** An image, a file or any other blob is an empty part. */
export type Part = { text?: string; reasoning?: string; call?: RequestedCall; result?: ChatMessage };

const TEXT = /^(text|input_text|output_text|refusal)$/;
const REASONING = /reasoning|thinking/;
const REASONING_FIELDS = ['content', 'text', 'thinking', 'reasoning', 'summary', 'reasoningText', 'reasoning_content'];
const CALL = /(tool[_-]call|tool_use|function_call)$/;
const RESULT = /(tool_call_response|tool[_-]result|_call_output)$/;
const BLOB = /image|audio|video|file|blob|binary|document|media|inline_?[dD]ata|^uri$/;
/** Gemini and Bedrock give a part no type, and name it by its one key. */
const KEYED_CALLS = ['functionCall', 'function_call', 'toolUse'];
const KEYED_RESULTS = ['functionResponse', 'function_response', 'toolResult'];

const keyed = (part: JsonObject, keys: string[]): JsonObject | undefined => keys.map((key) => part[key]).find(isObject);

/** What a part is called: its type, or else its one key. */
function nameOf(part: Json): string {
  if (!isObject(part)) return '';
  const keys = Object.keys(part);
  return typeof part.type === 'string' ? part.type : keys.length === 1 ? (keys[0] as string) : '';
}

const isSpoken = (name: string): boolean =>
  [TEXT, REASONING, CALL, RESULT].some((pattern) => pattern.test(name)) ||
  [...KEYED_CALLS, ...KEYED_RESULTS].includes(name);

/**
 * Whether a list is a message's parts. An application's own data may be a list of files or documents, so blobs alone
 * count only in what a user sent.
 */
export function areParts(list: Json[], fromUser = false): boolean {
  const names = list.map(nameOf);
  return names.every((name) => isSpoken(name) || BLOB.test(name)) && names.some((name) => fromUser || isSpoken(name));
}

/** Whether an entry of a conversation is one of the Responses API's items, which have no role. */
export const isItem = ({ type, role }: JsonObject): boolean =>
  role === undefined && typeof type === 'string' && (type === 'reasoning' || /_call(_output)?$/.test(type));

export function callOf(call: JsonObject): RequestedCall {
  const called = isObject(call.function) ? call.function : isObject(call.custom) ? call.custom : call;
  const id = asName(call.call_id ?? call.toolCallId ?? call.toolUseId ?? call.id);
  // Inspect keeps arguments that it could not parse only within its complaint about them.
  const given = textOf(call.parse_error) ?? parseArguments(called.arguments ?? called.args ?? called.input);
  return {
    ...(id && { id }),
    // Inspect's `function` is the name itself.
    name: asName(called.name ?? called.toolName ?? call.function) ?? '',
    ...(given != null && { arguments: given }),
  };
}

function reasoningIn(value: Json | undefined): string {
  // Traceloop writes a list of summaries as JSON text.
  const given = typeof value === 'string' && value.includes('summary_text') ? parsed(value) : value;
  if (Array.isArray(given)) return given.map(reasoningIn).filter(Boolean).join('\n\n');
  if (!isObject(given)) return typeof given === 'string' ? given : '';
  // Where a provider encrypts the reasoning, only its summary can be read.
  const fields = (given.redacted ? ['summary'] : REASONING_FIELDS).map((name) => given[name]);
  const said = fields.find((field) => (Array.isArray(field) ? field.length > 0 : field));
  return typeof said === 'string' && !said.startsWith('[') ? said : reasoningIn(said);
}

/** What a tool gave back, as text. */
export function resultText(value: Json | undefined): string {
  const isParts = Array.isArray(value) && areParts(value) && value.every((part) => asObject(part).type);
  return isParts ? value.flatMap((part) => readPart(part).text ?? []).join('\n') : asText(value ?? undefined);
}

/** What ties a result to its call: the id or, as in Gemini's and Ollama's messages, only the tool's name. */
export function linkOf(id: string | undefined, name: Json | undefined): Pick<ChatMessage, 'toolCallId' | 'toolName'> {
  const toolName = asName(name);
  return id ? { toolCallId: id } : toolName ? { toolName } : {};
}

function resultOf(part: JsonObject): ChatMessage {
  const given = part.response ?? part.result ?? part.output ?? part.content;
  // The AI SDK wraps a result with its type, such as "json" or "error-text".
  const typed = part.type === 'tool-result' && isObject(given) && 'value' in given ? given : undefined;
  const id = asName(part.call_id ?? part.toolCallId ?? part.tool_use_id ?? part.toolUseId ?? part.id);
  const failed = part.is_error || part.isError || part.status === 'error' || asName(typed?.type)?.startsWith('error');
  const content = resultText(typed ? typed.value : given);
  return { role: 'tool', content, ...linkOf(id, part.name), ...(failed && { failed: true }) };
}

/** Traceloop writes the parts of LangChain's messages that it does not know as JSON, and calls them text. */
function disguisedPart(text: Json | undefined): JsonObject | undefined {
  if (typeof text !== 'string' || !/"(summary|signature|call_id)"/.test(text)) return undefined;
  const part = asObject(text);
  return typeof part.type === 'string' && /^(reasoning|thinking|function_call)$/.test(part.type) ? part : undefined;
}

/** The text and the reasoning in some parts. A model's answer may be cut into parts anywhere, as around a citation. */
export function joinParts(parts: Part[], separator = ''): { text?: string; reasoning?: string } {
  const texts = parts.map(({ text }) => text);
  const thoughts = parts.map(({ reasoning }) => reasoning);
  return { text: joinTexts(texts, separator), reasoning: joinTexts(thoughts, '\n\n') };
}

/** A message's content, which is text or a list of parts. Images, audio and files are left out. */
export const readContent = (content: Json | undefined): { text?: string; reasoning?: string } =>
  Array.isArray(content) ? joinParts(content.map(readPart)) : { text: textOf(content) };

export function readPart(part: Json): Part {
  if (!isObject(part)) return { text: asText(part ?? undefined) };
  const type = asName(part.type);
  const call = type ? CALL.test(type) && part : keyed(part, KEYED_CALLS);
  if (call) return { call: callOf(call) };
  const result = type ? RESULT.test(type) && part : keyed(part, KEYED_RESULTS);
  if (result) return { result: resultOf(result) };
  if (part.thought === true || part.reasoningContent || (type && REASONING.test(type)))
    return { reasoning: reasoningIn(part.reasoningContent ?? part) };
  if (type && !TEXT.test(type)) return {};
  // Bedrock wraps the text that it cites a source for.
  if (isObject(part.citationsContent)) return { text: readContent(part.citationsContent.content).text };
  const text = part.content ?? part.text ?? part.refusal;
  const disguised = disguisedPart(text);
  return disguised ? readPart(disguised) : { text: asText(text ?? undefined) };
}
