import { distance } from 'fastest-levenshtein';

/** ` Did you mean "x"?` for the nearest known word, or nothing when none is near. */
export function didYouMean(word: string, known: Iterable<string>): string {
  const typed = word.slice(0, 200).toLowerCase();
  let best: { word: string; edits: number } | undefined;
  for (const candidate of known) {
    const lower = candidate.toLowerCase();
    const edits = distance(typed, lower);
    const shortened = Math.min(typed.length, lower.length) >= 3 && (typed.startsWith(lower) || lower.startsWith(typed));
    const swapped = edits === 2 && [...typed].sort().join() === [...lower].sort().join();
    if ((shortened || swapped || edits <= Math.max(1, typed.length / 3)) && edits < (best?.edits ?? Infinity)) {
      best = { word: candidate, edits };
    }
  }
  return best ? ` Did you mean "${best.word}"?` : '';
}
