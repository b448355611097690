// Which items each group has in the candidate, and which it should have had.
import { counted, listed } from '../../../../base/words.ts';
import {
  type Facet,
  type FacetItem,
  groupItems,
  loadCoveredValues,
  loadVersionValues,
} from '../../../experiments/facets.ts';
import type { ItemScore } from '../../../scoring/item-scores.ts';
import { atLeast, type Check, ITEMS_SHOWN, unavailable } from '../../checks.ts';
import type { Evidence } from '../../evidence.ts';
import { type Policy, statedMinOverlap } from '../../policy.ts';

export type GroupRule = NonNullable<Policy['groups']>;

/** A group as the baseline has it or, without one, the candidate's version of the dataset. */
export interface ExpectedGroup {
  size: number;
  leftOut: FacetItem[];
  edited: FacetItem[];
}

export interface Grouping {
  rule: GroupRule;
  facet: Facet;
  expected: Map<string, ExpectedGroup>;
  /** The share of a group that must remain, if the policy itself allows less than all of it. */
  allowedOverlap: number | undefined;
}

/** What was found in the groups, and the groups that had too few items for a check. */
export interface GroupChecks {
  checks: Check[];
  tooSmall: string[];
  notes: string[];
}

export const covers = (rule: GroupRule, metric: string): boolean => rule.metrics?.includes(metric) ?? true;

export const byPosition = (items: ItemScore[]): Map<number, ItemScore> =>
  new Map(items.map((item) => [item.position, item]));

export async function loadGrouping(
  { db, policy, candidate, comparison }: Evidence,
  rule: GroupRule,
  facet: Facet,
): Promise<Grouping> {
  const covered = new Set((await loadCoveredValues(db, candidate, rule.by)).map(({ position }) => position));
  const items = await (comparison
    ? loadCoveredValues(db, comparison.baseline, rule.by)
    : loadVersionValues(db, candidate, rule.by));
  const expected = new Map<string, ExpectedGroup>();
  for (const [group, members] of groupItems(items)) {
    expected.set(group, {
      size: members.length,
      leftOut: members.filter(({ position }) => !covered.has(position)),
      edited: members.filter(
        ({ position }) => covered.has(position) && comparison?.overlap.shared.has(position) === false,
      ),
    });
  }
  return { rule, facet, expected, allowedOverlap: rule.min_overlap ?? statedMinOverlap(policy) };
}

/** Whether the policy lets a group go without this many of its items. */
export const mayLack = (lacking: number, { size }: ExpectedGroup, minOverlap: number | undefined): boolean =>
  minOverlap !== undefined && atLeast(1 - lacking / size, minOverlap);

/** The candidate's skipped trials of an item that the evaluator did score in the baseline. */
export function newSkips(candidate: ItemScore, baseline: ItemScore | undefined): number {
  if (!baseline || baseline.scored <= baseline.missing) return 0;
  return candidate.score === null ? candidate.skipped : Math.max(0, candidate.skipped - baseline.skipped);
}

/** An item as it would stand if `unknown` more trials had scored 0. */
export function withZeros(item: ItemScore, unknown: number): ItemScore & { score: number } {
  const scored = item.scored + unknown;
  return { ...item, scored, score: ((item.score ?? 0) * item.scored) / scored };
}

/** The items of a group whose scores are unknown, beyond what the policy allows. */
export interface Gaps {
  leftOut: number[];
  edited: number[];
  unscored: number[];
}

export const hasGaps = ({ leftOut, edited, unscored }: Gaps): boolean =>
  leftOut.length + edited.length + unscored.length > 0;

/** For a group that would fail if its unknown scores were 0. */
export function gapCheck(name: string, subject: string, threshold: number | undefined, gaps: Gaps): Check {
  const { leftOut, edited, unscored } = gaps;
  const causes = [
    leftOut.length > 0 ? `${counted(leftOut.length, 'item')} that the candidate leaves out` : '',
    edited.length > 0 ? counted(edited.length, 'edited item') : '',
    unscored.length > 0 ? `${counted(unscored.length, 'item')} skipped or not scored` : '',
  ].filter(Boolean);
  const keys = [
    leftOut.length + edited.length > 0 ? 'groups.min_overlap' : '',
    unscored.length > 0 ? 'min_coverage' : '',
  ].filter(Boolean);
  const reason = `${subject} could fail on ${listed(causes)}. Score the whole group, or allow less with ${listed(keys)}.`;
  return { ...unavailable(name, threshold, reason), positions: [...unscored, ...edited].slice(0, ITEMS_SHOWN) };
}
