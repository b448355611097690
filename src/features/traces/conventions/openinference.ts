// OpenInference, which Arize's instrumentations of OpenAI, LangChain and OpenAI Agents write.
import type { Json, JsonObject } from '../../../base/json.ts';
import type { ChatMessage } from '../../../formats/messages/message.ts';
import { conversationIn, readMessages } from '../../../formats/messages/read.ts';
import { parsed } from '../../../formats/messages/values.ts';
import { flattened, under } from './attributes.ts';
import { type Convention, kindAt, USUAL_KINDS } from './convention.ts';

function nestedMessage(entry: JsonObject): JsonObject {
  const fields = { ...entry, ...under(entry, 'message') };
  const parts = flattened(fields, 'contents').map((part) => under(part, 'message_content'));
  const calls = flattened(fields, 'tool_calls').map((call) => ({
    ...call,
    ...under(call, 'tool_call'),
    ...under(call, 'tool_call.function'),
  }));
  if (fields.function_call_name != null)
    calls.push({ name: fields.function_call_name, arguments: fields.function_call_arguments_json ?? null });
  // Some instrumentations write the same text both as parts and whole.
  const repeated = parts.some(({ type = 'text', text }) => type === 'text' && text != null);
  return { ...fields, content: repeated ? null : (fields.content ?? null), parts, tool_calls: calls };
}

/** The messages leave out Anthropic's `is_error`, which the request in `input.value` still has. */
function withFailures(messages: ChatMessage[], request: Json | undefined): ChatMessage[] {
  if (typeof request !== 'string' || !/"is_error":\s*true/.test(request)) return messages;
  const failed = new Set(conversationIn(parsed(request))?.flatMap((one) => (one.failed && one.toolCallId) || []));
  return messages.map((one) => (one.toolCallId && failed.has(one.toolCallId) ? { ...one, failed: true } : one));
}

export const openInference: Convention = {
  keys: {
    input: ['input.value'],
    output: ['output.value'],
    model: ['llm.model_name', 'embedding.model_name', 'reranker.model_name'],
    vendor: ['llm.provider', 'llm.system'],
    costUsd: ['llm.cost.total', 'llm.cost'],
    tags: ['tag.tags'],
    metadata: ['metadata'],
    toolName: ['tool.name'],
    toolCallId: ['tool_call.id', 'tool.id'],
    documents: ['reranker.output_documents', 'retrieval.documents', 'documents'],
  },
  prefixes: {
    input: ['llm.input_messages'],
    output: ['llm.output_messages'],
    usage: ['llm.token_count'],
    costs: ['llm.cost'],
    documents: ['reranker.output_documents', 'retrieval.documents', 'documents'],
  },
  kind: kindAt('openinference.span.kind', USUAL_KINDS),
  value(attributes, side) {
    const value = attributes[`${side}.value`];
    return attributes[`${side}.mime_type`] === 'application/json' ? parsed(value) : value;
  },
  messages(attributes, side) {
    const messages = readMessages(flattened(attributes, `llm.${side}_messages`).map(nestedMessage));
    return side === 'input' ? withFailures(messages, attributes['input.value']) : messages;
  },
};
