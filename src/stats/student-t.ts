// Student's t distribution, for degrees of freedom that need not be whole.

/** Stirling's series, after raising the argument to where it is right to 12 decimals. */
function logGamma(x: number): number {
  if (x < 20) return logGamma(x + 1) - Math.log(x);
  const series = (1 / 12 - (1 / 360 - 1 / (1260 * x * x)) / (x * x)) / x;
  return (x - 0.5) * Math.log(x) - x + Math.log(2 * Math.PI) / 2 + series;
}

const FRACTION_DEPTH = 100;

/** The regularised incomplete beta function, by its continued fraction (DLMF 8.17.22), summed from the inside out. */
function incompleteBeta(x: number, a: number, b: number): number {
  if (x <= 0) return 0;
  if (x > (a + 1) / (a + b + 2)) return 1 - incompleteBeta(1 - x, b, a);
  let fraction = 1;
  for (let m = FRACTION_DEPTH; m >= 0; m--) {
    const odd = (-(a + m) * (a + b + m) * x) / ((a + 2 * m) * (a + 2 * m + 1));
    const even = ((m + 1) * (b - m - 1) * x) / ((a + 2 * m + 1) * (a + 2 * m + 2));
    fraction = 1 + odd / (1 + even / fraction);
  }
  const logBeta = logGamma(a) + logGamma(b) - logGamma(a + b);
  return Math.exp(a * Math.log(x) + b * Math.log1p(-x) - logBeta) / (a * fraction);
}

/** Beyond this the distribution no longer changes in any digit that is shown, and the sums above would lose digits. */
const MOST_DEGREES = 1e6;

/** The chance of a value further from 0 than `t`, on either side. */
export function twoSidedTail(t: number, degrees: number): number {
  const used = Math.min(degrees, MOST_DEGREES);
  return incompleteBeta(used / (used + t * t), used / 2, 0.5);
}

/** The t that leaves 2.5% in each tail, for 1 degree of freedom or more. */
export function t95(degrees: number): number {
  let low = 1.9;
  let high = 13;
  while (high - low > 1e-9) {
    const middle = (low + high) / 2;
    if (twoSidedTail(middle, degrees) > 0.05) low = middle;
    else high = middle;
  }
  return high;
}
