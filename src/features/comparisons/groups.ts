import { piecesOf } from '../../base/lists.ts';
import { type Facet, groupBy } from '../experiments/facets.ts';
import type { Comparison } from './compare.ts';
import { adjustPValues, comparePairs, type Finding, type Method, type Pair } from './pairs.ts';

/** Enough to keep the threads busy, and few enough that other requests get their turn and resamples do not pile up. */
const AT_ONCE = 4;
/** Larger groups seldom have the same scores as another, so their findings are not kept for reuse. */
const MAX_REUSED_PAIRS = 200;

export interface GroupFinding extends Finding {
  group: string;
  metric: string;
}

/** A key that is the same for any two groups that give the same finding, whatever the order of their pairs. */
function reuseKeyOf({ clusterOf }: Method, pairs: Pair[]): string {
  const clusters = new Map<number, number>();
  const entries = pairs.map(({ baseline, candidate: { position, score, weight } }) => {
    const cluster = clusterOf?.(position) ?? 0;
    if (!clusters.has(cluster)) clusters.set(cluster, clusters.size);
    return [clusters.get(cluster), baseline.score, score, weight].join();
  });
  return entries.sort().join(';');
}

/** One metric in each group. Thousands of small pass/fail groups have few distinct sets of scores, and each is resampled once. */
export async function compareEachGroup(
  method: Method,
  metric: string,
  groups: Iterable<[string, Pair[]]>,
): Promise<GroupFinding[]> {
  const known = new Map<string, Promise<Finding>>();
  const compare = (pairs: Pair[]): Promise<Finding> => {
    if (pairs.length > MAX_REUSED_PAIRS || method.stopped) return comparePairs(method, pairs);
    const key = reuseKeyOf(method, pairs);
    const finding = known.get(key) ?? comparePairs(method, pairs);
    known.set(key, finding);
    return finding;
  };
  const findings: GroupFinding[] = [];
  for (const piece of piecesOf([...groups], AT_ONCE)) {
    const compared = piece.map(async ([group, pairs]) => ({ group, metric, ...(await compare(pairs)) }));
    findings.push(...(await Promise.all(compared)));
  }
  return findings;
}

export const pairsByGroup = (pairs: Pair[], facet: Facet): Map<string, Pair[]> =>
  groupBy(pairs, ({ candidate }) => candidate.position, facet);

/** Each comparable metric again, within each group. */
export async function compareGroups(
  { metrics, method }: Pick<Comparison, 'metrics' | 'method'>,
  facet: Facet,
): Promise<GroupFinding[]> {
  const byMetric: GroupFinding[][] = [];
  for (const { name, scoredPairs = [] } of metrics)
    byMetric.push(await compareEachGroup(method, name, pairsByGroup(scoredPairs, facet)));
  const findings = byMetric.flat();
  adjustPValues(findings);
  return findings;
}
