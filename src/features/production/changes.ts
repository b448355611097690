// The verdict on one metric. The first status that fits is given: unavailable, a mismatch, too few, then the interval's.
import { counted, dollars, figure, fixed, significantPercent } from '../../base/words.ts';
import type { Interval } from '../../stats/interval.ts';
import { MIN_UNITS } from '../../stats/power.ts';
import {
  compareUnpaired,
  type SideFigures,
  type SizeClass,
  type UnpairedComparison,
  type UnpairedTest,
} from '../../stats/unpaired.ts';
import { type ComparisonStatus, noClearChange, tooFew } from '../comparisons/pairs.ts';
import type { Direction } from '../scoring/measures.ts';
import { scorerDifference } from './scorers.ts';
import { LARGEST_VALUE, type MetricKind, type ScorerSums } from './sums.ts';

/** With more unknown values than this share, the rest cannot stand for a side. */
const MOST_UNKNOWN = 0.1;
/** One side's coverage is very different when it is under this share of the other's, and not by chance. */
const LEAST_COVERAGE_RATIO = 0.8;

export const SIDES = ['baseline', 'candidate'] as const;
export type Side = (typeof SIDES)[number];

export interface MetricSide {
  name: string;
  /** All the side's traces, with this metric or not. */
  traces: number;
  measured: number;
  unknown: number;
}

export interface Metric extends Record<Side, MetricSide> {
  kind: MetricKind;
  name: string;
  betterWhen?: Direction;
  classes: SizeClass[];
  scorers: ScorerSums[];
  /** What a cluster is called: "user" or "session". */
  unit: string;
}

export interface Change extends Metric {
  status: ComparisonStatus;
  explanation: string;
  statistics: UnpairedComparison;
  /** Absent when there is no verdict. */
  test?: UnpairedTest;
  adjustedPValue?: number;
  /** Reasons to doubt the verdict. */
  warnings: string[];
}

type Verdict = [ComparisonStatus, string];

export const SHOWN: Record<MetricKind, (value: number) => string> = {
  SCORE: figure,
  ERROR_RATE: (share) => fixed(share),
  LATENCY: (ms) => `${figure(ms)} ms`,
  COST: dollars,
};

const WHY_UNKNOWN: Partial<Record<MetricKind, string>> = {
  SCORE: 'the evaluator failed',
  ERROR_RATE: 'the root span never came',
  COST: 'a model call has no price',
};

const unknownOf = ({ kind }: Metric, { name, unknown }: MetricSide): string =>
  `${WHY_UNKNOWN[kind]} on ${counted(unknown, 'trace')} of ${name}`;

function whyUnavailable(metric: Metric): string | undefined {
  const { scorers, betterWhen } = metric;
  for (const side of SIDES.map((name) => metric[name])) {
    if (side.unknown > MOST_UNKNOWN * (side.measured + side.unknown))
      return `${unknownOf(metric, side)}, which leaves ${side.measured}`;
    if (side.measured === 0) return `no trace of ${side.name} has it`;
  }
  if (scorers.some(({ min, max }) => Math.max(-min, max) >= LARGEST_VALUE))
    return 'its values are too large to average';
  if (metric.kind === 'SCORE' && betterWhen === 'higher' && scorers.every(({ min, max }) => min === 0 && max === 0))
    return 'every trace scores 0 on both sides';
  return undefined;
}

function whyTooFew(metric: Metric, statistics: UnpairedComparison): string {
  const side =
    statistics.baseline.effectiveClusters < statistics.candidate.effectiveClusters ? 'baseline' : 'candidate';
  const { clusters, effectiveClusters, largestShare }: SideFigures = statistics[side];
  const {
    unit,
    [side]: { name },
  } = metric;
  if (clusters < MIN_UNITS) return tooFew(`${counted(clusters, unit)} of ${name}`);
  const worth = `${fixed(Math.floor(effectiveClusters * 10) / 10, 1)} equal ones`;
  return `one ${unit} has ${significantPercent(largestShare)} of the traces of ${name}, so its ${counted(clusters, unit)} are worth ${worth}; a verdict needs ${MIN_UNITS}. Weigh each ${unit} equally to get one`;
}

