// Compares what evaluators report beside their scores, and the pass rates over trials, in pairs.
import type { Db, EvaluationRun } from '../../db/client.ts';
import {
  type Direction,
  directionOf,
  loadMeasure,
  type Measure,
  type MeasureName,
  measureNamesOf,
} from '../scoring/measures.ts';
import type { Comparison, MetricComparison } from './compare.ts';
import { compareValues, type Finding } from './pairs.ts';

export interface MeasureId extends MeasureName {
  metric: string;
}

export interface MeasureComparison extends MeasureId, Finding {
  betterWhen?: Direction;
  baseline: Measure;
}

type Comparable = MetricComparison & { baselineRun: EvaluationRun; candidateRun: EvaluationRun };

/** Measures of runs that were scored differently mean different things, as their scores do. */
export const isComparable = (metric: MetricComparison): metric is Comparable =>
  Boolean(metric.scoredPairs && metric.baselineRun && metric.candidateRun);

function betterWhenOf(metric: Comparable, { name, passRate }: MeasureName): Direction | undefined {
  if (passRate) return 'higher';
  return (
    metric.statedDirections?.get(name) ??
    directionOf(metric.candidateRun, name) ??
    directionOf(metric.baselineRun, name)
  );
}

function withoutDirection(finding: Finding): Finding {
  const { status, statistics } = finding;
  if (!statistics) return finding;
  const neutral = { ...finding, statistics: { ...statistics, improved: 0, worsened: 0 } };
  if (status !== 'IMPROVED' && status !== 'REGRESSION') return neutral;
  const moved = `${status === 'IMPROVED' ? 'rose' : 'fell'}: ${statistics.improved} higher, ${statistics.worsened} lower`;
  return { ...neutral, status: 'CHANGED', explanation: moved };
}

async function measureAnew(
  db: Db,
  { method, overlap }: Comparison,
  metric: Comparable,
  measure: MeasureName,
): Promise<MeasureComparison> {
  const baseline = await loadMeasure(db, metric.baselineRun, measure);
  const candidate = await loadMeasure(db, metric.candidateRun, measure);
  const before = new Map(baseline.items.map(({ position, value }) => [position, value]));
  const pairs = candidate.items.flatMap(({ position, weight, value }) => {
    const was = before.get(position);
    return was !== undefined && overlap.shared.has(position)
      ? [{ position, weight, baseline: was, candidate: value }]
      : [];
  });
  const { name, passRate } = measure;
  const betterWhen = betterWhenOf(metric, measure);
  const finding = await compareValues(method, pairs, passRate ? 'score' : betterWhen === 'lower' ? 'amount' : 'gain');
  const said = betterWhen ? finding : withoutDirection(finding);
  return { ...said, metric: metric.name, name, passRate, betterWhen, baseline };
}

/** A gate and its report ask for the same measures, which are resampled once. */
const known = new WeakMap<MetricComparison, Map<string, Promise<MeasureComparison>>>();

export function compareMeasure(
  db: Db,
  comparison: Comparison,
  metric: Comparable,
  measure: MeasureName,
): Promise<MeasureComparison> {
  const ofMetric = known.get(metric) ?? new Map<string, Promise<MeasureComparison>>();
  const key = `${Boolean(measure.passRate)} ${measure.name}`;
  const compared = ofMetric.get(key) ?? measureAnew(db, comparison, metric, measure);
  known.set(metric, ofMetric.set(key, compared));
  return compared;
}

/** pass^k over as many trials as both sides have, if that is several, and the numbers that both runs report. */
export function sharedMeasures({ baseline, candidate }: Comparison, metric: Comparable): MeasureName[] {
  const k = Math.min(baseline.trials, candidate.trials);
  const passRates = k > 1 ? [{ name: `pass^${k}`, passRate: { k, all: true } }] : [];
  const before = measureNamesOf(metric.baselineRun);
  const reported = measureNamesOf(metric.candidateRun).filter((name) => before.includes(name));
  return [...passRates, ...reported.sort().map((name) => ({ name }))];
}

export async function compareMeasures(db: Db, comparison: Comparison): Promise<MeasureComparison[]> {
  const compared: MeasureComparison[] = [];
  for (const metric of comparison.metrics.filter(isComparable)) {
    for (const measure of sharedMeasures(comparison, metric))
      compared.push(await compareMeasure(db, comparison, metric, measure));
  }
  return compared;
}
