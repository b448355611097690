import { listed, quoted } from '../../../base/words.ts';
import { compareGroups } from '../../comparisons/groups.ts';
import { type Facet, groupBy, loadGroupFacet } from '../../experiments/facets.ts';
import { loadItemScores } from '../../scoring/item-scores.ts';
import { estimate } from '../../scoring/summary.ts';
import { atLeast, type Check, type Findings, percent, unavailable } from '../checks.ts';
import type { Evidence } from '../evidence.ts';
import type { Policy } from '../policy.ts';
import { minimumCheck, trustedRun } from './minimum.ts';
import { meanCheck } from './paired-checks.ts';
import { whyExempt, whyUnknown } from './regression.ts';

interface Grouping {
  rule: NonNullable<Policy['groups']>;
  facet: Facet;
  covers(metric: string): boolean;
  tooSmall: Set<string>;
}

async function groupMinimums(evidence: Evidence, { rule, facet, covers, tooSmall }: Grouping): Promise<Check[]> {
  const { db, policy, candidate } = evidence;
  const checks: Check[] = [];
  for (const { metric, min } of policy.minimums.filter((minimum) => covers(minimum.metric))) {
    const run = trustedRun(evidence, metric);
    // The metric's own check already says why.
    if (typeof run === 'string') continue;
    for (const [group, all] of groupBy(await loadItemScores(db, run), ({ position }) => position, facet)) {
      const [name, subject] = [`groups.${rule.by}=${group}.${metric}.min`, `${metric} in ${quoted(group)}`];
      const items = all.filter(({ skipped }) => skipped < candidate.trials);
      const { mean } = estimate(items);
      const sum = (count: 'scored' | 'skipped'): number => items.reduce((total, item) => total + item[count], 0);
      const coverage = sum('scored') / (items.length * candidate.trials - sum('skipped'));
      if (items.length < rule.min_items) tooSmall.add(group);
      else if (!atLeast(coverage, policy.min_coverage))
        checks.push(unavailable(name, min, `Only ${percent(coverage)} of ${subject} was scored.`));
      else if (mean !== null) checks.push(minimumCheck(name, subject, mean, min));
    }
  }
  return checks;
}

async function groupRegressions(
  { policy, comparison }: Evidence,
  { rule, facet, covers, tooSmall }: Grouping,
): Promise<Check[]> {
  if (!comparison || (!policy.regression && rule.max_delta === undefined)) return [];
  const bounds = { ...policy.regression, max_delta: rule.max_delta ?? policy.regression?.max_delta };
  const gated = comparison.metrics.filter(
    (metric) => covers(metric.name) && (rule.metrics || !whyExempt(metric, policy)),
  );
  const checks: Check[] = [];
  const metrics = gated.filter((metric) => {
    const unknown = whyUnknown(metric, policy.min_coverage);
    if (unknown)
      checks.push(unavailable(`groups.${rule.by}.regression.${metric.name}.mean_score`, bounds.max_delta, unknown));
    return !unknown;
  });
  for (const finding of await compareGroups({ ...comparison, metrics }, facet)) {
    const { group, metric, pairs, statistics } = finding;
    const name = `groups.${rule.by}=${group}.regression.${metric}.mean_score`;
    if (pairs < rule.min_items || finding.status === 'INSUFFICIENT_N' || !statistics) tooSmall.add(group);
    else checks.push(meanCheck(name, `${metric} in ${quoted(group)}`, finding, statistics, bounds));
  }
  return checks;
}

/** Repeats the minimums and the regression rule within each group, so that a good mean cannot hide a broken slice. */
export async function groupFindings(evidence: Evidence): Promise<Findings> {
  const { db, policy, candidate, comparison } = evidence;
  const rule = policy.groups;
  if (!rule) return [];
  const nothing = (reason: string): Findings => [unavailable(`groups.${rule.by}.items`, null, reason)];
  const facet = await loadGroupFacet(db, candidate, rule.by);
  if (facet.size === 0)
    return nothing(`No item has ${rule.by === 'tags' ? 'a tag' : `the metadata field ${quoted(rule.by)}`}.`);

  const grouping = {
    rule,
    facet,
    covers: (metric: string) => rule.metrics?.includes(metric) ?? true,
    tooSmall: new Set<string>(),
  };
  if (
    !comparison &&
    !policy.minimums.some(({ metric }) => grouping.covers(metric)) &&
    (policy.regression || rule.max_delta !== undefined)
  )
    return [];
  const checks = [...(await groupMinimums(evidence, grouping)), ...(await groupRegressions(evidence, grouping))];
  if (checks.length === 0)
    return nothing(`No group by ${quoted(rule.by)} has enough scored items to check; min_items is ${rule.min_items}.`);
  const small = [...grouping.tooSmall].map((group) => quoted(group));
  return small.length > 0
    ? [...checks, { note: `Groups with too few scored items for some checks: ${listed(small)}.` }]
    : checks;
}
