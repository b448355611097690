import { holm } from './holm.ts';

/** The two-sided tail of the normal distribution, to seven digits (Abramowitz and Stegun 7.1.26). */
export function normalPValue(z: number): number {
  const x = Math.abs(z) / Math.SQRT2;
  const t = 1 / (1 + 0.3275911 * x);
  return Math.min(
    1,
    t *
      (0.254829592 + t * (-0.284496736 + t * (1.421413741 + t * (-1.453152027 + t * 1.061405429)))) *
      Math.exp(-x * x),
  );
}

/**
 * The ranks that the data allow each of `count` contenders, which are given best first (Mogstad et al. 2024):
 * a contender ranks below every one that beats it significantly, after Holm's adjustment over all the pairs.
 */
export function rankRanges(
  count: number,
  pValueOf: (better: number, worse: number) => number,
  alpha: number,
): { best: number; worst: number }[] {
  const ranges = Array.from({ length: count }, () => ({ best: 1, worst: count }));
  const pairs = ranges.flatMap((upper, a) =>
    ranges.slice(a + 1).map((lower, gap) => ({ upper, lower, p: pValueOf(a, a + 1 + gap) })),
  );
  const adjusted = holm(pairs.map(({ p }) => p));
  for (const { upper, lower } of pairs.filter((_, at) => (adjusted[at] ?? 1) <= alpha)) {
    upper.worst--;
    lower.best++;
  }
  return ranges;
}
