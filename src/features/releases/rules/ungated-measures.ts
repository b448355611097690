// `regression` gates scores alone, so a measure that got worse behind an unchanged score must at least be said.
import { figure } from '../../../base/words.ts';
import { compareMeasure, isComparable, sharedMeasures } from '../../comparisons/measures.ts';
import type { ChecksAndNotes } from '../checks.ts';
import type { Evidence } from '../evidence.ts';
import { whyExempt } from './regression.ts';

export async function ungatedMeasureFindings({ db, policy, comparison }: Evidence): Promise<ChecksAndNotes> {
  if (!policy.regression || !comparison) return [];
  const notes: ChecksAndNotes = [];
  for (const metric of comparison.metrics.filter(isComparable)) {
    if (metric.status === 'REGRESSION' || whyExempt(metric, policy)) continue;
    for (const measure of sharedMeasures(comparison, metric)) {
      const { name, passRate } = measure;
      if (policy.measures.some((rule) => rule.metric === metric.name && rule.name === name)) continue;
      const { status, statistics } = await compareMeasure(db, comparison, metric, measure);
      // With no stated direction, a change may be for the worse.
      if ((status !== 'REGRESSION' && status !== 'CHANGED') || !statistics) continue;
      const isWorse = status === 'REGRESSION';
      const subject = `${metric.name}'s ${name}`;
      const change = `from ${figure(statistics.baselineMean)} to ${figure(statistics.candidateMean)}`;
      const direction = isWorse ? '' : `, better_when: ${statistics.delta > 0 ? 'lower' : 'higher'}`;
      const bound = `${name}: {no_regression: true${direction}}`;
      const rule = `${metric.name}: {${passRate ? bound : `measures: {${bound}}`}}`;
      notes.push({
        note: `${subject} ${isWorse ? 'got worse' : 'changed'}, ${change}, and no rule bounds it. ${isWorse ? 'To gate it' : 'If that is worse'}, add "${rule}" to the policy.`,
        caveat: { label: `${isWorse ? 'worse' : 'changed'} but not gated`, subject },
      });
    }
  }
  return notes;
}
