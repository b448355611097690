// A score's mean and pass rate in a group, with their intervals.
import type { Interval } from '../../stats/interval.ts';
import { meanInterval } from '../../stats/mean-interval.ts';
import { tInterval } from '../../stats/t-interval.ts';

/** Over independent observations, such as traces. Each has the mean of its own values, and the share of its own passes. */
export interface ScoreTotals {
  name: string;
  scores: number;
  /** The observations with a value, and those with a verdict. */
  valued: number;
  judged: number;
  /** The pass rate, if none has a value. */
  mean: number;
  passRate: number | null;
  /** The population standard deviation. */
  deviation: number | null;
  binary: boolean | null;
  /** Judged over all groups, so that a group with only 1s on a scale of 1 to 5 is not taken for perfect. */
  fromZeroToOne: boolean | null;
}

export interface ScoreFigures {
  name: string;
  count: number;
  scoreCount: number;
  mean: number;
  interval: Interval | null;
  passRate: number | null;
  passRateInterval: Interval | null;
}

/** Wilson's interval. It holds for shares too, which vary less than passes and failures do. */
export const rateInterval = (n: number, rate: number): Interval =>
  meanInterval({ n, mean: rate, variance: 0, binary: true });

function intervalOfMean({ valued: n, mean, deviation, binary, fromZeroToOne }: ScoreTotals): Interval | null {
  if (!fromZeroToOne) return tInterval(n, mean, deviation ?? 0);
  return meanInterval({ n, mean, variance: (deviation ?? 0) ** 2, binary: Boolean(binary) });
}

export function scoreFiguresOf(totals: ScoreTotals): ScoreFigures {
  const { name, scores, valued, judged, mean, passRate } = totals;
  const passRateInterval = passRate === null ? null : rateInterval(judged, passRate);
  const interval = valued > 0 ? intervalOfMean(totals) : passRateInterval;
  return { name, count: valued || judged, scoreCount: scores, mean, interval, passRate, passRateInterval };
}
