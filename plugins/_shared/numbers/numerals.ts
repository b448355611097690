// Reads one numeral, such as 1,200.50 or 1.5e-3, from text in plain notation.
import { matchAt } from '../patterns.ts';
import { THIN_SPACE } from './notation.ts';

export interface Reading {
  /** NaN for a quantity that is no plain number, such as 3:4 or \frac{x}{2}. */
  value: number;
  end: number;
  /** The exact digits of a numeral, which may be more than a double holds. */
  digits?: string;
}

const grouped = (separator: string): string => `[1-9]\\d{0,2}(?:${separator}\\d{3}){1,30}(?!\\d)`;
const DECIMALS = '(?:\\.\\d+)?';

/** Tried in order. Repeats are bounded, so that a long list of digits is read in linear time. */
const FORMS: { pattern: RegExp; decimalMark: string }[] = [
  // 1.234,56 and 1.234.567
  [`${grouped(`[. ${THIN_SPACE}]`)},\\d{1,2}(?!\\d)|[1-9]\\d{0,2}(?:\\.\\d{3}){2,30}(?!\\.?\\d)`, ','],
  // 1,234.56, 1'234 and India's 12,34,567
  [`(?:${grouped(`[,'’_${THIN_SPACE}]`)}|[1-9]\\d?(?:,\\d\\d){1,8},\\d{3}(?!\\d))${DECIMALS}`, '.'],
  // 12 400 and 250 000, but not "250 500", which is more often two numbers
  [`(?<!\\d )(?=\\d\\d? |\\d{3} 0)${grouped(' ')}${DECIMALS}`, '.'],
  // 3,5 and 0,125, but not the pair (3,5) or the list 1,2,3
  ['(?<![([{,])(?:0,\\d+|\\d+,\\d\\d?)(?![,.]?\\d)', ','],
  [`\\d+${DECIMALS}|\\.\\d+`, '.'],
].map(([source = '', decimalMark = '.']) => ({ pattern: new RegExp(source, 'y'), decimalMark }));

const POWER_OF_TEN = /[eE]([-+]?\d+)|\s?[×x*]\s?10(?:\^|\*\*)(?:[{(]([-+]?\d+)[})]|([-+]?\d+))/y;
const SCALES: Record<string, number> = {
  thousand: 3,
  million: 6,
  billion: 9,
  trillion: 12,
  lakh: 5,
  crore: 7,
  千: 3,
  万: 4,
  萬: 4,
  千万: 7,
  百万: 6,
  億: 8,
  亿: 8,
  만: 4,
  억: 8,
  k: 3,
  m: 6,
  b: 9,
  bn: 9,
};
// 千米 and 千克 are units: the kilometre and the kilogram.
const SCALE = /\s{0,2}((?:thousand|[mb]illion|trillion|lakh|crore)s?\b|[千百]万|[万萬億亿만억]|千(?![米克瓦卡]))/iy;
/** Only in an amount of money, as in $1.2M. Elsewhere these are units, and in $2k$ a variable. */
const SHORT_SCALE = /(?<=[$€£][\d.,]{1,12})(bn|[kmb])(?![\w$^]| ?[-+=])/iy;

function digitsAt(text: string, start: number): { digits: string; end: number } | undefined {
  for (const { pattern, decimalMark } of FORMS) {
    const written = matchAt(pattern, text, start)?.[0];
    if (written === undefined) continue;
    const parts = written.split(decimalMark).map((part) => part.replace(/\D/g, ''));
    return { digits: parts.join('.'), end: start + written.length };
  }
  return undefined;
}

/** `below` bounds the scale of a later part, as in 1億2000万. */
export function numeralAt(text: string, start: number, below = Number.POSITIVE_INFINITY): Reading | undefined {
  const read = digitsAt(text, start);
  if (!read) return undefined;
  const { digits, end } = read;
  const power = matchAt(POWER_OF_TEN, text, end);
  if (power) return { value: Number(`${digits}e${power[1] ?? power[2] ?? power[3]}`), end: end + power[0].length };
  const [written = '', word = ''] = matchAt(SCALE, text, end) ?? matchAt(SHORT_SCALE, text, end) ?? [];
  const scale = SCALES[word.toLowerCase().replace(/s$/, '')];
  if (scale === undefined || scale >= below) return { value: Number(digits), digits, end };
  const scaled = { value: Number(`${digits}e${scale}`), end: end + written.length };
  const rest = /\d/.test(text[scaled.end] ?? '') ? numeralAt(text, scaled.end, scale) : undefined;
  return rest ? { value: scaled.value + rest.value, end: rest.end } : scaled;
}
