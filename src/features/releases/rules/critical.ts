import { counted, listed, quoted } from '../../../base/words.ts';
import type { EvaluationRun } from '../../../db/client.ts';
import type { Comparison } from '../../comparisons/compare.ts';
import { loadFlagged } from '../../experiments/facets.ts';
import { type ItemScore, loadItemScores } from '../../scoring/item-scores.ts';
import {
  atLeast,
  type Check,
  type ChecksAndNotes,
  ITEMS_SHOWN,
  isUsageMetric,
  maximumCheck,
  percent,
  unavailable,
} from '../checks.ts';
import { baselineScores, type Evidence, whyRunUnusable } from '../evidence.ts';
import { minOverlapOf, type Policy } from '../policy.ts';
import { byPosition } from './groups/grouping.ts';

interface CriticalItems {
  /** The candidate's critical items, by position. */
  flagged: Set<number>;
  /** The baseline's critical items that are still in the dataset, but not in the candidate. */
  leftOut: number[];
  /** The flagged items that no metric so far applies to. */
  unevaluated: Set<number>;
  scoresOf(run: EvaluationRun): Promise<ItemScore[]>;
}

/** Takes the items that the metric applies to out of `unevaluated`. */
async function metricCheck(
  evidence: Evidence,
  metric: string,
  { flagged, leftOut, unevaluated, scoresOf }: CriticalItems,
  limit: number,
): Promise<Check | undefined> {
  const { candidate, runs, comparison } = evidence;
  const name = `critical.${metric}.failures`;
  const run = runs.find((known) => known.name === metric);
  const unusable = whyRunUnusable(evidence, metric);
  if (unusable || !run) {
    // It may apply to any of them, and its own check already blocks the gate.
    unevaluated.clear();
    return unavailable(name, limit, unusable ?? '');
  }
  const before = byPosition((await baselineScores(evidence, metric)).filter(({ scored, missing }) => scored > missing));
  // A skip shows that the metric does not apply, unless the baseline has a score for the same item.
  const owedTrials = ({ position, skipped }: ItemScore): number => {
    const evaluated = comparison?.overlap.shared.has(position) ? before.get(position) : undefined;
    if (!evaluated) return candidate.trials - skipped;
    return evaluated.skipped === 0 ? candidate.trials : Math.max(1, candidate.trials - skipped);
  };
  const items = (await scoresOf(run)).filter((item) => flagged.has(item.position) && owedTrials(item) > 0);
  if (items.length === 0) return undefined;
  for (const { position } of items) unevaluated.delete(position);

  const failing = items.filter(({ passed, scored }) => passed < scored);
  const unscored = items.filter((item) => item.passed === item.scored && item.scored < owedTrials(item));
  const unknown = unscored.length + leftOut.length;
  const positions = [...failing, ...unscored].slice(0, ITEMS_SHOWN).map(({ position }) => position);
  // However low min_coverage or min_overlap is set, a critical item without a verdict may be the one that fails.
  if (failing.length <= limit && failing.length + unknown > limit) {
    const cause =
      leftOut.length > 0
        ? ` The candidate leaves out ${leftOut.length} that the baseline covers. Run it on those too.`
        : '';
    return {
      ...unavailable(name, limit, `${metric} has no verdict for ${counted(unknown, 'critical item')}.${cause}`),
      positions,
    };
  }
  const says = (count: string): string => `${count} of ${counted(items.length, 'critical item')} failed ${metric}`;
  return { ...maximumCheck(name, failing.length, limit, says), positions };
}

/** Every metric of quality that the candidate was to be scored on, even if its run broke down. */
async function defaultMetrics({ db, candidate, runs, comparison }: Evidence): Promise<string[]> {
  const scoredBaseline = (metric: string): boolean =>
    Boolean(comparison?.metrics.find(({ name }) => name === metric)?.baselineRun?.scored);
  const unfinished = await db.evaluationRun.findMany({
    where: { experimentId: candidate.id, status: { notIn: ['COMPLETED', 'CANCELLED'] } },
    orderBy: { id: 'asc' },
  });
  const isOwed = ({ name, skipReason, pairwise }: EvaluationRun): boolean =>
    pairwise
      ? comparison !== undefined && comparison.baseline.id !== candidate.id
      : !skipReason || scoredBaseline(name);
  const expected = [...runs.filter(isOwed), ...unfinished];
  return [...new Set(expected.filter((run) => !isUsageMetric(run)).map(({ name }) => name))];
}

function droppedMetricNotes({ metrics }: Comparison, checked: string[]): ChecksAndNotes {
  const dropped = metrics
    .filter(({ name, baselineRun }) => baselineRun?.scored && !isUsageMetric(baselineRun) && !checked.includes(name))
    .map(({ name }) => name);
  if (dropped.length === 0) return [];
  return [{ note: `Critical items are not checked on ${listed(dropped)}, which only the baseline was scored on.` }];
}

/** A team may retire a critical item, but retiring many at once would empty the rule. */
function retiredFindings(policy: Policy, name: string, retired: number, before: number): ChecksAndNotes {
  if (retired === 0) return [];
  const found = `Of the baseline's ${counted(before, 'critical item')}, ${retired} ${retired === 1 ? 'is' : 'are'} archived or no longer critical.`;
  const min = minOverlapOf(policy);
  if (atLeast(1 - retired / before, min)) return [{ note: found }];
  const reason = `${found} min_overlap asks to keep ${percent(min)}. If that is meant, lower min_overlap for this change.`;
  return [unavailable(name, min, reason)];
}

/** A critical item must pass in every trial that the evaluator applies to, whatever the mean. */
export async function criticalFindings(
  evidence: Evidence,
  scoresOf = (run: EvaluationRun) => loadItemScores(evidence.db, run),
): Promise<ChecksAndNotes> {
  const { db, policy, candidate, comparison } = evidence;
  if (!policy.critical) return [];
  const { by, metrics: named, max_failures: limit } = policy.critical;
  const itemsCheck = `critical.${by}.items`;
  const flagged = await loadFlagged(db, candidate, by);
  if (flagged.size === 0)
    return [unavailable(itemsCheck, null, `No item has ${quoted(by)} as a tag, or as a metadata field that is true.`)];

  const flaggedBefore = comparison ? [...(await loadFlagged(db, comparison.baseline, by))] : [];
  const gone = flaggedBefore.filter((position) => !flagged.has(position));
  const leftOut = gone.filter((position) => comparison?.overlap.leftOut.has(position));
  const findings = retiredFindings(
    policy,
    `critical.${by}.overlap`,
    gone.length - leftOut.length,
    flaggedBefore.length,
  );

  const unevaluated = new Set(flagged);
  const metrics = named ?? (await defaultMetrics(evidence));
  for (const metric of metrics) {
    const check = await metricCheck(evidence, metric, { flagged, leftOut, unevaluated, scoresOf }, limit);
    if (check) findings.push(check);
    else if (named)
      findings.push(unavailable(`critical.${metric}.failures`, limit, `${metric} skipped every critical item.`));
  }
  if (comparison && !named) findings.push(...droppedMetricNotes(comparison, metrics));
  if (unevaluated.size === 0) return findings;
  const reason = `No metric has scored ${unevaluated.size} of the ${counted(flagged.size, 'critical item')}. Give each what an evaluator needs, such as an expected output.`;
  const positions = [...unevaluated].sort((a, b) => a - b).slice(0, ITEMS_SHOWN);
  return [...findings, { ...unavailable(itemsCheck, null, reason), positions }];
}
