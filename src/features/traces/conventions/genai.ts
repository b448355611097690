// OpenTelemetry's conventions for generative AI, in their present form and their earlier ones.
import type { Json, JsonObject } from '../../../base/json.ts';
import { readMessages } from '../../../formats/messages/read.ts';
import { asList, asName, asObject, parsed } from '../../../formats/messages/values.ts';
import { decoded, flattened, under } from './attributes.ts';
import { type Convention, kindAt, USUAL_KINDS } from './convention.ts';

export const operationKind = kindAt('gen_ai.operation.name', USUAL_KINDS);

const VALUE_KEYS = {
  input: ['gen_ai.tool.call.arguments', 'gen_ai.retrieval.query.text', 'gen_ai.prompt'],
  output: ['gen_ai.tool.call.result', 'gen_ai.completion'],
};
const FLAT_MESSAGES = { input: 'gen_ai.prompt', output: 'gen_ai.completion' };

function nestedMessage(entry: JsonObject): JsonObject {
  const fields = { ...entry, ...under(entry, 'message') };
  // Traceloop's earlier releases write reasoning as a message of its own.
  if (fields.role === 'reasoning') return { role: 'assistant', parts: [{ ...fields, type: 'reasoning' }] };
  const calls = flattened(fields, 'tool_calls').map((call) => ({ ...call, ...under(call, 'function') }));
  return { ...fields, tool_calls: calls.length > 0 ? calls : asList(fields.tool_calls) };
}

function instructionsOf(attributes: JsonObject): Json[] {
  const content = parsed(attributes['gen_ai.system_instructions']);
  return content == null ? [] : [{ role: 'system', content }];
}

export const genAi: Convention = {
  keys: {
    input: [...VALUE_KEYS.input, 'gen_ai.input.messages'],
    output: [...VALUE_KEYS.output, 'gen_ai.output.messages'],
    responseModel: ['gen_ai.response.model'],
    model: ['gen_ai.request.model'],
    vendor: ['gen_ai.provider.name', 'gen_ai.system'],
    costUsd: ['gen_ai.usage.cost'],
    userId: ['gen_ai.user', 'gen_ai.request.user', 'llm.user'],
    sessionId: ['gen_ai.conversation.id'],
    toolName: ['gen_ai.tool.name'],
    toolCallId: ['gen_ai.tool.call.id'],
    documents: ['gen_ai.retrieval.documents'],
    searchQuery: ['gen_ai.retrieval.query.text'],
  },
  prefixes: {
    input: [FLAT_MESSAGES.input],
    output: [FLAT_MESSAGES.output],
    usage: ['gen_ai.usage'],
    documents: ['gen_ai.retrieval.documents'],
  },
  kind: operationKind,
  value(attributes, side) {
    const key = VALUE_KEYS[side].find((name) => attributes[name] != null);
    const value = key && attributes[key];
    // Some tracers write a tool's text as JSON, in quotes, and others write it bare.
    return key === 'gen_ai.tool.call.result' && asName(value)?.startsWith('"') ? decoded(value) : parsed(value);
  },
  messages(attributes, side) {
    const flat = flattened(attributes, FLAT_MESSAGES[side]).map(nestedMessage);
    const entries = flat.length > 0 ? flat : asList(attributes[`gen_ai.${side}.messages`]);
    if (side === 'output') return readMessages(entries, 'assistant');
    const needsInstructions = entries.length > 0 && asObject(entries[0]).role !== 'system';
    return readMessages(needsInstructions ? [...instructionsOf(attributes), ...entries] : entries);
  },
};
