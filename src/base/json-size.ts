export const MAX_JSON_VALUES = 5_000_000;

const [QUOTE, BACKSLASH, COMMA, BRACKET, BRACE] = [...'"\\,[{'].map((mark) => mark.charCodeAt(0));

/** Ask before parsing: `[],` is three bytes of text and some forty of heap, so a limit on bytes does not bound memory. */
export function holdsTooManyValues(json: string): boolean {
  if (json.length <= MAX_JSON_VALUES) return false;
  let values = 0;
  let inString = false;
  for (let at = 0; at < json.length && values <= MAX_JSON_VALUES; at++) {
    const code = json.charCodeAt(at);
    if (code === QUOTE) inString = !inString;
    else if (inString) at += code === BACKSLASH ? 1 : 0;
    else if (code === COMMA || code === BRACKET || code === BRACE) values++;
  }
  return values > MAX_JSON_VALUES;
}
