// What an experiment's runs say besides their scores: pass rates over trials, and measures.
import { figure, fixed } from '../base/words.ts';
import { type Block, excerpt } from './blocks.ts';
import type { RunData } from './data.ts';

const RATES_SHOWN = 8;
const MEASURES_SHOWN = 20;

function trialBlocks(runs: RunData[]): Block[] {
  const repeated = runs.filter(({ summary }) => summary.trialRates.length > 1);
  const most = Math.max(0, ...repeated.map(({ summary }) => summary.trialRates.length));
  if (most === 0) return [];
  const tries = [...Array.from({ length: Math.min(most, RATES_SHOWN) - 1 }, (_, at) => at + 1), most];
  const rows = repeated.map(({ name, summary: { trialRates } }) => {
    const rate = (k: number, which: 'passAllK' | 'passAtK'): string => {
      const found = trialRates.find((each) => each.k === k);
      if (!found) return '';
      return `${fixed(found[which])}${found.items === trialRates[0]?.items ? '' : ` (of ${found.items})`}`;
    };
    return [name, ...tries.map((k) => rate(k, 'passAllK')), rate(most, 'passAtK')];
  });
  return [{ kind: 'table', header: ['over trials', ...tries.map((k) => `pass^${k}`), `pass@${most}`], rows }];
}

function measureTable(runs: RunData[]): Block[] {
  const rows = runs.flatMap((run) =>
    run.summary.measures.map(({ name, mean, median, p95, max, unreported }) => [
      `${run.name}: ${excerpt(name, 60)}`,
      ...[mean, median, p95, max].map((value) => (value === null ? '' : figure(value))),
      unreported > 0 ? `${figure(unreported)} without it` : '',
    ]),
  );
  if (rows.length === 0) return [];
  const header = ['measure', 'mean', 'median', 'p95', 'max', ''];
  const table: Block = { kind: 'table', header, rows: rows.slice(0, MEASURES_SHOWN) };
  if (rows.length <= MEASURES_SHOWN) return [table];
  return [table, { kind: 'text', text: `The JSON report has all ${rows.length} measures.` }];
}

export const measureBlocks = (runs: RunData[]): Block[] => [...trialBlocks(runs), ...measureTable(runs)];
