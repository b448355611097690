// Reads the fields of other programs' JSON, where any of them may be absent, null or of another type.
import { isObject, type Json, type JsonObject } from '../../base/json.ts';

type Field = Json | undefined;

export const objectOf = (value: Field): JsonObject => (isObject(value) ? value : {});

/** The objects in a list, or none if the value is no list. */
export const objectsOf = (value: Field): JsonObject[] => (Array.isArray(value) ? value.filter(isObject) : []);

/** Empty text counts as none. */
export const textOf = (value: Field): string | undefined =>
  typeof value === 'string' && value !== '' ? value : undefined;

export const numberOf = (value: unknown): number | undefined => (typeof value === 'number' ? value : undefined);

/** Undefined if none of the values is a number. */
export function sumOf(...values: Field[]): number | undefined {
  const numbers = values.filter((value) => typeof value === 'number');
  return numbers.length > 0 ? numbers.reduce((sum, value) => sum + value) : undefined;
}

/** Undefined if none of the values is text. */
export const joinTexts = (values: Field[], separator = ''): string | undefined =>
  textOf(values.filter((value) => textOf(value)).join(separator));

/** The message of an error that is text, or an object with a message at any depth of "error". */
export function errorOf(value: Field): string | undefined {
  if (!isObject(value)) return textOf(value);
  if (Object.keys(value).length === 0) return undefined;
  return textOf(value.message) ?? textOf(value.errorMessage) ?? errorOf(value.error) ?? JSON.stringify(value);
}
