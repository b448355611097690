export const MAX_JSON_VALUES = 5_000_000;
/** The bytes that memory limits count for each JSON value, in addition to its text. */
export const VALUE_BYTES = 16;

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const COMMA = 0x2c;
const BRACKET = 0x5b;
const BRACE = 0x7b;

function endOfString(json: string, start: number): number {
  for (let at = json.indexOf('"', start + 1); at >= 0; at = json.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (json.charCodeAt(at - 1 - backslashes) === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return json.length;
}

/** How many values the text's lists and objects hold. Counting stops just past `MAX_JSON_VALUES`. */
export function jsonValueCount(json: string): number {
  let values = 0;
  for (let at = 0; at < json.length && values <= MAX_JSON_VALUES; at++) {
    const code = json.charCodeAt(at);
    if (code === QUOTE) at = endOfString(json, at);
    else if (code === COMMA || code === BRACKET || code === BRACE) values++;
  }
  return values;
}

/** Call it before parsing: `[],` is three bytes of text and some forty of heap, so a limit on bytes does not bound memory. */
export const holdsTooManyValues = (json: string): boolean =>
  json.length > MAX_JSON_VALUES && jsonValueCount(json) > MAX_JSON_VALUES;

// biome-ignore lint/suspicious/noControlCharactersInRegex: JSON writes each of these as six characters.
const LONG_ESCAPE = /[\0-\x07\x0b\x0e-\x1f]/;

/** Estimates a value's size in a reply, without serialising it. */
export function jsonBytes(value: unknown): number {
  if (typeof value === 'string') return VALUE_BYTES + (LONG_ESCAPE.test(value) ? JSON.stringify(value) : value).length;
  if (typeof value !== 'object' || value === null) return VALUE_BYTES;
  let bytes = VALUE_BYTES;
  if (Array.isArray(value)) for (const entry of value) bytes += jsonBytes(entry);
  else for (const [key, entry] of Object.entries(value)) bytes += key.length + jsonBytes(entry);
  return bytes;
}
