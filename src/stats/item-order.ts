// The order in which a run that may stop early takes its items, and its first items as a confidence sequence reads them.
import type { Draw, Prefix } from './confidence-sequence.ts';
import type { Interval } from './interval.ts';
import { shuffled } from './shuffle.ts';

export interface WeightedItem {
  position: number;
  weight: number;
}

/** A unit is an item, or a cluster whose items follow each other. */
export interface ItemOrder {
  positions: number[];
  weights: number[];
  /** How many items each unit has. */
  unitLengths: number[];
  /** So many units come first on purpose, and are no sample of the rest. */
  chosenUnits: number;
}

export const SCORES: Interval = { low: 0, high: 1 };
export const CHANGES: Interval = { low: -1, high: 1 };

const sizeOf = (unit: WeightedItem[]): number => unit.reduce((sum, { weight }) => sum + weight, 0);

/** The units with an item among `first` come first. The others are shuffled. */
export function orderItems(units: WeightedItem[][], seed: number, first: Set<number> = new Set()): ItemOrder {
  const isChosen = (unit: WeightedItem[]): boolean => unit.some(({ position }) => first.has(position));
  const chosen = units.filter(isChosen);
  const rest = units.filter((unit) => !isChosen(unit));
  const ordered = [...chosen, ...shuffled(rest, `early stop/${seed}`, sizeOf)];
  const items = ordered.flat();
  return {
    positions: items.map(({ position }) => position),
    weights: items.map(({ weight }) => weight),
    unitLengths: ordered.map(({ length }) => length),
    chosenUnits: chosen.length,
  };
}

/** The whole units within the first `count` items. */
export function* unitsOf({ positions, weights, unitLengths }: ItemOrder, count = positions.length) {
  let start = 0;
  for (const length of unitLengths) {
    if (start + length > count) return;
    const from = start;
    yield positions.slice(from, from + length).map((position, at) => ({ position, weight: weights[from + at] ?? 0 }));
    start += length;
  }
}

export const largestUnitSize = (order: ItemOrder): number =>
  [...unitsOf(order)].reduce((most, unit) => Math.max(most, sizeOf(unit)), 0);

/** `read` gives an item's value, or nothing if the item is no part of the mean. */
export function prefixOf(
  order: ItemOrder,
  count: number,
  range: Interval,
  read: (item: WeightedItem) => number | null | undefined,
): Prefix {
  const draws = [...unitsOf(order, count)].map((unit, at): Draw => {
    let weight = 0;
    let total = 0;
    for (const item of unit) {
      const value = read(item);
      if (value == null) continue;
      weight += item.weight;
      total += item.weight * value;
    }
    return { value: weight > 0 ? total / weight : 0, size: sizeOf(unit), weight, chosen: at < order.chosenUnits };
  });
  return { draws, range, totalSize: order.weights.reduce((sum, weight) => sum + weight, 0) };
}
