export interface Interval {
  low: number;
  high: number;
}

/** The normal quantile that leaves 2.5% in each tail. */
export const Z_95 = 1.959963984540054;

/** `mean` ± 1.96 standard errors, kept within what the quantity can be. */
export function normalInterval(mean: number, standardError: number, within: Interval): Interval {
  const margin = Z_95 * standardError;
  return { low: Math.max(within.low, mean - margin), high: Math.min(within.high, mean + margin) };
}
