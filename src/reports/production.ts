// The report on two releases in production.
import { graphql, type ResultOf } from '../base/graphql.ts';
import { counted, figure } from '../base/words.ts';
import type { Block, Cell } from './blocks.ts';
import { AMOUNTS, changeCells, changeHeader, verdictBlock } from './comparison.ts';

export const ProductionFields = graphql(`
  fragment ProductionFields on ProductionComparison {
    headline status notes clusterBy weighEqually ranAtDifferentTimes
    baseline { name traces from to }
    candidate { name traces from to }
    metrics {
      kind name betterWhen status explanation warnings baselineMean candidateMean delta
      interval { low high } guardedInterval { low high } pValue adjustedPValue
      baseline { traces unknown coverage clusters effectiveClusters }
      candidate { traces unknown coverage clusters effectiveClusters }
    }
  }
`);

export type ProductionData = ResultOf<typeof ProductionFields>;

function rowOf(metric: ProductionData['metrics'][number]): Cell[] {
  const { kind, name, baseline, candidate, baselineMean, candidateMean } = metric;
  const amount = kind === 'LATENCY' ? AMOUNTS.latency : kind === 'COST' ? AMOUNTS.cost : undefined;
  const inUnit = [baselineMean, candidateMean].every((mean) => Math.abs(mean ?? 0) <= 1);
  return [
    amount?.label ?? name,
    `${baseline.clusters}, ${candidate.clusters}`,
    ...changeCells(metric, amount?.shown ?? (inUnit ? undefined : figure)),
  ];
}

const minuteOf = (time: string): string => new Date(time).toISOString().slice(0, 16).replace('T', ' ');

const scopeOf = ({ name, traces, from, to }: ProductionData['baseline']): string =>
  `${name}: ${counted(traces, 'trace')}${from && to ? `, ${minuteOf(from)} to ${minuteOf(to)} UTC` : ''}.`;

export function productionReport(comparison: ProductionData): Block[] {
  const { baseline, candidate, metrics, notes, clusterBy, weighEqually } = comparison;
  const unit = clusterBy.toLowerCase();
  const method = `Each ${weighEqually ? unit : 'trace'} counts once in the means. The p-values are Holm-adjusted.`;
  return [
    verdictBlock(comparison),
    { kind: 'table', header: ['metric', `${unit}s`, ...changeHeader(comparison)], rows: metrics.map(rowOf) },
    { kind: 'text', text: `${scopeOf(baseline)} ${scopeOf(candidate)} ${method}` },
    { kind: 'list', items: notes },
  ];
}
