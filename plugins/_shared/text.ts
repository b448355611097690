import { asText, type Json, z } from 'evalgraph/plugin';

export interface Normalising {
  case_sensitive: boolean;
  strip_punctuation?: boolean;
  collapse_whitespace?: boolean;
}

/** Only the words count. */
export const LOOSELY: Normalising = { case_sensitive: false, strip_punctuation: true, collapse_whitespace: true };

export const caseSensitive = (byDefault: boolean): z.ZodDefault<z.ZodBoolean> =>
  z.boolean().default(byDefault).describe('Whether upper and lower case differ.');

const ASCII_PUNCTUATION = /[!-/:-@[-`{-~]/g;

/** Always gives NFC, so that a letter with an accent equals itself however it was encoded. */
export function normalise(value: Json, options: Normalising): string {
  let text = asText(value);
  if (!options.case_sensitive) text = text.toLowerCase();
  text = text.normalize();
  if (options.strip_punctuation) text = text.replace(ASCII_PUNCTUATION, '');
  return options.collapse_whitespace ? text.replace(/\s+/g, ' ').trim() : text;
}

const SHOWN_LENGTH = 160;

export function cut(text: string): string {
  return text.length > SHOWN_LENGTH ? `${text.slice(0, SHOWN_LENGTH).replace(/[\ud800-\udbff]$/, '')}…` : text;
}

/** A value for an explanation: short, and with text in quotes so that stray spaces and line breaks show. */
export function quote(value: Json): string {
  return typeof value === 'string' ? JSON.stringify(cut(value)) : cut(asText(value));
}

/** Long texts are shown from shortly before their first difference, which cutting would otherwise hide. */
export function expectedButGot(expected: string, got: string): string {
  let same = 0;
  while (same < expected.length && expected[same] === got[same]) same++;
  const start = same < SHOWN_LENGTH - 20 ? 0 : same - 40;
  const show = (text: string) => quote(start === 0 ? text : `…${text.slice(start).replace(/^[\udc00-\udfff]/, '')}`);
  return `Expected ${show(expected)}, got ${show(got)}.`;
}
