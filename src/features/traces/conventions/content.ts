// What a span says, under OpenInference's, OpenTelemetry's and Langfuse's names for it.
import { isObject, type Json, type JsonObject } from '../../../base/json.ts';
import { asText, type Document, type ToolCall } from '../../../plugin/index.ts';
import { asList, asName, asObject, first, flattened, parsed, under } from './attributes.ts';

export type Side = 'input' | 'output';
export type ChatMessage = { role: string; content: string; toolCalls?: Pick<ToolCall, 'name' | 'arguments'>[] };

const VALUE_KEYS: Record<Side, string[]> = {
  input: [
    'input.value',
    'langfuse.observation.input',
    'langfuse.trace.input',
    'gen_ai.tool.call.arguments',
    'gen_ai.retrieval.query.text',
  ],
  output: ['output.value', 'langfuse.observation.output', 'langfuse.trace.output', 'gen_ai.tool.call.result'],
};
const FLAT_MESSAGES: Record<Side, string[]> = {
  input: ['llm.input_messages', 'gen_ai.prompt'],
  output: ['llm.output_messages', 'gen_ai.completion'],
};
const DOCUMENT_KEYS = ['reranker.output_documents', 'retrieval.documents', 'gen_ai.retrieval.documents', 'documents'];

const hasAny = (attributes: JsonObject, prefixes: string[]): boolean =>
  Object.keys(attributes).some((key) =>
    prefixes.some((prefix) => key.startsWith(prefix) && /^(\.\d|$)/.test(key.slice(prefix.length))),
  );

export const hasContent = (attributes: JsonObject, side: Side): boolean =>
  VALUE_KEYS[side].some((key) => attributes[key] != null) ||
  `gen_ai.${side}.messages` in attributes ||
  hasAny(attributes, FLAT_MESSAGES[side]);

export const hasDocuments = (attributes: JsonObject): boolean => hasAny(attributes, DOCUMENT_KEYS);

const message = (role: Json | undefined, texts: (Json | undefined)[], toolCalls: JsonObject[]): ChatMessage => ({
  role: asName(role) ?? 'unknown',
  content: texts.flatMap((text) => (text == null ? [] : asText(text))).join('\n'),
  ...(toolCalls.length > 0 && {
    toolCalls: toolCalls.map((call) => ({ name: asName(call.name) ?? '', arguments: parsed(call.arguments) })),
  }),
});

function flatMessage(entry: JsonObject): ChatMessage {
  const fields = { ...entry, ...under(entry, 'message') };
  const parts = flattened(fields, 'contents').map((part) => part['message_content.text']);
  const calls = flattened(fields, 'tool_calls').map((call) => ({ ...call, ...under(call, 'tool_call.function') }));
  return message(fields.role, [fields.content, ...parts], calls);
}

/** A message as the GenAI conventions write it, or as chat APIs do. */
export function structuredMessage(entry: Json): ChatMessage {
  const { role, content, parts = Array.isArray(content) ? content : [] } = asObject(entry);
  const pieces = asList(parts).map(asObject);
  const texts = pieces.map((part) => part.content ?? part.text ?? part.response ?? part.result);
  return message(
    role,
    [Array.isArray(content) ? undefined : content, ...texts],
    pieces.filter(({ type }) => type === 'tool_call'),
  );
}

export function messagesOf(attributes: JsonObject, side: Side): ChatMessage[] {
  const flat = FLAT_MESSAGES[side].map((prefix) => flattened(attributes, prefix)).find(({ length }) => length > 0);
  if (flat) return flat.map(flatMessage);
  const instructions = side === 'input' ? parsed(attributes['gen_ai.system_instructions']) : undefined;
  const system = instructions == null ? [] : [{ role: 'system', content: instructions }];
  return [...system, ...asList(attributes[`gen_ai.${side}.messages`])].map(structuredMessage);
}

/** A lone answer is its text, since that is what evaluators compare. */
export function contentOf(attributes: JsonObject, side: Side): Json | undefined {
  const value = VALUE_KEYS[side].map((key) => attributes[key]).find((given) => given != null);
  if (value !== undefined) {
    const isJson = attributes[`${side}.value`] == null || attributes[`${side}.mime_type`] === 'application/json';
    return isJson ? parsed(value) : value;
  }
  const messages = messagesOf(attributes, side);
  if (messages.length === 0) return undefined;
  return side === 'output' && messages.length === 1 && !messages[0]?.toolCalls
    ? messages[0]?.content
    : (messages as Json);
}

function documentOf(entry: Json): Document {
  if (!isObject(entry)) return { text: asText(entry) };
  const fields = { ...entry, ...under(entry, 'document') };
  const metadata = asObject(fields.metadata);
  return {
    id: asName(fields.id ?? first(metadata, 'doc_id', 'document_id', 'node_id', 'id')),
    text: asName(first(fields, 'content', 'text', 'page_content', 'pageContent')),
    title: asName(fields.title ?? metadata.title),
    score: typeof fields.score === 'number' ? fields.score : undefined,
    metadata: Object.keys(metadata).length > 0 ? metadata : undefined,
  };
}

export function documentsOf(attributes: JsonObject): Document[] {
  const key = DOCUMENT_KEYS.find((prefix) => hasAny(attributes, [prefix]));
  return key ? [...asList(attributes[key]), ...flattened(attributes, key)].map(documentOf) : [];
}

export const toolCallOf = ({
  name,
  status,
  attributes,
}: {
  name: string;
  status: string;
  attributes: JsonObject;
}): ToolCall => ({
  name: asName(first(attributes, 'tool.name', 'gen_ai.tool.name')) ?? name,
  arguments: contentOf(attributes, 'input'),
  result: contentOf(attributes, 'output'),
  success: status !== 'ERROR',
});
