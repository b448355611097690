import type { Json } from '../../base/json.ts';
import { quoted } from '../../base/words.ts';
import { BadValue, type Column } from '../record.ts';
import { meansNothing } from './values.ts';

const POINT = /^(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;
const COMMA = /^\d*,\d+(e[-+]?\d+)?$/i;
const GROUPED = /^([1-9]\d{0,2}([,.\s'’])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?$/;
const AMBIGUOUS = /^[1-9]\d{0,2}[.,]\d{3}$/;

function parseNumber(text: string, column: Column, whole: boolean): number {
  if (AMBIGUOUS.test(text)) {
    const thousands = Number(text.replace(/\D/, ''));
    const fraction = Number(text.replace(',', '.'));
    const isDecimalMark = text.includes(',') === Boolean(column.decimalComma);
    if (isDecimalMark && !whole) return fraction;
    if (!isDecimalMark && whole) return thousands;
    throw new BadValue(
      `is ${quoted(text)}, which could mean ${thousands} or ${fraction}. Write it without a thousands separator.`,
    );
  }
  if (POINT.test(text)) return Number(text);
  if (COMMA.test(text)) return Number(text.replace(',', '.'));
  const [, groups, , decimals = '0'] = GROUPED.exec(text) ?? [];
  return groups ? Number(`${groups.replace(/\D/g, '')}.${decimals}`) : Number.NaN;
}

export interface Quantity {
  /** What a good value looks like. An error message shows it after the word "Write". */
  expected: string;
  whole?: boolean;
  least?: number;
  /** The factor for each unit that may be written before or after the number; '' stands for none. */
  units?: ReadonlyMap<string, number>;
}

const NO_UNIT = new Map([['', 1]]);

/** Reads a number as people type it: 1,5 or 1 200 or $0.02 or 1.2 s. */
export function asQuantity({ expected, whole = false, least = 0, units = NO_UNIT }: Quantity) {
  return (value: Json, column: Column): number | undefined => {
    let amount = typeof value === 'number' ? value : Number.NaN;
    let unit = '';
    if (typeof value === 'string' && value.length <= 100) {
      if (meansNothing(value)) return undefined;
      const [, before = '', digits = '', after = ''] = /^([a-z$]*)\s*\+?(.*?)\s*([a-z$]*)$/i.exec(value.trim()) ?? [];
      amount = parseNumber(digits, column, whole);
      unit = (before + after).toLowerCase();
    }
    const factor = units.get(unit) ?? Number.NaN;
    // Rounding takes the binary noise out of 1.1 s × 1000.
    if (factor !== 1) amount = Number((amount * factor).toPrecision(15));
    if (amount >= least && (whole ? Number.isSafeInteger(amount) : Number.isFinite(amount))) return amount;
    throw new BadValue(`is ${quoted(value)}. Write ${expected}.`);
  };
}
