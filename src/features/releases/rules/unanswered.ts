// An item for which the baseline recorded nothing scores 0 there, so any answer is a gain that can hide losses elsewhere.
import { counted, quoted } from '../../../base/words.ts';
import type { Comparison, MetricComparison } from '../../comparisons/compare.ts';
import { loadUnanswered } from '../../comparisons/gaps.ts';
import { comparePairs } from '../../comparisons/pairs.ts';
import { type Check, type ChecksAndNotes, unavailable } from '../checks.ts';
import type { Evidence } from '../evidence.ts';
import { groupFindings } from './groups.ts';
import { measureFindings } from './measures.ts';
import { comparesItems } from './overlap.ts';
import { regressionFindings } from './regression.ts';

async function without(comparison: Comparison, positions: Set<number>): Promise<Comparison> {
  const metrics: MetricComparison[] = [];
  for (const metric of comparison.metrics) {
    const scoredPairs = metric.scoredPairs?.filter(({ baseline }) => !positions.has(baseline.position));
    if (!scoredPairs || metric.allZero) metrics.push(metric);
    else {
      const finding = await comparePairs(comparison.method, scoredPairs);
      metrics.push({ ...metric, scoredPairs, statistics: undefined, ...finding });
    }
  }
  const shared = new Set([...comparison.overlap.shared].filter((position) => !positions.has(position)));
  return { ...comparison, metrics, overlap: { ...comparison.overlap, shared } };
}

/** A group may consist of new items alone, so only its failure counts. */
async function blockingChecks(evidence: Evidence): Promise<Check[]> {
  const checksIn = (findings: ChecksAndNotes): Check[] => findings.filter((finding) => 'status' in finding);
  const others = [...(await measureFindings(evidence)), ...(await groupFindings(evidence))];
  return [
    ...checksIn(regressionFindings(evidence)).filter(({ status }) => status !== 'PASSED'),
    ...checksIn(others).filter(({ status }) => status === 'FAILED'),
  ];
}

/** The checks against the baseline must also pass on the items that it answered. */
export async function unansweredFindings(evidence: Evidence): Promise<ChecksAndNotes> {
  const { db, candidate, comparison } = evidence;
  if (!comparison || comparison.baseline.id === candidate.id || !comparesItems(evidence)) return [];
  const unanswered = await loadUnanswered(db, comparison);
  if (unanswered.size === 0) return [];

  const already = (await blockingChecks(evidence)).map(({ name }) => name);
  const hidden = await blockingChecks({ ...evidence, comparison: await without(comparison, unanswered) });
  const [first, ...more] = hidden.filter(({ name }) => !already.includes(name));
  const items = `${unanswered.size} of the ${counted(comparison.overlap.shared.size, 'item')}`;
  const found = `${quoted(comparison.baseline.name)} lacks an output for ${items}, and the 0 that it scores there flatters the candidate.`;
  const remedy = "Run the baseline's application on those too.";
  if (!first)
    return [{ note: `${found} ${remedy}`, caveat: { label: 'the baseline lacks an output for', subject: items } }];
  const names = more.length > 0 ? `${first.name} and ${counted(more.length, 'other check')} do` : `${first.name} does`;
  return [unavailable('baseline.outputs', null, `${found} On the rest, ${names} not pass: ${first.reason} ${remedy}`)];
}
