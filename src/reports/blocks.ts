// A report is a list of blocks of plain text. Each format escapes them in one place, so users' text stays text.
import { fixed } from '../base/words.ts';

export type Tone = 'good' | 'bad' | 'unsure';
export type Cell = string | { text: string; tone?: Tone };

export type Block =
  | { kind: 'verdict'; text: string; tone?: Tone }
  | { kind: 'heading'; text: string }
  | { kind: 'text'; text: string }
  | { kind: 'link'; text: string; url: string }
  | { kind: 'list'; items: string[] }
  | { kind: 'table'; header: string[]; rows: Cell[][] }
  | { kind: 'case'; title: string; fields: [label: string, text: string][] };

export const textOf = (cell: Cell): string => (typeof cell === 'string' ? cell : cell.text);

/** One line, without control characters or the marks that reorder text. */
export const oneLine = (text: string): string => text.replace(/[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]+/gu, ' ');

/** Any value as short text. A long one keeps its start and its end, where answers tend to be. */
export function excerpt(value: unknown, max = 200): string {
  const text = typeof value === 'string' ? value : (JSON.stringify(value) ?? '');
  if (text.length <= max) return text;
  return `${text.slice(0, max * 0.6)} … ${text.slice(-max * 0.4)}`.toWellFormed();
}

/** An unknown figure is an empty cell. */
export const figure = (value: number | null | undefined, digits = 3): string =>
  value == null ? '' : fixed(value, digits);
