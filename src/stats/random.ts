import { createHash } from 'node:crypto';

/**
 * A seeded stream of random 32-bit words (the sfc32 generator), which fills the start of an array at each call. A
 * bootstrap takes hundreds of millions, and only a loop with its state in local variables makes them fast enough.
 */
export function seededWords(seed: string): (words: Int32Array, count?: number) => Int32Array {
  const digest = createHash('sha256').update(seed).digest();
  const state = Int32Array.from([0, 4, 8, 12], (offset) => digest.readInt32LE(offset));
  return (words, count = words.length) => advance(state, words, count);
}

function advance(state: Int32Array, words: Int32Array, count: number): Int32Array {
  let a = (state[0] as number) | 0;
  let b = (state[1] as number) | 0;
  let c = (state[2] as number) | 0;
  let counter = (state[3] as number) | 0;
  for (let at = 0; at < count; at++) {
    const word = (((a + b) | 0) + counter) | 0;
    counter = (counter + 1) | 0;
    a = b ^ (b >>> 9);
    b = (c + (c << 3)) | 0;
    c = (((c << 21) | (c >>> 11)) + word) | 0;
    words[at] = word;
  }
  state[0] = a;
  state[1] = b;
  state[2] = c;
  state[3] = counter;
  return words;
}

/** Like `Math.random`, but the same seed gives the same numbers on every machine. */
export function seededRandom(seed: string): () => number {
  const fill = seededWords(seed);
  const words = new Int32Array(256);
  let used = words.length;
  return () => {
    if (used === words.length) {
      fill(words);
      used = 0;
    }
    return ((words[used++] ?? 0) >>> 0) / 2 ** 32;
  };
}
