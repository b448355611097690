// When two labels are the same label.
import { normalise } from './text.ts';

const JOINER = /(?<=\p{L})[-_'’](?=\p{L})/gu;
const WRAPPING = /^["'“‘`*_「]{1,6}|["'”’`*_.!」。]{1,6}$/g;

/** "non-toxic" becomes one word, so it does not contain "toxic". Other punctuation stays: "C++" is not "C#". */
export const fold = (text: string): string =>
  normalise(text, { case_sensitive: false, collapse_whitespace: true }).replace(JOINER, '');

export const unwrap = (text: string): string => text.trim().replace(WRAPPING, '') || text;

export const identity = (label: string): string => fold(unwrap(label));
