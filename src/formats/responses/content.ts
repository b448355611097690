import type { Json, JsonObject } from '../../base/json.ts';
import { joinTexts, objectOf, objectsOf, textOf } from './fields.ts';
import type { ProviderResponse } from './response.ts';

const TEXT_TYPES = new Set<Json | undefined>(['text', 'output_text', 'input_text']);

function reasoningIn(part: JsonObject): (Json | undefined)[] {
  // Mistral's thinking is itself a list of parts.
  if (part.type === 'thinking') return [readContent(part.thinking).text];
  // Where a provider encrypts the reasoning, only its summary can be read.
  if (part.type === 'reasoning') return [part.redacted ? part.summary : (part.reasoning ?? part.text)];
  if (part.type === 'reasoning_content') return [objectOf(part.reasoning_content).text];
  return [];
}

/** A message's content, which is text or a list of typed parts. Images, audio and files are left out. */
export function readContent(content: Json | undefined): Pick<ProviderResponse, 'text' | 'reasoning'> {
  if (!Array.isArray(content)) return { text: textOf(content) };
  const texts = content.map((entry) => {
    if (typeof entry === 'string') return entry;
    const part = objectOf(entry);
    return TEXT_TYPES.has(part.type) ? part.text : part.refusal;
  });
  return { text: joinTexts(texts), reasoning: joinTexts(objectsOf(content).flatMap(reasoningIn), '\n\n') };
}
