// Runs that were cut short. They stopped because of what their scores showed, so ordinary intervals do not hold for them.
import type { Db, EarlyStop, EvaluationRun } from '../../db/client.ts';
import { anytimeInterval } from '../../stats/confidence-sequence.ts';
import type { Interval } from '../../stats/interval.ts';
import { type ItemOrder, prefixOf, SCORES } from '../../stats/item-order.ts';
import type { PositionAndTrial } from '../experiments/arrivals.ts';
import type { ItemScore } from './item-scores.ts';

/** An order, and how many of its first items were counted. */
export type CountedOrder = ItemOrder & Pick<EarlyStop, 'counted'>;

export async function loadStopOf(db: Db, run: EvaluationRun | undefined): Promise<EarlyStop | undefined> {
  return run?.earlyStopId == null ? undefined : db.earlyStop.findUniqueOrThrow({ where: { id: run.earlyStopId } });
}

export const countedPositions = ({ positions, counted }: CountedOrder): number[] => positions.slice(0, counted);

export const slotsOf = (positions: number[], trials: number): PositionAndTrial[] =>
  positions.flatMap((position) => Array.from({ length: trials }, (_, at): PositionAndTrial => [position, at + 1]));

/** The 95% interval of what the mean of `values`, by position, would have been over all items. */
export const intervalOverAll = (order: CountedOrder, range: Interval, values: Map<number, number | null>): Interval =>
  anytimeInterval(
    prefixOf(order, order.counted, range, ({ position }) => values.get(position)),
    0.05,
  );

export const scoreIntervalOverAll = (order: CountedOrder, items: ItemScore[]): Interval =>
  intervalOverAll(order, SCORES, new Map(items.map(({ position, score }) => [position, score])));
