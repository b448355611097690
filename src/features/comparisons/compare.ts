import { badInput, found } from '../../base/errors.ts';
import { counted, listed } from '../../base/words.ts';
import type { Db, Experiment } from '../../db/client.ts';
import type { Services } from '../../graphql/context.ts';
import { aliasTarget } from '../experiments/aliases.ts';
import { checkSameDataset } from '../experiments/experiments.ts';
import { clusterNumbers, type Facet } from '../experiments/facets.ts';
import { loadItemScores } from '../scoring/item-scores.ts';
import { type MatchedRuns, matchRuns, whyUnusable } from './comparability.ts';
import { type BaselineFigures, matchFigures } from './figures.ts';
import {
  adjustPValues,
  type ComparisonStatus,
  comparePairs,
  countNewlySkipped,
  type Finding,
  type Method,
  type Pair,
  pairUp,
} from './pairs.ts';
import { type ItemOverlap, loadOverlap, type Sides } from './shared-items.ts';

export interface MetricComparison extends Finding, MatchedRuns {
  sides: Sides;
  /** Absent when the runs cannot be compared. */
  scoredPairs?: Pair[];
  /** The candidate's skipped results on items that the same kind of evaluator scored in the baseline. */
  newlySkipped?: number;
  /** Every pair scores 0 on both sides, as when the expected outputs are wrong. */
  allZero?: boolean;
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

export interface NamedBaseline {
  baselineId?: number;
  baselineAlias?: string | null;
}

/** The named baseline, or else the experiment's own. Undefined if there is none, or the alias is not set. */
export async function findBaseline(
  db: Db,
  candidate: Experiment,
  named: NamedBaseline,
): Promise<Experiment | undefined> {
  const { baselineId, baselineAlias } = named;
  if (baselineAlias != null && baselineId !== undefined) throw badInput('Give baselineId or baselineAlias, not both.');
  if (baselineAlias != null) return aliasTarget(db, candidate.projectId, baselineAlias);
  const wanted = baselineId ?? candidate.baselineId;
  return wanted === null
    ? undefined
    : found(await db.experiment.findUnique({ where: { id: wanted } }), 'baseline experiment');
}

async function compareMetric(
  db: Db,
  method: Method,
  metric: Omit<MetricComparison, keyof Finding>,
  overlap: ItemOverlap,
): Promise<MetricComparison> {
  const { name, sides, baselineRun, candidateRun, mismatch } = metric;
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
  return { ...known, scoredPairs, ...finding, ...(allZero && ALL_ZERO) };
}

/** With `clusters`, items that share a value in that facet are resampled together. */
export async function compareExperiments(services: Services, sides: Sides, clusters?: Facet): Promise<Comparison> {
  const { db, stats } = services;
  checkSameDataset(sides.baseline, sides.candidate.datasetId);
  const method = { stats, clusterOf: clusters && clusterNumbers(clusters) };
  const [overlap, matched] = await Promise.all([loadOverlap(db, sides), matchRuns(db, services, sides)]);
  const metrics: MetricComparison[] = [];
  // One at a time: each holds two whole runs in memory, and its resampling already uses every core.
  for (const runs of matched) metrics.push(await compareMetric(db, method, { ...runs, sides }, overlap));
  adjustPValues(metrics);
  return { ...sides, overlap, method, metrics, figures: await matchFigures(db, services, sides, matched) };
}

export function headlineOf({ candidate, baseline, metrics }: Comparison): string {
  const having = (...statuses: ComparisonStatus[]): string[] =>
    metrics.filter(({ status }) => statuses.includes(status)).map(({ name }) => name);
  const worse = having('REGRESSION');
  const better = having('IMPROVED');
  const undecided = having('INSUFFICIENT_N', 'CONFIG_MISMATCH', 'UNAVAILABLE');
  const rest = undecided.length > 0 ? `; ${counted(undecided.length, 'metric')} could not be compared` : '';
  if (worse.length > 0) {
    const but = better.length > 0 ? `, but better on ${listed(better)}` : '';
    return `${candidate.name} is worse than ${baseline.name} on ${listed(worse)}${but}${rest}.`;
  }
  if (better.length > 0) return `${candidate.name} is better than ${baseline.name} on ${listed(better)}${rest}.`;
  if (having('UNCHANGED').length > 0) return `${candidate.name} shows no clear change from ${baseline.name}${rest}.`;
  return `${candidate.name} cannot be compared with ${baseline.name} on any metric.`;
}
