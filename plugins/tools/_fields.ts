// Finds what a test case says about tools, however its columns and keys are spelt.
import { type Json, type JsonObject, parseStructured } from 'evalgraph/plugin';
import { quote } from '../_shared/text.ts';

/** Drops case and punctuation, so that "Expected Tool-Calls" matches "expected_tool_calls". */
export const plain = (name: string): string => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

/** A spreadsheet or pandas writes these in a cell that has no value. */
const isEmpty = (value: Json): boolean =>
  value === null || (typeof value === 'string' && /^\s*(|-|#?n\/?a|<na>|nan|null)\s*$/i.test(value));

/** The first of the named fields that has a value. Throws if two spellings of it disagree. */
export function fieldOf(object: JsonObject, names: readonly string[]): { name: string; value: Json } | undefined {
  const filled = Object.entries(object).filter(([, value]) => !isEmpty(value));
  for (const wanted of names) {
    const [first, ...others] = filled.filter(([name]) => plain(name) === plain(wanted));
    if (!first) continue;
    const [name, value] = first;
    const rival = others.find(([, other]) => JSON.stringify(other) !== JSON.stringify(value));
    if (rival) throw new Error(`The fields ${quote(name)} and ${quote(rival[0])} differ. Keep one of them.`);
    return { name, value };
  }
  return undefined;
}

/** Brackets, quotes or an equals sign mean that arguments or broken JSON were written where a name belongs. */
const isPlainText = (text: string): boolean => /^[^[\]{}()"'=,;|\n]+$/.test(text) && text.trim() !== '';

/** Some frameworks allow spaces in a name, but a sentence or a spreadsheet's error such as #REF! is none. */
export const isToolName = (text: string): boolean => isPlainText(text) && !/[.!?]\s*$/.test(text);

const SEPARATOR = /[,;|\n]|->|→|>/;

/** A list, one entry, either of them written out in a cell, or names with commas, bars or arrows between them. */
export function entriesOf(value: Json): Json[] {
  const given = parseStructured(value);
  if (typeof given !== 'string') return Array.isArray(given) ? given : [given];
  const names = given
    .replace(/^\s*\[(.*)\]\s*$/s, '$1')
    .split(SEPARATOR)
    .flatMap((name) => name.trim() || []);
  // What is no list of names stays whole, so that the error shows all of it.
  const isEmptyList = /^\s*\[\s*\]\s*$/.test(given);
  return names.every(isToolName) && (names.length > 0 || isEmptyList || !given.trim()) ? names : [given];
}
