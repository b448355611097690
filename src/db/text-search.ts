// Finds a phrase in stored text or JSON without an index. It is for few rows, such as a run's results or a project's names.
import { limitExceeded } from '../base/errors.ts';
import { counted } from '../base/words.ts';
import { join, type Sql, sql } from './sql.ts';

const MAX_SEARCH_CHARACTERS = 1_000;

/** Letters with more than one small or capital form. */
const SAME_LETTERS = ['iIıİ', 'σςΣ'];

function anyCaseOf(piece: string): string {
  if (piece === 'ss') return '(?:[sS][sS]|[ßẞ])';
  if (/^\s/.test(piece)) return '\\s+';
  if (!/[\p{L}\p{Nl}]/u.test(piece)) return /[!-/:-@[-`{-~]/.test(piece) ? `\\${piece}` : piece;
  const forms = [piece, piece.toUpperCase()].filter((form) => [...form].length === 1).join('');
  return `[${SAME_LETTERS.find((letters) => letters.includes(piece)) ?? forms}]`;
}

/** The pattern spells out each letter's cases, since ILIKE knows only those of the locale that the database was made with. */
function patternOf(phrase: string): string {
  const small = phrase.normalize('NFKC').replaceAll('İ', 'i').toLowerCase().replaceAll('ß', 'ss');
  return (small.match(/ss|\s+|./gsu) ?? []).map(anyCaseOf).join('');
}

/** A condition: the text holds the phrase, in any letter case. `text` is read more than once. */
export const holdsPhrase = (text: Sql, phrase: string): Sql =>
  sql`case when octet_length(${text}) = length(${text}) then ${text} else normalize(${text}, nfkc) end ~ ${patternOf(phrase)}`;

/** Gives a condition: one of these text or JSON values holds the phrase. With `names`, the names of fields count too. */
export type Search = (values: Sql[], options?: { names?: boolean }) => Sql;

/** A search for `text` in any letter case, or none if it is blank. JSON is searched by its values, not as it is written. */
export function searchFor(text: string | null | undefined): Search | undefined {
  const phrase = text?.trim();
  if (!phrase) return undefined;
  const { length } = [...phrase];
  if (length > MAX_SEARCH_CHARACTERS)
    throw limitExceeded(
      `search has ${counted(length, 'character')}, and the limit is ${counted(MAX_SEARCH_CHARACTERS, 'character')}.`,
    );
  const isFound = holdsPhrase(sql`plain.text`, phrase);
  const anyAt = (values: Sql[], path: string): Sql => sql`exists (
    select from jsonb_path_query(jsonb_build_array(${join(values)}), ${path}::text::jsonpath) as part(value),
         lateral (select part.value #>> '{}' as text offset 0) plain
    where ${isFound})`;
  return (values, { names } = {}) => {
    const inValues = anyAt(values, 'strict $.** ? (@.type() != "object" && @.type() != "array")');
    return names
      ? sql`(${inValues} or ${anyAt(values, 'strict $.** ? (@.type() == "object").keyvalue().key')})`
      : inValues;
  };
}
