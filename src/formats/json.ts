import { isInteger, parse, stringify } from 'lossless-json';
import { messageOf } from '../base/errors.ts';
import type { Json } from '../base/json.ts';
import { holdsTooManyValues, MAX_JSON_VALUES } from '../base/json-size.ts';
import { grouped, MAX_DEPTH } from './limits.ts';
import { BadValue } from './record.ts';

export class BadJson extends BadValue {
  /** The offset of the error in the text, counted in characters from 0. */
  readonly position: number | undefined;

  constructor(reason: string, text: string) {
    const [, cause = reason, position] = /^(.*) at position (\d+)$/s.exec(reason) ?? [];
    const found = position === undefined ? undefined : /^.{1,20}/u.exec(text.slice(Number(position)))?.[0];
    super(`is not valid JSON (${cause}${found ? `, at: ${found}` : ''})`);
    this.position = position === undefined ? undefined : Number(position);
  }
}

export const isHuge = (value: unknown): value is number =>
  typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER;

function holdsHugeNumber(value: Json, depthLeft: number): boolean {
  if (typeof value !== 'object' || value === null) return isHuge(value);
  if (depthLeft === 0) throw new BadValue(`is nested more than ${MAX_DEPTH} levels deep`);
  let found = false;
  for (const child of Array.isArray(value) ? value : Object.values(value)) {
    found = holdsHugeNumber(child, depthLeft - 1) || found;
  }
  return found;
}

/** The number, or its text where a double would change an integer's digits or overflow. */
export function numberOrDigits(text: string): number | string {
  const value = Number(text);
  return !Number.isFinite(value) || (isHuge(value) && isInteger(text)) ? text : value;
}

const parseExactly = (text: string): Json =>
  parse(text, null, { parseNumber: numberOrDigits, onDuplicateKey: ({ newValue }) => newValue }) as Json;

/** Parses the text again to find the error's position, which the built-in parser often leaves out. */
function explain(text: string, builtInError: unknown): BadJson {
  try {
    parseExactly(text);
  } catch (error) {
    if (error instanceof SyntaxError) return new BadJson(error.message, text);
  }
  return new BadJson(messageOf(builtInError), text);
}

/** Throws `BadValue`. The slower exact parser runs only on text that needs it. */
export function parseJson(text: string): Json {
  if (holdsTooManyValues(text)) throw new BadValue(`holds over ${grouped(MAX_JSON_VALUES)} values`);
  let value: Json;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw explain(text, error);
  }
  return holdsHugeNumber(value, MAX_DEPTH) ? parseExactly(text) : value;
}

const TEXT_OR_NOT_A_NUMBER = /("[^"\\]*(?:\\.[^"\\]*)*"?)|\bNaN\b|-?\bInfinity\b/g;

/** Like `parseJson`, but reads the bare NaN and Infinity that Python writes as null. */
export function parseFileJson(text: string): Json {
  try {
    return parseJson(text);
  } catch (error) {
    if (!(error instanceof BadJson && /NaN|Infinity/.test(text))) throw error;
    return parseJson(text.replace(TEXT_OR_NOT_A_NUMBER, (_, inQuotes?: string) => inQuotes ?? 'null'));
  }
}

const WITH_EXPONENT = [{ test: isHuge, stringify: (value: unknown) => Number(value).toExponential() }];

/** A huge number gets an exponent, so that it is read back as a number and not as a string of digits. */
export function writeJson(value: Json): string {
  return (
    (holdsHugeNumber(value, Infinity) && stringify(value, null, undefined, WITH_EXPONENT)) || JSON.stringify(value)
  );
}
