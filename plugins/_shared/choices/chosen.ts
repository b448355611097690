// Finds which lettered options, out of those that are `known`, a text finally chooses.
import { impliedOptions } from './implied.ts';
import { runTogether, undecorated } from './letters.ts';
import { statedOptions } from './stated.ts';

/** Only those that a statement such as "the answer is C" names. */
export const statedLetters = (text: string, known: string): string[] => [
  ...new Set(statedOptions(undecorated(text), known)?.letters),
];

export function chosenLetters(text: string, known: string): string[] {
  const plain = undecorated(text);
  const list = statedOptions(plain, known) ?? runTogether(plain, 0, known);
  return [...new Set(list?.letters ?? impliedOptions(plain, known))];
}
