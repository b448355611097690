import { randomBinomial } from 'd3-random';
import { seededRandom, seededWords } from './random.ts';
import type { Tally } from './units.ts';

/** Units laid out for drawing. How often a common one is drawn is one binomial, at a cost that does not grow with n. */
export interface Urn {
  units: number;
  common: Tally[];
  /** Total, weight, total, weight… of the other units, which are drawn one by one. Threads share it. */
  rare: Float64Array;
}

/** One binomial costs about as much as this many single draws. */
const COMMON_FROM = 256;

export function fillUrn(tallies: Tally[]): Urn {
  const countOf = (some: Tally[]) => some.reduce((sum, { count }) => sum + count, 0);
  const units = countOf(tallies);
  const common = tallies.filter(({ count }) => count >= COMMON_FROM);
  const rare = new Float64Array(new SharedArrayBuffer(2 * (units - countOf(common)) * Float64Array.BYTES_PER_ELEMENT));
  let at = 0;
  for (const { total, weight, count } of tallies) {
    if (count >= COMMON_FROM) continue;
    for (let copy = 0; copy < count; copy++) {
      rare[at++] = total;
      rare[at++] = weight;
    }
  }
  return { units, common, rare };
}

/** The weighted mean difference of each of `resamples` draws, with replacement, of as many units as the urn holds. */
export function bootstrapMeans({ units, common, rare }: Urn, resamples: number, seed: string): Float64Array {
  const binomial = randomBinomial.source(seededRandom(`${seed}/bootstrap/common`));
  const fill = seededWords(`${seed}/bootstrap/rare`);
  const batch = new Int32Array(2048);
  return new Float64Array(resamples).map(() => {
    const sums = { total: 0, weight: 0 };
    let draws = units;
    let unitsLeft = units;
    for (const { total, weight, count } of common) {
      const drawn = binomial(draws, count / unitsLeft)();
      sums.total += drawn * total;
      sums.weight += drawn * weight;
      draws -= drawn;
      unitsLeft -= count;
    }
    for (; draws > 0; draws -= batch.length) {
      const words = draws < batch.length ? batch.subarray(0, draws) : batch;
      fill(words);
      addDraws(sums, rare, words);
    }
    return sums.weight === 0 ? 0 : sums.total / sums.weight;
  });
}

function addDraws(sums: { total: number; weight: number }, rare: Float64Array, words: Int32Array): void {
  const scale = rare.length / 2 / 2 ** 31;
  let total = 0;
  let weight = 0;
  for (let draw = 0; draw < words.length; draw++) {
    const at = (((words[draw] as number) >>> 1) * scale) << 1;
    total += rare[at] as number;
    weight += rare[at + 1] as number;
  }
  sums.total += total;
  sums.weight += weight;
}

/** The sum of the units' totals, `resamples` times over, with each unit's sign decided by a coin. */
export function signFlipTotals({ common, rare }: Urn, resamples: number, seed: string): Float64Array {
  const binomial = randomBinomial.source(seededRandom(`${seed}/flip/common`));
  const sums = new Float64Array(resamples);
  for (const { total, count } of common) {
    if (total === 0) continue;
    const heads = binomial(count, 0.5);
    for (let at = 0; at < resamples; at++) sums[at] = (sums[at] ?? 0) + total * (2 * heads() - count);
  }

  // Eight units at a time: one random byte picks among the 256 sums that their signs can make.
  const fill = seededWords(`${seed}/flip/rare`);
  const words = new Int32Array(Math.ceil(resamples / 4));
  const bytes = new Uint8Array(words.buffer);
  const signedSums = new Float64Array(256);
  for (let first = 0; first < rare.length; first += 16) {
    signedSums[0] = 0;
    for (let unit = 0; unit < 8; unit++) {
      const total = rare[first + 2 * unit] ?? 0;
      for (let signs = 0; signs < 1 << unit; signs++) {
        const sum = signedSums[signs] as number;
        signedSums[signs] = sum + total;
        signedSums[signs + (1 << unit)] = sum - total;
      }
    }
    fill(words);
    for (let at = 0; at < resamples; at++)
      sums[at] = (sums[at] as number) + (signedSums[bytes[at] as number] as number);
  }
  return sums;
}
