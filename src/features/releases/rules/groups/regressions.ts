import { counted, quoted } from '../../../../base/words.ts';
import { loadBaselineScores, type MetricComparison } from '../../../comparisons/compare.ts';
import { compareEachGroup, type GroupFinding, pairsByGroup } from '../../../comparisons/groups.ts';
import { adjustPValues, type Pair } from '../../../comparisons/pairs.ts';
import { groupBy } from '../../../experiments/facets.ts';
import { type ItemScore, loadItemScores } from '../../../scoring/item-scores.ts';
import { type ScoredItem, scoredOnly } from '../../../scoring/summary.ts';
import { atLeast, type Check, unavailable } from '../../checks.ts';
import type { Compared, Evidence } from '../../evidence.ts';
import { minOverlapOf } from '../../policy.ts';
import { meanCheck } from '../paired-checks.ts';
import { whyExempt, whyUnknown } from '../regression.ts';
import { mayBeChance, noiseOf } from './chance.ts';
import {
  byPosition,
  covers,
  type Gaps,
  type GroupChecks,
  type Grouping,
  gapCheck,
  hasGaps,
  mayLack,
  newSkips,
  withZeros,
} from './grouping.ts';
import { someOf } from './words.ts';

interface WorstCase {
  gaps: Gaps;
  pairs: Pair[];
}

/** The groups with unknown scores that the policy does not allow, and their pairs if those scores were 0. */
async function loadWorstCases(
  { db, policy, candidate: { trials }, comparison }: Compared,
  { facet, expected, allowedOverlap }: Grouping,
  metric: MetricComparison,
): Promise<Map<string, WorstCase>> {
  const cases = new Map<string, WorstCase>();
  const { candidateRun, pairwise, headToHead } = metric;
  if (!candidateRun || (pairwise && !headToHead)) return cases;
  const before = new Map(scoredOnly(await loadBaselineScores(db, metric)).map((item) => [item.position, item]));
  const after = byPosition(await loadItemScores(db, candidateRun));
  const inBaseline = (positions: { position: number }[]): ScoredItem[] =>
    positions.flatMap(({ position }) => before.get(position) ?? []);
  const shared = [...after.values()].flatMap((candidate) => {
    const baseline = comparison.overlap.shared.has(candidate.position) && before.get(candidate.position);
    if (!baseline) return [];
    return [
      { baseline, candidate, unknown: trials - candidate.scored - candidate.skipped + newSkips(candidate, baseline) },
    ];
  });
  const groups = groupBy(shared, ({ candidate }) => candidate.position, facet);
  const minOverlap = allowedOverlap ?? minOverlapOf(policy);

  for (const [group, whole] of expected) {
    const lacking = whole.leftOut.length + whole.edited.length;
    const leftOut = mayLack(lacking, whole, allowedOverlap) ? [] : inBaseline(whole.leftOut);
    const edited = mayLack(lacking, whole, minOverlap) ? [] : inBaseline(whole.edited);
    const items = groups.get(group) ?? [];
    const scored = items.reduce((sum, { candidate }) => sum + candidate.scored, 0);
    const covered = atLeast(scored / items.reduce((sum, { unknown }) => sum + unknown, scored), policy.min_coverage);
    const unscored = covered ? [] : items.filter(({ unknown }) => unknown > 0).map(({ candidate }) => candidate);
    const positionsOf = (some: ItemScore[]): number[] => some.map(({ position }) => position);
    const gaps = { leftOut: positionsOf(leftOut), edited: positionsOf(edited), unscored: positionsOf(unscored) };
    if (!hasGaps(gaps)) continue;
    const pairs = [
      ...items.flatMap(({ baseline, candidate, unknown }) => {
        const zeros = covered ? 0 : unknown;
        return candidate.scored + zeros > 0 ? [{ baseline, candidate: withZeros(candidate, zeros) }] : [];
      }),
      ...[...leftOut, ...edited].map((baseline) => ({ baseline, candidate: { ...baseline, score: 0 } })),
    ];
    cases.set(group, { gaps, pairs });
  }
  return cases;
}

interface MetricGroups {
  metric: MetricComparison;
  pairs: Map<string, Pair[]>;
  findings: GroupFinding[];
}

