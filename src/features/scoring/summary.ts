import type { Db, EvaluationRun } from '../../db/client.ts';
import { rows, sql } from '../../db/sql.ts';
import { type ItemScore, loadItemScores } from './item-scores.ts';

const BINS = 10;

export type ScoredItem = ItemScore & { score: number };

export type Statistics = {
  /** Items with at least one scored trial. */
  items: number;
  histogram: number[];
  /** The plain mean of each number that the plugin reported beside its scores. */
  metrics: Record<string, number>;
};

export const scoredOnly = (items: ItemScore[]): ScoredItem[] =>
  items.filter((item): item is ScoredItem => item.score !== null);

export function weightedMean<Entry extends { weight: number }>(
  entries: Entry[],
  value: (entry: Entry) => number,
): number | null {
  let [sum, weights] = [0, 0];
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

/** Averages each item's trials, then takes the weighted mean over items. Lists read this, never the results. */
export async function summarise(
  db: Db,
  run: EvaluationRun,
): Promise<{ mean: number | null; passRate: number | null; statistics: Statistics }> {
  const items = scoredOnly(await loadItemScores(db, run));
  return {
    mean: weightedMean(items, ({ score }) => score),
    passRate: weightedMean(items, ({ passed, scored }) => passed / scored),
    statistics: { items: items.length, histogram: histogramOf(items), metrics: await meansOfMetrics(db, run.id) },
  };
}
