import { quoted } from '../../../base/words.ts';
import { loadGroupFacet, suggestField } from '../../experiments/facets.ts';
import { type Check, type ChecksAndNotes, unavailable } from '../checks.ts';
import type { Evidence } from '../evidence.ts';
import { type GroupChecks, type Grouping, loadGrouping } from './groups/grouping.ts';
import { groupMinimums, minimumsOf } from './groups/minimums.ts';
import { groupRegressions } from './groups/regressions.ts';
import { someOf } from './groups/words.ts';

const RANKS: Record<Check['status'], number> = { FAILED: 0, UNAVAILABLE: 1, PASSED: 2 };

/** Reports show only the first few checks of groups, so those must be the worst. */
function worstFirst(found: GroupChecks[]): Check[] {
  const margin = ({ actual, threshold }: Check): number => (actual ?? 0) - (threshold ?? 0);
  return found
    .flatMap(({ checks }) => checks)
    .sort((a, b) => RANKS[a.status] - RANKS[b.status] || margin(a) - margin(b));
}

/** Without a baseline, nothing says which items the candidate ought to cover, so this is only a note. */
function partialGroupsNote({ expected }: Grouping): ChecksAndNotes {
  const partial = [...expected].flatMap(([group, { leftOut }]) => (leftOut.length > 0 ? [group] : []));
  return partial.length > 0 ? [{ note: `The candidate leaves out items of these groups: ${someOf(partial)}.` }] : [];
}

/** Repeats the minimums and the regression rule within each group, so that a good mean cannot hide a broken slice. */
export async function groupFindings(evidence: Evidence): Promise<ChecksAndNotes> {
  const { db, policy, candidate, comparison } = evidence;
  const rule = policy.groups;
  if (!rule) return [];
  const nothing = (reason: string): ChecksAndNotes => [unavailable(`groups.${rule.by}.items`, null, reason)];
  const facet = await loadGroupFacet(db, candidate, rule.by);
  if (facet.size === 0) {
    const what = rule.by === 'tags' ? 'a tag' : `the metadata field ${quoted(rule.by)}`;
    return nothing(`No item has ${what}.${await suggestField(db, candidate, rule.by)}`);
  }
  if (!comparison && minimumsOf(policy, rule).length === 0 && (policy.regression || rule.max_delta !== undefined))
    return [];

  const grouping = await loadGrouping(evidence, rule, facet);
  const minimums = await groupMinimums(evidence, grouping);
  const regressions = await groupRegressions(evidence, grouping);
  const checks = [...worstFirst(minimums), ...worstFirst(regressions)];
  if (checks.length === 0)
    return nothing(`No group by ${quoted(rule.by)} has enough scored items to check; min_items is ${rule.min_items}.`);
  const small = [...new Set([...minimums, ...regressions].flatMap(({ tooSmall }) => tooSmall))];
  return [
    ...checks,
    ...regressions.flatMap(({ notes }) => notes.map((note) => ({ note }))),
    ...(small.length > 0 ? [{ note: `Groups with too few scored items for some checks: ${someOf(small)}.` }] : []),
    ...(comparison ? [] : partialGroupsNote(grouping)),
  ];
}
