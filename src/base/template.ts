// Text with {{variables}} in it, as in an arena's prompt or an assertion's value.
import { asText, isObject, type Json, type JsonObject } from './json.ts';
import { didYouMean } from './suggest.ts';
import { quoted } from './words.ts';

/** The code that catches it says where the template is. */
export class TemplateError extends Error {}

const MAX_FILLED_CHARACTERS = 16_000_000;
const NAMES_SHOWN = 20;

// A slot starts as a name does, so JSON such as {"a":{"b":1}} or {{"a": 1}} stays text.
const SLOT = /\{\{\s*(?:(["'])\{\{\1\s*|([\p{L}\p{N}_][^{}]*))\}\}/gu;
const PATH = /^[\p{L}\p{M}\p{N}_ -]+(\.[\p{L}\p{M}\p{N}_-]+|\[\d+\])*$/u;

/** Whether the text names a variable. An escaped brace is none. */
export const hasVariable = (template: string): boolean =>
  [...template.matchAll(SLOT)].some(([, , variable]) => variable !== undefined);

const textOf = (value: Json): string => asText(value ?? undefined);

const FILTERS = new Map<string, (value: Json) => string>([
  ['lower', (value) => textOf(value).toLowerCase()],
  ['upper', (value) => textOf(value).toUpperCase()],
  ['trim', (value) => textOf(value).trim()],
  ['dump', (value) => JSON.stringify(value)],
]);

function childOf(parent: Json | undefined, step: string): Json | undefined {
  if (Array.isArray(parent)) return /^\d+$/.test(step) ? parent[Number(step)] : undefined;
  return isObject(parent) && Object.hasOwn(parent, step) ? parent[step] : undefined;
}

/** The value at a path such as `user.tier` or `items[0]`, in the first scope that has one. */
function lookUp(path: string, scopes: JsonObject[]): Json {
  const steps = path.replaceAll(']', '').split(/[.[]/);
  const follow = (route: string[]): Json[] =>
    scopes.map((scope) => route.reduce<Json | undefined>(childOf, scope)).filter((value) => value !== undefined);
  // A table's column may be named "user.tier".
  const [value] = [...follow(steps), ...follow([path])];
  if (value !== undefined) return value;

  const missing = steps.findIndex((_, at) => follow(steps.slice(0, at + 1)).length === 0);
  const parents = follow(steps.slice(0, missing)).filter(isObject);
  const known = [...new Set(parents.flatMap(Object.keys))];
  const owner = missing === 0 ? 'The variables are' : `${steps.slice(0, missing).join('.')} has`;
  const choices = known.length > 0 ? ` ${owner}: ${known.slice(0, NAMES_SHOWN).join(', ')}.` : '';
  throw new TemplateError(`{{${path}}} has no value.${didYouMean(steps[missing] ?? path, known) || choices}`);
}

function fillSlot(slot: string, scopes: JsonObject[]): string {
  const [path = '', ...filters] = slot.split('|').map((part) => part.trim());
  if (!PATH.test(path) || !filters.every((name) => FILTERS.has(name))) {
    throw new TemplateError(
      `${quoted(`{{${slot.trim()}}}`)} is not a variable. Write a name such as {{user.tier}}, with no filter but ${[...FILTERS.keys()].join(', ')}. For the braces themselves, write {{ "{{" }}.`,
    );
  }
  return textOf(filters.reduce<Json>((value, name) => FILTERS.get(name)?.(value) ?? value, lookUp(path, scopes)));
}

/** Throws `TemplateError` for a variable that no scope has. A value that holds a slot stays as it is. */
export function fillTemplate(template: string, scopes: JsonObject[]): string {
  let added = 0;
  return template.replace(SLOT, (_, quote: string | undefined, slot: string) => {
    const text = quote ? '{{' : fillSlot(slot, scopes);
    added += text.length;
    if (added <= MAX_FILLED_CHARACTERS) return text;
    throw new TemplateError(`its variables add over ${MAX_FILLED_CHARACTERS.toLocaleString('en-US')} characters.`);
  });
}
