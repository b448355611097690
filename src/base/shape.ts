import type { z } from 'zod';
import { Problems } from './errors.ts';
import { didYouMean } from './suggest.ts';
import { quoted } from './words.ts';

export type Path = (string | number)[];

export const pathText = (path: Path): string =>
  path.map((step, at) => (typeof step === 'number' ? `[${step}]` : `${at > 0 ? '.' : ''}${step}`)).join('');

const NOUNS: Record<string, string> = {
  number: 'a number',
  int: 'a whole number',
  string: 'text',
  boolean: 'true or false',
  array: 'a list',
  object: 'a block of keys',
  record: 'a block of keys',
};

function shown(value: unknown): string {
  if (typeof value === 'string') return `the text ${quoted(value)}`;
  if (Array.isArray(value)) return 'a list';
  return value === null ? 'empty' : typeof value === 'object' ? 'a block of keys' : String(value);
}

function explain(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case 'unrecognized_keys':
      return JSON.stringify(Object.keys((issue.inst as z.ZodObject).shape));
    case 'invalid_type': {
      const wanted = NOUNS[issue.expected] ?? issue.expected;
      return issue.input === undefined
        ? `is missing. It must be ${wanted}.`
        : `must be ${wanted}, but is ${shown(issue.input)}.`;
    }
    case 'too_small':
      if (typeof issue.input !== 'number') return 'cannot be empty.';
      return `is ${issue.input}. It must be ${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}.`;
    case 'too_big':
      if (typeof issue.input !== 'number') return `is longer than ${issue.maximum}.`;
      return `is ${issue.input}. It must be ${issue.inclusive ? 'at most' : 'less than'} ${issue.maximum}.`;
    case 'invalid_value': {
      const known = issue.values.map(String);
      return `is ${shown(issue.input)}. It must be one of: ${known.join(', ')}.${didYouMean(String(issue.input), known)}`;
    }
    default:
      return undefined;
  }
}

/** Checks settings that a person typed. Each fault is reported at `placeOf` its path, unknown keys with a suggestion. */
export function checkShape<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  placeOf: (path: Path) => string,
  root: Path = [],
): z.output<Schema> {
  const result = schema.safeParse(value, { error: explain });
  const problems = new Problems();
  for (const issue of result.error?.issues ?? []) {
    const path = [...root, ...(issue.path as Path)];
    if (issue.code !== 'unrecognized_keys') {
      problems.add(placeOf(path), `${pathText(path) || 'it'} ${issue.message}`);
      continue;
    }
    const known: string[] = JSON.parse(issue.message);
    for (const key of issue.keys) {
      const help = didYouMean(key, known) || ` The keys here are: ${known.join(', ')}.`;
      problems.add(placeOf([...path, key]), `${pathText([...path, key])} is not a known key.${help}`);
    }
  }
  problems.throwIfAny();
  return result.data as z.output<Schema>;
}
