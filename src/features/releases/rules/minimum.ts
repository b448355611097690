import { counted, quoted } from '../../../base/words.ts';
import type { Db, EvaluationRun } from '../../../db/client.ts';
import type { MetricComparison } from '../../comparisons/compare.ts';
import { loadItemScores } from '../../scoring/item-scores.ts';
import { skippedEverything } from '../../scoring/runs.ts';
import { atLeast, type Check, formatScoreNear, ITEMS_SHOWN, percent, unavailable, whyUncovered } from '../checks.ts';
import { type Evidence, whyRunUnusable } from '../evidence.ts';
import { minOverlapOf, type Policy } from '../policy.ts';

/** Editing or archiving the failing items so that a metric skips them would raise its mean. */
export function whyFewerScored(
  { name, sides, baselineRun, candidateRun, newlySkipped = 0 }: MetricComparison,
  policy: Policy,
): string | undefined {
  if (!baselineRun || baselineRun.kind !== candidateRun?.kind) return undefined;
  const before = (baselineRun.scored - baselineRun.missing) / sides.baseline.trials;
  // Errors, and skips on unchanged items, count against min_coverage instead.
  const after = (candidateRun.total - candidateRun.skipped + newlySkipped) / sides.candidate.trials;
  const min = minOverlapOf(policy);
  if (atLeast(after, before * min)) return undefined;
  return `${name} applies to ${counted(Math.round(after), 'item')} of ${quoted(sides.candidate.name)}, but scored ${Math.round(before)} of ${quoted(sides.baseline.name)}; min_overlap asks for ${percent(min)} as many. If that is meant, lower min_overlap for this change.`;
}

/** The candidate's run of a metric, or why there is none to trust. */
export function trustedRun(evidence: Evidence, metric: string): EvaluationRun | string {
  const { policy, candidate, runs, comparison } = evidence;
  const run = runs.find(({ name }) => name === metric);
  const compared = comparison?.metrics.find(({ name }) => name === metric);
  const unknown =
    whyRunUnusable(evidence, metric) ??
    (run && whyUncovered(candidate, run, policy.min_coverage, compared?.newlySkipped));
  if (unknown) return unknown;
  if (!run || run.mean === null || skippedEverything(run)) return `${metric} has no score for any item.`;
  return (compared && whyFewerScored(compared, policy)) ?? run;
}

const subjectOf = ({ name, scored, total }: EvaluationRun): string =>
  scored < total ? `${name} over the ${scored} of ${total} outputs that it scored` : name;

export function minimumCheck(name: string, subject: string, mean: number, min: number): Check {
  const passed = atLeast(mean, min);
  const reason = `The mean of ${subject} is ${formatScoreNear(mean, min)}, ${passed ? 'which meets' : 'below'} the minimum of ${min}.`;
  return { name, status: passed ? 'PASSED' : 'FAILED', actual: mean, threshold: min, reason };
}

/** The items that pull a mean below its minimum, lowest first, so that a failed gate says where to look. */
async function lowestItems(db: Db, run: EvaluationRun, min: number): Promise<number[]> {
  return (await loadItemScores(db, run))
    .flatMap(({ position, score }) => (score === null || atLeast(score, min) ? [] : { position, score }))
    .sort((a, b) => a.score - b.score)
    .slice(0, ITEMS_SHOWN)
    .map(({ position }) => position);
}

export function minimumFindings(evidence: Evidence): Promise<Check[]> {
  return Promise.all(
    evidence.policy.minimums.map(async ({ metric, min }) => {
      const run = trustedRun(evidence, metric);
      if (typeof run === 'string') return unavailable(`${metric}.min`, min, run);
      const check = minimumCheck(`${metric}.min`, subjectOf(run), run.mean ?? 0, min);
      return check.status === 'PASSED' ? check : { ...check, positions: await lowestItems(evidence.db, run, min) };
    }),
  );
}