function notRuledOut({ kind, betterWhen }: Metric, { low, high }: Interval): string {
  const drop = betterWhen !== 'lower' && low < 0 ? [`a drop of ${SHOWN[kind](-low)}`] : [];
  const rise = betterWhen !== 'higher' && high > 0 ? [`a rise of ${SHOWN[kind](high)}`] : [];
  return [...drop, ...rise].join(' or ');
}

function verdictOf(metric: Metric, { baseline, delta }: UnpairedComparison, test: UnpairedTest): Verdict {
  const { kind, betterWhen, unit } = metric;
  const { interval, guardedInterval, degreesOfFreedom } = test;
  if (interval.low > 0 || interval.high < 0) {
    const relative = (kind === 'LATENCY' || kind === 'COST') && baseline.mean > 0;
    const size = relative ? significantPercent(Math.abs(delta) / baseline.mean) : SHOWN[kind](Math.abs(delta));
    const moved = `${delta > 0 ? 'rose' : 'fell'} by ${size}`;
    if (!betterWhen) return ['CHANGED', moved];
    return delta > 0 === (betterWhen === 'higher')
      ? ['IMPROVED', `improved: ${moved}`]
      : ['REGRESSION', `regression: ${moved}`];
  }
  // Values that never vary, on an unknown scale, say how rare another value is but not how far off it might be.
  const unseen = `another value for ${significantPercent(1 - 0.05 ** (1 / (degreesOfFreedom + 1)))} of ${unit}s`;
  return ['UNCHANGED', noClearChange(notRuledOut(metric, guardedInterval ?? interval) || unseen)];
}

function coverageWarning({ baseline, candidate }: Metric): string[] {
  const before = baseline.measured / baseline.traces;
  const after = candidate.measured / candidate.traces;
  const overall = (baseline.measured + candidate.measured) / (baseline.traces + candidate.traces);
  const noise = Math.sqrt(overall * (1 - overall) * (1 / baseline.traces + 1 / candidate.traces));
  if (Math.min(before, after) >= LEAST_COVERAGE_RATIO * Math.max(before, after) || Math.abs(before - after) < 2 * noise)
    return [];
  return [
    `it covers ${significantPercent(before)} of the traces of ${baseline.name} and ${significantPercent(after)} of those of ${candidate.name}, so the change holds only if both are fair samples`,
  ];
}

export function changeOf(metric: Metric): Change {
  const { kind, scorers, baseline, candidate } = metric;
  const bounded = kind === 'ERROR_RATE' || (kind === 'SCORE' && scorers.every(({ min, max }) => min >= 0 && max <= 1));
  const statistics = compareUnpaired(metric.classes, bounded);
  const says = ([status, explanation]: Verdict): Change => ({
    ...metric,
    status,
    explanation,
    statistics,
    warnings: [],
  });

  const unavailable = whyUnavailable(metric);
  if (unavailable) return says(['UNAVAILABLE', unavailable]);
  const difference = scorerDifference(scorers, { baseline: baseline.name, candidate: candidate.name });
  if (difference?.grave) return says(['CONFIG_MISMATCH', difference.text]);
  const { test } = statistics;
  if (!test) return says(['INSUFFICIENT_N', whyTooFew(metric, statistics)]);
  const warnings = [
    ...coverageWarning(metric),
    ...[baseline, candidate].flatMap((side) => (side.unknown > 0 ? `${unknownOf(metric, side)}, left out here` : [])),
    ...(difference ? [difference.text] : []),
  ];
  return { ...says(verdictOf(metric, statistics, test)), test, warnings };
}
