/** pass^k: the chance that all of `k` trials pass, given `c` passes in `n` trials. Null when there are under `k`. */
export function passAllK(n: number, c: number, k: number): number | null {
  if (n < k) return null;
  if (c < k) return 0;
  let chance = 1;
  for (let drawn = 0; drawn < k; drawn++) chance *= (c - drawn) / (n - drawn);
  return chance;
}

/** pass@k: the chance that any of `k` trials passes, given `c` passes in `n` trials. Null when there are under `k`. */
export function passAtK(n: number, c: number, k: number): number | null {
  const allFail = passAllK(n, n - c, k);
  return allFail === null ? null : 1 - allFail;
}
