import type { LargePart } from '../plugin/index.ts';

export const LARGE_PARTS = ['spans', 'transcript'] as const satisfies LargePart[];

/** The large parts to load for an evaluator: those that it needs, and those that it reads if they exist. */
export const partsAskedFor = (needs: readonly string[], reads: readonly string[] = []): LargePart[] =>
  LARGE_PARTS.filter((part) => needs.includes(part) || reads.includes(part));
