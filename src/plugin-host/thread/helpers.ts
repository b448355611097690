// An evaluator may keep helpers on itself, and one written for 0.1.0 may have named them as later fields are named.
import type { z } from 'zod';

const LATER_FIELDS = ['reads', 'betterWhen', 'trustedKeys', 'secrets', 'files'] as const;
export type LaterField = (typeof LATER_FIELDS)[number];

/** The text of an evaluator's functions, with those of its classes. */
function codeOf(holder: object | null): string {
  if (holder === null || holder === Object.prototype) return '';
  const members = Object.values(Object.getOwnPropertyDescriptors(holder)).map(({ value, get }) => value ?? get);
  return `${members.filter((member) => typeof member === 'function').join('\n')}\n${codeOf(Object.getPrototypeOf(holder))}`;
}

/** Why the evaluator's property of that name is a helper and declares nothing, if it is. */
export function whyHelper(evaluator: object, field: LaterField, rule: z.ZodType): string | undefined {
  const value: unknown = Reflect.get(evaluator, field);
  if (value === undefined) return undefined;
  if (new RegExp(`\\bthis\\??\\.${field}\\b|\\b${field}\\b[^{};]*\\}\\s*=\\s*this\\b(?!\\.)`).test(codeOf(evaluator)))
    return `its code reads this.${field}`;
  const [issue] = rule.safeParse(value).error?.issues ?? [];
  return issue && `${issue.path.length > 0 ? 'each entry' : 'it'} ${issue.message}`;
}

const stemOf = (name: string): string => name.toLowerCase().replace(/_|s$/g, '');

/** Says of each property that looks like a later field, but does nothing, why. */
export function helperWarnings(evaluator: object, rules: Record<LaterField, z.ZodType>): string[] {
  return LATER_FIELDS.flatMap((field) => {
    const cause = whyHelper(evaluator, field, rules[field]);
    if (cause) return `The plugin's "${field}" declares nothing, since ${cause}. If it is a helper, rename it.`;
    const near = field in evaluator ? undefined : Object.keys(evaluator).find((key) => stemOf(key) === stemOf(field));
    return near ? `The plugin's "${near}" is not a field, and declares nothing. Did you mean "${field}"?` : [];
  });
}
