// The options of a multiple-choice item, where the item spells them out.
import { asText, type Json, type Sample } from 'evalgraph/plugin';
import { isObject, parseJson } from '../json.ts';

export const ALPHABET = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ';

/** The text of each option, by its letter. */
export type Options = Map<string, string>;

const lettered = (texts: Json[]): Options =>
  new Map(texts.slice(0, ALPHABET.length).map((text, at) => [ALPHABET.charAt(at), asText(text)]));

/** A list, an object by letter, or ARC's `{ text: […] }`. A cell may hold any of them as JSON. */
function listedIn(holder: Json | undefined): Options | undefined {
  if (!isObject(holder)) return undefined;
  const given = parseJson(holder.choices ?? holder.options ?? null);
  const list = isObject(given) ? (given.text ?? ('A' in given ? Object.values(given) : null)) : given;
  return Array.isArray(list) && list.length > 1 ? lettered(list) : undefined;
}

const OPTION_LINE = /^[ \t]{0,8}\(?([A-Z])[.):][ \t]+(\S.*)$/gm;

/** The last run of lines A, B, C and so on, since a prompt's examples come before its question. */
function writtenIn(prompt: string): Options | undefined {
  let texts: string[] = [];
  let last: string[] | undefined;
  for (const [, letter, text = ''] of prompt.matchAll(OPTION_LINE)) {
    if (letter === 'A') texts = [];
    if (letter === ALPHABET[texts.length] && texts.push(text) > 1) last = texts;
  }
  return last && lettered(last);
}

export function optionsOf({ input, metadata }: Pick<Sample, 'input' | 'metadata'>): Options {
  const prompt = isObject(input) ? input.question : input;
  return listedIn(metadata) ?? listedIn(input) ?? writtenIn(typeof prompt === 'string' ? prompt : '') ?? new Map();
}
