// Whether the candidate covers enough of the baseline's items for the other rules to mean anything.
import { counted, listed, quoted } from '../../../base/words.ts';
import type { Comparison } from '../../comparisons/compare.ts';
import { atLeast, type Check, type ChecksAndNotes, percent } from '../checks.ts';
import type { Evidence } from '../evidence.ts';
import { boundsOf, needsBaseline } from '../metric-rules.ts';
import { minOverlapOf, type Policy, statedMinOverlap } from '../policy.ts';
import { MIN_OVERLAP } from '../policy-schema.ts';
import { checksAtRisk } from './left-out.ts';
import { comparesItemFigures } from './logged.ts';

export const OVERLAP = 'regression.overlap';

function overlapCheck(actual: number, policy: Policy, found: string, remedy: string): Check {
  const threshold = minOverlapOf(policy);
  const check = { name: OVERLAP, actual, threshold };
  if (atLeast(actual, threshold)) return { ...check, status: 'PASSED', reason: found };
  const reason = `Only ${found} min_overlap asks for ${percent(threshold)}. ${remedy}, or lower min_overlap.`;
  return { ...check, status: 'UNAVAILABLE', reason };
}

/** Edited items are not paired, so editing the ones that broke would hide a regression. */
function pairedOverlap({ baseline, overlap }: Comparison, policy: Policy): ChecksAndNotes {
  const { shared, changed, baselineOnly } = overlap;
  if (changed + baselineOnly === 0) return [];
  const actual = shared.size / baseline.itemCount;
  const causes = [
    changed > 0 ? `${changed} changed` : '',
    baselineOnly > 0 ? `the candidate does not cover ${baselineOnly}` : '',
  ].filter(Boolean);
  const found = `${percent(actual)} of the ${counted(baseline.itemCount, 'item')} of ${quoted(baseline.name)} are compared: ${listed(causes)}.`;
  const remedy = "Run the baseline's application on the current items and compare with that";
  return [overlapCheck(actual, policy, found, remedy)];
}

/** A rule on the candidate alone checks edited items too, and ignores archived ones. */
function coveredOverlap({ baseline, overlap }: Comparison, policy: Policy): ChecksAndNotes {
  const { leftOut, baselineOnly } = overlap;
  const archived = baselineOnly - leftOut.size;
  const notes =
    archived > 0
      ? [{ note: `Archived since ${quoted(baseline.name)}, and not checked: ${counted(archived, 'item')}.` }]
      : [];
  if (leftOut.size === 0) return notes;
  const current = baseline.itemCount - archived;
  const actual = 1 - leftOut.size / current;
  const found = `${percent(actual)} of the ${counted(current, 'item')} of ${quoted(baseline.name)} are checked: the candidate does not cover ${leftOut.size}.`;
  return [overlapCheck(actual, policy, found, 'Run the candidate on those too'), ...notes];
}

/** Whether some rule sets the candidate's items against the baseline's. */
export function comparesItems(evidence: Evidence): boolean {
  const { policy, comparison } = evidence;
  const bounds = [policy.groups?.max_delta, policy.latency?.max_increase_pct, policy.cost?.max_increase_pct];
  return (
    Boolean(policy.regression) ||
    bounds.some((bound) => bound !== undefined) ||
    policy.measures.flatMap(boundsOf).some(needsBaseline) ||
    comparesItemFigures(evidence) ||
    // A pairwise metric skips the items that were edited, whichever rule reads it.
    Boolean(comparison?.metrics.some(({ pairwise }) => pairwise))
  );
}

export async function overlapFindings(evidence: Evidence): Promise<ChecksAndNotes> {
  const { policy, comparison } = evidence;
  if (!comparison) return [];
  const findings = comparesItems(evidence) ? pairedOverlap(comparison, policy) : coveredOverlap(comparison, policy);
  const [check, ...notes] = findings;
  if (!check || !('status' in check) || check.status !== 'PASSED' || statedMinOverlap(policy) !== undefined)
    return findings;

  // The items that are left out may be the ones that fail, and only the policy can choose to take that risk.
  const atRisk = await checksAtRisk({ ...evidence, comparison });
  if (atRisk.length === 0) return findings;
  const reason = `${check.reason} ${listed(atRisk)} could fail on what it leaves out. Run the candidate on every item, or allow this with "min_overlap: ${MIN_OVERLAP}".`;
  return [{ ...check, status: 'UNAVAILABLE', reason }, ...notes];
}
