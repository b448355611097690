import type { Json } from '../../base/json.ts';
import { dollars, fixed, signed } from '../../base/words.ts';
import { messagesToDisplay } from '../../formats/messages/for-display.ts';

export { counted } from '../../base/words.ts';
export { answerOrCalls } from '../../formats/messages/for-display.ts';

type Figure = number | null | undefined;

/** What stands for a figure that is not known. */
export const UNKNOWN = '–';

const known =
  (format: (value: number) => string) =>
  (value: Figure): string =>
    value == null ? UNKNOWN : format(value);

export const formatScore = known((value) => fixed(value));
export const formatChange = known((value) => signed(value).replace('-', '−'));
export const formatCount = known((value) => Math.round(value).toLocaleString('en-US'));
export const formatPercent = known((share) => `${Number((share * 100).toFixed(1))}%`);
export const formatCost = known(dollars);
/** A sum that may leave out calls of unknown cost. One that leaves out all of them must not read as free. */
export const formatCostSum = (usd: Figure, isPartial: boolean): string =>
  !isPartial ? formatCost(usd) : usd ? `≥ ${formatCost(usd)}` : 'No price';
export const formatDuration = known((ms) => {
  if (ms < 1_000) return `${ms < 10 ? Number(ms.toPrecision(2)) : Math.round(ms)} ms`;
  if (ms < 60_000) return `${(ms / 1_000).toFixed(2)} s`;
  const hours = ms / 3_600_000;
  if (hours < 2) return `${(hours * 60).toFixed(1)} min`;
  return hours < 48 ? `${hours.toFixed(1)} h` : `${(hours / 24).toFixed(1)} days`;
});

export const formatInterval = (interval: { low: number; high: number } | null, format = formatScore): string =>
  interval ? `[${format(interval.low)}, ${format(interval.high)}]` : UNKNOWN;

export const formatTime = (time: string): string =>
  new Date(time).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' });

/** To the second, and without the year if that is this one. */
export function formatMoment(time: string): string {
  const date = new Date(time);
  const year = date.getFullYear() === new Date().getFullYear() ? undefined : 'numeric';
  const day = date.toLocaleDateString(undefined, { year, month: 'short', day: 'numeric' });
  return `${day}, ${date.toLocaleTimeString(undefined, { hourCycle: 'h23' })}`;
}

export function formatAgo(time: string): string {
  const minutes = Math.floor((Date.now() - Date.parse(time)) / 60_000);
  if (minutes < 1) return 'just now';
  if (minutes < 60) return `${minutes} min ago`;
  if (minutes < 24 * 60) return `${Math.floor(minutes / 60)} h ago`;
  return new Date(time).toLocaleDateString(undefined, { dateStyle: 'medium' });
}

/** "RAG_QA" becomes "Rag qa". */
export const sentenceCase = (name: string): string =>
  name.charAt(0).toUpperCase() + name.slice(1).toLowerCase().replaceAll('_', ' ');

export const asText = (value: unknown): string =>
  value == null ? '' : typeof value === 'string' ? value : JSON.stringify(value, null, 2);

/** Chats tend to begin alike, so what was last said or called tells them apart. */
function gistOf(value: unknown): string {
  const last = messagesToDisplay(value as Json)?.findLast(
    ({ role, content, toolCalls }) => role !== 'tool' && (content || toolCalls),
  );
  if (!last) return asText(value);
  const calls = last.toolCalls?.map(({ name, arguments: given }) => `${name}(${JSON.stringify(given) ?? ''})`);
  return last.content || (calls ?? []).join(', ');
}

/** As much of a value as a table's cell can use. */
export const oneLine = (value: unknown): string => gistOf(value).slice(0, 400).replace(/\s+/g, ' ');

/** The start of a value, for a place that does not clip its text by itself. */
export const excerpt = (value: unknown, length: number): string =>
  oneLine(value).replace(new RegExp(`^(.{${length}}).+`, 'u'), '$1…');

export const commaList = (text: string): string[] => text.split(',').flatMap((entry) => entry.trim() || []);
