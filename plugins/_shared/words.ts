// Words, also in the scripts that put no space between them.

const UNSPACED = '[\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}ー\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}]';
const ANY_UNSPACED = new RegExp(UNSPACED, 'u');
const LETTERS = /[\p{L}\p{M}\p{N}]+/gu;
const LETTER = /^[\p{L}\p{M}\p{N}]$/u;

// The segmenter's time grows with the square of a text's length, so it is given a piece at a time.
const PIECES = /.{1,400}/gsu;
const CONTEXT = 20;

let segmenter: Intl.Segmenter | undefined;

/** The locale is fixed, so that no score depends on the machine's. */
function segmentsOf(text: string): Intl.Segments {
  segmenter ??= new Intl.Segmenter('en', { granularity: 'word' });
  return segmenter.segment(text);
}

export const isUnspaced = (text: string): boolean => ANY_UNSPACED.test(text);

function splitRun(run: string): string[] {
  if (!isUnspaced(run)) return [run];
  return (run.match(PIECES) ?? []).flatMap((piece) => Array.from(segmentsOf(piece), ({ segment }) => segment));
}

/** The runs of letters and digits, in order. A dictionary divides those in Chinese, Japanese, Thai and their like. */
export const wordsOf = (text: string): string[] => (text.match(LETTERS) ?? []).flatMap(splitRun);

function isWordBoundary(text: string, at: number): boolean {
  const before = [...text.slice(Math.max(0, at - 2), at)].at(-1) ?? '';
  const after = [...text.slice(at, at + 2)][0] ?? '';
  if (!isUnspaced(before + after)) return false;
  const start = Math.max(0, at - CONTEXT);
  return segmentsOf(text.slice(start, at + CONTEXT)).containing(at - start)?.index === at - start;
}

/** Whether the phrase occurs other than as part of a longer word. */
export function hasPhrase(text: string, phrase: string): boolean {
  for (let start = text.indexOf(phrase); start >= 0 && phrase; start = text.indexOf(phrase, start + 1)) {
    const end = start + phrase.length;
    const opens = !LETTER.test(text[start - 1] ?? '') || isWordBoundary(text, start);
    if (opens && (!LETTER.test(text[end] ?? '') || isWordBoundary(text, end))) return true;
  }
  return false;
}
