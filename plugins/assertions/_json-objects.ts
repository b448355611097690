import type { JsonObject } from 'evalgraph/plugin';
import { isObject, parseJson } from '../_shared/json.ts';

/** Bounds the time spent on deeply nested braces that never turn out to be JSON. */
const MAX_ATTEMPTS_WITHIN = 20;

/** The start and end of every pair of braces, outer ones first. Quotes count only between braces, and for one line. */
function bracePairs(text: string): [start: number, end: number][] {
  const pairs: [number, number][] = [];
  const open: number[] = [];
  let inString = false;
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (inString) {
      if (character === '\\') at++;
      else if (character === '"' || character === '\n') inString = false;
    } else if (character === '"') inString = open.length > 0;
    else if (character === '{') open.push(at);
    else if (character === '}') {
      const start = open.pop();
      if (start !== undefined) pairs.push([start, at + 1]);
    }
  }
  return pairs.sort((a, b) => a[0] - b[0]);
}

/** The outermost JSON objects in a text, in order. */
export function jsonObjectsIn(text: string): JsonObject[] {
  const objects: JsonObject[] = [];
  let readUpTo = 0;
  let failedEnds: number[] = [];
  for (const [start, end] of bracePairs(text)) {
    failedEnds = failedEnds.filter((failedEnd) => failedEnd > start);
    if (start < readUpTo || failedEnds.length >= MAX_ATTEMPTS_WITHIN) continue;
    const value = parseJson(text.slice(start, end));
    if (isObject(value)) {
      objects.push(value);
      readUpTo = end;
    } else failedEnds.push(end);
  }
  return objects;
}