async function checkMetric(evidence: Compared, grouping: Grouping, groups: MetricGroups): Promise<GroupChecks> {
  const { policy, comparison } = evidence;
  const { rule } = grouping;
  const { metric, findings } = groups;
  const bounds = { ...policy.regression, max_delta: rule.max_delta ?? policy.regression?.max_delta };
  const nameOf = (group: string): string => `groups.${rule.by}=${group}.regression.${metric.name}.mean_score`;
  const subjectOf = (group: string): string => `${metric.name} in ${quoted(group)}`;
  const statisticsOf = ({ pairs, status, statistics }: GroupFinding): GroupFinding['statistics'] =>
    pairs >= rule.min_items && status !== 'INSUFFICIENT_N' ? statistics : undefined;
  const noise = noiseOf(findings.flatMap((finding) => statisticsOf(finding) ?? []));
  const allowsForChance = rule.adjust !== 'none' && bounds.adjust !== 'holm';

  function checkGroup(finding: GroupFinding, pairs: Pair[]): { check: Check; excused: boolean } | undefined {
    const statistics = statisticsOf(finding);
    if (!statistics) return undefined;
    const excused =
      allowsForChance &&
      finding.status === 'REGRESSION' &&
      mayBeChance(statistics, pairs, noise, comparison.method.clusterOf);
    const explanation = `which may be chance among ${counted(noise.groups, 'group')}`;
    const adjusted: GroupFinding = excused ? { ...finding, status: 'UNCHANGED', explanation } : finding;
    return { check: meanCheck(nameOf(finding.group), subjectOf(finding.group), adjusted, statistics, bounds), excused };
  }

  const checks = new Map<string, Check>();
  const doubted: GroupFinding[] = [];
  for (const finding of findings) {
    const verdict = checkGroup(finding, groups.pairs.get(finding.group) ?? []);
    if (verdict) checks.set(finding.group, verdict.check);
    if (verdict?.excused && verdict.check.status === 'PASSED') doubted.push(finding);
  }

  const worstCases = await loadWorstCases(evidence, grouping, metric);
  const open = [...worstCases].filter(([group]) => checks.get(group)?.status !== 'FAILED');
  const atWorst = open.map(([group, { pairs }]): [string, Pair[]] => [group, pairs]);
  for (const finding of await compareEachGroup(comparison.method, metric.name, atWorst)) {
    const { group } = finding;
    const { gaps, pairs } = worstCases.get(group) as WorstCase;
    if ((checkGroup(finding, pairs)?.check.status ?? 'PASSED') !== 'PASSED')
      checks.set(group, gapCheck(nameOf(group), subjectOf(group), bounds.max_delta, gaps));
  }

  const fallen = doubted
    .sort((a, b) => (a.statistics?.delta ?? 0) - (b.statistics?.delta ?? 0))
    .map(({ group }) => group);
  const note = `${metric.name} fell in ${someOf(fallen)}, which may be chance among ${counted(noise.groups, 'group')}. To fail on such a drop, set groups.max_delta or "groups.adjust: none".`;
  return {
    checks: [...checks.values()],
    tooSmall: [...new Set([...groups.pairs.keys(), ...worstCases.keys()])].filter((group) => !checks.has(group)),
    notes: fallen.length > 0 ? [note] : [],
  };
}

export async function groupRegressions(evidence: Evidence, grouping: Grouping): Promise<GroupChecks[]> {
  const { policy, comparison } = evidence;
  const { rule, facet } = grouping;
  if (!comparison || (!policy.regression && rule.max_delta === undefined)) return [];
  const gated = comparison.metrics.filter(
    (metric) => covers(rule, metric.name) && (rule.metrics || !whyExempt(metric, policy)),
  );
  const found: GroupChecks[] = [];
  const compared: MetricGroups[] = [];
  for (const metric of gated) {
    const unknown = whyUnknown(metric, policy.min_coverage);
    if (unknown) {
      const name = `groups.${rule.by}.regression.${metric.name}.mean_score`;
      const check = unavailable(name, rule.max_delta ?? policy.regression?.max_delta, unknown);
      found.push({ checks: [check], tooSmall: [], notes: [] });
      continue;
    }
    const pairs = pairsByGroup(metric.scoredPairs ?? [], facet);
    compared.push({ metric, pairs, findings: await compareEachGroup(comparison.method, metric.name, pairs) });
  }
  adjustPValues(compared.flatMap(({ findings }) => findings));
  for (const groups of compared) found.push(await checkMetric({ ...evidence, comparison }, grouping, groups));
  return found;
}
