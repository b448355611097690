// Anthropic's Messages API, which is also how Claude answers on Bedrock and Vertex.
import { isObject, type JsonObject } from '../../base/json.ts';
import { readContent } from '../messages/parts.ts';
import { errorOf, numberOf, objectOf, objectsOf, sumOf, textOf } from './fields.ts';
import { type ProviderResponse, toolCall } from './response.ts';

const TOOL_USES = new Set<unknown>(['tool_use', 'server_tool_use', 'mcp_tool_use']);

export function readAnthropic(value: JsonObject): ProviderResponse | undefined {
  if (value.type === 'error' && isObject(value.error) && 'type' in value.error && 'message' in value.error) {
    return { toolCalls: [], tokens: {}, error: errorOf(value.error) };
  }
  const isMessage = 'stop_reason' in value || (value.type === 'message' && isObject(value.usage));
  if (!isMessage || value.role !== 'assistant' || !Array.isArray(value.content)) return undefined;
  const content = readContent(value.content);
  const usage = objectOf(value.usage);
  return {
    ...content,
    toolCalls: objectsOf(value.content).flatMap((block) =>
      TOOL_USES.has(block.type) ? toolCall(block.id, block.name, block.input) : [],
    ),
    tokens: {
      // Anthropic's input_tokens leaves out what was read from the cache or written to it.
      input: sumOf(usage.input_tokens, usage.cache_read_input_tokens, usage.cache_creation_input_tokens),
      output: numberOf(usage.output_tokens),
      cacheRead: numberOf(usage.cache_read_input_tokens),
      cacheWrite: numberOf(usage.cache_creation_input_tokens),
      reasoning: numberOf(objectOf(usage.output_tokens_details).thinking_tokens),
    },
    model: textOf(value.model),
    finishReason: textOf(value.stop_reason),
    error: value.stop_reason === 'refusal' && !content.text ? 'The provider withheld the answer (refusal).' : undefined,
  };
}
