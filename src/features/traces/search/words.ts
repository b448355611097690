// Splits text into words here, and not in Postgres, whose idea of a letter depends on the server's locale.

const MAX_WORD_LENGTH = 64;

/** Accents, the vowel points of Hebrew and Arabic, and invisible marks. Other scripts' marks are letters, and stay. */
const OPTIONAL_MARKS =
  /[\u0300-\u036f]|[\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7]|[\u064b-\u065f\u0670]|[\ufe00-\ufe0f]|\u0640|\u00ad|\u200c|\u200d|\u2060/g;
const PLAIN: Record<string, string> = { ς: 'σ', ø: 'o', ł: 'l', đ: 'd', ħ: 'h', æ: 'ae', œ: 'oe' };
const NOT_PLAIN = new RegExp(`[${Object.keys(PLAIN).join('')}]`, 'g');

const isAscii = (text: string): boolean => !/\P{ASCII}/u.test(text);

/** The same text for every letter case and accent. Going through upper case makes ß ss, and Turkish ı i. */
export const fold = (text: string): string =>
  isAscii(text)
    ? text.toLowerCase()
    : text
        .normalize('NFKD')
        .toLowerCase()
        .replace(OPTIONAL_MARKS, '')
        .toUpperCase()
        .toLowerCase()
        .replace(NOT_PLAIN, (letter) => PLAIN[letter] ?? letter)
        .normalize('NFC');

const scripts = (...names: string[]): string => names.map((name) => `\\p{scx=${name}}`).join('');
const SYLLABIC = scripts('Han', 'Hiragana', 'Katakana', 'Hangul');
const ALPHABETIC = scripts('Thai', 'Lao', 'Khmer', 'Myanmar');

const WORD = /[\p{L}\p{N}\p{M}]+|\p{Extended_Pictographic}/gu;
const RUN = new RegExp(`([${SYLLABIC}]+)|([${ALPHABETIC}]+)|[^${SYLLABIC}${ALPHABETIC}]+`, 'gu');
const UNSPACED = new RegExp(`[${SYLLABIC}${ALPHABETIC}]`, 'u');

/** A word, or a stretch of a script without spaces, which is cut into overlapping pieces of `pieceLength`. */
type Run = { text: string; pieceLength?: number };

function runsOf(folded: string): Run[] {
  if (isAscii(folded)) return (folded.match(/[a-z\d]+/g) ?? []).map((text) => ({ text }));
  const words = folded.match(WORD) ?? [];
  if (!UNSPACED.test(folded)) return words.map((text) => ({ text }));
  return words.flatMap((word) =>
    [...word.matchAll(RUN)].map(([text, syllabic, alphabetic]) => ({
      text,
      pieceLength: syllabic ? 2 : alphabetic ? 4 : undefined,
    })),
  );
}

const shortened = (word: string): string =>
  word.length > MAX_WORD_LENGTH ? word.slice(0, MAX_WORD_LENGTH).toWellFormed() : word;

/** One piece starts at each character, so the last ones are shorter. */
function piecesFrom(text: string, length: number): string[] {
  const characters = [...text];
  return characters.map((_, at) => characters.slice(at, at + length).join(''));
}

/** What the index keeps of a text that is already folded. */
export const wordsOf = (folded: string): string[] =>
  runsOf(folded).flatMap(({ text, pieceLength }) => (pieceLength ? piecesFrom(text, pieceLength) : shortened(text)));

export type Sought = { word: string; isPrefix: boolean };

function soughtIn({ text, pieceLength }: Run, isPrefix: boolean): Sought[] {
  if (!pieceLength) return [{ word: shortened(text), isPrefix }];
  const whole = piecesFrom(text, pieceLength).slice(0, 1 - pieceLength);
  return whole.length > 0 ? whole.map((word) => ({ word, isPrefix: false })) : [{ word: text, isPrefix: true }];
}

/** What a text must have to match a search. A word that ends in `*` is the start of one. */
export const wordsSought = (search: string): Sought[] =>
  fold(search)
    .split(/(?<=\*)/)
    .flatMap((part) => {
      const endsOpen = /[\p{L}\p{N}\p{M}]\*$/u.test(part);
      return runsOf(part).flatMap((run, at, runs) => soughtIn(run, endsOpen && at === runs.length - 1));
    });
