import type { PairedComparison } from './paired.ts';

/** A pair, or a cluster of pairs: its weight, and its sum of weight × (candidate − baseline). */
export interface Unit {
  total: number;
  weight: number;
}

/** Hoeffding's bound on the sign-flip test. Random flips cannot show a p-value below 1 in 10,000, and this can. */
function signFlipBound(units: Unit[]): number {
  const sum = units.reduce((all, { total }) => all + total, 0);
  const squares = units.reduce((all, { total }) => all + total ** 2, 0);
  return Math.exp(-(sum ** 2) / (2 * squares));
}

/**
 * Chernoff's bound for the noisiest scores there can be, a fair coin on each side. Even those lose an item only one time
 * in four, where the sign-flip test allows one in two, so this tells more about a small group that lost most of its score.
 */
function coinFlipBound(units: Unit[], drop: number): number {
  const weight = units.reduce((all, unit) => all + unit.weight, 0);
  const heaviest = units.reduce((most, unit) => Math.max(most, unit.weight), 0);
  const term = (share: number): number => (share > 0 ? share * Math.log(share) : 0);
  return Math.exp(-(weight / heaviest) * (term(1 + drop) + term(1 - drop)));
}

/** A one-sided p-value: the chance that 0–1 scores fall this far when nothing has changed. */
export function dropChance({ delta, pValue }: Pick<PairedComparison, 'delta' | 'pValue'>, units: Unit[]): number {
  return delta < 0 ? Math.min(pValue / 2, signFlipBound(units), coinFlipBound(units, -delta)) : 1;
}
