// What the commands that find traces and sessions share.
import type { Command } from 'commander';
import { badInput } from '../base/errors.ts';
import type { Json } from '../base/json.ts';
import { counted, dollars, figure } from '../base/words.ts';
import { lastQuestionIn } from '../formats/messages/last-question.ts';
import { excerpt } from '../reports/blocks.ts';
import { notice } from '../sdk/notice.ts';
import { type ClientOptions, wholeNumber } from './options.ts';
import { type TraceFilter, type TraceFilterOptions, traceFilterOf, withTraceFilter } from './trace-filter.ts';

export type FindOptions = ClientOptions & TraceFilterOptions & { limit: number };

export const withFinding = (command: Command): Command =>
  withTraceFilter(
    command.argument(
      '[search]',
      'words of the input or output, text in the name, a user, a session or the start of an id',
    ),
  ).option('--limit <n>', 'how many to list', wholeNumber(1, 1000), 20);

export function filterOf(search: string | undefined, options: FindOptions): TraceFilter {
  const filter = traceFilterOf(options);
  if (search && filter.search) throw badInput('Give the search once: as the argument, or with --where.');
  return search ? { ...filter, search } : filter;
}

/** Says what the list may lack. */
export function warnOfGaps(
  { search }: TraceFilter,
  { pendingTraces }: { pendingTraces: number },
  pageInfo?: { hasNextPage: boolean },
): void {
  if (search && pendingTraces > 0)
    notice(
      `The search does not cover the words of up to ${counted(pendingTraces, 'trace')} yet. "evalgraph serve" or a worker indexes them.`,
    );
  if (pageInfo?.hasNextPage) notice('There are more; see --limit.');
}

export const seconds = (ms: number): string => `${(ms / 1000).toFixed(2)} s`;

export const cost = (usd: number | null, isPartial: boolean): string =>
  usd === null ? 'unknown' : `${isPartial ? 'at least ' : ''}${dollars(usd)}`;

export const questionOf = (input: Json | undefined): string => excerpt(lastQuestionIn(input ?? null) ?? '', 60);

type Score = { name: string; value: number | null; label: string | null; passed: boolean | null };

export const scoresText = (scores: Score[]): string =>
  scores
    .map(({ name, value, label, passed }) => {
      const given = value === null ? excerpt(label ?? '', 20) : figure(value);
      return `${name} ${given}${passed === false ? ' (failed)' : ''}`;
    })
    .join(', ');
