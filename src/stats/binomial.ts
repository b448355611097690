import { seededRandom } from './random.ts';

/** Counts the successes in `trials` tries that each succeed with `chance`. */
export type Binomial = (trials: number, chance: number) => number;

/** The rejection method's envelope holds from this mean on. */
const REJECTION_FROM = 10;

/** Exact, in a time that does not grow with `trials`. A comparison takes up to a million, so it allocates nothing. */
export function seededBinomial(seed: string): Binomial {
  const random = seededRandom(seed);
  const ofRarer: Binomial = (trials, chance) =>
    (trials * chance < REJECTION_FROM ? byInversion : byRejection)(trials, chance, random);
  return (trials, chance) => (chance > 0.5 ? trials - ofRarer(trials, 1 - chance) : ofRarer(trials, chance));
}

function byInversion(trials: number, chance: number, random: () => number): number {
  const odds = chance / (1 - chance);
  let mass = (1 - chance) ** trials;
  let successes = 0;
  for (let left = random(); left >= mass && successes < trials; successes++) {
    left -= mass;
    mass *= (odds * (trials - successes)) / (successes + 1);
  }
  return successes;
}

/** Transformed rejection with a squeeze. The constants are from Hörmann, "The generation of binomial random variates", 1993. */
function byRejection(trials: number, chance: number, random: () => number): number {
  const deviation = Math.sqrt(trials * chance * (1 - chance));
  const width = 1.15 + 2.53 * deviation;
  const tails = -0.0873 + 0.0248 * width + 0.01 * chance;
  for (;;) {
    const offset = random() - 0.5;
    const height = random();
    const margin = 0.5 - Math.abs(offset);
    const successes = Math.floor(((2 * tails) / margin + width) * offset + trials * chance + 0.5);
    if (successes < 0 || successes > trials) continue;
    if (margin >= 0.07 && height <= 0.92 - 4.2 / width) return successes;

    const mode = Math.floor((trials + 1) * chance);
    const envelope = ((2.83 + 5.1 / width) * deviation) / (tails / (margin * margin) + width);
    const logMassOverMode =
      (successes - mode) * Math.log(chance / (1 - chance)) +
      (logFactorial(mode) - logFactorial(successes)) +
      (logFactorial(trials - mode) - logFactorial(trials - successes));
    if (Math.log(height * envelope) <= logMassOverMode) return successes;
  }
}

const LOG_ROOT_TWO_PI = Math.log(2 * Math.PI) / 2;

/** Stirling's series, which from 10 on is right to 8 decimals. */
function logFactorial(n: number): number {
  if (n < 10) return n < 2 ? 0 : Math.log(n) + logFactorial(n - 1);
  return (n + 0.5) * Math.log(n) - n + LOG_ROOT_TWO_PI + (1 / 12 - 1 / (360 * n * n)) / n;
}
