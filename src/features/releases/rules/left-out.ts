// Whether the items that a candidate leaves out could have failed it.
import { rows, sql } from '../../../db/sql.ts';
import { loadBaselineScores, type MetricComparison } from '../../comparisons/compare.ts';
import { comparePairs } from '../../comparisons/pairs.ts';
import { amongItems } from '../../comparisons/shared-items.ts';
import { type ItemScore, loadItemScores } from '../../scoring/item-scores.ts';
import { scoredOnly, weightedMean } from '../../scoring/summary.ts';
import { atLeast, type ChecksAndNotes } from '../checks.ts';
import { baselineScores, type Compared } from '../evidence.ts';
import { boundsOf } from '../metric-rules.ts';
import { checkNameOf } from './measures.ts';
import { trustedRun } from './minimum.ts';
import { regressionFindings, whyExempt } from './regression.ts';

async function minimumsAtRisk(evidence: Compared): Promise<string[]> {
  const { db, policy, comparison } = evidence;
  const { baseline, overlap } = comparison;
  const leftOut = await rows<Pick<ItemScore, 'position' | 'weight'>>(
    db,
    sql`select position, weight from experiment_item
        where experiment_id = ${baseline.id} and ${amongItems([...overlap.leftOut])}`,
  );
  const atRisk: string[] = [];
  for (const { metric, min } of policy.minimums) {
    const run = trustedRun(evidence, metric);
    if (typeof run === 'string' || run.mean === null || !atLeast(run.mean, min)) continue;
    const before = await baselineScores(evidence, metric);
    const inapplicable = new Set(
      before.filter(({ skipped }) => skipped === baseline.trials).map(({ position }) => position),
    );
    const zeros = leftOut.filter(({ position }) => !inapplicable.has(position)).map((item) => ({ ...item, score: 0 }));
    const atWorst = weightedMean([...scoredOnly(await loadItemScores(db, run)), ...zeros], ({ score }) => score);
    if (atWorst !== null && !atLeast(atWorst, min)) atRisk.push(`${metric}.min`);
  }
  return atRisk;
}

async function withLeftOutAtZero(
  { db, policy, comparison }: Compared,
  metric: MetricComparison,
): Promise<MetricComparison> {
  const { scoredPairs, allZero } = metric;
  if (!scoredPairs || whyExempt(metric, policy)) return metric;
  const zeros = scoredOnly(await loadBaselineScores(db, metric))
    .filter(({ position }) => comparison.overlap.leftOut.has(position))
    .map((baseline) => ({ baseline, candidate: { ...baseline, score: 0, passed: 0 } }));
  if (allZero && zeros.every(({ baseline }) => baseline.score === 0)) return metric;
  const pairs = [...scoredPairs, ...zeros].sort((a, b) => a.baseline.position - b.baseline.position);
  return { ...metric, allZero: false, scoredPairs: pairs, ...(await comparePairs(comparison.method, pairs)) };
}

const blocking = (findings: ChecksAndNotes): string[] =>
  findings.flatMap((finding) => ('status' in finding && finding.status !== 'PASSED' ? [finding.name] : []));

async function regressionsAtRisk(evidence: Compared): Promise<string[]> {
  if (!evidence.policy.regression) return [];
  const metrics: MetricComparison[] = [];
  for (const metric of evidence.comparison.metrics) metrics.push(await withLeftOutAtZero(evidence, metric));
  const already = blocking(regressionFindings(evidence));
  const atWorst = blocking(regressionFindings({ ...evidence, comparison: { ...evidence.comparison, metrics } }));
  return atWorst.filter((name) => !already.includes(name));
}

/**
 * The checks of scores that pass, but would not if every item that the candidate leaves out had scored 0. A measure has
 * no worst value, so every bound on one is at risk.
 */
export async function checksAtRisk(evidence: Compared): Promise<string[]> {
  if (evidence.comparison.overlap.leftOut.size === 0) return [];
  const measures = evidence.policy.measures.flatMap((rule) => boundsOf(rule).map((bound) => checkNameOf(rule, bound)));
  return [...(await minimumsAtRisk(evidence)), ...measures, ...(await regressionsAtRisk(evidence))];
}
