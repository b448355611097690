import type { Json, JsonObject } from 'evalgraph/plugin';

export const isObject = (value: Json | undefined): value is JsonObject =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Text is parsed, and is `undefined` when it is not JSON. Any other value is JSON already. */
export function parseJson(value: Json): Json | undefined {
  if (typeof value !== 'string') return value;
  try {
    return JSON.parse(value);
  } catch {
    return undefined;
  }
}

/** Like `parseJson`, but also looks where models put JSON: in a code fence, or between sentences. */
export function extractJson(value: Json): Json | undefined {
  if (typeof value !== 'string') return value;
  for (const text of placesToLook(value)) {
    const parsed = parseJson(text);
    if (parsed !== undefined) return parsed;
  }
  return undefined;
}

function* placesToLook(text: string): Generator<string> {
  yield text;
  for (const [at, part] of text.split('```').entries()) {
    if (at % 2 === 1) yield part.replace(/^json[c5]?/i, '');
  }
  const spans = [
    { start: text.indexOf('{'), end: text.lastIndexOf('}') },
    { start: text.indexOf('['), end: text.lastIndexOf(']') },
  ];
  // The longer span first: it is the list around objects, or the object after a citation such as [1].
  for (const { start, end } of spans.sort((a, b) => b.end - b.start - (a.end - a.start))) {
    if (start >= 0) yield text.slice(start, end + 1);
  }
}
