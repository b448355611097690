// The best figures that a model could end with, from the cases that it has finished in the shuffled order.
import {
  anytimeInterval,
  isShownAbove,
  meanAtLeast,
  meanAtMost,
  type Prefix,
  unboundedMeanAtLeast,
} from '../../stats/confidence-sequence.ts';
import type { Interval } from '../../stats/interval.ts';
import { SCORES } from '../../stats/item-order.ts';
import { type Call, type CaseFacts, mean } from './figures.ts';

/** A model's calls, case by case in the shuffled order, up to the first case that it has not finished. */
export type Counted = Call[][];

type Reader = (call: Call) => number | null;

const ifCompleted =
  (field: 'cost' | 'latency' | 'tokens'): Reader =>
  (call) =>
    call.failed ? null : call[field];

const scoreOf: Reader = ({ failed, score }) => (failed ? null : score);

const SHARES = new Map<string, { read: Reader; weighted: boolean }>([
  ['accuracy', { read: scoreOf, weighted: true }],
  ['pass_rate', { read: (call) => (scoreOf(call) === null ? null : Number(call.passed)), weighted: true }],
  ['reliability', { read: ({ failed }) => Number(!failed), weighted: false }],
]);
const AMOUNTS = ['cost', 'latency', 'tokens'] as const;
const PERCENTILES = new Map(Object.entries({ latency_p50: 0.5, latency_p95: 0.95, latency_max: 1 }));

export const isShare = (name: string): boolean => SHARES.has(name);

/** Cases are drawn in proportion to their weights. For a figure that is not weighted, each counts as the lightest does. */
function prefixOf(counted: Counted, cases: CaseFacts, read: Reader, weighted = false): Prefix {
  const weights = [...cases.values()].map(({ weight }) => weight);
  const lightest = weights.reduce((least, weight) => Math.min(least, weight));
  const draws = counted.map((calls) => {
    const values = calls.flatMap((call) => read(call) ?? []);
    const size = cases.get(calls[0]?.position ?? 0)?.weight ?? 0;
    return { value: mean(values) ?? 0, size, weight: ((weighted ? size : lightest) * values.length) / calls.length };
  });
  return { draws, totalSize: weights.reduce((sum, weight) => sum + weight), range: SCORES };
}

/** A percentile is at least any latency that enough of the calls are shown to reach. */
function percentileAtLeast(counted: Counted, cases: CaseFacts, share: number, alpha: number): number {
  const read = ifCompleted('latency');
  const seen = counted.flatMap((calls) => calls.flatMap((call) => read(call) ?? [])).sort((a, b) => a - b);
  if (share === 1) return seen.at(-1) ?? 0;
  // Two calls more allow for the interpolation between ranks.
  const enough = 1 - share + 2 / seen.length;
  let low = -1;
  for (let high = seen.length; high - low > 1; ) {
    const middle = Math.floor((low + high) / 2);
    const reaches: Reader = (call) => (read(call) === null ? null : Number((read(call) ?? 0) >= (seen[middle] ?? 0)));
    if (isShownAbove(prefixOf(counted, cases, reaches), enough, alpha)) low = middle;
    else high = middle;
  }
  return seen[low] ?? 0;
}

export interface Wanted {
  measure: string;
  lowerIsBetter: boolean;
}

/** Infinite where nothing limits it, as with a scorer's own metric. Undefined if the model is sure to lack the figure. */
export function bestCaseOf(counted: Counted, cases: CaseFacts, wanted: Wanted, alpha: number): number | undefined {
  const { measure, lowerIsBetter } = wanted;
  const share = SHARES.get(measure);
  if (share)
    return (lowerIsBetter ? meanAtLeast : meanAtMost)(prefixOf(counted, cases, share.read, share.weighted), alpha);
  if (measure === 'cost' && counted.some((calls) => calls.some(({ failed, cost }) => !failed && cost === null)))
    return undefined;
  if (!lowerIsBetter) return Infinity;
  const amount = AMOUNTS.find((name) => name === measure);
  if (amount) {
    const perCall = unboundedMeanAtLeast(prefixOf(counted, cases, ifCompleted(amount)), alpha);
    return amount === 'cost' ? 1000 * perCall : perCall;
  }
  const percentile = PERCENTILES.get(measure);
  return percentile === undefined ? -Infinity : percentileAtLeast(counted, cases, percentile, alpha);
}

/** The 95% interval of its accuracy on all the cases, which holds although the model was stopped for doing badly. */
export const accuracyIntervalOf = (counted: Counted, cases: CaseFacts): Interval =>
  anytimeInterval(prefixOf(counted, cases, scoreOf, true), 0.05);
