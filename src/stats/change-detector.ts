// A sequential test for a rise in the mean of values from 0 to 1. It is a mixture of CUSUM e-detectors (Shin, Ramdas
// and Rinaldo, "E-detectors", 2023), whose restarts are paid for by the clock and not by the observation.
//
// Each bet multiplies its wealth by 1 + size × (value / limit - 1), whose expectation is at most 1 while the mean is
// at most the limit. Wealth is added only at `alarmsPerYear` a year, and an alarm needs, and uses up, a wealth of 1.
// So the expected number of false alarms in a year is at most `alarmsPerYear`, whatever the traffic or distribution.

/** Small bets find small changes in the end, and large ones find large changes at once. */
const BET_SIZES = [0.9, ...Array.from({ length: 11 }, (_, at) => 2 ** -(at + 1))];
const YEAR_MS = 365 * 86_400_000;
/** A long silence is no evidence, so it earns no more than this. */
const LONGEST_WAIT_MS = 3_600_000;

/** Values from 0 to 1, each with how often it was seen. */
export type Histogram = readonly { value: number; count: number }[];

export type Tally = { count: number; sum: number };

/** Its tally is of the values since it last started again. */
type Bet = Tally & { logWealth: number };

export type Detector = {
  /** While it is, the bets are on a recovery. */
  firing: boolean;
  bets: Bet[];
  /** The time of the last values, in milliseconds. */
  at: number;
};

export interface DetectorSettings {
  /** Above 0 and below 1. */
  limit: number;
  alarmsPerYear: number;
}

/** How often a mean that stays above the limit may be taken to have recovered. */
export const FALSE_RECOVERIES_PER_YEAR = 12;

export const newDetector = (at: number, firing = false): Detector => ({ firing, bets: [], at });

export const tallyOf = (values: Histogram): Tally => ({
  count: values.reduce((total, { count }) => total + count, 0),
  sum: values.reduce((total, { value, count }) => total + value * count, 0),
});

function logGain(values: Histogram, size: number, limit: number, side: 'above' | 'below'): number {
  let total = 0;
  for (const { value, count } of values) {
    const ratio = side === 'above' ? value / limit : (1 - value) / (1 - limit);
    total += count * Math.log1p(size * (ratio - 1));
  }
  return total;
}

/**
 * Takes the values that came up to the time `at`. If the detector fires or recovers, `evidence` holds the values since
 * the likeliest time of the change. A recovery must be shown as an alarm is, so a mean near the limit does not flap.
 */
export function observe(
  detector: Detector,
  values: Histogram,
  at: number,
  { limit, alarmsPerYear }: DetectorSettings,
): { detector: Detector; evidence?: Tally } {
  const { count, sum } = tallyOf(values);
  if (count === 0) return { detector };
  const { firing } = detector;
  const years = Math.min(Math.max(at - detector.at, 1), LONGEST_WAIT_MS) / YEAR_MS;
  const logStake = Math.log(((firing ? FALSE_RECOVERIES_PER_YEAR : alarmsPerYear) * years) / BET_SIZES.length);
  const bets = BET_SIZES.map((size, index): Bet => {
    const earlier = detector.bets[index];
    const from = earlier && earlier.logWealth > logStake ? earlier : { logWealth: logStake, count: 0, sum: 0 };
    const logWealth = from.logWealth + logGain(values, size, limit, firing ? 'below' : 'above');
    return { logWealth, count: from.count + count, sum: from.sum + sum };
  });
  if (bets.reduce((wealth, { logWealth }) => wealth + Math.exp(logWealth), 0) < 1)
    return { detector: { firing, bets, at } };
  const best = bets.reduce((a, b) => (b.logWealth > a.logWealth ? b : a));
  return { detector: newDetector(at, !firing), evidence: { count: best.count, sum: best.sum } };
}

/** The true mean of independent values is above this with a chance of at most `risk`. It is 1 if they say too little. */
export function upperBoundOfMean(values: Histogram, risk: number): number {
  const isRuledOut = (mean: number): boolean =>
    BET_SIZES.reduce((wealth, size) => wealth + Math.exp(logGain(values, size, mean, 'below')), 0) >=
    BET_SIZES.length / risk;
  let low = 0;
  let high = 1;
  while (high - low > 1e-7) {
    const middle = (low + high) / 2;
    if (isRuledOut(middle)) high = middle;
    else low = middle;
  }
  return high;
}
