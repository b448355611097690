/** The exact two-sided p-value of so uneven a split of wins and losses, were each as likely as the other. */
export function mcNemar(wins: number, losses: number): number {
  if (Math.abs(wins - losses) <= 1) return 1;
  const changed = wins + losses;
  const fewer = Math.min(wins, losses);

  // 2^-changed underflows from 1,075 changes on, so the tail's largest term is a logarithm and the rest are relative to it.
  let logLargest = -changed * Math.LN2;
  for (let k = 1; k <= fewer; k++) logLargest += Math.log((changed - k + 1) / k);
  let tail = 1;
  for (let k = fewer, term = 1; k > 0 && term > Number.EPSILON; k--) {
    term *= k / (changed - k + 1);
    tail += term;
  }
  return Math.min(1, 2 * tail * Math.exp(logLargest));
}
