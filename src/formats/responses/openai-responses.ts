// OpenAI's Responses API.
import type { JsonObject } from '../../base/json.ts';
import { readContent } from '../messages/parts.ts';
import { errorOf, joinTexts, numberOf, objectOf, objectsOf, textOf } from './fields.ts';
import { costIn, type ProviderResponse, parseArguments, type ResponseToolCall, toolCall } from './response.ts';

export const UNFINISHED = new Set<unknown>(['failed', 'cancelled', 'queued', 'in_progress']);

function toolCallsOf(item: JsonObject): ResponseToolCall[] {
  const type = textOf(item.type) ?? '';
  if (!type.endsWith('_call')) return [];
  const id = item.call_id ?? item.id;
  if (typeof item.name === 'string') return toolCall(id, item.name, parseArguments(item.arguments) ?? item.input);
  // A built-in tool has no name but its item's type, as in "web_search_call".
  return toolCall(id, type.slice(0, -'_call'.length), item.action);
}

/** The reasoning itself where the provider shows it, and otherwise its summary. */
function reasoningOf(item: JsonObject): string | undefined {
  const parts = objectsOf(item.content).length > 0 ? item.content : item.summary;
  const texts = objectsOf(parts).map((part) => part.text);
  return joinTexts(texts, '\n\n');
}

export function readOpenAiResponse(value: JsonObject): ProviderResponse | undefined {
  if (!Array.isArray(value.output)) return undefined;
  if (value.object !== 'response' && !textOf(value.id)?.startsWith('resp_')) return undefined;
  const items = objectsOf(value.output);
  const messages = items.filter((item) => item.type === 'message');
  // Commentary is what the model says on its way to the answer.
  const answers = messages.filter((message) => message.phase !== 'commentary');
  const text = joinTexts((answers.length > 0 ? answers : messages).map((item) => readContent(item.content).text));
  const finishReason = textOf(objectOf(value.incomplete_details).reason) ?? textOf(value.status);
  const usage = objectOf(value.usage);
  const inputDetails = objectOf(usage.input_tokens_details);
  let error = errorOf(value.error);
  if (UNFINISHED.has(value.status)) error ??= `The response's status is "${value.status}".`;
  if (finishReason === 'content_filter' && !text) error ??= "The provider's content filter withheld the answer.";
  return {
    text,
    reasoning: joinTexts(items.filter((item) => item.type === 'reasoning').map(reasoningOf), '\n\n'),
    toolCalls: items.flatMap(toolCallsOf),
    tokens: {
      input: numberOf(usage.input_tokens),
      output: numberOf(usage.output_tokens),
      total: numberOf(usage.total_tokens),
      cacheRead: numberOf(inputDetails.cached_tokens),
      cacheWrite: numberOf(inputDetails.cache_write_tokens),
      reasoning: numberOf(objectOf(usage.output_tokens_details).reasoning_tokens),
    },
    model: textOf(value.model),
    finishReason,
    error,
    costUsd: costIn(usage),
  };
}
