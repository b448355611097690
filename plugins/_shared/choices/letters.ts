// Reads an option's letter, or a list of them, at a given place in a text.
import { matchAt } from '../patterns.ts';

/** Takes away emphasis and LaTeX, and turns a box or an <answer> tag into words. */
export function undecorated(text: string): string {
  return text
    .normalize('NFKC')
    .replace(/\\(?:boxed|fbox) ?\{|<answer>/gi, ' answer: ')
    .replace(/<\/answer>/gi, '\n')
    .replace(/\\(?:text(?:bf|it|rm)?|math(?:bf|it|rm))|\\[()[\] ,]|[*_`${}"“”「」]|(?<!\p{L})['‘]|['’](?!\p{L})/gu, '')
    .replace(/[^\S\n]+/g, ' ')
    .replace(/\s+/g, (gap) => (gap.includes('\n') ? '\n' : ' '))
    .trim();
}

// "A" and "I" are words too. Before one of these, or before anything but a lower-case word, they are options.
const AFTER_OPTION_A =
  /^ (?:is|was|would|seems|looks|appears|because|since|as|and|or|but|which|not|with|for|here|has|fits|matches)\b/;
const AFTER_OPTION_I = /^ (?:is|seems|looks|appears|because|since|as|and|or|but|which)\b/;

/** Whether a letter that `after` follows is the English article or pronoun. */
export function isWord(letter: string, after: string): boolean {
  if (/^i$/i.test(letter)) return /^(?:['’]| \p{Ll})/u.test(after) && !AFTER_OPTION_I.test(after);
  if (letter === 'a') return /^ [\p{L}\p{N}"'“‘*(]/u.test(after) && !AFTER_OPTION_A.test(after);
  return letter === 'A' && /^ \p{Ll}/u.test(after) && !AFTER_OPTION_A.test(after);
}

export const NEARBY = 40;
const OPTION =
  /((?:option|choice|letter|选项) ?)?([([] ?)?([a-z])(?![a-z\d\u00c0-\u024f]|[-'’.][a-z]|[+#=^])( ?[)\]])?/iy;
const JOINER =
  /\.? ?[,/&、] ?(?:(?:and|or) )?| (?:and\/or|and|or)(?: (?:maybe|possibly|perhaps|answer:))? | ?[和或与] ?| (?=[A-Z](?: [A-Z]){0,9}\.?(?:\n|$))/y;
const OPTION_TEXT = /[.):]? [^\n,.;]{1,60}?(?= (?:or|and) (?:\([A-Z]\)|[A-Z][.)] ))/y;
const NEW_CLAUSE = /^ (?:is|are|was|were|would|does|do|has|have|seems?|looks?|can(?:not|'t)?|isn't|aren't)\b/;
export const REJECTED =
  /^,? (?:is|are|was|were|seems?|looks?|would be)(?: [a-z]+){0,4}?(?: not|n't| wrong| incorrect| false)\b/;

export interface Listed {
  letters: string[];
  end: number;
}

function optionAt(text: string, start: number, known: string): Listed | undefined {
  const [written, named, opened, letter = '', closed] = matchAt(OPTION, text, start) ?? [];
  if (!written || !known.includes(letter.toUpperCase())) return undefined;
  const end = start + written.length;
  const after = text.slice(end, end + NEARBY);
  const isMarked = named || closed;
  const isVariable = letter !== letter.toUpperCase() && (opened || after.startsWith(' ='));
  if (!isMarked && (isWord(letter, after) || isVariable)) return undefined;
  return { letters: [letter.toUpperCase()], end };
}

/** One option, or several as in "A or C". */
export function listAt(text: string, start: number, known: string): Listed | undefined {
  const list = optionAt(text, start, known);
  while (list && list.letters.length <= known.length) {
    const from = list.end + (matchAt(OPTION_TEXT, text, list.end)?.[0].length ?? 0);
    const joiner = matchAt(JOINER, text, from)?.[0];
    const next = joiner === undefined ? undefined : optionAt(text, from + joiner.length, known);
    if (!next) break;
    // In "C, and B is wrong", B begins a clause of its own.
    const after = text.slice(next.end, next.end + NEARBY);
    if (NEW_CLAUSE.test(after) && (joiner?.includes(',') || REJECTED.test(after)) && !/^ are/.test(after)) break;
    list.letters.push(...next.letters);
    list.end = next.end;
  }
  return list;
}

/** As in "Answer: ACD". */
export function runTogether(text: string, start: number, known: string): Listed | undefined {
  const letters = [...(matchAt(/[A-Z]{2,10}(?=\.?(?:\n|$))/y, text, start)?.[0] ?? '')];
  const isList =
    letters.length > 0 && letters.every((letter, at) => known.includes(letter) && letter > (letters[at - 1] ?? ''));
  return isList ? { letters, end: start + letters.length } : undefined;
}

const NEXT_LABELLED_LINE = /[^\n]{0,300}\n(?:- )?\(?([A-Z])[.)](?= |\n|$)([^\n]{0,300})/y;
const DISMISSAL = /\b(?:not|wrong|incorrect|false)\b|n't\b/i;

/** An option that begins a list of options is not the only one chosen. */
export function withFollowingLines(text: string, list: Listed, known: string): Listed {
  const [, letter, rest = ''] = matchAt(NEXT_LABELLED_LINE, text, list.end) ?? [];
  const isChosen =
    letter !== undefined &&
    known.includes(letter) &&
    list.letters.every((earlier) => earlier < letter) &&
    !DISMISSAL.test(rest);
  return isChosen ? { ...list, letters: [...list.letters, letter] } : list;
}

/** What makes a statement no choice, as in "if the answer is B" and "a common wrong answer is B". */
export const NOT_MEANT =
  /\b(?:if|whether|unless|suppose|assume|(?:don't|do not|not) (?:think|believe|say)|(?:might|may) think)(?: [a-z]+){0,3} $|\b(?:wrong|incorrect|tempting|common) $/i;
