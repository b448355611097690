/** Results keep 12 digits below the scale of their scores. Smaller differences are floating-point error. */
export function stepsPerUnit(largest: number): number {
  return 10 ** (12 - Math.ceil(Math.log10(Math.max(largest, 1e-12))));
}

/** Rounds to the nearest step, alike on both sides of zero, and never to −0. */
export function snap(value: number, steps: number): number {
  return (Math.sign(value) * Math.round(Math.abs(value) * steps)) / steps + 0;
}

/** A sum that is the same to the last bit in any order, and exactly negated when its terms are. Sorts `terms`. */
export function orderFreeSum(terms: Float64Array): number {
  terms.sort();
  let gains = 0;
  let losses = 0;
  for (let at = 0; at < terms.length; at++) {
    gains += Math.max(terms[at] ?? 0, 0);
    losses -= Math.min(terms[terms.length - 1 - at] ?? 0, 0);
  }
  return gains - losses;
}
