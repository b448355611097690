// What one side lacks of the items that both cover. It bends a verdict, so the headline says it.
import { counted } from '../../base/words.ts';
import type { Db } from '../../db/client.ts';
import { rows, sql } from '../../db/sql.ts';
import { joinSlots } from '../experiments/outputs.ts';
import type { ItemScore } from '../scoring/item-scores.ts';
import type { Comparison } from './compare.ts';

/** The shared items for which the baseline lacks an output in some trial. A failed output is known, and its 0 is true. */
export async function loadUnanswered(db: Db, { baseline, overlap }: Comparison): Promise<Set<number>> {
  if (baseline.outputCount === baseline.itemCount * baseline.trials) return new Set();
  const items = await rows<{ position: number }>(
    db,
    sql`select distinct covered.position from experiment_item covered ${joinSlots(baseline.trials)}
        where covered.experiment_id = ${baseline.id} and o.failed is null`,
  );
  return new Set(items.map(({ position }) => position).filter((position) => overlap.shared.has(position)));
}

/** The shared items that have no score on one side, though the evaluator did score them on the other. */
export function unscoredPositions(side: ItemScore[], other: ItemScore[], shared: Set<number>): number[] {
  const evaluated = new Set(other.filter(({ scored, missing }) => scored > missing).map(({ position }) => position));
  return side
    .filter(({ position, score }) => score === null && evaluated.has(position) && shared.has(position))
    .map(({ position }) => position);
}

/** A clause for each gap. After an early stop most items lack scores, and the headline says that instead. */
export async function gapsOf(db: Db, comparison: Comparison): Promise<string[]> {
  const { baseline, overlap, metrics, method } = comparison;
  if (method.stopped) return [];
  const share = (count: number): string => `${count} of the ${counted(overlap.shared.size, 'item')}`;
  const { size: unanswered } = await loadUnanswered(db, comparison);
  const unscored = (['baseline', 'candidate'] as const).flatMap((side) => {
    const { size } = new Set(metrics.flatMap((metric) => (metric.pairs > 0 && metric.unscored?.[side]) || []));
    return size > 0 ? [`${comparison[side].name} lacks a score for ${share(size)}`] : [];
  });
  if (unanswered === 0) return unscored;
  return [`${baseline.name} lacks an output for ${share(unanswered)}, and scores 0 there`, ...unscored];
}
