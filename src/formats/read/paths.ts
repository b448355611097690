// Follows a path such as response.body.choices[0].message.content into a record.
import { isObject, type Json } from '../../base/json.ts';
import { didYouMean } from '../../base/suggest.ts';
import { quoted } from '../../base/words.ts';
import { type Column, quotedNames } from '../record.ts';
import { plainName } from './column-matcher.ts';
import { decoded } from './values.ts';

const STEP = /\.([^.[\]]+)|\[(-?\d+|\*)\]|\["([^"]*)"\]|\['([^']*)'\]/gy;
const EVERY_ENTRY = '*';

export interface Path {
  /** The position of the column in which the path starts. */
  at: number;
  steps: string[];
}

function stepsOf(text: string): string[] | undefined {
  const matches = [...text.matchAll(STEP)];
  if (matches.reduce((length, [match]) => length + match.length, 0) < text.length) return undefined;
  return matches.map((match) => match.slice(1).find((group) => group !== undefined) ?? '');
}

export const isPath = (text: string): boolean => /[.[]/.test(text);

/** Each way to cut a path into a column's name and the rest, longest name first, since a name may hold a dot. */
export function splitsOf(path: string): { column: string; rest: string }[] {
  const text = path.replace(/^\$?\./, '');
  const cuts = [...text.matchAll(/[.[]/g)].map(({ index }) => index).reverse();
  return cuts.map((cut) => ({ column: text.slice(0, cut), rest: text.slice(cut) }));
}

/** Undefined if the text is no path, or starts in none of the columns. */
export function findPath(text: string, columns: readonly Column[]): Path | undefined {
  for (const { column, rest } of splitsOf(text)) {
    const at = columns.findIndex(({ name }) => plainName(name) === plainName(column));
    const steps = stepsOf(rest);
    if (at >= 0 && steps) return { at, steps };
  }
  return undefined;
}

/** The value at the end of the steps, or why there is none. Text on the way is read as JSON or as Python's. */
export function follow(start: Json | undefined, steps: string[]): { value: Json } | { deadEnd: () => string } {
  const [step, ...rest] = steps;
  if (step === undefined) return { value: start ?? null };
  const value = decoded(start);
  if (Array.isArray(value) && step === EVERY_ENTRY) {
    const values: Json[] = [];
    for (const entry of value) {
      const found = follow(entry, rest);
      if ('deadEnd' in found) return found;
      values.push(found.value);
    }
    return { value: values };
  }
  if (Array.isArray(value)) {
    const entry = /^-?\d+$/.test(step) ? value.at(Number(step)) : undefined;
    if (entry !== undefined) return follow(entry, rest);
    return { deadEnd: () => `a list of ${value.length} has no entry ${quoted(step)}. Entries count from [0].` };
  }
  if (!isObject(value)) return { deadEnd: () => `${quoted(value ?? null)} has no field ${quoted(step)}.` };
  if (Object.hasOwn(value, step)) return follow(value[step], rest);
  const names = Object.keys(value);
  return {
    deadEnd: () => `there is no field ${quoted(step)} among ${quotedNames(names)}.${didYouMean(step, names)}`,
  };
}
