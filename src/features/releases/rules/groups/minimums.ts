import { didYouMean } from '../../../../base/suggest.ts';
import { quoted } from '../../../../base/words.ts';
import { type FacetItem, groupBy } from '../../../experiments/facets.ts';
import { type ItemScore, loadItemScores } from '../../../scoring/item-scores.ts';
import { estimate } from '../../../scoring/summary.ts';
import { atLeast, type Check, percent, unavailable } from '../../checks.ts';
import { baselineScores, type Evidence } from '../../evidence.ts';
import type { Policy } from '../../policy.ts';
import { minimumCheck, trustedRun } from '../minimum.ts';
import {
  byPosition,
  covers,
  type GroupChecks,
  type Grouping,
  type GroupRule,
  gapCheck,
  mayLack,
  newSkips,
  withZeros,
} from './grouping.ts';

interface Minimums {
  metric: string;
  /** The minimum for every group that has no override. */
  usual: number | undefined;
  named: Map<string, number>;
}

export function minimumsOf(policy: Policy, rule: GroupRule): Minimums[] {
  const usual = new Map([
    ...policy.minimums.flatMap(({ metric, min }): [string, number][] => (covers(rule, metric) ? [[metric, min]] : [])),
    ...Object.entries(rule.min ?? {}),
  ]);
  const named = Object.entries(rule.overrides ?? {}).flatMap(([group, override]) =>
    Object.entries(override.min).map(([metric, min]) => ({ group, metric, min })),
  );
  return [...new Set([...usual.keys(), ...named.map(({ metric }) => metric)])].map((metric) => ({
    metric,
    usual: usual.get(metric),
    named: new Map(named.filter((entry) => entry.metric === metric).map(({ group, min }) => [group, min])),
  }));
}

interface GroupScores {
  name: string;
  subject: string;
  min: number;
  minItems: number;
  items: ItemScore[];
  /** The items that the candidate leaves out, beyond what the policy allows. */
  leftOut: FacetItem[];
  /** How many of an item's skipped trials should have been scored. */
  unexpectedSkips(item: ItemScore): number;
}

/** Undefined for a group that is too small to check. */
function checkGroup({ policy, candidate: { trials } }: Evidence, group: GroupScores): Check | undefined {
  const { name, subject, min, minItems, items, leftOut, unexpectedSkips } = group;
  const sum = (count: (item: ItemScore) => number): number => items.reduce((total, item) => total + count(item), 0);
  const scored = sum((item) => item.scored);
  const attempted = sum(({ skipped }) => trials - skipped);
  const { mean } = estimate(items);
  let check: Check | undefined;
  if (items.filter(({ skipped }) => skipped < trials).length >= minItems) {
    if (!atLeast(scored / attempted, policy.min_coverage))
      return unavailable(name, min, `Only ${percent(scored / attempted)} of ${subject} was scored.`);
    if (mean !== null) check = minimumCheck(name, subject, mean, min);
    if (check?.status === 'FAILED') return check;
  }

  const covered = atLeast(scored / (attempted + sum(unexpectedSkips)), policy.min_coverage);
  const unknown = (item: ItemScore): number =>
    covered ? 0 : trials - item.scored - item.skipped + unexpectedSkips(item);
  const atWorst = estimate([
    ...items.map((item) => (unknown(item) > 0 ? withZeros(item, unknown(item)) : item)),
    ...leftOut.map(({ position, weight }) => ({
      position,
      weight,
      score: 0,
      scored: 1,
      passed: 0,
      skipped: 0,
      missing: 0,
    })),
  ]);
  if (atWorst.items < minItems || atWorst.mean === null || atLeast(atWorst.mean, min)) return check;
  return gapCheck(name, subject, min, {
    leftOut: leftOut.map(({ position }) => position),
    edited: [],
    unscored: items.filter((item) => unknown(item) > 0).map(({ position }) => position),
  });
}

async function checkMetric(evidence: Evidence, grouping: Grouping, minimums: Minimums): Promise<GroupChecks> {
  const { db, policy, comparison } = evidence;
  const { rule, facet, expected, allowedOverlap } = grouping;
  const { metric, usual, named } = minimums;
  const found: GroupChecks = { checks: [], tooSmall: [], notes: [] };
  const run = trustedRun(evidence, metric);
  if (typeof run === 'string') {
    // A metric with a min of its own has a check that already says why.
    if (!policy.minimums.some((minimum) => minimum.metric === metric))
      found.checks.push(unavailable(`groups.${rule.by}.${metric}.min`, usual, run));
    return found;
  }

  const before = byPosition(await baselineScores(evidence, metric));
  const groups = groupBy(await loadItemScores(db, run), ({ position }) => position, facet);
  const known = new Set([...groups.keys(), ...expected.keys()]);
  for (const group of new Set([...known, ...named.keys()])) {
    const min = named.get(group) ?? usual;
    const isNamed = named.has(group);
    // Without a baseline, a candidate may well be meant for a part of the dataset. Only a named group must be whole.
    const whole = comparison || isNamed ? expected.get(group) : undefined;
    if (min === undefined || !(isNamed || whole || groups.has(group))) continue;

    const name = `groups.${rule.by}=${group}.${metric}.min`;
    const leftOut = (whole && !mayLack(whole.leftOut.length, whole, allowedOverlap) ? whole.leftOut : []).filter(
      ({ position }) => before.get(position)?.skipped !== comparison?.baseline.trials || !comparison,
    );
    const check = checkGroup(evidence, {
      name,
      subject: `${metric} in ${quoted(group)}`,
      min,
      minItems: isNamed ? 1 : rule.min_items,
      items: groups.get(group) ?? [],
      leftOut,
      unexpectedSkips: (item) =>
        isNamed && !before.get(item.position)?.skipped ? item.skipped : newSkips(item, before.get(item.position)),
    });
    if (check) found.checks.push(check);
    else if (!isNamed) found.tooSmall.push(group);
    else {
      const reason = known.has(group)
        ? `${metric} has no score in ${quoted(group)}.`
        : `No item is in the group ${quoted(group)}.${didYouMean(group, known)}`;
      found.checks.push(unavailable(name, min, reason));
    }
  }
  return found;
}

export async function groupMinimums(evidence: Evidence, grouping: Grouping): Promise<GroupChecks[]> {
  const found: GroupChecks[] = [];
  for (const minimums of minimumsOf(evidence.policy, grouping.rule))
    found.push(await checkMetric(evidence, grouping, minimums));
  return found;
}
