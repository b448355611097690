// How one call's arguments differ from those that were expected.
import type { Json } from 'evalgraph/plugin';
import { isObject } from '../_shared/json.ts';
import { cut, quote } from '../_shared/text.ts';
import type { ExpectedCall } from './_expected.ts';
import { isSlipFor } from './_names.ts';

/** A list names the only arguments that are compared. */
export type ArgumentMode = 'exact' | 'subset' | 'ignore' | 'text' | string[];

type Path = (string | number)[];

/** A side is undefined where it has nothing at the path. */
export interface Difference {
  path: Path;
  expected: Json | undefined;
  actual: Json | undefined;
}

const at = (value: Json | undefined, key: string): Json | undefined =>
  typeof value === 'object' && value !== null && Object.hasOwn(value, key)
    ? (value as Record<string, Json>)[key]
    : undefined;

const valueAt = (value: Json | undefined, path: string[]): Json | undefined => path.reduce(at, value);

/** With `subset`, an object at any depth may have more keys. A list must always have the same length and order. */
function* differ(
  expected: Json | undefined,
  actual: Json | undefined,
  path: Path,
  subset: boolean,
): Generator<Difference> {
  if (isObject(expected) && isObject(actual)) {
    for (const key of new Set([...Object.keys(expected), ...(subset ? [] : Object.keys(actual))]))
      yield* differ(at(expected, key), at(actual, key), [...path, key], subset);
  } else if (Array.isArray(expected) && Array.isArray(actual)) {
    for (let index = 0; index < Math.max(expected.length, actual.length); index++)
      yield* differ(expected[index], actual[index], [...path, index], subset);
  } else if (typeof expected === 'string' && typeof actual === 'string') {
    if (expected !== actual && expected.normalize() !== actual.normalize()) yield { path, expected, actual };
  } else if (expected !== actual) yield { path, expected, actual };
}

/** Lazy, since matching needs to know only whether there is one. */
export function* differences(
  { arguments: expected }: ExpectedCall,
  actual: Json,
  mode: ArgumentMode,
): Generator<Difference> {
  if (expected === undefined || mode === 'ignore') return;
  if (!Array.isArray(mode)) return yield* differ(expected, actual, [], mode === 'subset');
  for (const name of mode) {
    const path = at(expected, name) === undefined ? name.split('.') : [name];
    yield* differ(valueAt(expected, path), valueAt(actual, path), path, false);
  }
}

/** An argument that neither side has is equal on both, so a misspelt one would compare nothing. */
export function checkListedArguments({ name: tool, arguments: expected }: ExpectedCall, listed: string[]): void {
  if (!isObject(expected)) return;
  const absent = listed.filter((name) => (at(expected, name) ?? valueAt(expected, name.split('.'))) === undefined);
  for (const name of absent) {
    const path = name.split('.');
    const parent = valueAt(expected, path.slice(0, -1));
    const meant = Object.keys(isObject(parent) ? parent : {}).find((key) => isSlipFor(path.at(-1) ?? '', key));
    if (meant === undefined && absent.length < listed.length) continue;
    const advice = meant === undefined ? '' : ` Did you mean ${quote(meant)}?`;
    throw new Error(`arguments_by_tool names ${quote(name)}, which the expected call of ${cut(tool)} lacks.${advice}`);
  }
}

/** As in `flights[1].date`. It is empty for the arguments as a whole. */
export const pathText = (path: Path): string =>
  path.map((step, index) => (typeof step === 'number' ? `[${step}]` : `${index > 0 ? '.' : ''}${step}`)).join('');

export function describeDifference({ path, expected, actual }: Difference): string {
  const place = cut(pathText(path)) || 'its input';
  if (actual === undefined) return `${place} is missing, and should be ${quote(expected ?? null)}`;
  if (expected === undefined) return `${place} is ${quote(actual)}, and should be left out`;
  if (typeof expected !== 'string' || typeof actual !== 'string' || quote(expected) !== quote(actual))
    return `${place} is ${quote(actual)}, and should be ${quote(expected)}`;
  // Both are cut before they part, so they are shown from shortly before that.
  let same = 0;
  while (expected[same] === actual[same]) same++;
  const rest = (text: string): string => quote(`…${text.slice(same - 40).toWellFormed()}`);
  return `${place} is ${rest(actual)}, and should be ${rest(expected)}`;
}
