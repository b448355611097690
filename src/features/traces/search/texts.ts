// Finds what a person would read in a trace's input or output: the values, without keys, escapes or files.
import { isObject, type Json, type JsonObject } from '../../../base/json.ts';
import { parsed } from '../../../formats/messages/values.ts';

const MAX_TEXT_LENGTH = 20_000;
const MAX_SIDE_LENGTH = 50_000;
const MAX_DEPTH = 30;

const ENCODED_FILE = /(?<![\w+/])[A-Za-z\d+/]{200,}/g;
const STARTS_AS_JSON = /^\s*[[{][\s[{]*"/;
/** It matches from any quote, whatever follows, so no text is read twice. */
const JSON_TEXT = /"((?:[^"\\]|\\.)*)("\s*:?|\\?$)/gs;
const SAID_IN = ['content', 'text', 'parts', 'function', 'image_url', 'arguments'];

/** Every conversation has the roles "user" and "assistant", and parts of the type "text". */
const isMarkup = (owner: JsonObject, key: string): boolean =>
  (key === 'role' || key === 'type') && SAID_IN.some((other) => other in owner);

/** A prompt often ends with its question, so a long text keeps both of its ends. */
const endsOf = (text: string, length: number): string =>
  text.length > length ? `${text.slice(0, length >> 1)} ${text.slice(text.length - (length >> 1))}` : text;

const unescaped = (text: string): string =>
  text.replace(/\\(?:u([\da-f]{4})|(["\\/])|.)/gis, (_, code?: string, itself?: string) =>
    code ? String.fromCharCode(Number.parseInt(code, 16)) : (itself ?? ' '),
  );

/** The values in JSON that a tracer has cut short. */
function valuesInBrokenJson(text: string): Json[] {
  const found = [...text.slice(0, 10 * MAX_SIDE_LENGTH).matchAll(JSON_TEXT)];
  return found.flatMap(([, value = '', end = ''], at) =>
    end.endsWith(':') || found[at - 1]?.[1] === 'role' ? [] : unescaped(value),
  );
}

function* valuesIn(value: Json | undefined, depth: number): Generator<string> {
  if (depth > MAX_DEPTH) return;
  if (typeof value === 'number') yield String(value);
  else if (Array.isArray(value)) for (const entry of value.toReversed()) yield* valuesIn(entry, depth + 1);
  else if (isObject(value)) {
    for (const [key, entry] of Object.entries(value)) if (!isMarkup(value, key)) yield* valuesIn(entry, depth + 1);
  } else if (typeof value === 'string') {
    const inner = parsed(value);
    if (typeof inner === 'object') yield* valuesIn(inner, depth + 1);
    else if (!STARTS_AS_JSON.test(value)) yield value;
    else {
      yield* valuesIn(valuesInBrokenJson(value), depth + 1);
      // It may be prose that only starts as JSON does, so what stands outside the quotes counts too.
      yield endsOf(value, MAX_TEXT_LENGTH).replace(JSON_TEXT, ' ');
    }
  }
}

/** Lists are read from their end, so that a long conversation keeps its latest messages. */
export function textOf(value: Json | undefined): string {
  const texts: string[] = [];
  let room = MAX_SIDE_LENGTH;
  for (const whole of valuesIn(value, 0)) {
    const text = endsOf(whole, Math.min(room, MAX_TEXT_LENGTH)).replace(ENCODED_FILE, ' ');
    texts.push(text);
    room -= text.length + 1;
    if (room <= 0) break;
  }
  return texts.join(' ');
}
