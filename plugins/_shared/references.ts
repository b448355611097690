// What an output is checked against. One that is absent skips the item and one that is malformed is an error:
// neither says anything about the application, so neither may become a score.
import type { Json, JsonObject } from 'evalgraph/plugin';
import { parseJson } from './json.ts';
import { quote } from './text.ts';

export const NO_EXPECTED_OUTPUT = { skip: 'The item has no expected output.' };

export const isBlank = (value: Json | undefined): boolean =>
  value === undefined || value === null || (typeof value === 'string' && value.trim() === '');

/** A list, also when a spreadsheet cell holds it as JSON text. */
function asList(value: Json): Json[] | undefined {
  const parsed = typeof value === 'string' && value.trimStart().startsWith('[') ? parseJson(value) : value;
  return Array.isArray(parsed) ? parsed : undefined;
}

/** The entries of a list, or else the value alone, without blanks. */
export function entriesOf(value: Json | undefined = null): Json[] {
  return (asList(value) ?? [value]).filter((entry) => !isBlank(entry));
}

/** The distinct ids or phrases under a metadata key, given as a list or as text with `|` between them. */
export function metadataList(metadata: JsonObject, key: string): Set<string> {
  const value = metadata[key] ?? null;
  const entries = asList(value) ?? (typeof value === 'string' ? value.split('|').map((part) => part.trim()) : [value]);
  const texts = new Set<string>();
  for (const entry of entries) {
    if (isBlank(entry)) continue;
    if (typeof entry !== 'string' && typeof entry !== 'number') {
      throw new Error(`metadata.${key} holds ${quote(entry)}. Give a list of texts, as in ["a", "b"] or "a|b".`);
    }
    texts.add(String(entry));
  }
  return texts;
}
