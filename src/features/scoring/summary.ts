import type { Db, EvaluationRun } from '../../db/client.ts';
import { rows, sql } from '../../db/sql.ts';
import { meanInterval } from '../../stats/mean-interval.ts';
import { passAllK, passAtK } from '../../stats/pass-at-k.ts';
import { countHeadToHead, type HeadToHead } from './head-to-head.ts';
import { type ItemScore, loadItemScores } from './item-scores.ts';
import { loadStopOf, scoreIntervalOverAll } from './stopped-runs.ts';

const BINS = 10;

export type ScoredItem = ItemScore & { score: number };

/** What a set of items says about a metric. */
export type Estimate = {
  /** Items with at least one scored trial. */
  items: number;
  mean: number | null;
  interval: { low: number; high: number } | null;
  passRate: number | null;
};

export type Statistics = Pick<Estimate, 'items' | 'interval'> & {
  histogram: number[];
  /** The plain mean of each number that the plugin reported beside its scores. */
  metrics: Record<string, number>;
  passed: number;
  flakyItems: number;
  trialRates: TrialRate[];
  /** Only for a pairwise run. */
  headToHead?: HeadToHead;
};

export const headToHeadOf = ({ statistics }: EvaluationRun): HeadToHead | undefined =>
  (statistics as Statistics | null)?.headToHead;

export type TrialRate = { k: number; passAtK: number; passAllK: number; items: number };

export const scoredOnly = (items: ItemScore[]): ScoredItem[] =>
  items.filter((item): item is ScoredItem => item.score !== null);

export function weightedMean<Entry extends { weight: number }>(
  entries: Entry[],
  value: (entry: Entry) => number,
): number | null {
  let sum = 0;
  let weights = 0;
  for (const entry of entries) {
    sum += entry.weight * value(entry);
    weights += entry.weight;
  }
  return weights > 0 ? sum / weights : null;
}

function histogramOf(items: ScoredItem[]): number[] {
  const bins = new Array<number>(BINS).fill(0);
  for (const { score } of items) {
    const bin = Math.min(BINS - 1, Math.floor(score * BINS + 1e-9));
    bins[bin] = (bins[bin] ?? 0) + 1;
  }
  return bins;
}

async function meansOfMetrics(db: Db, runId: number): Promise<Record<string, number>> {
  const means = await rows<{ name: string; mean: number }>(
    db,
    sql`select key as name, avg(value::numeric)::float8 as mean from evaluation_result, json_each_text(metrics)
        where run_id = ${runId} and metrics is not null group by key order by count(*) desc, key limit 100`,
  );
  return Object.fromEntries(means.map(({ name, mean }) => [name, mean]));
}

/** Averages each item's trials, then takes the weighted mean over items. Trials of one item are not independent evidence. */
export function estimate(all: ItemScore[]): Estimate {
  const items = scoredOnly(all);
  const mean = weightedMean(items, ({ score }) => score);
  const passRate = weightedMean(items, ({ passed, scored }) => passed / scored);
  if (mean === null) return { items: items.length, mean, interval: null, passRate };
  const weights = items.reduce((sum, { weight }) => sum + weight, 0);
  const interval = meanInterval({
    n: weights ** 2 / items.reduce((sum, { weight }) => sum + weight ** 2, 0),
    mean,
    variance: weightedMean(items, ({ score }) => (score - mean) ** 2) ?? 0,
    binary: items.every(({ score }) => score === 0 || score === 1),
  });
  return { items: items.length, mean, interval, passRate };
}

function trialRatesOf(items: ScoredItem[]): TrialRate[] {
  const most = items.reduce((max, { scored }) => Math.max(max, scored), 0);
  return Array.from({ length: most }, (_, at) => at + 1).flatMap((k) => {
    const enough = items.filter(({ scored }) => scored >= k);
    const any = weightedMean(enough, ({ scored, passed }) => passAtK(scored, passed, k) ?? 0);
    const all = weightedMean(enough, ({ scored, passed }) => passAllK(scored, passed, k) ?? 0);
    return any === null || all === null ? [] : [{ k, passAtK: any, passAllK: all, items: enough.length }];
  });
}

/** The summary is stored on the run, so that lists need not read its results. */
export async function summarise(
  db: Db,
  run: EvaluationRun,
): Promise<Pick<Estimate, 'mean' | 'passRate'> & { statistics: Statistics }> {
  const items = scoredOnly(await loadItemScores(db, run));
  const { mean, passRate, ...rest } = estimate(items);
  const stop = await loadStopOf(db, run);
  const statistics = {
    ...rest,
    ...(stop && mean !== null && { interval: scoreIntervalOverAll(stop, items) }),
    histogram: histogramOf(items),
    metrics: await meansOfMetrics(db, run.id),
    passed: items.reduce((sum, { passed }) => sum + passed, 0),
    flakyItems: items.filter(({ scored, passed }) => passed > 0 && passed < scored).length,
    trialRates: trialRatesOf(items),
    ...(run.pairwise && { headToHead: await countHeadToHead(db, run.id) }),
  };
  return { mean, passRate, statistics };
}
