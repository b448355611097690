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

interface Sums {
  total: number;
  weight: number;
}

/** Draws go to one block of rare units at a time: it fits the processor's cache, which makes them twice as fast. */
const BLOCK_UNITS = 4096;

/** The weighted mean difference of each of `resamples` draws, with replacement, of as many units as the urn holds. */
export function bootstrapMeans({ units, common, rare }: Urn, resamples: number, seed: string): Float64Array {
  const binomial = randomBinomial.source(seededRandom(`${seed}/bootstrap/counts`));
  const fill = seededWords(`${seed}/bootstrap/draws`);
  const buffer = new Int32Array(units);
  const randomWords = (count: number) => {
    const words = buffer.subarray(0, count);
    fill(words);
    return words;
  };

  const drawTwice = rare.every((value, at) => at % 2 === 0 || value === 1) ? drawTwiceUnweighted : drawTwicePerWord;

  return new Float64Array(resamples).map(() => {
    let drawsLeft = units;
    let unitsLeft = units;
    const drawsAmong = (count: number) => {
      const draws = binomial(drawsLeft, count / unitsLeft)();
      drawsLeft -= draws;
      unitsLeft -= count;
      return draws;
    };

    const sums = { total: 0, weight: 0 };
    for (const { total, weight, count } of common) {
      const draws = drawsAmong(count);
      sums.total += draws * total;
      sums.weight += draws * weight;
    }
    for (let start = 0; start < rare.length; start += 2 * BLOCK_UNITS) {
      const block = rare.subarray(start, start + 2 * BLOCK_UNITS);
      const draws = drawsAmong(block.length / 2);
      const doubleDraws = block.length === 2 * BLOCK_UNITS ? draws >>> 1 : 0;
      drawTwice(sums, block, randomWords(doubleDraws));
      drawOncePerWord(sums, block, randomWords(draws - 2 * doubleDraws));
    }
    return sums.weight === 0 ? 0 : sums.total / sums.weight;
  });
}

function drawOncePerWord(sums: Sums, block: Float64Array, words: Int32Array): void {
  const scale = block.length / 2 / 2 ** 31;
  let total = 0;
  let weight = 0;
  for (let word = 0; word < words.length; word++) {
    const at = (((words[word] as number) >>> 1) * scale) << 1;
    total += block[at] as number;
    weight += block[at + 1] as number;
  }
  sums.total += total;
  sums.weight += weight;
}

/** A full block's size is a power of two, so each half of a word can be masked into a position. */
function drawTwicePerWord(sums: Sums, block: Float64Array, words: Int32Array): void {
  const mask = block.length - 2;
  let total = 0;
  let weight = 0;
  for (let word = 0; word < words.length; word++) {
    const bits = words[word] as number;
    const first = bits & mask;
    const second = (bits >>> 16) & mask;
    total += (block[first] as number) + (block[second] as number);
    weight += (block[first + 1] as number) + (block[second + 1] as number);
  }
  sums.total += total;
  sums.weight += weight;
}

/** The usual case, in which every unit weighs 1, needs half the reads. */
function drawTwiceUnweighted(sums: Sums, block: Float64Array, words: Int32Array): void {
  const mask = block.length - 2;
  let total = 0;
  for (let word = 0; word < words.length; word++) {
    const bits = words[word] as number;
    total += (block[bits & mask] as number) + (block[(bits >>> 16) & mask] as number);
  }
  sums.total += total;
  sums.weight += 2 * words.length;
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
