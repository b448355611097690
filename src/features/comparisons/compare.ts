import { badInput } from '../../base/errors.ts';
import { quoted } from '../../base/words.ts';
import type { Db, Experiment } from '../../db/client.ts';
import type { Services } from '../../graphql/context.ts';
import { checkSameDataset } from '../experiments/experiments.ts';
import { clusterNumbers, type Facet, loadFacet } from '../experiments/facets.ts';
import { type ItemScore, loadItemScores } from '../scoring/item-scores.ts';
import type { Direction } from '../scoring/measures.ts';
import { loadStopOf } from '../scoring/stopped-runs.ts';
import { type MatchedRuns, matchRuns, whyUnusable } from './comparability.ts';
import { type BaselineFigures, matchFigures } from './figures.ts';
import { unscoredPositions } from './gaps.ts';
import {
  adjustPValues,
  comparePairs,
  countNewlySkipped,
  type Finding,
  type Method,
  type Pair,
  pairUp,
} from './pairs.ts';
import { comparePairwise, type PairwiseComparison } from './pairwise.ts';
import { type ItemOverlap, loadOverlap, type Sides } from './shared-items.ts';

export interface MetricComparison extends Finding, MatchedRuns, Partial<PairwiseComparison> {
  sides: Sides;
  /** Absent when the runs cannot be compared. */
  scoredPairs?: Pair[];
  /** The candidate's skipped results on items that the same kind of evaluator scored in the baseline. */
  newlySkipped?: number;
  /** The positions of the items that have no pair because this side alone lacks a score. */
  unscored?: Record<keyof Sides, number[]>;
  /** Every pair scores 0 on both sides, as when the expected outputs are wrong. */
  allZero?: boolean;
  /** Which way its measures are better, where a policy says. */
  statedDirections?: Map<string, Direction>;
}

export interface Comparison extends Sides {
  overlap: ItemOverlap;
  method: Method;
  metrics: MetricComparison[];
  figures: BaselineFigures;
}

const ALL_ZERO = {
  allZero: true,
  status: 'UNAVAILABLE',
  explanation: 'no evidence: every item scores 0 on both sides; check the expected outputs and the evaluator',
} as const;

/** The baseline's scores on a metric, item by item. Empty if it has none. */
export async function loadBaselineScores(db: Db, metric: MetricComparison): Promise<ItemScore[]> {
  return metric.baselineTies ?? (metric.baselineRun ? loadItemScores(db, metric.baselineRun) : []);
}

async function compareMetric(
  db: Db,
  method: Method,
  metric: Omit<MetricComparison, keyof Finding>,
  overlap: ItemOverlap,
): Promise<MetricComparison> {
  const { name, sides, baselineRun, candidateRun, mismatch } = metric;
  if (metric.pairwise && candidateRun) {
    if (mismatch) return { ...metric, status: 'CONFIG_MISMATCH', explanation: mismatch, pairs: 0 };
    return { ...metric, ...(await comparePairwise(db, method, { sides, candidateRun }, overlap)) };
  }
  const unusable = whyUnusable(sides.candidate, name, candidateRun) ?? whyUnusable(sides.baseline, name, baselineRun);
  if (!baselineRun || !candidateRun) return { ...metric, status: 'UNAVAILABLE', explanation: unusable ?? '', pairs: 0 };

  const [before, after] = await Promise.all([loadItemScores(db, baselineRun), loadItemScores(db, candidateRun)]);
  // A minimum needs this count even when the scores themselves cannot be compared.
  const newlySkipped = baselineRun.kind === candidateRun.kind ? countNewlySkipped(before, after, overlap.shared) : 0;
  const known = { ...metric, newlySkipped };
  if (unusable) return { ...known, status: 'UNAVAILABLE', explanation: unusable, pairs: 0 };
  if (mismatch) return { ...known, status: 'CONFIG_MISMATCH', explanation: mismatch, pairs: 0 };

  const scoredPairs = pairUp(before, after, overlap.shared);
  const finding = await comparePairs(method, scoredPairs);
  const { units, baselineMean, candidateMean } = finding.statistics ?? {};
  const allZero = Boolean(units) && baselineMean === 0 && candidateMean === 0;
  const unscored = {
    baseline: unscoredPositions(before, after, overlap.shared),
    candidate: unscoredPositions(after, before, overlap.shared),
  };
  return { ...known, scoredPairs, unscored, ...finding, ...(allZero && ALL_ZERO) };
}

async function stoppingOf(db: Db, matched: MatchedRuns[]): Promise<Method['stopped']> {
  const runs = matched.flatMap(({ candidateRun, baselineRun }) => [candidateRun, baselineRun]);
  const [first, ...others] = runs.filter((run) => run?.earlyStopId != null);
  if (!first) return undefined;
  return others.every((run) => run?.earlyStopId === first.earlyStopId) ? { order: await loadStopOf(db, first) } : {};
}

export async function loadClusters(db: Db, candidate: Experiment, by?: string | null): Promise<Facet | undefined> {
  if (by == null) return undefined;
  const clusters = await loadFacet(db, candidate, by);
  if (clusters.size === 0) throw badInput(`clusterBy: no item has the metadata field ${quoted(by)}.`);
  return clusters;
}

/** With `clusters`, items that share a value in that facet are resampled together. */
export async function compareExperiments(services: Services, sides: Sides, clusters?: Facet): Promise<Comparison> {
  const { db, stats } = services;
  checkSameDataset(sides.baseline, sides.candidate.datasetId);
  const [overlap, matched] = await Promise.all([loadOverlap(db, sides), matchRuns(db, services, sides)]);
  const method = { stats, clusterOf: clusters && clusterNumbers(clusters), stopped: await stoppingOf(db, matched) };
  const metrics: MetricComparison[] = [];
  // One at a time: each holds two whole runs in memory, and its resampling already uses every core.
  for (const runs of matched) metrics.push(await compareMetric(db, method, { ...runs, sides }, overlap));
  adjustPValues(metrics);
  return { ...sides, overlap, method, metrics, figures: await matchFigures(db, services, sides, matched) };
}
