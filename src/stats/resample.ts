import { seededBinomial } from './binomial.ts';
import { seededWords } from './random.ts';
import type { Tally } from './units.ts';

/** Units laid out for drawing. How often a common one is drawn is one binomial, at a cost that does not grow with n. */
export interface Urn {
  units: number;
  common: Tally[];
  /** The other units, which are drawn one by one, as alternating totals and weights. Threads share the array. */
  rare: Float64Array;
}

/** One binomial costs about as much as this many single draws. */
const COMMON_FROM = 512;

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

/** What each resample has drawn so far. */
interface Sums {
  totals: Float64Array;
  weights: Float64Array;
}

/** Every resample draws from one block of rare units before any goes on to the next, so it stays in the processor's cache. */
const BLOCK_UNITS = 1024;

/** The weighted mean difference of each of `resamples` draws, with replacement, of as many units as the urn holds. */
export function bootstrapMeans({ units, common, rare }: Urn, resamples: number, seed: string): Float64Array {
  const binomial = seededBinomial(`${seed}/bootstrap/counts`);
  const sums = { totals: new Float64Array(resamples), weights: new Float64Array(resamples) };
  const drawsLeft = new Int32Array(resamples).fill(units);
  const drawsAmong = (at: number, share: number): number => {
    const draws = binomial(drawsLeft[at] as number, share);
    drawsLeft[at] = (drawsLeft[at] as number) - draws;
    return draws;
  };

  let unitsLeft = units;
  for (const { total, weight, count } of common) {
    for (let at = 0; at < resamples; at++) {
      const draws = drawsAmong(at, count / unitsLeft);
      add(sums, at, draws * total, draws * weight);
    }
    unitsLeft -= count;
  }

  const fill = seededWords(`${seed}/bootstrap/draws`);
  const words = new Int32Array(units);
  for (let start = 0; start < rare.length; start += 2 * BLOCK_UNITS) {
    const block = rare.slice(start, start + 2 * BLOCK_UNITS);
    for (let at = 0; at < resamples; at++) {
      const draws = drawsAmong(at, block.length / 2 / unitsLeft);
      const triples = block.length === 2 * BLOCK_UNITS ? Math.floor(draws / 3) : 0;
      drawThricePerWord(sums, at, block, fill(words, triples), triples);
      drawOncePerWord(sums, at, block, fill(words, draws - 3 * triples), draws - 3 * triples);
    }
    unitsLeft -= block.length / 2;
  }
  return sums.totals.map((total, at) => (sums.weights[at] ? total / sums.weights[at] : 0));
}

function add({ totals, weights }: Sums, at: number, total: number, weight: number): void {
  totals[at] = (totals[at] as number) + total;
  weights[at] = (weights[at] as number) + weight;
}

function drawOncePerWord(sums: Sums, at: number, block: Float64Array, words: Int32Array, count: number): void {
  const scale = block.length / 2 / 2 ** 31;
  let total = 0;
  let weight = 0;
  for (let word = 0; word < count; word++) {
    const unit = (((words[word] as number) >>> 1) * scale) << 1;
    total += block[unit] as number;
    weight += block[unit + 1] as number;
  }
  add(sums, at, total, weight);
}

/** Ten bits pick a unit of a full block. */
function drawThricePerWord(sums: Sums, at: number, block: Float64Array, words: Int32Array, count: number): void {
  const mask = 2 * BLOCK_UNITS - 2;
  let total = 0;
  let weight = 0;
  for (let word = 0; word < count; word++) {
    const bits = words[word] as number;
    const first = bits & mask;
    const second = (bits >> 10) & mask;
    const third = (bits >> 20) & mask;
    total += (block[first] as number) + (block[second] as number) + (block[third] as number);
    weight += (block[first + 1] as number) + (block[second + 1] as number) + (block[third + 1] as number);
  }
  add(sums, at, total, weight);
}

/** The sum of the units' totals, `resamples` times over, with each unit's sign decided by a coin. */
export function signFlipTotals({ common, rare }: Urn, resamples: number, seed: string): Float64Array {
  const binomial = seededBinomial(`${seed}/flip/common`);
  const sums = new Float64Array(resamples);
  for (const { total, count } of common) {
    if (total === 0) continue;
    for (let at = 0; at < resamples; at++) sums[at] = (sums[at] ?? 0) + total * (2 * binomial(count, 0.5) - count);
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
