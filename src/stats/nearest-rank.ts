/** The smallest of the ascending values with at least the share `q` of them at or below it; null when there are none. */
export function nearestRank(sorted: ArrayLike<number>, q: number): number | null {
  // 0.07 × 100 is a hair above 7, and must not become rank 8.
  const rank = Math.ceil(q * sorted.length * (1 - 1e-14));
  return sorted[Math.max(rank, 1) - 1] ?? null;
}
