// OpenAI's Chat Completions and Completions, and the many servers that copy them.
import { isObject, type JsonObject } from '../../base/json.ts';
import { readContent } from '../messages/parts.ts';
import { errorOf, numberOf, objectOf, objectsOf, textOf } from './fields.ts';
import {
  costIn,
  type ProviderResponse,
  parseArguments,
  type ResponseTokens,
  type ResponseToolCall,
  toolCall,
} from './response.ts';

function toolCallsOf(message: JsonObject): ResponseToolCall[] {
  const calls = isObject(message.function_call) ? [{ function: message.function_call }] : [];
  return [...objectsOf(message.tool_calls), ...objectsOf(calls)].flatMap((call) => {
    if (isObject(call.custom)) return toolCall(call.id, call.custom.name, call.custom.input);
    const called = objectOf(call.function);
    return toolCall(call.id, called.name, parseArguments(called.arguments));
  });
}

function tokensOf(usage: JsonObject): ResponseTokens {
  const details = objectOf(usage.prompt_tokens_details);
  const input = numberOf(usage.prompt_tokens);
  const output = numberOf(usage.completion_tokens);
  const total = numberOf(usage.total_tokens);
  const reasoning = numberOf(objectOf(usage.completion_tokens_details).reasoning_tokens);
  // xAI leaves reasoning out of completion_tokens, which only the total shows.
  const countedApart = input !== undefined && output !== undefined && reasoning && total === input + output + reasoning;
  return {
    input,
    output: countedApart ? output + reasoning : output,
    total,
    cacheRead: numberOf(details.cached_tokens) ?? numberOf(usage.prompt_cache_hit_tokens),
    cacheWrite: numberOf(details.cache_write_tokens),
    reasoning,
  };
}

/** A message in OpenAI's shape. A refusal is the model's answer. */
export function readChatMessage(message: JsonObject): Pick<ProviderResponse, 'text' | 'reasoning' | 'toolCalls'> {
  const content = readContent(message.content);
  return {
    text: content.text ?? textOf(message.refusal) ?? textOf(objectOf(message.audio).transcript),
    reasoning: textOf(message.reasoning_content) ?? textOf(message.reasoning) ?? content.reasoning,
    toolCalls: toolCallsOf(message),
  };
}

export function readOpenAiChat(value: JsonObject): ProviderResponse | undefined {
  if (!Array.isArray(value.choices)) return undefined;
  const choice = objectOf(value.choices[0]);
  const message = objectOf(choice.message);
  const isCompletion =
    value.object === 'chat.completion' ||
    value.object === 'text_completion' ||
    'content' in message ||
    'tool_calls' in message ||
    ('text' in choice && 'finish_reason' in choice);
  if (!isCompletion) return undefined;

  const said = readChatMessage(message);
  const text = said.text ?? textOf(choice.text);
  const finishReason = textOf(choice.finish_reason);
  const usage = objectOf(value.usage);
  let error = errorOf(choice.error) ?? errorOf(value.error);
  if (value.choices.length === 0) error ??= 'The response has no choices.';
  if (finishReason === 'error') error ??= 'The provider stopped with an error.';
  if (finishReason === 'content_filter' && !text) error ??= "The provider's content filter withheld the answer.";
  return {
    ...said,
    text,
    tokens: tokensOf(usage),
    model: textOf(value.model),
    finishReason,
    error,
    costUsd: costIn(usage),
  };
}
