// A run that is all errors says nothing about the application, so every report opens with it.
import type { Block } from './blocks.ts';

/** Each sentence once, though several experiments fail alike. */
export const onlyErrorsOf = (runs: { onlyErrors: string | null }[]): string[] => [
  ...new Set(runs.flatMap(({ onlyErrors }) => onlyErrors ?? [])),
];

export const onlyErrorsReport = (sentences: string[]): Block[] =>
  sentences.map((text) => ({ kind: 'verdict', text, tone: 'bad' }));
