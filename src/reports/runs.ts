import { counted, dollars, fixed } from '../base/words.ts';
import { type Block, type Cell, excerpt } from './blocks.ts';
import type { RunData } from './data.ts';
import { measureBlocks } from './measures.ts';

const grouped = (count: number): string => count.toLocaleString('en-US');

function remarksOf({ total, notRun, summary, skipReason, error, status, stale, baseline }: RunData): Cell {
  const { scored, skipped, errors, missing, flakyItems, headToHead } = summary;
  if (skipReason) return { text: `did not run: ${skipReason}`, tone: 'unsure' };
  if (status !== 'COMPLETED') return { text: `${status.toLowerCase()}${error ? `: ${error}` : ''}`, tone: 'bad' };
  const counts: [number | null, string][] = [
    [errors, 'evaluator errors'],
    [total - scored - skipped - errors, 'not yet scored'],
    [notRun, 'left out by stopping early'],
    [skipped, 'skipped'],
    [headToHead ? 0 : missing, 'failed or missing outputs, scored 0'],
    [flakyItems, 'flaky items'],
  ];
  const remarks = counts.flatMap(([count, what]) => (count ? [`${grouped(count)} ${what}`] : []));
  if (headToHead)
    remarks.unshift(
      `win rate against ${baseline ? excerpt(baseline.name, 40) : 'a deleted baseline'}: ${headToHead.record}`,
    );
  return { text: [...(stale ? ['stale'] : []), ...remarks].join(', '), tone: errors > 0 || stale ? 'bad' : undefined };
}

function spendingOf({ name, judgeModel, modelUsage }: RunData): string[] {
  if (!modelUsage) return [];
  const { calls, cachedCalls, costUsd } = modelUsage;
  const cost = costUsd === null ? 'at an unknown price' : `for ${dollars(costUsd)}`;
  return [
    `${name} made ${counted(calls, 'call')}${judgeModel ? ` to ${judgeModel}` : ''} ${cost}; ${grouped(cachedCalls)} more came from the cache.`,
  ];
}

export const headToHeadNotes = (metric: string, headToHead: { notes: string[] } | null): string[] =>
  headToHead?.notes.length ? [`${metric}: ${headToHead.notes.join(' ')}`] : [];

/** Each metric of an experiment, with whatever went wrong in scoring it. */
export function runsReport(name: string, runs: RunData[]): Block[] {
  const rows = runs.map((run) => {
    const { mean, interval, passed, scored } = run.summary;
    const passes = passed === null || scored === 0 ? '' : `${grouped(passed)} of ${grouped(scored)}`;
    return [
      run.name,
      mean === null ? '' : fixed(mean),
      interval ? `[${fixed(interval.low)}, ${fixed(interval.high)}]` : '',
      passes,
      remarksOf(run),
    ];
  });
  const errors = runs.flatMap((run) =>
    run.firstErrors.nodes.map(({ item, explanation }) => `${run.name} failed on ${item.key}: ${excerpt(explanation)}`),
  );
  // The trials of an item often fail alike.
  const items = [...new Set(errors)];
  items.push(...runs.flatMap((run) => headToHeadNotes(run.name, run.summary.headToHead)), ...runs.flatMap(spendingOf));
  return [
    { kind: 'heading', text: name },
    { kind: 'table', header: ['metric', 'mean', '95% interval', 'passed', ''], rows },
    // A judge's figures on position and length are given as sentences instead.
    ...measureBlocks(runs.filter(({ summary }) => !summary.headToHead?.askedInBothOrders)),
    ...(items.length > 0 ? [{ kind: 'list' as const, items }] : []),
  ];
}
