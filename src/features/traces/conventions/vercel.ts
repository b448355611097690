// The Vercel AI SDK's telemetry. From version 7 it writes GenAI spans, to which it adds only its runtime context.
import { isObject, type Json } from '../../../base/json.ts';
import { readMessages } from '../../../formats/messages/read.ts';
import { asList, asName, asObject, parsed } from '../../../formats/messages/values.ts';
import { decoded, first } from './attributes.ts';
import type { Convention } from './convention.ts';

const TEXT = ['ai.response.text', 'ai.result.text'];
const OBJECT = ['ai.response.object', 'ai.result.object'];
const TOOL_CALLS = ['ai.response.toolCalls', 'ai.result.toolCalls'];
const TOOL_INPUT = ['ai.toolCall.args', 'ai.toolCall.input'];
const TOOL_OUTPUT = ['ai.toolCall.result', 'ai.toolCall.output'];

/** The arguments of generateText and its like. */
function promptMessages(recorded: Json | undefined): Json[] {
  if (recorded == null) return [];
  const given = parsed(recorded);
  const { system, prompt, messages } = isObject(given) ? given : { prompt: recorded, system: null, messages: null };
  const instructions = typeof system === 'string' ? [{ role: 'system', content: system }] : [system ?? []].flat();
  return [...instructions, ...(typeof prompt === 'string' ? [prompt] : asList(messages ?? prompt))];
}

export const vercel: Convention = {
  keys: {
    input: ['ai.prompt', 'ai.prompt.messages', ...TOOL_INPUT],
    output: [...TEXT, ...OBJECT, ...TOOL_CALLS, ...TOOL_OUTPUT],
    responseModel: ['ai.response.model'],
    model: ['ai.model.id'],
    vendor: ['ai.model.provider'],
    tags: ['ai.telemetry.metadata.tags'],
    toolName: ['ai.toolCall.name'],
    toolCallId: ['ai.toolCall.id'],
  },
  prefixes: { usage: ['ai.usage'], metadata: ['ai.telemetry.metadata', 'ai.settings.context'] },
  kind(attributes) {
    const operation = asName(attributes['ai.operationId']);
    if (!operation) return undefined;
    if (operation === 'ai.toolCall') return 'TOOL';
    if (operation.startsWith('ai.embed')) return 'EMBEDDING';
    if (operation.startsWith('ai.rerank')) return 'RERANKER';
    return /\.do(Generate|Stream)$/.test(operation) ? 'LLM' : 'CHAIN';
  },
  value: (attributes, side) =>
    decoded(first(attributes, ...(side === 'input' ? TOOL_INPUT : [...OBJECT, ...TOOL_OUTPUT]))),
  messages(attributes, side) {
    if (side === 'input') {
      const sent = attributes['ai.prompt.messages'];
      return readMessages(sent == null ? promptMessages(attributes['ai.prompt']) : asList(sent));
    }
    if (![...TEXT, ...TOOL_CALLS].some((key) => key in attributes)) return undefined;
    const reply = {
      role: 'assistant',
      content: first(attributes, ...TEXT) ?? '',
      reasoning: attributes['ai.response.reasoning'] ?? null,
      tool_calls: asList(first(attributes, ...TOOL_CALLS)).map(asObject),
    };
    return readMessages([reply]);
  },
};
