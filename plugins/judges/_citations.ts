// Finds an answer's sentences, and the documents that each one cites.
import type { Document } from 'evalgraph/plugin';
import { cached } from '../_shared/compiling.ts';

/** Square brackets, other than those of a Markdown link. */
export const BRACKETS = String.raw`\[\^?([^\[\]\n]{1,200})\](?!\()`;

export const compileMarker = cached((pattern) => new RegExp(pattern, 'g'));

export interface Sentence {
  text: string;
  /** What each of its markers says. */
  markers: string[];
}

const WORD = /[\p{L}\p{N}]/u;
/** Unicode's rules end a sentence after a list's number, a title or an initial. */
const FALSE_END = /^\s*\d+\. +$|\b(?:Mrs?|Ms|Dr|Prof|St|vs|e\.g|i\.e|[A-Z])\. +$/;

let segmenter: Intl.Segmenter | undefined;

export function sentencesOf(answer: string, pattern: string): Sentence[] {
  const marker = compileMarker(pattern);
  const found = [...answer.matchAll(marker)].filter(([whole]) => whole !== '');
  // As spaces, markers after a full stop stay with the sentence before, and a full stop inside one ends nothing.
  const masked = answer.replace(marker, (whole) => ' '.repeat(whole.length));
  segmenter ??= new Intl.Segmenter('en', { granularity: 'sentence' });

  const sentences: Sentence[] = [];
  let start = 0;
  for (const { index, segment } of segmenter.segment(masked)) {
    const end = index + segment.length;
    const hasWords = WORD.test(masked.slice(start, end));
    const previous = sentences.at(-1);
    if (end < answer.length && (FALSE_END.test(answer.slice(index, end)) || (!hasWords && !previous))) continue;
    const markers = found.filter(({ index }) => index >= start && index < end).map(([whole, group]) => group ?? whole);
    if (hasWords) sentences.push({ text: answer.slice(start, end).trim(), markers });
    else previous?.markers.push(...markers);
    start = end;
  }
  return sentences;
}

/** Counts from 1, and is 0 when no document goes by the name. */
function positionOf(name: string, documents: Document[]): number {
  const same = (text?: string) => text?.trim().toLowerCase() === name.toLowerCase();
  return (
    documents.findIndex(({ id }) => id === name) + 1 ||
    documents.findIndex(({ id }) => same(id)) + 1 ||
    documents.findIndex(({ title }) => same(title)) + 1 ||
    (/^\d+$/.test(name) && Number(name) <= documents.length ? Number(name) : 0)
  );
}

/** A marker is one name, or else several with commas or semicolons between them. */
export function sourcesOf(markers: string[], documents: Document[]): { positions: number[]; unknown: string[] } {
  const names = markers
    .flatMap((marker) => (positionOf(marker.trim(), documents) ? marker : marker.split(/[,;]/)))
    .map((name) => name.trim());
  return {
    positions: [...new Set(names.map((name) => positionOf(name, documents)))].filter(Boolean),
    unknown: names.filter((name) => !positionOf(name, documents)),
  };
}
