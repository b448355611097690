// Gemini's generateContent, from Google's own API or from Vertex.
import { isObject, type Json, type JsonObject } from '../../base/json.ts';
import { joinParts, readPart } from '../messages/parts.ts';
import { numberOf, objectOf, objectsOf, sumOf, textOf } from './fields.ts';
import type { ProviderResponse } from './response.ts';

const ORDINARY_ENDS = new Set<unknown>([undefined, 'STOP', 'MAX_TOKENS', 'FINISH_REASON_UNSPECIFIED']);

/** The API writes its names in camel case, and the Python SDK in snake case. */
const field = (object: JsonObject, name: string): Json | undefined =>
  object[name] ?? object[name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`)];

export function readGemini(value: JsonObject): ProviderResponse | undefined {
  const candidate = objectsOf(value.candidates)[0] ?? {};
  const content = objectOf(candidate.content);
  const usage = field(value, 'usageMetadata');
  const finishReason = textOf(field(candidate, 'finishReason'));
  const blockReason = textOf(field(objectOf(field(value, 'promptFeedback')), 'blockReason'));
  if (!Array.isArray(content.parts) && !blockReason && !(finishReason && isObject(usage))) return undefined;

  const parts = objectsOf(content.parts).map(readPart);
  const { text, reasoning } = joinParts(parts);
  const toolCalls = parts.flatMap(({ call }) => (call?.name ? call : []));
  const count = (name: string): number | undefined => numberOf(field(objectOf(usage), name));
  const withheld = !text && toolCalls.length === 0 && !ORDINARY_ENDS.has(finishReason);
  let error = blockReason && `The provider blocked the prompt (${blockReason}).`;
  if (withheld) error ??= `The provider gave no answer (${finishReason}).`;
  return {
    text,
    reasoning,
    toolCalls,
    tokens: {
      input: sumOf(count('promptTokenCount'), count('toolUsePromptTokenCount')),
      // Gemini counts thoughts apart from the answer.
      output: sumOf(count('candidatesTokenCount'), count('thoughtsTokenCount')),
      total: count('totalTokenCount'),
      cacheRead: count('cachedContentTokenCount'),
      reasoning: count('thoughtsTokenCount'),
    },
    model: textOf(field(value, 'modelVersion')),
    finishReason,
    error,
  };
}
