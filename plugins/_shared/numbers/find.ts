// Finds the numbers in a text as models write them. A quantity is read whole or not at all, so 3/4 never gives 4.

import { matchAt } from '../patterns.ts';
import { groupAt, plainNotation } from './notation.ts';
import { numeralAt, type Reading } from './numerals.ts';

export interface FoundNumber {
  /** NaN for a quantity that is no plain number. */
  value: number;
  /** Its exact digits if it has them, or else its value, or else the quantity as it was written. */
  text: string;
  isPercent?: boolean;
}

/** How deeply fractions, roots and powers may nest. */
const DEEPEST = 6;

const START = /\d|(?<![\w.])\.\d|\\frac|[√π^]|(?<=[\p{L}\p{N}}])_(?=[\d{])/gu;
const SHORT_ARGUMENT = /-?\d+(?:\.\d+)?|[a-zπ]/iy;
const ONE_CHARACTER = /[\da-zπ]/iy;
const NEXT_FACTOR = / ?(?=[√π])/y;
const MIXED_FRACTION = /\s?(?=\\frac)|(?: | and )(?=\d{1,3}\/\d{1,3}(?![\d/]))/y;
const SLASH = / ?\/ ?(?=[\d√π])/y;
const DATE = /\d{4}-\d\d-\d\d(?!\d)|\d{1,4}\/\d\d?\/\d{2,4}(?!\d)/y;
const TIME_OR_RATIO = /(?::\d+){1,8}/y;

/** How much of the text before a number can bear on it. */
const BEFORE = 16;
// After a letter or digit, as in "10-12" and "COVID-19", a dash is no minus sign. Nor is a list's, which a space follows.
const MINUS = /(?:(?<![\w)%}])-|[=:{] ?- |\bnegative |(?<!\d )\bminus |[负負]|マイナス)(?:\*\*)?(?:\p{Sc} ?)?$/iu;
/** Accounts write a loss as ($500). After other words, the brackets are only an aside. */
const BRACKETED_LOSS = /(?:^|[:={]|\b(?:is|was|are|were|of)) ?(?:\*\*)?(?:\(\p{Sc}|\p{Sc}\()$/u;
/** The start of a name such as CO2, Q3, GPT-4 or the unit m2. Currencies are no names. */
const NAME = /(?:[A-Z](?<!USD|EUR|GBP|INR|\bRM|\bR|\d ?X)|[A-Z]{2}-|(?<![a-z])(?:[ckm]?m|ft|v)|\/s)$/;
const PERCENT = / ?(?:\\?%|per ?cent\b)/y;
const CITATION = /\[\d{1,3}\]/y;

function argumentAt(text: string, start: number, short: RegExp, depth: number): Reading {
  const at = text[start] === ' ' ? start + 1 : start;
  const written = matchAt(short, text, at)?.[0] ?? '';
  const { content, end } = groupAt(text, at) ?? { content: written, end: at + written.length };
  return { value: depth < DEEPEST ? valueOfAll(content.trim(), depth + 1) : Number.NaN, end };
}

function baseAt(text: string, start: number, depth: number): Reading | undefined {
  if (text[start] === 'π') return { value: Math.PI, end: start + 1 };
  if (text[start] === '√') {
    const degree = text[start + 1] === '[' ? argumentAt(text, start + 1, SHORT_ARGUMENT, depth) : undefined;
    const { value, end } = argumentAt(text, degree?.end ?? start + 1, SHORT_ARGUMENT, depth);
    return { value: degree?.value === 3 ? Math.cbrt(value) : value ** (1 / (degree?.value ?? 2)), end };
  }
  if (!text.startsWith('\\frac', start)) return numeralAt(text, start);
  const above = argumentAt(text, start + '\\frac'.length, ONE_CHARACTER, depth);
  const below = argumentAt(text, above.end, ONE_CHARACTER, depth);
  return { value: above.value / below.value, end: below.end };
}

function powerAt(text: string, start: number, depth: number): Reading | undefined {
  const base = baseAt(text, start, depth);
  if (!base || text[base.end] !== '^') return base;
  const exponent = argumentAt(text, base.end + 1, SHORT_ARGUMENT, depth);
  return { value: base.value ** exponent.value, end: exponent.end };
}

/** A number with any roots and π that multiply it, as in 2√3. */
function productAt(text: string, start: number, depth: number): Reading | undefined {
  let product = powerAt(text, start, depth);
  while (product) {
    const gap = matchAt(NEXT_FACTOR, text, product.end);
    const factor = gap && powerAt(text, product.end + gap[0].length, depth);
    if (!factor) break;
    product = { value: product.value * factor.value, end: factor.end };
  }
  return product;
}

function quotientAt(text: string, start: number, depth: number): Reading | undefined {
  const above = productAt(text, start, depth);
  const slash = above && matchAt(SLASH, text, above.end);
  const below = slash && productAt(text, above.end + slash[0].length, depth);
  return below ? { value: above.value / below.value, end: below.end } : above;
}

function quantityAt(text: string, start: number, depth: number): Reading | undefined {
  const whole = quotientAt(text, start, depth);
  if (!whole?.digits || !Number.isInteger(whole.value)) return whole;
  const minutes = matchAt(TIME_OR_RATIO, text, whole.end)?.[0];
  if (minutes) return { value: minutes === ':00' ? whole.value : Number.NaN, end: whole.end + minutes.length };
  const gap = matchAt(MIXED_FRACTION, text, whole.end);
  const part = gap && quotientAt(text, whole.end + gap[0].length, depth);
  if (!part) return whole;
  return { value: part.value < 1 ? whole.value + part.value : Number.NaN, end: part.end };
}

/** NaN unless the whole text is one number. */
function valueOfAll(text: string, depth: number): number {
  const sign = /^[-+]? ?/.exec(text)?.[0] ?? '';
  const read = quantityAt(text, sign.length, depth);
  if (read?.end !== text.length) return Number.NaN;
  return sign.startsWith('-') ? -read.value : read.value;
}

function foundNumber({ value, digits, end }: Reading, text: string, start: number, before: string): FoundNumber {
  // The 2 of x/2 is only a part of its quantity.
  if (Number.isNaN(value) || /[a-z)]\/$/i.test(before)) return { value: Number.NaN, text: text.slice(start, end) };
  const negative = MINUS.test(before) || (text[end] === ')' && BRACKETED_LOSS.test(before));
  const isPercent = Boolean(matchAt(PERCENT, text, end));
  return { value: negative ? -value : value, text: `${negative ? '-' : ''}${digits ?? value}`, isPercent };
}

/** Whether two numbers side by side offer a choice. "1/3 or 0.33" and "0.25 or 25%" are one value written twice. */
const differ = (first: FoundNumber, second: FoundNumber): boolean =>
  first.value !== second.value && [first, second].every(({ value }) => Number.isInteger(value) || Number.isNaN(value));

const severalEndingIn = (last: FoundNumber): FoundNumber => ({
  value: Number.NaN,
  text: `several numbers, the last being ${last.text}`,
});

const OR = /^%? or \p{Sc}?-?$/u;
const BETWEEN = /\bbetween \S{1,20} and \S?$/i;
const TO = /^%? to \p{Sc}?$/u;
/** "From 10 to 12" tells of a change that ends at 12, where "10 to 12" is a range. */
const CHANGE = /\b(?:from|add(?:s|ed|ing)?) \S{1,20} to \S?$/i;
/** With a larger number after it, as in 10-12. The other way round, it subtracts. */
const DASH = /^%?-\p{Sc}?$/u;
const MARGIN = /^%? ?(?:±|\\pm|\+\/-) ?$/;

/** Those in names, dates and citation marks count only where there are no others. */
function numbersInPlain(text: string): FoundNumber[] {
  const numbers: FoundNumber[] = [];
  const incidental: FoundNumber[] = [];
  let end = 0;
  let previousEnd = 0;
  for (let found = matchAt(START, text, 0); found; found = matchAt(START, text, end)) {
    const start = found.index;
    end = start + 1;
    if (found[0] === '^' || found[0] === '_') {
      // The power of a unit, as in m^2, and an index, as in x_1, are not numbers of their own.
      end = argumentAt(text, end, SHORT_ARGUMENT, DEEPEST).end;
      continue;
    }
    const date = matchAt(DATE, text, start)?.[0];
    const read = date ? { value: Number.NaN, end: start + date.length } : quantityAt(text, start, 0);
    if (!read) continue;
    end = read.end;
    const before = text.slice(Math.max(0, start - BEFORE), start);
    const isCitation = /[^\s:=] ?\[$/.test(before) && matchAt(CITATION, text, start - 1);
    const isName = /\d/.test(found[0]) && NAME.test(before);
    const number = foundNumber(read, text, start, before);
    if (date || isCitation || isName) {
      incidental.push(number);
      continue;
    }
    const previous = numbers.at(-1);
    const gap = text.slice(previousEnd, start);
    previousEnd = end;
    if (previous && MARGIN.test(gap)) continue;
    const lead = text.slice(Math.max(0, start - 3 * BEFORE), start);
    const isSpan = previous && TO.test(gap) && differ(previous, number) && !CHANGE.test(lead);
    const isDashed = previous && DASH.test(gap) && previous.value < number.value;
    const isRange = isSpan || isDashed || (gap.includes(' and ') && BETWEEN.test(lead));
    const isChoice = previous && OR.test(gap) && differ(previous, number) && text[end] !== '%';
    numbers.push(previous && (isRange || isChoice) ? severalEndingIn(number) : number);
  }
  return numbers.length > 0 ? numbers : incidental;
}

const MARK = /\\(?:boxed|fbox) ?(?=\{)|####[ \t]*(?=[-\p{Sc}]{0,2}\d[\d,./]{0,60}[ \t\r]*$)/gmu;
/** As in 2x, n - 1 and 3 + i. The letters that are mostly units, such as m, g and s, are left out. */
const ALGEBRA =
  /(?<!\$[\d.]{1,9})[\d}](?:[abxyz]{1,3}|[eiknqrt])(?![a-z\d]|[-+]\d)|(?<![a-z\d])[a-z](?:\^\S{1,5}?)? ?[-+](?![a-z]{2})|[-+] ?[a-z](?![a-z])|\d[xyzni][-+]/;
/** As in x < 5, ±3, 5! and \log 2. */
const OPERATOR =
  /[<>≤≥≠±∞]|^\s*\d+!\s*$|\\(?:[lgn]eq?|[lg]t|pm|infty|log|ln|exp|sin|cos|tan|alpha|beta|theta|lambda)(?![a-z])/;
const SECOND_EQUATION = /[,;]\s{0,4}[a-z]|\b(?:or|and)\b/;
const LISTED = /^[\s$)\\]{0,6}(?:,|,? ?or|,? ?and)[\s$(\\]{0,6}(?:[a-z] ?= ?)?$/;

/** Whether a text's one numeral is only a part of its value. */
export const isExpression = (text: string): boolean => ALGEBRA.test(text) || OPERATOR.test(text);

function onlyNumber(side: string): FoundNumber | undefined {
  // The brace makes a leading dash a minus sign. It also keeps the pair 3,5 from being read as a decimal.
  const [only, another] = numbersInPlain(`{${side.trim()}`);
  return only && !another && !Number.isNaN(only.value) && !isExpression(side) ? only : undefined;
}

/** A marked answer must be one number. Of an equation, it is the right side, and the exact value before a rounded one. */
function numberMarkedAs(content: string): FoundNumber {
  const sides = content.split(/(?<![<>!])=/);
  const [exact = '', rounded = ''] = (sides.at(-1) ?? '').split(/≈|\\approx/);
  const isList = sides.slice(1, -1).some((side) => SECOND_EQUATION.test(side));
  const only = isList ? undefined : (onlyNumber(exact) ?? onlyNumber(rounded));
  return only ?? { value: Number.NaN, text: content.trim() };
}

function restOfLine(text: string, start: number): { content: string; end: number } {
  const content = matchAt(/.*/y, text, start)?.[0] ?? '';
  return { content, end: start + content.length };
}

/** The answers in \boxed{…}, and on lines such as "#### 18". */
function markedNumbers(text: string): FoundNumber[] {
  const marked: FoundNumber[] = [];
  let end = 0;
  for (let mark = matchAt(MARK, text, 0); mark; mark = matchAt(MARK, text, end)) {
    const start = mark.index + mark[0].length;
    const group = groupAt(text, start) ?? restOfLine(text, start);
    const previous = LISTED.test(text.slice(end, mark.index)) ? marked.at(-1) : undefined;
    end = group.end;
    // An output may repeat the instruction to put its answer in \boxed{}.
    if (!group.content.trim()) continue;
    const number = numberMarkedAs(group.content);
    marked.push(previous && differ(previous, number) ? severalEndingIn(number) : number);
  }
  return marked;
}

/** The answers that a text marks as such or, if it marks none, all its numbers. In order. */
export function numbersIn(written: string): { numbers: FoundNumber[]; marked: boolean } {
  const text = plainNotation(written);
  const marked = markedNumbers(text);
  return marked.length > 0 ? { numbers: marked, marked: true } : { numbers: numbersInPlain(text), marked: false };
}
