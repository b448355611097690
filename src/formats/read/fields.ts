import type { Json, JsonObject } from '../../base/json.ts';
import { plainName } from './column-matcher.ts';

/** Takes an object's fields by any of their names, in any spelling, and knows what is left. */
export function fieldsOf(object: JsonObject) {
  const left = new Map(Object.entries(object));
  const keys = new Map(Object.keys(object).map((key) => [plainName(key), key]));
  return {
    left,
    take<T>(names: string[], convert: (value: Json) => T): T | undefined {
      const key = names.map((name) => keys.get(name)).find((found) => found !== undefined);
      if (key === undefined) return undefined;
      const value = left.get(key) ?? null;
      left.delete(key);
      return value === null ? undefined : convert(value);
    },
  };
}
