import { type Facet, groupBy } from '../experiments/facets.ts';
import type { Comparison } from './compare.ts';
import { adjustPValues, comparePairs, type Finding } from './pairs.ts';

export interface GroupFinding extends Finding {
  group: string;
  metric: string;
}

/** Each comparable metric again, within each group. */
export async function compareGroups(
  { metrics, method }: Pick<Comparison, 'metrics' | 'method'>,
  facet: Facet,
): Promise<GroupFinding[]> {
  const findings: GroupFinding[] = [];
  for (const { name: metric, pairing } of metrics) {
    const groups = [...groupBy(pairing?.pairs ?? [], ({ candidate }) => candidate.position, facet)];
    findings.push(
      ...(await Promise.all(
        groups.map(async ([group, pairs]) => ({ group, metric, ...(await comparePairs(method, pairs)) })),
      )),
    );
  }
  adjustPValues(findings);
  return findings;
}
