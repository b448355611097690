// Bedrock's Converse, and the bodies that InvokeModel returns for Nova, Titan, Llama and Mistral.
import type { JsonObject } from '../../base/json.ts';
import { joinParts, readPart } from '../messages/parts.ts';
import { numberOf, objectOf, objectsOf, sumOf, textOf } from './fields.ts';
import type { ProviderResponse } from './response.ts';

function readConverse(value: JsonObject): ProviderResponse | undefined {
  const { content } = objectOf(objectOf(value.output).message);
  if (!Array.isArray(content) || !('stopReason' in value || 'usage' in value)) return undefined;
  const parts = objectsOf(content).map(readPart);
  const usage = objectOf(value.usage);
  const cacheRead = numberOf(usage.cacheReadInputTokens ?? usage.cacheReadInputTokenCount);
  const cacheWrite = numberOf(usage.cacheWriteInputTokens ?? usage.cacheWriteInputTokenCount);
  const { text, reasoning } = joinParts(parts);
  const withheld = !text && (value.stopReason === 'content_filtered' || value.stopReason === 'guardrail_intervened');
  return {
    text,
    reasoning,
    toolCalls: parts.flatMap(({ call }) => (call?.name ? call : [])),
    tokens: {
      // Bedrock's inputTokens leaves out what was read from the cache or written to it.
      input: sumOf(usage.inputTokens, cacheRead, cacheWrite),
      output: numberOf(usage.outputTokens),
      total: numberOf(usage.totalTokens),
      cacheRead,
      cacheWrite,
    },
    finishReason: textOf(value.stopReason),
    error: withheld ? `The provider withheld the answer (${value.stopReason}).` : undefined,
  };
}

function readTitan(value: JsonObject): ProviderResponse | undefined {
  const [result] = objectsOf(value.results);
  if (!result || !('outputText' in result && 'inputTextTokenCount' in value)) return undefined;
  return {
    text: textOf(result.outputText),
    toolCalls: [],
    tokens: { input: numberOf(value.inputTextTokenCount), output: numberOf(result.tokenCount) },
    finishReason: textOf(result.completionReason),
  };
}

function readLlama(value: JsonObject): ProviderResponse | undefined {
  if (!('generation' in value && 'generation_token_count' in value)) return undefined;
  return {
    text: textOf(value.generation),
    toolCalls: [],
    tokens: { input: numberOf(value.prompt_token_count), output: numberOf(value.generation_token_count) },
    finishReason: textOf(value.stop_reason),
  };
}

function readMistral(value: JsonObject): ProviderResponse | undefined {
  const [result] = objectsOf(value.outputs);
  if (!result || !('text' in result && 'stop_reason' in result)) return undefined;
  return { text: textOf(result.text), toolCalls: [], tokens: {}, finishReason: textOf(result.stop_reason) };
}

export const readBedrock = (value: JsonObject): ProviderResponse | undefined =>
  readConverse(value) ?? readTitan(value) ?? readLlama(value) ?? readMistral(value);
