import { isObject, type Json, type JsonObject } from '../../base/json.ts';
import { quoted } from '../../base/words.ts';
import { parseJson } from '../json.ts';
import { BadValue, type Column } from '../record.ts';
import { parsePythonLiteral } from './python-literal.ts';

/** What people and data tools write in a cell for "no value". */
export const meansNothing = (text: string): boolean => /^(|-|n\/?a|nan|none|null)$/i.test(text.trim());

/** An id or a short name. */
export function asName(value: Json, column?: Column): string {
  if (typeof value === 'object') throw new BadValue(`holds ${quoted(value)}, where text or a number belongs.`);
  return column?.text ? String(value).trim() : String(value);
}

/** The list or object that the text spells as JSON or as Python prints it. Any other value is returned as it is. */
export function decoded(value: Json | undefined, { python = true } = {}): Json | undefined {
  if (typeof value !== 'string' || !/^\s*([[{]|[A-Z]\w*\(\s*\w+=)/.test(value)) return value;
  try {
    return parseJson(value);
  } catch (error) {
    if (!(error instanceof BadValue)) throw error;
    return (python ? parsePythonLiteral(value) : undefined) ?? value;
  }
}

/** Parses a field that is never plain text, so its column needs no ":json" in the header. Python's spelling is read too. */
export function fromJsonText(text: string): Json {
  try {
    return parseJson(text);
  } catch (error) {
    if (!(error instanceof BadValue)) throw error;
    const literal = parsePythonLiteral(text);
    if (typeof literal === 'object' && literal !== null) return literal;
    throw new BadValue(`${error.message}. Write it as JSON, with double quotes around names and text.`);
  }
}

export function asMetadata(value: Json): JsonObject {
  if (typeof value === 'string' && meansNothing(value)) return {};
  const parsed = typeof value === 'string' && value.trimStart().startsWith('{') ? fromJsonText(value) : value;
  return isObject(parsed) ? parsed : { metadata: parsed };
}

/** Whether the text opens like a list of texts or of objects, in JSON or in Python. */
export const isListText = (text: string): boolean => /^\s*\[\s*(["'{\]]|[A-Z]\w*\(\w+=|np\.\w+\()/.test(text);

/** Accepts a list, a list written out in a cell, or entries with | between them. */
export function asList(value: Json): Json[] {
  if (typeof value !== 'string') return Array.isArray(value) ? value : [value];
  const text = value.trim();
  if (isListText(text) || /^(\[\s*\d[\d\s,]*\]$|\{\s*["'])/.test(text)) return [fromJsonText(text)].flat();
  return text.split('|').flatMap((entry) => entry.trim() || []);
}

export const asNames = (value: Json): string[] => asList(value).map((entry) => asName(entry));

/** Like `asNames`, except that "[1]" is read as a citation mark and not as a list. */
export const asPhrases = (value: Json): string[] =>
  typeof value === 'string' && /^\s*\[\d[\d\s,]*\]\s*$/.test(value) ? [value.trim()] : asNames(value);

/** The cell that `asNames` reads back as exactly this list, if there is one. */
export function joinNames(value: Json): string | undefined {
  const isPlain = (entry: Json): boolean =>
    typeof entry === 'string' && entry === entry.trim() && /^[^|[{][^|]*$/.test(entry);
  return Array.isArray(value) && value.length > 0 && value.every(isPlain) ? value.join('|') : undefined;
}

export function asBoolean(value: Json): boolean | undefined {
  const text = typeof value === 'object' ? quoted(value) : String(value).trim();
  if (/^(true|t|yes|y|1(\.0)?)$/i.test(text)) return true;
  if (/^(false|f|no|n|0(\.0)?)$/i.test(text)) return false;
  if (meansNothing(text)) return undefined;
  throw new BadValue(`is ${quoted(value)}. Write true or false.`);
}
